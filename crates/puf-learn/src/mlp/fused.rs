//! An extension of burn-flex: each operation of a layer in one pass.
//!
//! The matrices here are so small that a general product spends as long on packing, biases and activations as on
//! multiplying. These kernels keep a tile of [`ROWS`] by [`VECTORS`] sums in registers and finish it there.

#![expect(clippy::needless_range_loop, reason = "loops over constant ranges unroll, so the sums stay in registers")]

use std::array::from_fn;

use burn_tensor::Tensor;
use puf_core::{
    Challenges,
    fearless_simd::{f32x16, prelude::*, u32x16},
    with_simd,
};

use super::{
    Activation,
    pool::{Matrix, Pool},
};

const ROWS: usize = 4;
const VECTORS: usize = 3;

/// The number of samples in a tensor is a multiple of this, which is a whole tile at every SIMD width.
pub(super) const COLUMNS: usize = 16 * VECTORS;

/// The parity features of `challenges` as ±1: a row for each feature, and columns padded to [`COLUMNS`].
pub(super) fn features(pool: &Pool, challenges: &Challenges) -> Tensor<2> {
    let (parity, columns) = (challenges.parity(), challenges.len().next_multiple_of(COLUMNS));
    let (mut features, mut slab) = (pool.take(parity.bits(), columns), vec![0u32; columns]);
    for (index, rows) in features.values_mut().chunks_mut(32 * columns).enumerate() {
        slab.iter_mut().zip(parity.rows()).for_each(|(bits, row)| *bits = (row[index / 2] >> (index % 2 * 32)) as u32);
        with_simd!(simd => for (bit, row) in rows.chunks_exact_mut(columns).enumerate() {
            for (values, bits) in row.as_chunks_mut::<16>().0.iter_mut().zip(slab.as_chunks::<16>().0) {
                let signs = u32x16::load_array_ref(simd, bits) << (31 - bit as u32) & (1 << 31);
                (signs | 1f32.to_bits()).bitcast::<f32x16<_>>().store_array(values);
            }
        });
    }
    features.into_tensor()
}

pub(super) fn forward(pool: &Pool, weights: &Tensor<2>, inputs: &Tensor<2>, activation: Activation) -> Tensor<2> {
    let (weights, inputs) = (Matrix::of(weights.clone()), Matrix::of(inputs.clone()));
    let mut signals = pool.take(weights.rows, inputs.columns);
    let panels = panels(weights.values(), [weights.rows, weights.columns], [weights.columns, 1]);
    match activation {
        Activation::Relu => with_simd!(simd => product::<_, false, false>(simd, &panels, &inputs, &mut signals)),
        Activation::Tanh => with_simd!(simd => product::<_, false, true>(simd, &panels, &inputs, &mut signals)),
    }
    signals.into_tensor()
}

/// The result takes the place of `inputs`.
pub(super) fn backward(
    weights: &Tensor<2>,
    errors: &Tensor<2>,
    inputs: Tensor<2>,
    activation: Activation,
) -> Tensor<2> {
    let (weights, errors, mut below) = (Matrix::of(weights.clone()), Matrix::of(errors.clone()), Matrix::of(inputs));
    let panels = panels(weights.values(), [below.rows, weights.rows], [1, weights.columns]);
    match activation {
        Activation::Relu => with_simd!(simd => product::<_, true, false>(simd, &panels, &errors, &mut below)),
        Activation::Tanh => with_simd!(simd => product::<_, true, true>(simd, &panels, &errors, &mut below)),
    }
    below.into_tensor()
}

pub(super) fn gradient(pool: &Pool, errors: &Tensor<2>, inputs: &Tensor<2>) -> Tensor<2> {
    let (errors, inputs) = (Matrix::of(errors.clone()), Matrix::of(inputs.clone()));
    let mut gradient = pool.take(errors.rows, inputs.rows + 1);
    with_simd!(simd => dot_products(simd, &errors, &inputs, gradient.values_mut()));
    gradient.into_tensor()
}

