//! The default attack on a known design: all that LR and the reliability attack can do.

use puf_core::{CrpSet, DelayPuf, Design, Mapping, Wiring};
use puf_learn::{Beside, Learner, Lr, Reliability, WiredLr, WiredReliability};

use crate::{Attack, Control, Fitted, Mapped, Model, Modelling, Result, StopRule};

/// Two fresh runs in this many go to the reliability attack, whose runs are the longer.
pub(crate) const PERIOD: usize = 8;

/// Runs LR, and beside it the reliability attack if repeated readings disagree.
#[derive(Debug, Clone)]
pub(crate) struct Strongest {
    pub design: Design,
    /// The wiring or the circuit, if the design is a custom one.
    pub wiring: Option<Wiring>,
    pub mapping: Option<Mapping>,
    pub start: Option<Mapped<DelayPuf>>,
    pub stop: StopRule,
    /// Whether the reliability attack may run.
    pub reliability: bool,
}

/// Whether some challenge was read several times with different responses.
pub(crate) fn repeats_disagree(crps: &CrpSet) -> Result<bool> {
    let Some(counts) = crps.responses().counts() else { return Ok(false) };
    let ones = &counts.ones[crps.responses().output_bit()?];
    Ok(ones.iter().zip(&counts.trials).any(|(&ones, &trials)| 0 < ones && ones < trials))
}

impl Strongest {
    fn search(
        &self,
        main: impl Learner<Model = DelayPuf> + Send + 'static,
        second: impl Learner<Model = DelayPuf> + Send + 'static,
        train: &CrpSet,
        control: &Control,
    ) -> Result<Fitted<Mapped<Model>>> {
        let Self { mapping, start, stop, reliability, .. } = self.clone();
        if reliability && repeats_disagree(train)? {
            let learner = Beside { main, second, period: PERIOD };
            return Modelling { learner, mapping, start, stop }.boxed().run(train, control);
        }
        Modelling { learner: main, mapping, start, stop }.boxed().run(train, control)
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
        if !(self.reliability && repeats_disagree(crps).ok()?) {
            return Some(by_lr);
        }
        let repeats = crps.responses().readings() as f64 / crps.len() as f64;
        Some(by_lr.min(Reliability::challenges_needed(self.design, stages, repeats)))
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
