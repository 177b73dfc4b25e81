//! Stochastic gradient ascent, with each chain's direction and gain stepped apart.
//!
//! A chain's *gain* is the norm of its weights: how sharply it switches. Its direction moves by steps of a set length
//! along the gradient, so the noise in the gradient acts as a temperature. Features are all ±1 and nearly independent,
//! so one scale for each chain does the job that Adam's scale for each weight would.

use std::ops::RangeInclusive;

use puf_core::{
    Design,
    kernel::{Precision, TILE},
    seed::Rng,
    with_simd,
};
use rand::seq::SliceRandom;

use super::{
    engine::{Engine, Fit},
    likelihood::Objective,
    tuning::fit::descent::*,
    weights::{Weights, dot},
};
use crate::{Run, Samples};

/// How fast a descent moves.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    /// The samples over which noise alone would turn a chain at the base gain by about a right angle. A higher one
    /// detects a fainter signal, and moves more slowly.
    pub inverse_temperature: f32,
    /// The most gain that a chain may reach. A wider bump always covers more, so with that objective it is the gain.
    pub max_gain: f32,
    pub objective: Objective,
}

/// The running mean squares of one chain's gradient, across its direction and along it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scales {
    across: f32,
    along: f32,
}

/// A model on its way up the likelihood.
#[derive(Debug, Clone)]
pub(crate) struct Descent {
    pub weights: Weights,
    pub rng: Rng,
    engine: Engine,
    gradients: Vec<Vec<f32>>,
    scales: Vec<Scales>,
    epochs: Epochs,
    /// The chain and index of each weight that is held at zero.
    idle: Vec<(usize, usize)>,
}

impl Descent {
    pub fn new(weights: Weights, rng: Rng) -> Self {
        Self {
            engine: Engine::new(weights.design, weights.stages),
            gradients: weights.chains.iter().map(|chain| vec![0.0; chain.len()]).collect(),
            scales: vec![Scales::default(); weights.chains.len()],
            epochs: Epochs::default(),
            idle: Vec::new(),
            weights,
            rng,
        }
    }

    pub fn design(&self) -> Design {
        self.weights.design
    }

    /// Measures the model on `samples`.
    pub fn fit(&mut self, samples: &Samples, run: &mut Run<'_>) -> Fit {
        self.engine.set_weights(&self.weights.chains, self.precision().max(Precision::Medium));
        run.spend(samples.len());
        self.engine.fit(samples)
    }

    /// Steps through about `count` samples, or until the run is over.
    pub fn advance(&mut self, samples: &Samples, pace: Pace, count: f32, run: &mut Run<'_>) {
        if self.epochs.order.len() != samples.tiles() {
            self.idle = self.weights.fold_stuck_stages(&samples.stuck_bits());
        }
        let Pace { inverse_temperature, max_gain, objective } = pace;
        let most_tiles = if inverse_temperature > LONG_RUN { MOST_SHARED_BATCH_TILES } else { MOST_BATCH_TILES };
        let wanted_tiles = (inverse_temperature / (STEPS_PER_INVERSE_TEMPERATURE * TILE) as f32) as usize;
        let tiles = wanted_tiles.clamp(1, most_tiles.min(samples.tiles()));
        let batch = (tiles * TILE).min(samples.len());
        // Random turns add up in squares.
        let turn = (2.0 * batch as f32 / inverse_temperature).sqrt().min(MOST_TURN);
        let least_gain = if matches!(objective, Objective::Bump) { max_gain } else { BASE_GAIN };
        let precision = self.precision();

        let mut steps_left = (count as usize).div_ceil(tiles * TILE);
        while steps_left > 0 && !run.is_over() {
            let steps = steps_left.min(SAMPLES_BETWEEN_POLLS.div_ceil(tiles * TILE));
            for _ in 0..steps {
                self.engine.set_weights(&self.weights.chains, precision);
                self.add_gradient(samples, tiles, objective);
                self.step(turn, least_gain, max_gain);
            }
            run.spend(steps * batch);
            steps_left -= steps;
        }
    }

