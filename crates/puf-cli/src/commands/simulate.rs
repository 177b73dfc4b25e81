//! `puf simulate`

use std::{
    fmt,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use puf_attacks::{Mapped, Model};
use puf_core::{Challenges, CrpSet, Drift, Mapping, Measurement, OpticalPuf, Puf, seed};
use puf_io::Metadata;
use puf_save::{Batch, Guard};
use serde::Serialize;

use super::{model_file, optical::DeviceArgs};
use crate::output::{Output, percent, progress};

/// Write the CRPs of simulated devices
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  puf simulate --design xor:4 --uniformity 43,40,48,37 --reliability 96 --crps 100k -o board.crp"
)]
pub struct Args {
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(clap::Args)]
struct RunArgs {
    /// The number of challenges, such as 50000, 100k or 1M
    #[arg(long, value_name = "N", value_parser = crate::values::whole)]
    crps: u32,
    /// A .crp, .npz, .csv or .txt file. With several devices, board.crp becomes board-0.crp and so on
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Readings of each challenge
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: u32,
    /// Keep only the majority vote of the readings
    #[arg(long)]
    majority: bool,
    /// Keep each chain's response too, before the final one
    #[arg(long)]
    chains: bool,
    /// Devices of this kind, each in a file of its own and all given the same challenges
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    devices: u32,
    /// The seed of the devices, and by default of the challenges and the noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The seed of the challenges and the noise, to measure the same devices afresh
    #[arg(long, value_name = "SEED")]
    challenge_seed: Option<u64>,
    /// Also save the true weights, as a model for `puf predict`
    #[arg(long, value_name = "MODEL")]
    weights: Option<PathBuf>,
}

#[derive(Serialize)]
struct Report {
    design: String,
    stages: usize,
    crps: u32,
    repeats: u32,
    devices: Vec<Written>,
}

#[derive(Serialize)]
struct Written {
    file: String,
    /// `None` for real values.
    uniformity: Option<f64>,
    sigma: f64,
}

/// A device's CRPs, the device as a model, and the deviation of its noise.
type Simulated = (CrpSet, Model, f64);

pub fn run(Args { device, run }: Args, output: &Output) -> Result<()> {
    let report = match device {
        DeviceArgs::Chains(device) => {
            let guard = output.guard.reading(device.file());
            let blueprint = device.blueprint()?;
            run.write(
                &guard,
                blueprint.design.to_string(),
                blueprint.stages,
                Some(&blueprint.drift),
                |index, challenges, how| {
                    let device = blueprint.member(run.seed, index as usize)?;
                    Ok((device.measure(challenges, how)?, device.puf().clone().into(), device.sigma()))
                },
            )?
        }
        DeviceArgs::Optical { stages, pixels } => {
            ensure!(run.repeats == 1 && !run.chains, "an optical PUF has no noise to repeat, and no chains");
            run.write(&output.guard, format!("optical:{pixels}"), stages, None, |index, challenges, _| {
                let device = OpticalPuf::random(stages, pixels, seed::derive(run.seed, &[index.into()]))?;
                Ok((device.crps(challenges)?, Model::Optical(device), 0.0))
            })?
        }
    };
    output.print(&report)
}

impl RunArgs {
    /// Saves what `simulate` gives for each device, or nothing if a file is refused.
    fn write(
        &self,
        guard: &Guard,
        design: String,
        stages: usize,
        condition: Option<&Drift>,
        simulate: impl Fn(u32, &Challenges, Measurement) -> Result<Simulated>,
    ) -> Result<Report> {
        let mut metadata = Metadata::from([("origin".into(), format!("simulated {design}, seed {}", self.seed))]);
        if let Some(condition) = condition {
            metadata.insert("temperature".into(), condition.celsius.to_string());
            metadata.insert("voltage".into(), condition.supply.to_string());
        }
        let mut targets = Vec::new();
        for index in 0..self.devices {
            targets.push(puf_io::crps_target(numbered(&self.output, index, self.devices), &metadata)?);
            targets.extend(self.weights.iter().map(|path| puf_io::model_target(numbered(path, index, self.devices))));
        }
        guard.check(&targets)?;
        let devices = guard.save_with(|batch| self.add_devices(batch, stages, &metadata, simulate))?;
        Ok(Report { design, stages, crps: self.crps, repeats: self.repeats, devices })
    }

    fn add_devices(
        &self,
        batch: &mut Batch,
        stages: usize,
        metadata: &Metadata,
        simulate: impl Fn(u32, &Challenges, Measurement) -> Result<Simulated>,
    ) -> Result<Vec<Written>> {
        let challenge_seed = self.challenge_seed.unwrap_or(self.seed);
        let challenges = Challenges::random(stages, self.crps as usize, challenge_seed)?;
        let bar = progress("simulating", (self.devices > 1).then_some(self.devices.into()));
        let mut devices = Vec::new();
        for index in bar.wrap_iter(0..self.devices) {
            let once = Measurement::once(seed::derive(challenge_seed, &[self.seed, index.into()]));
            let (mut crps, model, sigma) =
                simulate(index, &challenges, Measurement { repeats: self.repeats, chains: self.chains, ..once })?;
            if self.majority {
                crps = CrpSet::new(challenges.clone(), crps.responses().majority())?;
            }
            let (file, responses) = (numbered(&self.output, index, self.devices), crps.responses());
            puf_io::add_crps(batch, &file, &crps, metadata)?;
            if let Some(path) = self.weights.as_ref().map(|path| numbered(path, index, self.devices)) {
                let columns =
                    model.into_columns().into_iter().map(|inner| Mapped { mapping: Mapping::default(), inner });
                model_file::add(batch, &path, (responses.width() - columns.len()..).zip(columns).collect())?;
            }
            let uniformity = match (responses.reals(), responses.final_bit()) {
                (Some(_), _) => None,
                (None, Some(bit)) => Some(puf_metrics::uniformity_by_bit(responses)?[bit].estimate),
                (None, None) => Some(puf_metrics::uniformity(responses)?.estimate),
            };
            devices.push(Written { file: file.display().to_string(), uniformity, sigma });
        }
        bar.finish_and_clear();
        Ok(devices)
    }
}

/// The file of one of `count` devices. Numbers are padded so that the names sort in order.
fn numbered(path: &Path, index: u32, count: u32) -> PathBuf {
    if count == 1 {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{index:0width$}", width = (count - 1).to_string().len()));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { design, stages, crps, .. } = self;
        self.devices.iter().try_for_each(|Written { file, uniformity, .. }| {
            let uniformity = uniformity.map_or(String::new(), |share| format!(", uniformity {}", percent(share)));
            writeln!(f, "{file}: {crps} simulated CRPs of {design}, {stages} stages{uniformity}")
        })
    }
}
