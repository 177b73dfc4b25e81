//! One learner of a portfolio: its schedule, its results, and its claim on the work.

use super::{
    Learned,
    catalogue::Catalogue,
    job::{Job, Work},
    networks::Networks,
};
use crate::{
    Inputs,
    search::{Judge, Restarts, Tally},
};

/// The runs that a learner has yet to make.
#[derive(Debug, Clone, Copy)]
pub(super) enum Schedule<'a> {
    /// Arbiter, XOR and Interpose PUFs.
    Plain(Restarts<'a>),
    /// Rings, and chains behind the built-in transforms.
    Transforms(Catalogue<'a>),
    Networks(Networks<'a>),
}

impl Schedule<'_> {
    /// See [`crate::Contender::name`].
    pub fn name(&self) -> &'static str {
        match self {
            Self::Plain(_) => "lr on XOR and Interpose PUFs",
            Self::Transforms(_) => "lr on rings and transforms",
            Self::Networks(networks) => match networks.inputs {
                Inputs::Parity => "network on parity features",
                Inputs::Bits => "network on plain bits",
                Inputs::All => "network on parity features, bits and pairs",
            },
        }
    }

    /// The learner's claim on the work, beside those of the others, before anything is known of the device. Most
    /// designs are made of arbiter chains, and few of rings.
    pub fn usual_claim(&self) -> f64 {
        match self {
            Self::Plain(_) | Self::Transforms(_) => 1.0,
            Self::Networks(networks) => match networks.inputs {
                Inputs::Parity => 1.5,
                Inputs::All => 1.0,
                Inputs::Bits => 0.5,
            },
        }
    }
}

pub(super) struct Entrant<'a> {
    pub schedule: Schedule<'a>,
    pub tally: Tally<Learned>,
    /// The work of its runs, each divided by the claim that it had then. Whoever is lowest here is owed a run.
    pub served: f64,
    /// The work of its latest fresh run.
    pub latest_work: Work,
}

impl<'a> Entrant<'a> {
    pub fn new(schedule: Schedule<'a>, judge: Judge) -> Self {
        Self { schedule, tally: Tally::new(judge), served: 0.0, latest_work: 0.0 }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.schedule, Schedule::Plain(_))
    }

    /// The validation accuracy of its best model, or 0 if it has none.
    pub fn accuracy(&self) -> f64 {
        self.tally.best.as_ref().map_or(0.0, |best| best.accuracy)
    }

    /// Whether it is above chance, and has risen in the latest half of its work.
    pub fn is_gaining(&self) -> bool {
        self.tally.promising().is_some() && self.tally.samples < 2 * self.tally.samples_at_last_gain
    }
}

/// A job in a round, and whose it is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub entrant: usize,
    pub job: Job,
    /// The entrant's claim when the job was planned.
    pub claim: f64,
}
