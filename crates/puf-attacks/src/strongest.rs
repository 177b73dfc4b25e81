//! The default attack on a known design: all that LR and the reliability attack can do.

use puf_core::{CrpSet, DelayPuf, Design, Mapping};
use puf_learn::{Beside, Learner, Lr, Reliability};

use crate::{Attack, Control, Fitted, Mapped, Model, Modelling, Result, StopRule};

/// Two fresh runs in this many go to the reliability attack, whose runs are the longer.
pub(crate) const PERIOD: usize = 8;

/// Runs LR, and beside it the reliability attack if repeated readings disagree.
#[derive(Debug, Clone)]
pub(crate) struct Strongest {
    pub design: Design,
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

impl Attack for Strongest {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let Self { design, mapping, start, stop, reliability } = self.clone();
        if reliability && design.is_plain() && repeats_disagree(train)? {
            let learner =
                Beside { main: Lr::new(design), second: Reliability { design: Some(design) }, period: PERIOD };
            return Modelling { learner, mapping, start, stop }.boxed().run(train, control);
        }
        Modelling { learner: Lr::new(design), mapping, start, stop }.boxed().run(train, control)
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
