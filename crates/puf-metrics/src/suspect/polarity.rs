//! A flip of polarity: from some row on, the responses are inverted.
//!
//! A balanced device has as many ones after a flip as before. What changes sign is the covariance of its response with
//! each feature of the challenge.
//!
//! ```text
//! sum the covariances of each of 64 groups of rows, from a sample of bounded size
//! find the run of groups whose covariances point most clearly against those of the rest
//! confirm it row by row, and check that both parts were asked the same kind of challenges
//! place each end of the run at the row where the agreement with the rest turns
//! ```
//!
//! The response of a large XOR PUF follows no single feature, so its flips are not seen.

use std::ops::Range;

use puf_core::{Bits, Challenges, ndarray::ArrayView1, with_simd};

use super::features::{self, FAMILIES, Frequencies};

const GROUPS: usize = 64;
/// With 64 rows to a tile, at most 65,536 rows are looked at unless a flip is found.
const TILES_IN_A_GROUP: usize = 16;
/// Thousands of runs of groups are tried. Chance takes one of them this far about once in 10^8 sets.
const LEAST_DEVIATIONS: f64 = 7.0;

/// The rows at which the polarity of `votes` flips: none, one, or two if it flips back.
pub(super) fn flips(challenges: &Challenges, votes: &Bits) -> Vec<usize> {
    let tiles = challenges.len() / 64;
    let groups = tiles.min(GROUPS);
    if groups < 4 {
        return Vec::new();
    }
    let scan = Scan { challenges, votes: votes.as_raw_slice(), tiles, groups };
    let sums = scan.running_sums();
    let Some(run) = most_opposed(&sums, challenges.bits()) else { return Vec::new() };
    let inside = sums[run.groups.end].minus(&sums[run.groups.start]);
    let outside = sums[groups].minus(&inside);
    if !inside.features.is_like(&outside.features) || !scan.confirms(&run, &inside, &outside) {
        return Vec::new();
    }
    let weights: Vec<f64> = run.family.clone().map(|at| inside.covariances[at] - outside.covariances[at]).collect();
    let model = Linear::new(run.family.clone(), weights, &sums[groups].features);
    let start = (run.groups.start > 0).then(|| scan.turning_row(&model, run.groups.start, -1.0));
    let end = (run.groups.end < groups).then(|| scan.turning_row(&model, run.groups.end, 1.0));
    start.into_iter().chain(end).collect()
}

/// Sums over the sampled rows of some groups.
#[derive(Clone)]
struct Sums {
    features: Frequencies,
    /// Of the response and each feature, as values of 0 or 1, times the rows.
    covariances: Vec<f64>,
}

impl Sums {
    fn minus(&self, other: &Self) -> Self {
        let difference = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect();
        let rows = self.features.rows - other.features.rows;
        Self {
            features: Frequencies { rows, ones: difference(&self.features.ones, &other.features.ones) },
            covariances: difference(&self.covariances, &other.covariances),
        }
    }
}

/// Some groups that may be inverted, and the family of features that shows it.
struct Run {
    groups: Range<usize>,
    family: Range<usize>,
}

fn most_opposed(sums: &[Sums], stages: usize) -> Option<Run> {
    let all = &sums[sums.len() - 1];
    // The test row by row decides, so this only has to spare sound files its cost.
    let (mut best, mut lowest) = (None, -LEAST_DEVIATIONS / 2.0);
    for family in (0..FAMILIES).map(|family| family * stages..(family + 1) * stages) {
        // A run's covariances are a difference of two running sums, so its products follow from theirs.
        let covariances: Vec<_> = sums.iter().map(|sum| &sum.covariances[family.clone()]).collect();
        let squares: Vec<_> = covariances.iter().map(|own| dot(own, own)).collect();
        let with_all: Vec<_> = covariances.iter().map(|own| dot(own, covariances[sums.len() - 1])).collect();
        for (start, end) in (1..sums.len()).flat_map(|end| (1..end).map(move |start| (start, end))) {
            let inner = squares[end] - 2.0 * dot(covariances[end], covariances[start]) + squares[start];
            let product = with_all[end] - with_all[start] - inner;
            let outer = squares[sums.len() - 1] - 2.0 * product - inner;
            let rows = sums[end].features.rows - sums[start].features.rows;
            // The covariance of two fair bits has a standard deviation of a quarter for each row.
            let deviations = 4.0 * product / f64::max(inner * (all.features.rows - rows), outer * rows).sqrt();
            if deviations < lowest {
                lowest = deviations;
                best = Some(Run { groups: start..end, family: family.clone() });
            }
        }
    }
    best
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ArrayView1::from(a).dot(&ArrayView1::from(b))
}

