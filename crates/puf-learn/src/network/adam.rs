//! AdamW (Loshchilov and Hutter, 2019), going uphill.

use puf_core::with_simd;

use super::{layer::Layer, model::MAX_WEIGHT};

/// The share of the running mean gradient that each step keeps: Adam's usual β₁.
const MOMENTUM: f32 = 0.9;

/// The same for the mean square, β₂. It is below the usual 0.999 because a run may have only a thousand steps.
const SQUARE_MOMENTUM: f32 = 0.99;

/// Keeps a weight with no gradient from dividing by zero. Gradients are sums over a batch, so this is tiny beside them.
const EPSILON: f32 = 1e-6;

/// Is added to each gradient. Without it, the running means and the weights of a unit that never fires would decay to
/// subnormal numbers, which many processors multiply a hundred times more slowly.
const FLOOR: f32 = 1e-12;

/// The running means of the gradient of one layer.
pub(super) struct Adam {
    steps: i32,
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl Adam {
    pub fn new(layer: &Layer) -> Self {
        let zeros = vec![0.0; layer.weights.len()];
        Self { steps: 0, means: zeros.clone(), squares: zeros }
    }

    /// Moves each weight by about `step`, shrinks it by `step · decay` of itself, and clears the gradient.
    pub fn step(&mut self, layer: &mut Layer, gradient: &mut Layer, step: f32, decay: f32) {
        self.steps = self.steps.saturating_add(1);
        // The means start from zero, which this corrects for.
        let rate = step * (1.0 - SQUARE_MOMENTUM.powi(self.steps)).sqrt() / (1.0 - MOMENTUM.powi(self.steps));
        let kept = 1.0 - step * decay;
        let weights = layer.weights.iter_mut().zip(&mut gradient.weights);
        let moments = self.means.iter_mut().zip(&mut self.squares);
        with_simd!(_ => for ((weight, slope), (mean, square)) in weights.zip(moments) {
            let slope = std::mem::take(slope) + FLOOR;
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * slope;
            *square = SQUARE_MOMENTUM * *square + (1.0 - SQUARE_MOMENTUM) * slope * slope;
            *weight = (kept * *weight + rate * *mean / (square.sqrt() + EPSILON)).clamp(-MAX_WEIGHT, MAX_WEIGHT);
        });
    }
}
