//! The metrics of one device.

use puf_core::{Counts, Responses, with_simd};

use crate::{Result, Share, share::Sample};

/// The share of readings that are 1, over all response bits. Ideally one half.
///
/// # Errors
///
/// If the responses are real values, or there are none.
pub fn uniformity(responses: &Responses) -> Result<Share> {
    Sample::of(responses).pooled(&ones(responses)?)
}

/// [`uniformity`] for each response bit.
///
/// # Errors
///
/// If the responses are real values, or there are none.
pub fn uniformity_by_bit(responses: &Responses) -> Result<Vec<Share>> {
    Sample::of(responses).by_bit(&ones(responses)?)
}

pub(crate) fn ones(responses: &Responses) -> Result<Vec<f64>> {
    Ok(responses.ones()?.into_iter().map(|ones| ones as f64).collect())
}

/// The share of readings that agree with the majority of the *other* readings of their challenge; a tie counts half.
/// Ideally 1, and one half for coin flips.
///
/// Challenges that were read once are left out; `None` if all were. Rows with the same challenge count as repeats only
/// after [`puf_core::CrpSet::merge_repeats`].
pub fn reliability(responses: &Responses) -> Option<Share> {
    let (sample, agreeing) = agreement(responses.counts()?);
    sample.pooled(&agreeing).ok()
}

/// The readings of challenges that were read more than once, and for each bit how many agree with the others.
pub(crate) fn agreement(counts: &Counts) -> (Sample, Vec<f64>) {
    // Twice the score of `alike` equal readings: each sees `alike - 1` for it and `unlike` against it.
    let doubled = |alike: u64, unlike: u64| alike * (u64::from(alike > unlike) + u64::from(alike > unlike + 1));
    let agreeing = sum_repeated(counts, |ones, zeros| doubled(ones, zeros) + doubled(zeros, ones));
    let sample = Sample::of_trials(&counts.trials, 2);
    (sample, agreeing.into_iter().map(|doubled| doubled / 2.0).collect())
}

/// For each bit, the sum of `score(ones, zeros)` over the challenges that were read more than once.
pub(crate) fn sum_repeated(counts: &Counts, score: impl Fn(u64, u64) -> u64) -> Vec<f64> {
    let sum = |ones: &Vec<u32>| {
        let mut sum = 0;
        // Without a branch, the compiler vectorises it.
        with_simd!(_ => for (&ones, &trials) in ones.iter().zip(&counts.trials) {
            sum += score(ones.into(), (trials - ones).into()) & u64::from(trials > 1).wrapping_neg();
        });
        sum as f64
    };
    counts.ones.iter().map(sum).collect()
}
