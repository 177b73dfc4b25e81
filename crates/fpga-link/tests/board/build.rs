//! Bitstreams from the open tools, and the real host against what they routed.

use std::{collections::BTreeSet, fs, path::Path, process::Command, sync::LazyLock};

use fpga_link::{Build, Built, Capture, Placement, Prediction, Project};
use puf_core::{CrpSet, DelayPuf, Device, Routed, seed};
use tempfile::{TempDir, tempdir, tempdir_in};

use crate::{
    TANGLE,
    hdl_tools::run,
    project::project_for,
    routed_netlist,
    simulation::{Simulator, connect_patiently},
    truth,
};

/// yosys's models of the iCE40's cells.
const CELLS: &str = "/usr/share/yosys/ice40/cells_sim.v";
/// The iCEBreaker's fastest rate, which is four cycles a bit.
const BAUD: u32 = 3_000_000;

fn build(project: &Project, seeds: u32) -> (TempDir, Built) {
    let folder = tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let built = Build { seeds, ..Build::default() }.run(project, folder.path(), |_| {}).unwrap();
    assert!(built.max_mhz >= project.board.clock_mhz());
    (folder, built)
}

fn on_icebreaker(design: &str, stages: usize, placements: &[&str]) -> Project {
    let placements = placements.iter().map(|name| name.parse().unwrap()).collect();
    Project { baud: BAUD, placements, ..project_for("icebreaker", design, stages) }
}

/// The paper's design in the default placement, which several tests share.
static EVEN: LazyLock<(TempDir, Built)> = LazyLock::new(|| build(&on_icebreaker("ipuf:1,5", 64, &["even"]), 1));

