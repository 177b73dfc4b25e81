//! The settings of one run, and the simulated devices that they describe.

use std::{path::Path, time::Duration};

use puf_attacks::{BoxedAttack, Budget, Mapped, Method, MethodSpec, Model, Options, Terms};
use puf_core::{Challenges, CrpSet, DesignSpec, Device, DeviceSpec, Mapping, Measurement, Structure, Wiring, seed};
use serde::{Deserialize, Serialize};

use super::{columns::Cell, file::Kind};
use crate::{Error, Result, error::refuse};

/// The most responses that a run of metrics holds, over all its boards.
const MAX_RESPONSES: usize = 2_000_000_000;

/// The keys of [`super::columns`] that bear on a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    #[serde(flatten)]
    pub device: DeviceSpec,
    pub repeats: Option<u32>,
    pub crps: Option<usize>,
    pub siblings: Option<usize>,
    /// Of metrics only. An attack is on one board, however many there are.
    pub boards: Option<usize>,
    #[serde(flatten)]
    pub method: MethodSpec,
    pub majority: Option<bool>,
    budget: Option<u64>,
    time_limit: Option<f64>,
    pub bit: Option<usize>,
    /// The model that `from` names. It is kept whole, so that a result is filed under what the file held.
    #[serde(skip_deserializing)]
    start: Option<(Mapping, Model)>,
}

impl Settings {
    /// The checked settings of a cell of the sweep file at `path`, its repetitions, and its boards if it has a
    /// population.
    pub fn of(cell: &Cell, path: &Path, kind: Kind, is_measured: bool) -> Result<(Self, usize, Option<usize>)> {
        let design_file = cell.get("design").and_then(|design| puf_io::design_file(design.as_str()?));
        let mut written = cell.clone();
        written.retain(|key, _| key != "design" || design_file.is_none());
        let mut settings: Self = serde_json::from_value(written.into())?;
        if let Some(design) = design_file {
            settings.device.design = Some(puf_io::read_design(path.with_file_name(design))?.into());
        }
        let file = |key: &str| Some(path.with_file_name(cell.get(key)?.as_str()?));
        if let Some(wiring) = file("wiring") {
            settings.device.design = Some(puf_io::read_json::<Wiring>(wiring, "a wiring")?.into());
        }
        settings.start = file("from").map(|model| only_model(&model)).transpose()?;
        let repetitions = cell.get("repetitions").and_then(|count| count.as_u64()).unwrap_or(1) as usize;
        let boards = settings.boards;
        if kind == Kind::Attacks {
            settings.boards = None;
            settings.complete_attack()?;
        }
        if is_measured {
            // Every other file is a sibling, so the number asked for means nothing.
            settings.siblings = settings.siblings.map(|_| 1);
            return Ok((settings, if kind == Kind::Attacks { repetitions } else { 1 }, None));
        }
        if kind == Kind::Metrics || settings.device.optical(0, 0)?.is_none() {
            settings.device.blueprint(0, 0)?;
        } else if settings.repeats > Some(1) || settings.siblings.is_some() {
            refuse!("an optical PUF has no noise to repeat and shares nothing; leave out `repeats` and `siblings`");
        }
        if let Some(reliability) = settings.device.reliability.or(settings.device.chain_reliability) {
            puf_core::Error::check_range("`reliability`", reliability, 0.51..=1.0)?;
        }
        match settings.crps {
            None => refuse!("`crps` is missing"),
            Some(crps) if kind == Kind::Attacks && crps < puf_attacks::MIN_CHALLENGES => {
                refuse!("`crps` is {crps}, and an attack takes at least {}", puf_attacks::MIN_CHALLENGES)
            }
            Some(crps) if crps * settings.boards.unwrap_or(1) > MAX_RESPONSES => {
                refuse!("`boards` times `crps` is above {MAX_RESPONSES}, the most that metrics take")
            }
            Some(_) => Ok((settings, repetitions, boards)),
        }
    }

    /// Writes the defaults in, so that a result says what it came from, and refuses what does not suit the design.
    fn complete_attack(&mut self) -> Result<()> {
        let usual = if self.is_optical() { Method::LeastSquares(Terms::OPEN) } else { Method::Lr };
        let method = *self.method.method.get_or_insert(usual);
        // About a minute either way.
        let is_slow = matches!(method, Method::Mlp | Method::SplitMlp);
        if self.time_limit.is_none() {
            self.budget.get_or_insert(if is_slow { 100_000_000 } else { 10_000_000_000 });
        }
        match self.attack(None) {
            Err(error) if self.unavailable().is_none() => {
                refuse!("{error}; a [[part]] can keep a setting to the runs that it suits")
            }
            _ => Ok(()),
        }
    }

    /// Why this build cannot do the run, if it cannot.
    pub fn unavailable(&self) -> Option<String> {
        let method = self.method.method?;
        let lacking = |feature| puf_attacks::Error::NotBuilt { method: method.name(), feature }.to_string();
        method.missing_feature().map(lacking).or_else(|| Some(self.method.backend?.check().err()?.to_string()))
    }

    /// The attack, on challenges whose mapping may be known.
    pub fn attack(&self, mapping: Option<Mapping>) -> Result<BoxedAttack> {
        let (design, wiring) = self.chains()?.map(|chains| chains.parts()).unzip();
        let start = self.start.clone().map(|(mapping, inner)| Mapped { mapping, inner });
        Ok(self.method.attack(design, Options { mapping, start, wiring: wiring.flatten(), ..Options::default() })?)
    }

    /// The work or the time that the attack may take.
    pub fn budget(&self) -> Budget {
        match self.time_limit {
            Some(seconds) => Budget::Time(Duration::from_secs_f64(seconds)),
            None => Budget::Samples(self.budget.unwrap_or(0)),
        }
    }

    fn is_optical(&self) -> bool {
        matches!(self.device.design, Some(Structure::Optical { .. }))
    }

    /// The design of chains, if the settings name one. That of a measured board may be unknown.
    pub fn chains(&self) -> Result<Option<DesignSpec>> {
        let is_named = self.device.preset.is_some() || self.device.design.is_some() && !self.is_optical();
        Ok(is_named.then(|| self.device.chains()).transpose()?)
    }

    /// One board of the population that `seed` names.
    pub fn device(&self, seed: u64, board: usize) -> Result<Device> {
        Ok(self.device.blueprint(seed, board)?.member(seed, board)?)
    }

    /// A board's readings of `challenges`, with those of each chain if `chains` is set.
    pub fn read(&self, device: &Device, challenges: &Challenges, noise_seed: u64, chains: bool) -> Result<CrpSet> {
        let how = Measurement { repeats: self.repeats.unwrap_or(1), chains, ..Measurement::once(noise_seed) };
        Ok(device.measure(challenges, how)?)
    }

    /// The challenges that every board of the population answers.
    pub fn challenges(&self, seed: u64, bits: usize) -> Result<Challenges> {
        Ok(Challenges::random(bits, self.crps.unwrap_or(0), seed::derive(seed, &[seed::label("crps")]))?)
    }
}

/// The seed of the noise on a board's readings.
pub fn noise_seed(seed: u64, board: usize) -> u64 {
    seed::derive(seed, &[seed::label("noise"), board as u64])
}

/// The model of a file that has just one.
fn only_model(path: &Path) -> Result<(Mapping, Model)> {
    let Ok([entry]) = <[_; 1]>::try_from(puf_io::read_model(path)?.models) else {
        return Err(Error::file(path, "a sweep starts from a model of one response bit"));
    };
    Ok((entry.mapping, Model::from_payload(&entry.kind, entry.payload)?))
}
