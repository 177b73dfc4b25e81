//! From a foothold to a sharp model, and from there to the best that the data allows.

use super::{
    descent::{BASE_GAIN, Descent, Pace},
    engine::Fit,
    likelihood::Objective,
    weights::Weights,
};
use crate::{Run, Samples};

const LIKELIHOOD: Objective = Objective::Log { trust: 0.98 };

/// The most gain that `samples` can support. Beyond it, too few samples lie near a chain's switch to place it, and the
/// chain freezes wherever it first fits them.
pub(crate) fn max_gain(samples: usize, stages: usize) -> f32 {
    (knob("cap", 0.2) * samples as f32 / (stages + 1) as f32).clamp(2.0 * BASE_GAIN, 1500.0)
}

pub(crate) fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}

/// Frees the gains and cools the descent until it stops improving. `memory` is the one that found the foothold.
pub(crate) fn sharpen(
    descent: &mut Descent,
    train: &Samples,
    validation: &Samples,
    memory: f32,
    run: &mut Run<'_>,
) -> Fit {
    let (stages, design) = (descent.weights.stages, descent.design());
    let ceiling = max_gain(train.len(), stages);
    // Once the signal is strong, a short memory follows it sooner.
    let brisk = memory.min(knob("brisk", 100.0) * (design.chains() * (stages + 1)) as f32);
    let mut best = (descent.fit(validation, run), descent.weights.clone());
    let (mut cooling, mut idle, mut mark) = (1.0, 0, best.0.correlation);
    while !run.is_over() && !run.reached(f64::from(best.0.accuracy) - 0.002) {
        let memory = cooling * if best.0.correlation > 0.5 { brisk } else { memory };
        // A gain that grows before its direction is right would freeze it there.
        let max_gain = (2.0 * descent.weights.gains().fold(0.0, f32::max)).min(ceiling);
        let stint = (memory / 2.0).max(4.0 * validation.len() as f32);
        descent.advance(train, Pace { memory, max_gain, objective: LIKELIHOOD }, stint, run);
        let fit = descent.fit(validation, run);
        if fit.correlation > best.0.correlation || run.reached(fit.accuracy.into()) {
            best = (fit, descent.weights.clone());
        }
        (idle, mark) =
            if fit.correlation > mark + 0.002 + 0.02 * (1.0 - mark) { (0, fit.correlation) } else { (idle + 1, mark) };
        if idle >= if cooling == 1.0 { knob("idle", 4.0) as i32 } else { 2 } {
            if cooling > 4.0 {
                break;
            }
            (cooling, idle) = (3.0 * cooling, 0);
        }
    }
    descent.weights = best.1;
    best.0
}

/// Cools a sharp model all the way, and gives the mean of its last steps, which is nearer the truth than any of them.
pub(crate) fn finish(mut descent: Descent, samples: &Samples, run: &mut Run<'_>) -> Weights {
    const SNAPSHOTS: usize = 32;
    let (stages, count) = (descent.weights.stages, samples.len() as f32);
    let pace = |memory| Pace { memory, max_gain: max_gain(samples.len(), stages), objective: LIKELIHOOD };
    let last = (knob("last", 4.0) * count).min(30e6);
    let mut memory = (100.0 * (descent.design().chains() * (stages + 1)) as f32).min(last / 4.0);
    while memory < last {
        descent.advance(samples, pace(memory), memory.max(50e3), run);
        memory *= 2.0;
    }
    let mut mean = descent.weights.clone();
    for snapshot in 1..=SNAPSHOTS {
        descent.advance(samples, pace(last), last.max(count).max(knob("avg", 500e3)) / SNAPSHOTS as f32, run);
        for (mean, weight) in mean.chains.iter_mut().flatten().zip(descent.weights.chains.iter().flatten()) {
            *mean += (weight - *mean) / snapshot as f32;
        }
    }
    mean
}
