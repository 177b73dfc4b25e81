//! A weighted sum of features, as shuffle tables.
//!
//! ```text
//! rest = weights
//! for each pass:
//!     step = the smallest unit in which the rounded |rest| sum to at most 255
//!     q = round(rest / step);  rest -= step * q
//!     table[nibble][m] = sum of q over the set bits of m
//! delay = bias + sum over passes of step * (sum(q) - 2 * sum over nibbles of table[nibble][features])
//! ```
//!
//! A pass adds in bytes that may wrap, which is harmless because its total spans at most 256 values.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*, u8x16, u8x64};

use super::{Lanes, TILE, Tile};
use crate::with_simd;

/// The most nibbles in one pass. More would leave each weight too few of the 255 units.
const PASS_NIBBLES: usize = 18;

/// Adding this to a small `f32` rounds it and leaves the integer in the low bits.
pub(super) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;

/// The number of passes over the features. Each costs the same and makes the error about 15 times smaller.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// An error of about 6% of the delay's spread: enough to search with.
    Coarse = 1,
    /// About 0.4%.
    Medium = 2,
    /// About 0.03%.
    Fine = 3,
    /// As much as `f32` holds.
    Full = 6,
}

#[derive(Debug, Clone)]
struct Pass {
    nibbles: Range<usize>,
    tables: [[u8; 16]; PASS_NIBBLES],
    /// Where the byte sum starts, so that it ends between 0 and 255.
    start: u8,
    /// The delay for each unit of the byte sum.
    scale: f32,
}

/// `bias + Σ weights[i] · feature[first + i]`, with features of ±1, ready to be evaluated on tiles.
#[derive(Debug, Clone, Default)]
pub struct Form {
    passes: Vec<Pass>,
    offset: f32,
    error: f32,
}

impl Form {
    /// Sets the weights, reusing the form's memory. They must be finite.
    pub fn set(&mut self, first: usize, weights: &[f32], bias: f32, precision: Precision) {
        with_simd!(simd => self.set_with(simd, first, weights, bias, precision))
    }

    /// A bound on how far an evaluated delay can be from the true one.
    pub fn error(&self) -> f32 {
        self.error
    }

    /// Evaluates each form on each challenge of a tile.
    ///
    /// # Panics
    /// If a form has weights past the tile's features.
    pub fn eval(forms: &[Form], tile: &Tile, delays: &mut [Lanes]) {
        with_simd!(simd => for (form, delays) in forms.iter().zip(delays) {
            form.eval_with(simd, tile, delays);
        })
    }

    #[inline(always)]
    fn set_with<S: Simd>(&mut self, simd: S, first: usize, weights: &[f32], bias: f32, precision: Precision) {
        let (features, nibbles) = (first..first + weights.len(), first / 4..(first + weights.len()).div_ceil(4));
        let per_pass = nibbles.len().div_ceil(nibbles.len().div_ceil(PASS_NIBBLES).max(1)).max(1);
        self.passes.clear();
        (self.offset, self.error) = (bias, 0.0);
        let mut magnitude = bias.abs();
        for start in nibbles.clone().step_by(per_pass) {
            let nibbles = start..nibbles.end.min(start + per_pass);
            let (from, to) = (features.start.max(4 * start), features.end.min(4 * nibbles.end));
            let mut rest = [[0.0; 16]; (4 * PASS_NIBBLES).div_ceil(16)];
            rest.as_flattened_mut()[from - 4 * start..to - 4 * start]
                .copy_from_slice(&weights[from - first..to - first]);
            let rest = &mut rest[..nibbles.len().div_ceil(4)];
            let mut left = absolute_sum(simd, rest);
            magnitude += left;
            for _ in 0..precision as usize {
                if left > 1e-30 {
                    self.push_pass(simd, nibbles.clone(), rest, left);
                    left = absolute_sum(simd, rest);
                }
            }
            self.error += left;
        }
        // Each pass also rounds a few times in f32.
        self.error += magnitude * f32::EPSILON * (8 + 2 * self.passes.len()) as f32;
    }

