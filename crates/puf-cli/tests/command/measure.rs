//! `puf inspect`, `puf convert` and `puf metrics`.

use std::fs;

use assert_cmd::Command;
use serde_json::{Value, json};

use crate::{assert_refused, fields, puf, text};

#[test]
fn counts_survive_a_chain_of_conversions() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.txt"), "AB;1\nCD;0\nAB;0\nEF;1\n").unwrap();
    for step in ["a.txt a.npz", "a.npz a.csv", "a.csv a.crp", "a.crp b.crp --merge-repeats"] {
        text(folder.path(), &format!("convert {step}"));
    }
    let keys = ["crps", "stages", "response_bits", "repeats", "distinct", "ones"];
    assert_eq!(fields(folder.path(), "inspect a.crp", &keys), json!([4, 8, 1, 1, 3, 2]));
    assert_eq!(fields(folder.path(), "inspect b.crp", &keys), json!([3, 8, 1, 2, 3, 2]));
    assert_refused(folder.path(), "convert b.crp b.npz", "read equally often");
    text(folder.path(), "convert b.crp b.npz --majority");
}

#[test]
fn metrics_match_devices_by_challenge() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", "AB;1\nCD;0\n"), ("b", "CD;1\nAB;1\nAB;1\n"), ("c", "EE;1\nFF;0\n")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let keys = ["uniformity", "reliability", "uniqueness"];
    assert_eq!(fields(folder.path(), "metrics a b", &keys), json!([[0.5, 1.0], [null, 1.0], 0.5]));
    assert_eq!(fields(folder.path(), "metrics a c", &keys), json!([[0.5, 0.5], [null, null], null]));
    assert_eq!(fields(folder.path(), "metrics b --reference a", &keys), json!([[1.0], [2.0 / 3.0], null]));
}

#[test]
fn responses_alone_are_compared_row_by_row() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a", "10\n11\n"), ("b", "10\n01\n"), ("short", "10\n"), ("c", "AB\nAB\n")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let metrics =
        |args: &str| fields(folder.path(), &format!("metrics {args}"), &["uniformity", "reliability", "uniqueness"]);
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
    text(folder.path(), "convert a.txt a.npz");
    for name in ["a.txt", "a.npz"] {
        let mut command = Command::from_std(puf(folder.path(), "inspect - --json"));
        let run = command.pipe_stdin(folder.path().join(name)).unwrap().assert();
        assert_eq!(serde_json::from_slice::<Value>(&run.success().get_output().stdout).unwrap()["crps"], 2);
    }
}

#[test]
fn each_command_tells_of_a_cut_last_line() {
    let folder = tempfile::tempdir().unwrap();
    text(folder.path(), "simulate --design arbiter --stages 16 --crps 500 -o a.csv");
    let whole = fs::read(folder.path().join("a.csv")).unwrap();
    fs::write(folder.path().join("cut.csv"), &whole[..whole.len() - 9]).unwrap();
    for args in
        ["inspect cut.csv", "metrics cut.csv", "convert cut.csv b.npz", "attack cut.csv --design arbiter -o model"]
    {
        assert!(text(folder.path(), args).contains("line 500, the last"), "{args}");
    }
    assert_eq!(fields(folder.path(), "inspect cut.csv", &["crps"]), json!([499]));
    assert_refused(folder.path(), "predict model cut.csv", "cut short");
    assert_eq!(text(folder.path(), "predict model cut.csv --recover").len(), 2 * 499);
}
