//! The delay kernel that simulation, prediction and learning share. It is public for authors of designs and learners.
//!
//! A delay is a weighted sum of ±1 features, and a gradient is a weighted sum of ±1 samples. Both are a bit matrix
//! times a vector, and both are done by byte shuffles: the 16 possible sums of four terms fill a 16-byte table, and one
//! instruction looks up 16 to 64 nibbles in it. Features are never expanded to floats.
//!
//! - A [`Tile`] holds the features of [`TILE`] challenges, rearranged for the shuffles.
//! - A [`Form`] holds a weighted sum as tables, to a chosen [`Precision`].
//! - A [`Gradient`] gathers the derivative of a loss by the weights of a form.
//! - [`weighted_sums`] is apart from those, for responses that are real values.
//!
//! Every vector here has one width at every SIMD level, so all levels run the same logic on the same layout.

mod few;
mod form;
mod gradient;
mod sums;
mod tile;

use fearless_simd::{f32x16, prelude::*};

pub(crate) use few::FewDelays;
pub use form::{Form, Precision};
pub use gradient::Gradient;
pub use sums::{Sums, weighted_sums};
pub use tile::Tile;

/// The challenges in a tile.
pub const TILE: usize = 256;

/// The `f32x16` vectors in a [`Lanes`].
pub const VECTORS: usize = TILE / 16;

/// One bit for each challenge of a tile.
pub type Packed = [u64; TILE / 64];

/// One value for each challenge of a tile.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(align(64))]
pub struct Lanes<T = f32>(pub [T; TILE]);

impl<T: Copy + Default> Default for Lanes<T> {
    fn default() -> Self {
        Self([T::default(); TILE])
    }
}

impl Lanes {
    /// The values of challenges `16 * vector` and up.
    ///
    /// # Panics
    /// If `vector` is not below [`VECTORS`].
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, vector: usize) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0.as_chunks().0[vector])
    }

    /// The counterpart of [`Self::get`].
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, vector: usize, values: f32x16<S>) {
        values.store_array(&mut self.0.as_chunks_mut().0[vector]);
    }
}

/// Runs an expression with `$simd` bound to the token of the SIMD level in use. Whatever it calls must be
/// `#[inline(always)]` to be compiled for that level.
#[macro_export]
macro_rules! with_simd {
    ($simd:pat => $body:expr) => {
        $crate::fearless_simd::dispatch!($crate::simd::level(), $simd => $body)
    };
}

/// Asks the processor to fetch `values`, which will be needed soon. Tiles that are taken in random order outrun its
/// own guesses.
#[inline]
pub fn prefetch<T>(values: &[T]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fearless_simd::kernel!(
            #[inline(always)]
            fn fetch(sse2: Sse2, address: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address);
            }
        );
        (0..size_of_val(values))
            .step_by(64)
            .for_each(|byte| fetch(sse2, values.as_ptr().cast::<i8>().wrapping_add(byte)));
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = values;
}
