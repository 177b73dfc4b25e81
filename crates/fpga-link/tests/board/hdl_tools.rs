//! The generated design under Verilator's lint and yosys.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use crate::{
    TANGLE,
    project::{BOARDS, project, project_for, written},
};

/// Runs a tool in a project's folder, on its RTL, and gives all that the tool printed.
pub fn run_on_rtl(folder: &Path, tool: &str, args: &[&str]) -> String {
    let rtl: BTreeSet<_> = fs::read_dir(folder.join("rtl")).unwrap().map(|entry| entry.unwrap().path()).collect();
    run(Command::new(tool).current_dir(folder).args(args).args(rtl))
}

/// Runs a program that must succeed, and gives all that it printed.
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{command:?}: {printed}");
    printed
}

#[test]
#[ignore = "needs iverilog"]
fn a_folder_simulates_as_it_is_and_its_bench_notices_a_fault() {
    for board in BOARDS {
        let folder = written(&project_for(board, TANGLE, 12));
        let simulate = || {
            let script = "iverilog -o bench sim/*.v rtl/*.v && vvp bench";
            Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap()
        };
        let sound = simulate();
        assert!(sound.status.success() && sound.stdout.starts_with(b"PASS"), "{board}: {sound:?}");

        let core = folder.path().join("rtl/puf_core.v");
        fs::write(&core, fs::read_to_string(&core).unwrap().replace("(deciding[1])", "(deciding[0])")).unwrap();
        let faulty = simulate();
        assert!(!faulty.status.success() && String::from_utf8_lossy(&faulty.stdout).contains("FAIL"), "{board}");
    }
}

#[test]
#[ignore = "needs verilator"]
fn verilators_lint_is_clean() {
    let designs = [("ipuf:1,5", 64), ("arbiter", 1), ("xor:4", 130), (TANGLE, 12), ("ipuf:64,64@3", 3)];
    let others = BOARDS[1..].iter().map(|board| project_for(board, TANGLE, 12));
    for project in designs.map(|(design, stages)| project(design, stages, "none")).into_iter().chain(others) {
        let args = ["--lint-only", "-Wall", "--timing", "--timescale", "1fs/1fs", "--top-module", "puf_board"];
        assert_eq!(run_on_rtl(written(&project).path(), "verilator", &[&args[..], &["sim/primitives.v"]].concat()), "");
    }
}

#[test]
#[ignore = "needs yosys"]
fn yosys_keeps_every_cell_that_the_constraints_place() {
    let folder = written(&project("ipuf:1,5", 64, "ab"));
    let script = "synth_xilinx -family xc7 -flatten -top puf_board; tee -o stat.txt stat; \
                  tee -o cells.txt select -list t:LUT6_2 t:LUT2 t:FDRE";
    run_on_rtl(folder.path(), "yosys", &["-q", "-p", script]);
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (cells, stat, xdc) = (read("cells.txt"), read("stat.txt"), read("placements/ab.xdc"));
    println!("{stat}");

    let kept: BTreeSet<_> = cells.lines().filter_map(|cell| cell.strip_prefix("puf_board/")).collect();
    let placed: BTreeSet<_> = xdc.lines().filter_map(|line| line.split(['{', '}']).nth(1)).collect();
    assert_eq!(placed.len(), 64 + 5 * 65 + 6 * 4);
    for cell in placed {
        assert!(kept.contains(&*cell.replace('/', ".")), "{cell}");
    }
    assert!(stat.lines().any(|line| line.split_whitespace().eq(["LUT6_2", "389"])), "{stat}");
}

/// This shows that the scripts are valid Tcl and what they ask for, not that Vivado accepts it.
#[test]
#[ignore = "needs tclsh, which comes with yosys"]
fn the_build_script_asks_for_a_bitstream_of_each_placement() {
    let folder = written(&project("xor:2", 8, "random-6..7"));
    let stand_in = "proc unknown args {puts $args; return 0}\nsource build.tcl";
    fs::write(folder.path().join("stand_in.tcl"), stand_in).unwrap();
    let output = Command::new("tclsh").current_dir(&folder).arg("stand_in.tcl").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let calls = String::from_utf8(output.stdout).unwrap();
    assert_eq!(calls.matches("set_property LOC ").count(), 2 * 2 * (8 + 4));
    for seed in [6, 7] {
        assert!(calls.contains(&format!("PLACEMENT=16 -generic PLACEMENT_SEED=32'd{seed}\n")));
        assert!(calls.contains(&format!("slow bitstreams/random-{seed}.sdf\n")));
        assert!(calls.contains(&format!("write_bitstream -force bitstreams/random-{seed}.bit\n")));
    }
}
