//! Textbook logistic regression for one chain.

use puf_core::{DelayPuf, Design, seed};
use rand::Rng;

use crate::{Dataset, Learner, Result, Run, Trial, linfa_bridge::logistic_weights};

/// The most feature values that are expanded to floats: 128 MiB, or 262,144 samples of 64 stages.
const MAX_VALUES: usize = 1 << 24;

/// L2-regularised logistic regression for an Arbiter PUF, by linfa's L-BFGS.
///
/// It minimises `Σ -log σ(r · w·Φ) + l2 · ‖w‖²`, with the bias left out of the penalty. The problem is convex, so a
/// starting model is not needed, and one run, which cannot be interrupted, finds the optimum. linfa needs features as
/// floats, so only the first 2²⁴ of them are used. [`crate::Lr`] is far quicker and has no such limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Logistic {
    /// The weight of the penalty, from 0 up. The default is 0.5.
    pub l2: f64,
}

impl Default for Logistic {
    fn default() -> Self {
        Self { l2: 0.5 }
    }
}

impl Learner for Logistic {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, _: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let (samples, mut rng) = (data.train().slice(0..MAX_VALUES / data.all().bits()), seed::rng(run.seed, &[]));
        let log_odds =
            logistic_weights(&samples, puf_core::Error::check_range("l2", self.l2, 0.0..=1e12)?, || rng.random())?;
        // linfa does not say how many passes it made; this is its limit.
        run.spend(100 * samples.len());
        // The expected response is tanh of half the log-odds.
        let model = DelayPuf::from_chains(Design::ARBITER, &[log_odds.iter().map(|weight| weight / 2.0).collect()])?;
        Ok(Trial { complete: data.validation().is_mastered_by(&model)?, model })
    }
}
