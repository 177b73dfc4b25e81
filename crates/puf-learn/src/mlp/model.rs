//! A trained network, as plain numbers.

use std::fmt;

use puf_core::{Bits, Challenges, Error, MAX_STAGES, Puf, Responses, Result, ndarray::Array1, seed};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Activation,
    fused::COLUMNS,
    network::{BLOCK, Network},
};
use crate::SoftPuf;

/// The challenges that a thread predicts at a time: at most whole blocks, and always whole words of responses.
const MAX_CHUNK: usize = 4 * BLOCK;
const CHUNK_STEP: usize = 4 * COLUMNS;
const _: () = assert!(MAX_CHUNK.is_multiple_of(CHUNK_STEP) && CHUNK_STEP.is_multiple_of(64));

/// All of a network but its weights.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Shape {
    pub challenge_bits: usize,
    pub hidden: Vec<usize>,
    pub activation: Activation,
}

impl Shape {
    pub fn check(&self) -> Result<()> {
        Error::check_range("the number of challenge bits", self.challenge_bits, 1..=MAX_STAGES + 1)?;
        Error::check_range("the number of hidden layers", self.hidden.len(), 1..=16)?;
        for &units in &self.hidden {
            Error::check_range("the size of a hidden layer", units, 1..=4096)?;
        }
        // At this size a block takes a tenth of a second, and the model still fits in a model file.
        Error::check_range("the number of weights in the network", self.weights(), 1..=5_000_000).map(drop)
    }

    /// Each layer's matrix has a row for each unit, with a column for each input and a last one for the bias.
    pub fn matrices(&self) -> impl Iterator<Item = [usize; 2]> {
        let inputs = [&self.challenge_bits].into_iter().chain(&self.hidden);
        self.hidden.iter().chain(&[1]).zip(inputs).map(|(&units, inputs)| [units, inputs + 1])
    }

    pub fn weights(&self) -> usize {
        self.matrices().map(|[rows, columns]| rows * columns).sum()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hidden: Vec<_> = self.hidden.iter().map(usize::to_string).collect();
        write!(f, "a {} {} network on {} challenge bits", hidden.join("-"), self.activation, self.challenge_bits)
    }
}

/// What [`crate::Mlp`] learns. It predicts on the CPU, wherever it was trained.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct MlpModel {
    pub(super) shape: Shape,
    /// The matrices of the layers, one after another and row by row.
    pub(super) weights: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    shape: Shape,
    weights: Vec<f32>,
}

impl TryFrom<Unchecked> for MlpModel {
    type Error = Error;

    fn try_from(Unchecked { shape, weights }: Unchecked) -> Result<Self> {
        shape.check()?;
        Error::check_equal("weights of the network", shape.weights(), weights.len())?;
        for &weight in &weights {
            Error::check_range("a weight", weight, -1e9..=1e9)?;
        }
        Ok(Self { shape, weights })
    }
}

impl MlpModel {
    /// Glorot-uniform weights and zero biases, from a generator of our own because burn's is shared by the process.
    pub(super) fn random(shape: Shape, seed: u64) -> Self {
        let (mut rng, mut weights) = (seed::rng(seed, &[seed::label("weights")]), Vec::new());
        for (layer, [units, columns]) in shape.matrices().enumerate() {
            // A first layer that starts small has less to unlearn before it lines up with the chains.
            let limit = (6.0 / (units + columns - 1) as f32).sqrt() * if layer == 0 { 0.3 } else { 1.0 };
            for _ in 0..units {
                weights.extend((1..columns).map(|_| rng.random_range(-limit..limit)).chain([0.0]));
            }
        }
        Self { shape, weights }
    }

    /// The units of each hidden layer.
    pub fn hidden(&self) -> &[usize] {
        &self.shape.hidden
    }

    /// The activation of the hidden layers.
    pub fn activation(&self) -> Activation {
        self.shape.activation
    }

    /// Fills `results`, each of which stands for `rows_each` challenges, from the expectations of each chunk.
    fn predict<T: Send>(
        &self,
        challenges: &Challenges,
        results: &mut [T],
        rows_each: usize,
        store: impl Fn(&[f32], &mut [T]) + Sync,
    ) -> Result<()> {
        self.check(challenges)?;
        let network = Network::on_cpu(self);
        let share = challenges.len().div_ceil(rayon::current_num_threads());
        let rows = share.next_multiple_of(CHUNK_STEP).clamp(CHUNK_STEP, MAX_CHUNK);
        results.par_chunks_mut(rows / rows_each).enumerate().for_each(|(chunk, results)| {
            store(&network.expectations(&challenges.slice(chunk * rows..(chunk + 1) * rows)), results);
        });
        Ok(())
    }
}

impl Puf for MlpModel {
    fn challenge_bits(&self) -> usize {
        self.shape.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        let mut words = vec![0u64; challenges.len().div_ceil(64)];
        self.predict(challenges, &mut words, 64, |expectations, words| {
            for (word, expectations) in words.iter_mut().zip(expectations.chunks(64)) {
                *word = expectations.iter().rfold(0, |word, &expectation| word << 1 | u64::from(expectation < 0.0));
            }
        })?;
        let mut bits = Bits::from_vec(words);
        bits.truncate(challenges.len());
        Ok(bits.into())
    }
}

impl SoftPuf for MlpModel {
    fn expectation(&self, challenges: &Challenges) -> crate::Result<Array1<f32>> {
        let mut all = vec![0.0; challenges.len()];
        self.predict(challenges, &mut all, 1, |expectations, all| all.copy_from_slice(expectations))?;
        Ok(all.into())
    }
}
