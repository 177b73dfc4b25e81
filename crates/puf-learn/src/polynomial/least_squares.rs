//! The coefficients that minimise the squared error.

use puf_core::{Challenges, ndarray::Array2, with_simd};

use super::{
    basis::Basis,
    cholesky, spectrum,
    values::{IsOver, evaluate, project},
};
use crate::Result;

/// The most equations that are stored and factorised, which then take 72 MB.
const MAX_DIRECT: usize = 3000;

/// Added to the unit diagonal of the equations. Where the challenges leave coefficients open, it picks the
/// smallest.
const RIDGE: f64 = 1e-9;

/// An iterative fit ends once its gradient has fallen to this share of the first, or after so many steps.
const TOLERANCE: f64 = 1e-6;
const MAX_STEPS: usize = 500;

type Columns = Vec<Vec<f64>>;

/// The coefficients for each column, and the rows that were processed, passes included.
pub(super) fn solve(
    basis: &Basis,
    challenges: &Challenges,
    columns: &[puf_core::RealColumn],
    is_over: &(dyn Fn(u64) -> bool + Sync),
) -> Result<(Columns, u64)> {
    // The residuals and their changes, and four sets of coefficients.
    puf_core::memory::check_room::<f64>(columns.len().saturating_mul(2 * challenges.len() + 4 * basis.len()))?;
    // An offset is taken out and put back, so that neither the ridge nor the tolerance scales with it.
    let means: Vec<f64> = columns.iter().map(|column| column.iter().sum::<f64>() / column.len() as f64).collect();
    let centred: Columns =
        columns.iter().zip(&means).map(|(column, mean)| column.iter().map(|y| y - mean).collect()).collect();
    let (mut coefficients, samples) = solve_centred(basis, challenges, centred, is_over)?;
    coefficients.iter_mut().zip(means).for_each(|(coefficients, mean)| coefficients[0] += mean);
    Ok((coefficients, samples))
}

fn solve_centred(
    basis: &Basis,
    challenges: &Challenges,
    columns: Columns,
    is_over: &(dyn Fn(u64) -> bool + Sync),
) -> Result<(Columns, u64)> {
    let is_interrupted = &|| is_over(0);
    let (sums, counted) = project(basis, &columns, challenges, is_interrupted);
    let solved = if counted < challenges.len() {
        None
    } else if !is_direct_quicker(basis.len() as f64, counted as f64, columns.len() as f64) {
        iterative(basis, challenges, columns, sums.clone(), is_over)
    } else if counted < basis.len() {
        by_challenges(basis, challenges, &columns, is_interrupted)?.map(|solved| (solved, counted as u64))
    } else {
        by_terms(basis, challenges, &sums, is_interrupted)?.map(|solved| (solved, counted as u64))
    };
    // The terms of random challenges are nearly orthogonal, so the sums alone are a fair model for a fit that is cut
    // short. Each term adds noise, and this divisor shrinks the model by as much as that calls for.
    Ok(solved.unwrap_or_else(|| (divided(sums, counted + basis.len()), counted as u64)))
}

/// A factorisation serves all columns at once, but a few steps cost less unless challenges and terms are about as many.
fn is_direct_quicker(terms: f64, rows: f64, columns: f64) -> bool {
    let steps = 2.0 * TOLERANCE.ln() / (terms / rows).min(rows / terms).min(0.95).ln() + 1.0;
    let size = terms.min(rows);
    let direct_work = size * size * (size / 12.0 + if rows < terms { 0.0 } else { rows / 64.0 });
    size <= MAX_DIRECT as f64 && direct_work <= 2.0 * steps * terms * rows * columns
}

fn divided(mut columns: Columns, divisor: usize) -> Columns {
    columns.iter_mut().flatten().for_each(|value| *value /= divisor as f64);
    columns
}

/// The product of two terms is the term of the variables that just one of them has. So the matrix of the normal
/// equations is made of the means of the terms of twice the degree, which bit counts give.
///
/// Like the other solvers, it gives `None` if it is interrupted before it has a solution.
fn by_terms(basis: &Basis, challenges: &Challenges, sums: &Columns, is_over: IsOver<'_>) -> Result<Option<Columns>> {
    let doubled = Basis::new(basis.bits, 2 * basis.degree)?;
    let (means, rows) = spectrum::means(&doubled, challenges, None, is_over);
    if is_over() {
        return Ok(None);
    }
    let (terms, mut product): (Vec<_>, _) = (basis.terms().collect(), Vec::new());
    let mut matrix = Array2::zeros((terms.len(), terms.len()));
    for (j, a) in terms.iter().enumerate() {
        for (entry, b) in matrix.row_mut(j).iter_mut().zip(&terms).skip(j) {
            multiply(a, b, &mut product);
            *entry = means[doubled.index(&product)];
        }
    }
    solve_by_cholesky(matrix, &divided(sums.clone(), rows), is_over)
}

