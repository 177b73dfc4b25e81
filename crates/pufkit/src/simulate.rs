//! The CRPs of simulated devices.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use puf_core::{Challenges, CrpSet, Mapping, Measurement, Puf, seed};
use puf_io::Metadata;
use serde::Serialize;

use crate::{DeviceSpec, Guard, Model, Result, Source, text::percent};

/// The most devices of one simulation.
const MAX_DEVICES: usize = 100_000;

/// Which devices to simulate, and how to read them. All answer the same random challenges.
#[derive(Debug, Clone, PartialEq)]
pub struct Simulation {
    /// The kind of device.
    pub device: DeviceSpec,
    /// The number of devices, from 1 to 100,000; 1 by default.
    pub devices: usize,
    /// The number of challenges; 10,000 by default.
    pub crps: usize,
    /// Readings of each challenge; 1 by default.
    pub repeats: u32,
    /// Whether only the majority vote of the readings is kept.
    pub majority: bool,
    /// Whether each chain's response is kept too, before the final one.
    pub chains: bool,
    /// The seed of the devices, and by default of the challenges and the noise.
    pub seed: u64,
    /// The seed of the challenges and the noise, to measure the same devices afresh.
    pub challenge_seed: Option<u64>,
}

impl Default for Simulation {
    fn default() -> Self {
        let (device, challenge_seed) = Default::default();
        Self { device, devices: 1, crps: 10_000, repeats: 1, majority: false, chains: false, seed: 0, challenge_seed }
    }
}

/// Where [`simulate_to_files`] writes. With several devices, `board.crp` becomes `board-0.crp` and so on.
#[derive(Debug, Clone, Default)]
pub struct SimulationFiles {
    /// The CRPs: a `.crp`, `.npz`, `.csv` or `.txt` file.
    pub crps: PathBuf,
    /// The true weights, as a model file.
    pub weights: Option<PathBuf>,
    /// Decides which files may be replaced.
    pub guard: Guard,
}

/// What was simulated.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SimulationReport {
    /// The design's name.
    pub design: String,
    /// The length of a challenge.
    pub stages: usize,
    /// The number of challenges.
    pub crps: usize,
    /// Readings of each.
    pub repeats: u32,
    /// The devices.
    pub devices: Vec<SimulatedDevice>,
    /// The capture of each device, unless it went to a file.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// Each of those devices without its noise.
    #[serde(skip)]
    pub models: Vec<Model>,
}

/// One simulated device.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SimulatedDevice {
    /// Its file, or else the name of its capture.
    pub file: String,
    /// The share of ones in its response. Real values have none.
    pub uniformity: Option<f64>,
    /// The standard deviation of the noise on each chain.
    pub sigma: f64,
}

/// Simulates devices, and keeps their captures in the report.
///
/// # Errors
/// If a setting is out of range, or does not suit the design.
pub fn simulate(simulation: &Simulation) -> Result<SimulationReport> {
    let (mut sources, mut models) = (Vec::new(), Vec::new());
    let metadata = simulation.describe()?.1;
    let report = simulation.run(|index, crps, model| {
        let mut source = Source::new(format!("device {index}"), crps);
        source.metadata = metadata.clone();
        let name = source.name.clone();
        sources.push(source);
        models.push(model);
        Ok(name)
    })?;
    Ok(SimulationReport { sources, models, ..report })
}

/// Simulates devices one at a time, and saves all of their files or none. `saved` is called after each device.
///
/// # Errors
/// As for [`simulate`], and if a file is kept or cannot be written.
pub fn simulate_to_files(
    simulation: &Simulation,
    files: &SimulationFiles,
    mut saved: impl FnMut(),
) -> Result<SimulationReport> {
    let metadata = simulation.describe()?.1;
    let path = |path: &Path, index| numbered(path, index, simulation.devices);
    let mut targets = Vec::new();
    for index in 0..simulation.devices {
        targets.push(puf_io::crps_target(path(&files.crps, index), &metadata)?);
        targets.extend(files.weights.iter().map(|weights| Model::target(path(weights, index))));
    }
    files.guard.check(&targets)?;
    files.guard.save_with(|batch| {
        simulation.run(|index, crps, model| {
            puf_io::add_crps(batch, path(&files.crps, index), &crps, &metadata)?;
            files.weights.iter().try_for_each(|weights| model.add_to(batch, &path(weights, index)))?;
            saved();
            Ok(path(&files.crps, index).display().to_string())
        })
    })
}

