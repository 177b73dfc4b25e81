//! Stochastic gradient ascent on the chains of a circuit.

use puf_core::{
    kernel::{Precision, TILE},
    seed::Rng,
    with_simd,
};
use rand::seq::SliceRandom;

use super::engine::{Engine, Fit};
use crate::{
    Run, Samples,
    lr::{descent::BASE_GAIN, weights::dot},
};

#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    pub memory: f32,
    pub least_gain: f32,
    pub max_gain: f32,
    pub shrink: f32,
}

pub(super) struct Descent {
    pub chains: Vec<Vec<f32>>,
    pub rng: Rng,
    pub engine: Engine,
    pub frozen: Vec<bool>,
    pub floors: Vec<f32>,
    gradients: Vec<Vec<f32>>,
    scales: Vec<[f32; 2]>,
    order: Vec<u32>,
    left: usize,
}

impl Descent {
    pub fn new(engine: Engine, chains: Vec<Vec<f32>>, rng: Rng) -> Self {
        Self {
            engine,
            gradients: chains.iter().map(|chain| vec![0.0; chain.len()]).collect(),
            scales: vec![[0.0; 2]; chains.len()],
            frozen: vec![false; chains.len()],
            floors: vec![0.0; chains.len()],
            order: Vec::new(),
            left: 0,
            chains,
            rng,
        }
    }

    pub fn restart(&mut self, chains: &[Vec<f32>]) {
        self.chains = chains.to_vec();
        self.scales.fill([0.0; 2]);
        self.frozen.fill(false);
        self.floors.fill(0.0);
    }

    pub fn fit(&mut self, samples: &Samples, run: &mut Run<'_>) -> Fit {
        self.engine.set_weights(&self.chains, Precision::Medium);
        run.spend(samples.len());
        self.engine.fit(samples)
    }

    pub fn advance(&mut self, samples: &Samples, pace: Pace, count: f32, run: &mut Run<'_>) {
        if self.order.len() != samples.tiles() {
            (self.order, self.left) = ((0..samples.tiles() as u32).collect(), 0);
        }
        let tiles = ((pace.memory / (super::knob!("STEPS", 20.0) * TILE as f32)) as usize).clamp(1, self.order.len().min(32));
        let batch = (tiles * TILE).min(samples.len());
        let turn = (2.0 * batch as f32 / pace.memory).sqrt().min(0.5);
        for _ in 0..(count as usize).div_ceil(tiles * TILE) {
            if run.is_over() {
                return;
            }
            if self.left < tiles {
                self.order.shuffle(&mut self.rng);
                self.left = self.order.len();
            }
            self.left -= tiles;
            self.engine.set_weights(&self.chains, Precision::Coarse);
            self.engine.add_gradient(samples, &self.order[self.left..][..tiles], pace.shrink, &mut self.gradients);
            self.step(turn, pace.least_gain, pace.max_gain);
            run.spend(batch);
        }
    }

    fn step(&mut self, turn: f32, least_gain: f32, max_gain: f32) {
        let gain_rate = super::knob!("GRATE", 0.25);
        with_simd!(_ => for ((((weights, gradient), scales), frozen), floor) in self.chains.iter_mut().zip(&mut self.gradients).zip(&mut self.scales).zip(&self.frozen).zip(&self.floors) {
            if *frozen { gradient.fill(0.0); continue; }
            let (square, outward, total) = (dot(weights, weights), dot(weights, gradient), dot(gradient, gradient));
            let (gain, along) = (square.sqrt(), outward / square);
            let (radial, across) = (along * gain, (total - along * outward).max(0.0));
            for (scale, sample) in scales.iter_mut().zip([across, radial * radial]) {
                *scale = if *scale == 0.0 { sample } else { *scale + 0.1 * (sample - *scale) };
            }
            let rate = turn * BASE_GAIN.min(gain) / ((scales[0] + 1e-6 * total).sqrt() + 1e-15);
            let wanted = gain * (1.0 + gain_rate * turn * radial / (scales[1].sqrt() + 1e-15));
            let resize = wanted.min(max_gain).max(least_gain).max(*floor) / (square + rate * rate * across).sqrt();
            let (keep, rate) = (resize * (1.0 - rate * along), resize * rate);
            for (weight, gradient) in weights.iter_mut().zip(gradient) {
                *weight = keep * *weight + rate * std::mem::take(gradient);
            }
        })
    }
}
