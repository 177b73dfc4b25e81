//! Several learners that share one search, for a device of unknown design.

mod catalogue;
mod entrant;
mod job;
mod learned;
mod networks;
mod shuffled;
mod standings;

use puf_core::{DelayPuf, Mapping};

pub use self::learned::Learned;
use self::{
    catalogue::Catalogue,
    entrant::{Schedule, Slot},
    job::Task,
    networks::Networks,
    standings::Standings,
};
use crate::{
    AnyLr, Control, Dataset, Ending, Fitted, Inputs, Learner, Network, Result, Run, StopRule, Trial,
    fitted::add_new,
    network::Start,
    search::{Restarts, Rounds},
};

/// Shares one search among learners of different kinds, and gives the best model of any.
///
/// The learners are a search among Arbiter, XOR and Interpose PUFs, [`crate::Lr`] on rings, on each built-in transform and on shuffled wires, and a
/// [`Network`] on each kind of [`Inputs`]. The first has most of the work until another is far ahead of it, and after
/// that the work goes to whichever is gaining. Only the validation set decides. The search ends as soon as a model of
/// chains leaves only noise, and [`crate::Effort::contenders`] says how each learner did.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf};
/// use puf_learn::{Control, Dataset, Learned, Portfolio};
///
/// let design = "permutation:2".parse()?;
/// let crps = Blueprint::new(design, 32).device(1)?.crps(&Challenges::random(32, 10_000, 2)?)?;
/// let fitted = Portfolio::new(&Dataset::new(&crps, 3)?).run(&Control::default())?;
/// assert!(matches!(fitted.model, Learned::Chains(chains) if chains.design() == design));
/// # Ok::<(), puf_learn::Error>(())
/// ```
pub struct Portfolio<'a> {
    /// The learner of Arbiter, XOR and Interpose PUFs, such as [`AnyLr`]. With `None`, only the networks run.
    pub chains: Option<&'a dyn Learner<Model = DelayPuf>>,
    /// What the learners fit.
    pub data: &'a Dataset,
    /// As for [`crate::Search`]. The other learners try the bit orders that occur here, the first two most often.
    pub mappings: &'a [Mapping],
    /// A model for the first run of `chains` to start from.
    pub start: Option<&'a DelayPuf>,
    /// When to stop early.
    pub stop: StopRule,
}

impl<'a> Portfolio<'a> {
    /// Every learner, with the data's own mapping, from fresh weights and with no stop rule.
    pub fn new(data: &'a Dataset) -> Self {
        Self { chains: Some(&AnyLr), data, mappings: &[], start: None, stop: StopRule::default() }
    }

    /// Runs the search.
    ///
    /// # Errors
    /// If `chains` refuses the data or the starting model, or a mapping does not suit the length of a challenge.
    pub fn run(&self, control: &Control) -> Result<Fitted<Learned>> {
        let samples = self.data.all();
        let own = [samples.mapping()];
        let mappings = if self.mappings.is_empty() { &own } else { self.mappings };
        let orders = orders_among(mappings);
        let transforms = catalogue::transforms(samples, &orders[..orders.len().min(2)]);

        let mut schedules = Vec::new();
        if self.chains.is_some() {
            schedules.push(Schedule::Plain(Restarts::new(mappings)));
            schedules.extend(Catalogue::new(&transforms, samples.bits()).map(Schedule::Transforms));
        }
        for inputs in [Inputs::Parity, Inputs::Bits, Inputs::All] {
            schedules.push(Schedule::Networks(Networks::new(inputs, &orders)));
        }
        let rounds = Rounds::new(self.data, self.stop, control);
        let standings = Standings::new(self.data, rounds.judge, mappings.len(), schedules);
        self.compete(rounds, standings)
    }

    fn compete(&self, mut rounds: Rounds<'_>, mut standings: Standings<'_>) -> Result<Fitted<Learned>> {
        let mut start = self.start;
        loop {
            let round = standings.next_round();
            let turns: Vec<_> = round.iter().map(|slot| slot.job.turn).collect();
            let outcomes = rounds.run(&turns, |index, data, run| {
                self.fit(&round[index], &standings, start.filter(|_| index == 0), data, run)
            })?;
            start = None;

            let mut won = None;
            for (slot, outcome) in round.iter().zip(outcomes) {
                won = outcome.ending.map(|ending| (slot.entrant, ending));
                standings.add(slot, outcome)?;
            }
            let settled = standings.is_settled().then_some(Ending::Settled);
            let ended = won.or(rounds.ending().or(settled).map(|ending| (standings.leader(), ending)));
            let Some((winner, ending)) = ended else { continue };
            let contenders = standings.contenders(winner);
            if let Some(best) = standings.entrants[winner].tally.best.take() {
                let mut fitted = rounds.conclude(best, ending, finish)?;
                fitted.effort.contenders = contenders;
                return Ok(fitted);
            }
        }
    }

    fn fit(
        &self,
        slot: &Slot,
        standings: &Standings<'_>,
        start: Option<&DelayPuf>,
        data: &Dataset,
        run: &mut Run<'_>,
    ) -> Result<Trial<Learned>> {
        let own = standings.entrants[slot.entrant].tally.best.as_ref();
        let resumed = own.filter(|_| slot.job.turn.resumed).map(|best| &best.model);
        let start = resumed.and_then(Learned::chains).or(start);
        let Trial { model, complete } = match slot.job.task {
            Task::Plain => self.chains.unwrap_or(&AnyLr).fit_once(data, start, run)?,
            Task::Named(design) => catalogue::fit(design, data, start, run)?,
            Task::Network(inputs) => {
                let start = resumed.and_then(Learned::network).map_or(Start::Fresh, Start::Model);
                return self.fit_network(inputs, start, data, run);
            }
            Task::NetworkOnChains(inputs) => {
                let start = standings.plain_model().and_then(|best| best.model.chains());
                return self.fit_network(inputs, start.map_or(Start::Fresh, Start::Chains), data, run);
            }
        };
        let complete = complete && standings.bears_out(slot.job.task, data.validation().accuracy(&model)?);
        Ok(Trial { model: Learned::Chains(model), complete })
    }

    fn fit_network(
        &self,
        inputs: Inputs,
        from: Start<'_>,
        data: &Dataset,
        run: &mut Run<'_>,
    ) -> Result<Trial<Learned>> {
        let Trial { model, complete } = Network { inputs }.fit_from(data, from, run)?;
        // However good a network is, the other learners may yet name the design.
        Ok(Trial { model: Learned::Network(model), complete: complete && self.chains.is_none() })
    }
}

fn finish(data: &Dataset, model: Learned, run: &mut Run<'_>) -> Result<Learned> {
    Ok(match model {
        Learned::Chains(chains) => Learned::Chains(AnyLr.finish(data, chains, run)?),
        Learned::Network(network) => Learned::Network(Network { inputs: network.inputs() }.finish(data, network, run)?),
    })
}

/// Each of `mappings` once. Those that read the bits as parity features are left out if there are others, since rings
/// and the networks on plain bits cover them.
fn orders_among(mappings: &[Mapping]) -> Vec<Mapping> {
    let are_all_features = mappings.iter().all(|mapping| mapping.parity_features);
    let mut orders = Vec::new();
    add_new(&mut orders, mappings.iter().copied().filter(|mapping| are_all_features || !mapping.parity_features));
    orders
}
