//! The weights that a run starts from: random ones, those of a smaller network, or the chains of another model.

use puf_core::{DelayPuf, Puf, seed::Rng};

use super::{Inputs, NetworkModel, layer::Layer, schedule::Widths};
use crate::lr::{plain_chains, weights::set_gain};

/// The gain of a random first-layer unit. It starts nearly linear, and so hears every sample.
const FIRST_GAIN: f32 = 0.5;

/// The norm of a ReLU unit's weights, √2, which keeps the size of the signal from layer to layer (He et al., 2015).
const RELU_NORM: f32 = std::f32::consts::SQRT_2;

/// The norm of the output's weights: small, so that a random network is unsure.
const OUTPUT_NORM: f32 = 0.5;

/// The gain of a unit that is a known chain: sharp enough to answer as the chain does, and soft enough still to turn.
const CHAIN_GAIN: f32 = 2.5;

pub(super) fn random(challenge_bits: usize, inputs: Inputs, widths: Widths, rng: &mut Rng) -> NetworkModel {
    let [first, second, third] = widths;
    let layers = vec![
        Layer::random(first, challenge_bits * inputs.families().len(), FIRST_GAIN, rng),
        Layer::random(second, first, RELU_NORM, rng),
        Layer::random(third, second, RELU_NORM, rng),
        Layer::random(1, third, OUTPUT_NORM, rng),
    ];
    NetworkModel { challenge_bits, inputs, layers }
}

/// A network that answers as `smaller` does, with further units that are random and as yet unheard.
pub(super) fn widened(smaller: &NetworkModel, inputs: Inputs, widths: Widths, rng: &mut Rng) -> NetworkModel {
    let mut model = random(smaller.challenge_bits, inputs, widths, rng);
    for (layer, old) in model.layers.iter_mut().zip(&smaller.layers) {
        layer.take_over(old);
    }
    model
}

/// A random network whose first units are the chains of an Arbiter, XOR or Interpose model.
pub(super) fn around_chains(chains: &DelayPuf, inputs: Inputs, widths: Widths, rng: &mut Rng) -> NetworkModel {
    let bits = chains.challenge_bits();
    let mut chains = plain_chains(chains);
    for chain in &mut chains {
        set_gain(chain, CHAIN_GAIN);
    }
    let mut model = random(bits, inputs, widths, rng);
    model.layers[0].take_over(&Layer { inputs: bits, weights: chains.concat() });
    model
}
