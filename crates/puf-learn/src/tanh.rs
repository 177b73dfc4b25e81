//! The hyperbolic tangent of a vector.

use puf_core::fearless_simd::{f32x16, prelude::*};

/// Where the fraction below reaches 1. Beyond it, the fraction would overshoot.
const SATURATION: f32 = 4.97;

/// Lambert's continued fraction, cut after seven terms, which is within 1e-4.
#[inline(always)]
pub(crate) fn tanh<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-SATURATION).min(SATURATION);
    let square = x * x;
    let above = (square + 378.0).mul_add(square, 17_325.0).mul_add(square, 135_135.0);
    let below = square.mul_add(28.0, 3150.0).mul_add(square, 62_370.0).mul_add(square, 135_135.0);
    x * above / below
}
