//! Circuits, wherever a command takes a design.

use std::fs;

use serde_json::json;
use tempfile::tempdir;

use super::{assert_refused, fields, json, number, puf, text};

const CIRCUIT: &str = "# An XOR of a (1,1) Interpose PUF and a chain with a feed-forward loop
challenge 64
up = arbiter(c)
down = arbiter([c[0..32], up, c[32..64]])
looped = arbiter([c[0..25], looped@15, c[25..64]])
response down ^ looped
";

#[test]
fn a_circuit_is_simulated_attacked_audited_and_kept_in_its_model() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("mine.puf"), CIRCUIT).unwrap();
    text(&folder, "simulate --design mine.puf --reliability 97 --uniformity 45 --crps 40k -o train.crp");
    text(&folder, "simulate --design mine.puf --uniformity 45 --crps 3000 --challenge-seed 6 -o fresh.crp");
    let found = fields(&folder, "attack train.crp --design mine.puf -o model.json", &["design", "verdict"]);
    assert_eq!(found, json!(["custom:3", "modelled"]));
    assert!(text(&folder, "audit train.crp --design mine.puf --curves 0").contains("custom:3"));
    assert!(json(&folder, "sensitivity --design mine.puf").is_object());

    fs::remove_file(folder.path().join("mine.puf")).unwrap();
    assert!(number(&json(&folder, "attack fresh.crp --from model.json")["accuracy"]) > 0.9);
    assert!(json(&folder, "sensitivity model.json").is_object());
}

#[test]
fn every_listed_design_is_shown_as_a_circuit_with_the_same_devices() {
    let folder = tempdir().unwrap();
    let list = json(&folder, "design list");
    let examples = list["designs"].as_array().unwrap().iter().map(|family| family["example"].as_str().unwrap());
    for name in examples.filter(|name| !name.starts_with("random")) {
        fs::write(folder.path().join("shown.puf"), text(&folder, &format!("design show {name}"))).unwrap();
        let [by_name, by_file] = [name, "shown.puf"].map(|design| {
            text(&folder, &format!("simulate --design {design} --crps 200 -o out.txt --force"));
            let written = fs::read_to_string(folder.path().join("out.txt")).unwrap();
            written.lines().filter(|line| !line.starts_with('#')).collect::<String>()
        });
        assert_eq!(by_name, by_file, "{name}");
    }
    assert_eq!(json(&folder, "design show domino:1 --stages 8")["chain_stages"], json!([8, 9, 9]));
}

#[test]
fn a_circuit_is_read_as_editors_save_it_and_refused_with_the_place_of_its_mistake() {
    let folder = tempdir().unwrap();
    let wide: Vec<u8> =
        format!("\u{feff}{}", CIRCUIT.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.path().join("wide.puf.txt"), wide).unwrap();
    assert_eq!(text(&folder, "design show wide.puf.txt"), CIRCUIT);

    fs::write(folder.path().join("wrong.puf"), CIRCUIT.replace("up, c", "upp, c")).unwrap();
    assert_refused(&folder, "simulate --design wrong.puf --crps 9 -o no.crp", "wrong.puf: line 4, column 27");

    fs::write(folder.path().join("short.puf"), "challenge 32  response xor(arbiter(c, 2))").unwrap();
    text(&folder, "simulate --design xor:2 --crps 2000 -o long.crp");
    for command in ["attack", "audit"] {
        assert_refused(&folder, &format!("{command} long.crp --design short.puf"), "32 bits, not 64");
    }
    assert!(
        !puf(&folder, "simulate --design short.puf --crps 9 -o a.crp --weights short.puf").status().unwrap().success()
    );
}

#[test]
fn a_sweep_takes_a_circuit_beside_its_file() {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("plan")).unwrap();
    fs::write(folder.path().join("plan/mine.puf"), CIRCUIT).unwrap();
    let sweep = "title = 'Mine'\n[sweep]\ndesign = ['mine.puf', 'oax:2,0,1']\ncrps = '30k'\n";
    fs::write(folder.path().join("plan/sweep.toml"), sweep).unwrap();
    text(&folder, "study run plan/sweep.toml -o results");
    let table = fs::read_to_string(folder.path().join("results/results/summary.csv")).unwrap();
    assert!(table.contains("mine.puf") && table.contains("oax:2,0,1"), "{table}");
}
