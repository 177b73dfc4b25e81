//! The devices' majorities, each against the others.

use puf_core::Bits;
use puf_metrics::{Distances, IdErrors};

/// Each device is compared with this many others, which is all of them for up to 257 devices.
const MOST_OTHERS: usize = 128;

pub(crate) struct Pairwise {
    pub distances: Distances,
    /// The distance of each pair.
    pub all: Vec<f64>,
    pub closest: [usize; 2],
    pub ids: IdErrors,
    /// For each device, whether another is a near copy of it.
    pub has_copy: Vec<bool>,
    /// Whether the near copies form groups that are far from one another, as the readings of several devices do.
    pub is_clustered: bool,
}

/// `devices` are at least two, and equally long.
pub(crate) fn compare(devices: &[Bits], id_bits: usize) -> Pairwise {
    let count = devices.len();
    let mut found = Pairwise {
        distances: Distances::new(devices[0].len()),
        all: Vec::new(),
        closest: [0, 1],
        ids: IdErrors::new(id_bits),
        has_copy: vec![false; count],
        is_clustered: false,
    };
    let ones: Vec<_> = devices.iter().map(|bits| bits.count_ones() as f64 / bits.len() as f64).collect();
    let (mut differing, mut farthest_copy, mut nearest_other) = (devices[0].clone(), 0.0, f64::INFINITY);
    // Going round a circle, each pair comes up once; those that are opposite come up twice.
    let pairs = (0..count).flat_map(|a| (1..=(count / 2).min(MOST_OTHERS)).map(move |step| (a, step)));
    for (a, step) in pairs.filter(|&(a, step)| 2 * step < count || a < step) {
        let b = (a + step) % count;
        let words = devices[a].as_raw_slice().iter().zip(devices[b].as_raw_slice());
        differing.as_raw_mut_slice().iter_mut().zip(words).for_each(|(word, (a, b))| *word = a ^ b);
        let least = found.distances.least;
        let distance = found.distances.add(&differing);
        if found.all.is_empty() || distance < least {
            found.closest = [a.min(b), a.max(b)];
        }
        found.all.push(distance);
        found.ids.add(&differing);
        if puf_metrics::is_near_copy(distance, [ones[a], ones[b]], differing.len()) {
            (found.has_copy[a], found.has_copy[b], farthest_copy) = (true, true, distance.max(farthest_copy));
        } else {
            nearest_other = nearest_other.min(distance);
        }
    }
    found.is_clustered =
        !found.has_copy.contains(&false) && nearest_other.is_finite() && nearest_other > 1.5 * farthest_copy;
    found
}
