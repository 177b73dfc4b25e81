//! Restarts: which run comes next, which result wins, and when to stop.
//!
//! Runs go in rounds. What a run does depends only on its number and on earlier rounds, and results are taken in the
//! order of their numbers. So the threads share out a round as they like and the outcome is the same.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use puf_core::{Design, Mapping};
use rayon::prelude::*;

use crate::{
    Budget, Control, Dataset, Effort, Ending, Fitted, Learner, Result, StopRule, Trial, fitted::add_new, run::Meter,
};

/// The most runs in a round, and so the most threads that a search keeps busy.
const MAX_ROUND: usize = 64;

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

struct Plan {
    number: usize,
    attempt: usize,
    mapping: Mapping,
    resumed: bool,
}

struct Outcome<M> {
    trial: Trial<M>,
    mapping: Mapping,
    resumed: bool,
    accuracy: f64,
    samples: u64,
    designs: Vec<Design>,
}

/// What the runs so far add up to.
struct Tally<M> {
    best: Option<Outcome<M>>,
    /// The mapping and accuracy of each fresh run.
    fresh: Vec<(Mapping, f64)>,
    designs: Vec<Design>,
    runs: usize,
    samples: u64,
    /// The samples spent when the accuracy last rose by more than its noise, and that accuracy.
    last_gain: (u64, f64),
}

impl<'a, L: Learner> Search<'a, L> {
    /// A search with the data's own mapping, from fresh weights and with no stop rule.
    pub fn new(learner: &'a L, data: &'a Dataset) -> Self {
        Self { learner, data, mappings: &[], start: None, stop: StopRule::default() }
    }

    /// Runs the search.
    pub fn run(&self, control: &Control) -> Result<Fitted<L::Model>> {
        let own = [self.data.all().mapping()];
        let mappings = if self.mappings.is_empty() { &own } else { self.mappings };
        let (meter, validation) = (Meter::new(control), self.data.validation());
        let budget = if let Budget::Samples(samples) = control.budget { samples } else { u64::MAX };
        let judge = Judge { baseline: validation.baseline(), validation: validation.len(), mappings };
        let mut tally =
            Tally { best: None, fresh: Vec::new(), designs: Vec::new(), runs: 0, samples: 0, last_gain: (0, 0.0) };

        let (best, ending) = 'search: loop {
            let plans = self.plan_round(&tally, &judge);
            for outcome in self.run_round(&plans, &tally, &judge, &meter, budget - tally.samples)? {
                let ending = self.ending_of(&outcome);
                tally.add(outcome, ending.is_some(), &judge);
                let ending = ending
                    .or(self.stop.runs.is_some_and(|runs| tally.runs >= runs).then_some(Ending::StopRule))
                    .or((tally.samples >= budget).then_some(Ending::OutOfBudget));
                if let Some(ending) = ending
                    && let Some(best) = tally.best.take()
                {
                    break 'search (best, ending);
                }
            }
            let ending = (control.cancel.is_cancelled().then_some(Ending::Cancelled))
                .or(meter.is_out_of_time().then_some(Ending::OutOfBudget))
                .or(judge.is_settled(&tally).then_some(Ending::Settled));
            if let Some(ending) = ending
                && let Some(best) = tally.best.take()
            {
                break (best, ending);
            }
        };

