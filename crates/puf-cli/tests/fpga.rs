//! `puf fpga`, as scripts call it.
#![cfg(unix)]

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use assert_cmd::assert::OutputAssertExt;
use serde_json::{Value, json};
use tempfile::tempdir;

fn puf(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puf"));
    command.current_dir(folder).env("TMPDIR", folder).args(args.split_whitespace());
    command
}

fn report(folder: &Path, args: &str) -> Value {
    serde_json::from_slice(&puf(folder, args).arg("--json").assert().success().get_output().stdout).unwrap()
}

fn refusal(folder: &Path, args: &str) -> String {
    String::from_utf8_lossy(&puf(folder, args).assert().failure().get_output().stderr).into()
}

/// A process that is killed when this is dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// An emulated board, and the start of a command that captures from it.
fn emulate(folder: &Path, args: &str) -> (Running, String) {
    let mut child =
        puf(folder, &format!("fpga emulate --time-limit 170 {args}")).stdout(Stdio::piped()).spawn().unwrap();
    let port = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (Running(child), format!("fpga capture --port {port}"))
}

#[test]
fn an_emulated_board_is_captured_measured_and_modelled() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    let (_board, capture) = emulate(folder, "--design xor:2 --uniformity 40,45 --reliability 98");
    let captured = report(folder, &format!("{capture} --crps 40k --repeats 11 -o a.crp"));
    assert_eq!((&captured["crps"], &captured["metadata"]["origin"]), (&json!(40_000), &json!("emulated board")));

    let (_other, capture) = emulate(folder, "--design xor:2 --device 1");
    assert!(refusal(folder, &format!("{capture} --crps 50k --repeats 11 -o a.crp")).contains("something else"));
    report(folder, &format!("{capture} --crps 5k --challenges a.crp -o b.npz"));
    let metrics = report(folder, "metrics a.crp b.npz");
    let near = |found: &Value, expected: f64, reach| (found.as_f64().unwrap() - expected).abs() < reach;
    assert!(near(&metrics["reliability"][0], 0.98, 0.01) && near(&metrics["uniqueness"], 0.5, 0.05), "{metrics}");

    let (_quiet, capture) = emulate(folder, "--design ipuf:1,5");
    report(folder, &format!("{capture} --crps 1M -o c.crp"));
    assert!(report(folder, "attack c.crp --design ipuf:1,5")["accuracy"].as_f64().unwrap() >= 0.99);

    let ranking = report(folder, "fpga rank a.crp b.npz");
    assert!(near(&ranking["candidates"][0]["chain_uniformity"][0], 0.40, 0.015), "{ranking}");
    assert_eq!(ranking["by_chains"], json!([1, 0]));
}

#[test]
fn all_three_protocols_give_the_same_table() {
    let folder = tempdir().unwrap();
    let raw = "--protocol raw --response-bits 7 --final-bit 6 --byte-order little --reversed";
    let tables = ["", "--protocol da --response-bits 7", raw].map(|protocol| {
        let (_board, capture) = emulate(folder.path(), &format!("--design ipuf:1,5 {protocol}"));
        report(folder.path(), &format!("{capture} {protocol} --crps 300 -o a.csv"));
        let table = fs::read_to_string(folder.path().join("a.csv")).unwrap();
        fs::remove_file(folder.path().join("a.csv")).unwrap();
        table
    });
    assert!(tables[0].lines().count() == 301 && tables[0] == tables[1] && tables[0] == tables[2]);
}

#[test]
fn a_port_that_does_not_answer_gives_a_hint_and_no_file() {
    let folder = tempdir().unwrap();
    assert!(refusal(folder.path(), "fpga capture --port no-board --crps 1 -o a.crp").contains("Hint: plug"));
    let (_board, capture) = emulate(folder.path(), "--design arbiter --protocol raw");
    let began = Instant::now();
    assert!(refusal(folder.path(), &format!("{capture} --crps 1 -o a.crp")).contains("--protocol"));
    assert!(began.elapsed() < Duration::from_secs(20) && !folder.path().join("a.crp").exists());
}

#[test]
fn verilog_writes_the_design_with_each_placement() {
    let folder = tempdir().unwrap();
    let written =
        report(folder.path(), "fpga verilog --design xor:3 --stages 32 --placement patterns,ab,random-1..2 -o out");
    assert_eq!(written["placements"].as_array().unwrap().len(), 13);
    assert_eq!(fs::read_dir(folder.path().join("out/placements")).unwrap().count(), 13);
    assert!(fs::read_to_string(folder.path().join("out/rtl/puf_board.v")).unwrap().contains("parameter LOWER = 3,"));
    assert!(refusal(folder.path(), "fpga verilog --design arbiter --placement abc -o out").contains("not a placement"));
}

/// Kills the host at random moments until the capture is whole, and starts over until it has been killed `wanted` times.
fn survive_kills(wanted: u32) {
    let folder = tempdir().unwrap();
    let (folder, device) = (folder.path(), "--design ipuf:1,5");
    let what = "--crps 300k --timeout 0.1 --patience 60";
    let (_clean, capture) = emulate(folder, device);
    report(folder, &format!("{capture} {what} -o clean.crp"));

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
