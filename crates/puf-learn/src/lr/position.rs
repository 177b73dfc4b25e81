//! The last word on where the interposed bit enters.

use puf_core::seed;

use super::{
    descent::Descent,
    interpose, refine,
    tuning::search::interpose::{SETTLE_MARGIN, SETTLE_REACH, SETTLE_SAMPLES},
    weights::Weights,
};
use crate::{Result, Run, Samples};

/// `weights` at the position that fits best, or at `expected` if that does as well.
///
/// A position that is one stage off costs one weight of each lower chain. Where those are small and the device is noisy,
/// the few samples that steer a run cannot show that, and the run stops there.
pub(crate) fn settled(weights: Weights, expected: usize, samples: &Samples, run: &mut Run<'_>) -> Result<Weights> {
    if [true, false].into_iter().all(|later| interpose::nudged(&weights, later).is_none()) {
        return Ok(weights);
    }
    let samples = samples.slice(0..SETTLE_SAMPLES);
    let margin = SETTLE_MARGIN / (samples.len() as f64).sqrt();
    let fitted = |weights: Weights, run: &mut Run<'_>| -> Result<(f64, Weights)> {
        let weights = refine::finish(Descent::new(weights, seed::rng(run.seed, &[2])), &samples, run);
        let favour = if weights.design.position(weights.stages) == Some(expected) { margin } else { 0.0 };
        run.spend(samples.len());
        Ok((samples.accuracy(&weights.to_model()?)? + favour, weights))
    };
    let start = fitted(weights, run)?;
    let mut best = start.clone();
    for later in [true, false] {
        let mut last = start.clone();
        while last.0 > best.0 - SETTLE_REACH * margin
            && !run.is_over()
            && let Some(moved) = interpose::nudged(&last.1, later)
        {
            last = fitted(moved, run)?;
            if last.0 > best.0 {
                best = last.clone();
            }
        }
    }
    Ok(best.1)
}
