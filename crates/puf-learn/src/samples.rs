//! Labelled, weighted challenges.

use std::{ops::Range, sync::Arc};

use puf_core::{Bits, Challenges, Mapping, Puf, kernel::TILE, pack};

use crate::Result;

/// The label of a response of 0 with full weight. Its negative is a response of 1.
pub const FULL_WEIGHT: i8 = 127;

/// Challenges with one weighted response bit each, nine bytes a sample at 64 stages. Clones share the data.
///
/// A label is `weight · (1 - 2 · bit)`, with a weight from 0 to [`FULL_WEIGHT`]. Learners read samples in runs, so
/// their order should be random; [`crate::Dataset::new`] sees to that.
#[derive(Debug, Clone)]
pub struct Samples {
    stored: Challenges,
    mapping: Mapping,
    labels: Arc<Vec<i8>>,
    first_label: usize,
}

impl Samples {
    /// Pairs challenges with labels.
    pub fn new(challenges: Challenges, labels: Vec<i8>) -> Result<Self> {
        puf_core::Error::check_equal("labels, one for each challenge", challenges.len(), labels.len())?;
        Ok(Self { stored: challenges, mapping: Mapping::default(), labels: Arc::new(labels), first_label: 0 })
    }

    /// The number of samples.
    pub fn len(&self) -> usize {
        self.stored.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    /// The length of a challenge.
    pub fn bits(&self) -> usize {
        self.stored.bits()
    }

    /// The challenges as the stages see them. This copies them if they have a mapping.
    pub fn challenges(&self) -> Result<Challenges> {
        Ok(self.mapping.apply(&self.stored)?)
    }

    /// The labels.
    pub fn labels(&self) -> &[i8] {
        &self.labels[self.first_label..][..self.len()]
    }

    /// The response bits, without their weights.
    pub fn responses(&self) -> Bits {
        pack(self.labels().iter().map(|&label| label < 0))
    }

    /// The samples in `rows`, cut to those that exist.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let first_label = self.first_label + rows.start.min(self.len());
        Self { stored: self.stored.slice(rows), first_label, ..self.clone() }
    }

    /// The same samples, with the stored challenges read through `mapping`. Nothing is copied.
    pub fn mapped(&self, mapping: Mapping) -> Result<Self> {
        mapping.check(self.bits())?;
        Ok(Self { mapping, ..self.clone() })
    }

    /// How the stored challenges are read.
    pub fn mapping(&self) -> Mapping {
        self.mapping
    }

    /// The number of kernel tiles that the samples fill.
    pub fn tiles(&self) -> usize {
        self.len().div_ceil(TILE)
    }

    /// The stored challenges and the labels of one tile. Both are empty past the last tile.
    pub fn tile(&self, index: usize) -> (&[u64], &[i8]) {
        let rows = self.stored.words().chunks(TILE * self.stored.width()).nth(index);
        (rows.unwrap_or_default(), self.labels().chunks(TILE).nth(index).unwrap_or_default())
    }

    /// The weighted share of samples that `model` answers rightly.
    pub fn accuracy(&self, model: &(impl Puf + ?Sized)) -> Result<f64> {
        let predicted = model.eval_bits(&self.challenges()?)?;
        let signed = |(labels, word): (&[i8], &u64)| {
            labels
                .iter()
                .enumerate()
                .map(|(i, &label)| i64::from(label) * (1 - 2 * (word >> i & 1) as i64))
                .sum::<i64>()
        };
        Ok(self.share(self.labels().chunks(64).zip(predicted.as_raw_slice()).map(signed).sum()))
    }

    /// The accuracy of always giving the commoner answer.
    pub fn baseline(&self) -> f64 {
        self.share(self.labels().iter().map(|&label| i64::from(label)).sum::<i64>().abs())
    }

    /// Whether `model` makes under a tenth of the errors of the baseline: 95% on a balanced device. The literature
    /// calls that a success and stops there.
    pub fn is_mastered_by(&self, model: &(impl Puf + ?Sized)) -> Result<bool> {
        Ok(1.0 - self.accuracy(model)? < 0.1 * (1.0 - self.baseline()))
    }

    fn share(&self, right_less_wrong: i64) -> f64 {
        let total: i64 = self.labels().iter().map(|&label| i64::from(label).abs()).sum();
        0.5 + 0.5 * right_less_wrong as f64 / total.max(1) as f64
    }
}
