//! A network in floats, the gradient of each objective, and Adam.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Objective, matrix::Matrix};
use crate::{Shape, Table};

/// One fault in the first layer moves a neuron by at most this, with every parameter in `[-1, 1]`.
const FIRST_LAYER_REACH: f32 = 2.0;
/// Two output weights differ by at most this.
const WEIGHT_RANGE: f32 = 2.0;

/// A class this far below the best score has no chance worth counting. Its chance would soon be a subnormal float,
/// with which arithmetic is many times slower.
const HOPELESS: f32 = -40.0;

/// `w1`, `b1`, `w2` and `b2`, or a number for each of their entries.
#[derive(Clone)]
pub(super) struct Model([Matrix; 4]);

impl Model {
    /// Glorot-uniform weights and zero biases, from a generator of our own because burn's is shared by the process.
    pub fn new(Shape { inputs, hidden, classes, .. }: Shape, seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut weights = |rows: usize, columns: usize| {
            let limit = (6.0 / (rows + columns) as f32).sqrt();
            Matrix::from_fn(rows, columns, |_, _| rng.random_range(-limit..limit))
        };
        Self([weights(inputs, hidden), Matrix::zeros(1, hidden), weights(hidden, classes), Matrix::zeros(1, classes)])
    }

    /// The slope of the loss against each parameter.
    pub fn gradient(&self, table: &Table, objective: Objective) -> Self {
        let Self([w1, b1, w2, b2]) = self;
        let right = || table.outputs().iter().map(|&class| usize::from(class));
        let cases = table.outputs().len();
        let bits = Matrix::from_fn(cases, table.input_bits(), |x, bit| (x >> bit & 1) as f32).tensor();
        let mut hidden = Matrix::product(bits.clone(), w1.tensor()).plus(b1);
        hidden.values.iter_mut().for_each(|sum| *sum = sum.max(0.0));
        let (signals, w2) = (hidden.tensor(), w2.tensor());

        // Each row of scores turns into the slopes of the loss against them.
        let mut scores = Matrix::product(signals.clone(), w2.clone()).plus(b2);
        let against_faults = objective == Objective::WorstFault;
        for ((scores, neurons), class) in scores.rows_mut().zip(hidden.rows()).zip(right()) {
            if against_faults {
                scores[class] -= WEIGHT_RANGE * strongest(neurons).1.max(FIRST_LAYER_REACH);
            }
            softmax(scores, 1.0 / cases as f32);
            scores[class] -= 1.0 / cases as f32;
        }
        let errors = scores.tensor();

        let mut below = Matrix::product(errors.clone(), w2.transpose());
        for (((below, neurons), errors), class) in below.rows_mut().zip(hidden.rows()).zip(scores.rows()).zip(right()) {
            if against_faults && let (neuron, FIRST_LAYER_REACH..) = strongest(neurons) {
                below[neuron] -= WEIGHT_RANGE * errors[class];
            }
            below.iter_mut().zip(neurons).for_each(|(error, &signal)| *error = if signal > 0.0 { *error } else { 0.0 });
        }
        let mut gradient = Self([
            Matrix::product(bits.transpose(), below.tensor()),
            below.total(),
            Matrix::product(signals.transpose(), errors),
            // An 8-bit `b2` is too small beside products of two words to matter, so against faults it stays zero.
            if against_faults { Matrix::zeros(1, table.classes()) } else { scores.total() },
        ]);
        if let Objective::CrossEntropy { l2, .. } = objective {
            for (slopes, parameters) in gradient.0.iter_mut().zip(&self.0) {
                slopes.values.iter_mut().zip(&parameters.values).for_each(|(slope, value)| *slope += 2.0 * l2 * value);
            }
        }
        gradient
    }

    pub fn clamp(&mut self) {
        self.0.iter_mut().flat_map(|matrix| &mut matrix.values).for_each(|value| *value = value.clamp(-1.0, 1.0));
    }

    pub fn words(&self, scale: f32, b2_scale: f32) -> Vec<i32> {
        let mut words = Vec::new();
        for (matrix, scale) in self.0.iter().zip([scale, scale, scale, b2_scale]) {
            words.extend(matrix.values.iter().map(|value| (value * scale).round() as i32));
        }
        words
    }
}

/// The place and the value of the greatest.
fn strongest(values: &[f32]) -> (usize, f32) {
    values.iter().copied().enumerate().fold((0, f32::MIN), |best, next| if next.1 > best.1 { next } else { best })
}

