//! Writes the expected response of a circuit as a formula in the sums of its chains' parts.
//!
//! Each arbiter answers softly and on its own, given its inputs. A gate whose inputs are independent maps their
//! expectations exactly. Where they are not, or where a bit drives a stage, both values of one bit are tried:
//!
//! ```text
//! E[gate] = P(bit = 0) · E[gate | bit = 0] + P(bit = 1) · E[gate | bit = 1]
//! ```
//!
//! That is done at the lowest gate that needs it, so the loops of different chains do not multiply each other's work.
//! Where the branches would still be too many, the remaining bits are taken as independent, and a delay that hangs on
//! them has a mean and a variance.

use std::collections::HashMap;

use puf_core::{
    Bits, Circuit,
    circuit::{Netlist, Node, Wire},
};

use super::{
    parts::{self, Part},
    tape::{Formula, Op, Tape, Value},
};
use crate::Result;

/// The most operations in a quick formula. That is about nine loops in one chain, at a few million samples a second.
pub(super) const QUICK: usize = 1 << 12;

/// The most in a thorough one, which is about thirteen loops.
pub(super) const THOROUGH: usize = 1 << 16;

/// The bits that are tried within one another, in the order of preference: all, or else so few that a formula stays small.
const NESTED_BITS: [usize; 4] = [usize::MAX, 4, 2, 1];

/// The steps that writing a formula may take for each operation that it may have. Then a hopeless one is soon given up.
const STEPS_PER_OP: usize = 512;

/// The most parts in all chains. Each takes 3 KiB in every run.
const MAX_PARTS: usize = 1 << 15;

/// A bit that follows from the challenge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Known {
    Node(usize),
    Feature { source: usize, feature: usize },
}

/// The expectation of `1 - 2 · response`, for the first response bit of a circuit.
#[derive(Debug)]
pub(super) struct Likelihood {
    pub circuit: Circuit,
    /// The chains that reach the response.
    pub chains: Vec<usize>,
    /// Their parts, chain by chain.
    pub parts: Vec<Part>,
    pub known: Vec<Known>,
    pub tape: Tape,
}

impl Likelihood {
    /// The exact formula if it has no more than `most_ops` operations, and otherwise an approximate one.
    pub fn new(circuit: &Circuit, most_ops: usize) -> Result<Self> {
        Self::nesting(circuit, &NESTED_BITS, most_ops)
    }

    /// The formula for the first of `choices` at which it is small enough, or else the one that tries no bit.
    pub fn nesting(circuit: &Circuit, choices: &[usize], most_ops: usize) -> Result<Self> {
        let netlist = circuit.netlist();
        let chains = chains_under(netlist, netlist.responses[0].node);
        let parts: Vec<Part> = chains.iter().flat_map(|&chain| parts::of_chain(netlist, chain)).collect();
        let what = "the number of runs of stages between the hidden bits and arbiters of a circuit";
        puf_core::Error::check_range(what, parts.len(), 0..=MAX_PARTS)?;
        let write = |nested_bits: usize| {
            let mut writer = Writer::new(netlist, &parts, nested_bits, most_ops);
            let result = writer.of_wire(netlist.responses[0]).ok()?;
            // A part that lies beyond the only arbiter in use must still get its slope, which is zero.
            for part in 0..parts.len() {
                writer.formula.push(Op::Part(part as u32));
            }
            Some((writer.known, writer.formula.into_tape(result)))
        };
        let written = choices.iter().copied().chain([0]).find_map(write);
        let (known, tape) = written.ok_or(puf_core::Error::Unsupported("the circuit is too large to fit"))?;
        Ok(Self { circuit: circuit.clone(), chains, parts, known, tape })
    }
}

/// The chains that `node` depends on, in ascending order.
pub(super) fn chains_under(netlist: &Netlist, node: usize) -> Vec<usize> {
    let mut is_under = vec![false; netlist.nodes.len()];
    is_under[node] = true;
    let mut chains = Vec::new();
    for &node in netlist.order.iter().rev() {
        if is_under[node] {
            netlist.inputs_of(node).into_iter().for_each(|input| is_under[input] = true);
            if let Node::Arbiter { chain, .. } = netlist.nodes[node] {
                chains.push(chain);
            }
        }
    }
    chains.sort_unstable();
    chains.dedup();
    chains
}

/// The formula has outgrown its limits.
struct TooLarge;

type Written<T> = std::result::Result<T, TooLarge>;

/// A sum of parts. It has a variance if it hangs on bits whose values are not tried.
#[derive(Clone, Copy)]
struct Delay {
    mean: Value,
    variance: Option<Value>,
}

struct Writer<'a> {
    netlist: &'a Netlist,
    parts: &'a [Part],
    formula: Formula,
    known: Vec<Known>,
    /// The bits whose values are being tried.
    given: HashMap<usize, bool>,
    nested_bits: usize,
    /// The expectations that are worked out for those values.
    expectations: HashMap<usize, Value>,
    most_ops: usize,
    steps: usize,
}

