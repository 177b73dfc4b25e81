//! The options that say what is to be built, for `build` and `verilog` alike.

use std::path::PathBuf;

use fpga_link::{BoardSpec, Placement, Project};
use puf_save::Guard;

use crate::commands::design::DesignArg;

#[derive(clap::Args)]
pub struct ProjectArgs {
    /// A circuit FILE.puf of arbiter chains and gates, or a design such as ipuf:1,5; see `puf design list`
    #[arg(long)]
    design: DesignArg,
    /// The length of a challenge, from 1 to 1024 [default: that of a circuit, or 64]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// Where the switches go: even; the slots of each tile, as a, b, c, d, ab, ac, ad, bc, bd, cd, abcd, or `patterns`
    /// for all 11; random-SEED or random-FIRST..LAST; or none [default: even, or for Vivado patterns]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = Placement::parse_many)]
    pub placement: Vec<Placements>,
    /// The rate of the board's UART, such as 115200 or 3M
    #[arg(long, value_name = "N", default_value_t = 115_200, value_parser = crate::values::whole)]
    baud: u32,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
}

/// What one word of the list stands for. The alias keeps clap from reading a nested list into it.
type Placements = Vec<Placement>;

pub const BOARD_HELP: &str = "A board that `puf fpga boards` lists, or a board FILE.toml";

impl ProjectArgs {
    /// The project, and `guard` with the files that were read for it.
    pub fn project(&self, board: &str, guard: &Guard) -> anyhow::Result<(Project, Guard)> {
        let mut project = Project::new(BoardSpec::find(board)?, self.design.read()?.circuit(self.stages)?);
        project.baud = self.baud;
        if !self.placement.is_empty() {
            project.placements = self.placement.concat().into_iter().collect();
        }
        Ok((project, guard.reading(self.design.file()).reading([board])))
    }
}
