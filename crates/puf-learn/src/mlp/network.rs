//! A network on a burn device: its forward pass, and a backward pass written out.
//!
//! burn's autodiff would record and keep a tensor for every bias and activation, which costs more than the products.

use burn::tensor::{Device, Tensor, TensorData};
use puf_core::Challenges;

use super::{Activation, Backend, MlpModel, fused, model::Shape};

/// The samples that pass through the network together on the CPU. Few enough to stay in cache, and enough to pay
/// for rearranging the weights.
pub(super) const BLOCK: usize = 11 * fused::COLUMNS;

pub(super) struct Network<'a> {
    shape: &'a Shape,
    backend: Backend,
    device: Device,
    /// All weights in one tensor, so that a step of the optimiser is a few long operations.
    weights: Tensor<1>,
    /// Views of `weights`.
    layers: Vec<Tensor<2>>,
}

impl<'a> Network<'a> {
    pub fn new(model: &'a MlpModel, backend: Backend, device: Device) -> Self {
        // Freeing one large block makes glibc keep twice that much on the heap (mallopt(3), M_MMAP_THRESHOLD). Else it
        // hands each block's tensors back to the system, and a sixth of the time goes on page faults.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
        let weights = Tensor::from_data(TensorData::new(model.weights.clone(), [model.weights.len()]), &device);
        Self { shape: &model.shape, backend, device, weights, layers: Vec::new() }.updated(|weights| weights)
    }

    pub fn on_cpu(model: &'a MlpModel) -> Self {
        Self::new(model, Backend::Flex, Device::flex())
    }

    /// The network with new weights.
    pub fn updated(mut self, update: impl FnOnce(Tensor<1>) -> Tensor<1>) -> Self {
        self.layers.clear();
        self.weights = update(self.weights);
        let mut end = 0;
        for [rows, columns] in self.shape.matrices() {
            end += rows * columns;
            self.layers.push(self.weights.clone().slice(end - rows * columns..end).reshape([rows, columns]));
        }
        self
    }

    pub fn to_model(&self) -> MlpModel {
        MlpModel { shape: self.shape.clone(), weights: self.weights.to_data().iter().collect() }
    }

    /// How many samples to pass at a time. A GPU wants many.
    pub fn block(&self) -> usize {
        if self.backend == Backend::Wgpu { 48 * BLOCK } else { BLOCK }
    }

    /// The output for each challenge.
    pub fn expectations(&self, challenges: &Challenges) -> Vec<f32> {
        let mut all = Vec::with_capacity(challenges.len());
        for first in (0..challenges.len()).step_by(self.block()) {
            let block = challenges.slice(first..first + self.block());
            let output =
                (0..self.layers.len()).fold(self.features(&block), |inputs, layer| self.forward(layer, &inputs));
            all.extend(output.into_data().iter::<f32>().take(block.len()));
        }
        all
    }

    /// The slope of the summed loss of one block against the weights. A label is `weight · (1 - 2 · response)`.
    pub fn gradient(&self, challenges: &Challenges, mut labels: Vec<f32>) -> Tensor<1> {
        let (mut inputs, mut signals) = (Vec::new(), self.features(challenges));
        for layer in 0..self.layers.len() {
            let next = self.forward(layer, &signals);
            inputs.push(std::mem::replace(&mut signals, next));
        }
        // Padding has no weight.
        labels.resize(signals.dims()[1], 0.0);
        let labels = Tensor::<2>::from_data(TensorData::new(labels, signals.dims()), &self.device);
        let (mut errors, mut gradients) = (signals * labels.clone().abs() - labels, Vec::new());
        for (layer, inputs) in inputs.into_iter().enumerate().rev() {
            gradients.push(self.backend.gradient(&errors, &inputs).flatten(0, 1));
            if layer > 0 {
                errors = self.backend.backward(&self.layers[layer], &errors, inputs, self.shape.activation);
            }
        }
        gradients.reverse();
        Tensor::cat(gradients, 0)
    }

