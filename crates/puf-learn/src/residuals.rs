//! Whether the errors of a model look like noise.
//!
//! Noise flips close races, and a bad link flips any response. Either way, the chance of an error depends on the
//! model's margins and on nothing else. A missing chain, loop or gate makes errors that depend on the challenge too.
//! So the errors that the margins predict are subtracted, and what is left is tested for a correlation with the
//! features and with their products in pairs:
//!
//! - as it is, which shows a missing gate or a part of a delay that the model ignores;
//! - near each chain's switch and with the sign of its delay, which shows a delay that is not linear.
//!
//! These are score tests, so the samples may be those that the model was fitted to.

use puf_core::{BitColumns, Challenges, Margins, Puf, hamming_distance, ndarray::ArrayView2, pack, seed};
use rand::Rng as _;

use crate::{FULL_WEIGHT, Result, Samples};

/// A model that is wrong more often than this is never said to leave only noise. A usable PUF is steadier, and half of
/// a design, such as the lower layer of an Interpose PUF, leaves 25%.
pub(crate) const MOST_ERRORS: f64 = 0.2;

/// Nor is one that keeps over this share of the errors of always giving the commoner answer.
const MOST_BLIND_ERRORS: f64 = 0.55;

/// The samples that are tested. They show a pattern that explains about a fiftieth of the errors.
pub(crate) const SAMPLES: usize = 1 << 16;

/// The standard deviations that make a pattern. One test in 10,000 clears this by chance, and a model takes a few.
const SIGNIFICANT: f64 = 4.5;

/// The products of features that one test may sum. This keeps it near a millisecond at any number of stages.
const MOST_PRODUCTS: usize = 1 << 27;

/// The levels of confidence for which the rate of errors is measured apart.
const LEVELS: usize = 24;

/// The random pairs of samples that measure the variance of a test.
const PAIRS: usize = 1 << 13;

impl Samples {
    /// Whether the errors of `model` on these samples look like noise, and not like a part of the device that it lacks.
    /// It is `None` for a model that has no [margins](Puf::margins).
    ///
    /// # Errors
    /// If the model is for challenges of another length.
    pub fn is_noise_for(&self, model: &(impl Puf + ?Sized)) -> Result<Option<bool>> {
        let samples = self.slice(0..SAMPLES);
        let challenges = samples.challenges()?;
        let Some(Margins { delays, features }) = model.margins(&challenges)? else { return Ok(None) };
        let predicted = model.eval_bits(&challenges)?;
        // From 1 where every reading agrees with the model to -1 where none does.
        let agreement: Vec<f32> = (samples.labels().iter().zip(predicted))
            .map(|(&label, bit)| f32::from(label) / f32::from(FULL_WEIGHT) * if bit { -1.0 } else { 1.0 })
            .collect();
        let errors = 1.0 - samples.accuracy(model)?;
        if errors > MOST_ERRORS.min(MOST_BLIND_ERRORS * (1.0 - samples.baseline())) {
            return Ok(Some(false));
        }
        let scale = noise_scale(delays.view(), &agreement);
        let residuals = residuals(&confidence(delays.view(), scale), &agreement);
        let mut rng = seed::rng(0, &[seed::label("residual")]);

        let plain = Signs::drawn(&features, residuals.iter().copied(), &mut rng)?;
        if plain.follow_features() || plain.follow_products() {
            return Ok(Some(false));
        }
        for chain in delays.rows() {
            let slope = |delay: f32| (1.0 - (scale * delay).powi(2)).max(0.0).copysign(delay);
            let near_switch = residuals.iter().zip(chain).map(|(residual, &delay)| residual * slope(delay));
            // A correlation with single features would only mean that the weights are a little off.
            if Signs::drawn(&features, near_switch, &mut rng)?.follow_products() {
                return Ok(Some(false));
            }
        }
        Ok(Some(true))
    }
}

/// The agreement that each sample would have if the delays, times `scale`, were in the units of the learner's cubic.
fn confidence(delays: ArrayView2<'_, f32>, scale: f32) -> Vec<f32> {
    let mut product = vec![1.0; delays.ncols()];
    for chain in delays.rows() {
        for (product, delay) in product.iter_mut().zip(chain) {
            let x = (scale * delay.abs()).min(1.0);
            *product *= x * (1.5 - 0.5 * x * x);
        }
    }
    product
}

