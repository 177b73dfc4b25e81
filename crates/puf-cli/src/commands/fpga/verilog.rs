//! `puf fpga verilog`

use std::fmt;

use anyhow::ensure;
use fpga_link::{Family, Placement};
use puf_core::{Design, DesignSpec};
use serde::Serialize;

use super::project::{BOARD_HELP, ProjectArgs};
use crate::output::Output;

/// Write a PUF's Verilog with a test bench and a board's pins, and for a Xilinx board the scripts for Vivado
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga verilog --design ipuf:1,5 --placement patterns,random-1..20 -o board")]
pub struct Args {
    #[arg(long, default_value = "basys3", help = BOARD_HELP)]
    board: String,
    #[command(flatten)]
    project: ProjectArgs,
}

#[derive(Serialize)]
struct Report {
    folder: String,
    board: String,
    design: Design,
    stages: usize,
    baud: u32,
    /// Empty unless the board is one for Vivado.
    placements: Vec<Placement>,
    files: Vec<String>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (project, guard) = args.project.project(&args.board, &output.guard)?;
    let (board, is_for_vivado) = (project.board.name(), project.board.family() == Family::Xc7);
    ensure!(is_for_vivado || args.project.placement.is_empty(), "on {board}, --placement is for `puf fpga build`");
    let files = project.write_guarded(&args.project.output, &guard)?;
    output.print(&Report {
        folder: args.project.output.display().to_string(),
        board: board.into(),
        design: DesignSpec::from(project.circuit.clone()).design(),
        stages: project.circuit.challenge_bits(),
        baud: project.baud,
        placements: project.placements.iter().copied().filter(|_| is_for_vivado).collect(),
        files: files.iter().map(|file| file.display().to_string()).collect(),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { folder, board, design, stages, baud, placements, .. } = self;
        let placed = match &placements[..] {
            [] => String::new(),
            [one] => format!(", in placement {one}"),
            many => format!(", in {} placements", many.len()),
        };
        writeln!(f, "{folder}: {design} with {stages} stages for {board}, at {baud} baud{placed}")?;
        writeln!(f, "To simulate it, run there: iverilog -o bench sim/*.v rtl/*.v && vvp bench")?;
        if placements.is_empty() {
            return writeln!(f, "To make a bitstream with equal paths, use `puf fpga build`.");
        }
        writeln!(f, "To build the bitstreams, run there: vivado -mode batch -source build.tcl")?;
        writeln!(f, "This design is checked in simulation only, not through Vivado or on a board.")
    }
}