/// A weighted sum of one family of features, whose mean is zero.
struct Linear {
    family: Range<usize>,
    weights: Vec<f64>,
    mean: f64,
}

impl Linear {
    fn new(family: Range<usize>, weights: Vec<f64>, features: &Frequencies) -> Self {
        let total: f64 = weights.iter().zip(&features.ones[family.clone()]).map(|(weight, ones)| weight * ones).sum();
        Self { family, weights, mean: total / features.rows }
    }

    fn values(&self, challenges: &Challenges, tile: usize) -> [f64; 64] {
        let mut values = [-self.mean; 64];
        for (word, weight) in features::tile(challenges, 64 * tile)[self.family.clone()].iter().zip(&self.weights) {
            values
                .iter_mut()
                .enumerate()
                .for_each(|(row, value)| *value += weight * f64::from((word >> row) as u8 & 1));
        }
        values
    }
}

struct Scan<'a> {
    challenges: &'a Challenges,
    votes: &'a [u64],
    tiles: usize,
    groups: usize,
}

impl Scan<'_> {
    fn first_tile(&self, group: usize) -> usize {
        group * self.tiles / self.groups
    }

    fn sampled_tiles(&self, group: usize) -> impl Iterator<Item = usize> {
        let tiles = self.first_tile(group)..self.first_tile(group + 1);
        tiles.clone().step_by(tiles.len().div_ceil(TILES_IN_A_GROUP))
    }

    fn share_of_ones(&self, tile: usize) -> f64 {
        f64::from(self.votes[tile].count_ones()) / 64.0
    }

    /// The sums of the groups before each group, and then of all.
    fn running_sums(&self) -> Vec<Sums> {
        let zeros = vec![0.0; FAMILIES * self.challenges.bits()];
        let mut sum = Sums { features: Frequencies { rows: 0.0, ones: zeros.clone() }, covariances: zeros };
        let mut sums = vec![sum.clone()];
        for group in 0..self.groups {
            for tile in self.sampled_tiles(group) {
                let (votes, share) = (self.votes[tile], self.share_of_ones(tile));
                sum.features.rows += 64.0;
                let words = features::tile(self.challenges, 64 * tile);
                let sums = sum.features.ones.iter_mut().zip(&mut sum.covariances);
                with_simd!(_ => for (word, (all_ones, covariance)) in words.iter().zip(sums) {
                    let ones = f64::from(word.count_ones());
                    *all_ones += ones;
                    *covariance += f64::from((word & votes).count_ones()) - share * ones;
                });
            }
            sums.push(sum.clone());
        }
        sums
    }

    /// Whether the smaller part goes against a model of the larger. The spread is taken from the rows themselves,
    /// since the features of odd challenges, such as sparse ones, are far from independent.
    fn confirms(&self, run: &Run, inside: &Sums, outside: &Sums) -> bool {
        let tests_inside = inside.features.rows < outside.features.rows;
        let larger = if tests_inside { outside } else { inside };
        let model = Linear::new(run.family.clone(), larger.covariances[run.family.clone()].to_vec(), &larger.features);
        let (mut sum, mut squares) = (0.0, 0.0);
        let tested = (0..self.groups).filter(|group| run.groups.contains(group) == tests_inside);
        for tile in tested.flat_map(|group| self.sampled_tiles(group)) {
            for (row, value) in model.values(self.challenges, tile).into_iter().enumerate() {
                let agreement = value * ((self.votes[tile] >> row & 1) as f64 - self.share_of_ones(tile));
                sum += agreement;
                squares += agreement * agreement;
            }
        }
        sum < -LEAST_DEVIATIONS * squares.sqrt()
    }

    /// The row near the start of `group` before which the responses follow `sign` times the model, and not after.
    fn turning_row(&self, model: &Linear, group: usize, sign: f64) -> usize {
        let tiles = self.first_tile(group.saturating_sub(2))..self.first_tile(self.groups.min(group + 2));
        let (mut agreement, mut most, mut turn) = (0.0, 0.0, 64 * tiles.start);
        for tile in tiles {
            for (row, value) in model.values(self.challenges, tile).into_iter().enumerate() {
                agreement += sign * value * ((self.votes[tile] >> row & 1) as f64 - 0.5);
                if agreement > most {
                    (most, turn) = (agreement, 64 * tile + row + 1);
                }
            }
        }
        turn
    }
}
