//! The three operations of a layer, on each of burn's back ends.
//!
//! A layer's weights are `[units, inputs + 1]`, bias last. Signals and errors have a row for each unit and a column for
//! each sample. An error is the slope of the loss against a unit's weighted sum.

use burn::tensor::{Device, Tensor, activation::relu, s};

use super::{Activation, fused};
use crate::{Error, Result};

/// The burn back end that trains a network. Each rounds in its own way, so one seed gives different models on two.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Backend {
    /// burn-flex, on the CPU, extended with fused layer operations.
    #[default]
    Flex,
    /// burn-ndarray, on the CPU. It needs the feature `ndarray`.
    NdArray,
    /// burn-wgpu, on the default GPU. It needs the feature `wgpu`.
    Wgpu,
}

impl Backend {
    pub(super) fn device(self) -> Result<Device> {
        let missing = |feature| Err(Error::Backend(format!("build puf-learn with its `{feature}` feature to use it")));
        match self {
            Self::Flex => Ok(Device::flex()),
            #[cfg(feature = "ndarray")]
            #[expect(deprecated, reason = "it is offered for as long as burn has it")]
            Self::NdArray => Ok(Device::ndarray()),
            #[cfg(feature = "wgpu")]
            Self::Wgpu => Ok(Device::wgpu(burn::tensor::DeviceKind::DefaultDevice)),
            #[allow(unreachable_patterns, reason = "every back end may be built in")]
            _ => missing(format!("{self:?}").to_lowercase()),
        }
    }

    /// The signals that a layer makes of its `inputs`.
    pub(super) fn forward(self, weights: &Tensor<2>, inputs: &Tensor<2>, activation: Activation) -> Tensor<2> {
        if self == Self::Flex {
            return fused::forward(weights, inputs, activation);
        }
        let sums = weights.clone().slice(s![.., ..-1]).matmul(inputs.clone()) + weights.clone().slice(s![.., -1..]);
        match activation {
            Activation::Relu => relu(sums),
            Activation::Tanh => sums.tanh(),
        }
    }

    /// The errors of the layer below, which made `inputs` with `activation`.
    pub(super) fn backward(
        self,
        weights: &Tensor<2>,
        errors: &Tensor<2>,
        inputs: Tensor<2>,
        activation: Activation,
    ) -> Tensor<2> {
        if self == Self::Flex {
            return fused::backward(weights, errors, inputs, activation);
        }
        let sums = weights.clone().slice(s![.., ..-1]).transpose().matmul(errors.clone());
        match activation {
            Activation::Relu => sums * inputs.sign(),
            Activation::Tanh => sums * (1.0 - inputs.square()),
        }
    }

    /// The slope of the loss against a layer's weights.
    pub(super) fn gradient(self, errors: &Tensor<2>, inputs: &Tensor<2>) -> Tensor<2> {
        if self == Self::Flex {
            return fused::gradient(errors, inputs);
        }
        Tensor::cat(vec![errors.clone().matmul(inputs.clone().transpose()), errors.clone().sum_dim(1)], 1)
    }
}
