//! `puf demo`, `simulate`, `attack`, `predict`, `score` and `audit`.

use std::fs;

use tempfile::TempDir;

use crate::{assert_refused, json, number, text};

#[test]
fn the_demo_models_its_board_and_says_that_it_is_simulated() {
    let folder = TempDir::new().unwrap();
    let report = json(&folder, "demo");
    let page = fs::read_to_string(folder.path().join(report["page"].as_str().unwrap())).unwrap();
    assert!(page.contains("Modelled: ") && page.contains("Simulated data"));
    assert!(report["simulated"] == true && number(&report["agreement"]) > 0.99);
}

#[test]
fn a_saved_model_predicts_fresh_challenges() {
    let folder = TempDir::new().unwrap();
    let device = "simulate --design ipuf:1,2 --uniformity 43,40%,0.31 --seed 5";
    text(&folder, &format!("{device} --crps 40k --reliability 96 --repeats 3 -o train.npz"));
    text(&folder, &format!("{device} --crps 2000 --challenge-seed 6 -o fresh.csv --weights true.json"));

    let report = json(&folder, "attack train.npz --design ipuf:1,2 -o model.json");
    assert!(report["design"] == "ipuf:1,2" && report["verdict"] == "modelled" && number(&report["seconds"]) > 0.0);
    assert!((number(&report["accuracy"]) - number(&report["bits"][0]["noise_ceiling"]["estimate"])).abs() < 0.01);

    let (truth, predicted) =
        (text(&folder, "predict true.json fresh.csv"), text(&folder, "predict model.json fresh.csv"));
    let file = fs::read_to_string(folder.path().join("fresh.csv")).unwrap();
    assert!(truth.lines().rev().zip(file.lines().rev()).all(|(bit, row)| row.ends_with(&format!(",{bit}"))));
    let agreeing = truth.lines().zip(predicted.lines()).filter(|(a, b)| a == b).count();
    assert!(truth.lines().count() == 2000 && agreeing > 1960);
    assert_eq!(number(&json(&folder, "score model.json fresh.csv")["accuracy"][0]), agreeing as f64 / 2000.0);
}

#[test]
fn a_population_shares_its_routing() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design xor:2 --crps 20000 --devices 3 --routing 97 -o board.crp");
    let uniqueness = number(&json(&folder, "metrics board-0.crp board-1.crp board-2.crp")["uniqueness"]);
    assert!((0.1..0.2).contains(&uniqueness), "{uniqueness}");
    // Every part of an audit calls a device by the same name.
    let printed = text(&folder, "audit board-0.crp board-1.crp board-2.crp --design xor:2 --curves 0");
    let all = printed + &fs::read_to_string(folder.path().join("puf-audit.html")).unwrap();
    assert!(all.contains("The closest devices are") && all.contains("are near copies"));
    assert_eq!(all.matches("board-1").count(), all.matches("board-1.crp").count());

    text(&folder, "attack board-0.crp --design xor:2 -o first.json");
    assert_eq!(json(&folder, "attack board-1.crp --design xor:2 --from first.json")["bits"][0]["runs"], 1);
}

#[test]
fn running_out_of_time_is_a_result_that_claims_no_security() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design xor:9 --crps 5000 -o hard.crp");
    let report = text(&folder, "attack hard.crp --design xor:9 --time-limit 0.2");
    for part in ["No advantage", "does not show", "time limit was reached", "too few CRPs to judge xor:9"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn a_device_that_is_nearly_constant_is_not_passed_off_as_hard_to_predict() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design arbiter --uniformity 99 --crps 2000 -o biased.crp");
    let report = text(&folder, "attack biased.crp --design arbiter --time-limit 0.2");
    assert!(report.contains("its bias alone predicts"), "{report}");
}

#[cfg(feature = "mlp")]
#[test]
fn a_split_model_of_two_perceptrons_is_saved_and_used_like_any_other() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design ipuf:1,1 --stages 16 --crps 20000 -o board.crp");
    text(&folder, "attack board.crp --design ipuf:1,1 --method split-mlp -o model.json");
    assert!(number(&json(&folder, "score model.json board.crp")["accuracy"][0]) > 0.94);
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_saves_the_best_model_so_far() {
    use std::process::{Command, Stdio};

    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design xor:9 --crps 5000 -o hard.crp");
    let mut attack = crate::puf(&folder, "attack hard.crp --design xor:9 -o model.json --json");
    let attack = attack.stdout(Stdio::piped()).spawn().unwrap();
    // SIGINT is bit 1 of the mask of signals that the process has a handler for.
    let is_listening = || {
        let status = fs::read_to_string(format!("/proc/{}/status", attack.id())).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 2 != 0
    };
    let waited = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        is_listening()
    });
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", attack.id())).status().unwrap().success());
    let report: serde_json::Value = serde_json::from_slice(&attack.wait_with_output().unwrap().stdout).unwrap();
    assert!(waited && report["bits"][0]["ending"] == "cancelled");
    assert_eq!(text(&folder, "predict model.json hard.crp").lines().count(), 5000);
}

