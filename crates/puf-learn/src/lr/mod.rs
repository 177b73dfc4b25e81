//! Logistic regression on the weights of chains.
//!
//! A run is an `attempt`: it escapes from chance level (`explore`), sharpens (`refine`), and is repaired until it is
//! `complete`. All of those move the weights by a `descent`, whose `engine` gives the gradient of the `likelihood`.
//! Every tuned constant is in `tuning`, which also defines the terms.

mod any;
mod attempt;
pub(crate) mod circuit;
mod complete;
mod descent;
mod engine;
mod explore;
mod interpose;
mod likelihood;
mod linear_part;
mod neighbours;
mod paper;
mod position;
mod refine;
mod reliability;
mod simplify;
#[cfg(test)]
mod tests;
mod tuning;
pub(crate) mod weights;
mod wired;

use puf_core::{DelayPuf, Design, Puf, Wiring, seed};

pub use self::{
    any::{AnyLr, FewChains},
    neighbours::Neighbours,
    paper::{PaperLr, ProductModel},
    reliability::Reliability,
    wired::{WiredLr, WiredReliability},
};
use self::{
    attempt::Attempt,
    descent::Descent,
    explore::usual_inverse_temperature,
    refine::max_gain,
    tuning::fit::{
        explore::{ESCAPE_PARTS, LEAST_INVERSE_TEMPERATURE, SAMPLES_PER_WEIGHT},
        finish::{ALLOWED_LOSS, CHECK_SAMPLES},
        sharpen::RESUMED_GAIN,
    },
    weights::Weights,
};
use crate::{Dataset, Error, Learner, Result, Run, Trial};

/// Fits every weight and bias at once, of any design. It has nothing to tune.
///
/// It maximises `Σ log(1 + 0.98 · r · E[r])` over responses `r = ±1`, where `E[r]` is the product of the chains' soft
/// responses. For an Interpose PUF, `E[r]` averages over both values of the interposed bit, weighted by the upper
/// layer, and the position of that bit is found if it is not where the design says. For any other
/// [`puf_core::Circuit`], `E[r]` is worked out gate by gate, and averages over every bit that drives a stage.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf};
/// use puf_learn::{Control, Dataset, Learner, Lr, StopRule};
///
/// let design = "xor:3".parse()?;
/// let crps = Blueprint::new(design, 64).device(1)?.crps(&Challenges::random(64, 30_000, 2)?)?;
/// let fitted = Lr::new(design).fit(&Dataset::new(&crps, 3)?, None, StopRule::default(), &Control::default())?;
/// assert!(fitted.validation_accuracy > 0.97);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lr {
    design: Design,
}

impl Lr {
    /// A learner of `design`.
    pub fn new(design: Design) -> Self {
        Self { design }
    }

    fn finish_layers(&self, data: &Dataset, model: &DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        let data = data.wired(model.wiring())?;
        let samples = data.all();
        let mut weights = Weights::of(model, max_gain(samples.len(), samples.stages()));
        if let Some(expected) = self.design.position(samples.stages()) {
            weights = position::settled(weights, expected, samples, run)?;
        }
        let weights = refine::finish(Descent::new(weights, seed::rng(run.seed, &[1])), samples, run);
        if model.design().is_plain() { weights.to_model() } else { Ok(model.with_weights(&weights.in_model_units())?) }
    }
}

/// Refuses a starting model that has other layers or another challenge length than the learner's.
pub(crate) fn check_start(design: Design, stages: usize, start: &DelayPuf) -> Result<()> {
    let shape = |design: Design, stages| (design.is_plain(), design.upper_chains(), design.lower_chains(), stages);
    if shape(design, stages) == shape(start.design(), start.challenge_bits()) {
        return Ok(());
    }
    let describe = |design, stages| format!("{design} with {stages} stages");
    Err(Error::StartModel {
        expected: describe(design, stages),
        found: describe(start.design(), start.challenge_bits()),
    })
}

/// The chains of an Arbiter, XOR or Interpose model as plain chains on the challenge, each with its bias last. A lower
/// Interpose chain gives one for each value of the interposed bit.
pub(crate) fn plain_chains(model: &DelayPuf) -> Vec<Vec<f32>> {
    let weights = Weights::of(model, 1.0);
    match model.design().upper_chains() {
        0 => weights.chains,
        upper => {
            let [if_zero, if_one] = [1.0, -1.0].map(|sign| interpose::merged_lower(&weights, sign));
            [&weights.chains[..upper], &if_zero, &if_one].concat()
        }
    }
}

impl Learner for Lr {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let stages = data.all().bits();
        self.design.check(stages)?;
        run.note_design(self.design);
        if !self.design.is_plain() {
            return wired::fit_named(self.design, data, start, wired::Origin::Random, run);
        }
        let attempt = Attempt::new(self.design, data, run);
        let best = match start {
            None => attempt.fresh()?,
            Some(model) => {
                check_start(self.design, stages, model)?;
                attempt.resume(Weights::of(model, RESUMED_GAIN))?
            }
        };
        Ok(Trial { model: best.weights.to_model()?, complete: best.complete })
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        let finished = match model.wiring().and_then(Wiring::as_circuit) {
            Some(circuit) => model.with_weights(&circuit::finish(circuit, data, &model, run)?)?,
            None => self.finish_layers(data, &model, run)?,
        };
        let check = data.all().slice(0..CHECK_SAMPLES);
        Ok(if check.accuracy(&finished)? + ALLOWED_LOSS >= check.accuracy(&model)? { finished } else { model })
    }

    fn resumes(&self) -> bool {
        true
    }

    fn samples_needed(&self, stages: usize) -> Option<u64> {
        self.design.is_plain().then_some(())?;
        let upper = Design::Xor { chains: self.design.upper_chains().max(1) };
        let harder_layer = usual_inverse_temperature(self.design, stages).max(usual_inverse_temperature(upper, stages));
        let to_escape = if harder_layer > LEAST_INVERSE_TEMPERATURE { harder_layer as u64 / ESCAPE_PARTS } else { 0 };
        let for_weights = SAMPLES_PER_WEIGHT * self.design.chains().saturating_mul(stages + 1) as u64;
        Some(for_weights.max(to_escape))
    }
}
