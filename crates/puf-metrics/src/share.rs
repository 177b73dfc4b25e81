//! A proportion with its confidence interval.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, percentage};

/// The 97.5% point of the standard normal distribution.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// A proportion from 0 to 1, with its 95% Wilson interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// The proportion observed.
    pub estimate: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
    /// The challenges that it rests on.
    pub count: u64,
}

impl Share {
    /// `hits` out of `count` independent trials.
    ///
    /// # Errors
    /// If there are no trials, or more hits.
    pub fn new(hits: u64, count: u64) -> Result<Self> {
        puf_core::Error::check_range("the number of hits", hits, 0..=count)?;
        Sample::once(count as usize).share(hits as f64)
    }

    /// The mean of `count` independent shares, such as one for each challenge, from their sum.
    ///
    /// # Errors
    /// If there are none, or the sum is not from 0 to `count`.
    pub fn of_sum(sum: f64, count: usize) -> Result<Self> {
        Sample::once(count).share(puf_core::Error::check_range("the sum of shares", sum, 0.0..=count as f64)?)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [estimate, low, high] = [self.estimate, self.low, self.high].map(|share| percentage(share, 2));
        write!(f, "{estimate}% ({low} to {high})")
    }
}

/// The readings that a share is taken over.
///
/// Readings of one challenge are not independent, nor need its response bits be. Intervals therefore count challenges,
/// which errs on the wide side, and fewer of them if some were read more often than others (Kish's effective size).
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sample {
    challenges: u64,
    pub readings: f64,
    squares: f64,
}

impl Sample {
    pub fn once(challenges: usize) -> Self {
        Self { challenges: challenges as u64, readings: challenges as f64, squares: challenges as f64 }
    }

    pub fn of(responses: &puf_core::Responses) -> Self {
        responses.counts().map_or(Self::once(responses.len()), |counts| Self::of_trials(&counts.trials, 1))
    }

    /// Of the challenges that were read at least `least` times.
    pub fn of_trials(trials: &[u32], least: u32) -> Self {
        // Nearly always, every challenge was read equally often.
        let each = trials.first().copied().unwrap_or(0);
        if each >= least.max(1) && puf_core::with_simd!(_ => trials.iter().fold(0, |bits, &own| bits | own ^ each)) == 0
        {
            let readings = trials.len() as f64 * f64::from(each);
            return Self { challenges: trials.len() as u64, readings, squares: readings * f64::from(each) };
        }
        // A square is summed in two halves, so that nothing overflows and the compiler vectorises it.
        let [mut challenges, mut readings, mut low, mut high] = [0u64; 4];
        puf_core::with_simd!(_ => for &trials in trials {
            let counted = u64::from(if trials >= least { trials } else { 0 });
            challenges += u64::from(counted > 0);
            readings += counted;
            low += (counted * counted) & u64::from(u32::MAX);
            high += (counted * counted) >> 32;
        });
        Self { challenges, readings: readings as f64, squares: high as f64 * 2f64.powi(32) + low as f64 }
    }

    pub fn share(self, hits: f64) -> Result<Share> {
        if self.challenges == 0 {
            return Err(Error::Empty);
        }
        let (estimate, pull) = (hits / self.readings, Z * Z * self.squares / (self.readings * self.readings));
        let centre = (estimate + pull / 2.0) / (1.0 + pull);
        let reach = (pull * estimate * (1.0 - estimate) + pull * pull / 4.0).sqrt() / (1.0 + pull);
        let (low, high) = ((centre - reach).max(0.0).min(estimate), (centre + reach).min(1.0).max(estimate));
        Ok(Share { estimate, low, high, count: self.challenges })
    }

    /// One share for all response bits, from the hits of each.
    pub fn pooled(self, hits: &[f64]) -> Result<Share> {
        self.share(hits.iter().sum::<f64>() / hits.len() as f64)
    }

    pub fn by_bit(self, hits: &[f64]) -> Result<Vec<Share>> {
        hits.iter().map(|&hits| self.share(hits)).collect()
    }
}
