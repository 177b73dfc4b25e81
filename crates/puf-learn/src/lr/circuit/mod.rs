//! Logistic regression on any circuit.
//!
//! | Step | File |
//! |---|---|
//! | Cut each chain into parts that the kernel sums | `parts` |
//! | Write the expected response as a formula in those sums | `likelihood`, `tape` |
//! | Follow its gradient | `engine`, `descent` |
//! | Escape from chance level, anneal and finish | `attempt` |
//! | Change a few chains and fit them again | `repair`, `forks` |
//! | Start from the chains that unsteady readings reveal | `place` |

mod attempt;
mod descent;
mod engine;
mod forks;
mod likelihood;
mod parts;
mod place;
mod repair;
mod tape;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use puf_core::{
    Challenges, Circuit, DelayPuf, Mapping,
    kernel::{Precision, TILE},
    ndarray::Array1,
};

use self::{
    attempt::{Attempt, Candidate, Standing},
    descent::Chains,
    engine::Engine,
    likelihood::{Likelihood, QUICK},
};
use super::{
    reliability::circuit::Revealed,
    tuning::fit::descent::{BASE_GAIN, TANH_UNITS},
};
use crate::{Dataset, Result, Run, Trial};

/// A gain at which every chain is a step, and whose square `f32` holds with room to spare.
const MAX_GAIN: f64 = 1e6;

/// One run on the first response bit of `circuit`. It gives the weights of each chain.
pub(super) fn fit(
    circuit: &Circuit,
    data: &Dataset,
    start: Option<&DelayPuf>,
    run: &mut Run<'_>,
) -> Result<Trial<Vec<Vec<f64>>>> {
    let attempt = Attempt::new(circuit, data, run)?;
    Ok(trial(match start {
        None => attempt.search(),
        Some(model) => attempt.resume(chains_of(model, BASE_GAIN)),
    }))
}

/// One run that starts from revealed chains. With none, it ends at once, because it would only repeat a run of LR.
pub(super) fn fit_from_revealed(
    circuit: &Circuit,
    data: &Dataset,
    revealed: Vec<Revealed>,
    run: &mut Run<'_>,
) -> Result<Trial<Vec<Vec<f64>>>> {
    let mut attempt = Attempt::new(circuit, data, run)?;
    if revealed.iter().all(|group| group.weights.is_empty()) {
        return Ok(Trial { model: in_model_units(&attempt.descent.chains), complete: false });
    }
    attempt.place(&revealed);
    Ok(trial(attempt.search()))
}

/// The weights of `model` after the finishing stage.
pub(super) fn finish(circuit: &Circuit, data: &Dataset, model: &DelayPuf, run: &mut Run<'_>) -> Result<Vec<Vec<f64>>> {
    Ok(in_model_units(&Attempt::new(circuit, data, run)?.finish(chains_of(model, BASE_GAIN), data.all())))
}

/// The expected value of `1 - 2 · response` under `model`, for the first response bit.
pub(crate) fn expectation(circuit: &Circuit, model: &DelayPuf, challenges: &Challenges) -> Result<Array1<f32>> {
    let mut engine = Engine::new(Arc::new(Likelihood::new(circuit, QUICK)?));
    engine.set_weights(&chains_of(model, 0.0), Precision::Fine);
    let tiles = challenges.words().chunks(TILE * challenges.width());
    Ok(tiles.flat_map(|rows| engine.expect(rows, Mapping::default()).0).take(challenges.len()).collect())
}

fn trial(best: Candidate) -> Trial<Vec<Vec<f64>>> {
    Trial { model: in_model_units(&best.chains), complete: best.standing > Standing::Partial }
}

/// The weights of a model in the learner's units, each chain with at least `least_gain`.
fn chains_of(model: &DelayPuf, least_gain: f32) -> Chains {
    let chain = |weights: &Vec<f64>| {
        let norm = weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
        if norm == 0.0 {
            return (1..=weights.len()).map(|place| if place == weights.len() { least_gain } else { 0.0 }).collect();
        }
        let gain = (norm / TANH_UNITS).clamp(least_gain.into(), MAX_GAIN);
        weights.iter().map(|weight| (weight / norm * gain) as f32).collect()
    };
    model.chains().iter().map(chain).collect()
}

fn in_model_units(chains: &Chains) -> Vec<Vec<f64>> {
    chains.iter().map(|chain| chain.iter().map(|&weight| f64::from(weight) * TANH_UNITS).collect()).collect()
}
