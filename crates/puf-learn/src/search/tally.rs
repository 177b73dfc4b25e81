//! Which result is the best so far, and whether more runs could beat it.

use super::rounds::Outcome;
use crate::Samples;

/// The standard errors by which a model must beat the baseline. The best of thousands of runs on random data clears four.
const ABOVE_CHANCE: f64 = 5.0;

/// Accuracies within this of each other, and one standard error more, count as the same.
const SAME_ACCURACY: f64 = 0.005;

/// A search is settled only after this many fresh runs, and after two turns of each mapping.
const SETTLING_RUNS: usize = 16;

/// It also takes this many fresh runs that came to the best accuracy on their own.
const AGREEING_RUNS: usize = 4;

/// And that accuracy must have stood for this many times the work that it took to reach.
const SETTLING_WORK: u64 = 20;

/// Tells real differences in validation accuracy from noise.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Judge {
    pub baseline: f64,
    samples: usize,
}

impl Judge {
    pub fn new(validation: &Samples) -> Self {
        Self { baseline: validation.baseline(), samples: validation.len() }
    }

    pub fn standard_error(&self, accuracy: f64) -> f64 {
        (accuracy * (1.0 - accuracy) / self.samples as f64).sqrt()
    }

    /// How far another accuracy may be from this one and still count as the same.
    pub fn margin(&self, accuracy: f64) -> f64 {
        SAME_ACCURACY + self.standard_error(accuracy)
    }

    pub fn is_above_chance(&self, accuracy: f64) -> bool {
        accuracy > self.baseline + ABOVE_CHANCE * self.standard_error(self.baseline)
    }
}

/// What the runs of one learner add up to.
pub(crate) struct Tally<M> {
    judge: Judge,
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
        Self { judge, best: None, fresh: Vec::new(), runs: 0, samples: 0, last_gain: 0.0, samples_at_last_gain: 0 }
    }

    pub fn add(&mut self, outcome: Outcome<M>) {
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
        let favour = if outcome.ending.is_some() { margin } else { 0.0 };
        if self.best.as_ref().is_none_or(|best| outcome.accuracy + favour > best.accuracy) {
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
