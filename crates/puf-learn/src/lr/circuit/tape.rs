//! A formula as a list of operations, run forwards for its value and backwards for its slopes.

use std::collections::HashMap;

use puf_core::{
    fearless_simd::{f32x16, mask32x16, prelude::*},
    kernel::{Lanes, Packed},
};

/// The vectors that one operation works on before the next has its turn. They are one word of a [`Packed`]. With more,
/// the registers of a large circuit would not stay in the first-level cache.
pub(super) const RUN: usize = 4;

/// A blurred delay of variance `v` is divided by `√(1 + BLUR · v)`. The soft response is close to that of normal noise
/// whose deviation is 0.48, and this is one over its square.
const BLUR: f32 = 4.3;

/// One operation. Its operands are the numbers of earlier ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Op {
    One,
    /// The sum of a part of a chain.
    Part(u32),
    /// A bit that follows from the challenge, as ±1.
    Known(u32),
    Add(u32, u32),
    Subtract(u32, u32),
    Multiply(u32, u32),
    /// `t(scale · x)`, where `t(x) = 1.5x - 0.5x³` on `[-1, 1]` and ±1 beyond. It holds the bits of the scale.
    Soft(u32, u32),
    /// `mean / √(1 + BLUR · variance)`.
    Blur(u32, u32),
    /// `if_plus` where `select` is 1, `±if_minus` where it is -1, and a straight line in between.
    Mix {
        select: u32,
        if_plus: u32,
        if_minus: u32,
        is_negated: bool,
    },
}

/// The result of an operation, or its negative. Signs are kept apart so that mirrored branches share their work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    op: u32,
    is_negated: bool,
}

impl Value {
    pub const ONE: Self = Self { op: 0, is_negated: false };

    pub fn negated_if(self, condition: bool) -> Self {
        Self { is_negated: self.is_negated != condition, ..self }
    }

    /// Whether it is -1, if it is a constant.
    pub fn as_bit(self) -> Option<bool> {
        (self.op == Self::ONE.op).then_some(self.is_negated)
    }
}

/// Writes a formula, and each of its operations only once.
pub(super) struct Formula {
    ops: Vec<Op>,
    numbers: HashMap<Op, u32>,
}

impl Formula {
    pub fn new() -> Self {
        Self { ops: vec![Op::One], numbers: HashMap::new() }
    }

    pub fn len(&self) -> usize {
        self.ops.len()
    }

    pub fn push(&mut self, op: Op) -> Value {
        let number = *self.numbers.entry(op).or_insert(self.ops.len() as u32);
        if number as usize == self.ops.len() {
            self.ops.push(op);
        }
        Value { op: number, is_negated: false }
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        let (a, b) = if a.op <= b.op { (a, b) } else { (b, a) };
        let op = if a.is_negated == b.is_negated { Op::Add(a.op, b.op) } else { Op::Subtract(a.op, b.op) };
        self.push(op).negated_if(a.is_negated)
    }

    pub fn multiply(&mut self, a: Value, b: Value) -> Value {
        match (a.as_bit(), b.as_bit()) {
            (Some(bit), _) => b.negated_if(bit),
            (_, Some(bit)) => a.negated_if(bit),
            _ => self.push(Op::Multiply(a.op.min(b.op), a.op.max(b.op))).negated_if(a.is_negated != b.is_negated),
        }
    }

    pub fn soft(&mut self, delay: Value, scale: f32) -> Value {
        self.push(Op::Soft(delay.op, scale.to_bits())).negated_if(delay.is_negated)
    }

    pub fn blur(&mut self, mean: Value, variance: Value) -> Value {
        self.push(Op::Blur(mean.op, variance.op)).negated_if(mean.is_negated)
    }

