//! `puf sbox`, as a user runs it.

use std::{fs, path::Path};

use assert_cmd::{assert::Assert, cargo::cargo_bin_cmd};
use serde_json::{Value, json};

fn sbox(folder: &Path, args: &str) -> Assert {
    cargo_bin_cmd!("puf").current_dir(folder).arg("sbox").args(args.split(' ')).assert()
}

fn report(folder: &Path, args: &str) -> Value {
    serde_json::from_slice(&sbox(folder, &format!("{args} --json")).success().get_output().stdout).unwrap()
}

fn refusal(folder: &Path, args: &str) -> String {
    String::from_utf8(sbox(folder, args).failure().get_output().stderr.clone()).unwrap()
}

#[test]
fn a_built_network_is_certified_and_its_reports_do_not_depend_on_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let reports = ["0x25", "200"].map(|key| {
        let built = report(folder.path(), &format!("build --key {key} -o net.json"));
        let text = sbox(folder.path(), "faults net.json").success().get_output().stdout.clone();
        (built, text, report(folder.path(), "faults net.json"))
    });
    assert_eq!(reports[0], reports[1]);
    let values = ["faulty", "total", "tolerates", "hidden", "table"].map(|key| &reports[0].2[key]);
    assert_eq!(json!(values), json!([0, 6616 * 255 * 256, 1, 24, "aes"]));
}

#[test]
fn a_counterexample_can_be_injected() {
    let folder = tempfile::tempdir().unwrap();
    report(folder.path(), "build --key 9 --table present -o net.json");
    let found = report(folder.path(), "faults net.json --counterexample");
    let faults: Vec<String> = serde_json::from_value(found["counterexample"]["faults"].clone()).unwrap();
    let changed =
        |faults: &str| report(folder.path(), &format!("faults net.json --inject {faults}"))["injected"].take();
    assert_eq!(changed(&faults[0]), json!({"faulty": 0, "total": 16}));
    assert!(changed(&faults.join(","))["faulty"].as_u64().unwrap() > 0);
}

#[test]
fn sensitive_parameters_are_listed_and_can_be_protected() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("not.json"), r#"{"word_bits":4,"w1":[[1]],"b1":[0],"w2":[[2,0]],"b2":[0,1]}"#)
        .unwrap();
    let listed = report(folder.path(), "faults not.json --space zero --sensitive --protect b2[1]");
    assert_eq!(listed["exposures"][0], json!({"parameter": "w1[0][0]", "faulty": 1, "total": 2, "safe": [1, 7]}));
    assert_eq!([&listed["faulty"], &listed["protected"]["faulty"], &listed["tolerates"]], [3, 2, 0]);
    assert_eq!(report(folder.path(), "faults not.json --intervals")["exposures"].as_array().unwrap().len(), 6);
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.json"), "old").unwrap();
    assert!(refusal(folder.path(), "build --key 1 --hidden 23 -o net.json").contains("can be certified is 24"));
    assert!(refusal(folder.path(), "build --key 0x100 -o net.json").contains("0x00 to 0xff"));
    assert!(refusal(folder.path(), "faults net.json").contains("net.json: not a network file"));
    assert_eq!(fs::read_to_string(folder.path().join("net.json")).unwrap(), "old");
}

#[cfg(feature = "sbox-train")]
#[test]
fn training_aims_at_the_worst_fault_unless_the_papers_method_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    let train = "train --key 5 --table present --hidden 64 --seed 0 -o net.json";
    assert_eq!(report(folder.path(), train)["faulty"], 0);
    let paper = report(folder.path(), &format!("{train} --l2 0 --steps 200 --scale 100"));
    assert!(paper["table"] == "present" && paper["faulty"] != 0);
}

#[test]
fn a_core_is_protected_unless_the_papers_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    report(folder.path(), "build --key 0x25 --hidden 40 -o net.json");
    for (options, expected) in
        [("", json!([true, 32, 373])), (" --unprotected --multipliers 8", json!([false, 8, 1333]))]
    {
        let core = report(folder.path(), &format!("verilog net.json -o out/core{options}"));
        assert_eq!(json!(["protected", "multipliers", "cycles"].map(|key| &core[key])), expected);
        let parameters = fs::read_to_string(folder.path().join("out/core/sbox_parameters.vh")).unwrap();
        assert_eq!(parameters.contains("SBOX_PROTECTED 1"), core["protected"]);
    }
    assert!(refusal(folder.path(), "verilog net.json -o core --multipliers 0").contains("from 1 to 256"));
    assert!(refusal(folder.path(), "verilog net.json -o net.json").contains("net.json: "));
}
