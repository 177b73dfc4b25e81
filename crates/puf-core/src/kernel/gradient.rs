//! The derivative of a loss by the weights of a form.
//!
//! ```text
//! scale the tile's slopes to a fixed root mean square, and round them to bytes
//! for each group of four challenges:
//!     table[m] = the four slopes, added or subtracted as the bits of m say
//!     for each 16 features: sums += table[those features' nibbles]
//! ```
//!
//! Rounding adds about 1% to the variance that sampling gives a gradient anyway. The byte sums saturate, which can only
//! shorten a very large component, never turn it round.

use std::ops::Range;

use fearless_simd::{f32x16, i8x64, prelude::*, u8x64, u32x16};

use super::{Lanes, TILE, Tile, VECTORS, form::ROUNDER, tile::Planes};
use crate::with_simd;

/// The Euclidean norm that a tile's slopes are scaled to. Four of them then sum to at most twice this, which fits a
/// byte, and a sum over half a tile saturates at 4.5 standard deviations.
const SLOPE_NORM: f32 = 40.0;

/// `Σ slope · feature` over the challenges of any number of tiles, for a range of features and for the bias.
#[derive(Debug, Clone)]
pub struct Gradient {
    features: Range<usize>,
    /// For each slab that the features touch, in the byte order of the tile's planes.
    sums: Vec<[[f32; 16]; 2]>,
    bias: [f32; 16],
    /// What the slopes of the tile in hand are multiplied by, or 0 if they are all but zero.
    scale: f32,
}

impl Gradient {
    /// A zero gradient by the weights of `features`.
    pub fn new(features: Range<usize>) -> Self {
        let slabs = (features.start / 32..features.end.div_ceil(32)).len();
        Self { features, sums: vec![[[0.0; 16]; 2]; slabs], bias: [0.0; 16], scale: 0.0 }
    }

    /// Adds a tile to each gradient, given the derivative of the loss by that form's delay on each challenge.
    ///
    /// # Panics
    /// If the tile was never transposed, or a gradient has features past the tile's.
    pub fn add(gradients: &mut [Gradient], tile: &Tile, slopes: &[Lanes]) {
        // Two loops, so that no form waits for its own square root.
        with_simd!(simd => {
            for (gradient, slopes) in gradients.iter_mut().zip(slopes) {
                gradient.measure(simd, slopes);
            }
            for (gradient, slopes) in gradients.iter_mut().zip(slopes).filter(|(gradient, _)| gradient.scale > 0.0) {
                gradient.add_with(simd, tile, slopes);
            }
        })
    }

    /// Adds the gradient by the weights to `weights`, returns the one by the bias, and starts again from zero.
    pub fn drain_into(&mut self, weights: &mut [f32]) -> f32 {
        let Range { start, end } = self.features;
        for (slab, sums) in (start / 32..).zip(&mut self.sums) {
            let ordered: [f32; 32] = std::array::from_fn(|i| sums[i / 4 % 2][i % 4 * 4 + i / 8]);
            let (from, to) = (start.max(32 * slab), end.min(32 * slab + 32));
            weights
                .iter_mut()
                .skip(from - start)
                .zip(&ordered[from % 32..][..to - from])
                .for_each(|(w, sum)| *w += sum);
            *sums = [[0.0; 16]; 2];
        }
        std::mem::take(&mut self.bias).iter().sum()
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S, slopes: &Lanes) {
        let (mut totals, mut squares) = ([f32x16::splat(simd, 0.0); 2], [f32x16::splat(simd, 0.0); 2]);
        for pair in 0..VECTORS / 2 {
            let (a, b) = (slopes.get(simd, 2 * pair), slopes.get(simd, 2 * pair + 1));
            totals = [totals[0] + a, totals[1] + b];
            squares = [a.mul_add(a, squares[0]), b.mul_add(b, squares[1])];
        }
        (f32x16::load_array(simd, self.bias) + totals[0] + totals[1]).store_array(&mut self.bias);
        let norm = (squares[0] + squares[1]).reduce_sum().sqrt();
        self.scale = if norm < 1e-15 { 0.0 } else { SLOPE_NORM / norm };
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, tile: &Tile, slopes: &Lanes) {
        let mut tables = [[i8x64::splat(simd, 0); 4]; TILE / 64];
        for (run, tables) in tables.iter_mut().enumerate() {
            *tables = signed_sums(simd, slopes, run, self.scale);
        }
        let planes = &tile.by_feature[self.features.start / 32..][..self.sums.len()];
        let ((pairs, last), (plane_pairs, last_planes)) = (self.sums.as_chunks_mut::<2>(), planes.as_chunks::<2>());
        for (sums, planes) in pairs.iter_mut().zip(plane_pairs) {
            look_up(simd, &tables, planes, self.scale.recip(), sums);
        }
        if let ([sums], [planes]) = (last, last_planes) {
            look_up(simd, &tables, std::array::from_ref(planes), self.scale.recip(), std::array::from_mut(sums));
        }
    }
}