impl Simulation {
    /// The report with no devices yet, and the metadata of each.
    fn describe(&self) -> Result<(SimulationReport, Metadata)> {
        puf_core::Error::check_range("the number of devices", self.devices, 1..=MAX_DEVICES)?;
        let mut metadata = Metadata::new();
        let (design, stages) = if let Some(optical) = self.device.optical(self.seed, 0)? {
            if self.repeats > 1 || self.chains {
                return Err(puf_core::Error::Unsupported("an optical PUF has no noise to repeat, and no chains").into());
            }
            (format!("optical:{}", optical.pixels().count()), optical.challenge_bits())
        } else {
            let blueprint = self.device.blueprint(self.seed, 0)?;
            metadata.insert("temperature".into(), blueprint.drift.celsius.to_string());
            metadata.insert("voltage".into(), blueprint.drift.supply.to_string());
            (blueprint.design.to_string(), blueprint.stages)
        };
        metadata.insert("origin".into(), format!("simulated {design}, seed {}", self.seed));
        let (devices, sources, models) = Default::default();
        Ok((
            SimulationReport { design, stages, crps: self.crps, repeats: self.repeats, devices, sources, models },
            metadata,
        ))
    }

    /// Gives each device's CRPs and weights to `keep`, which answers with its name.
    fn run(&self, mut keep: impl FnMut(usize, CrpSet, Model) -> Result<String>) -> Result<SimulationReport> {
        let mut report = self.describe()?.0;
        let challenge_seed = self.challenge_seed.unwrap_or(self.seed);
        let challenges = Challenges::random(report.stages, self.crps, challenge_seed)?;
        for index in 0..self.devices {
            let (mut crps, truth, sigma) = if let Some(optical) = self.device.optical(self.seed, index)? {
                (optical.crps(&challenges)?, puf_attacks::Model::Optical(optical), 0.0)
            } else {
                let device = self.device.blueprint(self.seed, index)?.member(self.seed, index)?;
                let once = Measurement::once(seed::derive(challenge_seed, &[self.seed, index as u64]));
                let how = Measurement { repeats: self.repeats, chains: self.chains, ..once };
                (device.measure(&challenges, how)?, device.puf().clone().into(), device.sigma())
            };
            if self.majority {
                crps = CrpSet::new(challenges.clone(), crps.responses().majority())?;
            }
            let responses = crps.responses();
            let uniformity = match (responses.reals(), responses.final_bit()) {
                (Some(_), _) => None,
                (None, Some(bit)) => Some(puf_metrics::uniformity_by_bit(responses)?[bit].estimate),
                (None, None) => Some(puf_metrics::uniformity(responses)?.estimate),
            };
            // The responses of the chains come first.
            let first_output = responses.width() - truth.clone().into_columns().len();
            let model = Model::of_columns(first_output, Mapping::default(), truth);
            report.devices.push(SimulatedDevice { file: keep(index, crps, model)?, uniformity, sigma });
        }
        Ok(report)
    }
}

/// The file of one of `count` devices. Numbers are padded so that the names sort in order.
fn numbered(path: &Path, index: usize, count: usize) -> PathBuf {
    if count == 1 {
        return path.into();
    }
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{index:0width$}", width = (count - 1).to_string().len()));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl fmt::Display for SimulationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { design, stages, crps, .. } = self;
        self.devices.iter().try_for_each(|SimulatedDevice { file, uniformity, .. }| {
            let uniformity = uniformity.map_or(String::new(), |share| format!(", uniformity {}", percent(share)));
            writeln!(f, "{file}: {crps} simulated CRPs of {design}, {stages} stages{uniformity}")
        })
    }
}
