//! One cycle of training. The step size rises, holds, and then falls to zero along a cosine.
//!
//! The network finds its chains while the steps are large, by a noisy search that weight decay keeps from freezing. So
//! most of a cycle holds the step size, and the fall only settles what was found.

use std::{f32::consts::PI, time::Instant};

use puf_core::{
    kernel::{Precision, TILE},
    seed::Rng,
};
use rand::seq::SliceRandom;

use super::{NetworkModel, adam::Adam, layer::Layer, pass::Pass};
use crate::{FULL_WEIGHT, Result, Run, Samples, lr::weights::gain};

/// The tiles of one step. Fewer fit no better for the same time, since each step has a fixed cost.
const BATCH_TILES: usize = 4;

/// The steps over which the step size rises, while Adam's running means are still poor.
const WARM_UP_STEPS: usize = 50;

/// How often a cycle measures its model on the validation set.
const CHECKS: usize = 16;

/// A check uses at most this many samples, which measure an accuracy to half a point or better.
const CHECK_SAMPLES: usize = 1 << 13;

/// Below this gain, the kernel's coarse rounding is small beside the width of a unit's switch.
const COARSE_GAIN: f32 = 2.0;

/// The challenge length for which the step sizes were chosen.
const USUAL_BITS: f32 = 64.0;

/// The settings of one cycle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Cycle {
    /// The samples to process.
    pub samples: usize,
    /// The largest step size.
    pub step: f32,
    /// The share of the cycle for which the step size holds.
    pub hold: f32,
    /// The share of the cycle, at its start, for which the first layer stays as it is.
    pub frozen: f32,
    /// The weight decay of the first layer, for each unit of step size. It bounds how sharp a unit becomes.
    pub first_decay: f32,
    /// The same for the other layers.
    pub decay: f32,
}

impl Cycle {
    /// The step size once `progress` of the cycle, from 0 to 1, has passed.
    fn step_size(&self, progress: f32, steps_taken: usize) -> f32 {
        let warmed = ((steps_taken + 1) as f32 / WARM_UP_STEPS as f32).min(1.0);
        let cooled = ((progress - self.hold) / (1.0 - self.hold)).clamp(0.0, 1.0);
        self.step * warmed * 0.5 * (1.0 + (PI * cooled).cos())
    }
}

/// How well a model fits some samples.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fit {
    /// The weighted share of right answers.
    pub accuracy: f64,
    /// The weighted mean of `(r - E)²`. It ranks models with less noise than accuracy does, and unlike the likelihood it
    /// is not ruled by a few confident errors.
    pub squared_error: f64,
}

/// A network in training.
pub(super) struct Trainer {
    model: NetworkModel,
    pass: Pass,
    gradients: Vec<Layer>,
    optimisers: Vec<Adam>,
    /// The tiles that this epoch has yet to visit.
    unvisited: Vec<usize>,
    rng: Rng,
}

impl Trainer {
    pub fn new(model: NetworkModel, rng: Rng) -> Self {
        Self {
            pass: Pass::new(&model),
            gradients: model.layers.iter().map(|layer| Layer::zeros(layer.units(), layer.inputs)).collect(),
            optimisers: model.layers.iter().map(Adam::new).collect(),
            unvisited: Vec::new(),
            model,
            rng,
        }
    }

    /// Runs `cycle`, or a shorter one if the budget would cut it off, and gives the model that did best on `validation`.
    /// The starting model is among those.
    pub fn train(
        mut self,
        train: &Samples,
        validation: &Samples,
        cycle: Cycle,
        run: &mut Run<'_>,
    ) -> Result<(NetworkModel, Fit)> {
        let since = (Instant::now(), run.spent());
        let batch_tiles = BATCH_TILES.min(train.tiles());
        let steps = cycle.samples.div_ceil((batch_tiles * TILE).min(train.len()));
        let mut best = (self.model.clone(), self.fit(validation, run)?);
        for step in 0..steps {
            if run.is_over() || run.reached(best.1.accuracy) {
                break;
            }
            let samples = self.add_gradient(train, batch_tiles)?;
            run.spend(samples);
            let progress = (step as f32 / steps as f32).max(run.budget_used(since) as f32);
            self.step(&cycle, cycle.step_size(progress, step), progress < cycle.frozen);

            let is_check = (steps - 1 - step).is_multiple_of(steps.div_ceil(CHECKS));
            if is_check || run.is_over() {
                let fit = self.fit(validation, run)?;
                if fit.squared_error < best.1.squared_error || run.reached(fit.accuracy) {
                    best = (self.model.clone(), fit);
                }
            }
        }
        Ok(best)
    }

    /// Adds the gradient of the next `tiles` tiles, and gives the number of samples in them.
    fn add_gradient(&mut self, train: &Samples, tiles: usize) -> Result<usize> {
        let precision =
            |weights: &[f32]| if gain(weights) < COARSE_GAIN { Precision::Coarse } else { Precision::Medium };
        self.pass.set_weights(&self.model, precision);
        if self.unvisited.len() < tiles {
            self.unvisited = (0..train.tiles()).collect();
            self.unvisited.shuffle(&mut self.rng);
        }
        let mut samples = 0;
        for index in self.unvisited.drain(self.unvisited.len() - tiles..) {
            let tile = train.slice(index * TILE..(index + 1) * TILE);
            self.pass.forward(&self.model, &tile.challenges()?)?;
            self.pass.backward(&self.model, tile.labels(), &mut self.gradients);
            samples += tile.len();
        }
        self.pass.drain_first_layer(&mut self.gradients[0]);
        Ok(samples)
    }

    fn step(&mut self, cycle: &Cycle, size: f32, is_frozen: bool) {
        // Adam moves every weight by the step size, so a longer chain would turn further in each step.
        let for_length = (USUAL_BITS / self.model.challenge_bits as f32).sqrt().min(1.0);
        let first = (if is_frozen { 0.0 } else { size * for_length }, cycle.first_decay / for_length);
        let layers = self.model.layers.iter_mut().zip(&mut self.gradients);
        for (index, ((layer, gradient), optimiser)) in layers.zip(&mut self.optimisers).enumerate() {
            let (size, decay) = if index == 0 { first } else { (size, cycle.decay) };
            optimiser.step(layer, gradient, size, decay);
        }
    }

    /// Measures the model on the first of `samples`.
    pub fn fit(&mut self, samples: &Samples, run: &mut Run<'_>) -> Result<Fit> {
        let samples = samples.slice(0..CHECK_SAMPLES);
        self.pass.set_weights(&self.model, |_| Precision::Fine);
        let (mut total, mut right, mut squares) = (0.0, 0.0, 0.0);
        for index in 0..samples.tiles() {
            let tile = samples.slice(index * TILE..(index + 1) * TILE);
            self.pass.forward(&self.model, &tile.challenges()?)?;
            for (&label, &expected) in tile.labels().iter().zip(&self.pass.expected.0) {
                let weight = f64::from(label).abs() / f64::from(FULL_WEIGHT);
                total += weight;
                right += if (label < 0) == (expected < 0.0) { weight } else { 0.0 };
                squares += weight * (f64::from(label.signum()) - f64::from(expected)).powi(2);
            }
        }
        run.spend(samples.len());
        let total = total.max(f64::MIN_POSITIVE);
        Ok(Fit { accuracy: right / total, squared_error: squares / total })
    }
}
