use std::fs;

use nn_sbox::{
    Fault, Network, Table,
    build::build,
    faults::{Analysis, Space, certify},
};
use proptest::prelude::*;

use crate::oracle::{networks, seeded};

const SAMPLE: &str = include_str!("../data/network-v1.json");

#[test]
fn the_stored_sample_of_version_1_is_read_and_written() {
    let network = Network::from_json(SAMPLE).unwrap();
    assert_eq!(network.table().outputs(), [2, 3, 0, 1]);
    assert_eq!(network.to_json().trim(), SAMPLE.trim());
}

#[test]
fn a_damaged_file_gets_its_place_and_cause() {
    for (old, new, message) in [
        ("[0,7]]", "[0]]", "w1[1] has 1 entries, but the length of b1 calls for 2"),
        (",[7,7,-7,-7]", "", "w2 has 1 entries, but the length of b1 calls for 2"),
        ("7,-7,-7]", "7,-7]", "w2[1] has 3 entries, but the length of b2 calls for 4"),
        ("[7,7,", "[7,8,", "with word_bits 4, w2[1][1] must be from -8 to 7, not 8"),
        ("[0,-1]", "[0,65536]", "b1[1] must be from -8 to 7, not 65536"),
        ("[0,-1]", "[0,0.5]", "0.5 is not a 32-bit integer at line 1"),
        ("[[7,0],[0,7]]", "[]", "input bits (rows of w1) must be from 1 to 8, not 0"),
        ("\"word_bits\":4", "\"word_bits\":17", "word_bits must be from 2 to 16"),
        ("\"b2\"", "\"bias\"", "missing field `b2`"),
        ("1,\"word_bits\":4", "2", "it has version 2"),
        ("}", "", "EOF"),
    ] {
        let error = Network::from_json(&SAMPLE.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn whole_numbers_may_have_a_decimal_point() {
    let pointed = SAMPLE.replace('7', "7.0").replace(":4", ":4.0");
    assert_eq!(Network::from_json(&pointed).unwrap(), Network::from_json(SAMPLE).unwrap());
}

#[test]
fn a_file_saved_by_a_windows_editor_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("net.json"), format!("\u{feff}{}", SAMPLE.replace(',', ",\r\n")));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(Network::load(&path).unwrap(), Network::from_json(SAMPLE).unwrap());
    }
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_a_saved_file_even_where_an_open_one_was() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, network) = (tempfile::tempdir().unwrap(), Network::from_json(SAMPLE).unwrap());
    let (fresh, old) = (folder.path().join("fresh.json"), folder.path().join("old.json"));
    fs::write(&old, "").unwrap();
    fs::set_permissions(&old, fs::Permissions::from_mode(0o666)).unwrap();
    for path in [fresh, old] {
        network.save(&path).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(Network::load(&path).unwrap(), network);
    }
}

#[test]
fn debug_output_is_the_same_for_every_key() {
    let debug = |key| {
        let table = Table::aes().keyed(key).unwrap();
        let network = build(&table, 24).unwrap();
        let (analysis, certificate) = (Analysis::new(&network, Space::Word), certify(&network, Space::Word));
        let cipher = nn_sbox::aes::Aes128::with_hidden(&[key; 16], 24).unwrap();
        let details = (certificate.counterexample(), analysis.parameters().collect::<Vec<_>>());
        format!("{:?}", (&table, &network, network.weights(), &analysis, certificate, details, cipher))
    };
    assert_eq!(debug(0x25), debug(0xc3));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_network_survives_its_file(network in networks(8, 6, 6, 2..=16)) {
        prop_assert_eq!(Network::from_json(&network.to_json()).unwrap(), network);
    }

    #[test]
    fn a_mutated_file_is_refused_or_can_be_analysed(at in 0..SAMPLE.len() - 4, cut in 0..4usize, text in r"[-0-9\[\],]{0,3}") {
        if let Ok(network) = Network::from_json(&[&SAMPLE[..at], &text, &SAMPLE[at + cut..]].concat()) {
            let tolerant = Analysis::new(&network, Space::Word).count().faulty == 0;
            prop_assert_eq!(tolerant, certify(&network, Space::Word).tolerates() > 0);
        }
    }

    #[test]
    fn a_fault_is_refused_or_survives_printing(text in r"[wbé][123](\[-?[0-9]{0,3}\]){0,3}=?-?[0-9]{0,6}") {
        if let Ok(fault) = text.parse::<Fault>() {
            prop_assert_eq!(fault.to_string().parse::<Fault>().unwrap(), fault);
        }
    }
}
