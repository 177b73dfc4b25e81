//! `puf fpga boards`

use std::fmt;

use fpga_link::{BoardSpec, Family};
use serde::Serialize;

use crate::output::Output;

/// List the built-in boards, or print one as a file to start your own from
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga boards\n  puf fpga boards icebreaker > mine.toml")]
pub struct Args {
    /// The board to print. Given a FILE.toml, check it
    board: Option<String>,
}

#[derive(Serialize)]
struct List {
    boards: Vec<BoardSpec>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    match args.board {
        Some(board) => output.print(&BoardSpec::find(&board)?),
        None => output.print(&List { boards: BoardSpec::built_in() }),
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.boards.iter().try_for_each(|board| {
            let (family, tools) = match board.family() {
                Family::Ice40 => ("iCE40", "puf fpga build"),
                Family::Ecp5 => ("ECP5", "puf fpga build"),
                _ => ("7-series", "puf fpga verilog, then Vivado"),
            };
            let chip = format!("{family} {}", board.part());
            writeln!(f, "{:<11} {chip:<17} {:>3} MHz  {tools}", board.name(), board.clock_mhz())
        })
    }
}
