//! `puf score`

use std::path::PathBuf;

use pufkit::Model;

use super::input::ReadArgs;
use crate::output::{Output, with_spinner};

/// Score one device's model on the CRPs of other devices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf score model.json board-1.crp board-2.crp")]
pub struct Args {
    /// A model that `puf attack -o` saved
    model: PathBuf,
    /// One file for each device. A model scores too high on the file that it was trained on
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The response bit, from 0 [default: the final or only one; of real values, all]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    output.print(&with_spinner("scoring", || pufkit::score(&model, args.read.inputs(&args.files), args.bit))?)
}
