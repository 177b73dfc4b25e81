//! `puf challenges`

use std::path::PathBuf;

use pufkit::ChallengeOptions;

use super::design::{self, DesignArg};
use crate::output::Output;

/// Write the challenges to ask of a device, chosen so that `puf attack` learns most from its responses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf challenges --design xor:10 --crps 100k -o ask.npz\n  \
                        puf fpga capture --port /dev/ttyUSB1 --challenges ask.npz -o board.crp\n  \
                        puf attack board.crp")]
pub struct Args {
    #[arg(long, help = design::help(" [default: a list that suits any]"))]
    design: Option<DesignArg>,
    /// The number of challenges, such as 50000, 100k or 1M
    #[arg(long, value_name = "N", value_parser = crate::values::whole)]
    crps: u32,
    /// An .npz file of ±1, a .csv file of 0/1, or a .txt file in hex
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The length of a challenge [default: that of the .puf file, or 64]
    #[arg(long, value_name = "N")]
    stages: Option<usize>,
    /// The seed of the list
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let guard = output.guard.reading(args.design.as_ref().and_then(DesignArg::file));
    let design = args.design.as_ref().map(DesignArg::read).transpose()?;
    let options = ChallengeOptions { design, stages: args.stages, crps: args.crps as usize, seed: args.seed };
    let report = pufkit::challenges(&options)?;
    report.save_guarded(&args.output, &guard)?;
    output.print(&report)
}
