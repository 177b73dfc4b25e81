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

use std::f64::consts::SQRT_2;

use puf_core::{
    Challenges, Coding, Margins, Puf,
    ndarray::{Array1, Array2, ArrayView2, Axis, aview1, linalg::general_mat_mul, s},
};

use crate::{FULL_WEIGHT, Result, Samples};

/// A model that is wrong more often than this is never said to leave only noise. A usable PUF is steadier, and half of
/// a design, such as the lower layer of an Interpose PUF, leaves 25%.
pub(crate) const MOST_ERRORS: f64 = 0.2;

/// Nor is one that keeps over this share of the errors of always giving the commoner answer.
const MOST_BLIND_ERRORS: f64 = 0.55;

/// The standard deviations that make a pattern. One test in 10,000 clears this by chance, and a model takes a few.
const SIGNIFICANT: f64 = 4.5;

/// The largest eigenvalue of a random symmetric matrix of `n` rows lies near 2√n. It passes its usual value by this much
/// about as seldom as the other tests fail.
const EIGENVALUE_MARGIN: f64 = 2.0;

/// The products of features that one test may sum. This keeps it within some 20 ms at any number of stages.
const MOST_PRODUCTS: usize = 1 << 30;

/// The levels of confidence for which the rate of errors is measured apart.
const LEVELS: usize = 24;

/// Smaller residuals are left out, since they add time and next to nothing else.
const LEAST_RESIDUAL: f32 = 0.02;

impl Samples {
    /// The samples that [`Self::is_noise_for`] tests. They show a pattern that explains about a hundredth of the errors.
    pub const EXAMINED: usize = 1 << 15;

