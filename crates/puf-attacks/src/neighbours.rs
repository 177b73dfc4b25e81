//! Groups of challenges that differ in far fewer bits than random ones do.
//!
//! Neighbours mostly get the same response, so a model that has seen one can answer the others without knowing the
//! device. A test set must hold no neighbour of a training challenge, and two neighbours in it are not two trials.

use puf_core::{Challenges, seed, with_simd};
use rand::Rng as _;

/// The share of random challenges that may have a neighbour by chance. Grouping so few does no harm.
const BY_CHANCE: f64 = 0.02;

/// The challenges that one look compares in pairs, and the looks. Together they take about a millisecond, and notice
/// neighbours once one challenge in a hundred has one.
const COMPARED: usize = 1024;
const LOOKS: u64 = 3;

/// The search for neighbours ends after this many passes in a row that each join under a thousandth of the challenges.
const QUIET_PASSES: usize = 4;

/// It makes at least as many passes as this many challenges allow, since a small set is cheap to search in full, and
/// never more than the second number.
const CHEAP_WORK: usize = 1 << 22;
const MOST_PASSES: usize = 128;

/// Challenges that stand side by side are also neighbours up to this distance, which spans a cluster of feature flips,
/// unless one random pair in ten thousand is as near. A long list of short challenges is dense, and shows no others.
const SIDE_BY_SIDE: u32 = 4;
const SIDE_BY_SIDE_COUNT: usize = 200;

/// For each of some distinct challenges, the row that stands for its group. It is `None` if neighbours are no commoner than
/// among random challenges.
pub(crate) fn groups(challenges: &Challenges) -> Option<Vec<usize>> {
    are_common(challenges).then(|| join_neighbours(challenges, radius(challenges.bits(), challenges.len())))
}

/// Whether neighbours are commoner among some distinct challenges than among random ones.
pub(crate) fn are_common(challenges: &Challenges) -> bool {
    let radius = radius(challenges.bits(), challenges.len());
    radius > 0 && (0..LOOKS).any(|look| shows_neighbours(challenges, radius, look))
        || radius < side_by_side_radius(challenges.bits()) && stand_in_clusters(challenges)
}

fn side_by_side_radius(bits: usize) -> u32 {
    radius(bits, SIDE_BY_SIDE_COUNT).min(SIDE_BY_SIDE)
}

/// Whether over a tenth of the rows have a neighbour next to them.
fn stand_in_clusters(challenges: &Challenges) -> bool {
    let radius = side_by_side_radius(challenges.bits());
    let rows = (1..challenges.len()).step_by(challenges.len().div_ceil(COMPARED).max(1) | 1);
    let is_near = |&later: &usize| hamming_distance(row(challenges, later - 1), row(challenges, later)) <= radius;
    10 * rows.clone().filter(is_near).count() > rows.len()
}

/// The largest Hamming distance within which one of `count` random challenges seldom has another.
fn radius(bits: usize, count: usize) -> u32 {
    // In logarithms, since 2^-1024 is too small for a float.
    let mut log_chance = (count as f64).ln() - bits as f64 * std::f64::consts::LN_2;
    let mut chance_within = 0.0;
    for distance in 1..=bits {
        log_chance += ((bits - distance + 1) as f64 / distance as f64).ln();
        chance_within += log_chance.exp();
        if chance_within > BY_CHANCE {
            return distance as u32 - 1;
        }
    }
    0
}

/// A mask of `count` random challenge bits. Neighbours are likely to agree on them.
fn random_mask(challenges: &Challenges, count: u32, rng: &mut seed::Rng) -> Vec<u64> {
    let mut mask = vec![0; challenges.width()];
    for bit in rand::seq::index::sample(rng, challenges.bits(), challenges.bits().min(count as usize)) {
        mask[bit / 64] |= 1 << (bit % 64);
    }
    mask
}

/// Compares the challenges that agree with a random one on some random bits. Unlike a random sample, that keeps most
/// neighbours together.
fn shows_neighbours(challenges: &Challenges, radius: u32, look: u64) -> bool {
    let mut rng = seed::rng(look, &[seed::label("look")]);
    let mask = random_mask(challenges, challenges.len().div_ceil(COMPARED).next_power_of_two().ilog2(), &mut rng);
    let centre = row(challenges, rng.random_range(0..challenges.len()));
    let is_alike = |row: &&[u64]| row.iter().zip(centre).zip(&mask).all(|((a, b), mask)| (a ^ b) & mask == 0);
    let alike: Vec<&[u64]> = challenges.rows().filter(is_alike).take(2 * COMPARED).collect();
    let mut near = 0;
    with_simd!(_ => for (index, a) in alike.iter().enumerate() {
        near += usize::from(alike[..index].iter().any(|b| hamming_distance(a, b) <= radius));
    });
    // Each chance pair is counted once, so this is well above what random challenges give.
    near as f64 > 3.0 + BY_CHANCE * alike.len() as f64
}

/// Locality-sensitive hashing: each pass files the challenges under some random bits, and compares each with the last
/// one that was filed in the same place.
fn join_neighbours(challenges: &Challenges, radius: u32) -> Vec<usize> {
    let len = challenges.len();
    let mut sets = DisjointSets((0..len).collect());
    let mut join_within = |radius: u32, a: usize, b: usize| {
        hamming_distance(row(challenges, a), row(challenges, b)) <= radius && sets.join(a, b)
    };
    // Most captures ask for neighbours one after another.
    let side_by_side = radius.max(side_by_side_radius(challenges.bits()));
    for later in 1..len {
        join_within(side_by_side, later - 1, later);
    }

    let mut rng = seed::rng(0, &[seed::label("passes")]);
    let mut last_filed = vec![0; (2 * len).next_power_of_two()];
    let mut quiet = 0;
    for pass in 0..MOST_PASSES {
        let mask = random_mask(challenges, last_filed.len().ilog2(), &mut rng);
        let mut joined = 0;
        for (index, words) in challenges.rows().enumerate() {
            let hash = words.iter().zip(&mask).fold(0, |hash, (word, mask)| seed::hash(hash, &[word & mask]));
            let place = hash as usize & (last_filed.len() - 1);
            joined += usize::from(join_within(radius, std::mem::replace(&mut last_filed[place], index), index));
        }
        quiet = if joined * 1000 < len { quiet + 1 } else { 0 };
        if quiet >= QUIET_PASSES && pass * len >= CHEAP_WORK {
            break;
        }
    }
    // A random member stands for a group, since the first of each may be alike: the start of a sweep, say.
    let rank = |index: usize| seed::hash(0, row(challenges, index));
    let mut chosen: Vec<usize> = (0..len).collect();
    for index in 0..len {
        let first = sets.first(index);
        if rank(index) < rank(chosen[first]) {
            chosen[first] = index;
        }
    }
    (0..len).map(|index| chosen[sets.first(index)]).collect()
}

/// The number of bits in which two packed challenges differ.
#[inline(always)]
fn hamming_distance(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
}

fn row(challenges: &Challenges, index: usize) -> &[u64] {
    &challenges.words()[index * challenges.width()..][..challenges.width()]
}

/// Union-find, in which each member points to an earlier one of its set.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn first(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Whether the two were in different sets.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}
