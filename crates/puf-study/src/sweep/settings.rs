//! The settings of one run, and the simulated devices that they describe.

use puf_core::{Bias, Blueprint, Challenges, CrpSet, Design, Device, Measurement, Noise, Preset, seed};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use super::{columns::Cell, file::Kind, method::Tactics};
use crate::{Result, error::refuse};

/// The most responses that a run of metrics holds, over all its boards.
const MAX_RESPONSES: usize = 2_000_000_000;

/// The keys of [`super::columns`] that bear on a result.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    preset: Option<String>,
    design: Option<Design>,
    stages: Option<usize>,
    uniformity: Option<f64>,
    chain_uniformity: Option<Vec<f64>>,
    final_uniformity: Option<f64>,
    upper_uniformity: Option<f64>,
    uniformity_spread: Option<f64>,
    bias: Option<f64>,
    bias_spread: Option<f64>,
    noise: Option<f64>,
    reliability: Option<f64>,
    chain_reliability: Option<f64>,
    resemblance: Option<f64>,
    routing: Option<f64>,
    pub repeats: Option<u32>,
    pub crps: Option<usize>,
    pub siblings: Option<usize>,
    /// Of metrics only. An attack is on one board, however many there are.
    pub boards: Option<usize>,
    #[serde(flatten)]
    pub tactics: Tactics,
}

