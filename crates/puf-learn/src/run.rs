//! One run's view of a search: its seed, and the meter that tells it when to stop.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::{Duration, Instant},
};

use puf_core::{Bits, Challenges, Design, Puf, seed};

use crate::{Budget, Control, Progress, Result, Samples, predict::predict_until};

/// How long a validation goes on once a search is interrupted. Only a large network needs longer.
const VALIDATION_GRACE: Duration = Duration::from_millis(30);

/// One part in this many of a time limit is kept for finishing a model that is worth it.
const FINISHING_PARTS: u32 = 20;

/// What the runs of one search share.
pub(crate) struct Meter<'a> {
    pub control: &'a Control,
    pub started: Instant,
    /// The lowest-numbered run that ended the search. Higher-numbered runs are wasted, and stop.
    pub winner: AtomicUsize,
    pub runs: AtomicUsize,
    /// Whether time is kept for finishing a model.
    pub reserving: AtomicBool,
    samples: AtomicU64,
    /// The bits of a positive `f64`, which order as the number does.
    accuracy: AtomicU64,
    reported_tenths: AtomicU64,
}

impl<'a> Meter<'a> {
    pub fn new(control: &'a Control) -> Self {
        let (runs, reserving, samples, accuracy, reported_tenths) = Default::default();
        Self {
            control,
            started: Instant::now(),
            winner: usize::MAX.into(),
            runs,
            reserving,
            samples,
            accuracy,
            reported_tenths,
        }
    }

    /// The time until runs must end, if the budget is one of time.
    fn time_left(&self) -> Option<Duration> {
        let Budget::Time(limit) = self.control.budget else { return None };
        let for_runs = if self.reserving.load(Relaxed) { limit - limit / FINISHING_PARTS } else { limit };
        Some(for_runs.saturating_sub(self.started.elapsed()))
    }

    pub fn is_out_of_time(&self) -> bool {
        self.time_left().is_some_and(|left| left.is_zero())
    }

    pub fn is_interrupted(&self) -> bool {
        self.control.cancel.is_cancelled() || self.is_out_of_time()
    }

    pub fn note_accuracy(&self, accuracy: f64) {
        self.accuracy.fetch_max(accuracy.clamp(0.0, 1.0).to_bits(), Relaxed);
    }

    /// Run `number` of the search, which may process `allowance` samples.
    pub fn run(&self, number: usize, attempt: usize, target: Option<f64>, allowance: u64) -> Run<'_> {
        let seed = seed::derive(self.control.seed, &[seed::label("run"), number as u64]);
        Run { meter: self, number, seed, attempt, target, spent: 0, allowance, designs: Vec::new() }
    }

    fn count(&self, samples: u64) {
        let samples = self.samples.fetch_add(samples, Relaxed) + samples;
        let Some(report) = &self.control.progress else { return };
        let elapsed = self.started.elapsed();
        let tenths = elapsed.as_millis() as u64 / 100;
        if self.reported_tenths.fetch_max(tenths, Relaxed) < tenths {
            let (runs, accuracy) = (self.runs.load(Relaxed), f64::from_bits(self.accuracy.load(Relaxed)));
            report(Progress { elapsed, samples, runs, accuracy });
        }
    }
}

/// One attempt at a fit. A [`crate::Learner`] reports its work here and asks whether to go on.
pub struct Run<'a> {
    meter: &'a Meter<'a>,
    number: usize,
    spent: u64,
    allowance: u64,
    pub(crate) designs: Vec<Design>,
    /// The seed of everything random in this run.
    pub seed: u64,
    /// The run's place in the restart schedule: how many runs of its learner and its kind, fresh or resumed, came before
    /// on the same reading of the data. A learner may vary its settings by it, and should take its likeliest at 0.
    pub attempt: usize,
    /// The validation accuracy at which the caller wants the run to end, if any.
    pub target: Option<f64>,
}

impl Run<'_> {
    /// Counts samples that were processed. Call it at least ten times a second.
    pub fn spend(&mut self, samples: usize) {
        self.spent += samples as u64;
        self.meter.count(samples as u64);
    }

    /// Records a design that this run tries, for [`crate::Effort::designs`].
    pub fn note_design(&mut self, design: Design) {
        self.designs.push(design);
    }

    /// The samples that this run has processed.
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// Whether the learner must now return the best model that it has.
    pub fn is_over(&self) -> bool {
        self.spent >= self.allowance || self.meter.winner.load(Relaxed) < self.number || self.meter.is_interrupted()
    }

    /// The answers of `model` to all of `challenges`, or `None` if time or a cancel ends the search first.
    ///
    /// # Errors
    /// Those of the model.
    pub fn predict(&self, model: &impl Puf, challenges: &Challenges) -> Result<Option<Bits>> {
        let responses = predict_until(model, challenges, Duration::ZERO, || self.meter.is_interrupted())?;
        let answers = &responses.bits()?[responses.output_bit()?];
        Ok((answers.len() == challenges.len()).then(|| answers.clone()))
    }

    /// The accuracy of `model` on `samples`. If time or a cancel ends the search, a slow model gets only the first few.
    ///
    /// # Errors
    /// Those of the model.
    pub fn accuracy(&self, model: &impl Puf, samples: &Samples) -> Result<f64> {
        let responses = predict_until(model, &samples.challenges()?, VALIDATION_GRACE, || self.meter.is_interrupted())?;
        Ok(samples.slice(0..responses.len()).agreement(&responses.bits()?[responses.output_bit()?]))
    }

    /// The share, from 0 to 1, of the budget that was left at `since` and has now gone. `since` is a time and the value
    /// of [`Self::spent`] then. A learner that must cool down before it stops can pace itself by this.
    pub(crate) fn budget_used(&self, since: (Instant, u64)) -> f64 {
        let (used, left) = match self.meter.time_left() {
            Some(left) => (since.0.elapsed().as_secs_f64(), left.as_secs_f64()),
            None => ((self.spent - since.1) as f64, self.allowance.saturating_sub(self.spent) as f64),
        };
        if left > 0.0 { used / (used + left) } else { 1.0 }
    }

    /// Whether a validation accuracy is enough for [`Self::target`].
    pub fn reached(&self, accuracy: f64) -> bool {
        self.target.is_some_and(|target| accuracy >= target)
    }

    /// Hands this run to another learner, whose own count of attempts is `attempt`.
    pub fn as_attempt<T>(&mut self, attempt: usize, work: impl FnOnce(&mut Run<'_>) -> T) -> T {
        let mut inner = Run { attempt, designs: std::mem::take(&mut self.designs), ..*self };
        let result = work(&mut inner);
        self.spent = inner.spent;
        self.designs = inner.designs;
        result
    }

    /// Runs one step of a larger strategy, with a seed and a target of its own and this run's budget. The designs
    /// that a step notes are those of a part, and are not kept.
    pub fn step<T>(&mut self, target: Option<f64>, work: impl FnOnce(&mut Run<'_>) -> T) -> T {
        let mut step = Run { seed: seed::derive(self.seed, &[self.spent]), target, designs: Vec::new(), ..*self };
        let result = work(&mut step);
        self.spent = step.spent;
        result
    }
}
