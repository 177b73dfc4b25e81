//! Memory images for `$readmemb`: a row a line, with column 0 on the right.
//!
//! Each column is used a cycle after the one before, so it is stored one row further on. Every parameter is stored
//! once and unchanged, which keeps a fault in memory within the certificate's fault space.

use std::fmt::Write;

use super::{Core, HEADER};
use crate::{Shape, Tensor};

impl Core<'_> {
    /// Addressed by the controller's `step`. Column 0 is `b1`, and column `i + 1` is `w1[i]`.
    pub(super) fn layer1(&self) -> String {
        let Shape { inputs, hidden, word_bits, .. } = self.network.shape();
        let columns: Vec<_> =
            [Tensor::B1, Tensor::W1].into_iter().flat_map(|t| self.network.tensor(t).chunks(hidden)).collect();
        image(hidden + 1, inputs + 1, word_bits, |address, column| {
            // The step that lane 0 will be at when this word has passed the remaining adders. Step 0 has no neuron.
            let step = (address + inputs + 3 - column) % (hidden + 1);
            Some(columns[column][step.checked_sub(1)?])
        })
    }

    /// Addressed by the controller's `tick`. A column is a lane: `b2[c]`, `w2[0][c]`, .. for each of its classes.
    pub(super) fn layer2(&self) -> String {
        let Shape { inputs, hidden, classes, word_bits } = self.network.shape();
        let (w2, b2) = (self.network.tensor(Tensor::W2), self.network.tensor(Tensor::B2));
        image(self.cycles() - 1, self.lanes, word_bits, |address, lane| {
            let row = address.checked_sub(inputs + 2 + lane)?;
            let (class, step) = (row / (hidden + 1) * self.lanes + lane, row % (hidden + 1));
            (class < classes).then(|| if step == 0 { b2[class] } else { w2[(step - 1) * classes + class] })
        })
    }

    /// The network's output for each input, for the test bench.
    pub(super) fn expected(&self) -> String {
        let table = self.network.table();
        image(table.outputs().len(), 1, 8, |input, _| Some(table.outputs()[input].into()))
    }
}

/// A place with no word is padding, which holds zero.
fn image(rows: usize, columns: usize, bits: u32, word: impl Fn(usize, usize) -> Option<i16>) -> String {
    let mut text = format!("{HEADER} This file is key material.\n");
    for row in 0..rows {
        for column in (0..columns).rev() {
            let word = word(row, column).unwrap_or(0).cast_unsigned() & u16::MAX >> (16 - bits);
            let end = if column == 0 { '\n' } else { '_' };
            write!(text, "{word:0width$b}{end}", width = bits as usize).expect("a string takes any text");
        }
    }
    text
}
