//! The hidden neurons that constructions are made of.

use crate::{Network, Result, Shape, Table};

/// The words of a [`Ring`].
pub const RING_WORDS: usize = 8 + 1 + 256;

/// Eight neurons of a network that answers `x` to `x`, given by the first: its 8 input weights, its bias and its 256
/// output weights. Neuron `s` is the first with its input and its classes rotated left by `s` bits.
pub type Ring = [i8; RING_WORDS];

/// A hidden neuron for an input of up to 8 bits.
#[derive(Clone)]
pub(super) struct Neuron {
    weights: [i8; 8],
    bias: i8,
    votes: [i8; 256],
}

impl Neuron {
    /// Never fires and votes for nothing, so it takes two faults to make it count.
    pub const IDLE: Self = Self { weights: [0; 8], bias: i8::MIN, votes: [0; 256] };

    pub fn of_ring(ring: &Ring) -> [Self; 8] {
        std::array::from_fn(|turn| Self {
            weights: std::array::from_fn(|bit| ring[(bit + 8 - turn) % 8]),
            bias: ring[8],
            votes: std::array::from_fn(|class| ring[9 + usize::from((class as u8).rotate_right(turn as u32))]),
        })
    }

    /// Fires when input bit `bit` equals `value`, and votes for the inputs that agree.
    pub fn bit(bit: usize, value: bool) -> Self {
        let mut weights = [0; 8];
        weights[bit] = if value { 127 } else { -127 };
        let votes = std::array::from_fn(|class| if (class >> bit & 1 == 1) == value { 127 } else { -127 });
        Self { weights, bias: if value { 0 } else { 127 }, votes }
    }

    /// Fires on `input` alone, as strongly as its bias allows, and votes for that input's output in `table`.
    pub fn detector(table: &Table, input: u8) -> Self {
        let strength = Self::detector_strength(input);
        let mut votes = [-127; 256];
        votes[usize::from(table.outputs()[usize::from(input)])] = 127;
        let weights = std::array::from_fn(|bit| if input >> bit & 1 == 1 { strength } else { -strength });
        Self { weights, bias: strength * (1 - input.count_ones() as i8), votes }
    }

    pub fn detector_strength(input: u8) -> i8 {
        127 / (input.count_ones() as i8 - 1).max(1)
    }
}

/// The network of these neurons, cut down to `inputs` bits and `classes` outputs.
pub(super) fn assemble(neurons: &[Neuron], inputs: usize, classes: usize) -> Result<Network> {
    let shape = Shape { inputs, hidden: neurons.len(), classes, word_bits: 8 };
    let mut words: Vec<i8> = (0..inputs).flat_map(|bit| neurons.iter().map(move |n| n.weights[bit])).collect();
    words.extend(neurons.iter().map(|neuron| neuron.bias));
    neurons.iter().for_each(|neuron| words.extend(&neuron.votes[..classes]));
    words.resize(shape.parameters(), 0);
    Network::new(shape, &words)
}

/// The 8-bit network of these rings. Nothing about it is certified; this is for the search that finds rings.
///
/// # Errors
///
/// If there are no rings, or more than a network can hold.
pub fn from_rings(rings: &[Ring]) -> Result<Network> {
    assemble(&rings.iter().flat_map(Neuron::of_ring).collect::<Vec<_>>(), 8, 256)
}
