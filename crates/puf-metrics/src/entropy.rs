//! The entropy of response bits across devices, and the correlation of neighbouring bits.

use puf_core::Bits;
use serde::Serialize;

use crate::{Error, Estimate, Result, authentication::binomial, counter, likeness};

/// A profile has at most this many points.
const MOST_POINTS: usize = 1024;
/// The distances between bits that are correlated. They reach the same bit of the next 32-bit word.
const MOST_LAGS: usize = 32;

/// How unpredictable each bit of a new device is, judged from the share p of the devices on which it is 1.
///
/// Each bit is judged on its own. The sum over the bits bounds the entropy of a response from above, and says nothing of
/// what a model can learn from some of them about the others.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entropy {
    /// The mean of -p log₂ p - (1 - p) log₂ (1 - p).
    pub shannon: Estimate,
    /// The mean of -log₂ max(p, 1 - p).
    pub min: Estimate,
    /// What [`Self::shannon`] would be for perfect devices. Few devices fall short of 1 by chance alone.
    pub ideal_shannon: f64,
    /// What [`Self::min`] would be for perfect devices.
    pub ideal_min: f64,
    /// The neighbouring bits that each point of the profiles is the mean of: 1, for responses of up to 1,024 bits.
    pub bits_per_point: usize,
    /// The Shannon entropy along the response.
    pub shannon_by_bit: Vec<f64>,
    /// The min-entropy along the response.
    pub min_by_bit: Vec<f64>,
}

impl Entropy {
    /// From each device's whole response.
    ///
    /// # Errors
    ///
    /// If there are fewer than two devices, or their responses are empty or differ in length.
    pub fn of(devices: &[Bits]) -> Result<Self> {
        let [first, _, ..] = devices else { return Err(Error::TooFewDevices(devices.len())) };
        puf_core::Error::check_range("the bits of a response", first.len(), 1..=usize::MAX)?;
        for device in devices {
            puf_core::Error::check_equal("bits of each device", first.len(), device.len())?;
        }
        let aligned: Vec<_> = devices.iter().map(aligned).collect();
        let ones = counter::counts(&aligned.iter().map(Bits::as_raw_slice).collect::<Vec<_>>(), first.len());
        let (bits_per_point, by_chance) = (ones.len().div_ceil(MOST_POINTS), binomial(devices.len(), 0.5));
        let figures = |entropy: fn(f64) -> f64| {
            let table: Vec<_> = (0..=devices.len()).map(|ones| entropy(ones as f64 / devices.len() as f64)).collect();
            let mean = |ones: &[u32], power| {
                ones.iter().map(|&ones| table[ones as usize].powi(power)).sum::<f64>() / ones.len() as f64
            };
            let overall = mean(&ones, 1);
            let estimate = Estimate::mean(overall, mean(&ones, 2) - overall * overall, ones.len());
            let ideal = table.iter().zip(&by_chance).map(|(entropy, chance)| entropy * chance).sum::<f64>();
            (estimate, ideal, ones.chunks(bits_per_point).map(|ones| mean(ones, 1)).collect())
        };
        let (shannon, ideal_shannon, shannon_by_bit) = figures(shannon);
        let (min, ideal_min, min_by_bit) = figures(|p| (1.0 / p.max(1.0 - p)).log2());
        Ok(Self { shannon, min, ideal_shannon, ideal_min, bits_per_point, shannon_by_bit, min_by_bit })
    }
}

/// The Shannon entropy of a bit that is 1 with probability `p`.
pub(crate) fn shannon(p: f64) -> f64 {
    [p, 1.0 - p].iter().filter(|&&p| p > 0.0).map(|p| p * (1.0 / p).log2()).sum()
}

/// Pearson's r between a bit and the one 1, 2 and up to 32 places on, over all bits of all devices. Ideally 0.
pub fn neighbour_correlation(devices: &[Bits]) -> Vec<Estimate> {
    let lags = devices.iter().map(Bits::len).min().map_or(0, |len| (len / 2).min(MOST_LAGS));
    // For each lag: the pairs, those that differ, and the ones among their first and their second bits.
    let (mut sums, mut later) = (vec![[0.0; 4]; lags], Vec::new());
    for bits in devices.iter().map(aligned) {
        let (words, len, ones) = (bits.as_raw_slice(), bits.len(), counter::ones(bits.as_raw_slice()) as usize);
        for (lag, sums) in (1..).zip(&mut sums) {
            later.clear();
            later.extend(words.iter().zip(&words[1..]).map(|(word, next)| word >> lag | next << (64 - lag)));
            later.extend(words.last().map(|word| word >> lag));
            let (head, tail) = (bits[..lag].count_ones(), bits[len - lag..].count_ones());
            let counts = [len - lag, counter::distance(words, &later) as usize - tail, ones - tail, ones - head];
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count as f64);
        }
    }
    let estimate = |&[pairs, differing, first, second]: &[f64; 4]| {
        Estimate::correlation(likeness::of_bits(differing / pairs, first / pairs, second / pairs), pairs as usize)
    };
    sums.iter().map(estimate).collect()
}

/// The same bits, starting at a word's edge and with zeros after them.
fn aligned(bits: &Bits) -> Bits {
    let mut bits = bits.clone();
    bits.force_align();
    bits.set_uninitialized(false);
    bits
}
