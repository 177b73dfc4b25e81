//! A circuit in the form that simulation and learning work from.
//!
//! A feature is the XOR of the inputs from its stage on. So it is a part that follows from the challenge, which a
//! *source* supplies, XOR some *drivers*: signals that hang on an arbiter. Each driver negates a fixed set of features.

use std::collections::{BTreeMap, HashMap};

use super::{
    Fault, MAX_DEPTH,
    graph::{Graph, Node, TooLarge, Wire, terms},
    lower::Lowered,
};
use crate::{Bits, wiring::LinearMap};

/// The gates and chains of a [`super::Circuit`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Netlist {
    /// The length of a challenge.
    pub challenge_bits: usize,
    /// The nodes, by number.
    pub nodes: Vec<Node>,
    /// The nodes that are in use, each after those that it depends on.
    pub order: Vec<usize>,
    /// For each node, whether it hangs on an arbiter. The others follow from the challenge alone.
    pub is_hidden: Vec<bool>,
    /// The chains, in the order of their weights.
    pub chains: Vec<Chain>,
    /// The distinct inputs of chains.
    pub feeds: Vec<Feed>,
    /// The response bits.
    pub responses: Vec<Wire>,
    pub(super) sources: Vec<Source>,
}

/// One chain of a [`Netlist`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Chain {
    /// The number of its [`Feed`].
    pub feed: usize,
    /// The node of its last arbiter.
    pub answer: usize,
    /// Whether it stands for a Bistable Ring.
    pub is_ring: bool,
}

/// What drives the stages of one or more chains.
#[derive(Debug)]
#[non_exhaustive]
pub struct Feed {
    /// The number of the source, whose tile [`super::Sources`] has.
    pub source: usize,
    /// For each stage, the feature of the source that its own is made from. The one after the last is the constant 1.
    pub features: Vec<usize>,
    /// The signals that hang on an arbiter, in the order of their first stages.
    pub drivers: Vec<Driver>,
    /// The signal that drives each stage.
    pub inputs: Vec<Wire>,
}

/// A signal that drives some stages of a chain.
#[derive(Debug, PartialEq, Eq, Hash, Clone)]
#[non_exhaustive]
pub struct Driver {
    /// The signal.
    pub wire: Wire,
    /// The first stage that it drives.
    pub first_stage: usize,
    /// For each stage, whether a 1 negates its feature.
    pub negates: Bits,
}

/// Parity features that follow from the challenge alone.
#[derive(Debug)]
pub(super) struct Source {
    pub features: usize,
    /// The XOR gates before the stages, unless they get the challenge as it is.
    pub map: Option<LinearMap>,
    /// What other gates add.
    pub drivers: Vec<Driver>,
}

impl Netlist {
    pub(super) fn new(challenge_bits: usize, lowered: Lowered, response_at: usize) -> Result<Self, Fault> {
        let Lowered { mut graph, chains, responses, taps } = lowered;
        let mut netlist = Self {
            challenge_bits,
            nodes: Vec::new(),
            order: Vec::new(),
            is_hidden: Vec::new(),
            chains: Vec::new(),
            feeds: Vec::new(),
            responses,
            sources: vec![Source { features: challenge_bits, map: None, drivers: Vec::new() }],
        };
        let mut known_sources = HashMap::new();
        for (number, chain) in chains.into_iter().enumerate() {
            let feed = netlist.feed(&mut graph, chain.inputs, &mut known_sources);
            let answer = graph.add(Node::Arbiter { chain: number, after: None });
            let (feed, answer) =
                feed.and_then(|feed| Ok((feed, answer?.node))).map_err(Fault::too_large(response_at))?;
            netlist.chains.push(Chain { feed, answer, is_ring: chain.is_ring });
        }
        netlist.mark_hidden(&graph);
        netlist.nodes = graph.nodes;
        netlist.order = Sorter::order(&netlist).map_err(|stuck| {
            let tap = stuck.and_then(|cycle| taps.iter().find(|(_, tap)| cycle.contains(&tap.node)));
            match tap {
                Some(&(at, _)) => Fault::new(at, "this arbiter's answer reaches a stage that comes before it"),
                None => Fault::new(response_at, format!("a signal passes more than {MAX_DEPTH} gates and arbiters")),
            }
        })?;
        Ok(netlist)
    }

