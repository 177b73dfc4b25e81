//! `puf predict`

use std::path::PathBuf;

use anyhow::Context;
use pufkit::{Model, Puf};

use super::input::ReadArgs;
use crate::output::{Output, with_spinner};

/// Print a model's response to each challenge of a file, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf predict model.json challenges.txt")]
pub struct Args {
    /// A model that `puf attack -o` saved. One with several response bits prints them side by side, and real
    /// values with commas between
    model: PathBuf,
    /// A file of CRPs or of challenges alone, with the bits in the order that the model was trained on
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (model, name) = (Model::load(&args.model)?, args.file.display());
    let read = || pufkit::read_challenges(&args.file, model.challenge_bits(), &args.read.options());
    let (challenges, layout) = with_spinner("reading", read)?;
    // Standard output is for the responses.
    layout.skipped.iter().for_each(|part| eprintln!("{name}: skipped {part}"));
    output.print(&pufkit::predict(&model, &challenges).with_context(|| name.to_string())?)
}
