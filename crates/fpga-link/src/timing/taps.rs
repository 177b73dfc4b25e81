//! Gives a bias to arbiters within a chain.
//!
//! In pufkit's model only a chain's last arbiter has a bias, but routing gives one to each. A stage that is always
//! straight does the same: just before an arbiter its feature is 1, and for later arbiters its weight adds to the next.

use std::collections::BTreeMap;

use puf_core::{
    DelayPuf,
    circuit::{Node, Wire},
};

use crate::{Result, hardware::Hardware};

/// The PUF whose chains have `weights`, and whose inner arbiters have `biases`, by chain and by the stages before them.
pub(super) fn puf(
    hardware: &Hardware,
    mut weights: Vec<Vec<f64>>,
    biases: &[BTreeMap<usize, f64>],
) -> Result<DelayPuf> {
    if biases.iter().all(BTreeMap::is_empty) {
        return Ok(DelayPuf::of(hardware.circuit.clone(), &weights)?);
    }
    for (weights, biases) in weights.iter_mut().zip(biases) {
        for (&after, &bias) in biases.iter().rev() {
            weights[after] -= bias;
            weights.insert(after, bias);
        }
    }
    Ok(DelayPuf::of(Writer { hardware, biases }.text().parse()?, &weights)?)
}

/// Writes the circuit again, with a straight stage before each arbiter that has a bias.
struct Writer<'a> {
    hardware: &'a Hardware,
    biases: &'a [BTreeMap<usize, f64>],
}

impl Writer<'_> {
    fn text(&self) -> String {
        let netlist = self.hardware.circuit.netlist();
        let mut text = format!("challenge {}\n", netlist.challenge_bits);
        let mut is_written = vec![false; netlist.nodes.len()];
        for (chain, biases) in self.biases.iter().enumerate() {
            let inputs = &netlist.feed_of(chain).inputs;
            inputs.iter().for_each(|wire| self.gates(wire.node, &mut is_written, &mut text));
            let mut names: Vec<String> = inputs.iter().map(|&wire| self.name(wire)).collect();
            biases.keys().rev().for_each(|&after| names.insert(after, "0".into()));
            text += &format!("chain{chain} = arbiter([{}])\n", names.join(", "));
        }
        netlist.responses.iter().for_each(|wire| self.gates(wire.node, &mut is_written, &mut text));
        let names: Vec<String> = netlist.responses.iter().map(|&wire| self.name(wire)).collect();
        text + &format!("response [{}]\n", names.join(", "))
    }

    /// Defines `node`, if it is a gate, after the gates that it is made from.
    fn gates(&self, node: usize, is_written: &mut [bool], text: &mut String) {
        if std::mem::replace(&mut is_written[node], true) {
            return;
        }
        let netlist = self.hardware.circuit.netlist();
        let plain = |&node: &usize| self.name(Wire { node, inverted: false });
        let value = match &netlist.nodes[node] {
            Node::Xor(terms) => format!("xor([{}])", terms.iter().map(plain).collect::<Vec<_>>().join(", ")),
            Node::Mux { select, inputs } => {
                format!("{} ? {} : {}", plain(select), self.name(inputs[1]), self.name(inputs[0]))
            }
            _ => return,
        };
        netlist.inputs_of(node).into_iter().for_each(|input| self.gates(input, is_written, text));
        *text += &format!("gate{node} = {value}\n");
    }

    fn name(&self, Wire { node, inverted }: Wire) -> String {
        let name = match self.hardware.circuit.netlist().nodes[node] {
            Node::Zero => "0".into(),
            Node::Challenge(bit) => format!("c[{bit}]"),
            Node::Arbiter { chain, after: None } => format!("chain{chain}"),
            Node::Arbiter { chain, after: Some(after) } => {
                format!("chain{chain}@{}", after + self.biases[chain].range(..=after).count())
            }
            Node::Xor(_) | Node::Mux { .. } => format!("gate{node}"),
        };
        if inverted { format!("~{name}") } else { name }
    }
}