    /// The feed of a chain.
    pub fn feed_of(&self, chain: usize) -> &Feed {
        &self.feeds[self.chains[chain].feed]
    }

    /// The feature of a chain's source that a weight has, unless that is the constant 1, as for the bias.
    pub fn feature(&self, chain: usize, weight: usize) -> Option<usize> {
        let feed = self.feed_of(chain);
        feed.features.get(weight).copied().filter(|&feature| feature < self.sources[feed.source].features)
    }

    /// Where a chain has a hidden bit inserted into the challenge, if that is all that it gets.
    pub fn inserted_bit(&self, chain: usize) -> Option<usize> {
        let feed = self.feed_of(chain);
        let [driver] = &feed.drivers[..] else { return None };
        let is_inserted = feed.source == 0
            && feed.features.len() == self.challenge_bits + 1
            && feed.inputs[driver.first_stage] == driver.wire
            && driver.negates.last_one() == Some(driver.first_stage)
            && driver.negates.count_ones() == driver.first_stage + 1;
        is_inserted.then_some(driver.first_stage)
    }

    /// The drivers that come before an arbiter.
    pub fn drivers_before(&self, chain: usize, after: Option<usize>) -> &[Driver] {
        let drivers = &self.feed_of(chain).drivers;
        &drivers[..drivers.partition_point(|driver| after.is_none_or(|after| driver.first_stage < after))]
    }

    /// The nodes that `node` is made from. For an arbiter, those are its drivers.
    pub fn inputs_of(&self, node: usize) -> Vec<usize> {
        match self.nodes[node] {
            Node::Arbiter { chain, after } => {
                self.drivers_before(chain, after).iter().map(|driver| driver.wire.node).collect()
            }
            ref gate => gate_inputs(gate),
        }
    }

    /// Brings `is_hidden` up to date. A gate has a higher number than its inputs.
    fn mark_hidden(&mut self, graph: &Graph) {
        for node in &graph.nodes[self.is_hidden.len()..] {
            let has_hidden_input = gate_inputs(node).into_iter().any(|input| self.is_hidden[input]);
            self.is_hidden.push(has_hidden_input || matches!(node, Node::Arbiter { .. }));
        }
    }

    /// The number of the feed with these inputs.
    fn feed(
        &mut self,
        graph: &mut Graph,
        inputs: Vec<Wire>,
        known_sources: &mut HashMap<(Vec<Vec<usize>>, Vec<Driver>), usize>,
    ) -> Result<usize, TooLarge> {
        if let Some(feed) = self.feeds.iter().position(|feed| feed.inputs == inputs) {
            return Ok(feed);
        }
        let (linear, drivers) = split(graph, &inputs)?;
        self.mark_hidden(graph);
        let (drivers, known): (Vec<_>, Vec<_>) = drivers.into_iter().partition(|one| self.is_hidden[one.wire.node]);

        // Most chains get the challenge in order, with other bits in between, and need no source of their own.
        let is_in_order = linear.iter().all(|bits| bits.len() <= 1)
            && linear.iter().flatten().copied().eq(0..self.challenge_bits)
            && known.is_empty();
        let (source, features) = if is_in_order {
            let before = |seen: &mut usize, bits: &Vec<usize>| Some(std::mem::replace(seen, *seen + bits.len()));
            (0, linear.iter().scan(0, before).collect())
        } else {
            let source = *known_sources.entry((linear.clone(), known.clone())).or_insert(self.sources.len());
            if source == self.sources.len() {
                // Its tables take four bytes for each challenge bit and stage.
                graph.spend(self.challenge_bits * inputs.len() / 8)?;
                let map = LinearMap::trusted(self.challenge_bits, &linear);
                self.sources.push(Source { features: inputs.len(), map: Some(map), drivers: known });
            }
            (source, (0..inputs.len()).collect())
        };
        self.feeds.push(Feed { source, features, drivers, inputs });
        Ok(self.feeds.len() - 1)
    }
}

