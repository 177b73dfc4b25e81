//! `puf score`

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use puf_attacks::Score;
use serde::Serialize;

use super::{input::ReadArgs, model_file};
use crate::output::{Output, percent};

/// Score one device's model on the CRPs of other devices
#[derive(clap::Args)]
#[command(after_help = "Example:\n  puf score model.json board-1.crp board-2.crp")]
pub struct Args {
    /// A model that `puf attack -o` saved
    model: PathBuf,
    /// One file for each device. The score on the file that the model was trained on is not a fair one
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The response bit, from 0 [default: the final or only one]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    accuracy: Vec<f64>,
    devices: Vec<Device>,
}

#[derive(Serialize)]
struct Device {
    file: String,
    bit: usize,
    #[serde(flatten)]
    score: Score,
    skipped: Vec<String>,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let model = model_file::load_one(&args.model, args.bit)?;
    let score = |path: &PathBuf| -> Result<Device> {
        let (read, file) = (args.read.read(path)?, path.display().to_string());
        let bit = args.bit.map_or(read.set.responses().output_bit(), Ok).with_context(|| file.clone())?;
        let chosen = read.set.bit(bit).with_context(|| file.clone())?;
        let skipped = read.layout.skipped.iter().map(ToString::to_string).collect();
        Ok(Device { score: Score::of(&model, &chosen).with_context(|| file.clone())?, file, bit, skipped })
    };
    let devices = args.files.iter().map(score).collect::<Result<Vec<_>>>()?;
    output.print(&Report { accuracy: devices.iter().map(|device| device.score.accuracy.estimate).collect(), devices })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Device { file, bit, score, skipped } in &self.devices {
            writeln!(
                f,
                "{file}, response bit {bit}: accuracy {}, baseline {}",
                score.accuracy,
                percent(score.baseline.estimate)
            )?;
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped {part}"))?;
        }
        Ok(())
    }
}