impl Settings {
    /// The checked settings of a cell, its repetitions, and its boards if it has a population.
    pub fn of(cell: &Cell, kind: Kind, is_measured: bool) -> Result<(Self, usize, Option<usize>)> {
        let mut settings: Self = serde_json::from_value(cell.clone().into())?;
        let repetitions = cell.get("repetitions").and_then(|count| count.as_u64()).unwrap_or(1) as usize;
        let boards = settings.boards;
        if kind == Kind::Attacks {
            settings.boards = None;
            let design = settings.design()?;
            settings.tactics.complete(design)?;
        }
        if is_measured {
            // Every other file is a sibling, so the number asked for means nothing.
            settings.siblings = settings.siblings.map(|_| 1);
            return Ok((settings, if kind == Kind::Attacks { repetitions } else { 1 }, None));
        }
        settings.blueprint(0, 0)?;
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

    fn base(&self) -> Result<Blueprint> {
        match (&self.preset, self.design) {
            (Some(preset), _) => Ok(preset.parse::<Preset>()?.blueprint()),
            (_, Some(design)) => Ok(Blueprint::new(design, 64)),
            _ => refuse!("`design` is missing"),
        }
    }

    pub fn design(&self) -> Result<Design> {
        Ok(self.base()?.design)
    }

    /// The design, if one is named. Files can be measured without.
    pub fn named_design(&self) -> Result<Option<Design>> {
        (self.design.is_some() || self.preset.is_some()).then(|| self.design()).transpose()
    }

    fn blueprint(&self, seed: u64, board: usize) -> Result<Blueprint> {
        let base = self.base()?;
        let stages = self.stages.unwrap_or(base.stages);
        base.design.check(stages)?;
        if let Some(reliability) = self.reliability.or(self.chain_reliability) {
            puf_core::Error::check_range("`reliability`", reliability, 0.51..=1.0)?;
        }
        let normals = StandardNormal.sample_iter(seed::rng(seed, &[seed::label("spread"), board as u64]));
        Ok(Blueprint {
            stages,
            bias: self.bias(&base, &normals.take(base.design.chains()).collect::<Vec<f64>>())?,
            noise: self
                .noise
                .map(Noise::Noisiness)
                .or(self.reliability.map(Noise::Reliability))
                .or(self.chain_reliability.map(Noise::ChainReliability))
                .unwrap_or(base.noise),
            resemblance: self.resemblance.unwrap_or(base.resemblance),
            routing: self.routing.unwrap_or(base.routing),
            ..base
        })
    }

    /// The bias of each chain, given a standard normal number for each.
    fn bias(&self, base: &Blueprint, normals: &[f64]) -> Result<Bias> {
        let (chains, upper) = (base.design.chains(), base.design.upper_chains());
        let shares = match (self.uniformity, &self.chain_uniformity, self.final_uniformity, &base.bias) {
            (Some(share), ..) => Some(vec![share; chains]),
            (_, Some(shares), ..) => Some(shares.clone()),
            (_, _, Some(share), _) => Some(vec![leaning(share, base.design.lower_chains()); chains]),
            (.., Bias::Uniformity(shares)) if self.bias.is_none() => Some(shares.clone()),
            _ => None,
        };
        if self.uniformity_spread > Some(0.5) {
            refuse!(r#"`uniformity_spread` must be 50% at most; a plain 1 is 100%, so write "1%" for one point"#);
        }
        if self.bias_spread.is_some() && self.bias.is_none() {
            refuse!("`bias_spread` needs `bias`");
        }
        let spread = |mean: f64, spread: Option<f64>, normal: f64| mean + spread.unwrap_or(0.0) * normal;
        let Some(mut shares) = shares else {
            if self.uniformity_spread.or(self.upper_uniformity).is_some() {
                refuse!("`uniformity_spread` and `upper_uniformity` need a uniformity for the other chains");
            }
            let weights = |bias| Bias::Weights(normals.iter().map(|&z| spread(bias, self.bias_spread, z)).collect());
            return Ok(self.bias.map_or(base.bias.clone(), weights));
        };
        if shares.len() != chains {
            refuse!("`chain_uniformity` has {} shares, but {} has {chains} chains", shares.len(), base.design);
        }
        for (share, &normal) in shares.iter_mut().zip(normals) {
            *share = spread(*share, self.uniformity_spread, normal).clamp(0.0, 1.0);
        }
        for (target, layer) in [(self.upper_uniformity, 0..upper), (self.final_uniformity, upper..chains)] {
            target.inspect(|&target| fit_layer(&mut shares[layer], target));
        }
        Ok(Bias::Uniformity(shares))
    }

    /// One board of the population that `seed` names.
    pub fn device(&self, seed: u64, board: usize) -> Result<Device> {
        Ok(self.blueprint(seed, board)?.member(seed, board)?)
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

/// The uniformity that each of `chains` equal, independent chains has if their XOR is as far from 50% as `share` is.
fn leaning(share: f64, chains: usize) -> f64 {
    0.5 + 0.5 * (2.0 * share - 1.0).abs().powf(1.0 / chains as f64).copysign(share - 0.5)
}

/// Moves the uniformities of independent chains so that their XOR has `target`, and keeps their order.
///
/// With `e = 1 - 2 · uniformity`, the XOR's `e` is the product of the chains'. So every `|e|` is raised to one power,
/// and the first chain is turned round if the sign is wrong.
fn fit_layer(shares: &mut [f64], target: f64) {
    let wanted = 1.0 - 2.0 * target;
    let leans: Vec<f64> = shares.iter().map(|share| 1.0 - 2.0 * share).collect();
    let size = |lean: f64| lean.abs().clamp(0.01, 0.99);
    let power = wanted.abs().ln() / leans.iter().map(|&lean| size(lean).ln()).sum::<f64>();
    let turn = wanted.signum() * leans.iter().map(|lean| lean.signum()).product::<f64>();
    for (chain, (share, lean)) in shares.iter_mut().zip(leans).enumerate() {
        *share = 0.5 - 0.5 * size(lean).powf(power).copysign(if chain == 0 { lean * turn } else { lean });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_fitted_layer_has_its_target(mut shares in prop::collection::vec(0.0..=1.0, 1..8), target in 0..=20) {
            let target = f64::from(target) / 20.0;
            fit_layer(&mut shares, target);
            let xor = shares.iter().fold(0.0, |ones, share| ones * (1.0 - share) + (1.0 - ones) * share);
            prop_assert!((xor - target).abs() < 1e-9, "{shares:?}");
        }
    }
}
