//! How many simultaneous faults a network withstands.

use std::fmt;

use super::{Adversary, Space};
use crate::{ByteMap, Fault, Network};

/// The most simultaneous faults that are certified.
pub const MAX_FAULTS: usize = 32;

/// The proven number of simultaneous faults that change no output.
#[derive(Clone, Copy)]
pub struct Certificate<'a> {
    network: &'a Network,
    space: Space,
    tolerates: usize,
    /// An input and a class that wins it through one fault more.
    weakest: Option<(u8, u8)>,
}

/// Faults that change an output. It reveals the key, which is why its `Debug` form shows only their number.
#[derive(Clone, PartialEq, Eq, serde::Serialize)]
pub struct Counterexample {
    /// The faults, all at once.
    pub faults: Vec<Fault>,
    /// The input.
    pub input: u8,
    /// The output without the faults.
    pub expected: u8,
    /// The output with them.
    pub output: u8,
}

/// Finds the greatest `t`, up to [`MAX_FAULTS`], such that no `t` faults of `space` change any output.
pub fn certify(network: &Network, space: Space) -> Certificate<'_> {
    search(network, space, false)
}

/// The tolerance in the word space if every tie is lost. It holds for every order of the classes, so for every key.
pub(crate) fn certify_any_order(network: &Network) -> usize {
    search(network, Space::Word, true).tolerates
}

fn search(network: &Network, space: Space, lose_ties: bool) -> Certificate<'_> {
    let adversary = Adversary::new(network, space);
    let (mut tolerates, mut weakest) = (MAX_FAULTS, None);
    for input in network.inputs() {
        let target = adversary.target(input);
        let (winner, bound) = (usize::from(target.output()), target.bound(tolerates));
        for (rival, &slack) in target.slacks().iter().enumerate() {
            let slack = slack - i64::from(lose_ties && rival > winner);
            if rival == winner || slack >= bound {
                continue;
            }
            if let Some(enough) = target.gains(rival, tolerates).iter().position(|&gain| gain > slack) {
                (tolerates, weakest) = (enough.saturating_sub(1), Some((input, rival as u8)));
            }
        }
        if tolerates == 0 {
            break;
        }
    }
    Certificate { network, space, tolerates, weakest }
}

impl Certificate<'_> {
    /// Any this many faults at once are harmless. Below [`MAX_FAULTS`] it is exact: one more can do harm.
    pub fn tolerates(&self) -> usize {
        self.tolerates
    }

    /// A smallest set of faults that changes an output, or `None` at [`MAX_FAULTS`]. **It reveals the key.**
    pub fn counterexample(&self) -> Option<Counterexample> {
        let (input, rival) = self.weakest?;
        let (_, faults) =
            Adversary::new(self.network, self.space).target(input).worst(rival, self.tolerates + 1).ok()?;
        let output = self.network.with_faults(&faults).ok()?.apply(input);
        Some(Counterexample { faults, input, expected: self.network.apply(input), output })
    }
}

impl fmt::Debug for Certificate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { space, tolerates, .. } = self;
        f.debug_struct("Certificate").field("space", space).field("tolerates", tolerates).finish_non_exhaustive()
    }
}

impl fmt::Debug for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counterexample").field("faults", &self.faults.len()).finish_non_exhaustive()
    }
}
