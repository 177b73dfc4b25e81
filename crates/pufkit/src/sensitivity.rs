//! How a model's response changes when challenge bits are flipped.

use std::fmt;

use puf_core::{Challenges, Puf};
use puf_metrics::{Avalanche, Share};
use serde::Serialize;

use crate::{Model, Result, text::percent};

/// What is flipped, and how often.
#[derive(Debug, Clone, PartialEq)]
pub struct SensitivityOptions {
    /// The number of random challenges; 10,000 by default.
    pub crps: usize,
    /// The chance that each challenge bit is flipped, for the noise sensitivity; 0.01 by default.
    pub chance: f64,
    /// The response bit; by default all together.
    pub bit: Option<usize>,
    /// The seed of the challenges and the flips.
    pub seed: u64,
}

impl Default for SensitivityOptions {
    fn default() -> Self {
        Self { crps: 10_000, chance: 0.01, bit: None, seed: 0 }
    }
}

/// How often the response changes.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SensitivityReport {
    /// The sum of the influences.
    pub total_influence: f64,
    /// For each challenge bit, the share of responses that change with it.
    pub influence: Vec<f64>,
    /// The chance of a flip that was asked for.
    pub chance: f64,
    /// The share of responses that change if each bit flips with that chance.
    pub noise_sensitivity: Share,
    /// The influences with their intervals, and those of several bits at once.
    pub avalanche: Avalanche,
}

/// Measures the influence of each challenge bit on a model, and its avalanche profile.
///
/// # Errors
/// If the model answers with real values or has no such bit, or a setting is out of range.
pub fn sensitivity(model: &Model, options: &SensitivityOptions) -> Result<SensitivityReport> {
    let &SensitivityOptions { crps, chance, bit, seed } = options;
    let model = model.narrowed(bit)?;
    let challenges = Challenges::random(model.challenge_bits(), crps, seed)?;
    let noise_sensitivity = puf_metrics::noise_sensitivity(&model, &challenges, chance, seed)?;
    let avalanche = puf_metrics::avalanche(&model, &challenges, seed)?;
    let influence = avalanche.by_bit.iter().map(|share| share.estimate).collect();
    Ok(SensitivityReport { total_influence: avalanche.total.estimate, influence, chance, noise_sensitivity, avalanche })
}

impl fmt::Display for SensitivityReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Avalanche { by_bit, total, by_pair, by_distance, .. } = &self.avalanche;
        writeln!(f, "Total influence    {total:.2} of {} challenge bits", by_bit.len())?;
        writeln!(f, "Noise sensitivity  {} if each bit flips with chance {}", self.noise_sensitivity, self.chance)?;
        writeln!(f, "Responses that change, of {} random challenges; ideally 50%", total.count)?;
        writeln!(f, "     i   bit i flipped   bits i and i+1   any i+1 bits")?;
        for bit in 0..by_bit.len() {
            let [one, pair, any] =
                [by_bit, by_pair, by_distance].map(|all| all.get(bit).map_or(String::new(), |s| percent(s.estimate)));
            writeln!(f, "{bit:6}{one:>16}{pair:>17}{any:>15}")?;
        }
        writeln!(f, "Ranges are 95% confidence intervals; the JSON has one for each share.")
    }
}