fn assert_even(built: &Built, chains: usize) {
    println!(
        "{} LUTs, {:.1} MHz, {:.0} ns\n{}",
        built.luts, built.max_mhz, built.prediction.crossing_ns, built.prediction
    );
    assert_eq!((built.placement, built.tries.len(), built.prediction.chains.len()), (Placement::EVEN, 1, chains));
    for chain in &built.prediction.chains {
        assert!(chain.routing_ps == 0.0 && chain.worst_stages.is_empty(), "{chain:?}");
        assert!(chain.figures.uniqueness >= 0.4 && (0.35..=0.65).contains(&chain.figures.uniformity), "{chain:?}");
    }
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

fn holds(bitstream: &Path, preamble: [u8; 4]) -> bool {
    fs::read(bitstream).unwrap().array_windows().any(|word| *word == preamble)
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40 and icestorm"]
fn the_papers_design_has_equal_paths_on_an_ice40() {
    let (folder, built) = &*EVEN;
    assert_even(built, 6);
    assert!(holds(&built.bitstream, [0x7E, 0xAA, 0x99, 0x7E]));

    // This nextpnr leaves the races out too, so its figure checks ours.
    let log = read(folder.path(), "nextpnr.log");
    let reported = log.lines().rfind(|line| line.contains("Max frequency")).unwrap().split_once("': ").unwrap().1;
    let reported: f64 = reported.split_once(" MHz (PASS").unwrap().0.parse().unwrap();
    assert!((built.max_mhz - reported).abs() < 0.1, "{} and {reported}", built.max_mhz);

    // The SDF would not show it if the router had moved a racing signal to a faster pin.
    let netlist = read(folder.path(), "routed.json");
    let locked = netlist.split(";5").filter_map(|piece| piece.strip_suffix("_lut")?.rsplit_once(';'));
    let pins: Vec<_> =
        locked.map(|(_, pip)| pip.split(":in_").skip(1).map(|pin| &pin[..1]).collect::<Vec<_>>()).collect();
    assert_eq!(pins.len(), 4 * (64 + 5 * 65 + 6));
    assert!(pins.iter().all(|pin| pin[0] == pin[1]));
}

#[test]
#[ignore = "needs yosys, nextpnr-ecp5 and ecppack"]
fn the_papers_design_has_equal_paths_on_an_ecp5() {
    let (_folder, built) = build(&project_for("ulx3s-12f", "ipuf:1,5", 64), 3);
    assert_even(&built, 6);
    assert!(holds(&built.bitstream, [0xFF, 0xFF, 0xBD, 0xB3]));
}

#[test]
#[ignore = "needs yosys, and nextpnr and the packer of both families"]
fn loops_have_equal_paths_too_wherever_a_chain_turns() {
    for board in ["icebreaker", "ulx3s-12f"] {
        // One narrow area, so that chains follow each other and turn often.
        let project = project_for(board, TANGLE, 12);
        let text = project.board.to_string();
        let area = if board == "icebreaker" { "x = [7, 18]\ny = [1, 2]" } else { "x = [2, 22]\ny = [2, 4]" };
        let board = format!("{}[[area]]\n{area}", text.split_once("[[area]]").unwrap().0).parse().unwrap();
        assert_even(&build(&Project { board, ..project }, 1).1, 4);
    }
}

/// Simulates `verilog` in the place of the RTL of the build in `folder`.
fn simulate(folder: &Path, verilog: &str) -> Simulator {
    let scratch = tempdir().unwrap();
    fs::write(scratch.path().join("board.v"), verilog).unwrap();
    let args = ["-g2012", "-DNO_ICE40_DEFAULT_ASSIGNMENTS", "-s", "bench", "-Pbench.DIVISOR=4", CELLS, "board.v"];
    run(Command::new("iverilog").current_dir(&scratch).args(args).arg(folder.join("sim/bench.v")));
    Simulator::start(scratch.path())
}

fn assert_captures_as(model: &DelayPuf, folder: &Path, sdf: &str, crps: usize) {
    let emulator = simulate(folder, &routed_netlist::verilog(&read(folder, "routed.json"), sdf)).serve();
    let scratch = tempdir().unwrap();
    let path = scratch.path().join("a.crp");
    Capture::seeded(1, crps).run(&mut *connect_patiently(&emulator, false), &path, |_| {}).unwrap();

    // A race is a tie if the slightest variation can turn it.
    let nearly = Routed::new(model.clone(), 1e-4).unwrap();
    let chips: Vec<_> =
        (0..20).map(|index| truth(&Device::new(nearly.chip(0, index).unwrap(), 0.0).unwrap(), 1, crps)).collect();
    let row = |set: &CrpSet, row: usize| set.select([row]).unwrap();
    let decided: Vec<_> =
        (0..crps).filter(|&at| chips.iter().all(|chip| row(chip, at) == row(&chips[0], at))).collect();
    println!("{} of {crps} CRPs have no tie", decided.len());
    assert!(2 * decided.len() > crps);
    let expected = truth(&Device::new(model.clone(), 0.0).unwrap(), 1, crps).select(decided.iter().copied()).unwrap();
    assert_eq!(puf_io::read_crps(path).unwrap().select(decided.iter().copied()).unwrap(), expected);
    let ones = expected.responses().ones().unwrap();
    let varying = ones.iter().filter(|ones| (1..decided.len() as u64).contains(ones)).count();
    assert!(2 * varying > ones.len(), "a constant chain shows little: {ones:?}");
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40, icestorm and iverilog"]
fn the_host_captures_the_models_responses_from_an_uneven_routing() {
    let (folder, built) = build(&on_icebreaker("ipuf:1,5", 64, &["none"]), 1);
    println!("{}", built.prediction);
    assert!(built.prediction.chains.iter().any(|chain| chain.figures.uniqueness < 0.05));
    // nextpnr itself gives input 0 of every LUT the delay of pin 0, whichever pin the router took.
    let sdf = read(folder.path(), "routed.sdf");
    let switches = sdf.split("(INSTANCE ").filter(|cell| cell.lines().next().unwrap().ends_with("_lut_LC)"));
    let delays: BTreeSet<_> =
        switches.filter_map(|cell| cell.lines().find(|line| line.contains("IOPATH I0"))).collect();
    assert_eq!(delays.len(), 4, "{delays:?}");
    assert_captures_as(built.prediction.routed.nominal(), folder.path(), &sdf, 64);
}

/// With equal paths every race is a tie, so each LUT pin first gets a variation of its own.
#[test]
#[ignore = "needs yosys, nextpnr-ice40, icestorm and iverilog"]
fn the_host_captures_the_models_responses_from_a_chip_with_equal_paths() {
    let vary = |(number, line): (u64, &str)| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["(IOPATH", pin @ ("I0" | "I1"), "O", corners, _] => {
            let delay =
                corners[1..].split(':').next().unwrap().parse::<u64>().unwrap() + seed::derive(3, &[number]) % 35;
            format!("(IOPATH {pin} O ({delay}) ({delay}))\n")
        }
        _ => format!("{line}\n"),
    };
    let folder = EVEN.0.path();
    let sdf: String = (0..).zip(read(folder, "routed.sdf").lines()).map(vary).collect();
    let prediction = Prediction::new(&sdf.parse().unwrap(), &project_for("icebreaker", "ipuf:1,5", 64).circuit, 0.0);
    assert_captures_as(prediction.unwrap().routed.nominal(), folder, &sdf, 32);
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40, icestorm and iverilog"]
fn the_best_try_is_kept_and_its_loops_answer_as_the_model_does() {
    let (folder, built) = build(&on_icebreaker(TANGLE, 12, &["none"]), 2);
    let costs: Vec<_> = built.tries.iter().map(|tried| [tried.shortfall.unwrap(), tried.routing_ps.unwrap()]).collect();
    let kept = [built.prediction.shortfall(), built.prediction.routing_ps()];
    assert_eq!((costs.len(), kept), (2, costs[built.seed as usize - 1]));
    assert!(kept < costs[2 - built.seed as usize], "{costs:?}");
    assert_captures_as(built.prediction.routed.nominal(), folder.path(), &read(folder.path(), "routed.sdf"), 48);
}

#[test]
#[ignore = "needs yosys, nextpnr-ice40, icestorm and iverilog"]
fn the_bitstream_turned_back_into_verilog_says_what_it_is() {
    let ((folder, built), scratch) = (&*EVEN, tempdir().unwrap());
    let unpacked = scratch.path().join("unpacked.asc");
    run(Command::new("iceunpack").arg(&built.bitstream).arg(&unpacked));
    let args = ["-s", "-d", "sg48", "-n", "puf_board", "-p", "icebreaker.pcf"];
    let verilog = run(Command::new("icebox_vlog").current_dir(folder).args(args).arg(unpacked));
    let emulator =
        simulate(folder.path(), &verilog.replacen("module puf_board", "module puf_board #(parameter DIVISOR = 0)", 1))
            .serve();
    let header = connect_patiently(&emulator, false).header().clone();
    let facts =
        ["design", "placement", "router seed", "serial"].map(|name| header.metadata.get(name).map(String::as_str));
    assert_eq!(facts, [Some("ipuf:1,5"), Some("even"), Some("1"), None]);
    assert_eq!((header.challenge_bits, header.response_bits), (64, 7));
}
