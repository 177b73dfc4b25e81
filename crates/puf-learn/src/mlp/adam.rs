//! Adam (Kingma and Ba, 2015). burn's own comes with its modules, records and layers, which take minutes to compile.
//!
//! ```text
//! mean   += (1 - β₁) · (gradient - mean)
//! square += (1 - β₂) · (gradient² - square)
//! weights -= rate · (mean / (1 - β₁ᵗ)) / (√(square / (1 - β₂ᵗ)) + ε)
//! ```

use burn_tensor::{Tensor, TensorData};

use super::pool::Matrix;
use crate::Backend;

/// The published decay rates, and the ε of Keras, in which the papers' networks were trained.
const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-7;

pub(super) struct Adam {
    backend: Backend,
    rate: f32,
    steps: i32,
    /// For each layer, the running means of the gradient and of its square.
    moments: Vec<[Tensor<2>; 2]>,
}

impl Adam {
    pub fn new(backend: Backend, rate: f64) -> Self {
        Self { backend, rate: rate as f32, steps: 0, moments: Vec::new() }
    }

    /// The new weights of each layer.
    pub fn step(&mut self, layers: Vec<Tensor<2>>, gradients: &[Tensor<2>]) -> Vec<Tensor<2>> {
        self.steps = self.steps.saturating_add(1);
        let root = (1.0 - SQUARE_DECAY.powi(self.steps)).sqrt();
        let rate = self.rate * root / (1.0 - MEAN_DECAY.powi(self.steps));
        let epsilon = EPSILON * root;
        let mut moments = std::mem::take(&mut self.moments).into_iter();
        let step = |(weights, gradient): (Tensor<2>, &Tensor<2>)| {
            let zeros = || {
                Tensor::from_data(
                    TensorData::new(vec![0f32; gradient.shape().num_elements()], gradient.dims()),
                    &gradient.device(),
                )
            };
            let [mean, square] = moments.next().unwrap_or_else(|| [zeros(), zeros()]);
            let [weights, mean, square] = if self.backend == Backend::Flex {
                in_place([weights, mean, square], gradient, rate, epsilon)
            } else {
                let mean = mean * MEAN_DECAY + gradient.clone() * (1.0 - MEAN_DECAY);
                let square = square * SQUARE_DECAY + gradient.clone().square() * (1.0 - SQUARE_DECAY);
                [weights - mean.clone() * rate / (square.clone().sqrt() + epsilon), mean, square]
            };
            self.moments.push([mean, square]);
            weights
        };
        layers.into_iter().zip(gradients).map(step).collect()
    }
}

/// The same step in one pass, with no temporary tensor.
fn in_place(state: [Tensor<2>; 3], gradient: &Tensor<2>, rate: f32, epsilon: f32) -> [Tensor<2>; 3] {
    let (mut state, gradient) = (state.map(Matrix::of), Matrix::of(gradient.clone()));
    let [weights, means, squares] = state.each_mut().map(Matrix::values_mut);
    for (((weight, mean), square), slope) in weights.iter_mut().zip(means).zip(squares).zip(gradient.values()) {
        *mean = *mean * MEAN_DECAY + slope * (1.0 - MEAN_DECAY);
        *square = *square * SQUARE_DECAY + slope * slope * (1.0 - SQUARE_DECAY);
        *weight -= *mean * rate / (square.sqrt() + epsilon);
    }
    state.map(Matrix::into_tensor)
}

#[cfg(test)]
mod tests {
    use burn_tensor::Device;

    use super::*;

    #[test]
    fn both_forms_take_the_published_steps() {
        for backend in [Backend::Flex, Backend::NdArray] {
            let tensor = |values: [f32; 2]| vec![Tensor::<2>::from_data([values], &Device::flex())];
            let mut adam = Adam::new(backend, 0.1);
            let weights = adam.step(tensor([1.0, 1.0]), &tensor([2.0, -0.5]));
            let weights = adam.step(weights, &tensor([2.0, 1.0]));
            // A steady gradient moves a weight by the rate. For the other: 0.055 / 0.19 / √(0.00124975 / 0.001999).
            for (found, expected) in weights[0].to_data().iter::<f32>().zip([0.8, 1.1 - 0.036_610]) {
                assert!((found - expected).abs() < 1e-4, "{found} on {backend}");
            }
        }
    }
}
