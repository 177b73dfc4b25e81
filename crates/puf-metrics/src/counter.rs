//! Bit-sliced counting across devices.
//!
//! A count is kept for each challenge, with its binary digits spread over *planes*: bit `j` of plane `p` is digit `p`
//! of the count of challenge `j`. One logic instruction then works on hundreds of counts.
//!
//! ```text
//! for each tile of challenges, small enough for its planes to stay in the cache:
//!     for each group of 8 devices:
//!         7 full adders fold the 8 columns into planes 0 to 2, and leave a carry
//!         half adders ripple the carry through the higher planes
//! ```

use fearless_simd::{Simd, dispatch, prelude::*, u64x8};
use puf_core::simd;

/// The words of one plane of a tile.
pub(crate) const TILE: usize = 512;
pub(crate) type Plane = [u64; TILE];

/// Calls `visit` with the planes of each tile in turn. Words past the end of the columns count nothing.
#[inline(always)]
fn for_each_tile<S: Simd>(simd: S, columns: &[&[u64]], mut visit: impl FnMut(&[Plane])) {
    let words = columns[0].len();
    let mut planes = vec![[0; TILE]; (columns.len().ilog2() as usize + 1).max(3)];
    let mut padded = vec![[0; TILE]; 8];
    for start in (0..words).step_by(TILE) {
        planes.fill([0; TILE]);
        for group in columns.chunks(8) {
            if words - start < TILE {
                for (padded, column) in padded.iter_mut().zip(group) {
                    padded[..words - start].copy_from_slice(&column[start..]);
                }
            }
            let tile = |i: usize| {
                group.get(i).map_or(&[0; TILE], |column| column[start..].first_chunk().unwrap_or(&padded[i]))
            };
            add_eight(simd, std::array::from_fn(tile), &mut planes);
        }
        visit(&planes);
    }
}

#[inline(always)]
fn add_eight<S: Simd>(simd: S, inputs: [&Plane; 8], planes: &mut [Plane]) {
    let (low, high) = planes.split_at_mut(3);
    for at in (0..TILE).step_by(8) {
        let (mut ones, mut twos, mut fours) =
            (load(simd, &low[0], at), load(simd, &low[1], at), load(simd, &low[2], at));
        let (a, b) = (
            add(&mut ones, load(simd, inputs[0], at), load(simd, inputs[1], at)),
            add(&mut ones, load(simd, inputs[2], at), load(simd, inputs[3], at)),
        );
        let first = add(&mut twos, a, b);
        let (a, b) = (
            add(&mut ones, load(simd, inputs[4], at), load(simd, inputs[5], at)),
            add(&mut ones, load(simd, inputs[6], at), load(simd, inputs[7], at)),
        );
        let mut carry = add(&mut fours, first, add(&mut twos, a, b));
        ones.store_slice(&mut low[0][at..at + 8]);
        twos.store_slice(&mut low[1][at..at + 8]);
        fours.store_slice(&mut low[2][at..at + 8]);
        for plane in &mut *high {
            let digit = load(simd, plane, at);
            (digit ^ carry).store_slice(&mut plane[at..at + 8]);
            carry &= digit;
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, plane: &Plane, at: usize) -> u64x8<S> {
    u64x8::from_slice(simd, &plane[at..at + 8])
}

/// A full adder: adds `a` and `b` to `sum`, and returns the carry.
#[inline(always)]
fn add<S: Simd>(sum: &mut u64x8<S>, a: u64x8<S>, b: u64x8<S>) -> u64x8<S> {
    let odd = a ^ b;
    let carry = a & b | odd & *sum;
    *sum ^= odd;
    carry
}

/// The compiler vectorises this for the level that it is inlined into.
#[inline(always)]
fn count_ones(a: &[u64], b: &[u64], combine: impl Fn(u64, u64) -> u64) -> u64 {
    let mut ones = 0;
    for (&a, &b) in a.iter().zip(b) {
        ones += u64::from(combine(a, b).count_ones());
    }
    ones
}

/// The bits in which two columns differ.
pub(crate) fn distance(a: &[u64], b: &[u64]) -> u64 {
    dispatch!(simd::level(), _simd => count_ones(a, b, |a, b| a ^ b))
}

/// The bits that are set in a column.
pub(crate) fn ones(column: &[u64]) -> u64 {
    dispatch!(simd::level(), _simd => count_ones(column, column, |word, _| word))
}

/// The sum of [`distance`] over all pairs of the `k` columns, which are equally long.
///
/// A challenge with `c` ones adds `c (k - c)`. The sum of `c²` is a weighted count of the ones in each pair of planes.
pub(crate) fn total_distance(columns: &[&[u64]]) -> u128 {
    let (mut sum, mut squares) = (0u128, 0u128);
    dispatch!(simd::level(), simd => for_each_tile(simd, columns, #[inline(always)] |planes| {
        for (p, plane) in planes.iter().enumerate() {
            for (q, other) in planes[..=p].iter().enumerate() {
                let both = u128::from(count_ones(plane, other, |a, b| a & b));
                squares += both << (p + q + usize::from(p != q));
                sum += if p == q { both << p } else { 0 };
            }
        }
    }));
    columns.len() as u128 * sum - squares
}

/// For each of the first `len` bits, the columns in which it is 1.
pub(crate) fn counts(columns: &[&[u64]], len: usize) -> Vec<u32> {
    let mut counts = Vec::with_capacity(len.next_multiple_of(64 * TILE));
    dispatch!(simd::level(), simd => for_each_tile(simd, columns, #[inline(always)] |planes| {
        append_counts(&planes.iter().map(|plane| &plane[..]).collect::<Vec<_>>(), &mut counts);
    }));
    counts.truncate(len);
    counts
}

/// Appends 64 counts for each word of the equally long `planes`, of which plane `p` holds binary digit `p`.
pub fn append_counts(planes: &[&[u64]], counts: &mut Vec<u32>) {
    let words = planes.first().map_or(0, |plane| plane.len());
    counts.reserve(64 * words);
    dispatch!(simd::level(), _simd => for word in 0..words {
        let mut sums = [[0u32; 32]; 2];
        for plane in planes.iter().rev() {
            for (half, sums) in sums.iter_mut().enumerate() {
                let digits = (plane[word] >> (32 * half)) as u32;
                for (i, sum) in sums.iter_mut().enumerate() {
                    *sum = 2 * *sum + u32::from(digits & 1 << i != 0);
                }
            }
        }
        counts.extend_from_slice(sums.as_flattened());
    });
}
