//! Cholesky's method in blocks, so that nearly all of its work is products of matrices and it can stop between them.
//!
//! ```text
//! A = UᵀU, with U upper triangular. For each block of rows:
//!     subtract what the rows above account for
//!     factorise the square on the diagonal, and invert the factor
//!     multiply the rest of the rows by the transposed inverse
//! ```

use std::ops::Range;

use puf_core::{
    ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, linalg::general_mat_mul, s},
    with_simd,
};

use super::values::IsOver;
use crate::{Error, Result};

/// The fewest and the most rows of a block. Fewer make the products slower, and more leave too much work to the plain loops.
const BLOCK: (usize, usize) = (16, 128);

/// With this many blocks, the plain loops have about 1% of the operations.
const BLOCKS: usize = 16;

fn blocks(size: usize) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator {
    let rows = (size / BLOCKS).next_multiple_of(BLOCK.0).clamp(BLOCK.0, BLOCK.1);
    (0..size).step_by(rows).map(move |first| first..size.min(first + rows))
}

/// Solves `A · X = right`, given the upper triangle of a positive definite `A`. It gives `None` if it is interrupted.
pub(super) fn solve(
    mut matrix: Array2<f64>,
    mut right: Array2<f64>,
    is_over: IsOver<'_>,
) -> Result<Option<Array2<f64>>> {
    let mut inverses = Vec::new();
    for Range { start, end } in blocks(matrix.nrows()) {
        if is_over() {
            return Ok(None);
        }
        let (above, mut rows) = matrix.slice_mut(s![..end, start..]).split_at(Axis(0), start);
        let over_diagonal = above.slice(s![.., ..end - start]).reversed_axes();
        general_mat_mul(-1.0, &over_diagonal, &above, 1.0, &mut rows);
        let inverse = inverse_factor(rows.slice(s![.., ..end - start]))?;
        let rest = rows.slice_mut(s![.., end - start..]);
        multiply(inverse.t(), rest);
        // The same two steps solve Uᵀ·Y = right.
        let (solved, mut own) = right.slice_mut(s![..end, ..]).split_at(Axis(0), start);
        general_mat_mul(-1.0, &over_diagonal, &solved, 1.0, &mut own);
        multiply(inverse.t(), own);
        inverses.push(inverse);
    }
    // U·X = Y, from the bottom up.
    for (Range { start, end }, inverse) in blocks(matrix.nrows()).zip(&inverses).rev() {
        if is_over() {
            return Ok(None);
        }
        let (mut own, solved) = right.slice_mut(s![start.., ..]).split_at(Axis(0), end - start);
        general_mat_mul(-1.0, &matrix.slice(s![start..end, end..]), &solved, 1.0, &mut own);
        multiply(inverse.view(), own);
    }
    Ok(Some(right))
}

/// Replaces `rows` by `factor · rows`.
fn multiply(factor: ArrayView2<'_, f64>, mut rows: ArrayViewMut2<'_, f64>) {
    let product = factor.dot(&rows);
    rows.assign(&product);
}

/// `U⁻¹` for a small `A = UᵀU`. The row operations that turn `A` into `U` turn the identity into `U⁻ᵀ`.
fn inverse_factor(square: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    let size = square.nrows();
    let mut both = vec![0.0; 2 * size * size];
    for (index, (row, own)) in both.chunks_exact_mut(2 * size).zip(square.rows()).enumerate() {
        row.iter_mut().zip(own).for_each(|(entry, &value)| *entry = value);
        row[size + index] = 1.0;
    }
    for pivot in 0..size {
        let (row, below) = both[2 * size * pivot..].split_at_mut(2 * size);
        let row = &mut row[pivot..=size + pivot];
        let scale = row[0].sqrt().recip();
        if !scale.is_finite() {
            return Err(Error::Backend("the equations have no stable solution".into()));
        }
        with_simd!(_ => {
            row.iter_mut().for_each(|entry| *entry *= scale);
            for (other, factor) in below.chunks_exact_mut(2 * size).zip(&row[1..]) {
                other[pivot..].iter_mut().zip(&*row).for_each(|(entry, value)| *entry -= factor * value);
            }
        });
    }
    Ok(Array2::from_shape_fn((size, size), |(row, column)| both[2 * size * column + size + row]))
}

#[cfg(test)]
mod tests {
    use puf_core::seed;
    use rand::Rng;

    use super::*;

    #[test]
    fn it_finds_the_solution_that_made_the_right_side() {
        let mut rng = seed::rng(1, &[]);
        for size in [1, 5, BLOCK.0, 2 * BLOCK.0 + 7, 300] {
            let mut random =
                |shape: (usize, usize)| Array2::from_shape_simple_fn(shape, || rng.random_range(-1.0..1.0));
            let (samples, solution) = (random((2 * size, size)), random((size, 3)));
            let matrix = samples.t().dot(&samples);
            let upper = Array2::from_shape_fn(matrix.dim(), |(i, j)| if i <= j { matrix[[i, j]] } else { 0.0 });
            let found = solve(upper, matrix.dot(&solution), &|| false).unwrap().unwrap();
            assert!((found - solution).iter().all(|error| error.abs() < 1e-9), "{size}");
        }
    }
}
