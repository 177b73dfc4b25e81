//! What the measuring programs in `src/bin` share.

use std::sync::Arc;

use anyhow::Result;
use cpu_time::ProcessTime;
use puf_attacks::{Budget, Cancel, Control};
use puf_core::{Challenges, CrpSet, Device, Measurement, Puf};

/// Runs `work` and gives its result with the CPU seconds that all threads of this process spent meanwhile.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ProcessTime::now();
    let result = work();
    (result, start.elapsed().as_secs_f64())
}

/// Keeps all work on the calling thread, so that CPU time has no idle spinning or wasted runs in it.
///
/// # Errors
/// If the threads have already been started.
pub fn use_one_thread() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

/// A control that ends a fit after `seconds` more of CPU time, however busy the machine is.
pub fn cpu_limit(seed: u64, seconds: f64) -> Control {
    let (cancel, start) = (Cancel::default(), ProcessTime::now());
    let flag = cancel.clone();
    let watch = move |_| {
        if start.elapsed().as_secs_f64() >= seconds {
            flag.cancel();
        }
    };
    Control { seed, budget: Budget::Samples(u64::MAX), cancel, progress: Some(Arc::new(watch)) }
}

/// One reading of each of `count` random challenges.
///
/// # Errors
/// If the CRPs do not fit in memory.
pub fn measure(device: &Device, count: usize, seed: u64) -> Result<CrpSet> {
    Ok(device.measure(&Challenges::random(device.challenge_bits(), count, seed)?, Measurement::once(seed))?)
}

/// The share of 100,000 fresh challenges on which `model` equals the noise-free `device`.
///
/// # Errors
/// If the two take challenges of different lengths.
pub fn agreement(model: &impl Puf, device: &Device, seed: u64) -> Result<f64> {
    let fresh = Challenges::random(device.challenge_bits(), 100_000, !seed)?;
    Ok(puf_metrics::accuracy(&model.eval(&fresh)?, &device.eval(&fresh)?)?.estimate)
}

/// The middle value.
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
