//! The kernel of the single-fault analysis.
//!
//! For one input, let `slack[r]` be the most that class `r` can gain on the right class `c`. A word is safe while
//!
//! ```text
//! b2[r]     rises by at most slack[r]             b2[c]     falls by at most min slack
//! w2[j][r]  rises by at most slack[r] / h[j]      w2[j][c]  falls by at most min slack / h[j]
//! h[j]      rises by at most slack[r] / (w2[j][r] - w2[j][c]) for each r with the larger weight,
//!           falls by at most slack[r] / (w2[j][c] - w2[j][r]) for each r with the smaller, or cannot fall that far
//! ```
//!
//! `b1[j]`, and `w1[i][j]` where input bit `i` is set, move the sum under the ReLU of `h[j]` one for one.
//!
//! Vector units have no integer division, so the quotients are taken in `f64`. They are exact: a slack is below 2^47,
//! `(slack + ½) / d` has the same floor as `slack / d`, and it is at least 2^-48 of itself away from any integer,
//! while three roundings move it by less than 2^-51 of itself.

use fearless_simd::{dispatch, f64x8, prelude::*};

use super::space::{Space, Values};
use crate::{Network, Tensor, infer::simd_level};

/// A distance that no word can move.
const FAR: f64 = 1e15;

/// For each word: its faulty outputs, and how far it can fall and rise with none.
pub(super) struct Sweep {
    pub faulty: Vec<f64>,
    pub down: Vec<f64>,
    pub up: Vec<f64>,
}

/// What one input contributes.
struct Case {
    input: u8,
    winner: usize,
    sums: Vec<i32>,
    /// `slack + ½` of each class, and a huge number for the winner.
    slacks: Vec<f64>,
    reciprocals: Vec<f64>,
    least_slack: f64,
}

impl Case {
    #[inline(always)]
    fn new(network: &Network, input: u8) -> Self {
        let (winner, mut slacks) = network.slacks(input);
        slacks[winner] = 1 << 62;
        let least_slack = slacks.iter().copied().fold(i64::MAX, i64::min) as f64 + 0.5;
        let slacks: Vec<f64> = slacks.into_iter().map(|slack| slack as f64 + 0.5).collect();
        let reciprocals = slacks.iter().map(|slack| slack.recip()).collect();
        Self { input, winner, sums: network.hidden_sums(input), slacks, reciprocals, least_slack }
    }
}

impl Sweep {
    pub fn new(network: &Network, space: Space) -> Self {
        let words = network.words().len();
        let mut sweep = Self { faulty: vec![0.0; words], down: vec![FAR; words], up: vec![FAR; words] };
        dispatch!(simd_level(), simd => sweep.run(simd, network, space));
        sweep
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, network: &Network, space: Space) {
        let shape = network.shape();
        let [w1, b1, w2, b2] = Tensor::ALL.map(|tensor| space.values(network, tensor));
        let (second, widest) = (shape.span(Tensor::W2).start, f64::from((1u32 << shape.word_bits) - 1));
        let words: Vec<f64> = network.words().iter().map(|&word| word.into()).collect();
        let top = *shape.word_range().end();
        let headroom = |row: &[i16]| f64::from(top) - f64::from(row.iter().copied().fold(top, i16::min));
        let headrooms: Vec<f64> = network.words()[second..].chunks(shape.classes).map(headroom).collect();
        let inputs: Vec<u8> = network.inputs().collect();
        // A few inputs at a time, so that they and one row of weights stay in the first-level cache.
        for inputs in inputs.chunks(4) {
            let mut cases = Vec::new();
            for &input in inputs {
                cases.push(Case::new(network, input));
            }
            for (neuron, (row, &headroom)) in words[second..].chunks_exact(shape.classes).zip(&headrooms).enumerate() {
                let start = second + neuron * shape.classes;
                for case in &cases {
                    let Some(&sum) = case.sums.get(neuron) else {
                        self.output_row(start, row, headroom, 1.0, case, b2);
                        continue;
                    };
                    let (sum, h) = (f64::from(sum), f64::from(sum.max(0)));
                    if h * widest > case.least_slack {
                        self.output_row(start, row, headroom, h, case, w2);
                    }
                    let (fall, rise) = hidden_room(simd, row, case);
                    let (down, up) = (if fall < h { fall } else { FAR }, h + rise - sum);
                    if down.min(up) < widest {
                        // The bias is the weight of an input bit that is always set.
                        let mut rows = u32::from(case.input) | 1 << shape.inputs;
                        while rows != 0 {
                            let row = rows.trailing_zeros() as usize;
                            let index = row * shape.hidden + neuron;
                            self.record(index, words[index], down, up, if row < shape.inputs { w1 } else { b1 });
                            rows &= rows - 1;
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, index: usize, word: f64, down: f64, up: f64, values: Values) {
        self.faulty[index] += values.beyond(word, down, up);
        self.down[index] = lesser(self.down[index], down);
        self.up[index] = lesser(self.up[index], up);
    }

    /// Faults in the weights from a neuron whose activation is `h`. None can rise by more than `headroom`.
    #[inline(always)]
    fn output_row(&mut self, start: usize, row: &[f64], headroom: f64, h: f64, case: &Case, values: Values) {
        let scale = h.recip();
        self.record(start + case.winner, row[case.winner], (case.least_slack * scale).floor(), FAR, values);
        if h * headroom < case.least_slack {
            return;
        }
        let totals = self.faulty[start..].iter_mut().zip(&mut self.up[start..]);
        let cells = totals.zip(row.iter().zip(&case.slacks));
        if let Values::Between(_, most) = values {
            // Apart from the other spaces, so that it vectorises.
            for ((faulty, up), (word, slack)) in cells {
                let room = (slack * scale).floor();
                *faulty += greater(most - word - room, 0.0);
                // `lesser` would become a masked store here, which is very slow on AMD processors.
                *up = up.min(room);
            }
        } else {
            for ((faulty, up), (&word, slack)) in cells {
                let room = (slack * scale).floor();
                if room < headroom {
                    *faulty += values.beyond(word, FAR, room);
                }
                *up = lesser(*up, room);
            }
        }
    }
}

/// How far a neuron with these output weights can fall and rise before some class overtakes the winner.
#[inline(always)]
fn hidden_room<S: Simd>(simd: S, row: &[f64], case: &Case) -> (f64, f64) {
    let right = row[case.winner];
    let (mut low, mut high) = (f64x8::splat(simd, -FAR.recip()), f64x8::splat(simd, FAR.recip()));
    let ((weights, last_weights), (reciprocals, last_reciprocals)) =
        (row.as_chunks::<8>(), case.reciprocals.as_chunks::<8>());
    for (weights, reciprocals) in weights.iter().zip(reciprocals) {
        let rate = (f64x8::from_slice(simd, weights) - right) * f64x8::from_slice(simd, reciprocals);
        (low, high) = (low.min(rate), high.max(rate));
    }
    let (mut low, mut high) = (low.reduce_min(), high.reduce_max());
    for (weight, reciprocal) in last_weights.iter().zip(last_reciprocals) {
        let rate = (weight - right) * reciprocal;
        (low, high) = (lesser(low, rate), greater(high, rate));
    }
    ((-low.recip()).floor(), high.recip().floor())
}

/// `f64::min` without its care for NaN, so one instruction.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
