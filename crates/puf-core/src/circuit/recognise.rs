//! Circuits that are a simpler design in other words, and so have a faster way to be simulated and fitted.

use super::{Circuit, Netlist, Node, Wire, graph::terms};
use crate::{Design, MAX_CHAINS, Wiring};

impl Circuit {
    /// The Arbiter, XOR or Interpose design that this circuit is, with its chains in the same order, if it is one.
    pub fn plain_design(&self) -> Option<Design> {
        let netlist = self.netlist();
        let lower = self.xored_chains()?;
        let upper = lower[0];
        let has_plain_inputs = |chain: usize| {
            let feed = netlist.feed_of(chain);
            feed.source == 0 && feed.drivers.is_empty() && feed.features.len() == self.challenge_bits()
        };
        if netlist.chains.iter().any(|chain| chain.is_ring) || !lower.iter().copied().eq(upper..self.chains()) {
            return None;
        }
        let design = if upper == 0 {
            lower.iter().all(|&chain| has_plain_inputs(chain)).then_some(Design::Xor { chains: lower.len() })?
        } else {
            let position = Some(netlist.inserted_bit(upper)?).filter(|&position| position != self.challenge_bits() / 2);
            let is_interposed = lower.iter().all(|&chain| netlist.chains[chain].feed == netlist.chains[upper].feed)
                && chains_in_xor(netlist, netlist.feed_of(upper).drivers[0].wire)?.into_iter().eq(0..upper)
                && (0..upper).all(has_plain_inputs);
            is_interposed.then_some(Design::Interpose { upper, lower: lower.len(), position })?
        };
        design.check(self.challenge_bits()).ok().map(|()| design)
    }

    /// If the response is the XOR of equally long chains that get the challenge through XOR gates alone: those chains,
    /// and the gates as a transform.
    pub fn xor_of_transforms(&self) -> Option<(Vec<usize>, Wiring)> {
        let netlist = self.netlist();
        let chains = self.xored_chains().filter(|chains| chains.len() <= MAX_CHAINS)?;
        let challenge_bit =
            |&term: &usize| if let Node::Challenge(bit) = netlist.nodes[term] { Some(bit) } else { None };
        let gate = |input: &Wire| match input.inverted {
            true => None,
            false => terms(&netlist.nodes, &input.node).iter().map(challenge_bit).collect(),
        };
        let gates = |&chain: &usize| netlist.feed_of(chain).inputs.iter().map(gate).collect();
        let inputs: Vec<Vec<Vec<usize>>> = chains.iter().map(gates).collect::<Option<_>>()?;
        Some((chains, Wiring::xor_gates(self.challenge_bits(), &inputs).ok()?))
    }

    /// The chains whose XOR is the only response bit, in ascending order.
    pub(crate) fn xored_chains(&self) -> Option<Vec<usize>> {
        let [response] = self.netlist().responses[..] else { return None };
        chains_in_xor(self.netlist(), response)
    }
}

fn chains_in_xor(netlist: &Netlist, wire: Wire) -> Option<Vec<usize>> {
    let chain = |&term: &usize| match netlist.nodes[term] {
        Node::Arbiter { chain, after: None } => Some(chain),
        _ => None,
    };
    let chains: Vec<usize> = terms(&netlist.nodes, &wire.node).iter().map(chain).collect::<Option<_>>()?;
    (!wire.inverted && !chains.is_empty()).then_some(chains)
}
