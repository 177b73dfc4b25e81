//! `puf score`

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result};
use puf_attacks::{RealScore, Score};
use puf_core::CrpSet;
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
    /// The response bit, from 0 [default: the final or only one; of real values, all]
    #[arg(long, value_name = "N")]
    bit: Option<usize>,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(Serialize)]
struct Report {
    /// `None` for real values.
    accuracy: Vec<Option<f64>>,
    devices: Vec<Device>,
}

#[derive(Serialize)]
struct Device {
    file: String,
    #[serde(flatten)]
    result: Scored,
    skipped: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Scored {
    Bit {
        bit: usize,
        #[serde(flatten)]
        score: Score,
    },
    Real(RealScore),
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let (bits, model) = model_file::load_together(&args.model, args.bit)?;
    let scored = |set: &CrpSet| -> Result<Scored> {
        if set.responses().reals().is_some() {
            // A model of one column knows which.
            let column = if let [bit] = bits[..]
                && set.responses().width() > 1
            {
                Some(set.bit(bit)?)
            } else {
                None
            };
            return Ok(Scored::Real(RealScore::of(&model, column.as_ref().unwrap_or(set))?));
        }
        anyhow::ensure!(bits.len() == 1, model_file::several(&args.model, bits.len()));
        let bit = args.bit.map_or(set.responses().output_bit(), Ok)?;
        Ok(Scored::Bit { bit, score: Score::of_bit(&model, set, bit)? })
    };
    let device = |path: &PathBuf| -> Result<Device> {
        let (read, file) = (args.read.read(path)?, path.display().to_string());
        Ok(Device { result: scored(&read.set).with_context(|| file.clone())?, file, skipped: read.layout.skipped })
    };
    let devices = args.files.iter().map(device).collect::<Result<Vec<_>>>()?;
    let accuracy = |device: &Device| match device.result {
        Scored::Bit { score, .. } => Some(score.accuracy.estimate),
        Scored::Real(_) => None,
    };
    output.print(&Report { accuracy: devices.iter().map(accuracy).collect(), devices })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Device { file, result, skipped } in &self.devices {
            match result {
                Scored::Bit { bit, score } => {
                    let baseline = percent(score.baseline.estimate);
                    writeln!(f, "{file}, response bit {bit}: accuracy {}, baseline {baseline}", score.accuracy)?
                }
                Scored::Real(score) => writeln!(f, "{file}: correlation {}", score.correlation)?,
            }
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped {part}"))?;
        }
        Ok(())
    }
}
