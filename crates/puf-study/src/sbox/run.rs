//! One run: make a network for one key, and count what faults do to it.

use std::collections::BTreeMap;

use nn_sbox::{
    Network, Table, Tensor,
    faults::{Analysis, Count, Space, certify},
    rtl,
};
use serde::{Deserialize, Serialize};

use crate::Result;

/// The most weights of one layer that a result lists.
pub(super) const LISTED: usize = 300;

/// How a network is made.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "method", rename_all = "kebab-case")]
pub(super) enum Method {
    /// The paper's: cross-entropy, with L2 if that is above 0, and rounding at a scale.
    Paper { l2: f64, scale: u32, steps: usize },
    /// Training against the worst fault.
    WorstFault,
    /// Construction, which needs no training.
    Built,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(super) struct Spec {
    #[serde(flatten)]
    pub method: Method,
    pub hidden: usize,
    pub key: u8,
    /// Of the starting weights.
    pub seed: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Outcome {
    Network(Box<Measured>),
    /// Why the method gave no network that is right on every input.
    NoNetwork(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Measured {
    pub word_bits: u32,
    pub parameters: usize,
    pub range: Count,
    pub word: Count,
    pub zero: Count,
    /// In the range space, by the tensor's name.
    pub tensors: BTreeMap<String, Layer>,
    /// The simultaneous faults in the word space that change no output.
    pub tolerates: usize,
    /// Of the core without register checks, like the paper's.
    pub cycles: usize,
    pub multipliers: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Layer {
    #[serde(flatten)]
    pub faults: Count,
    /// The parameters with a faulty output.
    pub sensitive: usize,
    /// The worst of them: the place in the tensor, and the %Faults of that parameter alone.
    pub worst: Vec<(usize, f64)>,
}

impl Measured {
    pub fn of(network: &Network) -> Result<Self> {
        let (shape, range) = (network.shape(), Analysis::new(network, Space::Range));
        let layer = |tensor: Tensor| {
            let span = shape.span(tensor);
            let exposures = range.parameters().skip(span.start).take(span.len());
            let each = exposures.map(|exposure| exposure.count.percent()).enumerate();
            let mut worst: Vec<_> = each.filter(|&(_, percent)| percent > 0.0).collect();
            let sensitive = worst.len();
            worst.sort_by(|a, b| b.1.total_cmp(&a.1));
            worst.truncate(LISTED);
            (tensor.name().to_owned(), Layer { faults: range.tensor(tensor), sensitive, worst })
        };
        let core = rtl::Core::new(network, rtl::Options { protected: false, ..rtl::Options::default() })?;
        Ok(Self {
            word_bits: shape.word_bits,
            parameters: shape.parameters(),
            range: range.count(),
            word: Analysis::new(network, Space::Word).count(),
            zero: Analysis::new(network, Space::Zero).count(),
            tensors: Tensor::ALL.map(layer).into(),
            tolerates: certify(network, Space::Word).tolerates(),
            cycles: core.cycles(),
            multipliers: core.multipliers(),
        })
    }
}

impl Spec {
    pub fn run(&self) -> Result<Outcome> {
        let table = Table::aes().keyed(self.key)?;
        let made = match self.method {
            Method::Built => nn_sbox::build::build(&table, self.hidden),
            #[cfg(feature = "sbox-train")]
            _ => self.train(&table),
            #[cfg(not(feature = "sbox-train"))]
            _ => crate::error::refuse!("{NO_TRAINING}"),
        };
        // The settings are ours and valid, so an error here is the method's own failure, which is a result.
        Ok(match made {
            Ok(network) => Outcome::Network(Box::new(Measured::of(&network)?)),
            Err(failure) => Outcome::NoNetwork(failure.to_string()),
        })
    }

    #[cfg(feature = "sbox-train")]
    fn train(&self, table: &Table) -> nn_sbox::Result<Network> {
        use nn_sbox::train::{Objective, Training};
        let training = Training { hidden: self.hidden, seed: self.seed.unwrap_or(0), ..Training::default() };
        match self.method {
            Method::Paper { l2, scale, steps } => {
                let objective = Objective::CrossEntropy { l2: l2 as f32, scale: scale as f32 };
                Training { objective, steps, ..training }.run(table)
            }
            _ => training.run(table),
        }
    }
}

pub(super) const NO_TRAINING: &str = "this build cannot train networks; build pufkit with the feature sbox-train";
