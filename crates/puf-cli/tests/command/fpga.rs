//! `puf fpga`

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{assert_refused, fields, json, number, puf};

/// A process that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// An emulated board, and the start of a command that captures from it.
fn emulate(folder: &Path, args: &str) -> (Running, String) {
    let mut command = puf(folder, &format!("fpga emulate --time-limit 170 {args}"));
    // A board that is killed cannot remove the link to its port.
    let mut child = command.env("TMPDIR", folder).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Running(child), format!("fpga capture --port {port}"))
}

#[test]
fn an_emulated_board_is_captured_measured_and_modelled() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let (_board, capture) = emulate(folder, "--design xor:2 --uniformity 40,45 --reliability 98");
    let captured = json(folder, &format!("{capture} --crps 40k --repeats 11 -o a.crp"));
    assert_eq!((&captured["crps"], &captured["metadata"]["origin"]), (&json!(40_000), &json!("emulated board")));

    let (_other, capture) = emulate(folder, "--design xor:2 --device 1");
    assert_refused(folder, &format!("{capture} --crps 50k --repeats 11 -o a.crp"), "something else");
    json(folder, &format!("{capture} --crps 5k --challenges a.crp -o b.npz"));
    let metrics = json(folder, "metrics a.crp b.npz");
    let near = |found: &Value, expected: f64, reach| (number(found) - expected).abs() < reach;
    assert!(near(&metrics["reliability"][0], 0.98, 0.01) && near(&metrics["uniqueness"], 0.5, 0.05), "{metrics}");

    let (_quiet, capture) = emulate(folder, "--design ipuf:1,5");
    json(folder, &format!("{capture} --crps 1M -o c.crp"));
    assert!(json(folder, "attack c.crp --design ipuf:1,5")["accuracy"].as_f64().unwrap() >= 0.99);

    let ranking = json(folder, "fpga rank a.crp b.npz");
    assert!(near(&ranking["candidates"][0]["chain_uniformity"][0], 0.40, 0.015), "{ranking}");
    assert_eq!(ranking["by_chains"], json!([1, 0]));
}

#[test]
fn all_three_protocols_give_the_same_table() {
    let folder = tempdir().unwrap();
    let raw = "--protocol raw --response-bits 7 --final-bit 6 --byte-order little --reversed";
    let tables = ["", "--protocol da --response-bits 7", raw].map(|protocol| {
        let (_board, capture) = emulate(folder.path(), &format!("--design ipuf:1,5 {protocol}"));
        json(folder.path(), &format!("{capture} {protocol} --crps 300 -o a.csv"));
        let table = fs::read_to_string(folder.path().join("a.csv")).unwrap();
        fs::remove_file(folder.path().join("a.csv")).unwrap();
        table
    });
    assert!(tables[0].lines().count() == 301 && tables[0] == tables[1] && tables[0] == tables[2]);
}

#[test]
fn hex_text_takes_the_final_response_alone() {
    let folder = tempdir().unwrap();
    let (_board, capture) = emulate(folder.path(), "--design xor:2");
    assert_refused(&folder, &format!("{capture} --crps 50 -o a.txt"), "--final-only");
    json(&folder, &format!("{capture} --crps 50 --final-only -o a.txt"));
    assert_eq!(fields(&folder, "inspect a.txt", &["crps", "stages", "response_bits"]), json!([50, 64, 1]));
}

#[test]
fn a_port_that_does_not_answer_gives_a_hint_and_no_file() {
    let folder = tempdir().unwrap();
    assert_refused(folder.path(), "fpga capture --port no-board --crps 1 -o a.crp", "Hint: plug");
    let (_board, capture) = emulate(folder.path(), "--design arbiter --protocol raw");
    let began = Instant::now();
    assert_refused(folder.path(), &format!("{capture} --crps 1 -o a.crp"), "--protocol");
    assert!(began.elapsed() < Duration::from_secs(20) && !folder.path().join("a.crp").exists());
    let told = format!("{capture} --crps 1 -o a.crp --protocol raw --stages 64 --response-bits 1");
    assert_eq!(json(&folder, &told)["crps"], 1);
}