/// With fewer challenges than terms, the smallest solution is a weighted sum of the challenges' own terms. The equations
/// for those weights hold the mean product of two challenges' terms, which depends on their distance alone.
fn by_challenges(
    basis: &Basis,
    challenges: &Challenges,
    columns: &Columns,
    is_over: IsOver<'_>,
) -> Result<Option<Columns>> {
    let at_distance = |distance: usize| {
        // The coefficients of the product of 1 + z over the equal bits and 1 - z over the others.
        let mut by_degree = vec![0.0; basis.degree + 1];
        by_degree[0] = 1.0;
        for sign in (0..basis.bits).map(|bit| if bit < distance { -1.0 } else { 1.0 }) {
            (1..=basis.degree).rev().for_each(|degree| by_degree[degree] += sign * by_degree[degree - 1]);
        }
        by_degree.iter().sum::<f64>() / basis.len() as f64
    };
    let (means, mut matrix) =
        (Vec::from_iter((0..=basis.bits).map(at_distance)), Array2::zeros((challenges.len(), challenges.len())));
    let (words, width) = (challenges.words(), challenges.width());
    with_simd!(_ => for (j, a) in challenges.rows().enumerate() {
        for (i, b) in (j..).zip(words[j * width..].chunks_exact(width)) {
            let mut distance = 0;
            for (a, b) in a.iter().zip(b) {
                distance += (a ^ b).count_ones() as usize;
            }
            matrix[[j, i]] = means[distance];
        }
    });
    let Some(weights) = solve_by_cholesky(matrix, columns, is_over)? else { return Ok(None) };
    let (sums, counted) = project(basis, &weights, challenges, is_over);
    Ok((counted == challenges.len()).then(|| divided(sums, basis.len())))
}

/// Solves for each column, given the upper triangle of a matrix with a unit diagonal.
fn solve_by_cholesky(mut matrix: Array2<f64>, columns: &Columns, is_over: IsOver<'_>) -> Result<Option<Columns>> {
    matrix.diag_mut().mapv_inplace(|one| one + RIDGE);
    let right = Array2::from_shape_fn((matrix.nrows(), columns.len()), |(row, column)| columns[column][row]);
    let solution = cholesky::solve(matrix, right, is_over)?;
    Ok(solution.map(|solution| solution.columns().into_iter().map(|column| column.to_vec()).collect()))
}

/// The rising variables that just one of two terms has.
#[inline]
fn multiply(mut a: &[usize], mut b: &[usize], product: &mut Vec<usize>) {
    product.clear();
    while let (Some(&x), Some(&y)) = (a.first(), b.first()) {
        product.extend((x != y).then_some(x.min(y)));
        (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
    }
    product.extend(a.iter().chain(b));
}

/// Conjugate gradients on the normal equations (CGLS), for all columns in step. The terms of random challenges are
/// nearly orthogonal, so each step multiplies the error by about the root of terms over challenges. The first
/// `directions` are the sums of response times term.
fn iterative(
    basis: &Basis,
    challenges: &Challenges,
    mut residuals: Columns,
    mut directions: Columns,
    is_over: &(dyn Fn(u64) -> bool + Sync),
) -> Option<(Columns, u64)> {
    let is_interrupted = &|| is_over(0);
    let square = |values: &Vec<f64>| values.iter().map(|value| value * value).sum::<f64>();
    let mut slopes: Vec<f64> = directions.iter().map(square).collect();
    let goals: Vec<f64> = slopes.iter().map(|slope| slope * TOLERANCE * TOLERANCE).collect();
    let (mut solutions, mut samples) = (vec![vec![0.0; basis.len()]; residuals.len()], 0);
    for _ in 0..MAX_STEPS {
        let changes = evaluate(basis, &directions, challenges, is_interrupted);
        if is_interrupted() {
            break;
        }
        for (c, change) in changes.iter().enumerate() {
            let length = if slopes[c] > goals[c] { slopes[c] / square(change) } else { 0.0 };
            solutions[c].iter_mut().zip(&directions[c]).for_each(|(value, step)| *value += length * step);
            residuals[c].iter_mut().zip(change).for_each(|(value, step)| *value -= length * step);
        }
        for (c, gradient) in project(basis, &residuals, challenges, is_interrupted).0.iter().enumerate() {
            let before = std::mem::replace(&mut slopes[c], square(gradient));
            let kept = if before > 0.0 { slopes[c] / before } else { 0.0 };
            directions[c].iter_mut().zip(gradient).for_each(|(value, slope)| *value = slope + kept * *value);
        }
        samples += challenges.len() as u64;
        if slopes.iter().zip(&goals).all(|(slope, goal)| slope <= goal) || is_over(samples) {
            break;
        }
    }
    (samples > 0).then_some((solutions, samples))
}
