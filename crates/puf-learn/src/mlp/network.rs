//! A network on a burn device: its forward pass, and a backward pass written out.
//!
//! An autodiff would record and keep a tensor for every bias and activation, which costs more than the products.

use burn_tensor::{Device, Tensor, TensorData};
use puf_core::Challenges;

use super::{Activation, MlpModel, adam::Adam, fused, layers::Layers, model::Shape, pool::Pool};
use crate::Backend;

/// The samples that pass through the network together on the CPU. Few enough to stay in cache, and enough to pay
/// for rearranging the weights.
pub(super) const BLOCK: usize = 11 * fused::COLUMNS;

pub(super) struct Network<'a> {
    shape: &'a Shape,
    backend: Backend,
    device: Device,
    operations: Layers,
    /// The weights of each layer.
    layers: Vec<Tensor<2>>,
}

impl<'a> Network<'a> {
    pub fn new(model: &'a MlpModel, backend: Backend, device: Device) -> Self {
        let mut rest = &model.weights[..];
        let mut layer = |[rows, columns]: [usize; 2]| {
            let weights = rest.split_off(..rows * columns).unwrap_or_default();
            Tensor::from_data(TensorData::new(weights.to_vec(), [rows, columns]), &device)
        };
        let layers = model.shape.matrices().map(&mut layer).collect();
        Self { shape: &model.shape, backend, device, operations: Layers::new(backend), layers }
    }

    pub fn on_cpu(model: &'a MlpModel) -> Self {
        Self::new(model, Backend::Flex, Device::flex())
    }

    /// Moves the weights by one step of `adam`.
    pub fn step(&mut self, adam: &mut Adam, gradients: Vec<Tensor<2>>) {
        self.layers = adam.step(std::mem::take(&mut self.layers), &gradients);
        gradients.into_iter().for_each(|gradient| self.operations.recycle(gradient));
    }

    /// The sum of two gradients.
    pub fn add(&self, sum: Vec<Tensor<2>>, part: Vec<Tensor<2>>) -> Vec<Tensor<2>> {
        sum.into_iter().zip(part).map(|(sum, part)| self.operations.add(sum, part)).collect()
    }

    pub fn to_model(&self) -> MlpModel {
        let mut weights = Vec::with_capacity(self.shape.weights());
        self.layers.iter().for_each(|layer| self.operations.read(layer, &mut weights));
        MlpModel { shape: self.shape.clone(), weights }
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
            let mut signals = self.features(&block);
            for layer in 0..self.layers.len() {
                let next = self.forward(layer, &signals);
                self.operations.recycle(std::mem::replace(&mut signals, next));
            }
            self.operations.read(&signals, &mut all);
            self.operations.recycle(signals);
            // The padding goes.
            all.truncate(first + block.len());
        }
        all
    }

    /// The slope of the summed loss of one block against each layer's weights. A label is `weight · (1 - 2 · response)`.
    pub fn gradient(&self, challenges: &Challenges, mut labels: Vec<f32>) -> Vec<Tensor<2>> {
        let (mut inputs, mut signals) = (Vec::new(), self.features(challenges));
        for layer in 0..self.layers.len() {
            let next = self.forward(layer, &signals);
            inputs.push(std::mem::replace(&mut signals, next));
        }
        // Padding has no weight.
        labels.resize(signals.dims()[1], 0.0);
        let mut errors = self.operations.output_errors(signals, labels);
        let mut gradients = Vec::new();
        for (layer, inputs) in inputs.into_iter().enumerate().rev() {
            gradients.push(self.operations.gradient(&errors, &inputs));
            // The errors of a layer take the place of its signals. Below the first layer there are none to find.
            let below = match layer {
                0 => inputs,
                _ => self.operations.backward(&self.layers[layer], &errors, inputs, self.shape.activation),
            };
            self.operations.recycle(std::mem::replace(&mut errors, below));
        }
        self.operations.recycle(errors);
        gradients.reverse();
        gradients
    }

    fn features(&self, challenges: &Challenges) -> Tensor<2> {
        match &self.operations {
            Layers::Fused(pool) => fused::features(pool, challenges),
            Layers::Portable => {
                Tensor::from_data(fused::features(&Pool::default(), challenges).into_data(), &self.device)
            }
        }
    }

    fn forward(&self, layer: usize, inputs: &Tensor<2>) -> Tensor<2> {
        let activation = if layer + 1 == self.layers.len() { Activation::Tanh } else { self.shape.activation };
        self.operations.forward(&self.layers[layer], inputs, activation)
    }
}

#[cfg(test)]
mod tests {
    use puf_core::{seed, simd};
    use rand::Rng;

    use super::{super::layers, *};

