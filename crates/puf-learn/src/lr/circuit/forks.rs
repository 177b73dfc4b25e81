//! Trees of multiplexers, which are grown level by level.
//!
//! If all selectors of a tree are fitted at once, each goes for the strongest signal, which is that of the root. So only
//! one level is fitted at a time, while the selectors below it give the mean of their two sides.
//!
//! A biased selector may still lose its place to one from below it. It then turns up under both sides of that fork, and
//! is promoted.

use puf_core::circuit::{Netlist, Node};
use rand::Rng as _;

use super::{
    attempt::Attempt,
    descent::{Hold, Pace},
    likelihood::chains_under,
};
use crate::lr::{
    tuning::{circuit::forks::*, fit::descent::BASE_GAIN},
    weights::{cosine, gain, randomise, set_gain},
};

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
    pub fn chains(&self) -> Vec<usize> {
        [&self.selectors[..], &self.sides[0], &self.sides[1]].concat()
    }
}

/// A fork, and the weights that its selector should have.
pub(super) type Promotion<'f> = (&'f Fork, Vec<f32>);

impl Attempt<'_, '_> {
    /// Some forks that have one chain under both of their sides. None lies under another.
    pub fn promotions<'f>(&mut self, forks: &'f [Fork]) -> Vec<Promotion<'f>> {
        let mut promotions: Vec<Promotion<'f>> = Vec::new();
        for fork in forks {
            let is_covered = promotions.iter().any(|(other, _)| other.chains().contains(&fork.selectors[0]));
            if !is_covered && self.descent.rng.random_bool(PROMOTION_CHANCE) {
                promotions.extend(self.under_both_sides(fork).map(|weights| (fork, weights)));
            }
        }
        promotions
    }

    /// The sharpest chain under one side of `fork` that has a copy under the other.
    fn under_both_sides(&self, fork: &Fork) -> Option<Vec<f32>> {
        let chains = &self.descent.chains;
        let fits = |&&chain: &&usize| chains[chain].len() == chains[fork.selectors[0]].len();
        let mut found = Vec::new();
        for &a in fork.sides[0].iter().filter(fits) {
            for &b in fork.sides[1].iter().filter(fits).filter(|&&b| b != a) {
                if cosine(&chains[a], &chains[b]).abs() > SAME_CHAIN {
                    found.extend([&chains[a], &chains[b]]);
                }
            }
        }
        found.into_iter().max_by(|a, b| gain(a).total_cmp(&gain(b))).cloned()
    }

    /// Fits afresh each of `forks` whose selectors are not frozen. Those in `promotions` start from their given selector.
    pub fn grow(&mut self, forks: &[Fork], promotions: &[Promotion<'_>]) {
        let is_free = |fork: &&Fork| fork.selectors.iter().all(|&chain| self.descent.holds[chain] == Hold::Free);
        let forks: Vec<&Fork> = forks.iter().filter(is_free).collect();
        for &chain in forks.iter().flat_map(|fork| &fork.selectors) {
            set_gain(&mut self.descent.chains[chain], IDLE_GAIN);
            self.descent.holds[chain] = Hold::Frozen;
        }
        for level in forks.chunk_by(|a, b| a.depth == b.depth) {
            let patches: Vec<Vec<usize>> = level.iter().map(|fork| fork.chains()).collect();
            for trial in 0..TRIALS {
                let best = self.descent.chains.clone();
                level.iter().for_each(|fork| self.start_fork(fork, trial % 2 == 1));
                for gain in SELECTOR_GAINS {
                    self.hold_selectors(level, gain);
                    self.hold_promoted(level, promotions);
                    let pace = Pace::new(INVERSE_TEMPERATURE_SHARE * self.inverse_temperature, SIDE_GAINS.1);
                    self.advance(Pace { least_gain: SIDE_GAINS.0, ..pace }, SPANS);
                }
                if trial > 0 {
                    self.descent.take_better(&best, &patches, &self.check, self.run);
                }
            }
            self.hold_selectors(level, GROWN_GAIN);
        }
    }

    /// Gives a fork new weights. To first order it answers the selector times the gap between its sides, so a fit may
    /// well have `exchanged` those two. In that case the gap is the better start for the selector.
    fn start_fork(&mut self, fork: &Fork, exchanged: bool) {
        let (chains, holds) = (&mut self.descent.chains, &self.descent.holds);
        let free = fork.sides.each_ref().map(|side| side.iter().copied().filter(|&chain| holds[chain] == Hold::Free));
        let gap = match free.clone().map(|mut side| side.next()) {
            [Some(first), Some(second)] => chains[first].iter().zip(&chains[second]).map(|(a, b)| a - b).collect(),
            _ => Vec::new(),
        };
        for chain in free.into_iter().flatten().chain(fork.selectors.iter().copied()) {
            randomise(&mut chains[chain], &mut self.descent.rng);
        }
        let selector = &mut chains[fork.selectors[0]];
        if exchanged && gap.len() == selector.len() && gain(&gap) > IDLE_GAIN {
            *selector = gap;
            set_gain(selector, BASE_GAIN);
        }
    }

    /// A promoted selector stays sharp, or it would turn to the one that took its place before.
    fn hold_promoted(&mut self, level: &[&Fork], promotions: &[Promotion<'_>]) {
        for (fork, weights) in promotions.iter().filter(|(fork, _)| fork.depth == level[0].depth) {
            let selector = fork.selectors[0];
            self.descent.chains[selector].clone_from(weights);
            set_gain(&mut self.descent.chains[selector], GROWN_GAIN);
            self.descent.holds[selector] = Hold::Frozen;
        }
    }

    fn hold_selectors(&mut self, level: &[&Fork], gain: f32) {
        for &chain in level.iter().flat_map(|fork| &fork.selectors) {
            self.descent.holds[chain] = Hold::AtGain(gain);
        }
    }
}
