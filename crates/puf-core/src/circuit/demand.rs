//! Which challenges need an arbiter's answer. Behind a tree of multiplexers, few do.

use super::{Netlist, Node, Wire};

/// An order in which to work out the responses, and when each node matters to them.
pub(super) struct Demand {
    /// The nodes under the responses, each after its inputs, and a selector before what it selects among.
    pub order: Vec<usize>,
    /// For each node, signals that come before it in that order. It matters only where all of them are 1.
    pub conditions: Vec<Vec<Wire>>,
}

impl Demand {
    pub fn of(netlist: &Netlist) -> Self {
        let mut uses = vec![0; netlist.nodes.len()];
        let inputs = netlist.order.iter().flat_map(|&node| netlist.inputs_of(node));
        inputs.chain(netlist.responses.iter().map(|wire| wire.node)).for_each(|node| uses[node] += 1);

        let mut walk = Walk {
            netlist,
            is_visited: vec![false; uses.len()],
            demand: Self { order: Vec::new(), conditions: vec![Vec::new(); uses.len()] },
            uses,
        };
        netlist.responses.iter().for_each(|wire| walk.visit(wire.node, &[]));
        walk.demand
    }
}

struct Walk<'a> {
    netlist: &'a Netlist,
    uses: Vec<usize>,
    is_visited: Vec<bool>,
    demand: Demand,
}

impl Walk<'_> {
    /// The recursion is bounded, since a netlist has at most [`super::MAX_DEPTH`] levels.
    fn visit(&mut self, node: usize, conditions: &[Wire]) {
        if std::mem::replace(&mut self.is_visited[node], true) {
            return;
        }
        // Another use may need it on other challenges.
        let conditions = if self.uses[node] == 1 { conditions } else { &[] };
        match self.netlist.nodes[node] {
            Node::Mux { select, inputs } => {
                self.visit(select, conditions);
                for (input, inverted) in inputs.into_iter().zip([true, false]) {
                    self.visit(input.node, &[conditions, &[Wire { node: select, inverted }]].concat());
                }
            }
            // The features of a chain with drivers serve its other arbiters too, so they must be right throughout.
            Node::Arbiter { .. } => self.netlist.inputs_of(node).into_iter().for_each(|input| self.visit(input, &[])),
            _ => self.netlist.inputs_of(node).into_iter().for_each(|input| self.visit(input, conditions)),
        }
        self.demand.conditions[node] = conditions.to_vec();
        self.demand.order.push(node);
    }
}
