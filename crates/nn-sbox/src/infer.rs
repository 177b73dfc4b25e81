//! Inference over borrowed words: no allocator, and no branch or index that depends on the input or the words.
//!
//! Selections are made with masks. `black_box` hides how a mask arises, or the optimiser turns it back into a branch.

use core::{fmt, hint::black_box};

use fearless_simd::{Level, dispatch};

/// The most hidden neurons in a network.
pub const MAX_HIDDEN: usize = 2048;
/// The widest stored word.
pub const MAX_WORD_BITS: u32 = 16;

/// Hidden neurons computed together.
const CHUNK: usize = 64;

/// A function of one byte, such as a keyed S-box.
pub trait ByteMap {
    /// The output for `input`.
    fn apply(&self, input: u8) -> u8;
}

/// The sizes of a network. They say nothing about its key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    /// Input bits, from 1 to 8.
    pub inputs: usize,
    /// Hidden neurons, from 1 to [`MAX_HIDDEN`].
    pub hidden: usize,
    /// Output neurons, one for each output value, from 2 to 256.
    pub classes: usize,
    /// Bits of each two's-complement parameter, from 2 to [`MAX_WORD_BITS`].
    pub word_bits: u32,
}

impl Shape {
    /// The number of stored words.
    pub const fn parameters(&self) -> usize {
        (self.inputs + 1) * self.hidden + (self.hidden + 1) * self.classes
    }

    /// Bits of a signed accumulator that holds every partial sum of an output, whatever the words are.
    pub const fn accumulator_bits(&self) -> u32 {
        let word = 2u128.saturating_pow(self.word_bits.saturating_sub(1));
        let products = (self.hidden as u128 * (self.inputs as u128 + 1)).saturating_mul(word.saturating_mul(word));
        let sum = products.saturating_add(word);
        sum.ilog2() + 2
    }

    /// Each size with its name and its limits.
    pub(crate) const fn limits(&self) -> [(&'static str, usize, usize, usize); 4] {
        [
            ("the number of input bits (rows of w1)", self.inputs, 1, 8),
            ("the number of hidden neurons", self.hidden, 1, MAX_HIDDEN),
            ("the number of outputs (length of b2)", self.classes, 2, 256),
            ("word_bits", self.word_bits as usize, 2, MAX_WORD_BITS as usize),
        ]
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{} network of {}-bit words", self.inputs, self.hidden, self.classes, self.word_bits)
    }
}

/// A network whose words live elsewhere, such as in flash. `W` is `i8` or `i16`.
///
/// Only the low `word_bits` bits of each `W` are read, so no fault in memory can leave the *word* fault space.
///
/// ```
/// use nn_sbox::{ByteMap, Shape, Weights};
///
/// // NOT of one bit: the hidden neuron copies the input and votes for class 0; the bias votes for class 1.
/// let shape = Shape { inputs: 1, hidden: 1, classes: 2, word_bits: 8 };
/// let not = Weights::new(shape, &[1i8, 0, 2, 0, 0, 1]).unwrap();
/// assert_eq!([not.apply(0), not.apply(1)], [1, 0]);
/// ```
#[derive(Clone, Copy)]
pub struct Weights<'a, W> {
    pub(crate) shape: Shape,
    pub(crate) words: &'a [W],
}

impl<'a, W: Copy + Into<i16>> Weights<'a, W> {
    /// Borrows `w1`, `b1`, `w2` and `b2`, in that order and row by row.
    /// Gives `None` if a size is outside its limits or `words` has another length than the shape calls for.
    pub fn new(shape: Shape, words: &'a [W]) -> Option<Self> {
        let within = shape.limits().iter().all(|&(_, size, least, most)| (least..=most).contains(&size));
        (within && words.len() == shape.parameters()).then_some(Self { shape, words })
    }

    /// Whether sums fit 32 bits and activations 16, which multiply fastest.
    pub(crate) fn is_narrow(&self) -> bool {
        self.shape.accumulator_bits() <= 32 && self.shape.word_bits <= 12
    }

