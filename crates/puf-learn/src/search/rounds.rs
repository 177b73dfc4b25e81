//! Runs on threads, within a budget.
//!
//! Runs go in rounds. What a run does depends only on its number and on earlier rounds, and results are taken in the
//! order of their numbers. So the threads share out a round as they like and the outcome is the same.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use puf_core::{Design, Mapping, Puf};
use rayon::prelude::*;

use super::Judge;
use crate::{
    Budget, Control, Dataset, Effort, Ending, Fitted, Result, Run, StopRule, Trial, fitted::add_new, run::Meter,
};

/// The most runs in a round, and so the most threads that a search keeps busy.
pub(crate) const MAX_ROUND: usize = 64;

/// One run that a schedule asks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Turn {
    /// See [`Run::attempt`].
    pub attempt: usize,
    /// How the run reads the challenges.
    pub mapping: Mapping,
    /// Whether it starts from a model of an earlier round.
    pub resumed: bool,
}

/// What one run came to.
pub(crate) struct Outcome<M> {
    pub model: M,
    pub turn: Turn,
    /// On the validation set.
    pub accuracy: f64,
    pub samples: u64,
    /// Why this model ends the search, if it does.
    pub ending: Option<Ending>,
    designs: Vec<Design>,
}

/// The rounds of one search so far.
pub(crate) struct Rounds<'a> {
    data: &'a Dataset,
    stop: StopRule,
    meter: Meter<'a>,
    pub judge: Judge,
    runs: usize,
    samples: u64,
    mappings: Vec<Mapping>,
    designs: Vec<Design>,
}

impl<'a> Rounds<'a> {
    pub fn new(data: &'a Dataset, stop: StopRule, control: &'a Control) -> Self {
        let (meter, judge) = (Meter::new(control), Judge::new(&data.validation()));
        Self { data, stop, meter, judge, runs: 0, samples: 0, mappings: Vec::new(), designs: Vec::new() }
    }

    /// Takes each of `turns` by calling `fit` with its index, and gives the outcomes in order. They may end early, and
    /// [`Self::ending`] or the last one's own ending then says why. The very first turn of a search is always taken.
    pub fn run<M: Puf>(
        &mut self,
        turns: &[Turn],
        fit: impl Fn(usize, &Dataset, &mut Run<'_>) -> Result<Trial<M>> + Sync,
    ) -> Result<Vec<Outcome<M>>> {
        let allowed = self.stop.runs.map_or(usize::MAX, |runs| runs.saturating_sub(self.runs).max(1));
        let mut counted = Vec::new();
        for outcome in self.on_threads(&turns[..turns.len().min(allowed)], fit) {
            let outcome = outcome?;
            self.runs += 1;
            self.samples += outcome.samples;
            add_new(&mut self.mappings, [outcome.turn.mapping]);
            add_new(&mut self.designs, outcome.designs.iter().copied());
            counted.push(outcome);
            if self.samples_left() == 0 {
                break;
            }
        }
        Ok(counted)
    }

    /// Why the search must end, whatever its models.
    pub fn ending(&self) -> Option<Ending> {
        if self.stop.runs.is_some_and(|runs| self.runs >= runs) {
            Some(Ending::StopRule)
        } else if self.meter.control.cancel.is_cancelled() {
            Some(Ending::Cancelled)
        } else if self.samples_left() == 0 || self.meter.is_out_of_time() {
            Some(Ending::OutOfBudget)
        } else {
            None
        }
    }

    /// Ends the search with `best`. It goes through `finish` unless the caller wanted a quick end or no time is left.
    pub fn conclude<M>(
        self,
        best: Outcome<M>,
        ending: Ending,
        finish: impl FnOnce(&Dataset, M, &mut Run<'_>) -> Result<M>,
    ) -> Result<Fitted<M>> {
        let (mut model, mapping) = (best.model, best.turn.mapping);
        let mut run = self.meter.run(0, 0, None, self.samples_left());
        let has_reserve = self.meter.reserving.swap(false, Relaxed);
        if matches!(ending, Ending::Complete | Ending::Settled) || ending == Ending::OutOfBudget && has_reserve {
            model = finish(&self.data.mapped(mapping)?, model, &mut run)?;
        }
        let effort = Effort {
            ending,
            runs: self.runs,
            samples: self.samples + run.spent(),
            elapsed: self.meter.started.elapsed(),
            mappings: self.mappings,
            designs: self.designs,
            contenders: Vec::new(),
        };
        Ok(Fitted { model, mapping, validation_accuracy: best.accuracy, effort })
    }

    fn samples_left(&self) -> u64 {
        match self.meter.control.budget {
            Budget::Samples(budget) => budget.saturating_sub(self.samples),
            Budget::Time(_) => u64::MAX,
        }
    }

    /// The outcomes of the first few turns, in order: all of them, unless one ends the search or the budget does.
    fn on_threads<M: Puf>(
        &self,
        turns: &[Turn],
        fit: impl Fn(usize, &Dataset, &mut Run<'_>) -> Result<Trial<M>> + Sync,
    ) -> Vec<Result<Outcome<M>>> {
        let meter = &self.meter;
        let next = AtomicUsize::new(0);
        let spent = AtomicU64::new(0);
        let is_wanted = || {
            let is_very_first = self.runs == 0 && next.load(Relaxed) == 0;
            let is_open = meter.winner.load(Relaxed) == usize::MAX;
            is_very_first || is_open && spent.load(Relaxed) < self.samples_left() && !meter.is_interrupted()
        };
        let work = |_| {
            let mut outcomes = Vec::new();
            while is_wanted()
                && let index = next.fetch_add(1, Relaxed)
                && let Some(&turn) = turns.get(index)
            {
                let number = self.runs + index;
                let outcome = self.take(number, turn, |data, run| fit(index, data, run));
                if outcome.as_ref().map_or(true, |outcome| outcome.ending.is_some()) {
                    meter.winner.fetch_min(number, Relaxed);
                }
                spent.fetch_add(outcome.as_ref().map_or(0, |outcome| outcome.samples), Relaxed);
                outcomes.push((number, outcome));
            }
            outcomes
        };
        let threads = rayon::current_num_threads().min(turns.len());
        let mut outcomes: Vec<_> = (0..threads).into_par_iter().with_max_len(1).flat_map_iter(work).collect();
        outcomes.sort_by_key(|&(number, _)| number);
        let winner = meter.winner.load(Relaxed);
        outcomes.into_iter().filter(|&(number, _)| number <= winner).map(|(_, outcome)| outcome).collect()
    }

    fn take<M: Puf>(
        &self,
        number: usize,
        turn: Turn,
        fit: impl FnOnce(&Dataset, &mut Run<'_>) -> Result<Trial<M>>,
    ) -> Result<Outcome<M>> {
        let meter = &self.meter;
        meter.runs.fetch_add(1, Relaxed);
        let data = self.data.mapped(turn.mapping)?;
        let mut run = meter.run(number, turn.attempt, self.stop.accuracy, self.samples_left());
        let Trial { model, complete } = fit(&data, &mut run)?;
        let accuracy = run.accuracy(&model, &data.validation())?;
        run.spend(data.validation().len());
        meter.note_accuracy(accuracy);
        if self.judge.is_above_chance(accuracy) {
            meter.reserving.store(matches!(meter.control.budget, Budget::Time(_)), Relaxed);
        }
        let ending = if run.reached(accuracy) { Some(Ending::StopRule) } else { complete.then_some(Ending::Complete) };
        Ok(Outcome { model, turn, accuracy, samples: run.spent(), ending, designs: run.designs })
    }
}
