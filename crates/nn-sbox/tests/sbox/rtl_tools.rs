//! The core under Icarus Verilog, Verilator and yosys, through the generated `sbox.mk`.

use std::{fs, path::Path, process::Command};

use nn_sbox::{
    Network, Shape, Table,
    build::build,
    faults::{Space, certify},
    rtl::{Core, Options},
};
use proptest::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

use crate::oracle::{networks, seeded};

const PROTECTED: Options = Options { multipliers: 32, protected: true };
const UNPROTECTED: Options = Options { protected: false, ..PROTECTED };

fn generate(network: &Network, options: Options) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    Core::new(network, options).unwrap().save(&folder).unwrap();
    folder
}

/// The output of a command line, as an error if it fails.
pub fn shell(folder: impl AsRef<Path>, line: &str) -> Result<String, String> {
    let output = Command::new("sh").args(["-c", line]).current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text) } else { Err(text) }
}

pub fn make(folder: &TempDir, goal: &str) -> String {
    shell(folder, &format!("make -s -f sbox.mk {goal}")).unwrap_or_else(|text| panic!("{goal}: {text}"))
}

fn swap_images(folder: &TempDir, source: &TempDir, names: &[&str]) {
    for name in names {
        fs::copy(source.path().join(name), folder.path().join(name)).unwrap();
    }
}

pub fn built(hidden: usize) -> Network {
    build(&Table::aes().keyed(0x25).unwrap(), hidden).unwrap()
}

/// It has close scores and ties, so that small errors change its outputs.
fn fragile() -> Network {
    let text = r#"{"word_bits":3,"w1":[[2,-1],[1,3]],"b1":[-1,1],"w2":[[1,-1,2],[1,2,-1]],"b2":[0,-1,1]}"#;
    Network::from_json(text).unwrap()
}

/// The columns of a campaign's report, summed over the rows that hold all of `words`.
/// For the S-box core they are the harmless, detected, wrong and silent trials.
pub fn outcomes<const N: usize>(report: &str, words: &[&str]) -> [u64; N] {
    let rows = report.lines().filter(|row| words.iter().all(|word| row.contains(word)));
    rows.fold([0; N], |sums, row| {
        let counts: Vec<u64> = row.split_whitespace().skip(2).map(|count| count.parse().unwrap()).collect();
        std::array::from_fn(|i| sums[i] + counts[i])
    })
}

fn assert_no_register_fault_escapes(report: &str) {
    for fault in ["flip", "glitch"] {
        for block in ["read-ports", "hidden", "accumulators", "arg-max", "control", "checks"] {
            assert!(
                matches!(outcomes::<4>(report, &[fault, block]), [_, (1..), 0, 0]),
                "{fault} in {block}:\n{report}"
            );
        }
    }
}

/// Runs the bench in `folder` on a network of the same shape, with no faults, harmless ones and harmful ones.
fn assert_equal_under_word_faults(folder: &TempDir, network: &Network, options: Options) {
    let certificate = certify(network, Space::Word);
    let faults = &certificate.counterexample().unwrap().faults;
    for count in [0, faults.len() - 1, faults.len()] {
        let faulted = network.with_faults(&faults[..count]).unwrap();
        assert_eq!(faulted.table() == network.table(), count < faults.len());
        swap_images(folder, &generate(&faulted, options), &["layer1.mem", "layer2.mem", "expected.mem"]);
        assert!(make(folder, "campaign SAMPLES=0").contains("PASS: 256 inputs"));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 20, ..seeded(24) })]

    #[test]
    #[ignore = "needs iverilog and verilator"]
    fn any_shape_lints_clean_and_equals_the_network(
        network in networks(5, 9, 20, 2..=16),
        multipliers in 1usize..12,
        protected: bool,
    ) {
        let folder = generate(&network, Options { multipliers, protected });
        prop_assert_eq!(make(&folder, "lint"), "");
        prop_assert!(make(&folder, "test").contains("PASS"));
    }
}

#[test]
#[ignore = "needs iverilog"]
fn the_most_extreme_words_overflow_nothing() {
    for word_bits in [2, 8, 16] {
        let shape = Shape { inputs: 8, hidden: 3, classes: 4, word_bits };
        let (least, most) = shape.word_range().into_inner();
        let words = [vec![most; 9 * 3], [least, most, least, most - 1].repeat(4)].concat();
        assert!(make(&generate(&Network::new(shape, &words).unwrap(), PROTECTED), "test").contains("PASS"));
    }
}

