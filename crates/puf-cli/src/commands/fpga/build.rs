//! `puf fpga build`

use fpga_link::Build;

use super::project::{BOARD_HELP, ProjectArgs};
use crate::output::{Output, progress};

/// Make a bitstream with yosys and nextpnr, and predict each chain's uniformity and uniqueness from its routed delays
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf fpga build --board icebreaker --design ipuf:1,5 -o board")]
pub struct Args {
    #[arg(long, help = BOARD_HELP)]
    board: String,
    #[command(flatten)]
    project: ProjectArgs,
    /// The most routings of each placement. The best is kept, and one with equal paths ends the search
    #[arg(long, value_name = "N", default_value_t = Build::default().seeds)]
    seeds: u32,
    /// The assumed standard deviation of each path through a stage from chip to chip, in picoseconds
    #[arg(long, value_name = "PS", default_value_t = Build::default().variation_ps)]
    variation: f64,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (project, guard) = args.project.project(&args.board, &output.guard)?;
    let build = Build { seeds: args.seeds, variation_ps: args.variation };
    let spinner = progress("looking for the tools", None);
    let report = pufkit::build_bitstream(&project, &build, &args.project.output, &guard, |step| {
        // A build takes long enough that a log should show its steps too.
        if spinner.is_hidden() {
            eprintln!("{step}");
        }
        spinner.set_message(step.to_string());
    })?;
    spinner.finish_and_clear();
    output.print(&report)
}
