//! `puf score`

use std::path::PathBuf;

use pufkit::Model;

use super::campaign::ChoiceArgs;
use crate::output::{Output, with_spinner};

/// Score one device's model on the CRPs of other devices
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf score model.json board-1.crp board-2.crp\n  puf score model.json boards --condition 85C"
)]
pub struct Args {
    /// A model that `puf attack -o` saved
    model: PathBuf,
    /// One file for each device, or a folder of them. A model scores too high on the file that it was trained on
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The response bit, from 0 [default: the final or only one; of real values, all]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let model = Model::load(&args.model)?;
    let (inputs, selection) = (args.choice.read.inputs(&args.files), args.choice.selection());
    output.print(&with_spinner("scoring", || pufkit::score_with(&model, inputs, args.bit, &selection))?)
}