/// The scale at which [`confidence`] predicts as many errors as there are, by bisection of its logarithm.
fn noise_scale(delays: ArrayView2<'_, f32>, agreement: &[f32]) -> f32 {
    let mean = |values: &[f32]| values.iter().sum::<f32>() / values.len() as f32;
    let observed = mean(agreement);
    let (some, _) = delays.split_at(puf_core::ndarray::Axis(1), delays.ncols().min(1024));
    let (mut low, mut high) = (-64f32, 64f32);
    for _ in 0..12 {
        let middle = low.midpoint(high);
        if mean(&confidence(some, middle.exp2())) < observed { low = middle } else { high = middle }
    }
    high.exp2()
}

/// Each agreement less the mean of those with a like confidence. So the shape of the noise need not be known.
fn residuals(confidence: &[f32], agreement: &[f32]) -> Vec<f32> {
    let level = |confidence: f32| (confidence * LEVELS as f32) as usize;
    let mut sums = [0.0; LEVELS + 1];
    let mut counts = [0.0; LEVELS + 1];
    for (&confidence, agreement) in confidence.iter().zip(agreement) {
        sums[level(confidence)] += agreement;
        counts[level(confidence)] += 1.0;
    }
    let expected = |confidence| sums[level(confidence)] / counts[level(confidence)];
    confidence.iter().zip(agreement).map(|(&confidence, agreement)| agreement - expected(confidence)).collect()
}

/// Residuals as bits: each sample is kept with a chance in proportion to its residual, and only the sign of that.
struct Signs {
    columns: BitColumns,
    signs: puf_core::Bits,
    /// The inner products of the features of random pairs of samples.
    overlaps: Vec<f64>,
    features: f64,
}

impl Signs {
    fn drawn(features: &Challenges, residuals: impl Iterator<Item = f32>, rng: &mut seed::Rng) -> Result<Self> {
        let most = MOST_PRODUCTS / features.bits().pow(2).div_ceil(2);
        // An error on a sample of which the model is certain has the largest residual, 2.
        let is_kept = |&(_, residual): &(usize, f32)| rng.random::<f32>() < residual.abs() / 2.0;
        let kept: Vec<(usize, f32)> = residuals.enumerate().filter(is_kept).take(most).collect();
        let rows = features.select(kept.iter().map(|&(row, _)| row))?;

        let row = |index: usize| &rows.words()[index % kept.len() * rows.width()..][..rows.width()];
        let overlap = |pair: usize| {
            let other = pair + rng.random_range(1..kept.len());
            features.bits() as f64 - 2.0 * f64::from(hamming_distance(row(pair), row(other)))
        };
        Ok(Self {
            overlaps: (0..if kept.len() > 1 { PAIRS } else { 0 }).map(overlap).collect(),
            columns: BitColumns::of(&rows),
            signs: pack(kept.iter().map(|&(_, residual)| residual < 0.0)),
            features: features.bits() as f64,
        })
    }

    fn follow_features(&self) -> bool {
        self.is_pattern(&self.columns.sums(self.signs.as_raw_slice()), |overlap| overlap)
    }

    fn follow_products(&self) -> bool {
        let of_products = |overlap: f64| (overlap * overlap - self.features) / 2.0;
        self.is_pattern(&self.columns.pair_sums(self.signs.as_raw_slice()), of_products)
    }

    /// A chi-squared test of `sums`. Its variance is measured, because features that are not independent, such as those
    /// of a counter, raise it. `kernel` gives the inner product of two samples' terms from that of their features.
    fn is_pattern(&self, sums: &[f64], kernel: impl Fn(f64) -> f64) -> bool {
        if self.overlaps.is_empty() {
            return false;
        }
        let excess = sums.iter().map(|sum| sum * sum).sum::<f64>() / self.signs.len() as f64 - sums.len() as f64;
        let mean_square = self.overlaps.iter().map(|&overlap| kernel(overlap).powi(2)).sum::<f64>() / PAIRS as f64;
        excess > SIGNIFICANT * (2.0 * mean_square).sqrt()
    }
}
