//! Challenges bit by bit, for statistics over many of them.

use puf_core::{Challenges, transpose, with_simd};

/// A packed column for each challenge bit. A correlation between two bits is then one XOR and one count.
#[derive(Debug, Clone)]
pub(crate) struct BitColumns {
    columns: Vec<Vec<u64>>,
    rows: usize,
}

impl BitColumns {
    /// The columns of `challenges`.
    pub fn of(challenges: &Challenges) -> Self {
        let (rows, width) = (challenges.len(), challenges.width());
        let mut columns = vec![vec![0; rows.div_ceil(64)]; challenges.bits()];
        for (block, words) in challenges.words().chunks(64 * width).enumerate() {
            for (word, columns) in columns.chunks_mut(64).enumerate() {
                let mut tile = [0; 64];
                tile.iter_mut().zip(words.chunks_exact(width)).for_each(|(out, row)| *out = row[word]);
                transpose(&mut tile);
                columns.iter_mut().zip(tile).for_each(|(column, bits)| column[block] = bits);
            }
        }
        Self { columns, rows }
    }

    /// For each bit, the sum of its ±1 values.
    pub fn sums(&self) -> Vec<f64> {
        let zeros = vec![0; self.rows.div_ceil(64)];
        self.columns.iter().map(|column| self.agreement(column, &zeros)).collect()
    }

    /// The same for the product of each pair of bits.
    pub fn pair_sums(&self) -> impl Iterator<Item = f64> {
        let with_earlier = |(bit, column): (usize, &Vec<u64>)| {
            Vec::from_iter(self.columns[..bit].iter().map(|earlier| self.agreement(earlier, column)))
        };
        self.columns.iter().enumerate().flat_map(with_earlier)
    }

    /// The rows on which two columns are equal, less those on which they differ.
    fn agreement(&self, a: &[u64], b: &[u64]) -> f64 {
        let differing = with_simd!(_ => a.iter().zip(b).map(|(a, b)| u64::from((a ^ b).count_ones())).sum::<u64>());
        self.rows as f64 - 2.0 * differing as f64
    }
}
