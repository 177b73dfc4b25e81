//! Labelled, weighted challenges.

use std::{ops::Range, sync::Arc};

use puf_core::{Bits, Challenges, Mapping, Puf, Wiring, kernel::TILE, pack};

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
    /// The transform that LR puts between the mapped challenges and its chains.
    pub(crate) wiring: Option<Wiring>,
}

impl Samples {
    /// Pairs challenges with labels.
    ///
    /// # Errors
    /// If their numbers differ.
    pub fn new(challenges: Challenges, labels: Vec<i8>) -> Result<Self> {
        puf_core::Error::check_equal("labels, one for each challenge", challenges.len(), labels.len())?;
        Ok(Self {
            stored: challenges,
            mapping: Mapping::default(),
            labels: Arc::new(labels),
            first_label: 0,
            wiring: None,
        })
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

    /// The stages of a chain.
    pub(crate) fn stages(&self) -> usize {
        self.wiring.as_ref().map_or(self.bits(), |wiring| wiring.stages(0))
    }

    /// The wiring, if it gives each chain inputs of its own.
    pub(crate) fn separate_inputs(&self) -> Option<&Wiring> {
        self.wiring.as_ref().filter(|wiring| !wiring.is_shared())
    }

    /// The challenges as the stages see them. This copies them if they have a mapping.
    ///
    /// # Errors
    /// None, since [`Self::mapped`] has checked the mapping.
    pub fn challenges(&self) -> Result<Challenges> {
        Ok(self.mapping.apply(&self.stored)?)
    }

    /// The labels.
    pub fn labels(&self) -> &[i8] {
        &self.labels[self.first_label..][..self.len()]
    }

    /// The same challenges with other labels, one for each.
    pub(crate) fn with_labels(&self, labels: Vec<i8>) -> Self {
        Self { labels: Arc::new(labels), first_label: 0, ..self.clone() }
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
    ///
    /// # Errors
    /// If the mapping does not suit the length of a challenge.
    pub fn mapped(&self, mapping: Mapping) -> Result<Self> {
        mapping.check(self.bits())?;
        Ok(Self { mapping, ..self.clone() })
    }

    /// How the stored challenges are read.
    pub fn mapping(&self) -> Mapping {
        self.mapping
    }

    /// The stages whose input has one value in the first 16,384 samples and in every chain, with that value.
    pub(crate) fn stuck_bits(&self) -> Vec<(usize, bool)> {
        if self.separate_inputs().is_some() {
            return Vec::new();
        }
        let among = |rows: usize| {
            let mapped = self.slice(0..rows).challenges().ok()?;
            let mapped = self.wiring.as_ref().map_or(Ok(mapped.clone()), |wiring| wiring.inputs(0, &mapped)).ok()?;
            let (first, mut changed) = (mapped.rows().next()?, vec![0; mapped.width()]);
            for row in mapped.rows() {
                changed.iter_mut().zip(row.iter().zip(first)).for_each(|(changed, (a, b))| *changed |= a ^ b);
            }
            let bit = |words: &[u64], i: usize| words[i / 64] >> (i % 64) & 1 == 1;
            Some((0..self.stages()).filter(|&i| !bit(&changed, i)).map(|i| (i, bit(first, i))).collect::<Vec<_>>())
        };
        // A glance settles it for random challenges.
        among(64).filter(Vec::is_empty).or_else(|| among(1 << 14)).unwrap_or_default()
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
    ///
    /// # Errors
    /// If the model is for challenges of another length.
    pub fn accuracy(&self, model: &(impl Puf + ?Sized)) -> Result<f64> {
        Ok(self.agreement(&model.eval_bits(&self.challenges()?)?))
    }

    /// The weighted share of samples whose response is the `predicted` one.
    pub(crate) fn agreement(&self, predicted: &Bits) -> f64 {
        let signed = |(labels, word): (&[i8], &u64)| {
            labels
                .iter()
                .enumerate()
                .map(|(i, &label)| i64::from(label) * (1 - 2 * (word >> i & 1) as i64))
                .sum::<i64>()
        };
        self.share(self.labels().chunks(64).zip(predicted.as_raw_slice()).map(signed).sum())
    }

    /// The accuracy of always giving the commoner answer.
    pub fn baseline(&self) -> f64 {
        self.share(self.labels().iter().map(|&label| i64::from(label)).sum::<i64>().abs())
    }

    /// Whether `model` makes under a tenth of the errors of the baseline: 95% on a balanced device. The literature
    /// calls that a success and stops there.
    ///
    /// # Errors
    /// As for [`Self::accuracy`].
    pub fn is_mastered_by(&self, model: &(impl Puf + ?Sized)) -> Result<bool> {
        Ok(1.0 - self.accuracy(model)? < 0.1 * (1.0 - self.baseline()))
    }

    fn share(&self, right_less_wrong: i64) -> f64 {
        let total: i64 = self.labels().iter().map(|&label| i64::from(label).abs()).sum();
        0.5 + 0.5 * right_less_wrong as f64 / total.max(1) as f64
    }
}