    fn features(&self, challenges: &Challenges) -> Tensor<2> {
        let features = fused::features(challenges);
        if self.backend == Backend::Flex { features } else { Tensor::from_data(features.into_data(), &self.device) }
    }

    fn forward(&self, layer: usize, inputs: &Tensor<2>) -> Tensor<2> {
        let activation = if layer + 1 == self.layers.len() { Activation::Tanh } else { self.shape.activation };
        self.backend.forward(&self.layers[layer], inputs, activation)
    }
}

#[cfg(test)]
mod tests {
    use puf_core::{seed, simd};
    use rand::Rng;

    use super::*;

    /// The outputs, and burn's own gradient of the documented loss.
    fn oracle(model: &MlpModel, challenges: &Challenges, labels: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let device = Device::flex().autodiff();
        let flat = |values: &[f32]| Tensor::<1>::from_data(TensorData::new(values.to_vec(), [values.len()]), &device);
        let sign = |ones: usize| if ones.is_multiple_of(2) { 1.0 } else { -1.0 };
        let features = challenges.iter().flat_map(|bits| (0..bits.len()).map(move |i| sign(bits[i..].count_ones())));
        let mut signals = flat(&features.collect::<Vec<_>>()).reshape([challenges.len(), challenges.bits()]);
        let (weights, mut start) = (flat(&model.weights).require_grad(), 0);
        for (layer, [rows, columns]) in model.shape.matrices().enumerate() {
            let matrix = weights.clone().slice(start..start + rows * columns).reshape([rows, columns]);
            start += rows * columns;
            let inputs = Tensor::cat(vec![signals, Tensor::ones([challenges.len(), 1], &device)], 1);
            let sums = inputs.matmul(matrix.transpose());
            let is_relu = model.activation() == Activation::Relu && layer < model.hidden().len();
            signals = if is_relu { sums.clamp_min(0.0) } else { sums.tanh() };
        }
        let (outputs, labels) = (signals.flatten::<1>(0, 1), flat(labels));
        let loss = -(((outputs.clone() * labels.clone().sign() + 1.0) / 2.0).log() * labels.abs()).sum();
        let gradient = weights.grad(&loss.backward()).unwrap();
        (outputs.into_data().iter().collect(), gradient.into_data().iter().collect())
    }

    #[test]
    fn passes_agree_with_autodiff_on_every_back_end_and_simd_level() {
        let cases = [(1, vec![1], 1), (65, vec![7, 2, 9], 100), (64, vec![16, 32], BLOCK), (130, vec![5], 47)];
        for ((challenge_bits, hidden, len), activation) in
            cases.iter().flat_map(|case| [Activation::Relu, Activation::Tanh].map(|kind| (case.clone(), kind)))
        {
            let mut rng = seed::rng(1, &[]);
            let mut model = MlpModel::random(Shape { challenge_bits, hidden, activation }, 2);
            model.weights.iter_mut().for_each(|weight| *weight += rng.random_range(-0.1..0.2));
            let challenges = Challenges::random(challenge_bits, len, 3).unwrap();
            let labels: Vec<f32> = (0..len).map(|_| rng.random_range(-1.0..1.0)).collect();
            let (outputs, gradient) = oracle(&model, &challenges, &labels);
            let compare = |backend: Backend, device: Device| {
                let network = Network::new(&model, backend, device);
                let slopes = network.gradient(&challenges, labels.clone()).into_data().iter().collect();
                for (found, expected) in [(network.expectations(&challenges), &outputs), (slopes, &gradient)] {
                    let allowed = 1e-4 * expected.iter().fold(0.1, |most, value| value.abs().max(most));
                    assert_eq!(found.len(), expected.len());
                    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < allowed);
                    assert!(is_close, "{} on {backend:?}, {}", model.shape, simd::name());
                }
            };
            // Without the feature, the portable operations still run, on burn-flex.
            compare(Backend::NdArray, Backend::NdArray.device().unwrap_or_else(|_| Device::flex()));
            for (name, _) in simd::levels().iter().rev() {
                simd::force(name).unwrap();
                compare(Backend::Flex, Device::flex());
            }
        }
    }
}
