//! What faults in stored words do to a network's output.
//!
//! [`Analysis`] counts every faulty output under one fault. [`certify`] finds how many faults at once are harmless.
//! Both are exact, and both compare with the output that the network gives without a fault.

mod adversary;
mod analysis;
mod certificate;
mod space;
mod sweep;
mod worst;

pub use adversary::{Adversary, Target};
pub use analysis::{Analysis, Count, Exposure};
pub(crate) use certificate::certify_any_order;
pub use certificate::{Certificate, Counterexample, MAX_FAULTS, certify};
pub use space::Space;
pub(crate) use worst::{is_commonest, worst_faults};