/// The tables of one run of 64 challenges: vector `g` has, in each block, that of group `4 * block + g`.
#[inline(always)]
fn signed_sums<S: Simd>(simd: S, slopes: &Lanes, run: usize, scale: f32) -> [i8x64<S>; 4] {
    let first = pair_sums(slopes.get(simd, 4 * run), slopes.get(simd, 4 * run + 1), scale);
    let second = pair_sums(slopes.get(simd, 4 * run + 2), slopes.get(simd, 4 * run + 3), scale);
    // Each word of `plus` is (a + b, b - a, c + d, d - c). A pair's four sums are two of those and their negatives.
    let plus = first & 0xFFFF | second << 16;
    let minus: u32x16<S> = (-plus.bitcast::<i8x64<S>>()).bitcast();
    let (first, second) = (plus & 0xFFFF | minus << 16, plus >> 16 | minus & 0xFFFF_0000);
    let mut tables = [i8x64::splat(simd, 0); 4];
    for (group, table) in tables.iter_mut().enumerate() {
        let [low, high] = PAIR_INDICES[group];
        *table = first.bitcast::<i8x64<S>>().swizzle_dyn_within_blocks(u8x64::load_array(simd, low))
            + second.bitcast::<i8x64<S>>().swizzle_dyn_within_blocks(u8x64::load_array(simd, high));
    }
    tables
}

/// `a + b` and `b - a`, scaled and rounded, in the two low bytes of each word.
#[inline(always)]
fn pair_sums<S: Simd>(a: f32x16<S>, b: f32x16<S>, scale: f32) -> u32x16<S> {
    let b = b.mul_add(scale, ROUNDER);
    a.mul_add(scale, b).to_bits() & 0xFF | a.mul_add(-scale, b).to_bits() << 8
}

/// For each group, the byte of its word that the low two bits of a nibble select, and the one that the high two do.
const PAIR_INDICES: [[[u8; 64]; 2]; 4] = {
    let (mut indices, mut i) = ([[[0; 64]; 2]; 4], 0);
    while i < 512 {
        let (group, half, nibble) = (i / 128, i / 64 % 2, i % 16);
        indices[group][half][i % 64] = 4 * group as u8 + [0, 1, 3, 2][nibble >> (2 * half) & 3];
        i += 1;
    }
    indices
};

#[inline(always)]
fn look_up<S: Simd, const SLABS: usize>(
    simd: S,
    tables: &[[i8x64<S>; 4]; TILE / 64],
    planes: &[Planes; SLABS],
    scale: f32,
    sums: &mut [[[f32; 16]; 2]; SLABS],
) {
    let mut bytes = [[i8x64::splat(simd, 0); 2]; SLABS];
    for (run, tables) in tables.iter().enumerate() {
        for (group, table) in tables.iter().enumerate() {
            for slab in 0..SLABS {
                for half in 0..2 {
                    let nibbles = u8x64::load_array_ref(simd, &planes[slab][2 * group + half].0.as_chunks().0[run]);
                    bytes[slab][half] = bytes[slab][half].saturating_add(table.swizzle_dyn_within_blocks(nibbles));
                }
            }
        }
    }
    for slab in 0..SLABS {
        for half in 0..2 {
            let (low, high) = bytes[slab][half].split();
            let (low, high) = low.saturating_add(high).widen();
            let (low, high) = (low + high).widen();
            let (total, sums): (f32x16<S>, _) = (low.combine(high).to_float(), &mut sums[slab][half]);
            total.mul_add(scale, f32x16::load_array_ref(simd, sums)).store_array(sums);
        }
    }
}