    /// Whether the errors of `model` on these samples look like noise, and not like a part of the device that it lacks.
    /// It is `None` for a model that has no [margins](Puf::margins).
    ///
    /// # Errors
    /// If the model is for challenges of another length.
    pub fn is_noise_for(&self, model: &(impl Puf + ?Sized)) -> Result<Option<bool>> {
        let samples = self.slice(0..Self::EXAMINED);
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
        let confidence = confidence(delays.view(), scale);
        let residuals = residuals(&confidence, &agreement);

        // An error in a close race says nothing of what the model lacks.
        let telling = residuals.iter().zip(&confidence).map(|(residual, confidence)| residual * confidence);
        let sums = Sums::of(&features, telling)?;
        if sums.follow_features() || sums.follow_products(0) || sums.follow_a_square() {
            return Ok(Some(false));
        }
        for chain in delays.rows() {
            let slope = |delay: f32| (1.0 - (scale * delay).powi(2)).max(0.0).copysign(delay);
            let near_switch = || residuals.iter().zip(chain).map(|(residual, &delay)| residual * slope(delay));
            // Read in reverse, a chain has its delay multiplied by the first feature. An XOR may be fitted either way.
            let first_feature = features.rows().map(|row| if row[0] & 1 == 1 { -1.0 } else { 1.0 });
            let reversed = near_switch().zip(first_feature).map(|(residual, sign)| residual * sign);
            // A correlation with single features, in either reading, would only mean that the weights are a little off.
            if Sums::of(&features, near_switch())?.follow_products(1)
                || Sums::of(&features, reversed)?.follow_products(1)
            {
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
    let (some, _) = delays.split_at(Axis(1), delays.ncols().min(1024));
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

/// Sums of residuals times features, scaled so that noise makes each a standard normal number.
struct Sums {
    singles: Array1<f32>,
    /// With zeros on the diagonal.
    pairs: Array2<f32>,
    /// The inner products of the features of some pairs of samples. Features that are not independent, such as those of
    /// a counter, make these large, and make the sums stray together.
    overlaps: Vec<f64>,
    /// The most that one sample adds to a sum.
    largest: f64,
}

impl Sums {
    fn of(features: &Challenges, residuals: impl Iterator<Item = f32>) -> Result<Self> {
        /// The samples whose features are expanded to floats at a time.
        const BATCH: usize = 512;
        let count = features.bits();
        let kept = residuals.enumerate().filter(|(_, residual)| residual.abs() > LEAST_RESIDUAL);
        let (rows, residuals): (Vec<usize>, Vec<f32>) = kept.take(MOST_PRODUCTS / count.pow(2)).unzip();
        let unit = residuals.iter().map(|residual| residual * residual).sum::<f32>().sqrt().max(LEAST_RESIDUAL);

        let largest = f64::from(residuals.iter().fold(0.0, |most, residual| residual.abs().max(most)) / unit);
        let mut sums =
            Self { singles: Array1::zeros(count), pairs: Array2::zeros((count, count)), overlaps: Vec::new(), largest };
        for (rows, residuals) in rows.chunks(BATCH).zip(residuals.chunks(BATCH)) {
            let values = features.select(rows.iter().copied())?.to_array::<f32>(Coding::PlusMinus)?;
            let weighted = &values * &(&aview1(residuals) / unit).insert_axis(Axis(1));
            sums.singles += &weighted.sum_axis(Axis(0));
            general_mat_mul(1.0, &weighted.t(), &values, 1.0, &mut sums.pairs);
            let neighbours = values.outer_iter().zip(values.outer_iter().skip(1));
            sums.overlaps.extend(neighbours.map(|(a, b)| f64::from(a.dot(&b))));
        }
        sums.pairs.diag_mut().fill(0.0);
        Ok(sums)
    }

    /// The root mean square of `kernel` over the overlaps, but no less than that of `terms` independent terms.
    fn spread(&self, terms: f64, kernel: impl Fn(f64) -> f64) -> f64 {
        let squares: f64 = self.overlaps.iter().map(|&overlap| kernel(overlap).powi(2)).sum();
        (squares / self.overlaps.len().max(1) as f64).max(terms).sqrt()
    }

    /// The spread of the products in pairs.
    fn spread_of_products(&self) -> f64 {
        let count = self.singles.len() as f64;
        self.spread(count * (count - 1.0) / 2.0, |overlap| (overlap * overlap - count) / 2.0)
    }

    /// A chi-squared test of the single features.
    fn follow_features(&self) -> bool {
        let terms = self.singles.len() as f64;
        let excess = f64::from(self.singles.dot(&self.singles)) - terms;
        excess > SIGNIFICANT * SQRT_2 * self.spread(terms, |overlap| overlap)
    }

    /// A chi-squared test of the products of the features from `first` on.
    fn follow_products(&self, first: usize) -> bool {
        let pairs = self.pairs.slice(s![first.., first..]);
        let terms = (pairs.len() - pairs.nrows()) as f64 / 2.0;
        let excess = f64::from(pairs.iter().map(|sum| sum * sum).sum::<f32>()) / 2.0 - terms;
        excess > SIGNIFICANT * SQRT_2 * self.spread_of_products()
    }

    /// Whether the residuals follow the square of some delay, as those of a majority of chains do. Such a pattern stands
    /// out as an eigenvalue with a third of the samples that [`Self::follow_products`] takes.
    fn follow_a_square(&self) -> bool {
        /// Enough for an eigenvalue that is a tenth above the others.
        const ITERATIONS: usize = 40;
        let count = self.singles.len() as f64;
        let mut direction = self.pairs.sum_axis(Axis(0));
        let mut eigenvalue = 0.0;
        for _ in 0..ITERATIONS {
            direction = self.pairs.dot(&(&direction / direction.dot(&direction).sqrt().max(f32::MIN_POSITIVE)));
            eigenvalue = f64::from(direction.dot(&direction)).sqrt();
        }
        let usual_spread = (count * (count - 1.0) / 2.0).sqrt().max(1.0);
        // One sample alone has an eigenvalue of `count` times its weight, which matters where errors are few. The factor
        // of 3 matches the edge of such a spectrum to within a tenth.
        let by_chance = (4.0 * count + 3.0 * (count * self.largest).powi(2)).sqrt();
        eigenvalue > (by_chance + EIGENVALUE_MARGIN) * self.spread_of_products() / usual_spread
    }
}
