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

#[test]
fn responses_alone_are_compared_row_by_row() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", "10\n11\n"), ("b", "10\n01\n"), ("short", "10\n"), ("c", "AB\nAB\n")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let metrics =
        |args: &str| report(folder.path(), &format!("metrics {args}"), &["uniformity", "reliability", "uniqueness"]);
    assert_eq!(metrics("a b"), json!([[0.75, 0.5], [null, null], 0.25]));
    assert_eq!(metrics("a short"), json!([[0.75, 0.5], [null, null], null]));
    assert_eq!(metrics("a --reference b"), json!([[0.75], [0.75], null]));
    assert_eq!(metrics("a --columns-as-devices"), json!([[1.0, 0.5], [null, null], 0.5]));
    assert_eq!(metrics("a --challenges c"), json!([[0.75], [0.5], null]));
}

#[test]
fn standard_input_may_be_text_or_an_archive() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "AB;1\nCD;0\n").unwrap();
    puf(folder.path(), "convert a.txt a.npz").success();
    for name in ["a.txt", "a.npz"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_puf"));
        let run = command.args(["inspect", "-", "--json"]).pipe_stdin(folder.path().join(name)).unwrap().assert();
        assert_eq!(serde_json::from_slice::<Value>(&run.success().get_output().stdout).unwrap()["crps"], 2);
    }
}

#[test]
fn each_command_tells_of_a_cut_last_line() {
    let folder = tempfile::tempdir().unwrap();
    puf(folder.path(), "simulate --design arbiter --stages 16 --crps 500 -o a.csv").success();
    let text = fs::read(folder.path().join("a.csv")).unwrap();
    fs::write(folder.path().join("cut.csv"), &text[..text.len() - 9]).unwrap();
    for args in
        ["inspect cut.csv", "metrics cut.csv", "convert cut.csv b.npz", "attack cut.csv --design arbiter -o model"]
    {
        let run = puf(folder.path(), args).success();
        assert!(String::from_utf8_lossy(&run.get_output().stdout).contains("line 500, the last"), "{args}");
    }
    assert_eq!(report(folder.path(), "inspect cut.csv", &["crps"]), json!([499]));
    puf(folder.path(), "predict model cut.csv").failure();
    assert_eq!(puf(folder.path(), "predict model cut.csv --recover").success().get_output().stdout.len(), 2 * 499);
}
