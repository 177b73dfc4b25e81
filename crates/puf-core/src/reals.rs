//! Real-valued responses, such as the brightness of pixels or a measured delay.

use std::{
    borrow::Borrow,
    fmt,
    ops::{Deref, Range},
    sync::Arc,
};

use crate::{Error, MAX_RESPONSE_BITS, Responses, Result, pack, with_simd};

/// The largest size of a real-valued response. Sums of squares then stay far from overflow.
pub const MAX_REAL: f64 = 1e100;

/// One value of each response, as a slice of `f64`. Clones, slices and neighbouring columns may share the storage.
#[derive(Clone)]
pub struct RealColumn {
    storage: Arc<Vec<f64>>,
    rows: Range<usize>,
}

impl RealColumn {
    pub(crate) fn part(&self, rows: Range<usize>) -> Self {
        Self { storage: self.storage.clone(), rows: self.rows.start + rows.start..self.rows.start + rows.end }
    }
}

impl From<Vec<f64>> for RealColumn {
    fn from(values: Vec<f64>) -> Self {
        Self { rows: 0..values.len(), storage: Arc::new(values) }
    }
}

impl Deref for RealColumn {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        &self.storage[self.rows.clone()]
    }
}

impl Borrow<[f64]> for RealColumn {
    fn borrow(&self) -> &[f64] {
        self
    }
}

impl<'a> IntoIterator for &'a RealColumn {
    type Item = &'a f64;
    type IntoIter = std::slice::Iter<'a, f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for RealColumn {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for RealColumn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl Responses {
    /// Real-valued responses, as a column for each value of a response. A row is one reading, so a challenge that was
    /// read several times has several rows.
    ///
    /// They never pass for bits: [`Self::bits`] and whatever else needs bits refuses them.
    ///
    /// # Errors
    /// If there are no columns or too many, their lengths differ, or a value is not finite.
    pub fn from_reals(columns: Vec<Vec<f64>>) -> Result<Self> {
        Self::checked_reals(columns.into_iter().map(Into::into).collect())
    }

    pub(crate) fn checked_reals(columns: Vec<RealColumn>) -> Result<Self> {
        Error::check_range("the number of values in a response", columns.len(), 1..=MAX_RESPONSE_BITS)?;
        let fits = |value: &f64| value.abs() <= MAX_REAL;
        for column in &columns {
            Error::check_equal("responses in each column", columns[0].len(), column.len())?;
            // No early exit, so that the compiler vectorises it.
            if !with_simd!(_ => column.iter().fold(true, |all, value| all & fits(value))) {
                let row = column.iter().take_while(|value| fits(value)).count();
                let value = format!("{:e} (row {row}, counted from 0)", column[row]);
                return Err(Error::OutOfRange { what: "a response", range: "from -1e100 to 1e100".into(), value });
            }
        }
        Ok(Self::trusted_reals(columns))
    }

    /// Bits from real values: a value below `level` is bit 1, as a negative delay difference is. With no level, each
    /// column has its own median for one.
    ///
    /// ```
    /// use puf_core::{Responses, pack};
    ///
    /// let brightness = Responses::from_reals(vec![vec![0.2, 3.1, 0.9, 1.4]])?;
    /// assert_eq!(brightness.threshold(None)?, pack([true, false, true, false]).into());
    /// # Ok::<(), puf_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the responses are bits, or the level is NaN.
    pub fn threshold(&self, level: Option<f64>) -> Result<Self> {
        let level = level.map(|level| Error::check_range("the threshold", level, -f64::INFINITY..=f64::INFINITY));
        let level = level.transpose()?;
        let bits = |column: &RealColumn| {
            let level = level.unwrap_or_else(|| median(column));
            pack(column.iter().map(|&value| value < level))
        };
        Self::from_columns(self.reals().ok_or(Error::NotReal)?.iter().map(bits).collect())?
            .with_final_bit(self.final_bit())
    }
}

fn median(column: &[f64]) -> f64 {
    if column.is_empty() { 0.0 } else { *column.to_vec().select_nth_unstable_by(column.len() / 2, f64::total_cmp).1 }
}

/// The mean of each row of `firsts` and its later readings. `later` pairs each of those, a row of `all`, with that row.
pub(crate) fn means(all: &[RealColumn], firsts: &[RealColumn], later: &[(usize, usize)]) -> Responses {
    let mut readings = vec![1.0; firsts[0].len()];
    later.iter().for_each(|&(_, first)| readings[first] += 1.0);
    Responses::trusted_reals(all.iter().zip(firsts).map(|(column, firsts)| {
        let mut means = firsts.to_vec();
        later.iter().for_each(|&(row, first)| means[first] += column[row]);
        means.iter_mut().zip(&readings).for_each(|(sum, readings)| *sum /= readings);
        means
    }))
}
