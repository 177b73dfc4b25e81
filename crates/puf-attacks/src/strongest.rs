//! The default attack on a known design: all that LR and the attacks beside it can do.

use std::time::Instant;

use puf_core::{CrpSet, DelayPuf, Design, Mapping, Wiring};
use puf_learn::{Learner, Lr, Neighbours, Reliability, WiredLr, WiredReliability};

use crate::{
    Attack, Control, Fitted, Mapped, Model, Modelling, Result, StopRule, neighbours,
    one_by_one::{OneByOne, repeats_disagree},
};

/// Runs LR, and beside it what can find the chains [one by one](OneByOne).
#[derive(Debug, Clone)]
pub(crate) struct Strongest {
    pub design: Design,
    /// The wiring or the circuit, if the design is a custom one.
    pub wiring: Option<Wiring>,
    pub mapping: Option<Mapping>,
    pub start: Option<Mapped<DelayPuf>>,
    pub stop: StopRule,
    /// Whether anything may run beside LR.
    pub one_by_one: bool,
}

impl Strongest {
    fn search(
        &self,
        main: impl Learner<Model = DelayPuf> + Send + 'static,
        second: impl Learner<Model = DelayPuf> + Send + 'static,
        train: &CrpSet,
        control: &Control,
    ) -> Result<Fitted<Mapped<Model>>> {
        let Self { design, mapping, start, stop, one_by_one, .. } = self.clone();
        let started = Instant::now();
        let second = if one_by_one { OneByOne::for_crps(second, Some(design), train)? } else { None };
        let control = &control.after(started.elapsed(), 0);
        match second {
            Some(second) => {
                Modelling { learner: second.beside(main), mapping, start, stop }.boxed().run(train, control)
            }
            None => Modelling { learner: main, mapping, start, stop }.boxed().run(train, control),
        }
    }
}

impl Attack for Strongest {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        match self.wiring.clone().map(|wiring| WiredLr { wiring }) {
            Some(lr) => self.search(lr.clone(), WiredReliability(lr), train, control),
            None => self.search(Lr::new(self.design), Reliability { design: Some(self.design) }, train, control),
        }
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        Lr::new(self.design).samples_needed(stages)
    }

    fn crps_needed_like(&self, crps: &CrpSet) -> Option<u64> {
        let stages = crps.challenges().bits();
        let by_lr = self.crps_needed(stages)?;
        if !self.one_by_one {
            return Some(by_lr);
        }
        let repeats = crps.responses().readings() as f64 / crps.len() as f64;
        let by_repeats =
            repeats_disagree(crps).ok()?.then(|| Reliability::challenges_needed(self.design, stages, repeats));
        let by_neighbours =
            neighbours::are_common(crps.challenges()).then(|| Neighbours::crps_needed(self.design, stages));
        [Some(by_lr), by_repeats, by_neighbours].into_iter().flatten().min()
    }
}

/// The reliability attack alone, which refuses CRPs that it can learn nothing from.
pub(crate) struct ReliabilityAlone(pub crate::BoxedAttack);

impl Attack for ReliabilityAlone {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        if repeats_disagree(train)? { self.0.run(train, control) } else { Err(crate::Error::NoRepeats) }
    }
}
