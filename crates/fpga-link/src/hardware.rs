//! A circuit as a chip holds it: chains with arbiters along them, which decide in rounds.

use std::collections::BTreeMap;

use puf_core::{
    Circuit,
    circuit::{Netlist, Node},
};

use crate::{Error, Result};

/// The inputs of a LUT on the smallest family.
const LUT_INPUTS: usize = 4;

pub(crate) struct Hardware {
    pub circuit: Circuit,
    pub chains: Vec<Chain>,
    /// For each node, whether it reaches a stage or the response.
    pub is_used: Vec<bool>,
    pub rounds: usize,
    /// The most LUTs on the way from a register to a stage.
    pub gate_levels: usize,
}

pub(crate) struct Chain {
    pub stages: usize,
    /// For each arbiter, the stages before it and the round in which it decides.
    pub arbiters: BTreeMap<usize, usize>,
}

impl Hardware {
    pub fn new(circuit: &Circuit) -> Result<Self> {
        let netlist = circuit.netlist();
        if netlist.chains.iter().any(|chain| chain.is_ring) {
            return Err(Error::Impossible("a board holds arbiter chains and gates, and no Bistable Ring".into()));
        }
        let chain = |chain| Chain { stages: circuit.stages(chain), arbiters: BTreeMap::new() };
        let mut chains: Vec<Chain> = (0..circuit.chains()).map(chain).collect();
        if chains.is_empty() {
            return Err(Error::Impossible("the circuit has no chain".into()));
        }

        // For each node, the rounds that must be over before it has its value.
        let mut known_after = vec![0; netlist.nodes.len()];
        for &node in &netlist.order {
            known_after[node] = netlist.inputs_of(node).into_iter().map(|input| known_after[input]).max().unwrap_or(0);
            if let Node::Arbiter { chain, after } = netlist.nodes[node] {
                let chain = &mut chains[chain];
                chain.arbiters.insert(after.unwrap_or(chain.stages), known_after[node]);
                known_after[node] += 1;
            }
        }
        let rounds = known_after.into_iter().max().unwrap_or(1);
        Ok(Self { circuit: circuit.clone(), chains, is_used: used(netlist), rounds, gate_levels: gate_levels(netlist) })
    }

    pub fn longest_chain(&self) -> usize {
        self.chains.iter().map(|chain| chain.stages).max().unwrap_or(0)
    }
}

/// The nodes that a gate is made from. They have lower numbers than it has.
fn gate_inputs(netlist: &Netlist, node: usize) -> Vec<usize> {
    if matches!(netlist.nodes[node], Node::Arbiter { .. }) { Vec::new() } else { netlist.inputs_of(node) }
}

fn used(netlist: &Netlist) -> Vec<bool> {
    let mut is_used = vec![false; netlist.nodes.len()];
    for wire in netlist.feeds.iter().flat_map(|feed| &feed.inputs).chain(&netlist.responses) {
        is_used[wire.node] = true;
    }
    for node in (0..is_used.len()).rev() {
        if is_used[node] {
            gate_inputs(netlist, node).into_iter().for_each(|input| is_used[input] = true);
        }
    }
    is_used
}

fn gate_levels(netlist: &Netlist) -> usize {
    let mut levels: Vec<usize> = Vec::new();
    for node in 0..netlist.nodes.len() {
        let inputs = gate_inputs(netlist, node);
        let own = inputs.len().saturating_sub(1).checked_ilog(LUT_INPUTS).map_or(0, |full| full as usize + 1);
        levels.push(own + inputs.into_iter().map(|input| levels[input]).max().unwrap_or(0));
    }
    netlist.feeds.iter().flat_map(|feed| &feed.inputs).map(|wire| levels[wire.node]).max().unwrap_or(0)
}
