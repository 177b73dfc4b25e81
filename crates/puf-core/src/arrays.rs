//! Challenges and responses as ndarray arrays, with a row for each challenge.

use ndarray::{Array2, ArrayView2};
use rand_distr::num_traits::{FromPrimitive, ToPrimitive};

use crate::{Challenges, Error, Responses, Result, pack};

/// How an array writes a bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    /// As 0 or 1.
    ZeroOne,
    /// As +1 for bit 0 and -1 for bit 1, as pypuf does.
    PlusMinus,
}

impl Coding {
    /// The values of bit 0 and of bit 1.
    fn values<T: FromPrimitive>(self) -> Result<[T; 2]> {
        match if self == Self::ZeroOne { [0, 1] } else { [1, -1] }.map(T::from_i8) {
            [Some(zero), Some(one)] => Ok([zero, one]),
            _ => Err(Error::Unsupported("an array of unsigned numbers cannot hold -1")),
        }
    }

    /// The value of bit 1, once every value of `array` is known to be a bit.
    fn checked_one<T: Number>(self, array: ArrayView2<'_, T>) -> Result<T> {
        let [zero, one] = self.values::<T>()?;
        // The first look has no early exit, so that the compiler vectorises it.
        if array.fold(true, |all, &value| all & ((value == zero) | (value == one))) {
            return Ok(one);
        }
        let odd = array.indexed_iter().find(|&(_, &value)| value != zero && value != one);
        let describe = |((row, column), value): (_, &T)| {
            format!("{} (row {row}, column {column}, counted from 0)", value.to_f64().unwrap_or(f64::NAN))
        };
        let range = if self == Self::ZeroOne { "0 or 1" } else { "+1 or -1" };
        Err(Error::OutOfRange { what: "a bit", range: range.into(), value: odd.map(describe).unwrap_or_default() })
    }
}

/// Any of Rust's integers and floats.
pub trait Number: Copy + PartialEq + FromPrimitive + ToPrimitive {}

impl<T: Copy + PartialEq + FromPrimitive + ToPrimitive> Number for T {}

impl Challenges {
    /// Packs an array that has a column for each stage.
    ///
    /// ```
    /// use puf_core::{Challenges, Coding, ndarray::array};
    ///
    /// let challenges = Challenges::from_array(array![[1, -1, 1], [-1, -1, 1]].view(), Coding::PlusMinus)?;
    /// assert_eq!(challenges.to_array::<u8>(Coding::ZeroOne)?, array![[0, 1, 0], [1, 1, 0]]);
    /// # Ok::<(), puf_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a value is not a bit in this coding, or there are no columns or too many.
    pub fn from_array<T: Number>(array: ArrayView2<'_, T>, coding: Coding) -> Result<Self> {
        let one = coding.checked_one(array)?;
        let word =
            |values: &[T]| values.iter().enumerate().fold(0, |word, (i, &value)| word | u64::from(value == one) << i);
        let rows = array.as_standard_layout();
        let values = rows.as_slice().unwrap_or_default();
        let mut words = Vec::with_capacity(array.nrows() * array.ncols().div_ceil(64));
        crate::with_simd!(_ => for row in values.chunks_exact(array.ncols().max(1)) {
            for values in row.chunks(64) {
                words.push(word(values));
            }
        });
        Self::from_words(array.ncols(), words)
    }

    /// The challenges with a column for each stage.
    ///
    /// # Errors
    /// If the type cannot hold -1.
    pub fn to_array<T: Number>(&self, coding: Coding) -> Result<Array2<T>> {
        let [zero, one] = coding.values::<T>()?;
        let mut values = vec![zero; self.len() * self.bits()];
        crate::with_simd!(_ => for (out, row) in values.chunks_exact_mut(self.bits()).zip(self.rows()) {
            for (out, word) in out.chunks_mut(64).zip(row) {
                out.iter_mut().enumerate().for_each(|(i, out)| *out = if word >> i & 1 == 1 { one } else { zero });
            }
        });
        Ok(Array2::from_shape_vec((self.len(), self.bits()), values).expect("the length is that of the shape"))
    }
}

impl Responses {
    /// One reading of each challenge, from an array that has a column for each response bit.
    ///
    /// # Errors
    /// If a value is not a bit in this coding, or there are no columns or too many.
    pub fn from_array<T: Number>(array: ArrayView2<'_, T>, coding: Coding) -> Result<Self> {
        let one = coding.checked_one(array)?;
        Self::from_columns(
            array.columns().into_iter().map(|column| pack(column.iter().map(|&value| value == one))).collect(),
        )
    }

    /// The majority votes, with a column for each response bit.
    ///
    /// # Errors
    /// If the responses are real values, or the type cannot hold -1.
    pub fn to_array<T: Number>(&self, coding: Coding) -> Result<Array2<T>> {
        let values = coding.values::<T>()?;
        let columns: Vec<&[u64]> = self.bits()?.iter().map(|votes| votes.as_raw_slice()).collect();
        let value = |(row, bit): (usize, usize)| values[(columns[bit][row / 64] >> (row % 64) & 1) as usize];
        Ok(Array2::from_shape_fn((self.len(), self.width()), value))
    }

    /// Real values, from an array that has a column for each value of a response.
    ///
    /// # Errors
    /// As for [`Self::from_reals`].
    pub fn from_real_array(array: ArrayView2<'_, f64>) -> Result<Self> {
        Self::from_reals(array.columns().into_iter().map(|column| column.to_vec()).collect())
    }

    /// The real values, with a column for each value of a response.
    ///
    /// # Errors
    /// If the responses are bits.
    pub fn to_real_array(&self) -> Result<Array2<f64>> {
        let columns = self.reals().ok_or(Error::NotReal)?;
        Ok(Array2::from_shape_fn((self.len(), self.width()), |(row, column)| columns[column][row]))
    }
}
