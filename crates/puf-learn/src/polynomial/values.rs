//! The product of the matrix of terms, which is never stored, with coefficients or with responses.

use puf_core::{
    Challenges,
    fearless_simd::{f64x8, prelude::*},
    kernel::weighted_sums,
    with_simd,
};
use rayon::prelude::*;

use super::basis::{Basis, Group};

/// The challenges in a tile. A running sum for each fills eight AVX2 registers.
const ROWS: usize = 32;

/// The most challenges that a thread takes at a time.
const TASK: usize = 1 << 12;

/// The products of a coefficient and a term between two looks at the clock: some tens of milliseconds on one thread.
const CHECK_PRODUCTS: usize = 1 << 28;

/// Tells whether the work must end. Once it holds, it holds for good.
pub(super) type IsOver<'a> = &'a (dyn Fn() -> bool + Sync);

/// The challenges, in whole tiles, that take about [`CHECK_PRODUCTS`].
fn rows_between_checks(basis: &Basis, columns: usize) -> usize {
    (CHECK_PRODUCTS / basis.len() / columns.max(1)).max(1).next_multiple_of(ROWS)
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([[f64; 8]; ROWS / 8]);

impl Lanes {
    const ONE: Self = Self([[1.0; 8]; ROWS / 8]);

    #[inline(always)]
    fn get<S: Simd>(&self, simd: S, vector: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0[vector])
    }

    #[inline(always)]
    fn times(mut self, other: &Self) -> Self {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(own, other)| *own *= other);
        self
    }
}

/// Sets `signs` to the ±1 value of each bit of up to [`ROWS`] challenges.
#[inline(always)]
fn expand(rows: &[u64], signs: &mut [Lanes]) {
    let width = signs.len().div_ceil(64);
    for (word, signs) in signs.chunks_mut(64).enumerate() {
        let mut words = [0; ROWS];
        words.iter_mut().zip(rows.chunks_exact(width)).for_each(|(own, row)| *own = row[word]);
        for (bit, signs) in signs.iter_mut().enumerate() {
            for (sign, word) in signs.0.as_flattened_mut().iter_mut().zip(&words) {
                *sign = f64::from_bits(1f64.to_bits() | word >> bit << 63);
            }
        }
    }
}

/// Brings `products` up to date with `group`, and gives its common product times `products[0]`.
#[inline(always)]
fn common<'a>(group: &Group, signs: &[Lanes], products: &'a mut [Lanes]) -> &'a Lanes {
    if group.depth > 0 {
        products[group.depth] = products[group.depth - 1].times(&signs[group.from - 1]);
    }
    &products[group.depth]
}

/// The value of each of some polynomials on each challenge. If `is_over` holds afterwards, some may be missing.
pub(super) fn evaluate(
    basis: &Basis,
    polynomials: &[impl AsRef<[f64]> + Sync],
    challenges: &Challenges,
    is_over: IsOver<'_>,
) -> Vec<Vec<f64>> {
    if basis.degree == 1 {
        let fours = polynomials.par_chunks(4).filter(|_| !is_over());
        return fours.flat_map_iter(|four| evaluate_linear(four, challenges)).collect();
    }
    let (groups, width) = (basis.groups(), challenges.width());
    let share = challenges.len().div_ceil(rayon::current_num_threads()).max(1).next_multiple_of(ROWS);
    let task = rows_between_checks(basis, polynomials.len()).min(share).min(TASK);
    let mut columns: Vec<_> = polynomials.iter().map(|_| vec![0.0; challenges.len()]).collect();
    let mut tasks: Vec<_> = challenges.words().chunks(task * width).map(|rows| (rows, Vec::new())).collect();
    for column in &mut columns {
        tasks.iter_mut().zip(column.chunks_mut(task)).for_each(|((_, outs), out)| outs.push(out));
    }
    tasks.into_par_iter().filter(|_| !is_over()).for_each(|(rows, mut outs)| {
        let (mut signs, mut products) = (vec![Lanes::ONE; basis.bits], vec![Lanes::ONE; basis.degree]);
        with_simd!(simd => for (tile, rows) in rows.chunks(ROWS * width).enumerate() {
            expand(rows, &mut signs);
            for (out, coefficients) in outs.iter_mut().zip(polynomials) {
                let values = evaluate_tile(simd, &groups, coefficients.as_ref(), &signs, &mut products);
                out[ROWS * tile..].iter_mut().zip(values.0.as_flattened()).for_each(|(out, value)| *out = *value);
            }
        })
    });
    columns
}

