//! Sweeps in which each run measures one population of boards.

use puf_core::{CrpSet, Design, Puf};
use puf_metrics::{Measured, Survey};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Spec, Sweep, file::Kind, settings::noise_seed};
use crate::{Done, Error, Exhibit, Experiment, Result};

/// The name of the signal that is a board's response.
pub const FINAL: &str = "final";

pub struct Metrics(pub Sweep);

/// Lists go by board, and within a board by signal.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Outcome {
    signals: Vec<String>,
    measured_uniformity: Vec<Vec<f64>>,
    /// Empty for a board whose challenges were read once.
    measured_reliability: Vec<Vec<f64>>,
    /// By signal. Empty for a single board, and for boards with no challenge in common.
    uniqueness: Vec<f64>,
}

fn by_signal(measured: Measured) -> Vec<f64> {
    measured.by_bit.iter().map(|share| share.estimate).collect()
}

fn signals(crps: &CrpSet, design: Option<Design>) -> Vec<String> {
    let (width, last) = (crps.responses().width(), crps.responses().output_bit().ok());
    let upper = design.filter(|design| last == Some(design.chains())).map(Design::upper_chains);
    let name = |bit: usize| match upper {
        _ if Some(bit) == last => FINAL.into(),
        None => format!("bit {bit}"),
        Some(0) => format!("chain {}", bit + 1),
        Some(upper) if bit < upper => format!("upper {}", bit + 1),
        Some(upper) => format!("lower {}", bit - upper + 1),
    };
    (0..width).map(name).collect()
}

impl Experiment for Metrics {
    type Spec = Spec;
    type Outcome = Outcome;

    const KIND: &'static str = "metrics/1";

    fn describe(&self, spec: &Spec) -> String {
        self.0.describe(spec)
    }

    fn run(&self, spec: &Spec) -> Result<Outcome> {
        let (settings, mut survey, mut outcome) = (&spec.settings, Survey::default(), Outcome::default());
        let design = settings.chains()?.map(|chains| chains.design());
        let mut add = |crps: CrpSet| -> Result<()> {
            let signals = signals(&crps, design);
            if !outcome.signals.is_empty() && outcome.signals != signals {
                crate::error::refuse!("its response bits are not those of the boards before it");
            }
            let metrics = survey.add(&crps, None)?;
            outcome.signals = signals;
            outcome.measured_uniformity.push(by_signal(metrics.uniformity));
            outcome.measured_reliability.push(metrics.reliability.map(by_signal).unwrap_or_default());
            Ok(())
        };
        for board in &self.0.measured {
            add(board.read(settings.crps, true)?).map_err(|error| Error::file(board.name.as_ref(), error))?;
        }
        if let Some(seed) = spec.device_seed {
            let challenges = settings.challenges(seed, settings.device(seed, 0)?.challenge_bits())?;
            for board in 0..settings.boards.unwrap_or(1) {
                add(settings.read(&settings.device(seed, board)?, &challenges, noise_seed(seed, board), true)?)?;
            }
        }
        outcome.uniqueness = match survey.compare() {
            Ok(compared) => by_signal(compared.uniqueness),
            Err(puf_metrics::Error::TooFewDevices(_) | puf_metrics::Error::NoCommonChallenges) => Vec::new(),
            Err(error) => return Err(error.into()),
        };
        Ok(outcome)
    }

    fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>> {
        let mut rows = Vec::new();
        for Done { spec, outcome, .. } in done {
            let boards = outcome.measured_uniformity.iter().zip(&outcome.measured_reliability);
            for (board, (uniformity, reliability)) in boards.enumerate() {
                for (bit, signal) in outcome.signals.iter().enumerate() {
                    let found = [
                        ("board", self.0.measured.get(board).map_or(json!(board), |board| json!(board.name))),
                        ("signal", json!(signal)),
                        ("measured_uniformity", json!(uniformity.get(bit))),
                        ("measured_reliability", json!(reliability.get(bit))),
                        ("uniqueness", json!(outcome.uniqueness.get(bit))),
                    ];
                    rows.push(spec.row().into_iter().chain(found.map(|(key, value)| (key.into(), value))).collect());
                }
            }
        }
        Ok(self.0.show(Kind::Metrics, &rows))
    }
}
