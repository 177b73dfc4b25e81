//! The tuned constants of LR and the attacks that start it, in the order in which a run meets them.
//!
//! They were chosen on simulated devices of 32 to 128 stages. The `ladder` benchmark shows what a change does to the
//! CRPs and the time that each design takes, and the tests of `puf-attacks` hold a small part of it. Three terms recur:
//!
//! - A chain's **gain** is the norm of its weights: how sharply it switches.
//! - The **inverse temperature** of a descent is the number of samples over which the noise in the gradient would turn
//!   a chain at the base gain by about a right angle. A higher one detects a fainter signal, and moves more slowly.
//! - A model's **correlation** is Pearson's, of its expected responses with the labels. Unlike accuracy, it starts
//!   from 0 however biased the device is.

pub(crate) mod circuit;
pub(crate) mod fit;
pub(crate) mod neighbours;
pub(crate) mod reliability;
pub(crate) mod search;
