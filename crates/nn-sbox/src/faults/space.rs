//! The values that a faulted word can take.

use std::{fmt, str::FromStr};

use super::sweep::greater;
use crate::{Error, Network, Result, Tensor};

/// The values that a fault can put in a word. The stored value itself never counts as a fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Space {
    /// Any value that the word can hold. It contains the other spaces.
    #[default]
    Word,
    /// Any value between the least and greatest parameter of the same tensor.
    Range,
    /// The stored value with one bit flipped.
    BitFlip,
    /// Zero, which is also what skipping one multiply-accumulate does.
    Zero,
}

impl Space {
    /// Every space.
    pub const ALL: [Self; 4] = [Self::Word, Self::Range, Self::BitFlip, Self::Zero];

    /// `word`, `range`, `bit-flip` or `zero`.
    pub fn name(self) -> &'static str {
        ["word", "range", "bit-flip", "zero"][self as usize]
    }

    pub(super) fn values(self, network: &Network, tensor: Tensor) -> Values {
        let (least, most) = network.shape().word_range().into_inner();
        match self {
            Self::Word => Values::Between(least.into(), most.into()),
            Self::Range => {
                let (low, high) = network.tensor(tensor).iter().fold((most, least), |(l, h), &w| (l.min(w), h.max(w)));
                Values::Between(low.into(), high.into())
            }
            Self::BitFlip => Values::Flips(network.shape().word_bits),
            Self::Zero => Values::Zero,
        }
    }
}

/// A space as it applies to one tensor. Whole numbers are held in `f64`, as in the kernel.
#[derive(Clone, Copy)]
pub(super) enum Values {
    Between(f64, f64),
    Flips(u32),
    Zero,
}

impl Values {
    /// How many faulty values of a word that stores `word` lie more than `down` below it or more than `up` above it.
    #[inline(always)]
    pub fn beyond(self, word: f64, down: f64, up: f64) -> f64 {
        let is_beyond = |value: f64| (word - value > down) | (value - word > up);
        match self {
            Self::Between(least, most) => greater(word - least - down, 0.0) + greater(most - word - up, 0.0),
            Self::Flips(bits) => flips(word as i32, bits).filter(|&value| is_beyond(value.into())).count() as f64,
            Self::Zero => is_beyond(0.0).into(),
        }
    }

    /// The least and the greatest that a word can read as, faulted or not.
    pub fn extremes(self, word: i32) -> (i32, i32) {
        match self {
            Self::Between(least, most) => (least as i32, most as i32),
            Self::Flips(bits) => flips(word, bits).fold((word, word), |(l, h), value| (l.min(value), h.max(value))),
            Self::Zero => (word.min(0), word.max(0)),
        }
    }
}

#[inline(always)]
fn flips(word: i32, bits: u32) -> impl Iterator<Item = i32> {
    // The sign bit takes its extension with it.
    (0..bits).map(move |bit| word ^ if bit == bits - 1 { -1 << bit } else { 1 << bit })
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Space {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Error::choose("a fault space", text, &Self::ALL, Self::name)
    }
}
