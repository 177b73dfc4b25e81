//! `puf convert`

use std::path::PathBuf;

use pufkit::ConvertOptions;

use super::campaign::ChoiceArgs;
use crate::output::{Output, with_spinner};

/// Save a CRP file in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf convert board.txt board.npz")]
pub struct Args {
    /// A file of CRPs: text, .npz, .npy, .mat, .xlsx or .crp, perhaps in .gz or .zip; a folder of them; or - for standard input
    input: PathBuf,
    /// The new file: .crp (packed), .npz (pypuf), .csv (0/1 table) or .txt (HEX;bit). A campaign gets one for each device and condition
    output: PathBuf,
    /// Keep this response bit alone, counted from 0
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    /// Turn rows with the same challenge into repeated readings of it
    #[arg(long)]
    merge_repeats: bool,
    /// Keep one row for each challenge, with the majority vote of its readings, or the mean of real values
    #[arg(long)]
    majority: bool,
    /// Make bits of real values: 1 below this level, or below each column's median if none is given
    #[arg(long, value_name = "LEVEL", num_args = 0..=1, require_equals = true)]
    threshold: Option<Option<f64>>,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let Args { bit, merge_repeats, majority, threshold, .. } = args;
    let options = ConvertOptions {
        bit,
        merge_repeats,
        majority,
        threshold,
        selection: args.choice.selection(),
        guard: output.guard.clone(),
    };
    output.print(&with_spinner("converting", || {
        pufkit::convert(args.choice.read.input(&args.input), &args.output, &options)
    })?)
}