fn gate_inputs(node: &Node) -> Vec<usize> {
    match node {
        Node::Xor(terms) => terms.clone(),
        Node::Mux { select, inputs } => vec![*select, inputs[0].node, inputs[1].node],
        _ => Vec::new(),
    }
}

/// The challenge bits that reach each stage through XOR gates, and the other signals. Those that reach the same stages
/// make one driver, as the upper layer of an Interpose PUF does.
fn split(graph: &mut Graph, inputs: &[Wire]) -> Result<(Vec<Vec<usize>>, Vec<Driver>), TooLarge> {
    let mut linear = vec![Vec::new(); inputs.len()];
    let mut stages_of: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (stage, input) in inputs.iter().enumerate() {
        graph.spend(terms(&graph.nodes, &input.node).len())?;
        for &term in terms(&graph.nodes, &input.node) {
            match graph.nodes[term] {
                Node::Challenge(bit) => linear[stage].push(bit),
                _ => stages_of.entry(term).or_default().push(stage),
            }
        }
        if input.inverted {
            stages_of.entry(Wire::ONE.node).or_default().push(stage);
        }
    }
    let mut signals_of: BTreeMap<Vec<usize>, Vec<Wire>> = BTreeMap::new();
    for (node, stages) in stages_of {
        signals_of.entry(stages).or_default().push(Wire::of(node).inverted_if(node == Wire::ONE.node));
    }
    let mut drivers = Vec::new();
    for (stages, signals) in signals_of {
        graph.spend(inputs.len())?;
        let is_negated = |feature: usize| (stages.len() - stages.partition_point(|&stage| stage < feature)) % 2 == 1;
        let negates = crate::pack((0..inputs.len()).map(is_negated));
        drivers.push(Driver { wire: graph.xor(&signals)?, first_stage: stages[0], negates });
    }
    Ok((linear, drivers))
}

/// Puts the nodes in order, depth first, which keeps the arbiters of one chain together.
struct Sorter<'a> {
    netlist: &'a Netlist,
    order: Vec<usize>,
    /// For each node that is in the order, the longest path up to it.
    depths: Vec<Option<usize>>,
    path: Vec<usize>,
}

/// The nodes of a cycle, or `None` for a path that is too long.
type Stuck = Option<Vec<usize>>;

impl Sorter<'_> {
    fn order(netlist: &Netlist) -> Result<Vec<usize>, Stuck> {
        let mut sorter =
            Sorter { netlist, order: Vec::new(), depths: vec![None; netlist.nodes.len()], path: Vec::new() };
        let known = netlist.sources.iter().flat_map(|source| &source.drivers).map(|driver| driver.wire.node);
        let answers = netlist.chains.iter().map(|chain| chain.answer);
        for node in known.chain(answers).chain(netlist.responses.iter().map(|wire| wire.node)) {
            sorter.visit(node)?;
        }
        Ok(sorter.order)
    }

    fn visit(&mut self, node: usize) -> Result<usize, Stuck> {
        if let Some(depth) = self.depths[node] {
            return Ok(depth);
        }
        if let Some(start) = self.path.iter().position(|&earlier| earlier == node) {
            return Err(Some(self.path[start..].to_vec()));
        }
        if self.path.len() > MAX_DEPTH {
            return Err(None);
        }
        self.path.push(node);
        let mut depth = 0;
        for input in self.netlist.inputs_of(node) {
            depth = depth.max(self.visit(input)? + 1);
        }
        self.path.pop();
        self.depths[node] = Some(depth);
        self.order.push(node);
        if depth > MAX_DEPTH { Err(None) } else { Ok(depth) }
    }
}