impl<'a> Writer<'a> {
    fn new(netlist: &'a Netlist, parts: &'a [Part], nested_bits: usize, most_ops: usize) -> Self {
        let (known, given, expectations) = Default::default();
        Self { netlist, parts, formula: Formula::new(), known, given, nested_bits, expectations, most_ops, steps: 0 }
    }

    /// A formula that tries no bit grows only as the circuit does, and has no limit.
    fn check_size(&self) -> Written<()> {
        let is_too_large = self.formula.len() > self.most_ops || self.steps > STEPS_PER_OP * self.most_ops;
        if is_too_large && self.nested_bits > 0 { Err(TooLarge) } else { Ok(()) }
    }

    fn of_wire(&mut self, wire: Wire) -> Written<Value> {
        Ok(self.of_node(wire.node)?.negated_if(wire.inverted))
    }

    fn of_node(&mut self, node: usize) -> Written<Value> {
        if let Some(&bit) = self.given.get(&node) {
            return Ok(Value::ONE.negated_if(bit));
        }
        if let Some(&value) = self.expectations.get(&node) {
            return Ok(value);
        }
        self.check_size()?;
        let value = match self.netlist.nodes[node] {
            Node::Zero => Value::ONE,
            Node::Xor(ref terms) if self.netlist.is_hidden[node] => self.of_xor(terms)?,
            Node::Mux { select, inputs } if self.netlist.is_hidden[node] => self.of_mux(select, inputs)?,
            Node::Arbiter { chain, after } => self.of_arbiter(node, chain, after)?,
            _ => self.known(Known::Node(node)),
        };
        self.expectations.insert(node, value);
        Ok(value)
    }

    fn known(&mut self, bit: Known) -> Value {
        let place = self.known.iter().position(|&other| other == bit).unwrap_or(self.known.len());
        if place == self.known.len() {
            self.known.push(bit);
        }
        self.formula.push(Op::Known(place as u32))
    }

    fn of_xor(&mut self, terms: &[usize]) -> Written<Value> {
        // Terms that share a bit form a group, and groups are independent. Each has the nodes under one term or more,
        // and those under several.
        let mut groups: Vec<(Vec<usize>, Bits, Bits)> = Vec::new();
        for &term in terms {
            let (mut members, mut under, mut shared) = (vec![term], self.under(&[term], None), self.no_nodes());
            for (others, under_others, shared_by_others) in std::mem::take(&mut groups) {
                let common = under.clone() & &under_others;
                if common.any() {
                    members.extend(others);
                    under |= under_others;
                    shared |= common | shared_by_others;
                } else {
                    groups.push((others, under_others, shared_by_others));
                }
            }
            groups.push((members, under, shared));
        }
        let mut product = Value::ONE;
        for (members, _, shared) in groups {
            if let Some(bit) = self.bit_to_try(&members, &shared) {
                let factor = self.over_both(bit, |writer| writer.of_xor(&members))?;
                product = self.formula.multiply(product, factor);
                continue;
            }
            for member in members {
                let factor = self.of_node(member)?;
                product = self.formula.multiply(product, factor);
            }
        }
        Ok(product)
    }

    /// The two inputs may share bits with each other, since only one of them counts at a time.
    fn of_mux(&mut self, select: usize, inputs: [Wire; 2]) -> Written<Value> {
        let all = [select, inputs[0].node, inputs[1].node];
        let shared = self.under(&all[..1], None) & self.under(&all[1..], None);
        if let Some(bit) = self.bit_to_try(&all, &shared) {
            return self.over_both(bit, |writer| writer.of_mux(select, inputs));
        }
        let select = self.of_node(select)?;
        if let Some(bit) = select.as_bit() {
            return self.of_wire(inputs[usize::from(bit)]);
        }
        let inputs = [self.of_wire(inputs[0])?, self.of_wire(inputs[1])?];
        Ok(self.formula.mix(select, inputs))
    }

    fn of_arbiter(&mut self, node: usize, chain: usize, after: Option<usize>) -> Written<Value> {
        let (netlist, inputs) = (self.netlist, self.netlist.inputs_of(node));
        let unsettled = self.under(&inputs, None);
        if let Some(bit) = self.bit_to_try(&inputs, &unsettled) {
            return self.over_both(bit, |writer| writer.of_arbiter(node, chain, after));
        }
        let mut drivers = Vec::new();
        for driver in netlist.drivers_before(chain, after) {
            let is_settled = self.under(&[driver.wire.node], None).not_any();
            drivers.push((self.of_wire(driver.wire)?, is_settled));
        }
        // An arbiter's features are those of the whole chain, each times the feature at the arbiter.
        let (feed, stages) = (netlist.feed_of(chain), netlist.feed_of(chain).features.len());
        let at_arbiter = parts::negated_by(feed, after.unwrap_or(stages));
        let is_before = |part: &Part| part.chain == chain && after.is_none_or(|after| part.first_weight < after);
        let before: Vec<usize> = (0..self.parts.len()).filter(|&part| is_before(&self.parts[part])).collect();
        self.steps += self.parts.len() + before.len() * drivers.len();
        let Delay { mean, variance } = self.sum(&before, &drivers, &at_arbiter);
        let delay = variance.map_or(mean, |variance| self.formula.blur(mean, variance));
        let Some(after) = after else { return Ok(self.formula.soft(delay, 1.0)) };
        // Noise builds up along a chain, so an arbiter part of the way along has less of it.
        let answer = self.formula.soft(delay, (stages as f32 / after as f32).sqrt());
        let feature = netlist.feature(chain, after).map(|feature| Known::Feature { source: feed.source, feature });
        let sign = feature.map_or(Value::ONE, |feature| self.known(feature));
        Ok(self.formula.multiply(answer, sign))
    }

