//! The trait that attacks implement.

use puf_core::{CrpSet, Puf};

use crate::{Control, Fitted, Mapped, Model, Result};

/// A way to get a model of a device from its CRPs.
pub trait Attack {
    /// What the attack makes. It takes challenges as `train` stores them.
    type Model: Puf;

    /// Fits a model to one response bit. Any validation set comes out of `train`.
    ///
    /// # Errors
    /// If the CRPs are too few or all alike, or are not of a kind that the attack takes.
    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>>;

    /// Roughly the fewest noise-free CRPs of `stages` stages from which the attack can succeed, if that is known. It
    /// tells a failure for lack of data from one against a strong device.
    fn crps_needed(&self, stages: usize) -> Option<u64> {
        let _ = stages;
        None
    }

    /// [`Self::crps_needed`] for CRPs like these. An attack that learns from repeated readings may need far fewer.
    fn crps_needed_like(&self, crps: &CrpSet) -> Option<u64> {
        self.crps_needed(crps.challenges().bits())
    }
}

/// An attack that was chosen at run time, whose model can be saved.
pub type BoxedAttack = Box<dyn Attack<Model = Mapped<Model>> + Send + Sync>;

impl<A: Attack + ?Sized> Attack for Box<A> {
    type Model = A::Model;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        (**self).run(train, control)
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        (**self).crps_needed(stages)
    }

    fn crps_needed_like(&self, crps: &CrpSet) -> Option<u64> {
        (**self).crps_needed_like(crps)
    }
}
