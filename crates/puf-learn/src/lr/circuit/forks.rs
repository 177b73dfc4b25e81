//! The places where chains choose among other chains.

use puf_core::circuit::{Netlist, Node};

use super::likelihood::chains_under;

/// The multiplexers that one hidden bit selects for.
#[derive(Debug, Clone)]
pub(super) struct Fork {
    /// The fewest multiplexers between it and the response.
    pub depth: usize,
    /// The chains that select.
    pub selectors: Vec<usize>,
    /// The other chains that it passes on for a 0, and those for a 1. Neither list is empty.
    pub sides: [Vec<usize>; 2],
}

impl Fork {
    /// The forks under the first response bit, from the least deep on. An AND or an OR has only one side, and is none.
    pub fn all(netlist: &Netlist) -> Vec<Self> {
        let mut depths = vec![usize::MAX; netlist.nodes.len()];
        depths[netlist.responses[0].node] = 0;
        let mut forks: Vec<Self> = Vec::new();
        for &node in netlist.order.iter().rev() {
            let depth = depths[node];
            let is_mux = matches!(netlist.nodes[node], Node::Mux { .. });
            for input in netlist.inputs_of(node) {
                depths[input] = depths[input].min(depth.saturating_add(is_mux.into()));
            }
            let Node::Mux { select, inputs } = netlist.nodes[node] else { continue };
            if depth == usize::MAX || !netlist.is_hidden[select] {
                continue;
            }
            let selectors = chains_under(netlist, select);
            let place = forks.iter().position(|fork| fork.selectors == selectors).unwrap_or(forks.len());
            if place == forks.len() {
                forks.push(Self { depth, selectors, sides: Default::default() });
            }
            let Self { depth: least, selectors, sides } = &mut forks[place];
            *least = depth.min(*least);
            for (side, input) in sides.iter_mut().zip(inputs) {
                side.extend(chains_under(netlist, input.node).into_iter().filter(|chain| !selectors.contains(chain)));
                side.sort_unstable();
                side.dedup();
            }
        }
        forks.retain(|fork| fork.sides.iter().all(|side| !side.is_empty()));
        forks.sort_by_key(|fork| fork.depth);
        forks
    }

    /// The chains that select, and those that they choose among.
    pub fn chains(&self) -> impl Iterator<Item = usize> {
        self.selectors.iter().chain(self.sides.iter().flatten()).copied()
    }
}
