//! `puf metrics`

use std::path::PathBuf;

use pufkit::MeasureOptions;

use super::input::ReadArgs;
use crate::output::{Output, with_spinner};

/// Measure uniformity, reliability and, for several devices, uniqueness
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf metrics board1.npz board2.npz board3.npz")]
pub struct Args {
    /// One file for each device, of CRPs or of responses alone
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Measure reliability against this capture; give it once for each device, in the same order
    #[arg(long, value_name = "FILE")]
    reference: Vec<PathBuf>,
    /// Each response column is a device
    #[arg(long)]
    columns_as_devices: bool,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let options =
        MeasureOptions { references: args.read.inputs(&args.reference), columns_as_devices: args.columns_as_devices };
    output.print(&with_spinner("measuring", || pufkit::measure(args.read.inputs(&args.files), &options))?)
}
