//! The order in which an epoch reads its samples.

use puf_core::{Challenges, kernel::TILE, seed};
use rand::Rng;

use crate::{Result, Samples};

/// Neighbouring samples that stay together, so that reading them costs few cache misses.
const GROUP: usize = 16;

/// Every sample once. It steps through the groups by a random stride, which takes no memory or time to set up.
pub(super) struct Epoch<'a> {
    samples: &'a Samples,
    groups: usize,
    stride: usize,
    group: usize,
    /// The samples of `group` that are already taken.
    taken: usize,
    left: usize,
}

impl<'a> Epoch<'a> {
    pub fn new(samples: &'a Samples, rng: &mut seed::Rng) -> Self {
        let groups = samples.len().div_ceil(GROUP).max(1);
        let mut stride = rng.random_range(1..=groups);
        while !are_coprime(stride, groups) {
            stride += 1;
        }
        Self { samples, groups, stride, group: rng.random_range(0..groups), taken: 0, left: samples.len() }
    }

    /// The samples not yet taken.
    pub fn left(&self) -> usize {
        self.left
    }

    /// Up to `count` further samples: their challenges as the stages see them, and their labels.
    pub fn take(&mut self, count: usize) -> Result<(Challenges, Vec<i8>)> {
        let (count, width) = (count.min(self.left), self.samples.bits().div_ceil(64));
        let (mut words, mut labels) = (Vec::with_capacity(count * width), Vec::with_capacity(count));
        while labels.len() < count {
            let (tile_words, tile_labels) = self.samples.tile(self.group * GROUP / TILE);
            let start = self.group * GROUP % TILE;
            let (first, group_end) = (start + self.taken, (start + GROUP).min(tile_labels.len()));
            let end = group_end.min(first + count - labels.len());
            words.extend_from_slice(&tile_words[first * width..end * width]);
            labels.extend_from_slice(&tile_labels[first..end]);
            self.taken = end - start;
            if end == group_end {
                (self.group, self.taken) = ((self.group + self.stride) % self.groups, 0);
            }
        }
        self.left -= count;
        Ok((self.samples.mapping().apply(&Challenges::from_words(self.samples.bits(), words)?)?, labels))
    }
}

fn are_coprime(a: usize, b: usize) -> bool {
    if b == 0 { a == 1 } else { are_coprime(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_epoch_gives_every_sample_once_with_its_label() {
        for (len, count) in [(1, 5), (16, 16), (17, 1), (960, 336), (1003, 7)] {
            let challenges = Challenges::from_words(70, (0..len).flat_map(|row| [row, 1]).collect::<Vec<_>>()).unwrap();
            let samples = Samples::new(challenges, (0..len).map(|row| (row % 100) as i8).collect()).unwrap();
            let (mut epoch, mut seen) = (Epoch::new(&samples, &mut seed::rng(len, &[])), Vec::new());
            while epoch.left() > 0 {
                let (challenges, labels) = epoch.take(count).unwrap();
                assert!(challenges.rows().map(|row| (row[0] % 100) as i8).eq(labels));
                seen.extend(challenges.rows().map(|row| row[0]));
            }
            seen.sort_unstable();
            assert!(seen.into_iter().eq(0..len));
        }
    }
}