    /// The expectation of `if_zero` or `if_one`, as chosen by an independent bit whose expectation is `select`.
    pub fn mix(&mut self, select: Value, [if_zero, if_one]: [Value; 2]) -> Value {
        let (plus, minus) = if select.is_negated { (if_one, if_zero) } else { (if_zero, if_one) };
        if select.as_bit().is_some() || plus == minus {
            return plus;
        }
        let is_negated = plus.is_negated != minus.is_negated;
        self.push(Op::Mix { select: select.op, if_plus: plus.op, if_minus: minus.op, is_negated })
            .negated_if(plus.is_negated)
    }

    pub fn into_tape(self, result: Value) -> Tape {
        Tape { ops: self.ops, result }
    }
}

/// A finished formula.
#[derive(Debug)]
pub(super) struct Tape {
    ops: Vec<Op>,
    result: Value,
}

/// The values of one operation on a run of challenges.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Register([[f32; 16]; RUN]);

type Vectors<S> = [f32x16<S>; RUN];

/// One thread's scratch space for a [`Tape`].
#[derive(Debug, Clone)]
pub(super) struct Registers {
    values: Vec<Register>,
    /// The slope by each value. All are zero between backward passes.
    slopes: Vec<Register>,
}

/// Works out an expression for each vector `$i` of a run. A closure would not be compiled for the SIMD level in use.
macro_rules! each {
    ($i:ident => $value:expr) => {
        [
            {
                let $i = 0;
                $value
            },
            {
                let $i = 1;
                $value
            },
            {
                let $i = 2;
                $value
            },
            {
                let $i = 3;
                $value
            },
        ]
    };
}
pub(super) use each;

#[inline(always)]
fn get<S: Simd>(simd: S, registers: &[Register], op: u32) -> Vectors<S> {
    let register = &registers[op as usize];
    each!(i => f32x16::load_array_ref(simd, &register.0[i]))
}

