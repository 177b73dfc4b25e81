//! What a search gives back.

use std::time::Duration;

use puf_core::{Design, Mapping};
use serde::Serialize;

use crate::Budget;

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// The model leaves only noise unexplained.
    Complete,
    /// The stop rule held.
    StopRule,
    /// Many further runs found the same accuracy again and none found better.
    Settled,
    /// The budget ran out. More time might have found a better model.
    OutOfBudget,
    /// The caller cancelled.
    Cancelled,
}

impl Ending {
    /// Why a search that had `budget` ended, in words.
    pub fn reason(self, budget: Budget) -> &'static str {
        match self {
            Self::Complete => "the fit converged",
            Self::StopRule => "the goal was reached",
            Self::Settled => "further runs found nothing better",
            Self::OutOfBudget if matches!(budget, Budget::Time(_)) => "the time limit was reached",
            Self::OutOfBudget => "the budget of samples was spent",
            Self::Cancelled => "interrupted",
        }
    }
}

/// What a search did.
#[derive(Debug, Clone, PartialEq)]
pub struct Effort {
    /// Why it ended.
    pub ending: Ending,
    /// The runs that counted towards the result, failed ones included.
    pub runs: usize,
    /// The samples that those runs and the finishing stage processed.
    pub samples: u64,
    /// Its wall time.
    pub elapsed: Duration,
    /// The mappings that had at least one run.
    pub mappings: Vec<Mapping>,
    /// The designs that had at least one run, for learners that fit a design.
    pub designs: Vec<Design>,
    /// How each learner of a [`crate::Portfolio`] did. It is empty for a search by one learner.
    pub contenders: Vec<Contender>,
}

/// How one learner of a portfolio did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contender {
    /// What it is, such as "network on parity features".
    pub name: &'static str,
    /// Its runs, failed ones included.
    pub runs: usize,
    /// The samples that they processed.
    pub samples: u64,
    /// That of its best model. The model was chosen by this, so it is no fair score.
    pub validation_accuracy: f64,
    /// Whether the portfolio's model is this learner's.
    pub won: bool,
}

impl Effort {
    /// The effort of this search and of one that followed it, with the ending of the later.
    #[must_use]
    pub fn then(mut self, later: Self) -> Self {
        self.ending = later.ending;
        self.runs += later.runs;
        self.samples += later.samples;
        self.elapsed += later.elapsed;
        add_new(&mut self.mappings, later.mappings);
        add_new(&mut self.designs, later.designs);
        self.contenders.extend(later.contenders);
        self
    }
}

/// Adds those of `items` that `list` does not hold yet.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// A model and the story of its fit.
#[derive(Debug, Clone, PartialEq)]
pub struct Fitted<M> {
    /// The best model found.
    pub model: M,
    /// How stored challenges were read for it.
    pub mapping: Mapping,
    /// Its validation accuracy before the finishing stage. The model was chosen by this, so it is no fair score.
    pub validation_accuracy: f64,
    /// What the search did.
    pub effort: Effort,
}

impl<M> Fitted<M> {
    /// The same fit with its model converted.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Fitted<N> {
        let Self { model, mapping, validation_accuracy, effort } = self;
        Fitted { model: convert(model), mapping, validation_accuracy, effort }
    }
}
