//! A circuit as single bits: XOR gates, multiplexers and arbiters.
//!
//! Equal gates are made once, and an XOR of XORs is one gate. So however a design is written, the bits that reach a
//! stage show as a plain sum of challenge bits and of other signals.

use std::collections::HashMap;

/// One bit of a circuit.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Node {
    /// The constant 0.
    Zero,
    /// A bit of the challenge.
    Challenge(usize),
    /// The answer of a chain.
    Arbiter {
        /// The chain's number.
        chain: usize,
        /// The stages before the arbiter, unless it is the one that ends the chain.
        after: Option<usize>,
    },
    /// The XOR of two or more nodes, in ascending order, none of which is itself an XOR.
    Xor(Vec<usize>),
    /// A two-way multiplexer. With a constant input it is an AND or an OR.
    Mux {
        /// The node that selects.
        select: usize,
        /// The inputs for a 0 and for a 1.
        inputs: [Wire; 2],
    },
}

/// A node, or its complement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Wire {
    /// The node's number.
    pub node: usize,
    /// Whether it is complemented.
    pub inverted: bool,
}

impl Wire {
    pub(super) const ZERO: Self = Self { node: 0, inverted: false };
    pub(super) const ONE: Self = Self { node: 0, inverted: true };

    pub(super) fn of(node: usize) -> Self {
        Self { node, inverted: false }
    }

    pub(super) fn inverted_if(self, condition: bool) -> Self {
        Self { inverted: self.inverted != condition, ..self }
    }
}

/// A chain, with the signal that drives each stage. A ring is held as the arbiter chain that has its features.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Chain {
    pub inputs: Vec<Wire>,
    pub is_ring: bool,
}

/// The most gate inputs and wires that making a circuit may take. It bounds time and memory, whatever the text.
const MAX_WORK: usize = 1 << 24;

/// What a node costs, counted in wires.
const NODE_WORK: usize = 64;

/// A circuit has outgrown [`MAX_WORK`].
pub(super) struct TooLarge;

pub(super) struct Graph {
    pub nodes: Vec<Node>,
    numbers: HashMap<Node, usize>,
    work: usize,
}

impl Graph {
    pub fn new() -> Self {
        Self { nodes: vec![Node::Zero], numbers: HashMap::new(), work: 0 }
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.work += work;
        if self.work > MAX_WORK { Err(TooLarge) } else { Ok(()) }
    }

    pub fn add(&mut self, node: Node) -> Result<Wire, TooLarge> {
        if let Some(&number) = self.numbers.get(&node) {
            return Ok(Wire::of(number));
        }
        self.spend(NODE_WORK)?;
        self.numbers.insert(node.clone(), self.nodes.len());
        self.nodes.push(node);
        Ok(Wire::of(self.nodes.len() - 1))
    }

    pub fn xor(&mut self, wires: &[Wire]) -> Result<Wire, TooLarge> {
        let mut all = Vec::new();
        for wire in wires {
            let terms = terms(&self.nodes, &wire.node);
            all.extend_from_slice(terms);
            self.spend(terms.len())?;
        }
        all.sort_unstable();
        let odd: Vec<usize> = all.chunk_by(PartialEq::eq).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect();
        let sum = match odd[..] {
            [] => Wire::ZERO,
            [only] => Wire::of(only),
            _ => self.add(Node::Xor(odd))?,
        };
        Ok(wires.iter().fold(sum, |sum, wire| sum.inverted_if(wire.inverted)))
    }

    pub fn mux(&mut self, select: Wire, mut inputs: [Wire; 2]) -> Result<Wire, TooLarge> {
        self.spend(inputs.len())?;
        if select.inverted {
            inputs.reverse();
        }
        let [if_zero, if_one] = inputs;
        if select.node == Wire::ZERO.node || if_zero == if_one {
            Ok(if_zero)
        } else if if_zero.node == if_one.node {
            self.xor(&[Wire::of(select.node), if_zero])
        } else {
            self.add(Node::Mux { select: select.node, inputs })
        }
    }

    /// The AND of `wires`, as a balanced tree.
    pub fn and(&mut self, wires: &[Wire]) -> Result<Wire, TooLarge> {
        match wires {
            [] => Ok(Wire::ONE),
            [only] => Ok(*only),
            _ => {
                let (first, second) = wires.split_at(wires.len() / 2);
                let (first, second) = (self.and(first)?, self.and(second)?);
                self.mux(first, [Wire::ZERO, second])
            }
        }
    }

    pub fn or(&mut self, wires: &[Wire]) -> Result<Wire, TooLarge> {
        let complements: Vec<Wire> = wires.iter().map(|wire| wire.inverted_if(true)).collect();
        Ok(self.and(&complements)?.inverted_if(true))
    }

    /// One of `inputs`, which are two to the power of the bits of `index`.
    pub fn select(&mut self, index: &[Wire], inputs: &[Wire]) -> Result<Wire, TooLarge> {
        let Some((&highest, lower)) = index.split_last() else { return Ok(inputs[0]) };
        let (first, second) = inputs.split_at(inputs.len() / 2);
        let halves = [self.select(lower, first)?, self.select(lower, second)?];
        self.mux(highest, halves)
    }

    pub fn majority(&mut self, wires: &[Wire]) -> Result<Wire, TooLarge> {
        // `at_least[n]` says whether the wires so far hold `n` ones.
        let needed = wires.len() / 2 + 1;
        let mut at_least = vec![Wire::ZERO; needed + 1];
        at_least[0] = Wire::ONE;
        for &wire in wires {
            for ones in (1..=needed).rev() {
                at_least[ones] = self.mux(wire, [at_least[ones], at_least[ones - 1]])?;
            }
        }
        Ok(at_least[needed])
    }
}

/// The nodes whose XOR `node` is.
pub(super) fn terms<'a>(nodes: &'a [Node], node: &'a usize) -> &'a [usize] {
    match &nodes[*node] {
        Node::Zero => &[],
        Node::Xor(terms) => terms,
        _ => std::slice::from_ref(node),
    }
}
