//! Which result is the best so far, and whether more runs could beat it.

use super::{Choice, Judge, Outcome};

/// A search is settled only after this many fresh runs, and after two turns of each mapping.
const SETTLING_RUNS: usize = 16;

/// It also takes this many fresh runs that came to the best accuracy on their own.
const AGREEING_RUNS: usize = 4;

/// And that accuracy must have stood for this many times the work that it took to reach.
const SETTLING_WORK: u64 = 20;

/// What the runs of one learner add up to.
pub(crate) struct Tally<M> {
    judge: Judge,
    choice: Choice,
    pub best: Option<Outcome<M>>,
    /// The accuracy of each fresh run.
    pub fresh: Vec<f64>,
    pub runs: usize,
    pub samples: u64,
    /// The accuracy when it last rose by more than its noise.
    last_gain: f64,
    /// The samples that had been spent by then.
    pub samples_at_last_gain: u64,
}

impl<M> Tally<M> {
    pub fn new(judge: Judge) -> Self {
        Self {
            judge,
            choice: Choice::new(judge),
            best: None,
            fresh: Vec::new(),
            runs: 0,
            samples: 0,
            last_gain: 0.0,
            samples_at_last_gain: 0,
        }
    }

    /// `size` is that of the outcome's model; see [`crate::Learner::size_of`].
    pub fn add(&mut self, size: usize, outcome: Outcome<M>) {
        self.runs += 1;
        self.samples += outcome.samples;
        if !outcome.turn.resumed {
            self.fresh.push(outcome.accuracy);
        }
        let margin = self.judge.margin(outcome.accuracy);
        if outcome.accuracy > self.last_gain + margin {
            self.last_gain = outcome.accuracy;
            self.samples_at_last_gain = self.samples;
        }
        // A model that ends the search wins a tie.
        let is_as_good = self.best.as_ref().is_none_or(|best| outcome.accuracy + margin > best.accuracy);
        if self.choice.offer(outcome.accuracy, size) || outcome.ending.is_some() && is_as_good {
            self.best = Some(outcome);
        }
    }

    /// The best outcome, if it is above chance.
    pub fn promising(&self) -> Option<&Outcome<M>> {
        self.best.as_ref().filter(|best| self.judge.is_above_chance(best.accuracy))
    }

    /// Whether going on is pointless although no model is complete, as on a very noisy device or with a design that is
    /// not the true one. Fresh runs take turns at a list of `mappings` entries.
    pub fn is_settled(&self, mappings: usize) -> bool {
        let Some(best) = &self.best else { return false };
        let as_good = best.accuracy - self.judge.margin(best.accuracy);
        (self.judge.is_above_chance(best.accuracy) || best.accuracy == 1.0)
            && self.fresh.len() >= (2 * mappings).max(SETTLING_RUNS)
            && self.samples / SETTLING_WORK >= self.samples_at_last_gain
            && self.fresh.iter().filter(|&&accuracy| accuracy >= as_good).count() >= AGREEING_RUNS
    }
}
