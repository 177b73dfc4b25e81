//! The multilayer perceptron, on burn.

mod adam;
mod batches;
mod fused;
mod layers;
mod model;
mod network;
mod pool;
mod train;

use std::fmt;

use puf_core::Error as Core;
use serde::{Deserialize, Serialize};

pub use model::MlpModel;

use crate::{Backend, Dataset, Error, Learner, Result, Run, Trial};

/// What a hidden unit does with its weighted sum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Activation {
    /// `max(x, 0)`.
    Relu,
    /// `tanh(x)`.
    Tanh,
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Relu => "ReLU",
            Self::Tanh => "tanh",
        })
    }
}

/// A fully connected network on the parity features, trained by Adam. It needs no knowledge of the design.
///
/// The one output `e = tanh(z)` is the expected value of `y = 1 - 2 · response`, and the loss is the weighted mean of
/// `-ln((1 + y·e) / 2)`. A run gives the model that had the best validation accuracy.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Design, Puf};
/// use puf_learn::{Control, Dataset, Learner, Mlp, StopRule};
///
/// let device = Blueprint::new("xor:2".parse::<Design>()?, 32).device(1)?;
/// let data = Dataset::new(&device.puf().crps(&Challenges::random(32, 30_000, 2)?)?, 3)?;
/// let stop = StopRule { accuracy: Some(0.95), ..StopRule::default() };
/// assert!(Mlp::pypuf(4).fit(&data, None, stop, &Control::default())?.validation_accuracy >= 0.95);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Mlp {
    /// The units of each hidden layer: 1 to 16 layers of 1 to 4,096, with at most 5 million weights in all.
    pub hidden: Vec<usize>,
    /// The activation of the hidden layers.
    pub activation: Activation,
    /// Adam's step size, from 1e-6 to 1.
    pub learning_rate: f64,
    /// The samples of one step, from 1 to 1,048,576.
    pub batch_size: usize,
    /// The least fall in validation loss that counts as progress, from 0 to 1.
    pub tolerance: f64,
    /// How many epochs in a row may pass without progress; at least 1.
    ///
    /// An XOR of chains shows no progress for a long time before it gives way. So an epoch of under 100 steps counts
    /// in proportion, and any epoch counts a quarter while the model is no better than chance.
    pub patience: usize,
    /// The most passes over the training samples in one run; at least 1.
    pub max_epochs: usize,
    /// Where training runs.
    pub backend: Backend,
}

impl Mlp {
    /// The network of Aghaie and Moradi: three ReLU layers of 64.
    pub fn paper() -> Self {
        Self {
            hidden: vec![64; 3],
            activation: Activation::Relu,
            learning_rate: 0.003,
            batch_size: 1000,
            tolerance: 1e-4,
            patience: 10,
            max_epochs: 1000,
            backend: Backend::Flex,
        }
    }

    /// The network that pypuf recommends for an XOR of `k` chains: tanh layers of `2^(k-1)`, `2^k` and `2^(k-1)`.
    /// Fitting refuses it unless `chains` is from 1 to 11.
    pub fn pypuf(chains: usize) -> Self {
        let widest = 2usize.saturating_pow(chains.try_into().unwrap_or(u32::MAX));
        let hidden = vec![widest / 2, widest, widest / 2];
        Self { hidden, activation: Activation::Tanh, learning_rate: 0.001, ..Self::paper() }
    }

    /// Refuses settings that are out of range for challenges of `bits` bits, or a back end that is not built in.
    ///
    /// # Errors
    /// The first setting that is refused.
    pub fn check(&self, bits: usize) -> Result<()> {
        self.shape(bits).check()?;
        Core::check_range("the learning rate", self.learning_rate, 1e-6..=1.0)?;
        Core::check_range("the batch size", self.batch_size, 1..=1 << 20)?;
        Core::check_range("the tolerance", self.tolerance, 0.0..=1.0)?;
        Core::check_range("the patience", self.patience, 1..=usize::MAX)?;
        Core::check_range("the number of epochs", self.max_epochs, 1..=usize::MAX)?;
        self.backend.check()
    }

    fn shape(&self, bits: usize) -> model::Shape {
        model::Shape { challenge_bits: bits, hidden: self.hidden.clone(), activation: self.activation }
    }
}

impl Default for Mlp {
    fn default() -> Self {
        Self::paper()
    }
}

impl Learner for Mlp {
    type Model = MlpModel;

    fn fit_once(&self, data: &Dataset, start: Option<&MlpModel>, run: &mut Run<'_>) -> Result<Trial<MlpModel>> {
        self.check(data.all().bits())?;
        let shape = self.shape(data.all().bits());
        let start = match start {
            None => MlpModel::random(shape, run.seed),
            Some(start) if start.shape == shape => start.clone(),
            Some(start) => {
                return Err(Error::StartModel { expected: shape.to_string(), found: start.shape.to_string() });
            }
        };
        train::train(self, data, start, run)
    }
}
