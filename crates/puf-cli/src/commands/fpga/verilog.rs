//! `puf fpga verilog`

use std::{fmt, path::PathBuf};

use fpga_link::{Placement, Project};
use puf_core::{Blueprint, Design};
use serde::Serialize;

use crate::{commands::design::DesignArg, output::Output};

/// Write a PUF's Verilog, its Basys 3 constraints and a Vivado script. None has run through Vivado or on a board
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga verilog --design ipuf:1,5 --placement patterns,random-1..20 -o board")]
pub struct Args {
    /// arbiter, xor:K, ipuf:X,Y (X upper and Y lower chains) or ipuf:X,Y@POSITION, or a FILE.puf that is one of these
    #[arg(long)]
    design: DesignArg,
    /// The length of a challenge, from 1 to 1024 [default: that of a circuit, or 64]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// The LUTs of each slice that hold switches: a, b, c, d, ab, ac, ad, bc, bd, cd, abcd, or `patterns` for all 11;
    /// random-SEED or random-FIRST..LAST; or none. Each gives a bitstream
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "patterns", value_parser = Placement::parse_many)]
    placement: Vec<Placements>,
    /// The rate of the board's UART, such as 115200 or 3M
    #[arg(long, value_name = "N", default_value_t = 115_200, value_parser = crate::values::whole)]
    baud: u32,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

/// What one word of the list stands for. The alias keeps clap from reading a nested list into it.
type Placements = Vec<Placement>;

#[derive(Serialize)]
struct Report {
    folder: String,
    design: Design,
    stages: usize,
    baud: u32,
    placements: Vec<String>,
    files: Vec<String>,
}

pub fn run(Args { design, stages, placement, baud, output: folder }: Args, output: &Output) -> anyhow::Result<()> {
    let Blueprint { design, stages, .. } = design.read()?.blueprint(stages)?;
    let project = Project { design, stages, baud, placements: placement.concat().into_iter().collect() };
    let files = project.write_guarded(&folder, &output.guard)?.iter().map(|file| file.display().to_string()).collect();
    let placements = project.placements.iter().map(Placement::to_string).collect();
    output.print(&Report { folder: folder.display().to_string(), design, stages, baud, placements, files })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { folder, design, stages, baud, placements, .. } = self;
        let placements = match &placements[..] {
            [one] => format!("placement {one}"),
            many => format!("{} placements", many.len()),
        };
        writeln!(f, "{folder}: {design} with {stages} stages for the Basys 3, at {baud} baud, in {placements}")?;
        writeln!(f, "To build the bitstreams, run there: vivado -mode batch -source build.tcl")?;
        writeln!(f, "This design is checked in simulation only, not through Vivado or on a board.")
    }
}
