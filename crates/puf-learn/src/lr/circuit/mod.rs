//! Logistic regression on any circuit.

mod attempt;
mod descent;
mod engine;
mod forks;
mod likelihood;
mod parts;
mod tape;

use std::sync::Arc;

use puf_core::{
    Challenges, Circuit, DelayPuf, Mapping,
    kernel::{Precision, TILE},
    ndarray::Array1,
};

use self::{attempt::Attempt, engine::Engine, likelihood::Likelihood};
use crate::{Dataset, Result, Run, Trial};

macro_rules! knob {
    ($name:literal, $default:expr) => {{
        static V: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| std::env::var($name).map_or($default, |v| v.parse().unwrap()));
        *V
    }};
}
use knob;

const TANH_UNITS: f64 = 1.9;

fn chains_of(model: &DelayPuf) -> Vec<Vec<f32>> {
    model.chains().iter().map(|chain| chain.iter().map(|weight| (weight / TANH_UNITS) as f32).collect()).collect()
}

fn in_model_units(chains: &[Vec<f32>]) -> Vec<Vec<f64>> {
    chains.iter().map(|chain| chain.iter().map(|&weight| f64::from(weight) * TANH_UNITS).collect()).collect()
}

pub(super) fn fit_once(circuit: &Circuit, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<Vec<Vec<f64>>>> {
    let attempt = Attempt::new(Arc::new(Likelihood::new(circuit)?), data, run);
    let best = match start {
        None => attempt.fresh(),
        Some(model) => attempt.resume(&chains_of(model)),
    };
    Ok(Trial { model: in_model_units(&best.chains), complete: best.complete })
}

pub(super) fn finish(circuit: &Circuit, data: &Dataset, model: &DelayPuf, run: &mut Run<'_>) -> Result<Vec<Vec<f64>>> {
    let attempt = Attempt::new(Arc::new(Likelihood::new(circuit)?), data, run);
    Ok(in_model_units(&attempt.finish(&chains_of(model), data.all())))
}

pub(crate) fn expectation(circuit: &Circuit, model: &DelayPuf, challenges: &Challenges) -> Result<Array1<f32>> {
    let mut engine = Engine::new(Arc::new(Likelihood::new(circuit)?));
    engine.set_weights(&chains_of(model), Precision::Fine);
    let tiles = challenges.words().chunks(TILE * challenges.width());
    Ok(tiles.flat_map(|rows| engine.expect(rows, Mapping::default()).0).take(challenges.len()).collect())
}
