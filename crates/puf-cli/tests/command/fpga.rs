//! `puf fpga`

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::tempdir;

use crate::{Running, assert_refused, fields, json, number, puf, text};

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
fn a_board_is_attacked_adaptively() {
    let folder = tempdir().unwrap();
    let (_board, capture) = emulate(folder.path(), "--design xor:8 --stages 32 --chain-reliability 99");
    let attack = capture.replacen("capture", "attack", 1);
    let report = json(&folder, &format!("{attack} --design xor:8 --most-queries 150k -o model.json"));
    assert!(report["verdict"] == "modelled" && number(&report["queries"]) <= 150_000.0, "{report}");
    assert!(folder.path().join("model.json").exists());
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
    assert!(
        fs::read_to_string(folder.path().join("out/rtl/puf_board.v")).unwrap().contains("STAGES = 32, CHAINS = 3,")
    );
    assert_refused(folder.path(), "fpga verilog --design arbiter --placement abc -o out", "not a placement");
}

#[test]
fn boards_are_listed_and_one_is_a_start_for_a_users_own() {
    let folder = tempdir().unwrap();
    assert!(text(&folder, "fpga boards").contains("icebreaker"));
    let mine = text(&folder, "fpga boards ulx3s-85f").replace("\"ulx3s-85f\"", "\"mine\"").replace("\"G2\"", "\"P3\"");
    fs::write(folder.path().join("mine.toml"), &mine).unwrap();
    assert_eq!(json(&folder, "fpga verilog --board mine.toml --design mpuf:2 -o out")["board"], "mine");
    assert!(fs::read_to_string(folder.path().join("out/mine.lpf")).unwrap().contains("\"clk\" SITE \"P3\""));

    fs::write(folder.path().join("mine.toml"), mine.replace("mhz", "hz")).unwrap();
    assert_refused(&folder, "fpga boards mine.toml", "mine.toml: TOML parse error at line");
    assert_refused(&folder, "fpga build --board basys3 --design arbiter -o out", "Hint: `puf fpga verilog`");
}

#[test]
fn a_missing_tool_is_named_with_the_way_to_install_it() {
    let folder = tempdir().unwrap();
    let mut build = puf(&folder, "fpga build --board icebreaker --design arbiter -o out");
    let output = build.env("PATH", folder.path()).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && message.contains("apt install yosys"), "{message}");
    assert!(!folder.path().join("out").exists());
}

#[test]
fn rank_compares_the_boards_of_each_placement() {
    let folder = tempdir().unwrap();
    for (placement, routing) in [("a", 99.9), ("b", 20.0)] {
        for board in 0..2 {
            let args = format!("--design xor:2 --routing {routing} --placement {placement} --device {board}");
            let (_board, capture) = emulate(folder.path(), &args);
            json(&folder, &format!("{capture} --crps 2k -o {placement}{board}.crp"));
        }
    }
    let ranked = json(&folder, "fpga rank a0.crp a1.crp b0.crp b1.crp")["by_uniqueness"].take();
    assert_eq!([&ranked[0]["candidates"], &ranked[1]["candidates"]], [&json!([2, 3]), &json!([0, 1])]);
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40 and icestorm"]
fn a_builds_routed_delays_are_simulated_and_attacked() {
    let folder = tempdir().unwrap();
    let design = "--design xor:2 --stages 32";
    let build = format!("fpga build --board icebreaker {design} -o out");
    let simulate = "simulate --routed out/device.json --devices 8 --crps 10k --chains -o chip.crp";
    let uniqueness = || number(&json(&folder, "metrics chip-0.crp chip-1.crp chip-2.crp chip-3.crp")["uniqueness"]);

    // Routing makes all chips alike, so whoever has the bitstream has their model.
    let uneven = json(&folder, &format!("{build} --placement none --seeds 1"));
    assert!(folder.path().join(uneven["bitstream"].as_str().unwrap()).exists());
    assert_eq!(json(&folder, &format!("fpga predict out/routed.sdf {design}"))["chains"], uneven["chains"]);
    json(&folder, simulate);
    assert!(uniqueness() < 0.1 && (uniqueness() - number(&uneven["response"][0]["uniqueness"])).abs() < 0.02);
    assert!(number(&json(&folder, "score out/model.json chip-0.crp")["accuracy"][0]) > 0.9);
    json(&folder, &format!("{simulate} --variation 100000"));
    assert!(uniqueness() > 0.4);

    // A second build replaces the first, unless a file has been edited.
    let even = json(&folder, &build);
    assert_eq!((&even["placement"], &even["chains"][1]["routing_ps"]), (&json!("even"), &json!(0.0)));
    json(&folder, simulate);
    assert!(uniqueness() > 0.4);
    assert!(number(&json(&folder, "attack chip-0.crp --from out/model.json")["accuracy"]) > 0.97);
    fs::write(folder.path().join("out/puf.bin"), "mine").unwrap();
    assert_refused(&folder, &build, "--force");
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40 and icestorm"]
fn the_study_of_routed_placements_shows_what_the_even_one_gains() {
    let folder = tempdir().unwrap();
    // Debian's folders have no tools for the ECP5, which keeps this short and shows that the other runs go on.
    puf(&folder, "study run puf-routed-placements -o study").env("PATH", "/usr/bin:/bin").output().unwrap();
    let table = fs::read_to_string(folder.path().join("study/puf-routed-placements/chains.csv")).unwrap();
    let median_uniqueness = |source: &str| -> f64 {
        let row = table.lines().find(|row| row.contains(source)).expect(&table);
        row.rsplit(',').nth(1).unwrap().parse().unwrap()
    };
    assert!(median_uniqueness("iCE40, even") > 2.0 * median_uniqueness("iCE40, the paper's"), "{table}");
    assert!(table.contains("assumed model,1000,"), "{table}");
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
