//! Challenges as the features that a chain's response follows, 64 rows at a time.

use std::ops::Range;

use puf_core::{Challenges, transpose};

/// The challenge bits themselves, and their parity features in each of the two bit orders.
pub(super) const FAMILIES: usize = 3;

/// A word for each feature, family after family. Bit `i` of a word belongs to row `first + i`.
pub(super) fn tile(challenges: &Challenges, first: usize) -> Vec<u64> {
    let (stages, width) = (challenges.bits(), challenges.width());
    let mut features = Vec::with_capacity(FAMILIES * stages + 64);
    for word in 0..width {
        let mut columns = [0; 64];
        for (column, row) in columns.iter_mut().zip(challenges.words()[first * width..].chunks_exact(width)) {
            *column = row[word];
        }
        transpose(&mut columns);
        features.extend(columns);
    }
    features.truncate(stages);
    let (mut from_first, mut from_last) = (0, 0);
    for stage in 0..stages {
        from_first ^= features[stage];
        features.push(from_first);
    }
    for stage in (0..stages).rev() {
        from_last ^= features[stage];
        features.push(from_last);
    }
    features
}

/// How often each feature is 1 in some rows.
#[derive(Clone)]
pub(super) struct Frequencies {
    pub rows: f64,
    pub ones: Vec<f64>,
}

impl Frequencies {
    /// Of up to 64 tiles that are spread evenly over `rows`.
    pub fn sample(challenges: &Challenges, rows: Range<usize>) -> Self {
        let tiles = (rows.len() / 64).min(64);
        let mut ones = vec![0.0; FAMILIES * challenges.bits()];
        for index in 0..tiles {
            let features = tile(challenges, rows.start + index * (rows.len() / tiles));
            ones.iter_mut().zip(features).for_each(|(ones, word)| *ones += f64::from(word.count_ones()));
        }
        Self { rows: 64.0 * tiles as f64, ones }
    }

    /// Whether both could have been drawn at random from one source of challenges. Two parts of a counter's values, of
    /// a sorted file or of clustered challenges could not.
    pub fn is_like(&self, other: &Self) -> bool {
        // Even one of 3,000 features is this many standard deviations out only once in 10,000 sets.
        const MOST_DEVIATIONS: f64 = 5.5;
        self.ones.iter().zip(&other.ones).all(|(own, others)| {
            let share = (own + others) / (self.rows + other.rows);
            let deviation = (share * (1.0 - share) * (1.0 / self.rows + 1.0 / other.rows)).sqrt();
            (own / self.rows - others / other.rows).abs() <= MOST_DEVIATIONS * deviation
        })
    }
}
