//! Dense ReLU layers, on one tile at a time.
//!
//! Each unit has a value for each challenge of the tile, so a vector holds one unit of several challenges:
//!
//! ```text
//! forward:   output[o] = max(0, bias[o] + Σ_i weight[o][i] · input[i])
//! backward:  slope[i] = Σ_o weight[o][i] · slope[o]
//! gradient:  by_weight[o][i] += Σ_challenges slope[o] · input[i]
//! ```
//!
//! Each loop keeps a block of `BLOCK × N` sums in registers. Unlike the delay kernel, these loops use the processor's
//! own vector width, because a block must fit its registers: `N` is 4 with the 32 of AVX-512, and else 2.

#![expect(clippy::needless_range_loop, reason = "fixed ranges unroll, which keeps a block in registers")]

use puf_core::{
    fearless_simd::prelude::*,
    kernel::{Lanes, TILE},
    with_simd,
};

use super::layer::Layer;

/// The units that are worked on together. Every layer but the output has a multiple of this many.
pub(super) const BLOCK: usize = 4;

/// Calls a kernel with the block size that suits the SIMD level.
macro_rules! blocked {
    ($kernel:ident($($argument:expr),*)) => {
        with_simd!(simd => if is_wide(simd) {
            $kernel::<_, 4>(simd, $($argument),*)
        } else {
            $kernel::<_, 2>(simd, $($argument),*)
        })
    };
}

#[inline(always)]
fn is_wide<S: Simd>(_: S) -> bool {
    S::f32s::LEN == 16
}

/// Fills `outputs` with the layer's answers to `inputs`.
pub(super) fn forward(layer: &Layer, inputs: &[Lanes], outputs: &mut [Lanes]) {
    blocked!(forward_with(layer, inputs, outputs))
}

/// Fills `by_inputs` with the slopes by the layer's inputs, given those by its weighted sums.
pub(super) fn backward(layer: &Layer, by_sums: &[Lanes], by_inputs: &mut [Lanes]) {
    blocked!(backward_with(layer, by_sums, by_inputs))
}

/// Adds the slopes by the layer's weights and biases to `gradient`.
pub(super) fn add_gradient(inputs: &[Lanes], by_sums: &[Lanes], gradient: &mut Layer) {
    blocked!(add_gradient_with(inputs, by_sums, gradient))
}

type Block<S, const N: usize> = [[<S as Simd>::f32s; N]; BLOCK];

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes, vector: usize) -> S::f32s {
    S::f32s::from_slice(simd, &lanes.0[vector * S::f32s::LEN..][..S::f32s::LEN])
}

#[inline(always)]
fn store<S: Simd>(lanes: &mut Lanes, vector: usize, values: S::f32s) {
    values.store_slice(&mut lanes.0[vector * S::f32s::LEN..][..S::f32s::LEN]);
}

/// Adds `weights[row]` times the `N` vectors of `values` in `group` to each row of `sums`.
#[inline(always)]
fn add_products<S: Simd, const N: usize>(
    simd: S,
    weights: [f32; BLOCK],
    values: &Lanes,
    group: usize,
    sums: &mut Block<S, N>,
) {
    for row in 0..BLOCK {
        for column in 0..N {
            sums[row][column] = load(simd, values, N * group + column).mul_add(weights[row], sums[row][column]);
        }
    }
}

#[inline(always)]
fn forward_with<S: Simd, const N: usize>(simd: S, layer: &Layer, inputs: &[Lanes], outputs: &mut [Lanes]) {
    for group in 0..TILE / (N * S::f32s::LEN) {
        for (block, outputs) in outputs.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let rows: [&[f32]; BLOCK] = std::array::from_fn(|row| &layer.row(BLOCK * block + row)[..=inputs.len()]);
            let mut sums = [[S::f32s::splat(simd, 0.0); N]; BLOCK];
            for (sums, row) in sums.iter_mut().zip(rows) {
                *sums = [S::f32s::splat(simd, row[inputs.len()]); N];
            }
            for (i, input) in inputs.iter().enumerate() {
                add_products(simd, [rows[0][i], rows[1][i], rows[2][i], rows[3][i]], input, group, &mut sums);
            }
            for row in 0..BLOCK {
                for column in 0..N {
                    store::<S>(&mut outputs[row], N * group + column, sums[row][column].max(0.0));
                }
            }
        }
    }
}

#[inline(always)]
fn backward_with<S: Simd, const N: usize>(simd: S, layer: &Layer, by_sums: &[Lanes], by_inputs: &mut [Lanes]) {
    for group in 0..TILE / (N * S::f32s::LEN) {
        for (block, by_inputs) in by_inputs.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let mut sums = [[S::f32s::splat(simd, 0.0); N]; BLOCK];
            for (unit, by_sum) in by_sums.iter().enumerate() {
                add_products(simd, layer.row(unit).as_chunks().0[block], by_sum, group, &mut sums);
            }
            for row in 0..BLOCK {
                for column in 0..N {
                    store::<S>(&mut by_inputs[row], N * group + column, sums[row][column]);
                }
            }
        }
    }
}

#[inline(always)]
fn add_gradient_with<S: Simd, const N: usize>(simd: S, inputs: &[Lanes], by_sums: &[Lanes], gradient: &mut Layer) {
    let vectors = TILE / S::f32s::LEN;
    for (block, by_sums) in by_sums.as_chunks::<BLOCK>().0.iter().enumerate() {
        for (group, inputs) in inputs.as_chunks::<N>().0.iter().enumerate() {
            let mut sums = [[S::f32s::splat(simd, 0.0); N]; BLOCK];
            for vector in 0..vectors {
                for row in 0..BLOCK {
                    let slope = load(simd, &by_sums[row], vector);
                    for column in 0..N {
                        sums[row][column] = load(simd, &inputs[column], vector).mul_add(slope, sums[row][column]);
                    }
                }
            }
            for row in 0..BLOCK {
                let by_weights = &mut gradient.row_mut(BLOCK * block + row).as_chunks_mut::<N>().0[group];
                for column in 0..N {
                    by_weights[column] += sums[row][column].reduce_sum();
                }
            }
        }
        for (row, by_sum) in by_sums.iter().enumerate() {
            let mut total = S::f32s::splat(simd, 0.0);
            for vector in 0..vectors {
                total += load(simd, by_sum, vector);
            }
            gradient.row_mut(BLOCK * block + row)[inputs.len()] += total.reduce_sum();
        }
    }
}
