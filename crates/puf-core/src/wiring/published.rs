//! The wiring of each design that has a name.

use std::sync::{Mutex, PoisonError};

use super::{Kind, Wiring, permutations};
use crate::{Design, Error, Result};

/// The wiring that was made last. Its tables take longer to fill than a device takes to draw, and every device of a
/// population, like every run of a learner, asks for the same.
static LATEST: Mutex<Option<(Design, Wiring)>> = Mutex::new(None);

impl Wiring {
    /// The wiring of `design` for challenges of `bits` bits. Arbiter, XOR and Interpose PUFs have none.
    ///
    /// # Errors
    /// If the design cannot have that many bits, or is a custom one.
    pub fn of(design: Design, bits: usize) -> Result<Option<Self>> {
        Error::check_range("the number of stages", bits, 1..=crate::MAX_STAGES + usize::from(design.is_plain()))?;
        design.check(bits)?;
        let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, wiring)) =
            latest().as_ref().filter(|(of, wiring)| *of == design && wiring.challenge_bits == bits)
        {
            return Ok(Some(wiring.clone()));
        }
        let wiring = match design {
            Design::Xor { .. } | Design::Interpose { .. } => return Ok(None),
            Design::Custom { .. } => {
                return Err(Error::Unsupported("a custom design needs its circuit or its wiring to be given"));
            }
            Design::FeedForward { chains, loops } => Self::feed_forward(bits, &vec![loops.as_slice().to_vec(); chains]),
            Design::Lightweight { chains, .. } => {
                Self::xor_gates(bits, &(0..chains).map(|chain| lightweight(bits, chain)).collect::<Vec<_>>())
            }
            Design::Permutation { chains } => Self::permutations(&permutations::orders(bits, chains)),
            Design::RandomTransform { chains } => Self::new(bits, chains, || Ok(Kind::Hashed)),
            // A ring's features are the challenge bits themselves, and so are those of a chain with these inputs.
            Design::BistableRing { chains } => {
                Self::xor_gates(bits, &vec![(0..bits).map(|i| (i..bits.min(i + 2)).collect()).collect(); chains])
            }
            _ => design.circuit(bits).map(Self::from),
        }?;
        *latest() = Some((design, wiring.clone()));
        Ok(Some(wiring))
    }

    /// For each response bit of `design`, the wiring of the chains whose XOR it is. Plain designs have none.
    ///
    /// # Errors
    /// As for [`Self::of`].
    pub fn of_each_output(design: Design, bits: usize) -> Result<Vec<Self>> {
        let Some(whole) = Self::of(design, bits)? else { return Ok(Vec::new()) };
        let part = |chains: Vec<usize>| whole.subset(&chains).filter(|_| chains.len() < whole.chains);
        Ok(design.outputs().into_iter().map(|chains| part(chains).unwrap_or_else(|| whole.clone())).collect())
    }
}

/// Majzoobi et al.'s input network, on the challenge rotated by the chain's number: the XOR of each even pair of
/// neighbours, the first bit, and the XOR of each odd pair.
fn lightweight(bits: usize, chain: usize) -> Vec<Vec<usize>> {
    let bit = |i: usize| (i + chain) % bits;
    let pairs = |first: usize| (first..bits - 1).step_by(2).map(move |i| vec![bit(i), bit(i + 1)]);
    pairs(0).chain([vec![bit(0)]]).chain(pairs(1)).collect()
}
