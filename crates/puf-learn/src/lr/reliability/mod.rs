//! The reliability attack: chains from where repeated readings disagree, and then LR from those chains.

pub(super) mod circuit;
mod hunt;
pub(super) mod signs;

use puf_core::{DelayPuf, Design, MAX_CHAINS, seed};

use self::hunt::Hunt;
use super::{
    AnyLr, Lr, attempt::Attempt, interpose, simplify::simplified, tuning::reliability::*, weights::Weights, wired,
};
use crate::{Dataset, Learner, Result, Run, Samples, Trial};

/// Learns a PUF from challenges that were each read several times (after Becker, 2015).
///
/// A response is unsteady where any one chain is near a tie, so the chains can be found one at a time. The CRPs that
/// this takes grow slowly with their number, where [`Lr`] needs about 3.5 times as many for each further chain.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Measurement, Noise};
/// use puf_learn::{Control, Dataset, Learner, Reliability, StopRule};
///
/// let design = "xor:6".parse()?;
/// let device = Blueprint { noise: Noise::ChainReliability(0.98), ..Blueprint::new(design, 32) }.device(1)?;
/// let crps = device.measure(&Challenges::random(32, 50_000, 2)?, Measurement { repeats: 11, ..Measurement::once(3) })?;
/// let learner = Reliability { design: Some(design) };
/// let fitted = learner.fit(&Dataset::new(&crps, 4)?, None, StopRule::default(), &Control::default())?;
/// assert!(fitted.validation_accuracy > 0.95);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Reliability {
    /// The design. With `None`, runs take turns at XOR and Interpose PUFs and count the chains.
    pub design: Option<Design>,
}

impl Learner for Reliability {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        if let Some(design) = self.design.filter(|design| !design.is_plain()) {
            return wired::fit_named(design, data, start, wired::Origin::Unsteadiness, run);
        }
        match (self.design, start) {
            (Some(design), Some(_)) => return Lr::new(design).fit_once(data, start, run),
            (None, Some(_)) => return AnyLr.fit_once(data, start, run),
            (Some(design), None) => design.check(data.all().bits())?,
            (None, None) => {}
        }
        let (weights, is_promising) = self.chains(&data.train().slice(0..MOST_SAMPLES), run)?;
        if !is_promising {
            return Ok(Trial { model: weights.to_model()?, complete: false });
        }
        self.fit_from(weights, data, run)
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        match self.design.filter(|design| !design.is_plain()) {
            Some(design) => Lr::new(design).finish(data, model, run),
            None => AnyLr.finish(data, model, run),
        }
    }

    fn resumes(&self) -> bool {
        true
    }
}

impl Reliability {
    /// Roughly the fewest challenges from which the attack can succeed, if each is read `repeats` times on average.
    pub fn challenges_needed(design: Design, stages: usize, repeats: f64) -> u64 {
        let telling = (repeats - 1.0).clamp(1e-3, MOST_TELLING_READINGS);
        (READINGS_PER_WEIGHT * (design.chains() * (stages + 1)) as f64 / telling) as u64
    }

    /// Runs LR from chains that were found one by one. With no design, it also mends their number.
    pub(super) fn fit_from(&self, weights: Weights, data: &Dataset, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let mut best = Attempt::new(weights.design, data, run).resume(weights)?;
        if self.design.is_none() {
            if let Some(simpler) = simplified(&best.weights, &data.train(), |samples| run.spend(samples))? {
                best = Attempt::new(simpler.design, data, run).sharpened(simpler);
            }
            if !best.complete {
                return AnyLr.fit_once(data, Some(&best.weights.to_model()?), run);
            }
        }
        Ok(Trial { model: best.weights.to_model()?, complete: best.complete })
    }

    /// The chains that unsteadiness reveals, with random ones for the rest, and whether LR has a chance from there.
    pub(super) fn chains(&self, samples: &Samples, run: &mut Run<'_>) -> Result<(Weights, bool)> {
        let stages = samples.bits();
        let position =
            self.design.map_or((run.attempt % 2 == 1).then_some(stages / 2), |design| design.position(stages));
        let mut rng = seed::rng(run.seed, &[0]);
        let mut hunt = Hunt::new(samples, vec![1.0; samples.len()], position, seed::rng(run.seed, &[1]))?;
        let (lower, is_whole) = layer(&mut hunt, samples, self.design.map(Design::lower_chains), run)?;
        let Some(position) = position else {
            return Ok(filled(lower, is_whole, self.design.map(Design::lower_chains), stages, &mut rng));
        };
        let wanted = self.design.map(Design::upper_chains);
        if self.design.map_or(!is_whole, |design| design.lower_chains() != lower.len()) {
            return Ok((Weights::random(self.design.unwrap_or(Design::ARBITER), stages, &mut rng), false));
        }
        let (mut upper, mut is_whole) = (Vec::new(), false);
        if wanted.is_none_or(|wanted| wanted > FEW_UPPER_CHAINS) {
            let (samples, steadiness) = signs::upper_samples(&hunt, &lower, samples, run)?;
            let mut hunt = Hunt::new(&samples, steadiness, None, seed::rng(run.seed, &[2]))?;
            (upper, is_whole) = layer(&mut hunt, &samples, wanted, run)?;
        }
        let design = Design::Interpose { upper: 0, lower: lower.len(), position: Some(position) };
        let (upper, _) = filled(upper, is_whole, wanted, stages, &mut rng);
        Ok((interpose::with_upper(&Weights { design, stages, chains: lower }, upper.chains), true))
    }
}

/// Hunts for the `wanted` number of chains, or else until they explain the responses, and says whether they do. It gives
/// up when rounds keep finding nothing.
fn layer(
    hunt: &mut Hunt,
    samples: &Samples,
    wanted: Option<usize>,
    run: &mut Run<'_>,
) -> Result<(Vec<Vec<f32>>, bool)> {
    let most = wanted.unwrap_or(MAX_CHAINS - SPARE_CHAINS);
    let by_restarts = (run.attempt / RESTARTS_PER_FAILURE).min(MOST_FAILURES_BY_RESTARTS);
    let mut chains = Vec::new();
    let mut is_whole = false;
    let mut failures = 0;
    while samples.len() >= LEAST_SAMPLES && !run.is_over() {
        let is_done = chains.len() >= most || wanted.is_none() && is_whole;
        let by_chains = (FAILURES_PER_CHAIN * chains.len()).min(MOST_FAILURES_BY_CHAINS);
        if is_done || failures > by_restarts + by_chains {
            break;
        }
        if hunt.round(failures, run)? {
            hunt.chains.truncate(most);
            (chains, is_whole) = signs::oriented(hunt.chains.clone(), hunt.position, samples, run)?;
            failures = 0;
        } else {
            failures += 1;
        }
    }
    Ok((chains, is_whole))
}

/// A plain layer, with random chains for those that are missing, and whether any were found at all.
fn filled(
    found: Vec<Vec<f32>>,
    is_whole: bool,
    wanted: Option<usize>,
    stages: usize,
    rng: &mut seed::Rng,
) -> (Weights, bool) {
    let chains = wanted.unwrap_or(found.len() + if is_whole { 0 } else { SPARE_CHAINS });
    let (mut weights, any) = (Weights::random(Design::Xor { chains }, stages, rng), !found.is_empty());
    weights.chains.iter_mut().zip(found).for_each(|(chain, found)| *chain = found);
    (weights, any)
}
