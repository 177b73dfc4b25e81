//! Cuts each chain into parts whose features the hidden bits negate all together.
//!
//! One pass of the kernel gives the sum of each part. Every delay of the chain, for every value of the hidden bits and at
//! every arbiter along it, is then a sum of those with signs.

use std::{collections::HashMap, ops::Range};

use puf_core::{
    Bits,
    circuit::{Feed, Netlist, Node},
    pack,
};

/// Some weights of one chain, which make one kernel form.
#[derive(Debug)]
pub(super) struct Part {
    pub chain: usize,
    pub source: usize,
    /// The index of its first weight. No arbiter lies between two of its weights.
    pub first_weight: usize,
    /// For each driver of the chain, whether a 1 negates this part.
    pub negated_by: Bits,
    /// The features of the source that the form spans.
    pub features: Range<usize>,
    /// Each weight that has one of those features, with the feature's place among them.
    pub weights: Vec<(usize, usize)>,
    /// Each weight whose feature is the constant 1, as the bias's is.
    pub constants: Vec<usize>,
}

/// The parts of `chain`, in the order of their first weights.
pub(super) fn of_chain(netlist: &Netlist, chain: usize) -> Vec<Part> {
    let feed = netlist.feed_of(chain);
    let tap = |&node: &usize| match netlist.nodes[node] {
        Node::Arbiter { chain: of, after } if of == chain => after,
        _ => None,
    };
    let taps: Vec<usize> = netlist.order.iter().filter_map(tap).collect();
    let (mut groups, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for weight in 0..=feed.features.len() {
        let taps_before = taps.iter().filter(|&&after| after <= weight).count();
        let place = *places.entry((taps_before, negated_by(feed, weight))).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(weight);
    }
    let part = |group: Vec<usize>| {
        let varying = group.iter().filter_map(|&weight| Some((weight, netlist.feature(chain, weight)?)));
        let varying: Vec<(usize, usize)> = varying.collect();
        let first = varying.first().map_or(0, |&(_, feature)| feature);
        Part {
            chain,
            source: feed.source,
            first_weight: group[0],
            negated_by: negated_by(feed, group[0]),
            features: first..varying.last().map_or(0, |&(_, feature)| feature + 1),
            weights: varying.into_iter().map(|(weight, feature)| (weight, feature - first)).collect(),
            constants: group.into_iter().filter(|&weight| netlist.feature(chain, weight).is_none()).collect(),
        }
    };
    groups.into_iter().map(part).collect()
}

/// For each driver, whether a 1 negates the feature of `weight`. None negates that of the bias.
pub(super) fn negated_by(feed: &Feed, weight: usize) -> Bits {
    pack(feed.drivers.iter().map(|driver| driver.negates.get(weight).is_some_and(|bit| *bit)))
}
