//! Stochastic gradient ascent on the chains of a circuit, with the steps of the descent for XOR PUFs.

use puf_core::{
    kernel::{Precision, TILE},
    seed::Rng,
    with_simd,
};

use super::engine::Engine;
use crate::{
    Run, Samples,
    lr::{
        descent::{Epochs, Scales, step},
        engine::Fit,
        tuning::fit::descent::*,
        weights::randomise,
    },
};

/// The weights of each chain, with the bias last.
pub(super) type Chains = Vec<Vec<f32>>;

/// How a descent moves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pace {
    /// The samples over which noise alone would turn a chain by about a right angle.
    pub inverse_temperature: f32,
    /// The least norm of a chain's weights.
    pub least_gain: f32,
    /// The most.
    pub max_gain: f32,
    /// The `trust` of the objective, `log(1 + trust · r · E)`.
    pub trust: f32,
}

impl Pace {
    pub fn new(inverse_temperature: f32, max_gain: f32) -> Self {
        Self { inverse_temperature, least_gain: BASE_GAIN, max_gain, trust: TRUST }
    }
}

/// What a descent may do with one chain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Hold {
    /// It moves, with a gain within those of the pace.
    Free,
    /// It turns, and has this gain.
    AtGain(f32),
    /// It stays as it is.
    Frozen,
}

/// A model on its way up the likelihood.
pub(super) struct Descent {
    pub chains: Chains,
    pub holds: Vec<Hold>,
    pub rng: Rng,
    engine: Engine,
    gradients: Chains,
    scales: Vec<Scales>,
    epochs: Epochs,
}

impl Descent {
    /// A descent from random weights.
    pub fn new(engine: Engine, mut rng: Rng) -> Self {
        let circuit = &engine.likelihood.circuit;
        let gradients: Chains = (0..circuit.chains()).map(|chain| vec![0.0; circuit.stages(chain) + 1]).collect();
        let mut chains = gradients.clone();
        chains.iter_mut().for_each(|chain| randomise(chain, &mut rng));
        Self {
            holds: vec![Hold::Free; chains.len()],
            scales: vec![Scales::default(); chains.len()],
            epochs: Epochs::default(),
            chains,
            rng,
            engine,
            gradients,
        }
    }

    /// Goes on from other weights, all of them free.
    pub fn restart(&mut self, chains: Chains) {
        self.chains = chains;
        self.scales.fill(Scales::default());
        self.holds.fill(Hold::Free);
    }

    /// Measures the model on `samples`.
    pub fn fit(&mut self, samples: &Samples, run: &mut Run<'_>) -> Fit {
        self.engine.set_weights(&self.chains, Precision::Medium);
        run.spend(samples.len());
        self.engine.fit(samples)
    }

    /// Takes each of `patches`, a list of chains, from `other` if that raises the correlation with `samples`.
    pub fn take_better(&mut self, other: &Chains, patches: &[Vec<usize>], samples: &Samples, run: &mut Run<'_>) {
        let mut best = self.fit(samples, run).correlation;
        for patch in patches {
            if run.is_over() {
                return;
            }
            let before = self.chains.clone();
            patch.iter().for_each(|&chain| self.chains[chain].clone_from(&other[chain]));
            match self.fit(samples, run).correlation {
                better if better > best => best = better,
                _ => self.chains = before,
            }
        }
    }

    /// Steps through about `count` samples, or until the run is over.
    pub fn advance(&mut self, samples: &Samples, pace: Pace, count: f32, run: &mut Run<'_>) {
        let tiles = (pace.inverse_temperature as usize / (STEPS_PER_INVERSE_TEMPERATURE * TILE))
            .clamp(1, samples.tiles().min(MOST_BATCH_TILES));
        let batch = (tiles * TILE).min(samples.len());
        let turn = (2.0 * batch as f32 / pace.inverse_temperature).sqrt().min(MOST_TURN);
        for _ in 0..(count as usize).div_ceil(tiles * TILE) {
            if run.is_over() {
                return;
            }
            self.engine.set_weights(&self.chains, Precision::Coarse);
            let tiles = self.epochs.next_batch(samples.tiles(), tiles, &mut self.rng);
            self.engine.add_gradient(samples, tiles, pace.trust, &mut self.gradients);
            with_simd!(_ => for (chain, hold) in self.holds.iter().enumerate() {
                let (weights, gradient, scales) = (&mut self.chains[chain], &mut self.gradients[chain], &mut self.scales[chain]);
                match *hold {
                    Hold::Free => step(weights, gradient, scales, turn, pace.least_gain..=pace.max_gain),
                    Hold::AtGain(gain) => step(weights, gradient, scales, turn, gain..=gain),
                    Hold::Frozen => gradient.fill(0.0),
                }
            });
            run.spend(batch);
        }
    }
}
