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
    weights::{Weights, dot},
};
use crate::{Run, Samples};

/// The gain at which chains are searched for, and below which they never fall.
pub(crate) const BASE_GAIN: f32 = 0.48;

/// How fast a descent moves.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    /// The samples over which noise alone would turn a chain at the base gain by about a right angle. It is the inverse
    /// of a temperature: a longer memory hears a fainter signal, and moves more slowly.
    pub memory: f32,
    /// The most gain that a chain may reach. A wider bump always covers more, so with that objective it is the gain.
    pub max_gain: f32,
    pub objective: Objective,
}

/// A model on its way up the likelihood.
#[derive(Debug, Clone)]
pub(crate) struct Descent {
    pub weights: Weights,
    pub rng: Rng,
    engine: Engine,
    gradients: Vec<Vec<f32>>,
    /// For each chain, the running mean square of the gradient across its direction and along it.
    scales: Vec<[f32; 2]>,
    epochs: Epochs,
    /// The chain and index of each weight that is held at zero.
    idle: Vec<(usize, usize)>,
}

impl Descent {
    pub fn new(weights: Weights, rng: Rng) -> Self {
        Self {
            engine: Engine::new(weights.design, weights.stages),
            gradients: weights.chains.iter().map(|chain| vec![0.0; chain.len()]).collect(),
            scales: vec![[0.0; 2]; weights.chains.len()],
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
        /// The samples between looks at the clock.
        const STINT: usize = 1 << 17;
        if self.epochs.order.len() != samples.tiles() {
            self.idle = self.weights.fold_stuck_stages(&samples.stuck_bits());
        }
        // Batches are as large as they can be while a step stays a small turn, since each step has a fixed cost.
        let most = if pace.memory > 1e7 { 256 } else { 32 };
        let tiles = ((pace.memory / (20 * TILE) as f32) as usize).clamp(1, most.min(samples.tiles()));
        let turn = (2.0 * (tiles * TILE).min(samples.len()) as f32 / pace.memory).sqrt().min(0.5);
        let (mut steps, precision) = ((count as usize).div_ceil(tiles * TILE), self.precision());
        let least_gain = if matches!(pace.objective, Objective::Bump) { pace.max_gain } else { BASE_GAIN };
        while steps > 0 && !run.is_over() {
            let stint = steps.min(STINT.div_ceil(tiles * TILE));
            for _ in 0..stint {
                self.engine.set_weights(&self.weights.chains, precision);
                let batch = self.epochs.next_batch(samples.tiles(), tiles, &mut self.rng);
                self.engine.add_gradient(samples, batch, pace.objective, &mut self.gradients);
                self.idle.iter().for_each(|&(chain, index)| self.gradients[chain][index] = 0.0);
                self.step(turn, least_gain, pace.max_gain);
            }
            run.spend(stint * (tiles * TILE).min(samples.len()));
            steps -= stint;
        }
    }

    fn precision(&self) -> Precision {
        precision_for(self.weights.gains().fold(0.0, f32::max))
    }

    fn step(&mut self, turn: f32, least_gain: f32, max_gain: f32) {
        with_simd!(_ => for ((weights, gradient), scales) in self.weights.chains.iter_mut().zip(&mut self.gradients).zip(&mut self.scales) {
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
        ..2.0 => Precision::Coarse,
        ..30.0 => Precision::Medium,
        _ => Precision::Fine,
    }
}

/// Turns one chain along its gradient, moves its gain within `gains`, and clears the gradient.
#[inline(always)]
pub(crate) fn step(
    weights: &mut [f32],
    gradient: &mut [f32],
    scales: &mut [f32; 2],
    turn: f32,
    gains: RangeInclusive<f32>,
) {
    let (square, outward, total) = (dot(weights, weights), dot(weights, gradient), dot(gradient, gradient));
    let (gain, along) = (square.sqrt(), outward / square);
    let (radial, across) = (along * gain, (total - along * outward).max(0.0));
    for (scale, sample) in scales.iter_mut().zip([across, radial * radial]) {
        *scale = if *scale == 0.0 { sample } else { *scale + 0.1 * (sample - *scale) };
    }
    // Rounding leaves a little of the whole gradient across the direction, which must not be blown up.
    let rate = turn * BASE_GAIN.min(gain) / ((scales[0] + 1e-6 * total).sqrt() + 1e-15);
    let wanted = gain * (1.0 + GAIN_RATE * turn * radial / (scales[1].sqrt() + 1e-15));
    let resize = wanted.min(*gains.end()).max(*gains.start()) / (square + rate * rate * across).sqrt();
    let (keep, rate) = (resize * (1.0 - rate * along), resize * rate);
    for (weight, gradient) in weights.iter_mut().zip(gradient) {
        *weight = keep * *weight + rate * std::mem::take(gradient);
    }
}

/// The relative change of a gain in one step, for each unit of turn.
const GAIN_RATE: f32 = 0.25;
