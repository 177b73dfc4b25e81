//! The AES core: its folder, and its Verilog under Icarus Verilog, Verilator and yosys.

use std::fs;

use nn_sbox::{
    Network, Table,
    build::build,
    cipher::{BlockCipherEncrypt, KeyInit},
    rtl::{AesCore, AesOptions},
};
use tempfile::TempDir;

use crate::rtl_tools::{built, make, outcomes, shell};

fn generate(network: &Network, multipliers: usize, dsps: usize) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    AesCore::new(network, AesOptions { multipliers, dsps }).unwrap().save(&folder).unwrap();
    folder
}

fn edit(folder: &TempDir, name: &str, old: &str, new: &str) {
    let text = fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(text.contains(old), "{name} has no `{old}`");
    fs::write(folder.path().join(name), text.replacen(old, new, 1)).unwrap();
}

#[test]
fn multipliers_are_shared_for_the_fewest_cycles() {
    let network = built(24);
    let schedule = |multipliers| {
        let core = AesCore::new(&network, AesOptions { multipliers, ..AesOptions::default() });
        core.map(|core| (core.bytes_at_once(), core.multipliers(), core.dsps(), core.cycles()))
    };
    let expected = [(1, 1, 1, 1_283_012), (4, 32, 32, 41_112), (10, 150, 90, 9_592)];
    assert_eq!([1, 32, 150].map(|multipliers| schedule(multipliers).unwrap()), expected);
    assert!(schedule(0).is_err() && schedule(257).is_err());
}

#[test]
fn no_file_depends_on_the_key_of_the_network() {
    let [one, two] = [1, 2].map(|key| generate(&build(&Table::aes().keyed(key).unwrap(), 24).unwrap(), 32, 90));
    for file in fs::read_dir(&one).unwrap() {
        let name = file.unwrap().file_name();
        assert!(fs::read(one.path().join(&name)).unwrap() == fs::read(two.path().join(&name)).unwrap(), "{name:?}");
    }
}

/// The test bench holds the Verilog to these vectors, and so to FIPS-197, the `aes` crate and the Rust model.
#[test]
fn the_vectors_agree_with_the_aes_crate_and_show_each_behaviour() {
    let text = fs::read_to_string(generate(&built(24), 32, 90).path().join("vectors.mem")).unwrap();
    let mut ciphertexts = Vec::new();
    let mut behaviours = Vec::new();
    for row in text.lines().filter(|row| !row.is_empty() && !row.starts_with("//")) {
        let fields: Vec<_> = row.split('_').map(|field| u128::from_str_radix(field, 16).unwrap()).collect();
        let [key, plaintext, ciphertext, valid, alarm, round, ..] = fields[..] else { panic!("{row}") };
        let mut block = plaintext.to_be_bytes().into();
        aes::Aes128::new(&key.to_be_bytes().into()).encrypt_block(&mut block);
        assert_eq!(ciphertext, valid * u128::from_be_bytes(block.into()));
        ciphertexts.push(ciphertext);
        behaviours.push((valid, alarm, round > 0));
    }
    assert_eq!(ciphertexts[..2], [0x3925841d02dc09fbdc118597196a0b32, 0x69c4e0d86a7b0430d8cdb78070b4c55a]);
    assert_eq!(behaviours[2..5], [(1, 1, false), (0, 1, false), (0, 0, true)]);
    assert!(behaviours.contains(&(1, 0, true)), "some faults in the state change nothing");
}

#[test]
#[ignore = "needs verilator and yosys"]
fn the_core_equals_its_model_and_no_fault_releases_a_wrong_ciphertext() {
    let folder = generate(&built(24), 32, 90);
    assert_eq!(make(&folder, "lint"), "");
    let report = make(&folder, "campaign SAMPLES=1");
    assert!(report.contains("PASS: 53 vectors, 41112 cycles"), "{report}");
    // The columns are harmless, alarmed, withheld, wrong and silent.
    let row = |words: &[&str]| outcomes::<5>(&report, words);
    for block in ["keys", "state", "control"] {
        assert!(matches!(row(&["flip", block]), [0, 0, (1..), 0, 0]), "{report}");
    }
    assert!(matches!(row(&["flip", "network"]), [(1..), 0, (1..), 0, 0]), "{report}");
    assert!(matches!(row(&["withstood"]), [_, (1..), 0, 0, 0]), "{report}");
    assert!(matches!(row(&["too-many"]), [_, _, (1..), 0, 0]), "{report}");
    // yosys drops the network's `done`, which nothing reads.
    assert!(report.contains(&format!("\n{} register bits", register_bits(&folder) + 1)), "{report}");
}

/// The bits of all registers that yosys finds in the source.
fn register_bits(folder: &TempDir) -> usize {
    let script = "hierarchy -top aes_core; proc; setattr -mod -unset keep_hierarchy; flatten; opt_clean; stat -width";
    let log = shell(folder, &format!("yosys -p 'read_verilog -defer aes_*.v sbox_*.v; {script}'")).unwrap();
    let bits = |line: &str| {
        let (width, count) = line.trim().strip_prefix("$dff_")?.split_once(' ')?;
        Some(width.parse::<usize>().ok()? * count.trim().parse::<usize>().ok()?)
    };
    log.lines().filter_map(bits).sum()
}

/// Seven bytes at once pad the queue, and most of their multipliers here are made of adders.
#[test]
#[ignore = "needs iverilog and verilator"]
fn other_sizes_pass_and_the_test_bench_fails_on_a_damaged_image() {
    let trained = Network::from_json(include_str!("../data/trained-40.json")).unwrap();
    for (network, multipliers) in [(&trained, 1), (&trained, 80), (&built(24), 150)] {
        assert_eq!(make(&generate(network, multipliers, 33), "lint"), "");
    }
    let folder = generate(&built(24), 49, 42);
    assert!(fs::read_to_string(folder.path().join("sbox_parameters.vh")).unwrap().contains("SBOX_BYTES 7"));
    assert!(make(&folder, "test VECTORS=1").contains("PASS"));
    edit(&folder, "inverted2.mem", "\n11111111_11111111", "\n11111110_11111110");
    assert!(shell(&folder, "make -f sbox.mk test VECTORS=1").unwrap_err().contains("FAIL"));
}

/// The proof does not see the network, so one multiplier, for one byte at a time, only makes it quicker.
#[test]
#[ignore = "needs yosys"]
fn the_proof_holds_and_fails_without_either_check() {
    assert!(make(&generate(&built(24), 1, 1), "proof").contains("PROVED"));
    for (name, check) in [("aes_core.v", "registers0 != registers1"), ("aes_engine.v", "!all_right(x, y)")] {
        let folder = generate(&built(24), 1, 1);
        edit(&folder, name, check, "1'b0");
        assert!(shell(&folder, "make -f sbox.mk proof").unwrap_err().contains("proof did fail"));
    }
}
