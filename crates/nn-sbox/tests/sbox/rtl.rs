//! The generated folder, as far as it can be checked without a simulator.

use std::fs;

use nn_sbox::{
    Network, Table,
    build::build,
    rtl::{Core, Options},
};
use proptest::prelude::*;

use crate::oracle::{networks, seeded};

fn not_gate() -> Network {
    Network::from_json(r#"{"word_bits":4,"w1":[[3]],"b1":[-1],"w2":[[2,-2]],"b2":[-3,1]}"#).unwrap()
}

#[test]
fn the_images_keep_the_layout_of_version_1() {
    let folder = tempfile::tempdir().unwrap();
    Core::new(&not_gate(), Options::default()).unwrap().save(folder.path()).unwrap();
    let images = ["sbox_parameters.vh", "layer1.mem", "layer2.mem", "expected.mem"]
        .map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    let images = images.each_ref().map(|image| image.split_once("\n// pufkit-seal").unwrap().0);
    assert_eq!(images.concat(), include_str!("../data/core-v1.txt"));
}

#[test]
fn cycles_fall_with_multipliers_and_spare_ones_are_left_out() {
    let network = build(&Table::aes(), 40).unwrap();
    let schedule = |multipliers| {
        Core::new(&network, Options { multipliers, protected: true }).map(|core| (core.multipliers(), core.cycles()))
    };
    assert_eq!([1, 24, 36, 256].map(|n| schedule(n).unwrap()), [(1, 10_510), (24, 488), (32, 373), (37, 337)]);
    assert!(schedule(0).is_err() && schedule(257).is_err());
}

#[test]
fn a_core_replaces_an_earlier_core_but_no_other_file() {
    let (folder, network) = (tempfile::tempdir().unwrap(), not_gate());
    let core = Core::new(&network, Options::default()).unwrap();
    let theirs = folder.path().join("testbench.v");
    fs::write(&theirs, "mine").unwrap();
    assert!(core.save(folder.path()).unwrap_err().to_string().contains("testbench.v: this exists"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(&theirs).unwrap(), "mine");

    fs::remove_file(theirs).unwrap();
    assert_eq!(core.save(folder.path()).unwrap(), core.save(folder.path()).unwrap());
}

#[cfg(unix)]
#[test]
fn only_the_images_depend_on_the_key_and_only_their_owner_reads_them() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let [names, _] = [1, 2].map(|key| {
        let network = build(&Table::aes().keyed(key).unwrap(), 24).unwrap();
        Core::new(&network, Options::default()).unwrap().save(folder.path().join(key.to_string())).unwrap()
    });
    for name in names {
        let [one, two] = ["1", "2"].map(|key| folder.path().join(key).join(name));
        assert!(name.ends_with(".mem") || fs::read(&one).unwrap() == fs::read(two).unwrap(), "{name}");
        assert_eq!(fs::metadata(one).unwrap().permissions().mode() & 0o777, 0o600, "{name}");
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn every_word_is_stored_exactly_once(network in networks(8, 12, 40, 2..=16), multipliers in 1usize..16) {
        let folder = tempfile::tempdir().unwrap();
        Core::new(&network, Options { multipliers, protected: true }).unwrap().save(folder.path()).unwrap();
        let images = ["layer1.mem", "layer2.mem"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
        let spare = 16 - network.shape().word_bits;
        let stored = images.iter().flat_map(|image| image.lines().skip(1).take_while(|row| !row.is_empty())).flat_map(|row| row.split('_'));
        let stored = stored.map(|word| (u16::from_str_radix(word, 2).unwrap() << spare).cast_signed() >> spare);
        let [stored, words] = [stored.collect(), network.words().to_vec()].map(|mut words: Vec<i16>| {
            words.retain(|&word| word != 0);
            words.sort_unstable();
            words
        });
        prop_assert_eq!(stored, words);
    }
}
