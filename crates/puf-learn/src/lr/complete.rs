//! Whether a model leaves only noise, so that no restart could beat it.
//!
//! A little noise flips close races alone, so that every chain is sharp and the model is never wrong where it is
//! certain. A missing chain, a wrong bit order or a wrong design makes it so, or keeps some chain's gain low. With more
//! noise, the errors must be searched for a pattern.

use puf_core::DelayPuf;

use super::{
    descent::Descent,
    refine::max_gain,
    tuning::search::{checks, complete::*},
    weights::{Weights, gain},
};
use crate::{Dataset, Run, Samples, residuals};

pub(super) fn is_complete(descent: &mut Descent, data: &Dataset, run: &mut Run<'_>) -> bool {
    let unseen = data.validation().slice(0..checks::SAMPLES);
    let errors = 1.0 - f64::from(descent.fit(&unseen, run).accuracy);
    let baseline_errors = 1.0 - unseen.baseline();
    if errors >= MOST_ERRORS * baseline_errors || run.is_over() {
        return false;
    }
    let train = data.train();
    let on_train = descent.fit(&train.slice(0..SAMPLES), run);
    let train_errors = f64::from(1.0 - on_train.accuracy);

    let (least_gain, most_gain) = range_of_gains(&descent.weights);
    let least_sharp = (SHARE_OF_GAIN_LIMIT * max_gain(train.len(), train.stages())).min(LEAST_SHARP);
    let has_sharp_chains = least_gain >= (EVEN_GAINS * most_gain).clamp(least_sharp, VERY_SHARP);
    let is_sharp = has_sharp_chains && on_train.certain_but_wrong < CERTAIN_BUT_WRONG;
    let is_flawless = train_errors < FLAWLESS * baseline_errors;
    let is_nearly_flawless = is_sharp && train_errors < NEGLIGIBLE * baseline_errors;
    if errors < FEW_ERRORS * baseline_errors && (is_flawless || is_nearly_flawless) {
        return true;
    }
    let standard_error = (errors * (1.0 - errors) / unseen.len() as f64).sqrt();
    let allowed_errors = train_errors + MOST_OVERFIT * (baseline_errors - train_errors);
    let generalises = errors - OVERFIT_ERRORS * standard_error < allowed_errors;
    let uses_every_chain = is_sharp || least_gain >= LEAST_GAIN_SHARE * most_gain;
    let could_be_noise = train_errors <= residuals::MOST_ERRORS;
    let chains = descent.weights.chains.len();
    let is_testable = chains == 1 || train.len() >= LEAST_SAMPLES_PER_WEIGHT * chains * (train.stages() + 1);
    is_testable && generalises && uses_every_chain && could_be_noise && errs_by_noise(&descent.weights, data.all(), run)
}

/// The least gain and the most. The bias is left out, because a chain that has opted out is all bias.
fn range_of_gains(weights: &Weights) -> (f32, f32) {
    let gains = weights.chains.iter().map(|chain| gain(&chain[..chain.len() - 1]));
    gains.fold((f32::MAX, 0.0), |(least, most), gain| (gain.min(least), gain.max(most)))
}

fn errs_by_noise(weights: &Weights, samples: &Samples, run: &mut Run<'_>) -> bool {
    run.spend(PATTERN_PASSES * samples.len().min(Samples::EXAMINED));
    let model = match &samples.wiring {
        Some(wiring) => DelayPuf::wired(wiring.clone(), &weights.in_model_units()).ok(),
        None => weights.to_model().ok(),
    };
    model.is_some_and(|model| matches!(samples.is_noise_for(&model), Ok(Some(true))))
}
