//! The CRPs of simulated devices.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use puf_campaign::{CONDITION, DEVICE, DEVICE_ID};
use puf_core::{Challenges, CrpSet, Mapping, Measurement, Puf, seed};
use puf_io::Metadata;
use serde::Serialize;

use crate::{
    DeviceSpec, Guard, Model, Result, Source,
    campaign::{file_for, has_placeholder, make_folder},
    text::percent,
};

/// The most devices of one simulation.
const MAX_DEVICES: usize = 100_000;
/// More files than this are summed up in a line.
const MOST_LISTED: usize = 24;

/// Which devices to simulate, and how to read them. All answer the same challenges.
#[derive(Debug, Clone, PartialEq)]
pub struct Simulation {
    /// The kind of device.
    pub device: DeviceSpec,
    /// The number of devices, from 1 to 100,000; 1 by default.
    pub devices: usize,
    /// The number of challenges; 10,000 by default.
    pub crps: usize,
    /// The challenges to ask, in place of that many random ones.
    pub challenges: Option<Challenges>,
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
    /// The temperatures in °C at which each device is read, in place of the one of [`Self::device`].
    pub temperatures: Vec<f64>,
    /// The supply voltages, over the nominal one, at which it is read at each of those.
    pub voltages: Vec<f64>,
}

impl Default for Simulation {
    fn default() -> Self {
        let (device, challenge_seed, temperatures, voltages) = Default::default();
        Self {
            device,
            devices: 1,
            crps: 10_000,
            challenges: None,
            repeats: 1,
            majority: false,
            chains: false,
            seed: 0,
            challenge_seed,
            temperatures,
            voltages,
        }
    }
}

