//! Two learners that share one search.

use crate::{Dataset, Learner, Result, Run, Trial};

/// The runs in each period that go to the second learner. They follow the first one.
const SECOND_RUNS: usize = 2;

/// Gives a second learner some of the runs of a first. The best model of either wins.
///
/// The first run in each bit order is the main learner's, and so are the runs that improve on a model, and the finish.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Beside<M, S> {
    /// The learner that gets most runs.
    pub main: M,
    /// The learner that gets two runs out of `period`, since each of them takes longer.
    pub second: S,
    /// At least 3.
    pub period: usize,
}

impl<M: Learner, S: Learner<Model = M::Model>> Learner for Beside<M, S> {
    type Model = M::Model;

    fn fit_once(&self, data: &Dataset, start: Option<&M::Model>, run: &mut Run<'_>) -> Result<Trial<M::Model>> {
        if start.is_some() {
            return self.main.fit_once(data, start, run);
        }
        let period = self.period.max(SECOND_RUNS + 1);
        let (cycles, place) = (run.attempt / period, run.attempt % period);
        // Each learner counts its own attempts.
        let second_attempts = SECOND_RUNS * cycles + place.saturating_sub(1).min(SECOND_RUNS);
        if (1..=SECOND_RUNS).contains(&place) {
            run.as_attempt(second_attempts, |run| self.second.fit_once(data, None, run))
        } else {
            run.as_attempt(run.attempt - second_attempts, |run| self.main.fit_once(data, None, run))
        }
    }

    fn finish(&self, data: &Dataset, model: M::Model, run: &mut Run<'_>) -> Result<M::Model> {
        self.main.finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        self.main.resumes()
    }

    fn size_of(&self, model: &M::Model) -> usize {
        self.main.size_of(model)
    }

    fn samples_needed(&self, stages: usize) -> Option<u64> {
        Some(self.main.samples_needed(stages)?.min(self.second.samples_needed(stages)?))
    }
}
