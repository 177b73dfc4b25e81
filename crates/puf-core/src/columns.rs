//! Challenges bit by bit, for statistics over many of them.

use crate::{Challenges, transpose, with_simd};

/// A packed column for each challenge bit. A correlation between two bits is then one XOR and one count.
#[derive(Debug, Clone)]
pub struct BitColumns {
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

    /// For each bit, the sum over the rows of its ±1 value times that of `signs`, which has a packed bit for each row.
    pub fn sums(&self, signs: &[u64]) -> Vec<f64> {
        self.columns.iter().map(|column| self.agreement(column, signs)).collect()
    }

    /// The same for the product of each pair of bits: (1, 0), (2, 0), (2, 1) and so on.
    pub fn pair_sums(&self, signs: &[u64]) -> Vec<f64> {
        let mut sums = Vec::new();
        for (bit, column) in self.columns.iter().enumerate() {
            let signed: Vec<u64> = column.iter().zip(signs).map(|(column, signs)| column ^ signs).collect();
            sums.extend(self.columns[..bit].iter().map(|earlier| self.agreement(earlier, &signed)));
        }
        sums
    }

    /// The rows on which two columns are equal, less those on which they differ.
    fn agreement(&self, a: &[u64], b: &[u64]) -> f64 {
        let differing = with_simd!(_ => a.iter().zip(b).map(|(a, b)| u64::from((a ^ b).count_ones())).sum::<u64>());
        self.rows as f64 - 2.0 * differing as f64
    }
}

/// The number of bits in which two packed challenges differ.
#[inline(always)]
pub fn hamming_distance(a: &[u64], b: &[u64]) -> u32 {
    a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones()).sum()
}
