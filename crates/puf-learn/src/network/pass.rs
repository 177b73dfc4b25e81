//! A tile's way through a network: forward to its expected responses, and back to the gradient of the likelihood.

use puf_core::{
    Challenges, Result,
    fearless_simd::{f32x16, prelude::*},
    kernel::{Form, Gradient, Lanes, Precision, Tile, VECTORS},
    with_simd,
};

use super::{NetworkModel, dense, layer::Layer};
use crate::{FULL_WEIGHT, tanh::tanh};

/// How far a label is believed. Just below 1, the likelihood is the usual cross-entropy, but a sample that the network is
/// certain of and gets wrong cannot divide by zero.
pub(super) const TRUST: f32 = 0.999;

/// The scratch space of one thread, for networks of one shape.
#[derive(Debug, Clone)]
pub(super) struct Pass {
    /// A tile for each family of inputs.
    tiles: Vec<Tile>,
    /// For each family, each first-layer unit's weights on it.
    forms: Vec<Vec<Form>>,
    /// The gradients by those weights.
    by_forms: Vec<Vec<Gradient>>,
    /// The answers of the units of each layer but the output.
    values: Vec<Vec<Lanes>>,
    /// The slopes of the likelihood by those units' weighted sums.
    slopes: Vec<Vec<Lanes>>,
    /// The expected response `E` to each challenge of the tile.
    pub expected: Lanes,
}

impl Pass {
    pub fn new(model: &NetworkModel) -> Self {
        let (bits, families, units) = (model.challenge_bits, model.inputs.families().len(), model.layers[0].units());
        let values: Vec<_> = model.widths().into_iter().map(|width| vec![Lanes::default(); width]).collect();
        Self {
            tiles: vec![Tile::new(bits); families],
            forms: vec![vec![Form::default(); units]; families],
            by_forms: vec![vec![Gradient::new(0..bits); units]; families],
            slopes: values.clone(),
            values,
            expected: Lanes::default(),
        }
    }

    /// Takes the first layer's weights. Call it whenever they have changed. `precision` is given each unit's weights.
    pub fn set_weights(&mut self, model: &NetworkModel, precision: impl Fn(&[f32]) -> Precision) {
        let (bits, first) = (model.challenge_bits, &model.layers[0]);
        for (family, forms) in self.forms.iter_mut().enumerate() {
            for (form, row) in forms.iter_mut().zip(first.rows()) {
                let weights = &row[family * bits..][..bits];
                form.set(0, weights, if family == 0 { row[first.inputs] } else { 0.0 }, precision(weights));
            }
        }
    }

    /// Fills [`Self::expected`] for up to a tile of challenges.
    pub fn forward(&mut self, model: &NetworkModel, challenges: &Challenges) -> Result<()> {
        model.inputs.load(challenges, &mut self.tiles)?;
        self.run_first_layer();
        for (index, layer) in model.layers.iter().enumerate().take(self.values.len()).skip(1) {
            let (earlier, later) = self.values.split_at_mut(index);
            dense::forward(layer, &earlier[index - 1], &mut later[0]);
        }
        let (output, last) = (model.output(), &self.values[self.values.len() - 1]);
        with_simd!(simd => for v in 0..VECTORS {
            let mut sum = f32x16::splat(simd, output[last.len()]);
            for (values, &weight) in last.iter().zip(output) {
                sum = values.get(simd, v).mul_add(weight, sum);
            }
            self.expected.set(v, tanh(sum));
        });
        Ok(())
    }

    fn run_first_layer(&mut self) {
        // The slopes are not in use yet, so they hold the delays of each further family.
        let (delays, further) = (&mut self.values[0], &mut self.slopes[0]);
        Form::eval(&self.forms[0], &self.tiles[0], delays);
        for (forms, tile) in self.forms.iter().zip(&self.tiles).skip(1) {
            Form::eval(forms, tile, further);
            with_simd!(simd => for (delays, further) in delays.iter_mut().zip(further.iter()) {
                for v in 0..VECTORS {
                    delays.set(v, delays.get(simd, v) + further.get(simd, v));
                }
            });
        }
        with_simd!(simd => for delays in delays.iter_mut() {
            for v in 0..VECTORS {
                delays.set(v, tanh(delays.get(simd, v)));
            }
        });
    }

