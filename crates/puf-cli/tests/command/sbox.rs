//! `puf sbox`

use std::fs;

use serde_json::json;

use crate::{assert_refused, json, text};

#[test]
fn a_built_network_is_certified_and_its_reports_do_not_depend_on_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let reports = ["0x25", "200"].map(|key| {
        let built = json(folder.path(), &format!("sbox build --key {key} -o net.json"));
        let text = text(folder.path(), "sbox faults net.json");
        (built, text, json(folder.path(), "sbox faults net.json"))
    });
    assert_eq!(reports[0], reports[1]);
    let values = ["faulty", "total", "tolerates", "hidden", "table"].map(|key| &reports[0].2[key]);
    assert_eq!(json!(values), json!([0, 6616 * 255 * 256, 1, 24, "aes"]));
}

#[test]
fn a_counterexample_can_be_injected() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), "sbox build --key 9 --table present -o net.json");
    let found = json(folder.path(), "sbox faults net.json --counterexample");
    let faults: Vec<String> = serde_json::from_value(found["counterexample"]["faults"].clone()).unwrap();
    let changed =
        |faults: &str| json(folder.path(), &format!("sbox faults net.json --inject {faults}"))["injected"].take();
    assert_eq!(changed(&faults[0]), json!({"faulty": 0, "total": 16}));
    assert!(changed(&faults.join(","))["faulty"].as_u64().unwrap() > 0);
}

#[test]
fn sensitive_parameters_are_listed_and_can_be_protected() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("not.json"), r#"{"word_bits":4,"w1":[[1]],"b1":[0],"w2":[[2,0]],"b2":[0,1]}"#)
        .unwrap();
    let listed = json(folder.path(), "sbox faults not.json --space zero --sensitive --protect b2[1]");
    assert_eq!(listed["exposures"][0], json!({"parameter": "w1[0][0]", "faulty": 1, "total": 2, "safe": [1, 7]}));
    assert_eq!([&listed["faulty"], &listed["protected"]["faulty"], &listed["tolerates"]], [3, 2, 0]);
    assert_eq!(json(folder.path(), "sbox faults not.json --intervals")["exposures"].as_array().unwrap().len(), 6);
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("net.json"), "old").unwrap();
    assert_refused(folder.path(), "sbox build --key 1 -o net.json", "so it is kept");
    assert_refused(folder.path(), "sbox build --key 1 --hidden 23 -o new.json", "can be certified is 24");
    assert!(!folder.path().join("new.json").exists());
    assert_refused(folder.path(), "sbox build --key 0x100 -o net.json", "0x00 to 0xff");
    assert_refused(folder.path(), "sbox faults net.json", "net.json: not a network file");
    assert_eq!(fs::read_to_string(folder.path().join("net.json")).unwrap(), "old");
}

#[cfg(feature = "sbox-train")]
#[test]
fn training_aims_at_the_worst_fault_unless_the_papers_method_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    let train = "sbox train --key 5 --table present --hidden 64 --seed 0 -o net.json";
    assert_eq!(json(folder.path(), train)["faulty"], 0);
    let paper = json(folder.path(), &format!("{train} --l2 0 --steps 200 --scale 100"));
    assert!(paper["table"] == "present" && paper["faulty"] != 0);
}

#[test]
fn a_core_is_protected_unless_the_papers_is_chosen() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), "sbox build --key 0x25 --hidden 40 -o net.json");
    for (options, expected) in
        [("", json!([true, 32, 373])), (" --unprotected --multipliers 8", json!([false, 8, 1333]))]
    {
        let core = json(folder.path(), &format!("sbox verilog net.json -o out/core{options}"));
        assert_eq!(json!(["protected", "multipliers", "cycles"].map(|key| &core[key])), expected);
        let parameters = fs::read_to_string(folder.path().join("out/core/sbox_parameters.vh")).unwrap();
        assert_eq!(parameters.contains("SBOX_PROTECTED 1"), core["protected"]);
    }
    assert_refused(folder.path(), "sbox verilog net.json -o core --multipliers 0", "from 1 to 256");
    assert_refused(folder.path(), "sbox verilog net.json -o net.json", "net.json");
}

#[test]
fn an_attack_reports_whether_it_recovered_the_key() {
    let folder = tempfile::tempdir().unwrap();
    let attack = |options: &str| json(folder.path(), &format!("sbox attack {options}"));
    let broken = attack("--target table --attack pfa --ciphertexts 5k --seed 3");
    assert!(broken["recovered"] == true && broken["found"] == broken["key"]);
    let kept = attack("--target core --attack dfa");
    assert_eq!(json!(["recovered", "ciphertexts", "withheld"].map(|key| &kept[key])), json!([false, 400, 400]));
    assert!(text(folder.path(), "sbox attack --target network --attack dfa").contains("Key:         recovered"));
    assert_refused(folder.path(), "sbox attack --target aes --attack dfa", "table, copies, coded, network");
}

#[test]
fn a_network_gives_an_aes_core_or_a_table_that_withstands_as_much() {
    let folder = tempfile::tempdir().unwrap();
    json(folder.path(), "sbox build --key 0x25 --hidden 40 -o net.json");
    for (options, expected) in [
        ("--aes", json!(["aes", 66_712, 2])),
        ("--baseline copies", json!(["table", 1, 2])),
        ("--baseline plain", json!(["table", 1, 0])),
    ] {
        let core = json(folder.path(), &format!("sbox verilog net.json -o core {options}"));
        assert_eq!(json!(["design", "cycles", "tolerates"].map(|key| &core[key])), expected);
    }
    assert_refused(folder.path(), "sbox verilog net.json --aes --unprotected -o core", "cannot be used with");
    json(folder.path(), "sbox build --key 1 --table present -o present.json");
    assert_refused(folder.path(), "sbox verilog present.json --aes -o other", "computes the present table");
    assert!(!folder.path().join("other").exists());
}
