//! `puf convert`

use std::{fmt, path::PathBuf};

use puf_core::CrpSet;
use puf_io::{Format, Loss, Metadata};
use serde::Serialize;

use super::input::ReadArgs;
use crate::output::{Output, progress};

/// Save a CRP file in another format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf convert board.txt board.npz")]
pub struct Args {
    /// A file of CRPs: text, .npz, .npy, .mat, .xlsx or .crp, perhaps in .gz or .zip; - is standard input
    input: PathBuf,
    /// The new file: .crp (packed), .npz (pypuf), .csv (0/1 table) or .txt (HEX;bit)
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
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    file: String,
    format: Format,
    crps: usize,
    stages: usize,
    response_bits: usize,
    repeats: u32,
    skipped: Vec<String>,
    losses: Vec<Loss>,
}

pub fn run(args: Args, output: &Output) -> anyhow::Result<()> {
    let format = Format::from_path(&args.output)?;
    let guard = output.guard.reading([&args.input]).reading(args.read.other_half());
    // Whether the CRPs are simulated is known only once they are read.
    guard.check([&puf_io::crps_target(&args.output, &Metadata::new())?])?;
    let file = args.read.read(&args.input)?;
    let mut set = file.set;
    if let Some(bit) = args.bit {
        set = set.bit(bit)?;
    }
    if let Some(level) = args.threshold {
        set = CrpSet::new(set.challenges().clone(), set.responses().threshold(level)?)?;
    }
    anyhow::ensure!(
        !args.merge_repeats || set.responses().reals().is_none(),
        "real values keep a row for each reading; leave out --merge-repeats, or take their means with --majority"
    );
    if args.merge_repeats || args.majority {
        set = set.merge_repeats()?;
    }
    if args.majority {
        set = CrpSet::new(set.challenges().clone(), set.responses().majority())?;
    }
    let spinner = progress(format!("writing {}", args.output.display()), None);
    let losses = guard.save_with(|batch| puf_io::add_crps(batch, &args.output, &set, &file.metadata))?;
    drop(spinner);
    output.print(&Report {
        file: args.output.display().to_string(),
        format,
        crps: set.len(),
        stages: set.challenges().bits(),
        response_bits: set.responses().width(),
        repeats: set.responses().repeats(),
        skipped: file.layout.skipped,
        losses,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {} CRPs of {} stages to {} ({})", self.crps, self.stages, self.file, self.format)?;
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped {part}"))?;
        self.losses.iter().try_for_each(|loss| writeln!(f, "Note: {loss}"))
    }
}
