//! Faults that favour one class, wherever it is easiest.

use std::cmp::Reverse;

use super::{Adversary, Space};
use crate::{ByteMap, Fault, Network, Result};

/// At most `faults` faults that make class `rival` win an input that is not its own, or else bring it nearest to that.
///
/// Choosing them takes the network's words, so this is a better aim than an attacker has.
pub(crate) fn worst_faults(network: &Network, rival: u8, faults: usize) -> Result<Vec<Fault>> {
    let adversary = Adversary::new(network, Space::Word);
    let mut attacks = Vec::new();
    for input in network.inputs().filter(|&input| network.apply(input) != rival) {
        let target = adversary.target(input);
        let (gain, attack) = target.worst(rival, faults)?;
        attacks.push((gain - target.slacks()[usize::from(rival)], input, attack));
    }
    attacks.sort_by_key(|&(lead, ..)| Reverse(lead));
    // Faults that put the rival ahead of the right class may put a third class further ahead still.
    for (_, input, attack) in attacks.iter().take_while(|&&(lead, ..)| lead > 0) {
        if network.with_faults(attack)?.apply(*input) == rival {
            return Ok(attack.clone());
        }
    }
    Ok(attacks.into_iter().next().map_or_else(Vec::new, |(.., attack)| attack))
}