    /// The sum of one or more `parts`, each times those `drivers` that negate either it or the feature at the arbiter.
    ///
    /// It takes out one driver at a time. The sums that branches have in common are then written once, which for an
    /// LP-PUF makes a Walsh-Hadamard transform.
    fn sum(&mut self, parts: &[usize], drivers: &[(Value, bool)], at_arbiter: &Bits) -> Delay {
        let Some((&(driver, is_settled), earlier)) = drivers.split_last() else {
            let first = self.formula.push(Op::Part(parts[0] as u32));
            let mean = parts[1..].iter().fold(first, |sum, &part| {
                let part = self.formula.push(Op::Part(part as u32));
                self.formula.add(sum, part)
            });
            return Delay { mean, variance: None };
        };
        let is_negated = |part: &usize| self.parts[*part].negated_by[earlier.len()] != at_arbiter[earlier.len()];
        let (negated, kept): (Vec<usize>, Vec<usize>) = parts.iter().copied().partition(is_negated);
        if negated.is_empty() {
            return self.sum(&kept, earlier, at_arbiter);
        }
        let inner = self.sum(&negated, earlier, at_arbiter);
        let mut delay = Delay { mean: self.formula.multiply(inner.mean, driver), ..inner };
        if !is_settled {
            // A factor of ±1 keeps the square, so what the mean's square loses, the variance gains.
            let [before, after] = [inner.mean, delay.mean].map(|mean| self.formula.multiply(mean, mean));
            let lost = self.formula.add(before, after.negated_if(true));
            delay.variance = self.add_variances(Some(lost), inner.variance);
        }
        if kept.is_empty() {
            return delay;
        }
        let rest = self.sum(&kept, earlier, at_arbiter);
        Delay {
            mean: self.formula.add(delay.mean, rest.mean),
            variance: self.add_variances(delay.variance, rest.variance),
        }
    }

    fn add_variances(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        first.zip(second).map(|(first, second)| self.formula.add(first, second)).or(first).or(second)
    }

    fn over_both(&mut self, bit: usize, mut write: impl FnMut(&mut Self) -> Written<Value>) -> Written<Value> {
        let chance = self.of_node(bit)?;
        let outer = std::mem::take(&mut self.expectations);
        let mut branches = [Value::ONE; 2];
        for value in [false, true] {
            self.check_size()?;
            self.given.insert(bit, value);
            branches[usize::from(value)] = write(self)?;
            self.expectations.clear();
        }
        self.given.remove(&bit);
        self.expectations = outer;
        Ok(self.formula.mix(chance, branches))
    }

    /// The last of `candidates` whose arbiters reach `roots` through it alone, so that its value says nothing of the rest.
    /// The first is always such a one. There is none once enough bits are being tried.
    fn bit_to_try(&mut self, roots: &[usize], candidates: &Bits) -> Option<usize> {
        if self.given.len() >= self.nested_bits || candidates.not_any() {
            return None;
        }
        let mut last_first = self.netlist.order.iter().rev().copied().filter(|&node| candidates[node]);
        last_first.find(|&node| (self.under(&[node], None) & self.under(roots, Some(node))).not_any())
    }

    /// The nodes from `roots` down whose values are left to chance, without going into `except`. With no bits to try, only
    /// whether there are any matters.
    fn under(&mut self, roots: &[usize], except: Option<usize>) -> Bits {
        let (mut random, mut seen) = (self.no_nodes(), self.no_nodes());
        self.steps += random.as_raw_slice().len();
        for &root in roots {
            if self.nested_bits == 0 {
                random.set(root, self.netlist.is_hidden[root]);
            } else {
                self.mark(root, except, &mut random, &mut seen);
            }
        }
        random
    }

    fn mark(&mut self, node: usize, except: Option<usize>, random: &mut Bits, seen: &mut Bits) {
        let is_fixed = !self.netlist.is_hidden[node] || self.given.contains_key(&node) || except == Some(node);
        if is_fixed || seen.replace(node, true) {
            return;
        }
        let mut is_random = matches!(self.netlist.nodes[node], Node::Arbiter { .. });
        for input in self.netlist.inputs_of(node) {
            self.steps += 1;
            self.mark(input, except, random, seen);
            is_random |= random[input];
        }
        random.set(node, is_random);
    }

    fn no_nodes(&self) -> Bits {
        Bits::repeat(false, self.netlist.nodes.len())
    }
}
