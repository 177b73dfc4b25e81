//! Chips that share the delays of one routed design, and differ by process variation.

use std::f64::consts::SQRT_2;

use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::{DelayPuf, Error, Result, seed};

const VERSION: u32 = 1;

/// The chips of one bitstream, as a timing model predicts them.
///
/// Each of the four paths through each stage has the delay that routing gives it, plus an independent normal term.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Routed {
    nominal: DelayPuf,
    variation_ps: f64,
}

impl Routed {
    /// The deviation of a path's delay where none is given. It is assumed, not measured.
    pub const USUAL_VARIATION_PS: f64 = 10.0;

    /// Chips whose weights are those of `nominal`, in picoseconds, before each path varies by `variation_ps`.
    ///
    /// # Errors
    /// Those of [`Self::check_variation`].
    pub fn new(nominal: DelayPuf, variation_ps: f64) -> Result<Self> {
        Ok(Self { nominal, variation_ps: Self::check_variation(variation_ps)? })
    }

    /// Gives back a variation that [`Self::new`] takes.
    ///
    /// # Errors
    /// If it is not from 0 to a million picoseconds.
    pub fn check_variation(variation_ps: f64) -> Result<f64> {
        Error::check_range("the variation in picoseconds", variation_ps, 0.0..=1e6)
    }

    /// The PUF that routing alone makes, with weights in picoseconds.
    pub fn nominal(&self) -> &DelayPuf {
        &self.nominal
    }

    /// The standard deviation of each path's delay from chip to chip.
    pub fn variation_ps(&self) -> f64 {
        self.variation_ps
    }

    /// Chip `index` of the population that `seed` names.
    ///
    /// Its weights are scaled so that variation gives those inside a chain a deviation of 1, as in a
    /// [`Blueprint`](crate::Blueprint). So noise and drift mean the same for both.
    ///
    /// # Errors
    /// If routing outweighs the variation so far that a weight is out of range.
    pub fn chip(&self, seed: u64, index: usize) -> Result<DelayPuf> {
        let unit_ps = if self.variation_ps > 0.0 { SQRT_2 * self.variation_ps } else { 1.0 };
        let mut chains = self.nominal.chains();
        for (chain, weights) in chains.iter_mut().enumerate() {
            let rng = seed::rng(seed, &[seed::label("paths"), index as u64, chain as u64]);
            let bias = weights.len() - 1;
            for ((at, weight), normal) in weights.iter_mut().enumerate().zip(StandardNormal.sample_iter(rng)) {
                // A weight takes a path's variance from the stage before it and from the stage after it.
                let deviation_ps = if at == 0 || at == bias { self.variation_ps } else { SQRT_2 * self.variation_ps };
                let normal: f64 = normal;
                *weight = (*weight + deviation_ps * normal) / unit_ps;
            }
        }
        self.nominal.with_weights(&chains)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    variation_ps: f64,
    nominal: DelayPuf,
}

impl From<Routed> for Stored {
    fn from(Routed { nominal, variation_ps }: Routed) -> Self {
        Self { version: VERSION, variation_ps, nominal }
    }
}

impl TryFrom<Stored> for Routed {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self> {
        Error::check_range("the version of a routed device", stored.version, VERSION..=VERSION)?;
        Self::new(stored.nominal, stored.variation_ps)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};
    use ndarray_rand::RandomExt;

    use super::*;
    use crate::weights_from_delays;

    #[test]
    fn weights_vary_as_those_of_paths_that_are_drawn_one_by_one() {
        let routed = Routed::new(DelayPuf::xor(array![[30.0, 0.0, -20.0]]).unwrap(), 10.0).unwrap();
        let (chips, mut rng) = (4000, seed::rng(1, &[]));
        let (mut ours, mut oracle) = (Array2::zeros((chips, 3)), Array2::zeros((chips, 3)));
        for chip in 0..chips {
            ours.row_mut(chip).assign(&(&routed.chip(2, chip).unwrap().lower().row(0) * 10.0 * SQRT_2));
            let paths: Array2<f64> = Array2::random_using((2, 4), StandardNormal, &mut rng);
            let varied = weights_from_delays((paths * 10.0).view()).unwrap();
            oracle.row_mut(chip).assign(&(varied + routed.nominal().lower().row(0)));
        }
        for (ours, oracle) in ours.columns().into_iter().zip(oracle.columns()) {
            assert!((ours.mean().unwrap() - oracle.mean().unwrap()).abs() < 1.2);
            assert!((ours.std(0.0) / oracle.std(0.0) - 1.0).abs() < 0.06);
        }
    }
}