    /// Adds the gradient of `Σ weight · log(1 + TRUST · r · E) / TRUST` over the tile of the last [`Self::forward`].
    /// That of the first layer is held back until [`Self::drain_first_layer`].
    pub fn backward(&mut self, model: &NetworkModel, labels: &[i8], gradients: &mut [Layer]) {
        let by_output = self.slopes_by_output(labels);
        let last = self.values.len() - 1;
        let by_weights = gradients[last + 1].row_mut(0);
        with_simd!(simd => {
            for (unit, (values, slopes)) in self.values[last].iter().zip(&mut self.slopes[last]).enumerate() {
                let (weight, mut by_weight) = (model.output()[unit], f32x16::splat(simd, 0.0));
                for v in 0..VECTORS {
                    by_weight = values.get(simd, v).mul_add(by_output.get(simd, v), by_weight);
                    slopes.set(v, by_output.get(simd, v) * weight);
                }
                by_weights[unit] += by_weight.reduce_sum();
            }
            let mut by_bias = f32x16::splat(simd, 0.0);
            for v in 0..VECTORS {
                by_bias += by_output.get(simd, v);
            }
            by_weights[self.values[last].len()] += by_bias.reduce_sum();
        });
        for index in (1..=last).rev() {
            let (earlier, later) = self.slopes.split_at_mut(index);
            through_relu(&self.values[index], &mut later[0]);
            dense::add_gradient(&self.values[index - 1], &later[0], &mut gradients[index]);
            dense::backward(&model.layers[index], &later[0], &mut earlier[index - 1]);
        }
        through_tanh(&self.values[0], &mut self.slopes[0]);
        for (tile, by_forms) in self.tiles.iter_mut().zip(&mut self.by_forms) {
            tile.transpose();
            Gradient::add(by_forms, tile, &self.slopes[0]);
        }
    }

    /// The slopes by the output's weighted sum. Lanes past the last label get none.
    fn slopes_by_output(&self, labels: &[i8]) -> Lanes {
        let mut slopes = Lanes::default();
        with_simd!(simd => {
            for (lane, &label) in slopes.0.iter_mut().zip(labels) {
                *lane = f32::from(label) * (1.0 / f32::from(FULL_WEIGHT));
            }
            for v in 0..VECTORS {
                let (label, expected) = (slopes.get(simd, v), self.expected.get(simd, v));
                let likelihood = f32x16::splat(simd, TRUST).copysign(label).mul_add(expected, 1.0);
                slopes.set(v, label * (-expected).mul_add(expected, 1.0) / likelihood);
            }
        });
        slopes
    }

    /// Adds the first layer's gradient over the tiles since the last call to `gradient`.
    pub fn drain_first_layer(&mut self, gradient: &mut Layer) {
        let (inputs, bits) = (gradient.inputs, gradient.inputs / self.tiles.len());
        for (family, by_forms) in self.by_forms.iter_mut().enumerate() {
            for (by_form, row) in by_forms.iter_mut().zip(gradient.rows_mut()) {
                let by_bias = by_form.drain_into(&mut row[family * bits..][..bits]);
                if family == 0 {
                    row[inputs] += by_bias;
                }
            }
        }
    }
}

/// Turns slopes by the answers of ReLU units into slopes by their weighted sums.
fn through_relu(values: &[Lanes], slopes: &mut [Lanes]) {
    with_simd!(simd => for (values, slopes) in values.iter().zip(slopes) {
        for v in 0..VECTORS {
            let is_active = values.get(simd, v).simd_gt(0.0);
            slopes.set(v, is_active.select(slopes.get(simd, v), f32x16::splat(simd, 0.0)));
        }
    })
}

/// The same for tanh units.
fn through_tanh(values: &[Lanes], slopes: &mut [Lanes]) {
    with_simd!(simd => for (values, slopes) in values.iter().zip(slopes) {
        for v in 0..VECTORS {
            let value = values.get(simd, v);
            slopes.set(v, slopes.get(simd, v) * (-value).mul_add(value, 1.0));
        }
    })
}
