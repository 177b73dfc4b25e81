//! From just above chance to a sharp model, and from there to the best that the data allows.

use super::{
    descent::{Descent, Pace},
    engine::Fit,
    likelihood::Objective,
    tuning::fit::{descent::TRUST, finish, sharpen::*},
    weights::Weights,
};
use crate::{Run, Samples};

const LIKELIHOOD: Objective = Objective::Log { trust: TRUST };

/// The most gain that `samples` can support.
pub(crate) fn max_gain(samples: usize, stages: usize) -> f32 {
    (GAIN_PER_SAMPLE * samples as f32 / (stages + 1) as f32).clamp(LEAST_GAIN_LIMIT, MOST_GAIN_LIMIT)
}

/// The inverse temperature that follows a strong signal soonest.
fn tracking(weights: &Weights) -> f32 {
    TRACKING_PER_WEIGHT * (weights.chains.len() * (weights.stages + 1)) as f32
}

/// Frees the gains and cools the descent until it stops improving. `exploring` is the inverse temperature at which the
/// model escaped from chance level.
pub(crate) fn sharpen(
    descent: &mut Descent,
    train: &Samples,
    validation: &Samples,
    exploring: f32,
    run: &mut Run<'_>,
) -> Fit {
    let gain_limit = max_gain(train.len(), train.stages());
    let tracking = exploring.min(tracking(&descent.weights));
    let mut best_fit = descent.fit(validation, run);
    let mut best_weights = descent.weights.clone();
    let mut last_progress = best_fit.correlation;
    let mut idle_checks = 0;
    let mut coolings = 0;
    while !run.is_over() && !run.reached(f64::from(best_fit.accuracy) - TARGET_MARGIN) {
        let uncooled = if best_fit.correlation > STRONG_SIGNAL { tracking } else { exploring };
        let inverse_temperature = COOLING.powi(coolings as i32) * uncooled;
        let max_gain = (GAIN_GROWTH * descent.weights.gains().fold(0.0, f32::max)).min(gain_limit);
        let samples = (inverse_temperature / CHECKS).max(LEAST_TRAINING_PER_CHECK * validation.len() as f32);
        descent.advance(train, Pace { inverse_temperature, max_gain, objective: LIKELIHOOD }, samples, run);

        let fit = descent.fit(validation, run);
        if fit.correlation > best_fit.correlation || run.reached(fit.accuracy.into()) {
            best_fit = fit;
            best_weights = descent.weights.clone();
        }
        if fit.correlation > last_progress + PROGRESS + PROGRESS_SHARE * (1.0 - last_progress) {
            last_progress = fit.correlation;
            idle_checks = 0;
        } else {
            idle_checks += 1;
        }
        let patience = if coolings == 0 { FIRST_PATIENCE } else { LATER_PATIENCE };
        if idle_checks >= patience {
            if coolings == COOLINGS {
                break;
            }
            coolings += 1;
            idle_checks = 0;
        }
    }
    descent.weights = best_weights;
    best_fit
}

/// Cools a sharp model all the way, and gives the mean of its last steps.
pub(crate) fn finish(mut descent: Descent, samples: &Samples, run: &mut Run<'_>) -> Weights {
    let count = samples.len() as f32;
    let max_gain = max_gain(samples.len(), descent.weights.stages);
    let pace = |inverse_temperature| Pace { inverse_temperature, max_gain, objective: LIKELIHOOD };
    let coldest = (finish::PER_SAMPLE * count).min(finish::MOST_INVERSE_TEMPERATURE);
    let mut inverse_temperature = tracking(&descent.weights).min(coldest / finish::LEAST_COOLING);
    while inverse_temperature < coldest {
        descent.advance(samples, pace(inverse_temperature), inverse_temperature.max(finish::LEAST_STAGE_SAMPLES), run);
        inverse_temperature *= 2.0;
    }
    let averaged = coldest.max(count).max(finish::LEAST_AVERAGED_SAMPLES);
    let mut mean = descent.weights.clone();
    for snapshot in 1..=finish::SNAPSHOTS {
        descent.advance(samples, pace(coldest), averaged / finish::SNAPSHOTS as f32, run);
        for (mean, weight) in mean.chains.iter_mut().flatten().zip(descent.weights.chains.iter().flatten()) {
            *mean += (weight - *mean) / snapshot as f32;
        }
    }
    mean
}