    /// The output for one challenge, in plain loops.
    fn output(model: &MlpModel, weights: &[f64], bits: &[bool]) -> f64 {
        let sign = |i: usize| bits[i..].iter().fold(1.0, |sign, &bit| if bit { -sign } else { sign });
        let (mut signals, mut rest): (Vec<f64>, _) = ((0..bits.len()).map(sign).collect(), weights);
        for (layer, [rows, columns]) in model.shape.matrices().enumerate() {
            let is_relu = model.activation() == Activation::Relu && layer < model.hidden().len();
            let sum = |unit: &[f64]| unit.iter().zip(signals.iter().chain(&[1.0])).map(|(w, x)| w * x).sum::<f64>();
            let sums = rest.split_off(..rows * columns).unwrap().chunks(columns).map(sum);
            signals = sums.map(|sum| if is_relu { sum.max(0.0) } else { sum.tanh() }).collect();
        }
        signals[0]
    }

    /// A stride through the weights that shares no factor with the length of any row in the test.
    const STRIDE: usize = 19;

    /// The outputs, and every [`STRIDE`]th slope of the documented loss, by finite differences.
    fn oracle(model: &MlpModel, challenges: &Challenges, labels: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let rows: Vec<Vec<bool>> = challenges.iter().map(|bits| bits.iter().by_vals().collect()).collect();
        let outputs = |weights: &[f64]| rows.iter().map(|bits| output(model, weights, bits)).collect::<Vec<_>>();
        let of_sample =
            |(e, &label): (f64, &f32)| -f64::from(label.abs()) * ((1.0 + f64::from(label.signum()) * e) / 2.0).ln();
        let loss = |weights: &[f64]| outputs(weights).into_iter().zip(labels).map(of_sample).sum::<f64>();
        let weights: Vec<f64> = model.weights.iter().map(|&weight| weight.into()).collect();
        let before = loss(&weights);
        let slope = |index: usize| {
            let mut moved = weights.clone();
            moved[index] += 1e-7;
            ((loss(&moved) - before) / 1e-7) as f32
        };
        let slopes = (0..weights.len()).rev().step_by(STRIDE).map(slope).collect();
        (outputs(&weights).into_iter().map(|output| output as f32).collect(), slopes)
    }

    #[test]
    fn every_back_end_of_the_build_trains_as_flex_does() {
        let shape = Shape { challenge_bits: 16, hidden: vec![8, 4], activation: Activation::Tanh };
        let (start, challenges) = (MlpModel::random(shape, 1), Challenges::random(16, 200, 2).unwrap());
        let labels: Vec<f32> =
            challenges.parity().iter().map(|features| if features[3] { -1.0 } else { 1.0 }).collect();
        let train = |backend: Backend| {
            let mut network = Network::new(&start, backend, layers::device(backend).unwrap());
            let mut adam = Adam::new(backend, 0.03);
            for _ in 0..30 {
                let half = |at: usize| network.gradient(&challenges.slice(at..at + 100), labels[at..at + 100].into());
                let gradient = network.add(half(0), half(100));
                network.step(&mut adam, gradient);
            }
            Network::on_cpu(&network.to_model()).expectations(&challenges)
        };
        let on_flex = train(Backend::Flex);
        assert!(on_flex.iter().zip(&labels).all(|(output, label)| output * label > 0.5));
        for backend in Backend::ALL.into_iter().filter(|backend| backend.check().is_ok()) {
            assert!(train(backend).iter().zip(&on_flex).all(|(a, b)| (a - b).abs() < 1e-3), "{backend}");
        }
    }

    #[test]
    #[ignore = "changes the SIMD level of the whole process, and with it the rounding in any test that runs beside it"]
    fn passes_agree_with_plain_loops_on_every_back_end_and_simd_level() {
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
                let mut slopes = Vec::new();
                // The second pass works in matrices that the first has used.
                network
                    .gradient(&challenges, labels.clone())
                    .into_iter()
                    .for_each(|old| network.operations.recycle(old));
                for gradient in network.gradient(&challenges, labels.clone()) {
                    network.operations.read(&gradient, &mut slopes);
                }
                let slopes = slopes.into_iter().rev().step_by(STRIDE).collect();
                for (found, expected) in [(network.expectations(&challenges), &outputs), (slopes, &gradient)] {
                    let allowed = 1e-4 * expected.iter().fold(0.1, |most, value| value.abs().max(most));
                    assert_eq!(found.len(), expected.len());
                    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < allowed);
                    assert!(is_close, "{} on {backend:?}, {}", model.shape, simd::name());
                }
            };
            // Without the feature, the portable operations still run, on burn-flex.
            compare(Backend::NdArray, layers::device(Backend::NdArray).unwrap_or_else(|_| Device::flex()));
            if let Ok(device) = layers::device(Backend::Wgpu) {
                compare(Backend::Wgpu, device);
            }
            for (name, _) in simd::levels().iter().rev() {
                simd::force(name).unwrap();
                compare(Backend::Flex, Device::flex());
            }
        }
    }
}