#[test]
fn labelled_captures_make_a_campaign_whatever_their_files_are_called() {
    let folder = tempdir().unwrap();
    for (file, (device, celsius)) in [(0, 85), (1, 25), (1, 85), (0, 25)].into_iter().enumerate() {
        let board = format!("--design xor:2 --reliability 98 --device {device} --temperature {celsius}");
        let (_board, capture) = emulate(folder.path(), &board);
        json(
            &folder,
            &format!("{capture} --crps 500 --repeats 3 --device b{device} --condition {celsius}C -o {file}.crp"),
        );
    }
    let report = json(&folder, "metrics 0.crp 1.crp 2.crp 3.crp");
    assert_eq!(
        [&report["grouping"]["devices"], &report["grouping"]["conditions"]],
        [&json!(2), &json!(["25C", "85C"])]
    );
    assert!(number(&report["conditions"][0]["reliability"]) > number(&report["conditions"][1]["reliability"]));
}

#[test]
fn ranking_asks_for_the_chains_that_a_capture_left_out() {
    let folder = tempdir().unwrap();
    let (_board, capture) = emulate(folder.path(), "--design xor:2");
    json(&folder, &format!("{capture} --crps 50 --final-only -o final.crp"));
    assert_refused(&folder, "fpga rank final.crp", "capture without --final-only");
    json(&folder, &format!("{capture} --crps 50 -o chains.crp"));
    assert!(crate::text(&folder, "fpga rank chains.crp").contains("chains.crp"));
}

#[test]
fn verilog_writes_the_design_with_each_placement() {
    let folder = tempdir().unwrap();
    let written =
        json(folder.path(), "fpga verilog --design xor:3 --stages 32 --placement patterns,ab,random-1..2 -o out");
    assert_eq!(written["placements"].as_array().unwrap().len(), 13);
    assert_eq!(fs::read_dir(folder.path().join("out/placements")).unwrap().count(), 13);
    assert!(fs::read_to_string(folder.path().join("out/rtl/puf_board.v")).unwrap().contains("parameter LOWER = 3,"));
    assert_refused(folder.path(), "fpga verilog --design arbiter --placement abc -o out", "not a placement");
}

/// Kills the host at random moments until the capture is whole, and starts over until it has been killed `wanted` times.
fn survive_kills(wanted: u32) {
    let folder = tempdir().unwrap();
    let (folder, device) = (folder.path(), "--design ipuf:1,5");
    let what = "--crps 300k --timeout 0.1 --patience 60";
    let (_clean, capture) = emulate(folder, device);
    json(folder, &format!("{capture} {what} -o clean.crp"));

    let faults = "--faults drop,flip,double,stall,reset,unplug --fault-every 30k --pause 0.03";
    let (_faulty, capture) = emulate(folder, &format!("{device} --baud 3M {faults}"));
    let mut kills = 0;
    while kills < wanted {
        for attempt in 0.. {
            let mut host = puf(folder, &format!("{capture} {what} -o a.crp"));
            let mut host = Running(host.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
            // Lives grow longer, so that the capture ends on a slow machine too.
            let life_ms = puf_core::seed::derive(1, &[kills.into(), attempt]) % (200 + 10 * attempt);
            thread::sleep(Duration::from_millis(life_ms));
            match host.0.try_wait().unwrap() {
                None => kills += 1,
                Some(status) if status.success() => break,
                // The board was unplugged when the host started.
                Some(_) => assert!(attempt < 200),
            }
        }
        assert!(fs::read(folder.join("a.crp")).unwrap() == fs::read(folder.join("clean.crp")).unwrap());
        fs::remove_file(folder.join("a.crp")).unwrap();
    }
    println!("{kills} kills");
}

#[test]
fn a_killed_host_resumes_to_the_file_of_a_clean_capture() {
    survive_kills(3);
}

#[test]
#[ignore = "waits out 100 kills"]
fn a_host_killed_a_hundred_times_leaves_the_files_of_clean_captures() {
    survive_kills(100);
}

#[test]
fn a_capture_runs_twice_in_every_format_and_gives_way_only_to_force() {
    let folder = tempdir().unwrap();
    let (_board, capture) = emulate(folder.path(), "--design xor:2 --reliability 98");
    for name in ["a.crp", "a.npz", "a.csv", "a.txt"] {
        let args = format!("{capture} --crps 300 --repeats 3 --final-only -o {name}");
        assert_eq!([0, 1].map(|_| json(&folder, &args)["resumed"].clone()), [0, 300]);
        let before = fs::read(folder.path().join(name)).unwrap();
        assert_refused(&folder, &format!("{args} --seed 1"), "choose another name");
        assert_refused(&folder, &format!("simulate --design arbiter --crps 9 -o {name}"), "--force");
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), before);
        assert_eq!(json(&folder, &format!("{args} --force"))["resumed"], 300);
        assert_eq!(json(&folder, &format!("{args} --seed 1 --force"))["resumed"], 0);
    }
}
