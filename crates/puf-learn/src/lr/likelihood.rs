//! The expected response of a model, and the slope of its log-likelihood by each delay.
//!
//! A chain with delay `D` answers `t(D)` on average, where `t(x) = 1.5x - 0.5x³` on `[-1, 1]` and ±1 beyond. That is
//! close to the error function that normal noise gives, and costs four instructions. With responses `r = ±1`:
//!
//! ```text
//! XOR:        E = Π t(D_i)
//! Interpose:  E = p · Π t(B_i + A_i) + (1 - p) · Π t(B_i - A_i),   p = (1 + Π t(U_j)) / 2
//! ```
//!
//! `A_i` is the part of a lower delay that the interposed bit negates and `B_i` the rest, so no bit is ever guessed.

use puf_core::{
    fearless_simd::{f32x16, prelude::*},
    kernel::{Lanes, VECTORS},
    with_simd,
};

use crate::tanh::tanh;

/// What is maximised, summed over weighted samples.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Objective {
    /// `log(1 + trust · r · E)`: the likelihood. A trust below 1 keeps mislabelled samples from dominating.
    Log { trust: f32 },
    /// `r · E - shrink · E² / 2`: the same while `E` is small, with the weight of its second term set freely.
    Squared { shrink: f32 },
    /// `log σ(scale · r · Π D)`: the literature's LR for XOR PUFs, whose product is of the delays themselves.
    Sigmoid { scale: f32 },
    /// `r · Σ (1 - D²)²` over the delays within ±1. The chains do not interact, and `E` plays no part.
    Bump,
}

impl Objective {
    /// The slope by `E`, up to a constant.
    #[inline(always)]
    fn slope<S: Simd>(self, label: f32x16<S>, expected: f32x16<S>) -> f32x16<S> {
        match self {
            Self::Log { trust } => label / f32x16::splat(label.simd, trust).copysign(label).mul_add(expected, 1.0),
            Self::Squared { shrink } => (label.abs() * expected).mul_add(-shrink, label),
            Self::Sigmoid { scale } => label - label.abs() * tanh(expected * (0.5 * scale)),
            Self::Bump => label,
        }
    }
}

/// One tile's numbers on their way from delays to slopes.
#[derive(Debug, Clone)]
pub(crate) struct Likelihood {
    upper: usize,
    /// Each form's delay: the upper chains and every `A`, if there is an upper layer, and then every `B` or `D`.
    pub delays: Vec<Lanes>,
    /// The slope by each of those, up to one common factor.
    pub slopes: Vec<Lanes>,
    /// Labels, scaled to lie between -1 and 1.
    pub labels: Lanes,
    /// `E`.
    pub expected: Lanes,
    /// The three products of an Interpose PUF, and then the slopes by them.
    products: [Lanes; 3],
}

impl Likelihood {
    pub fn new(upper: usize, forms: usize) -> Self {
        let (delays, slopes) = (vec![Lanes::default(); forms], vec![Lanes::default(); forms]);
        Self {
            upper,
            delays,
            slopes,
            labels: Lanes::default(),
            expected: Lanes::default(),
            products: Default::default(),
        }
    }

    /// Takes up to a tile of labels. The rest of the tile gets no weight.
    pub fn set_labels(&mut self, labels: &[i8]) {
        with_simd!(_ => for (lane, &label) in self.labels.0.iter_mut().zip(labels) {
            *lane = f32::from(label) * (1.0 / f32::from(crate::FULL_WEIGHT));
        });
        self.labels.0[labels.len()..].fill(0.0);
    }

    /// Fills `expected`, and uses up `delays`.
    pub fn expect(&mut self) {
        with_simd!(simd => self.run::<_, false>(simd, Objective::Squared { shrink: 0.0 }))
    }

    /// Fills `slopes`, and uses up `delays`.
    pub fn differentiate(&mut self, objective: Objective) {
        match objective {
            Objective::Bump => with_simd!(simd => self.bump_slopes(simd)),
            _ => with_simd!(simd => self.run::<_, true>(simd, objective)),
        }
    }

    #[inline(always)]
    fn bump_slopes<S: Simd>(&mut self, simd: S) {
        let (upper, lower) = (self.upper, if self.upper > 0 { (self.delays.len() - self.upper) / 2 } else { 0 });
        let (plus, minus) = self.delays[upper..].split_at_mut(lower);
        sum_and_difference(simd, plus, minus, false);
        for (delays, slopes) in self.delays.iter().zip(&mut self.slopes) {
            for v in 0..VECTORS {
                let x = delays.get(simd, v).max(-1.0).min(1.0);
                slopes.set(v, x.mul_add(x, -1.0) * x * self.labels.get(simd, v));
            }
        }
        let (plus, minus) = self.slopes[upper..].split_at_mut(lower);
        sum_and_difference(simd, plus, minus, true);
    }