        let (mut model, mut run) = (best.trial.model, meter.run(0, 0, None, budget.saturating_sub(tally.samples)));
        let reserved = meter.reserving.swap(false, Relaxed);
        if matches!(ending, Ending::Complete | Ending::Settled) || ending == Ending::OutOfBudget && reserved {
            model = self.learner.finish(&self.data.mapped(best.mapping)?, model, &mut run)?;
        }
        let mut tried = vec![tally.fresh.first().map_or(best.mapping, |&(mapping, _)| mapping)];
        add_new(&mut tried, tally.fresh.iter().map(|&(mapping, _)| mapping));
        let (runs, samples) = (tally.runs, tally.samples + run.spent());
        let effort =
            Effort { ending, runs, samples, elapsed: meter.started.elapsed(), mappings: tried, designs: tally.designs };
        Ok(Fitted { model, mapping: best.mapping, validation_accuracy: best.accuracy, effort })
    }

    fn ending_of(&self, outcome: &Outcome<L::Model>) -> Option<Ending> {
        let reached = self.stop.accuracy.is_some_and(|target| outcome.accuracy >= target);
        reached.then_some(Ending::StopRule).or(outcome.trial.complete.then_some(Ending::Complete))
    }

    /// Once there is a model worth having, every third run tries to improve on it.
    fn plan_round(&self, tally: &Tally<L::Model>, judge: &Judge<'_>) -> Vec<Plan> {
        let promising =
            tally.best.as_ref().filter(|best| self.learner.resumes() && judge.is_above_chance(best.accuracy));
        let end = (tally.runs + tally.runs.clamp(2, MAX_ROUND)).min(self.stop.runs.unwrap_or(usize::MAX).max(1));
        let (mut fresh, turn) = (tally.fresh.len(), judge.mappings);
        let plan = |number: usize| match promising {
            Some(best) if number % 3 == 2 => Plan { number, attempt: number / 3, mapping: best.mapping, resumed: true },
            _ => {
                let (cycles, place) = (fresh / turn.len(), fresh % turn.len());
                let turns_in = |part: &[Mapping]| part.iter().filter(|&&mapping| mapping == turn[place]).count();
                fresh += 1;
                Plan {
                    number,
                    attempt: cycles * turns_in(turn) + turns_in(&turn[..place]),
                    mapping: turn[place],
                    resumed: false,
                }
            }
        };
        (tally.runs..end).map(plan).collect()
    }

    /// The outcomes of the first few plans, in order: all of them, unless one ends the search.
    fn run_round(
        &self,
        plans: &[Plan],
        tally: &Tally<L::Model>,
        judge: &Judge<'_>,
        meter: &Meter<'_>,
        allowance: u64,
    ) -> Result<Vec<Outcome<L::Model>>> {
        let (next, spent) = (AtomicUsize::new(0), AtomicU64::new(0));
        let work = |_| {
            // The very first run always happens, so that there is a model to give.
            let is_wanted = || {
                let may_go_on = spent.load(Relaxed) < allowance && meter.winner.load(Relaxed) == usize::MAX;
                may_go_on && !meter.is_interrupted() || tally.runs == 0 && next.load(Relaxed) == 0
            };
            let mut outcomes = Vec::new();
            while is_wanted()
                && let Some(plan) = plans.get(next.fetch_add(1, Relaxed))
            {
                let resumed = tally.best.as_ref().filter(|_| plan.resumed).map(|best| &best.trial.model);
                let outcome = self.run_one(plan, resumed.or(self.start.filter(|_| plan.number == 0)), meter, allowance);
                if outcome.as_ref().map_or(true, |outcome| self.ending_of(outcome).is_some()) {
                    meter.winner.fetch_min(plan.number, Relaxed);
                }
                if outcome.as_ref().is_ok_and(|outcome| judge.is_above_chance(outcome.accuracy)) {
                    meter.reserving.store(matches!(meter.control.budget, Budget::Time(_)), Relaxed);
                }
                spent.fetch_add(outcome.as_ref().map_or(0, |outcome| outcome.samples), Relaxed);
                outcomes.push((plan.number, outcome));
            }
            outcomes
        };
        let threads = rayon::current_num_threads().min(plans.len());
        let mut outcomes: Vec<_> = (0..threads).into_par_iter().with_max_len(1).flat_map_iter(work).collect();
        outcomes.sort_by_key(|&(number, _)| number);
        let winner = meter.winner.load(Relaxed);
        outcomes.into_iter().filter(|&(number, _)| number <= winner).map(|(_, outcome)| outcome).collect()
    }

    fn run_one(
        &self,
        plan: &Plan,
        start: Option<&L::Model>,
        meter: &Meter<'_>,
        allowance: u64,
    ) -> Result<Outcome<L::Model>> {
        meter.runs.fetch_add(1, Relaxed);
        let data = self.data.mapped(plan.mapping)?;
        let mut run = meter.run(plan.number, plan.attempt, self.stop.accuracy, allowance);
        let trial = self.learner.fit_once(&data, start, &mut run)?;
        let accuracy = data.validation().accuracy(&trial.model)?;
        run.spend(data.validation().len());
        meter.note_accuracy(accuracy);
        Ok(Outcome {
            trial,
            mapping: plan.mapping,
            resumed: plan.resumed,
            accuracy,
            samples: run.spent(),
            designs: run.designs,
        })
    }
}

impl<M> Tally<M> {
    fn add(&mut self, outcome: Outcome<M>, wins: bool, judge: &Judge<'_>) {
        self.runs += 1;
        self.samples += outcome.samples;
        add_new(&mut self.designs, outcome.designs.iter().copied());
        self.fresh.extend((!outcome.resumed).then_some((outcome.mapping, outcome.accuracy)));
        if outcome.accuracy > self.last_gain.1 + judge.margin(outcome.accuracy) {
            self.last_gain = (self.samples, outcome.accuracy);
        }
        let allowance = if wins { judge.margin(outcome.accuracy) } else { 0.0 };
        if self.best.as_ref().is_none_or(|best| outcome.accuracy + allowance > best.accuracy) {
            self.best = Some(outcome);
        }
    }
}

/// Tells real differences in validation accuracy from noise.
struct Judge<'a> {
    baseline: f64,
    validation: usize,
    mappings: &'a [Mapping],
}

impl Judge<'_> {
    fn standard_error(&self, accuracy: f64) -> f64 {
        (accuracy * (1.0 - accuracy) / self.validation as f64).sqrt()
    }

    fn margin(&self, accuracy: f64) -> f64 {
        0.005 + self.standard_error(accuracy)
    }

    /// The bar is high because the best of thousands of runs on random data clears a low one.
    fn is_above_chance(&self, accuracy: f64) -> bool {
        accuracy > self.baseline + 5.0 * self.standard_error(self.baseline)
    }

    /// Whether going on is pointless although no model is complete, as on a very noisy device or with a design that is
    /// not the true one: every mapping has had its runs, several fresh ones came to the best accuracy on their own,
    /// and it has stood for twenty times the work that it took to reach.
    fn is_settled<M>(&self, tally: &Tally<M>) -> bool {
        let Some(best) = &tally.best else { return false };
        let as_good =
            tally.fresh.iter().filter(|&&(_, accuracy)| accuracy >= best.accuracy - self.margin(best.accuracy));
        (self.is_above_chance(best.accuracy) || best.accuracy == 1.0)
            && tally.fresh.len() >= (2 * self.mappings.len()).max(16)
            && tally.samples / 20 >= tally.last_gain.0
            && as_good.count() >= 4
    }
}
