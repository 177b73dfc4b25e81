//! Restarts of one learner: which run comes next, which result wins, and when to stop.

mod judge;
mod restarts;
mod rounds;
mod tally;

use puf_core::Mapping;

pub(crate) use self::{
    judge::{Choice, Judge},
    restarts::Restarts,
    rounds::{MAX_ROUND, Outcome, Rounds, Turn},
    tally::Tally,
};
use crate::{Control, Dataset, Ending, Fitted, Learner, Result, StopRule};

/// Restarts a learner until it succeeds, over one or several readings of the challenges.
pub struct Search<'a, L: Learner> {
    /// The back end.
    pub learner: &'a L,
    /// What it fits.
    pub data: &'a Dataset,
    /// The mappings that fresh runs take in turn; repeat one to give it more runs. If empty, that of `data`.
    pub mappings: &'a [Mapping],
    /// A model for the first run to start from.
    pub start: Option<&'a L::Model>,
    /// When to stop early.
    pub stop: StopRule,
}

impl<'a, L: Learner> Search<'a, L> {
    /// A search with the data's own mapping, from fresh weights and with no stop rule.
    pub fn new(learner: &'a L, data: &'a Dataset) -> Self {
        Self { learner, data, mappings: &[], start: None, stop: StopRule::default() }
    }

    /// Runs the search.
    ///
    /// # Errors
    /// If the learner refuses the data or the starting model, or a mapping does not suit the length of a challenge.
    pub fn run(&self, control: &Control) -> Result<Fitted<L::Model>> {
        let own = [self.data.all().mapping()];
        let mappings = if self.mappings.is_empty() { &own } else { self.mappings };
        let mut rounds = Rounds::new(self.data, self.stop, control);
        let mut restarts = Restarts::new(mappings);
        let mut tally = Tally::new(rounds.judge);
        loop {
            let resumable = tally.promising().filter(|_| self.learner.resumes());
            let turns: Vec<Turn> =
                (0..restarts.round_size()).map(|_| restarts.next(resumable.map(|best| best.turn.mapping))).collect();
            let outcomes = rounds.run(&turns, |index, data, run| {
                let start = match turns[index].resumed {
                    true => resumable.map(|best| &best.model),
                    false => self.start.filter(|_| tally.runs == 0 && index == 0),
                };
                self.learner.fit_once(data, start, run)
            })?;

            let won = outcomes.last().and_then(|outcome| outcome.ending);
            for outcome in outcomes {
                tally.add(self.learner.size_of(&outcome.model), outcome);
            }
            let settled = tally.is_settled(mappings.len()).then_some(Ending::Settled);
            if let Some(ending) = won.or(rounds.ending()).or(settled)
                && let Some(best) = tally.best.take()
            {
                return rounds.conclude(best, ending, |data, model, run| self.learner.finish(data, model, run));
            }
        }
    }
}
