//! A trained network, and its stored form.

use std::fmt;

use puf_core::{
    Challenges, Error, MAX_STAGES, Puf, Responses, Result,
    kernel::{Precision, TILE},
    ndarray::Array1,
    pack,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Inputs, dense::BLOCK, layer::Layer, pass::Pass};
use crate::{SoftPuf, lr::weights::dot};

/// The version of the stored form.
const VERSION: u32 = 1;

/// The most layers, the output included.
const MAX_LAYERS: usize = 6;

/// The most units in a layer. With [`MAX_LAYERS`] and [`MAX_WEIGHT`], it keeps every sum within the range of `f32`.
const MAX_WIDTH: usize = 512;

/// The largest weight. Weight decay keeps those of a trained network well below it.
pub(super) const MAX_WEIGHT: f32 = 1e3;

/// A unit leans on a feature that has this share of its weights' variance, where a chain's feature has a sixty-fourth.
const LEANING: f32 = 0.5;

/// A weight below this has decayed, and says nothing of the device.
const LEAST_WEIGHT: f32 = 0.2;

/// The challenges that a thread predicts at a time: enough to repay setting up its scratch space.
const CHUNK: usize = 64 * TILE;

/// What [`crate::Network`] learns: a layer of tanh units, ReLU layers, and one tanh output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct NetworkModel {
    pub(super) challenge_bits: usize,
    pub(super) inputs: Inputs,
    pub(super) layers: Vec<Layer>,
}

impl NetworkModel {
    /// What the first layer sees.
    pub fn inputs(&self) -> Inputs {
        self.inputs
    }

    /// The units of each layer but the output.
    pub fn widths(&self) -> Vec<usize> {
        self.layers.iter().skip(1).map(|layer| layer.inputs).collect()
    }

    /// Whether a unit does little but read the first feature. Reversing a challenge multiplies every delay by that
    /// feature, so a network that reads it backwards needs such a unit to undo that.
    pub(crate) fn leans_on_first_feature(&self) -> bool {
        self.layers[0].rows().any(|row| row[0].abs() > LEAST_WEIGHT && row[0].powi(2) > LEANING * dot(row, row))
    }

    /// The output's weights, with the bias last.
    #[inline(always)]
    pub(super) fn output(&self) -> &[f32] {
        &self.layers[self.layers.len() - 1].weights
    }

    fn expected(&self, challenges: &Challenges) -> Result<Vec<f32>> {
        self.check(challenges)?;
        let mut expected = vec![0.0; challenges.len()];
        expected.par_chunks_mut(CHUNK).enumerate().try_for_each(|(chunk, expected)| {
            let mut pass = Pass::new(self);
            pass.set_weights(self, |_| Precision::Full);
            for (tile, expected) in expected.chunks_mut(TILE).enumerate() {
                let first = chunk * CHUNK + tile * TILE;
                pass.forward(self, &challenges.slice(first..first + TILE))?;
                expected.copy_from_slice(&pass.expected.0[..expected.len()]);
            }
            Ok::<_, Error>(())
        })?;
        Ok(expected)
    }
}

impl Puf for NetworkModel {
    fn challenge_bits(&self) -> usize {
        self.challenge_bits
    }

    fn eval(&self, challenges: &Challenges) -> Result<Responses> {
        Ok(pack(self.expected(challenges)?.into_iter().map(|expected| expected < 0.0)).into())
    }
}

impl SoftPuf for NetworkModel {
    fn expectation(&self, challenges: &Challenges) -> crate::Result<Array1<f32>> {
        Ok(self.expected(challenges)?.into())
    }
}

impl fmt::Display for NetworkModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<_> = self.widths().iter().map(usize::to_string).collect();
        write!(f, "a {} network on {}", widths.join("-"), self.inputs)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u32,
    challenge_bits: usize,
    inputs: Inputs,
    /// For each layer and each of its units, a weight for each input and then the bias.
    layers: Vec<Vec<Vec<f32>>>,
}

impl From<NetworkModel> for Stored {
    fn from(NetworkModel { challenge_bits, inputs, layers }: NetworkModel) -> Self {
        let layers = layers.iter().map(|layer| layer.rows().map(<[f32]>::to_vec).collect()).collect();
        Self { version: VERSION, challenge_bits, inputs, layers }
    }
}

impl TryFrom<Stored> for NetworkModel {
    type Error = Error;

    fn try_from(Stored { version, challenge_bits, inputs, layers: stored }: Stored) -> Result<Self> {
        Error::check_range("the version of a network", version, VERSION..=VERSION)?;
        Error::check_range("the number of challenge bits", challenge_bits, 1..=MAX_STAGES + 1)?;
        let count = Error::check_range("the number of layers in a network", stored.len(), 2..=MAX_LAYERS)?;
        let mut layers: Vec<Layer> = Vec::new();
        for rows in stored {
            if layers.len() + 1 == count {
                Error::check_equal("units in a network's output layer", 1, rows.len())?;
            } else if rows.is_empty() || rows.len() > MAX_WIDTH || !rows.len().is_multiple_of(BLOCK) {
                let range = format!("a multiple of {BLOCK} from {BLOCK} to {MAX_WIDTH}");
                return Err(Error::OutOfRange { what: "the size of a layer", range, value: rows.len().to_string() });
            }
            let layer_inputs = layers.last().map_or(challenge_bits * inputs.families().len(), Layer::units);
            for row in &rows {
                Error::check_equal("weights of a unit, its bias included", layer_inputs + 1, row.len())?;
            }
            let weights = rows.concat();
            for &weight in &weights {
                Error::check_range("a weight", weight, -MAX_WEIGHT..=MAX_WEIGHT)?;
            }
            layers.push(Layer { inputs: layer_inputs, weights });
        }
        Ok(Self { challenge_bits, inputs, layers })
    }
}