/// With no products to take, tables are several times quicker. They serve up to four polynomials at once.
fn evaluate_linear(polynomials: &[impl AsRef<[f64]>], challenges: &Challenges) -> Vec<Vec<f64>> {
    let term =
        |term: usize| -> [f64; 4] { std::array::from_fn(|i| polynomials.get(i).map_or(0.0, |all| all.as_ref()[term])) };
    let mut columns: Vec<_> = polynomials.iter().map(|_| Vec::with_capacity(challenges.len())).collect();
    weighted_sums(
        challenges,
        term(0),
        |bit| term(bit + 1),
        #[inline(always)]
        |sums| {
            for (i, column) in columns.iter_mut().take(4).enumerate() {
                column.extend(sums.iter().map(|sums| sums[i]));
            }
        },
    );
    columns
}

#[inline(always)]
fn evaluate_tile<S: Simd>(
    simd: S,
    groups: &[Group],
    coefficients: &[f64],
    signs: &[Lanes],
    products: &mut [Lanes],
) -> Lanes {
    let mut totals = Lanes([[coefficients[0]; 8]; ROWS / 8]);
    for group in groups {
        let mut sums = [f64x8::splat(simd, 0.0); ROWS / 8];
        for (&coefficient, signs) in coefficients[group.terms.clone()].iter().zip(&signs[group.from..]) {
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum = signs.get(simd, vector).mul_add(coefficient, *sum);
            }
        }
        let product = common(group, signs, products);
        for (vector, sum) in sums.into_iter().enumerate() {
            sum.mul_add(product.get(simd, vector), totals.get(simd, vector)).store_array(&mut totals.0[vector]);
        }
    }
    totals
}

/// For each column of responses and each term, the sum of response times term. It also gives the number of challenges
/// that the sums are over: all of them, unless `is_over` ends the work after the first few.
pub(super) fn project(
    basis: &Basis,
    columns: &[Vec<f64>],
    challenges: &Challenges,
    is_over: IsOver<'_>,
) -> (Vec<Vec<f64>>, usize) {
    let groups = basis.groups();
    let mut sums: Vec<_> = columns.iter().map(|_| vec![0.0; basis.len()]).collect();
    let mut done = 0;
    while done < challenges.len() && (done == 0 || !is_over()) {
        let block = challenges.slice(done..done + rows_between_checks(basis, columns.len()));
        // Threads share out the columns, so each sum is added up in one order however many there are.
        sums.par_chunks_mut(8).zip(columns.par_chunks(8)).for_each(|(sums, columns)| {
            let (mut signs, mut products) = (vec![Lanes::ONE; basis.bits], vec![Lanes::ONE; basis.degree]);
            with_simd!(simd => for (tile, rows) in block.words().chunks(ROWS * block.width()).enumerate() {
                expand(rows, &mut signs);
                let first = done + ROWS * tile;
                for (sums, column) in sums.iter_mut().zip(columns) {
                    let responses = &column[first..column.len().min(first + ROWS)];
                    products[0] = Lanes([[0.0; 8]; ROWS / 8]);
                    products[0].0.as_flattened_mut()[..responses.len()].copy_from_slice(responses);
                    project_tile(simd, &groups, &signs, &mut products, sums);
                }
            });
        });
        done += block.len();
    }
    (sums, done)
}

/// The same two products for one polynomial of degree 1, whose coefficients are the constant and then one for each bit.
#[cfg(feature = "linfa")]
pub(crate) struct Linear<'a> {
    basis: Basis,
    challenges: &'a Challenges,
}

#[cfg(feature = "linfa")]
impl<'a> Linear<'a> {
    pub fn new(challenges: &'a Challenges) -> crate::Result<Self> {
        Ok(Self { basis: Basis::new(challenges.bits(), 1)?, challenges })
    }

    pub fn values(&self, coefficients: &[f64]) -> Vec<f64> {
        evaluate_linear(&[coefficients], self.challenges).swap_remove(0)
    }

    pub fn sums(&self, responses: Vec<f64>) -> Vec<f64> {
        project(&self.basis, &[responses], self.challenges, &|| false).0.swap_remove(0)
    }
}

#[inline(always)]
fn project_tile<S: Simd>(simd: S, groups: &[Group], signs: &[Lanes], products: &mut [Lanes], sums: &mut [f64]) {
    sums[0] += products[0].0.as_flattened().iter().sum::<f64>();
    for group in groups {
        let product = common(group, signs, products);
        let [a, b, c, d] = [product.get(simd, 0), product.get(simd, 1), product.get(simd, 2), product.get(simd, 3)];
        for (sum, signs) in sums[group.terms.clone()].iter_mut().zip(&signs[group.from..]) {
            let half = b.mul_add(signs.get(simd, 1), a * signs.get(simd, 0));
            *sum += d.mul_add(signs.get(simd, 3), c.mul_add(signs.get(simd, 2), half)).reduce_sum();
        }
    }
}
