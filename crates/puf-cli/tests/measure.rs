//! `puf inspect`, `puf convert` and `puf metrics`, as scripts call them.

use std::{fs, path::Path};

use assert_cmd::Command;
use serde_json::{Value, json};

fn puf(folder: &Path, args: &str) -> assert_cmd::assert::Assert {
    Command::new(env!("CARGO_BIN_EXE_puf")).current_dir(folder).args(args.split(' ')).assert()
}

fn report(folder: &Path, args: &str, keys: &[&str]) -> Value {
    let report: Value =
        serde_json::from_slice(&puf(folder, &format!("{args} --json")).success().get_output().stdout).unwrap();
    keys.iter().map(|key| report[key].clone()).collect()
}

#[test]
fn counts_survive_a_chain_of_conversions() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "AB;1\nCD;0\nAB;0\nEF;1\n").unwrap();
    for step in ["a.txt a.npz", "a.npz a.csv", "a.csv a.crp", "a.crp b.crp --merge-repeats"] {
        puf(folder.path(), &format!("convert {step}")).success();
    }
    let keys = ["crps", "stages", "response_bits", "repeats", "distinct", "ones"];
    assert_eq!(report(folder.path(), "inspect a.crp", &keys), json!([4, 8, 1, 1, 3, 2]));
    assert_eq!(report(folder.path(), "inspect b.crp", &keys), json!([3, 8, 1, 2, 3, 2]));
    puf(folder.path(), "convert b.crp b.npz").failure();
    puf(folder.path(), "convert b.crp b.npz --majority").success();
}

#[test]
fn metrics_match_devices_by_challenge() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", "AB;1\nCD;0\n"), ("b", "CD;1\nAB;1\nAB;1\n"), ("c", "EE;1\nFF;0\n")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let keys = ["uniformity", "reliability", "uniqueness"];
    assert_eq!(report(folder.path(), "metrics a b", &keys), json!([[0.5, 1.0], [null, 1.0], 0.5]));
    assert_eq!(report(folder.path(), "metrics a c", &keys), json!([[0.5, 0.5], [null, null], null]));
    assert_eq!(report(folder.path(), "metrics b --reference a", &keys), json!([[1.0], [2.0 / 3.0], null]));
}
