//! The operations of a layer, on each of burn's back ends.
//!
//! A layer's weights are `[units, inputs + 1]`, bias last. Signals and errors have a row for each unit and a column for
//! each sample. An error is the slope of the loss against a unit's weighted sum.

use burn_tensor::{Device, Tensor, TensorData, activation::relu, s};

use super::{
    Activation, fused,
    pool::{Matrix, Pool},
};
use crate::{Backend, Error, Result};

pub(super) fn device(backend: Backend) -> Result<Device> {
    match backend {
        Backend::Flex => Ok(Device::flex()),
        #[cfg(feature = "ndarray")]
        #[expect(deprecated, reason = "it is offered for as long as burn has it")]
        Backend::NdArray => Ok(Device::ndarray()),
        #[cfg(feature = "wgpu")]
        Backend::Wgpu => Ok(Device::wgpu(burn_tensor::DeviceKind::DefaultDevice)),
        #[allow(unreachable_patterns, reason = "every back end may be built in")]
        _ => Err(Error::MissingBackend(backend)),
    }
}

/// The operations of one back end.
pub(super) enum Layers {
    /// Our own kernels, on the tensors of burn-flex.
    Fused(Pool),
    /// burn's operations, on any device.
    Portable,
}

impl Layers {
    pub fn new(backend: Backend) -> Self {
        if backend == Backend::Flex { Self::Fused(Pool::default()) } else { Self::Portable }
    }

    /// Appends the values of a tensor, row by row.
    pub fn read(&self, tensor: &Tensor<2>, values: &mut Vec<f32>) {
        match self {
            Self::Fused(_) => values.extend_from_slice(Matrix::of(tensor.clone()).values()),
            Self::Portable => values.extend(tensor.to_data().iter::<f32>()),
        }
    }

    /// Takes back a tensor that is no longer needed.
    pub fn recycle(&self, tensor: Tensor<2>) {
        if let Self::Fused(pool) = self {
            pool.recycle(tensor);
        }
    }

    /// The signals that a layer makes of its `inputs`.
    pub fn forward(&self, weights: &Tensor<2>, inputs: &Tensor<2>, activation: Activation) -> Tensor<2> {
        if let Self::Fused(pool) = self {
            return fused::forward(pool, weights, inputs, activation);
        }
        let sums = weights.clone().slice(s![.., ..-1]).matmul(inputs.clone()) + weights.clone().slice(s![.., -1..]);
        match activation {
            Activation::Relu => relu(sums),
            Activation::Tanh => sums.tanh(),
        }
    }

    /// The errors of the output unit. A label is `weight · (1 - 2 · response)`.
    pub fn output_errors(&self, signals: Tensor<2>, labels: Vec<f32>) -> Tensor<2> {
        if let Self::Fused(_) = self {
            return fused::output_errors(signals, &labels);
        }
        let labels = Tensor::<2>::from_data(TensorData::new(labels, signals.dims()), &signals.device());
        signals * labels.clone().abs() - labels
    }

    /// The sum of two gradients.
    pub fn add(&self, sum: Tensor<2>, part: Tensor<2>) -> Tensor<2> {
        let Self::Fused(pool) = self else { return sum + part };
        let sum = fused::add(sum, &part);
        pool.recycle(part);
        sum
    }

    /// The errors of the layer below, which made `inputs` with `activation`.
    pub fn backward(
        &self,
        weights: &Tensor<2>,
        errors: &Tensor<2>,
        inputs: Tensor<2>,
        activation: Activation,
    ) -> Tensor<2> {
        if let Self::Fused(_) = self {
            return fused::backward(weights, errors, inputs, activation);
        }
        let sums = weights.clone().slice(s![.., ..-1]).transpose().matmul(errors.clone());
        match activation {
            Activation::Relu => sums * inputs.sign(),
            Activation::Tanh => sums * (1.0 - inputs.square()),
        }
    }

    /// The slope of the loss against a layer's weights.
    pub fn gradient(&self, errors: &Tensor<2>, inputs: &Tensor<2>) -> Tensor<2> {
        if let Self::Fused(pool) = self {
            return fused::gradient(pool, errors, inputs);
        }
        Tensor::cat(vec![errors.clone().matmul(inputs.clone().transpose()), errors.clone().sum_dim(1)], 1)
    }
}