/// The errors of the output unit take the place of its `signals`.
pub(super) fn output_errors(signals: Tensor<2>, labels: &[f32]) -> Tensor<2> {
    let mut errors = Matrix::of(signals);
    errors.values_mut().iter_mut().zip(labels).for_each(|(signal, label)| *signal = *signal * label.abs() - label);
    errors.into_tensor()
}

/// The sum takes the place of `sum`.
pub(super) fn add(sum: Tensor<2>, part: &Tensor<2>) -> Tensor<2> {
    let (mut sum, part) = (Matrix::of(sum), Matrix::of(part.clone()));
    sum.values_mut().iter_mut().zip(part.values()).for_each(|(sum, part)| *sum += part);
    sum.into_tensor()
}

/// A strided matrix in panels of [`ROWS`] rows, each stored column by column. The last row fills up the last panel.
fn panels(values: &[f32], [rows, columns]: [usize; 2], [down, across]: [usize; 2]) -> Vec<[f32; ROWS]> {
    let mut panels = Vec::with_capacity(rows.div_ceil(ROWS) * columns);
    for first in (0..rows).step_by(ROWS) {
        if down == 1 && first + ROWS <= rows {
            panels.extend(values[first..].chunks(across).take(columns).filter_map(|column| column.first_chunk()));
        } else {
            let [a, b, c, d] = from_fn(|r| &values[(first + r).min(rows - 1) * down..]);
            panels.extend((0..columns).map(|column| column * across).map(|at| [a[at], b[at], c[at], d[at]]));
        }
    }
    panels
}

/// ```text
/// forward:  out = activation(panels · right + bias), where the bias is the last column of the panels
/// backward: out = (panels · right) * slope of the activation that made out
/// ```
#[inline(always)]
fn product<S: Simd, const BACKWARD: bool, const TANH: bool>(
    simd: S,
    panels: &[[f32; ROWS]],
    right: &Matrix,
    out: &mut Matrix,
) {
    let (lanes, columns, depth, rows) = (S::f32s::LEN, right.columns, right.rows, out.rows);
    let (right, out, zero) = (right.values(), out.values_mut(), S::f32s::splat(simd, 0.0));
    // A strip of `right` is copied, so that it stays in the nearest cache whatever the stride.
    let mut strip = vec![[zero; VECTORS]; depth];
    for column in (0..columns).step_by(VECTORS * lanes) {
        for (vectors, row) in strip.iter_mut().zip(right.chunks_exact(columns)) {
            let row = &row[column..][..VECTORS * lanes];
            for v in 0..VECTORS {
                vectors[v] = load(simd, &row[v * lanes..][..lanes]);
            }
        }
        for (first, panel) in (0..rows).step_by(ROWS).zip(panels.chunks_exact(depth + usize::from(!BACKWARD))) {
            let sums = tile(simd, panel, &strip);
            for r in 0..ROWS {
                if first + r == rows {
                    break;
                }
                let places = &mut out[(first + r) * columns + column..][..VECTORS * lanes];
                for v in 0..VECTORS {
                    let (place, sum) = (&mut places[v * lanes..][..lanes], sums[r][v]);
                    let signal = load(simd, place);
                    let value = match (BACKWARD, TANH) {
                        (false, false) => sum.max(zero),
                        (false, true) => tanh(simd, sum),
                        (true, false) => signal.simd_gt(zero).select(sum, zero),
                        (true, true) => sum - sum * signal * signal,
                    };
                    value.store_slice(place);
                }
            }
        }
    }
}

