//! The weights of one layer.

use puf_core::seed::Rng;
use rand_distr::{Distribution, StandardNormal};

/// A row for each unit, with a weight for each input and the bias last.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Layer {
    pub inputs: usize,
    pub weights: Vec<f32>,
}

impl Layer {
    pub fn zeros(units: usize, inputs: usize) -> Self {
        Self { inputs, weights: vec![0.0; units * (inputs + 1)] }
    }

    /// Normal weights that give each row about this `norm`, and no bias.
    pub fn random(units: usize, inputs: usize, norm: f32, rng: &mut Rng) -> Self {
        let deviation = norm / (inputs as f32).sqrt();
        let mut layer = Self::zeros(units, inputs);
        for row in layer.rows_mut() {
            row[..inputs].fill_with(|| deviation * Distribution::<f32>::sample(&StandardNormal, rng));
        }
        layer
    }

    /// Copies the weights and biases of a layer that is no larger into its first units and inputs. Those units then
    /// answer as they did, since their weights on any further inputs are zero.
    pub fn take_over(&mut self, smaller: &Self) {
        let inputs = self.inputs;
        for (row, old) in self.rows_mut().zip(smaller.rows()) {
            row.fill(0.0);
            row[..smaller.inputs].copy_from_slice(&old[..smaller.inputs]);
            row[inputs] = old[smaller.inputs];
        }
    }

    pub fn units(&self) -> usize {
        self.weights.len() / (self.inputs + 1)
    }

    #[inline(always)]
    pub fn row(&self, unit: usize) -> &[f32] {
        &self.weights[unit * (self.inputs + 1)..][..self.inputs + 1]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, unit: usize) -> &mut [f32] {
        &mut self.weights[unit * (self.inputs + 1)..][..self.inputs + 1]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.weights.chunks_exact(self.inputs + 1)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.weights.chunks_exact_mut(self.inputs + 1)
    }
}
