//! `puf metrics`

use std::path::PathBuf;

use pufkit::MeasureOptions;

use super::{
    campaign::{FigureArgs, GroupArgs, say_saved},
    input::ReadArgs,
};
use crate::output::{Output, with_spinner};

/// Measure uniformity, reliability, uniqueness, entropy and the error rates of IDs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf metrics board1.npz board2.npz board3.npz\n  \
    puf metrics boards --pattern '{device}/T{condition}/rep{reading}.csv' --figures paper")]
pub struct Args {
    /// Files of CRPs or of responses alone, or folders of them
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Measure reliability against this capture; give it once for each device, in the same order
    #[arg(long, value_name = "FILE")]
    reference: Vec<PathBuf>,
    /// Save each device's mask of stable bits in this folder
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
    #[command(flatten)]
    figures: FigureArgs,
    #[command(flatten)]
    group: GroupArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (inputs, references) = (args.read.inputs(&args.paths), args.read.inputs(&args.reference));
    let guard = output.guard.reading(inputs.iter().chain(&references).flat_map(pufkit::Input::paths));
    let options = MeasureOptions { grouping: args.group.grouping(), settings: args.figures.settings(), references };
    let report = with_spinner("measuring", || pufkit::measure(inputs, &options))?;
    // The files are saved even if nobody reads the report, and the report printed even if they cannot be saved.
    let figures = args.figures.folder.map(|folder| with_spinner("drawing", || report.save_figures(folder, &guard)));
    let masks = args.masks.map(|folder| report.save_masks(folder, &guard));
    let printed = output.print(&report);
    figures.into_iter().chain(masks).try_for_each(|files| files.map(|files| say_saved(&files)))?;
    printed
}