/// `panel · strip`, plus the column of `panel` that is left over, if any. The loop needs all 16 registers of AVX2, and
/// would spill if it shared a function with anything else.
#[inline(never)]
fn tile<S: Simd>(simd: S, panel: &[[f32; ROWS]], strip: &[[S::f32s; VECTORS]]) -> [[S::f32s; VECTORS]; ROWS] {
    simd.vectorize(
        #[inline(always)]
        || {
            let biases = panel.get(strip.len()).unwrap_or(&[0.0; ROWS]);
            let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
            for r in 0..ROWS {
                sums[r] = [S::f32s::splat(simd, biases[r]); VECTORS];
            }
            for (k, &vectors) in strip.iter().enumerate() {
                for r in 0..ROWS {
                    // The bounds check stops the compiler from loading weights early, which would spill a sum.
                    let weight = panel.as_flattened()[ROWS * k + r];
                    for v in 0..VECTORS {
                        sums[r][v] = vectors[v].mul_add(weight, sums[r][v]);
                    }
                }
            }
            sums
        },
    )
}

/// As `from_slice`, which takes a detour through the stack when debug assertions are on.
#[inline(always)]
#[expect(clippy::manual_memcpy, reason = "a copy is what gets checked")]
fn load<S: Simd>(simd: S, values: &[f32]) -> S::f32s {
    let mut vector = S::f32s::splat(simd, 0.0);
    for lane in 0..S::f32s::LEN {
        vector.as_mut_slice()[lane] = values[lane];
    }
    vector
}

/// The [9/8] Padé approximant, up to where it meets 1. It is off by less than 1e-5.
#[inline(always)]
fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let x = x.max(-6.2).min(6.2);
    let (square, mut odd, mut even) = (x * x, S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 45.0));
    for (a, b) in [(990.0, 13_860.0), (135_135.0, 945_945.0), (4_729_725.0, 16_216_200.0), (34_459_425.0, 34_459_425.0)]
    {
        (odd, even) = (odd.mul_add(square, a), even.mul_add(square, b));
    }
    x * odd / even
}

/// `out = errors · [inputs; ones]ᵀ`. Tiles that overhang repeat the last row, and their extra sums are dropped.
#[inline(always)]
fn dot_products<S: Simd>(simd: S, errors: &Matrix, inputs: &Matrix, out: &mut [f32]) {
    let (lanes, columns, width) = (S::f32s::LEN, inputs.columns, inputs.rows + 1);
    let (zero, ones) = (S::f32s::splat(simd, 0.0), vec![1.0; columns]);
    let (units, errors) = (errors.rows, errors.values());
    let inputs: Vec<&[f32]> = inputs.values().chunks_exact(columns).chain([&ones[..]; VECTORS]).collect();
    for first in (0..units).step_by(ROWS) {
        let starts: [usize; ROWS] = from_fn(|r| (first + r).min(units - 1) * columns);
        for (tile, inputs) in inputs.as_chunks::<VECTORS>().0.iter().enumerate() {
            let mut sums = [[zero; VECTORS]; ROWS];
            // Rows whose length is plainly the same share one bounds check.
            let (mut left, mut right) = ([errors; ROWS], *inputs);
            for r in 0..ROWS {
                left[r] = &errors[starts[r]..][..columns];
            }
            for v in 0..VECTORS {
                right[v] = &inputs[v][..columns];
            }
            let mut at = 0;
            while at + lanes <= columns {
                let mut vectors = [zero; VECTORS];
                for v in 0..VECTORS {
                    vectors[v] = load(simd, &right[v][at..at + lanes]);
                }
                for r in 0..ROWS {
                    let error = load(simd, &left[r][at..at + lanes]);
                    for v in 0..VECTORS {
                        sums[r][v] = vectors[v].mul_add(error, sums[r][v]);
                    }
                }
                at += lanes;
            }
            for r in 0..ROWS {
                for v in 0..VECTORS {
                    if first + r < units && tile * VECTORS + v < width {
                        out[(first + r) * width + tile * VECTORS + v] = sums[r][v].reduce_sum();
                    }
                }
            }
        }
    }
}