#[inline(always)]
fn set<S: Simd>(register: &mut Register, values: Vectors<S>) {
    for (lanes, vector) in register.0.iter_mut().zip(values) {
        vector.store_array(lanes);
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, registers: &mut [Register], op: u32, terms: Vectors<S>) {
    let sums = get(simd, registers, op);
    set(&mut registers[op as usize], each!(i => sums[i] + terms[i]));
}

impl Tape {
    pub fn registers(&self) -> Registers {
        Registers {
            values: vec![Register::default(); self.ops.len()],
            slopes: vec![Register::default(); self.ops.len()],
        }
    }

    /// The formula's value on run number `run` of a tile.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        registers: &mut Registers,
        (parts, known): (&[Lanes], &[Packed]),
        run: usize,
    ) -> Vectors<S> {
        let (values, one) = (&mut registers.values[..], f32x16::splat(simd, 1.0));
        for (number, &op) in self.ops.iter().enumerate() {
            let result = match op {
                Op::One => [one; RUN],
                Op::Part(part) => each!(i => parts[part as usize].get(simd, RUN * run + i)),
                Op::Known(bit) => {
                    each!(i => mask32x16::from_bitmask(simd, known[bit as usize][run] >> (16 * i as u32)).select(-one, one))
                }
                Op::Add(a, b) => {
                    let (a, b) = (get(simd, values, a), get(simd, values, b));
                    each!(i => a[i] + b[i])
                }
                Op::Subtract(a, b) => {
                    let (a, b) = (get(simd, values, a), get(simd, values, b));
                    each!(i => a[i] - b[i])
                }
                Op::Multiply(a, b) => {
                    let (a, b) = (get(simd, values, a), get(simd, values, b));
                    each!(i => a[i] * b[i])
                }
                Op::Soft(delay, scale) => {
                    let x = clipped(get(simd, values, delay), f32::from_bits(scale));
                    each!(i => (x[i] * x[i]).mul_add(-0.5, 1.5) * x[i])
                }
                Op::Blur(mean, variance) => {
                    let (mean, variance) = (get(simd, values, mean), get(simd, values, variance));
                    each!(i => mean[i] / variance[i].mul_add(BLUR, 1.0).sqrt())
                }
                Op::Mix { select, if_plus, if_minus, is_negated } => {
                    let (select, plus, minus) =
                        (get(simd, values, select), get(simd, values, if_plus), get(simd, values, if_minus));
                    let gap = each!(i => minus[i].mul_add(-sign(is_negated), plus[i]));
                    each!(i => select[i].mul_add(0.5, -0.5).mul_add(gap[i], plus[i]))
                }
            };
            set(&mut values[number], result);
        }
        let result = get(simd, values, self.result.op);
        each!(i => result[i] * sign(self.result.is_negated))
    }

    /// After [`Self::forward`]: fills the slope by each part, given the one by the formula's value.
    #[inline(always)]
    pub fn backward<S: Simd>(
        &self,
        simd: S,
        registers: &mut Registers,
        outer: Vectors<S>,
        parts: &mut [Lanes],
        run: usize,
    ) {
        let (values, slopes) = (&registers.values[..], &mut registers.slopes[..]);
        set(&mut slopes[self.result.op as usize], each!(i => outer[i] * sign(self.result.is_negated)));
        for (number, &op) in self.ops.iter().enumerate().rev() {
            let slope = get(simd, slopes, number as u32);
            slopes[number] = Register::default();
            match op {
                Op::One | Op::Known(_) => {}
                Op::Part(part) => {
                    for (i, slope) in slope.into_iter().enumerate() {
                        parts[part as usize].set(RUN * run + i, slope);
                    }
                }
                Op::Add(a, b) => {
                    add(simd, slopes, a, slope);
                    add(simd, slopes, b, slope);
                }
                Op::Subtract(a, b) => {
                    add(simd, slopes, a, slope);
                    add(simd, slopes, b, each!(i => -slope[i]));
                }
                Op::Multiply(a, b) => {
                    let (first, second) = (get(simd, values, a), get(simd, values, b));
                    add(simd, slopes, a, each!(i => slope[i] * second[i]));
                    add(simd, slopes, b, each!(i => slope[i] * first[i]));
                }
                Op::Soft(delay, scale) => {
                    let (x, at_zero) =
                        (clipped(get(simd, values, delay), f32::from_bits(scale)), 1.5 * f32::from_bits(scale));
                    add(simd, slopes, delay, each!(i => (x[i] * x[i]).mul_add(-at_zero, at_zero) * slope[i]));
                }
                Op::Blur(mean, variance) => {
                    let (blurred, spread) = (get(simd, values, number as u32), get(simd, values, variance));
                    let spread = each!(i => spread[i].mul_add(BLUR, 1.0));
                    add(simd, slopes, mean, each!(i => slope[i] / spread[i].sqrt()));
                    add(simd, slopes, variance, each!(i => slope[i] * blurred[i] * (-0.5 * BLUR) / spread[i]));
                }
                Op::Mix { select, if_plus, if_minus, is_negated } => {
                    let (chooser, plus, minus) =
                        (get(simd, values, select), get(simd, values, if_plus), get(simd, values, if_minus));
                    let half = each!(i => slope[i] * 0.5);
                    add(simd, slopes, select, each!(i => minus[i].mul_add(-sign(is_negated), plus[i]) * half[i]));
                    let by_plus = each!(i => half[i].mul_add(chooser[i], half[i]));
                    add(simd, slopes, if_plus, by_plus);
                    add(simd, slopes, if_minus, each!(i => (slope[i] - by_plus[i]) * sign(is_negated)));
                }
            }
        }
    }
}

#[inline(always)]
fn clipped<S: Simd>(delays: Vectors<S>, scale: f32) -> Vectors<S> {
    each!(i => (delays[i] * scale).max(-1.0).min(1.0))
}

#[inline(always)]
fn sign(is_negated: bool) -> f32 {
    if is_negated { -1.0 } else { 1.0 }
}
