//! The error rates of IDs, and the errors that a code must correct.
//!
//! An ID is accepted if it differs from the enrolled one in at most t bits. The model takes the bits of an ID to be in
//! error independently, at a rate that differs from one device, or one pair of devices, to the next.

use serde::Serialize;

use crate::IdErrors;

/// The bits of an ID, unless the caller says otherwise.
pub const USUAL_ID_BITS: usize = 128;
/// The longest ID.
pub const MAX_ID_BITS: usize = 1 << 14;
/// More rates than this are merged with their neighbours.
const MOST_RATES: usize = 256;

/// A mixture of bit error rates, each with its weight.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ErrorModel(Vec<(f64, f64)>);

impl ErrorModel {
    /// From rates that were each measured on `bits` bits. The part of their spread that comes from measuring so few is
    /// taken out, since the binomial puts it back.
    pub fn of(rates: &[f64], bits: usize) -> Self {
        let mean = |rates: &[f64]| rates.iter().sum::<f64>() / rates.len() as f64;
        let overall = mean(rates);
        let variance = rates.iter().map(|rate| (rate - overall).powi(2)).sum::<f64>() / rates.len() as f64;
        let by_chance = overall * (1.0 - overall) / bits as f64;
        let kept = if variance > by_chance { (1.0 - by_chance / variance).sqrt() } else { 0.0 };
        // Seeing no error does not show that there are none.
        let least = if overall == 0.0 { 0.5 / (bits * rates.len()) as f64 } else { 0.0 };
        let mut sorted = rates.to_vec();
        sorted.sort_by(f64::total_cmp);
        let part =
            |part: &[f64]| (overall + kept * (mean(part) - overall) + least, part.len() as f64 / rates.len() as f64);
        Self(sorted.chunks(rates.len().div_ceil(MOST_RATES).max(1)).map(part).collect())
    }

    /// Adds the rates of `more`, with this weight in all.
    pub fn extend(&mut self, more: Self, weight: f64) {
        self.0.extend(more.0.into_iter().map(|(rate, share)| (rate, share * weight)));
    }

    /// The fewest errors in `id_bits` bits that must be corrected, for more to occur at most at `failure_rate`. `None`
    /// if there are no rates.
    pub fn errors_to_correct(&self, id_bits: usize, failure_rate: f64) -> Option<usize> {
        above(&self.chances(id_bits.min(MAX_ID_BITS))?).iter().position(|&failures| failures <= failure_rate)
    }

    /// The chance of each number of errors.
    fn chances(&self, bits: usize) -> Option<Vec<f64>> {
        let total: f64 = self.0.iter().map(|(_, weight)| weight).sum();
        let mut chances = vec![0.0; bits + 1];
        for &(rate, weight) in &self.0 {
            chances.iter_mut().zip(binomial(bits, rate)).for_each(|(sum, chance)| *sum += chance * weight / total);
        }
        (total > 0.0).then_some(chances)
    }
}

/// False accept and false reject rates of IDs, modelled and measured.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Authentication {
    /// The bits in an ID.
    pub id_bits: usize,
    /// The equal-error point: the most differing bits that are accepted, where the greater rate is least.
    pub threshold: usize,
    /// The modelled rate at which another device is accepted at that threshold.
    pub false_accept: f64,
    /// The modelled rate at which the right device is rejected at that threshold.
    pub false_reject: f64,
    /// The share of the comparisons between devices that were accepted at that threshold.
    pub measured_false_accept: f64,
    /// The share of the readings that were rejected at that threshold.
    pub measured_false_reject: f64,
    /// The IDs that were compared between devices. No rate below one in this many can be measured.
    pub impostor_trials: u64,
    /// The IDs that were compared with their own device's.
    pub genuine_trials: u64,
    /// All four rates at each threshold from 0 to `id_bits`.
    pub by_threshold: Rates,
}

/// Error rates at each threshold.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rates {
    /// Modelled.
    pub false_accept: Vec<f64>,
    /// Modelled.
    pub false_reject: Vec<f64>,
    /// Counted.
    pub measured_false_accept: Vec<f64>,
    /// Counted.
    pub measured_false_reject: Vec<f64>,
}

impl Authentication {
    /// From the models and the counts of a device's own readings and of other devices. `None` if either has no ID.
    pub fn new(genuine: &ErrorModel, impostor: &ErrorModel, own: &IdErrors, others: &IdErrors) -> Option<Self> {
        let id_bits = own.0.len() - 1;
        let [genuine_trials, impostor_trials] = [own, others].map(|ids| ids.0.iter().sum::<u64>());
        if genuine_trials == 0 || impostor_trials == 0 || others.0.len() != own.0.len() {
            return None;
        }
        let shares =
            |ids: &IdErrors, trials: u64| ids.0.iter().map(|&count| count as f64 / trials as f64).collect::<Vec<_>>();
        let rates = Rates {
            false_accept: up_to(&impostor.chances(id_bits)?),
            false_reject: above(&genuine.chances(id_bits)?),
            measured_false_accept: up_to(&shares(others, impostor_trials)),
            measured_false_reject: above(&shares(own, genuine_trials)),
        };
        let worse: Vec<_> = rates.false_accept.iter().zip(&rates.false_reject).map(|(a, b)| a.max(*b)).collect();
        let least = worse.iter().copied().fold(1.0, f64::min);
        // For long IDs, both rates are too small for a float over a range of thresholds.
        let best: Vec<_> = (0..=id_bits).filter(|&threshold| worse[threshold] <= least).collect();
        let threshold = *best.get(best.len() / 2)?;
        Some(Self {
            id_bits,
            threshold,
            false_accept: rates.false_accept[threshold],
            false_reject: rates.false_reject[threshold],
            measured_false_accept: rates.measured_false_accept[threshold],
            measured_false_reject: rates.measured_false_reject[threshold],
            impostor_trials,
            genuine_trials,
            by_threshold: rates,
        })
    }
}

/// For each t, the chance of at most t.
fn up_to(chances: &[f64]) -> Vec<f64> {
    let add = |sum: &mut f64, chance: &f64| {
        *sum += chance;
        Some(sum.min(1.0))
    };
    chances.iter().scan(0.0, add).collect()
}

/// For each t, the chance of more than t. It is summed from the far end, so that tiny rates keep their digits.
fn above(chances: &[f64]) -> Vec<f64> {
    let from_end: Vec<_> = chances[1..].iter().rev().copied().collect();
    up_to(&from_end).into_iter().rev().chain([0.0]).collect()
}

/// The chance of each number of successes in `trials` trials.
pub fn binomial(trials: usize, p: f64) -> Vec<f64> {
    if p <= 0.0 || p >= 1.0 {
        return (0..=trials).map(|k| f64::from(k == if p <= 0.0 { 0 } else { trials })).collect();
    }
    let mut log = trials as f64 * (-p).ln_1p();
    let next = |k: usize| {
        let chance = log.exp();
        log += ((trials - k) as f64 / (k + 1) as f64 * p / (1.0 - p)).ln();
        chance
    };
    (0..=trials).map(next).collect()
}