    /// Adds the gradient over the next `tiles` tiles.
    fn add_gradient(&mut self, samples: &Samples, tiles: usize, objective: Objective) {
        let batch = self.epochs.next_batch(samples.tiles(), tiles, &mut self.rng);
        self.engine.add_gradient(samples, batch, objective, &mut self.gradients);
        for &(chain, index) in &self.idle {
            self.gradients[chain][index] = 0.0;
        }
    }

    /// The least precision whose error is small beside the width of the sharpest chain's switch.
    fn precision(&self) -> Precision {
        precision_for(self.weights.gains().fold(0.0, f32::max))
    }

    fn step(&mut self, turn: f32, least_gain: f32, max_gain: f32) {
        let chains = self.weights.chains.iter_mut().zip(&mut self.gradients).zip(&mut self.scales);
        with_simd!(_ => for ((weights, gradient), scales) in chains {
            step(weights, gradient, scales, turn, least_gain..=max_gain);
        })
    }
}

/// Tiles in a new random order for each pass over the samples.
#[derive(Debug, Clone, Default)]
pub(crate) struct Epochs {
    order: Vec<u32>,
    /// The tiles that this pass has yet to visit.
    left: usize,
}

impl Epochs {
    /// The next `count` of `tiles` tiles.
    pub fn next_batch(&mut self, tiles: usize, count: usize, rng: &mut Rng) -> &[u32] {
        if self.order.len() != tiles {
            *self = Self { order: (0..tiles as u32).collect(), left: 0 };
        }
        if self.left < count {
            self.order.shuffle(rng);
            self.left = tiles;
        }
        self.left -= count;
        &self.order[self.left..][..count]
    }
}

/// The least precision whose error is small beside the width of the switch of a chain with this gain.
pub(crate) fn precision_for(gain: f32) -> Precision {
    match gain {
        ..MOST_COARSE_GAIN => Precision::Coarse,
        ..MOST_MEDIUM_GAIN => Precision::Medium,
        _ => Precision::Fine,
    }
}

/// Turns one chain along its gradient, changes its gain within `gains`, and clears the gradient.
#[inline(always)]
pub(crate) fn step(
    weights: &mut [f32],
    gradient: &mut [f32],
    scales: &mut Scales,
    turn: f32,
    gains: RangeInclusive<f32>,
) {
    /// Keeps a chain with no gradient from dividing by zero.
    const TINY: f32 = 1e-15;
    let gain_squared = dot(weights, weights);
    let gain = gain_squared.sqrt();
    let outward = dot(weights, gradient);
    let total_squared = dot(gradient, gradient);
    // The gradient is `projection · weights`, which has the length `along`, and a part across them.
    let projection = outward / gain_squared;
    let along = projection * gain;
    let across_squared = (total_squared - projection * outward).max(0.0);
    update_mean(&mut scales.across, across_squared);
    update_mean(&mut scales.along, along * along);

    let rate = turn * BASE_GAIN.min(gain) / ((scales.across + ROUNDING * total_squared).sqrt() + TINY);
    let wanted_gain = gain * (1.0 + GAIN_RATE * turn * along / (scales.along.sqrt() + TINY));
    let turned_gain = (gain_squared + rate * rate * across_squared).sqrt();
    let resize = wanted_gain.min(*gains.end()).max(*gains.start()) / turned_gain;
    let of_weights = resize * (1.0 - rate * projection);
    let of_gradient = resize * rate;
    for (weight, gradient) in weights.iter_mut().zip(gradient) {
        *weight = of_weights * *weight + of_gradient * std::mem::take(gradient);
    }
}

/// Moves a running mean towards its `latest` term. The first term sets it.
#[inline(always)]
fn update_mean(mean: &mut f32, latest: f32) {
    *mean = if *mean == 0.0 { latest } else { *mean + SCALE_RATE * (latest - *mean) };
}
