//! One run of a portfolio.

use puf_core::Design;

use crate::{Inputs, search::Turn};

/// What a run fits.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Task {
    /// Whichever Arbiter, XOR or Interpose PUF the portfolio's own learner finds.
    Plain,
    /// One design, by [`crate::Lr`].
    Named(Design),
    /// A network, from random weights or from the best one so far.
    Network(Inputs),
    /// A network whose first units are the chains of the best [`Self::Plain`] model.
    NetworkOnChains(Inputs),
}

/// A run that is planned.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Job {
    pub task: Task,
    pub turn: Turn,
    /// The work that it is expected to take.
    pub work: Work,
}

/// Seconds on one fast core. They are worked out from counts of samples and never timed, so a seed gives one schedule.
pub(super) type Work = f64;

/// The work of passing one sample forward and back through one chain of 64 stages that shares its features with others.
const SHARED_CHAIN: Work = 1.5e-9;

/// The same for a chain behind a transform, whose features are its own.
const OWN_CHAIN: Work = 6e-9;

/// The same for a chain of a circuit, with its share of the gates.
const CIRCUIT_CHAIN: Work = 3e-9;

/// The chains that the search for a plain design has in hand, on average.
const TYPICAL_CHAINS: f64 = 5.0;

/// The work of one sample of `bits` bits for `design`, or for the search among plain designs.
pub(super) fn work_per_sample(design: Option<Design>, bits: usize) -> Work {
    let at_64_stages = match design {
        None => TYPICAL_CHAINS * SHARED_CHAIN,
        Some(design) => design.chains() as f64 * per_chain(design),
    };
    at_64_stages * bits.div_ceil(64) as f64
}

fn per_chain(design: Design) -> Work {
    match design {
        Design::BistableRing { .. } => SHARED_CHAIN,
        Design::Lightweight { .. }
        | Design::Permutation { .. }
        | Design::RandomTransform { .. }
        | Design::Custom { .. } => OWN_CHAIN,
        _ => CIRCUIT_CHAIN,
    }
}
