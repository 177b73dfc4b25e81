//! `puf inspect`

use std::path::PathBuf;

use super::campaign::ChoiceArgs;
use crate::output::{Output, with_spinner};

/// Show how a CRP file is read, and anything suspect in it
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf inspect board.csv\n  puf inspect challenges.txt --responses responses.txt")]
pub struct Args {
    /// A file of CRPs: text, .npz, .npy, .mat, .xlsx or .crp, perhaps in .gz or .zip; - is standard input
    file: PathBuf,
    #[command(flatten)]
    choice: ChoiceArgs,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let (input, selection) = (args.choice.read.input(&args.file), args.choice.selection());
    output.print(&with_spinner("reading", || pufkit::inspect_with(input, &selection))?)
}