    #[inline(always)]
    fn run<S: Simd, const SLOPES: bool>(&mut self, simd: S, objective: Objective) {
        let Self { upper, delays, slopes, labels, expected, products: [top_product, plus_product, minus_product] } =
            self;
        if *upper == 0 {
            match objective {
                Objective::Sigmoid { .. } => forward::<S, false>(simd, delays, slopes, expected),
                _ => forward::<S, true>(simd, delays, slopes, expected),
            }
            if SLOPES {
                for v in 0..VECTORS {
                    expected.set(v, objective.slope(labels.get(simd, v), expected.get(simd, v)));
                }
                backward(simd, delays, slopes, expected);
            }
            return;
        }
        let lower = (delays.len() - *upper) / 2;
        let ((top, rest), (top_slopes, rest_slopes)) = (delays.split_at_mut(*upper), slopes.split_at_mut(*upper));
        let ((plus, minus), (plus_slopes, minus_slopes)) = (rest.split_at_mut(lower), rest_slopes.split_at_mut(lower));
        sum_and_difference(simd, plus, minus, false);
        forward::<S, true>(simd, top, top_slopes, top_product);
        forward::<S, true>(simd, plus, plus_slopes, plus_product);
        forward::<S, true>(simd, minus, minus_slopes, minus_product);
        for v in 0..VECTORS {
            let chance = top_product.get(simd, v).mul_add(0.5, 0.5);
            let gap = plus_product.get(simd, v) - minus_product.get(simd, v);
            let mixed = gap.mul_add(chance, minus_product.get(simd, v));
            if SLOPES {
                let outer = objective.slope(labels.get(simd, v), mixed);
                top_product.set(v, outer * gap * 0.5);
                plus_product.set(v, outer * chance);
                minus_product.set(v, outer - outer * chance);
            } else {
                expected.set(v, mixed);
            }
        }
        if SLOPES {
            backward(simd, top, top_slopes, top_product);
            backward(simd, plus, plus_slopes, plus_product);
            backward(simd, minus, minus_slopes, minus_product);
            sum_and_difference(simd, plus_slopes, minus_slopes, true);
        }
    }
}

/// Turns `(A, B)` into `(B + A, B - A)`, or slopes by the latter back into slopes by the former.
#[inline(always)]
fn sum_and_difference<S: Simd>(simd: S, firsts: &mut [Lanes], seconds: &mut [Lanes], back: bool) {
    for (first, second) in firsts.iter_mut().zip(seconds) {
        for v in 0..VECTORS {
            let (a, b) = (first.get(simd, v), second.get(simd, v));
            first.set(v, if back { a - b } else { b + a });
            second.set(v, if back { a + b } else { b - a });
        }
    }
}

/// The vectors that a loop over the chains keeps in registers, so that none waits on its own last result.
const GROUP: usize = 4;

/// Gives `Π t(D)`. It leaves `t(D)` in place of each delay, and `t'(D)` times the earlier factors as each slope.
/// Unless `SOFT`, `t` is the identity.
#[inline(always)]
fn forward<S: Simd, const SOFT: bool>(simd: S, delays: &mut [Lanes], slopes: &mut [Lanes], product: &mut Lanes) {
    for group in 0..VECTORS / GROUP {
        let mut products = [f32x16::splat(simd, 1.0); GROUP];
        for (delay, slope) in delays.iter_mut().zip(&mut *slopes) {
            for (i, product) in products.iter_mut().enumerate() {
                let (mut t, mut steepness) = (delay.get(simd, GROUP * group + i), f32x16::splat(simd, 1.0));
                if SOFT {
                    let x = t.max(-1.0).min(1.0);
                    steepness = (-x).mul_add(x, 1.0);
                    t = x * steepness.mul_add(0.5, 1.0);
                }
                delay.set(GROUP * group + i, t);
                slope.set(GROUP * group + i, steepness * *product);
                *product *= t;
            }
        }
        for (i, value) in products.into_iter().enumerate() {
            product.set(GROUP * group + i, value);
        }
    }
}

/// Multiplies each slope by the later factors and by `outer`, the slope by their product.
#[inline(always)]
fn backward<S: Simd>(simd: S, factors: &[Lanes], slopes: &mut [Lanes], outer: &Lanes) {
    for group in 0..VECTORS / GROUP {
        let mut laters = [f32x16::splat(simd, 0.0); GROUP];
        for (i, later) in laters.iter_mut().enumerate() {
            *later = outer.get(simd, GROUP * group + i);
        }
        for (factor, slope) in factors.iter().zip(&mut *slopes).rev() {
            for (i, later) in laters.iter_mut().enumerate() {
                slope.set(GROUP * group + i, slope.get(simd, GROUP * group + i) * *later);
                *later *= factor.get(simd, GROUP * group + i);
            }
        }
    }
}
