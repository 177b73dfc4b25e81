//! The attack that any learner makes: restart it, over every likely reading of the challenges.

use std::time::Instant;

use puf_core::{BitOrder, CrpSet, Design, Mapping};
use puf_learn::{Dataset, Learner, Lr, Search};

use crate::{Attack, BoxedAttack, Control, Fitted, Mapped, Model, Result, StopRule};

/// Fits a learner's model, with restarts, without assuming how the file orders a challenge's bits.
///
/// Half of the runs take the bits as stored and a third reverse them. The rest try columns that are already parity
/// features, swapped bytes and mirrored bytes.
pub struct Modelling<L: Learner> {
    /// The back end.
    pub learner: L,
    /// The one mapping to use, where it is known.
    pub mapping: Option<Mapping>,
    /// A model to start from, such as that of a sibling device. Its mapping is tried first.
    pub start: Option<Mapped<L::Model>>,
    /// When to stop early.
    pub stop: StopRule,
}

impl Modelling<Lr> {
    /// The default attack: logistic regression on all the weights of `design` at once.
    pub fn lr(design: Design) -> Self {
        Self::new(Lr::new(design))
    }
}

impl<L: Learner> Modelling<L> {
    /// An attack by `learner`, from fresh weights and over every mapping.
    pub fn new(learner: L) -> Self {
        Self { learner, mapping: None, start: None, stop: StopRule::default() }
    }

    /// The attack in the form that serves a choice at run time.
    pub fn boxed(self) -> BoxedAttack
    where
        L: Send + 'static,
        L::Model: Into<Model>,
    {
        Box::new(Saving(self))
    }
}

/// The mappings that fresh runs take in turn: the `known` one, or else `first` and then every likely one.
fn mappings(known: Option<Mapping>, first: Option<Mapping>, bits: usize) -> Vec<Mapping> {
    if let Some(known) = known {
        return vec![known];
    }
    let (stored, reversed) = (Mapping::default(), Mapping::from(BitOrder::Reversed));
    let features = |mapping| Mapping { parity_features: true, ..mapping };
    let rare = [features(stored), BitOrder::BytesSwapped.into(), BitOrder::ReversedInBytes.into(), features(reversed)];
    let applies = |mapping: &Mapping| mapping.parity_features || bits > 8 && mapping.check(bits).is_ok();
    let turns = rare.into_iter().filter(applies).flat_map(|rare| [stored, reversed, stored, reversed, stored, rare]);
    first.into_iter().chain(turns).collect()
}

/// Shuffles `train`, and runs `search` on it over the [`mappings`] with what is then left of the budget.
pub(crate) fn over_mappings<M>(
    train: &CrpSet,
    known: Option<Mapping>,
    first: Option<Mapping>,
    control: &Control,
    search: impl FnOnce(&Dataset, &[Mapping], &Control) -> puf_learn::Result<Fitted<M>>,
) -> Result<Fitted<Mapped<M>>> {
    let started = Instant::now();
    let data = Dataset::new(train, control.seed)?;
    let mappings = mappings(known, first, train.challenges().bits());
    let mut fitted = search(&data, &mappings, &control.after(started.elapsed(), 0))?;
    fitted.effort.elapsed = started.elapsed();
    let mapping = fitted.mapping;
    Ok(fitted.map(|inner| Mapped { mapping, inner }))
}

impl<L: Learner> Attack for Modelling<L> {
    type Model = Mapped<L::Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let (first, start) = self.start.as_ref().map(|start| (start.mapping, &start.inner)).unzip();
        over_mappings(train, self.mapping, first, control, |data, mappings, control| {
            Search { learner: &self.learner, data, mappings, start, stop: self.stop }.run(control)
        })
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        self.learner.samples_needed(stages)
    }
}

struct Saving<L: Learner>(Modelling<L>);

impl<L: Learner<Model: Into<Model>>> Attack for Saving<L> {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        self.0.run(train, control).map(saved)
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        self.0.crps_needed(stages)
    }
}

/// The fit with its model as one that can be saved.
pub(crate) fn saved(found: Fitted<Mapped<impl Into<Model>>>) -> Fitted<Mapped<Model>> {
    found.map(|Mapped { mapping, inner }| Mapped { mapping, inner: inner.into() })
}
