//! `puf metrics`

mod bits;
pub mod real;

use std::path::PathBuf;

use anyhow::Result;
use puf_campaign::Settings;

use super::{
    campaign::{FigureArgs, GroupArgs},
    input::ReadArgs,
};
use crate::output::{Output, progress};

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
    #[command(flatten)]
    figures: FigureArgs,
    #[command(flatten)]
    group: GroupArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let campaign = args.group.open(&args.paths, &args.read)?;
    let settings = Settings { references: args.reference, ..args.figures.settings(&args.group) };
    let spinner = progress("measuring", None);
    if campaign.is_real() {
        let report = real::Report(campaign.measure_real(&settings)?);
        drop(spinner);
        return output.print(&report);
    }
    let metrics = campaign.measure(&settings)?;
    drop(spinner);
    output.print(&bits::Report(metrics))
}
