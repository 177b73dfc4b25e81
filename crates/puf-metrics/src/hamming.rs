//! Hamming distances, gathered one at a time in bounded memory.

use puf_core::{Bits, with_simd};
use serde::Serialize;

use crate::{Estimate, Share, counter};

/// A histogram of distances has steps of half a percent, unless a response has too few bits for that.
const MOST_STEPS: usize = 200;
/// So many IDs of one response are counted, spread evenly over it.
const MOST_IDS: usize = 512;

/// Some Hamming distances, each as a share of the bits.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Distances {
    /// Their number.
    pub count: u64,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub deviation: f64,
    /// The least.
    pub least: f64,
    /// The greatest.
    pub most: f64,
    /// Of n + 1 entries, entry k counts the distances that are nearest to k / n.
    pub histogram: Vec<u64>,
}

impl Distances {
    /// No distances yet, between responses of `bits` bits.
    pub fn new(bits: usize) -> Self {
        let histogram = vec![0; bits.clamp(1, MOST_STEPS) + 1];
        Self { count: 0, mean: 0.0, deviation: 0.0, least: 0.0, most: 0.0, histogram }
    }

    /// Adds the distance of two responses, given the bits in which they differ, and returns it.
    pub fn add(&mut self, differing: &Bits) -> f64 {
        let distance = ones(differing) as f64 / differing.len().max(1) as f64;
        self.count_in(distance, 1);
        self.pool(&Self {
            count: 1,
            mean: distance,
            deviation: 0.0,
            least: distance,
            most: distance,
            histogram: Vec::new(),
        });
        distance
    }

    /// All of several, or `None` if they hold no distance.
    pub fn together<'a>(several: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let mut several = several.into_iter().filter(|distances| distances.count > 0);
        let mut all = several.next()?.clone();
        for more in several {
            let steps = (more.histogram.len() - 1) as f64;
            more.histogram.iter().enumerate().for_each(|(step, &count)| all.count_in(step as f64 / steps, count));
            all.pool(more);
        }
        Some(all)
    }

    fn count_in(&mut self, distance: f64, count: u64) {
        let steps = (self.histogram.len() - 1) as f64;
        self.histogram[(distance * steps).round() as usize] += count;
    }

    fn pool(&mut self, more: &Self) {
        let (share, shift) = (more.count as f64 / (self.count + more.count) as f64, more.mean - self.mean);
        let within = (1.0 - share) * self.deviation.powi(2) + share * more.deviation.powi(2);
        self.deviation = (within + share * (1.0 - share) * shift * shift).sqrt();
        self.mean += share * shift;
        self.least = if self.count == 0 { more.least } else { self.least.min(more.least) };
        self.most = self.most.max(more.most);
        self.count += more.count;
    }
}

/// How many IDs had each number of differing bits. A response is cut into IDs from its start.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdErrors(pub(crate) Vec<u64>);

impl IdErrors {
    /// No IDs yet, of `id_bits` bits each.
    pub fn new(id_bits: usize) -> Self {
        Self(vec![0; id_bits.clamp(1, crate::MAX_ID_BITS) + 1])
    }

    /// Adds the IDs of two responses, given the bits in which they differ.
    pub fn add(&mut self, differing: &Bits) {
        let bits = self.0.len() - 1;
        let ids = differing.len() / bits;
        let sampled = (0..ids).step_by(ids.div_ceil(MOST_IDS).max(1));
        match differing.domain().region() {
            Some((None, words, _)) if bits.is_multiple_of(64) => with_simd!(_ => for id in sampled {
                self.0[words[id * bits / 64..][..bits / 64].iter().map(|word| word.count_ones() as usize).sum::<usize>()] += 1;
            }),
            _ => sampled.for_each(|id| self.0[differing[id * bits..][..bits].count_ones()] += 1),
        }
    }

    /// Adds those of `more`, if its IDs are equally long.
    pub fn merge(&mut self, more: &Self) {
        if self.0.len() == more.0.len() {
            self.0.iter_mut().zip(&more.0).for_each(|(count, more)| *count += more);
        }
    }
}

fn ones(bits: &Bits) -> u64 {
    let Some((head, words, tail)) = bits.domain().region() else { return bits.count_ones() as u64 };
    counter::ones(words) + head.into_iter().chain(tail).map(|end| u64::from(end.load_value().count_ones())).sum::<u64>()
}

/// The mean bit error rate of some devices, given the reliability of each.
///
/// The interval is the wider of two: Student's over the devices, and the mean of their own scaled to their number.
pub fn mean_error_rate(reliabilities: &[Share]) -> Option<Estimate> {
    let count = reliabilities.len() as f64;
    let mean = |part: fn(&Share) -> f64| 1.0 - reliabilities.iter().map(part).sum::<f64>() / count;
    let rate = Some(mean(|share| share.estimate)).filter(|_| count > 0.0)?;
    let squares: f64 = reliabilities.iter().map(|share| (1.0 - share.estimate - rate).powi(2)).sum();
    let between = if count > 1.0 { student(count - 1.0) * (squares / (count - 1.0) / count).sqrt() } else { 0.0 };
    let low = rate - between.max((rate - mean(|share| share.high)) / count.sqrt());
    let high = rate + between.max((mean(|share| share.low) - rate) / count.sqrt());
    Some(Estimate {
        estimate: rate,
        low: low.max(0.0),
        high: high.min(1.0),
        count: reliabilities.iter().map(|share| share.count).sum(),
    })
}

/// The 97.5% point of Student's t, from tables for few degrees of freedom and else within 0.01.
fn student(freedom: f64) -> f64 {
    let series = crate::share::Z + 2.372 / freedom + 2.823 / freedom.powi(2) + 2.556 / freedom.powi(3);
    [12.706, 4.303, 3.182, 2.776].get(freedom as usize - 1).copied().unwrap_or(series)
}
