//! How well a model predicts readings, and the floor and ceiling to judge that by.

use puf_core::{Responses, with_simd};

use crate::{Result, Share, counter, device, share::Sample};

/// The share of `observed` readings that equal the vote of `predicted`, row by row and over all response bits.
///
/// Every repeat counts. To score against the majority votes instead, pass [`Responses::majority`].
///
/// # Errors
/// If the two differ in size, are empty, or are real values.
pub fn accuracy(predicted: &Responses, observed: &Responses) -> Result<Share> {
    Sample::of(observed).pooled(&correct(predicted, observed)?)
}

/// For each response bit, the readings that were predicted.
pub(crate) fn correct(predicted: &Responses, observed: &Responses) -> Result<Vec<f64>> {
    puf_core::Error::check_equal("predictions, one for each challenge", observed.len(), predicted.len())?;
    puf_core::Error::check_equal("predicted response bits", observed.width(), predicted.width())?;
    let votes = observed.bits()?;
    let correct = predicted.bits()?.iter().enumerate().map(|(bit, predicted)| {
        let words = predicted.as_raw_slice();
        let Some(counts) = observed.counts() else {
            return observed.len() as u64 - counter::distance(words, votes[bit].as_raw_slice());
        };
        let mut correct = 0;
        with_simd!(_ => for (word, (ones, trials)) in words.iter().zip(counts.ones[bit].chunks(64).zip(counts.trials.chunks(64))) {
            for (row, (&ones, &trials)) in ones.iter().zip(trials).enumerate() {
                correct += u64::from(if word >> row & 1 == 1 { ones } else { trials - ones });
            }
        });
        correct
    });
    Ok(correct.map(|correct| correct as f64).collect())
}

/// The [`accuracy`] of always answering each response bit's commoner value. A model must beat it to have learned.
///
/// # Errors
/// If the responses are empty, or are real values.
pub fn baseline(observed: &Responses) -> Result<Share> {
    let sample = Sample::of(observed);
    sample.pooled(&device::ones(observed)?.into_iter().map(|ones| ones.max(sample.readings - ones)).collect::<Vec<_>>())
}

/// An estimate of the [`accuracy`] that a perfect model would have against such readings; `None` without repeats.
///
/// Two plain estimates bracket it. A reading's agreement with the majority of all readings is too high, since the
/// reading votes for itself. Its agreement with the majority of the others, the [`reliability`](crate::reliability), is
/// too low, since that majority is noisy too. With Gaussian delay noise and two or three repeats, their error rates are
/// 1/√2 and √2 times the true one, and both tend to it with more repeats. So this is their geometric mean, taken on the
/// scale `-ln(2a - 1)`, on which the noise of XORed chains adds up and coin flips stay at one half.
///
/// Only challenges that were read more than once count.
pub fn noise_ceiling(observed: &Responses) -> Option<Share> {
    let counts = observed.counts()?;
    let (sample, with_others) = device::agreement(counts);
    let with_all = device::sum_repeated(counts, u64::max);
    let noise = |agreeing: f64| -(2.0 * agreeing / sample.readings - 1.0).clamp(f64::MIN_POSITIVE, 1.0).ln();
    let between = |(low, high)| sample.readings * (1.0 + (-(noise(low) * noise(high)).sqrt()).exp()) / 2.0;
    sample.pooled(&with_others.into_iter().zip(with_all).map(between).collect::<Vec<_>>()).ok()
}