#[test]
fn bad_input_is_refused_with_its_cause_and_loses_nothing() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design arbiter --crps 100 -o few.crp --weights model.json");
    text(&folder, "simulate --design arbiter --crps 1000 --stages 32 -o short.crp");
    text(&folder, "simulate --design arbiter --crps 1000 --uniformity 0 -o stuck.crp");
    let before = fs::read(folder.path().join("short.crp")).unwrap();

    assert_refused(&folder, "attack few.crp --design arbiter", "few.crp: 100 distinct challenges are too few");
    assert_refused(&folder, "attack stuck.crp --design arbiter", "every response is 0");
    assert_refused(&folder, "attack short.crp --design arbiter -o short.crp", "also an input");
    assert_refused(&folder, "attack short.crp --design arbiter -o nowhere/model.json", "no folder nowhere");
    assert_refused(&folder, "attack short.crp --design arbiter --bit 1", "from 0 to 0, not 1");
    assert_refused(&folder, "attack short.crp --design xor4", "xor:K");
    assert_refused(&folder, "predict model.json short.crp", "64");
    assert_refused(
        &folder,
        "score model.json short.crp",
        "the model is for 64 stages, but the challenges have 32 bits",
    );
    assert_refused(&folder, "simulate --design xor:3 --uniformity 40,50 --crps 9 -o short.crp", "expected 3, found 2");
    assert_eq!(fs::read(folder.path().join("short.crp")).unwrap(), before);
}

#[test]
fn a_demo_that_cannot_save_its_page_keeps_the_file_and_prints_its_results() {
    let folder = TempDir::new().unwrap();
    let page = folder.path().join("puf-demo.html");
    fs::write(&page, "my notes").unwrap();
    let printed = text(&folder, "demo --time-limit 0");
    assert!(printed.contains("Uniformity") && printed.contains("No audit page was saved"), "{printed}");
    assert_refused(&folder, "demo -o puf-demo.html", "so it is kept");
    assert_eq!(fs::read_to_string(page).unwrap(), "my notes");
}

#[test]
fn an_audit_keeps_names_as_text_and_replaces_only_a_page() {
    let (folder, name) = (TempDir::new().unwrap(), "=<script>\"$(id)'.npz");
    text(&folder, &format!("simulate --design arbiter --stages 16 --crps 2000 -o {name}"));
    let before = fs::read(folder.path().join(name)).unwrap();
    assert_refused(&folder, &format!("audit {name} -o ./{name}"), "also an input");
    assert_refused(&folder, &format!("audit {name} --bit 1"), name);
    assert_eq!(fs::read(folder.path().join(name)).unwrap(), before);

    text(&folder, &format!("audit {name} --curves 0 -o report.html"));
    let report = json(&folder, &format!("audit {name} {name} --curves 0 -o report.html"));
    assert!(report["verdict"]["finding"] == "modelled" && report["targets"][1]["design"] == "arbiter");
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(page.contains("2 devices (simulated)") && page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn a_wiring_file_serves_to_simulate_and_to_attack_and_stays_with_the_model() {
    let folder = TempDir::new().unwrap();
    // As Notepad saves it. One chain takes the bits as they are, and the other the XORs of neighbours.
    let chains = [
        (0..32).map(|i| i.to_string()).collect::<Vec<_>>(),
        (0..32).map(|i| format!("[{i}, {}]", (i + 5) % 32)).collect(),
    ];
    let wiring = format!(
        "\u{feff}{{\"challenge_bits\": 32,\r\n\"inputs\": [[{}], [{}]]}}",
        chains[0].join(","),
        chains[1].join(",")
    );
    fs::write(folder.path().join("wiring.json"), wiring).unwrap();
    text(&folder, "simulate --wiring wiring.json --crps 20k -o train.crp");
    text(&folder, "simulate --wiring wiring.json --crps 2000 --challenge-seed 6 -o fresh.crp");
    assert_eq!(json(&folder, "attack train.crp --wiring wiring.json -o model.json")["design"], "custom:2");
    assert!(number(&json(&folder, "score model.json fresh.crp")["accuracy"][0]) > 0.98);

    assert_refused(&folder, "attack train.crp --design custom:2", "needs the wiring");
    fs::write(folder.path().join("wiring.json"), r#"{"challenge_bits": 4, "inputs": [[0, 1, 2, 4]]}"#).unwrap();
    assert_refused(&folder, "simulate --wiring wiring.json --crps 9 -o no.crp", "must be from 0 to 3, not 4");
    assert_refused(&folder, "fpga verilog --design br:2 -o board", "no Bistable Ring");
}

#[test]
fn each_bit_of_a_lightweight_secure_puf_is_learned_and_its_true_weights_predict_them_all() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design lightweight:4,3,2 --stages 32 --crps 20k -o train.crp --weights true.json");
    let report = json(&folder, "attack train.crp --design lightweight:4,3,2 -o model.json");
    assert!(number(&report["accuracy"]) > 0.98 && report["bits"].as_array().unwrap().len() == 3, "{report}");
    for bit in 0..3 {
        assert_eq!(json(&folder, &format!("score true.json train.crp --bit {bit}"))["accuracy"][0], 1.0);
        assert!(number(&json(&folder, &format!("score model.json train.crp --bit {bit}"))["accuracy"][0]) > 0.98);
    }
}

#[test]
fn stage_delays_become_a_model() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("delays.json"), "[[[12, 10, 14, 10], [9, 10, 10, 10]]]").unwrap();
    assert_eq!(text(&folder, "weights delays.json -o model.json"), "3 -1.5 -0.5\n");
    fs::write(folder.path().join("challenges.txt"), "00\n10\n01\n11\n").unwrap();
    assert_eq!(text(&folder, "predict model.json challenges.txt"), "0\n1\n1\n0\n");
}