    /// Writes the output layer for `input` to `scores`, which has one place for each class.
    ///
    /// ```text
    /// h[j] = max(0, b1[j] + Σ_i x[i]·w1[i][j])
    /// y[c] = b2[c] + Σ_j h[j]·w2[j][c]
    /// ```
    #[inline(always)]
    pub(crate) fn scores<A: Sum>(&self, input: u8, scores: &mut [A]) {
        let Shape { inputs, hidden, classes, word_bits } = self.shape;
        let spare = (16 - word_bits) % 16;
        let read = |word: W| (word.into() << spare) >> spare;
        let (w1, rest) = self.words.split_at(inputs * hidden);
        let (b1, rest) = rest.split_at(hidden);
        let (w2, b2) = rest.split_at(hidden * classes);
        let sign = black_box(31) & 31;
        let masks: [i16; 8] = black_box(core::array::from_fn(|i| -i16::from(input >> i & 1)));

        scores.iter_mut().zip(b2).for_each(|(y, &b)| *y = read(b).into());
        for (chunk, (biases, rows)) in b1.chunks(CHUNK).zip(w2.chunks(CHUNK * classes)).enumerate() {
            let mut sums = [0i32; CHUNK];
            sums.iter_mut().zip(biases).for_each(|(z, &b)| *z = read(b).into());
            for (row, mask) in w1.chunks_exact(hidden).zip(masks) {
                let weights = &row[chunk * CHUNK..];
                sums.iter_mut().zip(weights).for_each(|(z, &w)| *z = z.wrapping_add((read(w) & mask).into()));
            }
            for (row, z) in rows.chunks_exact(classes).zip(sums) {
                let h = A::activation(z & !(z >> sign));
                for (y, &w) in scores.iter_mut().zip(row) {
                    *y = y.plus_product(h, read(w));
                }
            }
        }
    }

    #[inline(always)]
    fn classify<A: Sum>(&self, input: u8) -> u8 {
        let mut scores = [A::from(0); 256];
        let scores = &mut scores[..self.shape.classes];
        self.scores(input, scores);
        // A knock-out round by round, on keys whose low byte makes the lower class win a tie.
        let mut keys = [i64::MIN / 2; 256];
        for (class, (key, &y)) in keys.iter_mut().zip(&*scores).enumerate() {
            *key = y.into() << 8 | (class ^ 255) as i64;
        }
        let (mut half, sign) = (scores.len().next_power_of_two() / 2, black_box(63) & 63);
        while half > 0 {
            let (winners, others) = keys.split_at_mut(half);
            for (key, other) in winners.iter_mut().zip(others) {
                let lead = key.wrapping_sub(*other);
                *key = key.wrapping_sub(lead & ((lead as u64 >> sign) as i64).wrapping_neg());
            }
            half /= 2;
        }
        !(keys[0] as u8)
    }
}

impl<W: Copy + Into<i16>> ByteMap for Weights<'_, W> {
    /// The class with the highest score; the lowest index wins a tie. Bits past the network's inputs are ignored.
    fn apply(&self, input: u8) -> u8 {
        if self.is_narrow() {
            dispatch!(simd_level(), _ => self.classify::<i32>(input))
        } else {
            dispatch!(simd_level(), _ => self.classify::<i64>(input))
        }
    }
}

impl<W> fmt::Debug for Weights<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Weights").field("shape", &self.shape).finish_non_exhaustive()
    }
}

/// The widest instructions that the processor has or, without `std`, that the target promises.
pub(crate) fn simd_level() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// An accumulator. [`Shape::accumulator_bits`] rules out overflow; wrapping only drops the check, which is a branch.
pub(crate) trait Sum: Copy + From<i16> + Into<i64> {
    fn activation(h: i32) -> Self;
    fn plus_product(self, h: Self, w: i16) -> Self;
}

impl Sum for i32 {
    #[inline(always)]
    fn activation(h: i32) -> Self {
        (h as i16).into()
    }

    #[inline(always)]
    fn plus_product(self, h: Self, w: i16) -> Self {
        self.wrapping_add(h.wrapping_mul(w.into()))
    }
}

impl Sum for i64 {
    #[inline(always)]
    fn activation(h: i32) -> Self {
        h.into()
    }

    #[inline(always)]
    fn plus_product(self, h: Self, w: i16) -> Self {
        self.wrapping_add(h.wrapping_mul(w.into()))
    }
}