/// Turns scores into chances that add up to `total`.
fn softmax(scores: &mut [f32], total: f32) {
    let best = strongest(scores).1;
    scores.iter_mut().for_each(|score| *score = if *score - best < HOPELESS { 0.0 } else { (*score - best).exp() });
    let scale = total / scores.iter().sum::<f32>();
    scores.iter_mut().for_each(|chance| *chance *= scale);
}

/// Adam (Kingma and Ba, 2015), with its published constants.
pub(super) struct Adam {
    rate: f32,
    steps: i32,
    /// For each matrix, the running means of each slope and of its square.
    moments: [Vec<(f32, f32)>; 4],
}

impl Adam {
    const MEAN_DECAY: f32 = 0.9;
    const SQUARE_DECAY: f32 = 0.999;
    const EPSILON: f32 = 1e-8;

    pub fn new(model: &Model, rate: f32) -> Self {
        Self { rate, steps: 0, moments: model.0.each_ref().map(|matrix| vec![(0.0, 0.0); matrix.values.len()]) }
    }

    pub fn step(&mut self, model: &mut Model, gradient: &Model) {
        self.steps += 1;
        let root = (1.0 - Self::SQUARE_DECAY.powi(self.steps)).sqrt();
        let rate = self.rate * root / (1.0 - Self::MEAN_DECAY.powi(self.steps));
        for ((parameters, slopes), moments) in model.0.iter_mut().zip(&gradient.0).zip(&mut self.moments) {
            for ((value, slope), (mean, square)) in parameters.values.iter_mut().zip(&slopes.values).zip(moments) {
                *mean = *mean * Self::MEAN_DECAY + slope * (1.0 - Self::MEAN_DECAY);
                *square = *square * Self::SQUARE_DECAY + slope * slope * (1.0 - Self::SQUARE_DECAY);
                *value -= rate * *mean / (square.sqrt() + Self::EPSILON * root);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The documented loss, in plain loops.
    fn loss(model: &Model, table: &Table, objective: Objective) -> f64 {
        let layer = |inputs: &[f64], weights: &Matrix, bias: &Matrix| -> Vec<f64> {
            let sum =
                |unit: usize| inputs.iter().zip(weights.rows()).map(|(x, row)| x * f64::from(row[unit])).sum::<f64>();
            bias.values.iter().enumerate().map(|(unit, &bias)| sum(unit) + f64::from(bias)).collect()
        };
        let Model([w1, b1, w2, b2]) = model;
        let mut loss = 0.0;
        for (x, &class) in table.outputs().iter().enumerate() {
            let bits: Vec<f64> = (0..table.input_bits()).map(|bit| (x >> bit & 1) as f64).collect();
            let hidden: Vec<f64> = layer(&bits, w1, b1).into_iter().map(|sum| sum.max(0.0)).collect();
            let mut scores = layer(&hidden, w2, b2);
            if objective == Objective::WorstFault {
                scores[usize::from(class)] -= 2.0 * hidden.iter().copied().fold(2.0, f64::max);
            }
            loss += scores.iter().map(|score| score.exp()).sum::<f64>().ln() - scores[usize::from(class)];
        }
        let squares: f64 = model.0.iter().flat_map(|matrix| &matrix.values).map(|&p| f64::from(p).powi(2)).sum();
        let l2 = if let Objective::CrossEntropy { l2, .. } = objective { l2 } else { 0.0 };
        loss / table.outputs().len() as f64 + f64::from(l2) * squares
    }

    #[test]
    fn the_gradient_is_that_of_the_documented_loss() {
        let table = Table::present();
        let mut model = Model::new(Shape { inputs: 4, hidden: 5, classes: 16, word_bits: 8 }, 1);
        // Some inputs then have a neuron above 2, and some have none.
        model.0[1].values = vec![1.7, 0.1, -0.2, 1.5, 0.3];
        for (objective, matrices) in [(Objective::WorstFault, 3), (Objective::CrossEntropy { l2: 0.01, scale: 1.0 }, 4)]
        {
            for (matrix, slopes) in model.gradient(&table, objective).0.iter().enumerate().take(matrices) {
                for (index, &slope) in slopes.values.iter().enumerate() {
                    let at = |change: f32| {
                        let mut moved = model.clone();
                        moved.0[matrix].values[index] += change;
                        loss(&moved, &table, objective)
                    };
                    let expected = (at(5e-4) - at(-5e-4)) / 1e-3;
                    assert!((f64::from(slope) - expected).abs() < 2e-3, "{objective:?}, {matrix}, {index}");
                }
            }
        }
    }
}
