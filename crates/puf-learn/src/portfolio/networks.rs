//! The runs of the networks on one kind of inputs: their sizes, their bit orders, and what they start from.

use puf_core::Mapping;

use super::{
    Learned,
    job::{Job, Task},
};
use crate::{
    Dataset, Inputs, Network, NetworkModel, Result,
    network::{SIZES, Start},
    search::{Outcome, Turn},
};

/// The size at which every bit order gets a run: the smallest that learns most designs.
const SIZE_FOR_ALL_ORDERS: usize = 1;

/// Up to this size, both likely orders get a run. Each can imitate the other, so a small network may not tell them apart.
const SIZE_FOR_BOTH_ORDERS: usize = 2;

/// The runs go round in fours: from the plain chains, fresh, from the best network, fresh. One that has nothing to
/// start from is fresh too.
const PERIOD: usize = 4;

/// A network has outgrown its data if it makes under this share as many errors on the training set as on new samples.
const BY_HEART: f64 = 0.5;

/// The training samples on which that is measured.
const CHECK_SAMPLES: usize = 1 << 12;

/// What the other runs have found, as far as a network can build on it.
#[derive(Clone, Copy)]
pub(super) struct Leads<'a> {
    /// The best network on these inputs, if it is above chance.
    pub own: Option<&'a Outcome<Learned>>,
    /// The same for the Arbiter, XOR and Interpose models.
    pub plain: Option<&'a Outcome<Learned>>,
    /// Whether some other model is far better than that.
    pub is_plain_overtaken: bool,
}

/// Where the networks on one kind of inputs have got to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Networks<'a> {
    pub inputs: Inputs,
    /// The likeliest first, and never empty.
    orders: &'a [Mapping],
    runs: usize,
    /// The attempt number of the next fresh run, which sets its size.
    attempt: usize,
    /// The orders that have had that attempt.
    orders_done: usize,
    resumed_runs: usize,
    runs_on_chains: usize,
    /// The number of sizes that the data is not known to be too small for.
    useful_sizes: usize,
}

impl<'a> Networks<'a> {
    pub fn new(inputs: Inputs, orders: &'a [Mapping]) -> Self {
        // Plain bits may come in any order.
        let orders = if inputs == Inputs::Bits { &orders[..1] } else { orders };
        Self {
            inputs,
            orders,
            runs: 0,
            attempt: 0,
            orders_done: 0,
            resumed_runs: 0,
            runs_on_chains: 0,
            useful_sizes: SIZES,
        }
    }

    /// Whether the small sizes have been tried, or all of them if these networks are `leading`.
    pub fn has_had_its_turn(&self, leading: bool) -> bool {
        match (leading, self.inputs) {
            (true, _) => self.attempt >= SIZES,
            (false, Inputs::Parity) => self.attempt > SIZE_FOR_BOTH_ORDERS,
            (false, _) => self.attempt > SIZE_FOR_ALL_ORDERS,
        }
    }

    pub fn next(&mut self, leads: Leads<'_>, data: &Dataset) -> Job {
        let place = self.runs % PERIOD;
        self.runs += 1;
        let wants_chains = place == 0 && self.inputs != Inputs::Bits && !leads.is_plain_overtaken;
        let plain = leads.plain.and_then(|best| Some((best.turn.mapping, best.model.chains()?)));
        let own = leads.own.and_then(|best| Some((best.turn.mapping, best.model.network()?)));
        let (task, start, turn) = if let Some((mapping, chains)) = plain.filter(|_| wants_chains) {
            let turn = Turn { attempt: self.runs_on_chains, mapping, resumed: true };
            self.runs_on_chains += 1;
            (Task::NetworkOnChains(self.inputs), Start::Chains(chains), turn)
        } else if let Some((mapping, network)) = own.filter(|_| place == PERIOD / 2) {
            let turn = Turn { attempt: self.resumed_runs, mapping, resumed: true };
            self.resumed_runs += 1;
            (Task::Network(self.inputs), Start::Model(network), turn)
        } else {
            (
                Task::Network(self.inputs),
                Start::Fresh,
                self.next_fresh(own.map(|(mapping, network)| self.likelier_order(mapping, network))),
            )
        };
        Job { task, turn, work: Network { inputs: self.inputs }.seconds(data, start, turn.attempt) }
    }

    /// The order that `network` was trained in, or the other likely one if it seems to read the challenge backwards.
    fn likelier_order(&self, trained_in: Mapping, network: &NetworkModel) -> Mapping {
        match *self.orders {
            [first, second, ..] if network.leans_on_first_feature() && trained_in == first => second,
            [first, second, ..] if network.leans_on_first_feature() && trained_in == second => first,
            _ => trained_in,
        }
    }

    fn next_fresh(&mut self, best_order: Option<Mapping>) -> Turn {
        let likely = &self.orders[..self.orders.len().min(2)];
        let best_order = best_order.filter(|_| self.attempt % SIZES > SIZE_FOR_BOTH_ORDERS);
        let orders = match &best_order {
            Some(best) => std::slice::from_ref(best),
            None if self.attempt % SIZES == SIZE_FOR_ALL_ORDERS && self.inputs == Inputs::Parity => self.orders,
            None => likely,
        };
        let turn =
            Turn { attempt: self.attempt, mapping: orders[self.orders_done.min(orders.len() - 1)], resumed: false };
        self.orders_done += 1;
        if self.orders_done >= orders.len() {
            self.orders_done = 0;
            self.attempt += 1;
            self.skip_useless_sizes();
        }
        turn
    }

    /// Takes note of an outcome that fell short of the best network. If it learned its samples by heart, so would any
    /// larger one.
    pub fn note_setback(&mut self, outcome: &Outcome<Learned>, best: &Outcome<Learned>, data: &Dataset) -> Result<()> {
        let width = |outcome: &Outcome<Learned>| outcome.model.network().map(|network| network.widths()[0]);
        if outcome.turn.resumed || outcome.turn.mapping != best.turn.mapping || width(outcome) <= width(best) {
            return Ok(());
        }
        let trained_on = data.mapped(outcome.turn.mapping)?.train().slice(0..CHECK_SAMPLES);
        if 1.0 - trained_on.accuracy(&outcome.model)? < BY_HEART * (1.0 - outcome.accuracy) {
            self.useful_sizes = self.useful_sizes.min(outcome.turn.attempt % SIZES + 1);
            self.skip_useless_sizes();
        }
        Ok(())
    }

    fn skip_useless_sizes(&mut self) {
        if self.attempt % SIZES >= self.useful_sizes {
            self.attempt = self.attempt.next_multiple_of(SIZES);
            self.orders_done = 0;
        }
    }
}
