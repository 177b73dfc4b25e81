//! Direct construction of networks with no faulty output, for any key.
//!
//! A table with distinct outputs only renames classes, so its network just has to recognise its input, and the key
//! only reorders the columns of `w2`. A recogniser is made of one of these:
//!
//! - **Rings**: stored sets of neurons that each weigh all 8 input bits. They were found once, with no key, by raising
//!   the ratio of margin to worst damage (the `sbox_search` program). Several sets side by side add their margins.
//! - **Bit copies**: at least three neurons that copy each input bit and two that negate it. This is smaller for
//!   tables of up to 4 bits.
//!
//! A table that repeats an output needs a class to win on unrelated inputs, so it gets a few **detectors** for each
//! input instead. Neurons that are left over stay idle. Whatever is built is certified before it is returned.

mod neurons;

use std::iter::repeat_n;

use neurons::{Neuron, assemble};
pub use neurons::{RING_WORDS, Ring, from_rings};

use crate::{Error, MAX_HIDDEN, Network, Result, Table, faults::certify_any_order};

/// The stored sets, named for their numbers of neurons. They withstand 1, 2, .. 7 faults.
const RING_SETS: [&[Ring]; 7] = [
    &include!("rings/24.in"),
    &include!("rings/40.in"),
    &include!("rings/64.in"),
    &include!("rings/80.in"),
    &include!("rings/96.in"),
    &include!("rings/112.in"),
    &include!("rings/128.in"),
];

/// The fewest copies of each input bit that withstand a fault.
const BIT_COPIES: usize = 5;

/// The fewest hidden neurons that [`build`] accepts for `table`.
pub fn least_hidden(table: &Table) -> usize {
    if table.is_injective() {
        (8 * RING_SETS[0].len()).min(BIT_COPIES * table.input_bits())
    } else {
        detectors(table).len()
    }
}

/// A network of 8-bit words that computes `table` and withstands any one fault in the word space, or more when it has
/// the neurons for it.
///
/// # Errors
///
/// If `hidden` is less than [`least_hidden`] or more than [`MAX_HIDDEN`].
pub fn build(table: &Table, hidden: usize) -> Result<Network> {
    let (inputs, least) = (table.input_bits(), least_hidden(table));
    if hidden < least {
        return Err(Error::TooSmall { hidden, least });
    }
    Error::check("the number of hidden neurons", hidden, least..=MAX_HIDDEN)?;
    let padded = |mut neurons: Vec<Neuron>, classes| {
        neurons.resize(hidden, Neuron::IDLE);
        assemble(&neurons, inputs, classes)
    };
    let mut candidates = Vec::new();
    if table.is_injective() {
        // At 8 bits the rings are stronger at every size.
        let copies = if inputs < 8 { bit_copies(inputs, hidden) } else { Vec::new() };
        for neurons in [rings(hidden), copies].into_iter().filter(|neurons| !neurons.is_empty()) {
            candidates.push(padded(neurons, 1 << inputs)?.relabelled(table));
        }
    } else {
        candidates.push(padded(vec![detectors(table); hidden / least].concat(), table.classes())?);
    }
    let right = candidates.into_iter().filter(|network| table.mismatches(network) == 0);
    match right.map(|network| (certify_any_order(&network), network)).max_by_key(|&(tolerates, _)| tolerates) {
        Some((1.., network)) => Ok(network),
        _ => Err(Error::TooSmall { hidden, least }),
    }
}

/// The largest stored set that fits, again and again.
fn rings(hidden: usize) -> Vec<Neuron> {
    let mut neurons = Vec::new();
    while let Some(set) = RING_SETS.iter().rfind(|set| neurons.len() + 8 * set.len() <= hidden) {
        neurons.extend(set.iter().flat_map(Neuron::of_ring));
    }
    neurons
}

/// A fault can raise a negating neuron twice as far as a copying one, so two thirds are copies to outvote it.
fn bit_copies(inputs: usize, hidden: usize) -> Vec<Neuron> {
    let each = hidden / inputs;
    (0..inputs).flat_map(|bit| (0..each).map(move |copy| Neuron::bit(bit, copy >= (each + 1) / 3))).collect()
}

/// A fault can raise a silent detector to 254, so the detectors of each input sum to more.
fn detectors(table: &Table) -> Vec<Neuron> {
    let copies = |input| 254 / Neuron::detector_strength(input) as usize + 1;
    let inputs = (0..=255).take(table.outputs().len());
    inputs.flat_map(|input| repeat_n(Neuron::detector(table, input), copies(input))).collect()
}
