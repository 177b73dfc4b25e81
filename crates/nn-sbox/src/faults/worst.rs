//! Faults that favour one class, wherever it is easiest.

use std::cmp::Reverse;

use super::{Adversary, Space};
use crate::{ByteMap, Fault, Network, Result, Table};

/// At most `faults` faults that make class `rival` the commonest output, or else bring it nearest to winning an input.
///
/// Choosing them takes the network's words, so this is a better aim than an attacker has.
pub(crate) fn worst_faults(network: &Network, rival: u8, faults: usize) -> Result<Vec<Fault>> {
    if faults == 0 {
        return Ok(Vec::new());
    }
    let adversary = Adversary::new(network, Space::Word);
    let mut attacks = Vec::new();
    for input in network.inputs().filter(|&input| network.apply(input) != rival) {
        let target = adversary.target(input);
        let (gain, attack) = target.worst(rival, faults)?;
        attacks.push((gain - target.slacks()[usize::from(rival)], attack));
    }
    attacks.sort_by_key(|&(lead, _)| Reverse(lead));
    // Faults that put the rival ahead of the right class may help a third class more.
    for (_, attack) in attacks.iter().take_while(|&&(lead, _)| lead > 0) {
        if is_commonest(rival, &network.with_faults(attack)?.table()) {
            return Ok(attack.clone());
        }
    }
    Ok(attacks.into_iter().next().map_or_else(Vec::new, |(_, attack)| attack))
}

/// Whether `table` gives `value` more often than any other.
pub(crate) fn is_commonest(value: u8, table: &Table) -> bool {
    let mut counts = [0; 256];
    for &output in table.outputs() {
        counts[usize::from(output)] += 1;
    }
    counts.iter().filter(|&&count| count >= counts[usize::from(value)]).count() == 1
}
