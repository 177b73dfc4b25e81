//! Memory images for `$readmemb`: a row a line, with column 0 on the right.
//!
//! Each column is used a cycle after the one before, so it is stored one row further on. Every parameter is stored
//! once and unchanged, which keeps a fault in memory within the certificate's fault space.

use super::{Core, folder::HEADER};
use crate::{Shape, Table, Tensor};

impl Core<'_> {
    /// Addressed by the controller's `step`. Column 0 is `b1`, and column `i + 1` is `w1[i]`.
    pub(super) fn layer1(&self) -> Image {
        let Shape { inputs, hidden, word_bits, .. } = self.network.shape();
        let columns: Vec<_> =
            [Tensor::B1, Tensor::W1].into_iter().flat_map(|t| self.network.tensor(t).chunks(hidden)).collect();
        Image::new(hidden + 1, inputs + 1, word_bits, |address, column| {
            // The step that lane 0 will be at when this word has passed the remaining adders. Step 0 has no neuron.
            let step = (address + inputs + 3 - column) % (hidden + 1);
            Some(columns[column][step.checked_sub(1)?])
        })
    }

    /// Addressed by the controller's `tick`. A column is a lane: `b2[c]`, `w2[0][c]`, .. for each of its classes.
    pub(super) fn layer2(&self) -> Image {
        let Shape { inputs, hidden, classes, word_bits } = self.network.shape();
        let (w2, b2) = (self.network.tensor(Tensor::W2), self.network.tensor(Tensor::B2));
        Image::new(self.cycles() - 1, self.lanes, word_bits, |address, lane| {
            let row = address.checked_sub(inputs + 2 + lane)?;
            let (class, step) = (row / (hidden + 1) * self.lanes + lane, row % (hidden + 1));
            (class < classes).then(|| if step == 0 { b2[class] } else { w2[(step - 1) * classes + class] })
        })
    }
}

/// The words of a memory.
pub(super) struct Image {
    columns: usize,
    word_bits: u32,
    /// Row by row, each cut to `word_bits`.
    words: Vec<u16>,
}

impl Image {
    /// A place with no word is padding, which holds zero.
    pub fn new(rows: usize, columns: usize, word_bits: u32, word: impl Fn(usize, usize) -> Option<i16>) -> Self {
        let stored = |place| word(place / columns, place % columns).unwrap_or(0).cast_unsigned() & mask(word_bits);
        Self { columns, word_bits, words: (0..rows * columns).map(stored).collect() }
    }

    /// The output for each input, for a test bench.
    pub fn of_table(table: &Table) -> Self {
        Self::new(table.outputs().len(), 1, 8, |input, _| Some(table.outputs()[input].into()))
    }

    pub fn inverted(&self) -> Self {
        Self { words: self.words.iter().map(|word| word ^ mask(self.word_bits)).collect(), ..*self }
    }

    /// The row, the column and the changed bits of each word that is not the same in `other`.
    pub fn differences(&self, other: &Self) -> Vec<(usize, usize, u16)> {
        let changes = self.words.iter().zip(&other.words).map(|(a, b)| a ^ b).enumerate();
        let changed = changes.filter(|&(_, change)| change != 0);
        changed.map(|(place, change)| (place / self.columns, place % self.columns, change)).collect()
    }

    /// The text of a file whose words give a key away.
    pub fn keyed_text(&self) -> String {
        format!("{HEADER} This file is key material.\n{}", self.rows())
    }

    /// The text of a file that holds no key.
    pub fn text(&self) -> String {
        format!("{HEADER}\n{}", self.rows())
    }

    fn rows(&self) -> String {
        let width = self.word_bits as usize;
        let line = |row: &[u16]| {
            let words: Vec<_> = row.iter().rev().map(|word| format!("{word:0width$b}")).collect();
            words.join("_") + "\n"
        };
        self.words.chunks(self.columns).map(line).collect()
    }
}

fn mask(word_bits: u32) -> u16 {
    u16::MAX >> (16 - word_bits)
}
