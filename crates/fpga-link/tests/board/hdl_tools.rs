//! The generated design under Verilator's lint and yosys.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use crate::project::{project, written};

pub const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/board");

/// Runs a tool in a project's folder, on its RTL, and gives all that the tool printed.
pub fn run_on_rtl(folder: &Path, tool: &str, args: &[&str]) -> String {
    let rtl: BTreeSet<_> = fs::read_dir(folder.join("rtl")).unwrap().map(|entry| entry.unwrap().path()).collect();
    let output = Command::new(tool).current_dir(folder).args(args).args(rtl).output().expect(tool);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{tool}: {printed}");
    printed
}

#[test]
#[ignore = "needs verilator"]
fn verilators_lint_is_clean() {
    for (design, stages) in [("ipuf:1,5", 64), ("arbiter", 1), ("xor:4", 130), ("ipuf:2,2@0", 9), ("ipuf:64,64@3", 3)] {
        let (folder, primitives) = (written(&project(design, stages, "none")), format!("{HERE}/primitives.v"));
        let args =
            ["--lint-only", "-Wall", "--timing", "--timescale", "1fs/1fs", "--top-module", "puf_board", &primitives];
        assert_eq!(run_on_rtl(folder.path(), "verilator", &args), "");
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
        assert!(calls.contains(&format!("write_bitstream -force bitstreams/random-{seed}.bit\n")));
    }
}