/// Where [`simulate_to_files`] writes. With several devices, `board.crp` becomes `board-0.crp` and so on, and with
/// several conditions `board-0-85C.crp`. `{device}` and `{condition}` in the path say where else those go, and
/// `{reading}` gives each reading a file of its own.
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
    /// The captures: those of the first device, and then those of each other.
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
    let report = simulation.run(false, |take, crps, model| {
        let condition =
            if simulation.conditions().len() > 1 { format!(" at {}", take.metadata[CONDITION]) } else { String::new() };
        let mut source = Source::new(format!("device {}{condition}", take.device), crps);
        source.metadata = take.metadata.clone();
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
    let by_reading = has_placeholder(&files.crps, "reading");
    let path = |path: &Path, take: &Take| {
        let (device, reading) =
            (padded(take.device, simulation.devices), padded(take.reading, simulation.repeats as usize));
        let condition = take.metadata.get(CONDITION).map_or("", String::as_str);
        let has_conditions = simulation.conditions().len() > 1;
        file_for(
            path,
            &[
                (DEVICE, &device, simulation.devices > 1),
                (CONDITION, condition, has_conditions),
                ("reading", &reading, false),
            ],
        )
    };
    let weights = |take: &Take| files.weights.as_ref().filter(|_| take.reading == 0).map(|weights| path(weights, take));
    let mut targets = Vec::new();
    for take in simulation.takes(by_reading)? {
        targets.push(puf_io::crps_target(path(&files.crps, &take), &take.metadata)?);
        targets.extend(weights(&take).map(Model::target));
    }
    targets.iter().try_for_each(|target| make_folder(&files.crps, target.path()))?;
    files.guard.check(&targets)?;
    files.guard.save_with(|batch| {
        simulation.run(by_reading, |take, crps, model| {
            puf_io::add_crps(batch, path(&files.crps, take), &crps, &take.metadata)?;
            weights(take).iter().try_for_each(|path| model.add_to(batch, path))?;
            if take.is_last_of_device {
                saved();
            }
            Ok(path(&files.crps, take).display().to_string())
        })
    })
}

/// One capture to make.
struct Take {
    spec: DeviceSpec,
    device: usize,
    reading: usize,
    is_last_of_device: bool,
    metadata: Metadata,
}

impl Simulation {
    /// The kind of device under each condition.
    fn conditions(&self) -> Vec<DeviceSpec> {
        let or_own =
            |list: &[f64], own| if list.is_empty() { vec![own] } else { list.iter().copied().map(Some).collect() };
        let voltages = or_own(&self.voltages, self.device.voltage);
        let at = |temperature| {
            voltages.iter().map(move |&voltage| DeviceSpec { temperature, voltage, ..self.device.clone() })
        };
        or_own(&self.temperatures, self.device.temperature).into_iter().flat_map(at).collect()
    }

    /// Every capture, device by device. `by_reading` gives each reading one of its own.
    fn takes(&self, by_reading: bool) -> Result<Vec<Take>> {
        if by_reading && self.majority {
            return Err(puf_core::Error::Unsupported("a majority vote has no single readings to save").into());
        }
        let (conditions, readings) = (self.conditions(), if by_reading { self.repeats as usize } else { 1 });
        puf_core::Error::check_range("the number of devices", self.devices, 1..=MAX_DEVICES)?;
        let captures = (self.devices * conditions.len()).saturating_mul(readings);
        puf_core::Error::check_range("the number of captures", captures, 1..=10 * MAX_DEVICES)?;
        let facts = conditions.iter().map(|spec| Ok(self.describe(spec)?.1)).collect::<Result<Vec<_>>>()?;
        // A device is the same under every condition, and with any challenges.
        let kind = format!("{:?}", DeviceSpec { temperature: None, voltage: None, ..self.device.clone() });
        let kind = seed::hash(self.seed, &kind.bytes().map(u64::from).collect::<Vec<_>>());
        let take = |index: usize| {
            let (device, condition, reading) =
                (index / readings / conditions.len(), index / readings % conditions.len(), index % readings);
            let mut metadata = facts[condition].clone();
            metadata.insert(DEVICE.into(), format!("device{}", padded(device, self.devices)));
            metadata.insert(DEVICE_ID.into(), format!("{:016x}", seed::derive(kind, &[device as u64])));
            metadata.extend(by_reading.then(|| ("reading".into(), reading.to_string())));
            metadata.extend(
                self.challenge_seed
                    .filter(|&own| own != self.seed)
                    .map(|own| ("challenge_seed".into(), own.to_string())),
            );
            let is_last_of_device = condition + 1 == conditions.len() && reading + 1 == readings;
            Take { spec: conditions[condition].clone(), device, reading, is_last_of_device, metadata }
        };
        Ok((0..captures).map(take).collect())
    }

    /// The report with no devices yet, and the metadata of each.
    fn describe(&self, spec: &DeviceSpec) -> Result<(SimulationReport, Metadata)> {
        let mut metadata = Metadata::new();
        let (design, stages) = if let Some(optical) = spec.optical(self.seed, 0)? {
            if self.repeats > 1 || self.chains || self.conditions().len() > 1 {
                return Err(puf_core::Error::Unsupported(
                    "an optical PUF has no noise to repeat, no drift, and no chains",
                )
                .into());
            }
            (format!("optical:{}", optical.pixels().count()), optical.challenge_bits())
        } else {
            let blueprint = spec.blueprint(self.seed, 0)?;
            metadata.insert("temperature".into(), blueprint.drift.celsius.to_string());
            metadata.insert("voltage".into(), blueprint.drift.supply.to_string());
            let (celsius, supply) = (blueprint.drift.celsius, blueprint.drift.supply);
            let supply = if supply == 1.0 && self.voltages.is_empty() { String::new() } else { format!("_{supply}V") };
            metadata.insert(CONDITION.into(), format!("{celsius}C{supply}"));
            (blueprint.design.to_string(), blueprint.stages)
        };
        metadata.insert("origin".into(), format!("simulated {design}, seed {}", self.seed));
        let (devices, sources, models) = Default::default();
        let crps = self.challenges.as_ref().map_or(self.crps, Challenges::len);
        Ok((SimulationReport { design, stages, crps, repeats: self.repeats, devices, sources, models }, metadata))
    }

    /// Gives each device's CRPs and weights to `keep`, which answers with its name.
    fn run(
        &self,
        by_reading: bool,
        mut keep: impl FnMut(&Take, CrpSet, Model) -> Result<String>,
    ) -> Result<SimulationReport> {
        let takes = self.takes(by_reading)?;
        let mut report = self.describe(&takes[0].spec)?.0;
        let challenge_seed = self.challenge_seed.unwrap_or(self.seed);
        let challenges = match &self.challenges {
            Some(list) => list.clone(),
            None => Challenges::random(report.stages, self.crps, challenge_seed)?,
        };
        for take in &takes {
            let index = take.device;
            let (mut crps, truth, sigma) = if let Some(optical) = take.spec.optical(self.seed, index)? {
                (optical.crps(&challenges)?, puf_attacks::Model::Optical(optical), 0.0)
            } else {
                let device = take.spec.blueprint(self.seed, index)?.member(self.seed, index)?;
                let noise = seed::derive(challenge_seed, &[self.seed, index as u64]);
                let once =
                    Measurement::once(if by_reading { seed::derive(noise, &[take.reading as u64]) } else { noise });
                let how =
                    Measurement { repeats: if by_reading { 1 } else { self.repeats }, chains: self.chains, ..once };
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
            report.devices.push(SimulatedDevice { file: keep(take, crps, model)?, uniformity, sigma });
        }
        Ok(report)
    }
}

/// One of `count` numbers, padded so that names sort in order.
fn padded(index: usize, count: usize) -> String {
    format!("{index:0width$}", width = count.saturating_sub(1).to_string().len())
}

impl fmt::Display for SimulationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { design, stages, crps, .. } = self;
        if let [first, .., last] = &self.devices[..]
            && self.devices.len() > MOST_LISTED
        {
            let files = self.devices.len();
            return writeln!(
                f,
                "{} to {}: {files} files of {crps} simulated CRPs of {design}, {stages} stages",
                first.file, last.file
            );
        }
        self.devices.iter().try_for_each(|SimulatedDevice { file, uniformity, .. }| {
            let uniformity = uniformity.map_or(String::new(), |share| format!(", uniformity {}", percent(share)));
            writeln!(f, "{file}: {crps} simulated CRPs of {design}, {stages} stages{uniformity}")
        })
    }
}
