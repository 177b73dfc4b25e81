//! The escape from chance level, from random weights.
//!
//! A product of `k` independent chains gives almost no signal until all are partly right. But the true chains overlap
//! a little by chance, which puts some signal at lower degrees, and a model whose own chains overlap can detect it. Left
//! alone, the model's chains all fall onto one direction and fit noise; pushed fully apart, they detect nothing. So the
//! weight of the `E²` term in the objective is steered to hold their overlap in between. That one rule serves every
//! design and size, and chains that really do resemble each other.

use std::ops::RangeInclusive;

use puf_core::{Design, seed::Rng};
use rand::Rng as _;

use super::{
    descent::{Descent, Pace},
    likelihood::Objective,
    tuning::fit::{descent::BASE_GAIN, explore::*},
};
use crate::{Run, Samples};

/// The settings of one exploration.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Recipe {
    /// See [`Pace::inverse_temperature`].
    pub inverse_temperature: f32,
    /// The overlap that the chains are held at.
    overlap: f32,
    /// The samples after which it gives up, in units of the inverse temperature.
    lifetime: f32,
    /// Whether it works on labels [without their linear part](super::linear_part).
    pub removes_linear_part: bool,
}

/// The inverse temperature that finds clean, standard devices soonest when data is plentiful.
pub(crate) fn usual_inverse_temperature(design: Design, stages: usize) -> f32 {
    let chains = design.lower_chains() as f32;
    let for_chains = FOR_FOUR_CHAINS * PER_CHAIN.powf(chains - 4.0);
    // Each pair of chains overlaps by chance in proportion to one over the number of weights.
    let for_length = ((stages + 1) as f32 / USUAL_WEIGHTS).powf((chains / 2.0).max(1.0));
    let for_layers = if design.upper_chains() > 0 { FOR_INTERPOSE } else { 1.0 };
    (for_chains * for_length * for_layers).clamp(LEAST_INVERSE_TEMPERATURE, MOST_INVERSE_TEMPERATURE)
}

impl Recipe {
    /// The restart schedule. Restart 0 takes the likeliest settings; later ones spread ever wider and last ever longer.
    pub fn new(design: Design, train: &Samples, restart: usize, rng: &mut Rng) -> Self {
        let spread = if restart == 0 { 0.0 } else { 1.0 };
        let mut vary = |range: RangeInclusive<f32>| spread * rng.random_range(range);
        let doublings = (restart as f32 + 1.0).log2();

        let separate_chains = if train.separate_inputs().is_some() { design.chains() as i32 - 1 } else { 0 };
        let usual = PER_SEPARATE_CHAIN.powi(separate_chains) * usual_inverse_temperature(design, train.stages());
        let wanted = usual * vary(LEAST_DOUBLINGS..=doublings.min(MOST_DOUBLINGS)).exp2();
        let most = train.len() as f32 * (PER_SAMPLE + vary(PER_SAMPLE_SPREAD));
        let is_odd_and_long =
            design.lower_chains() >= LEAST_CHAINS_WITHOUT_LINEAR_PART && design.lower_chains() % 2 == 1;
        Self {
            removes_linear_part: is_odd_and_long
                && train.wiring.is_none()
                && !restart.is_multiple_of(LINEAR_PART_PERIOD),
            inverse_temperature: wanted.min(most),
            overlap: OVERLAP + vary(OVERLAP_SPREAD),
            lifetime: LIFETIME * (1.0 + doublings.min(MOST_LIFETIME_DOUBLINGS)),
        }
    }
}

/// Searches until the model correlates with `validation`, and says whether it came to.
pub(crate) fn explore(
    descent: &mut Descent,
    train: &Samples,
    validation: &Samples,
    recipe: Recipe,
    run: &mut Run<'_>,
) -> bool {
    let Recipe { inverse_temperature, overlap, lifetime, .. } = recipe;
    let design = descent.design();
    let standard_error = (validation.len() as f32).powf(-0.5);
    let for_layers = if design.upper_chains() > 0 { TYPICAL_WITH_UPPER_LAYER } else { 1.0 };
    let typical_response = TYPICAL_RESPONSE.powi(design.lower_chains() as i32) * for_layers;
    let repulsion_unit = 1.0 / (typical_response * inverse_temperature.sqrt());

    let samples_per_update = (inverse_temperature / UPDATES).min(MOST_SAMPLES_PER_UPDATE);
    let first_check = (inverse_temperature / CHECKS).min(MOST_SAMPLES_PER_CHECK);
    let samples_per_check = first_check.max(LEAST_TRAINING_PER_CHECK * validation.len() as f32);

    let mut repulsion = FIRST_REPULSION;
    let mut samples = 0.0;
    let mut next_check = first_check;
    let mut correlation = 0.0;
    while samples < lifetime * inverse_temperature && !run.is_over() {
        let excess = match design.lower_chains() {
            1 => 0.0,
            _ if train.separate_inputs().is_some() => descent.weights.overlap_by_bias() - OVERLAP_BY_BIAS * overlap,
            _ => descent.weights.overlap() - overlap,
        };
        repulsion += INTEGRAL_GAIN * excess * samples_per_update / inverse_temperature;
        repulsion = repulsion.clamp(LEAST_REPULSION, MOST_REPULSION);
        let objective = Objective::Squared { shrink: repulsion_unit * (repulsion + PROPORTIONAL_GAIN * excess) };
        descent.advance(train, Pace { inverse_temperature, max_gain: BASE_GAIN, objective }, samples_per_update, run);
        samples += samples_per_update;
        if samples >= next_check {
            // The first checks come sooner, so that an easy device is not kept waiting.
            next_check = samples + samples_per_check.min(samples);
            correlation = descent.fit(validation, run).correlation;
            if correlation > (ESCAPE_ERRORS * standard_error).max(ESCAPE_CORRELATION) {
                return true;
            }
        }
    }
    correlation > LAST_CHECK_ERRORS * standard_error
}