#[test]
#[ignore = "needs iverilog"]
fn the_test_bench_fails_on_a_wrong_or_missing_image() {
    let folder = generate(&fragile(), PROTECTED);
    let damaged = fragile().with_faults(&["b2[0]=3".parse().unwrap()]).unwrap();
    swap_images(&folder, &generate(&damaged, PROTECTED), &["layer2.mem"]);
    assert!(shell(&folder, "make -f sbox.mk test").unwrap_err().contains("FAIL"));
    assert!(shell(&folder, "rm *.mem && make -f sbox.mk test").unwrap_err().contains("FAIL"));
}

#[test]
#[ignore = "needs iverilog"]
fn no_flip_or_glitch_in_any_cycle_escapes_even_in_a_fragile_network() {
    let folder = generate(&fragile(), Options { multipliers: 2, protected: true });
    let report = shell(&folder, "iverilog -g2012 -o run campaign.v sbox_*.v && vvp -n run +samples=16").unwrap();
    assert!(report.contains("15 cycles each"), "16 samples cover the idle cycle and 15 more:\n{report}");
    assert_no_register_fault_escapes(&report);
    assert!(matches!(outcomes::<4>(&report, &["word"]), [(1..), 0, (1..), 0]), "{report}");
}

#[test]
#[ignore = "needs verilator"]
fn the_protected_core_equals_the_network_and_lets_no_fault_escape() {
    let folder = generate(&built(40), PROTECTED);
    assert_eq!(make(&folder, "lint"), "");
    let report = make(&folder, "campaign SAMPLES=2");
    assert_no_register_fault_escapes(&report);
    assert_eq!(outcomes(&report, &["word"]), [1024, 0, 0, 0]);

    let trained = Network::from_json(include_str!("../data/trained-40.json")).unwrap();
    for network in [built(40), trained] {
        assert_equal_under_word_faults(&folder, &network, PROTECTED);
    }
}

#[test]
#[ignore = "needs verilator"]
fn the_unprotected_core_equals_the_network_but_flips_break_it() {
    let folder = generate(&built(128), UNPROTECTED);
    assert_eq!(make(&folder, "lint"), "");
    let report = make(&folder, "campaign SAMPLES=1");
    assert!(matches!(outcomes::<4>(&report, &["flip"]), [(1..), 0, (1..), _]), "{report}");
    assert_eq!(outcomes(&report, &["word"]), [512, 0, 0, 0]);
    assert_equal_under_word_faults(&folder, &built(128), UNPROTECTED);
}

/// The numbers in a line of text.
pub fn numbers(line: &str) -> Vec<f64> {
    line.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

#[test]
#[ignore = "needs yosys"]
fn both_cores_fit_the_papers_resources_and_synthesis_merges_no_copies() {
    for (hidden, options, copies) in [(128, UNPROTECTED, 1), (40, PROTECTED, 2)] {
        let folder = generate(&built(hidden), options);
        let resources = make(&folder, "resources");
        assert!(matches!(numbers(&resources)[..], [..=1442.0, _, 32.0..=33.0, (1.0..)]), "{resources}");

        let netlist: Value =
            serde_json::from_slice(&fs::read(folder.path().join("build/netlist.json")).unwrap()).unwrap();
        let cells = |module: &str, kind: &str| -> Vec<&str> {
            let cells = netlist["modules"][module]["cells"].as_object().unwrap().values();
            cells.map(|cell| cell["type"].as_str().unwrap()).filter(|name| name.contains(kind)).collect()
        };
        for block in ["sbox_control", "sbox_hidden", "sbox_argmax"] {
            let flip_flops = cells("sbox_core", block).into_iter().map(|module| cells(module, "FD").len());
            assert_eq!(flip_flops.filter(|&count| count > 0).count(), copies, "{block}");
        }
        assert_eq!(cells("sbox_core", "sbox_checksum").len(), copies - 1);
    }
}

/// Kept out of DSP blocks and shift registers, each register bit is a flip-flop that can be counted.
#[test]
#[ignore = "needs iverilog and yosys"]
fn synthesis_keeps_exactly_the_registers_that_the_campaign_strikes() {
    let folder = generate(&fragile(), Options { multipliers: 2, protected: true });
    let report = shell(&folder, "iverilog -g2012 -o run campaign.v sbox_*.v && vvp -n run +samples=0").unwrap();
    let struck = numbers(report.lines().find(|line| line.ends_with("register bits")).unwrap())[0];
    // The block RAMs hold the output registers: two ports, of three words in layer 1 and two in layer 2.
    let in_memories = f64::from(2 * (3 + 2) * 3);
    assert_eq!(numbers(&make(&folder, "resources SYNTH='-nodsp -nosrl'"))[1] + in_memories, struck);
}