    /// Moves what one pass can hold from `rest`, whose absolute values sum to `magnitude`, into tables.
    #[inline(always)]
    fn push_pass<S: Simd>(&mut self, simd: S, nibbles: Range<usize>, rest: &mut [[f32; 16]], magnitude: f32) {
        let zero = f32x16::splat(simd, 0.0);
        let mut units = 249.0 / magnitude;
        let (span, total) = loop {
            let (mut span, mut total) = (zero, zero);
            for weights in rest.iter() {
                let rounded = f32x16::load_array_ref(simd, weights) * units + ROUNDER - ROUNDER;
                (span, total) = (span + rounded.abs(), total + rounded);
            }
            match span.reduce_sum() {
                256.0.. => units *= 0.97,
                span => break (span, total.reduce_sum()),
            }
        };
        let step = 1.0 / units;
        let mut tables = [[0; 16]; PASS_NIBBLES.next_multiple_of(4)];
        for (weights, tables) in rest.iter_mut().zip(tables.as_chunks_mut::<4>().0) {
            let exact = f32x16::load_array_ref(simd, weights);
            let shifted = exact * units + ROUNDER;
            (exact - (shifted - ROUNDER) * step).store_array(weights);
            // A block holds the four weights of a nibble, each in the low byte of a word.
            let mut sums = u8x64::splat(simd, 0);
            for (bit, chosen) in HAS_BIT.iter().enumerate() {
                let chosen = u8x64::load_array_ref(simd, chosen);
                sums += shifted.to_bytes().swizzle_dyn_within_blocks(u8x64::splat(simd, 4 * bit as u8)) & chosen;
            }
            sums.store_slice(tables.as_flattened_mut());
        }
        // The byte sum is 0 where every weight counts positively, and the delay is then the whole span.
        self.offset += span * step;
        let (start, tables) = (((span - total) / 2.0) as u8, std::array::from_fn(|nibble| tables[nibble]));
        self.passes.push(Pass { nibbles, tables, start, scale: -2.0 * step });
    }

    #[inline(always)]
    fn eval_with<S: Simd>(&self, simd: S, tile: &Tile, delays: &mut Lanes) {
        let Some((first, later)) = self.passes.split_first() else { return delays.0.fill(self.offset) };
        first.add_to::<S, true>(simd, tile, self.offset, delays);
        for pass in later {
            pass.add_to::<S, false>(simd, tile, 0.0, delays);
        }
    }
}

impl Pass {
    #[inline(always)]
    fn add_to<S: Simd, const FIRST: bool>(&self, simd: S, tile: &Tile, offset: f32, delays: &mut Lanes) {
        let mut sums = [u8x64::splat(simd, self.start); TILE / 64];
        for (table, plane) in self.tables.iter().zip(&tile.by_challenge.as_flattened()[self.nibbles.clone()]) {
            let table = u8x64::block_splat(u8x16::load_array_ref(simd, table));
            for (sum, nibbles) in sums.iter_mut().zip(plane.0.as_chunks().0) {
                *sum += table.swizzle_dyn_within_blocks(u8x64::load_array_ref(simd, nibbles));
            }
        }
        for (run, sum) in sums.into_iter().enumerate() {
            for byte in 0..4 {
                let units: f32x16<S> = ((sum.bitcast::<i32x16<S>>() >> (8 * byte as u32)) & 0xFF).to_float();
                let so_far = if FIRST { f32x16::splat(simd, offset) } else { delays.get(simd, 4 * run + byte) };
                delays.set(4 * run + byte, units.mul_add(self.scale, so_far));
            }
        }
    }
}

/// `HAS_BIT[b][m]` is all ones if the nibble `m % 16` has bit `b`.
const HAS_BIT: [[u8; 64]; 4] = {
    let (mut masks, mut i) = ([[0; 64]; 4], 0);
    while i < 256 {
        masks[i / 64][i % 64] = if (i % 16) >> (i / 64) & 1 == 1 { 0xFF } else { 0 };
        i += 1;
    }
    masks
};

#[inline(always)]
fn absolute_sum<S: Simd>(simd: S, values: &[[f32; 16]]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for values in values {
        sum += f32x16::load_array_ref(simd, values).abs();
    }
    sum.reduce_sum()
}
