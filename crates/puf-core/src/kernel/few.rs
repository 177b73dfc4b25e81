//! The delays of a few challenges of a tile, which is quicker than a [`Form`](super::Form) on all of them.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::{Packed, Tile};

/// The challenges whose sums are added up together.
const BATCH: usize = 8;

/// Up to this many challenges are quicker to work out in this way.
const MOST_CHALLENGES: usize = 3 * BATCH;

/// A weighted sum of all of a tile's features, in `f32`.
#[derive(Debug, Clone)]
pub(crate) struct FewDelays {
    /// The weights of each 32 features.
    slabs: Vec<[[f32; 16]; 2]>,
    bias: f32,
}

impl FewDelays {
    pub fn new(weights: &[f32], bias: f32) -> Self {
        let mut slabs = vec![[[0.0; 16]; 2]; weights.len().div_ceil(32)];
        slabs.as_flattened_mut().as_flattened_mut()[..weights.len()].copy_from_slice(weights);
        Self { slabs, bias: bias + weights.iter().sum::<f32>() }
    }

    /// Shows `visit` batches of challenges that cover the `wanted` ones, with their delays in the first lanes, unless they
    /// are too many. It says whether it did.
    #[inline(always)]
    pub fn for_each<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        wanted: Packed,
        mut visit: impl FnMut(&[u8; BATCH], f32x16<S>),
    ) -> bool {
        let counts = [0, 1, 2, 3].map(
            #[inline(always)]
            |word: usize| wanted[word].count_ones() as usize,
        );
        if counts[0] + counts[1] + counts[2] + counts[3] > MOST_CHALLENGES {
            return false;
        }
        // Each word's challenges are listed in whole batches, needed or not, which spares a mispredicted branch.
        let mut challenges = [0u8; MOST_CHALLENGES + BATCH];
        let mut listed = 0;
        for (word, mut left) in wanted.into_iter().enumerate() {
            let mut first = listed;
            loop {
                for challenge in &mut challenges[first..first + BATCH] {
                    *challenge = (64 * word as u32 + left.trailing_zeros()) as u8;
                    left &= left.wrapping_sub(1);
                }
                first += BATCH;
                if left == 0 {
                    break;
                }
            }
            listed += counts[word];
        }
        // The last batch is filled up with other challenges, whose delays do no harm.
        for batch in &challenges.as_chunks::<BATCH>().0[..listed.div_ceil(BATCH)] {
            visit(batch, self.of_batch(simd, tile, batch));
        }
        true
    }

    /// The delays of a batch, in the first lanes.
    #[inline(always)]
    fn of_batch<S: Simd>(&self, simd: S, tile: &Tile, batch: &[u8; BATCH]) -> f32x16<S> {
        // The weights of the features that are -1.
        let mut sums = [f32x16::splat(simd, 0.0); BATCH];
        for (slab, halves) in self.slabs.iter().enumerate() {
            let [low, high] = [f32x16::load_array_ref(simd, &halves[0]), f32x16::load_array_ref(simd, &halves[1])];
            for (sum, &challenge) in sums.iter_mut().zip(batch) {
                let features = u64::from(tile.slab(slab, challenge.into()));
                *sum = mask32x16::from_bitmask(simd, features).select(*sum + low, *sum);
                *sum = mask32x16::from_bitmask(simd, features >> 16).select(*sum + high, *sum);
            }
        }
        let [a, b, c, d, e, f, g, h] = sums;
        let pairs = halved(halved(halved(a, b), halved(c, d)), halved(halved(e, f), halved(g, h)));
        halved(pairs, pairs).mul_add(-2.0, self.bias)
    }
}

/// The sums of neighbouring lanes: those of `first`, and then those of `second`.
#[inline(always)]
fn halved<S: Simd>(first: f32x16<S>, second: f32x16<S>) -> f32x16<S> {
    let (even, odd) = first.deinterleave(second);
    even + odd
}
