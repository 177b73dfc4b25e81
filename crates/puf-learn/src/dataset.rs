//! Training and validation samples.

use puf_core::{Bits, Challenges, CrpSet, Mapping, Wiring, memory, seed};

use crate::{Error, FULL_WEIGHT, Result, Samples};

/// The validation set stops growing here, where it measures an accuracy to 0.3 points or better.
const MAX_VALIDATION: usize = 1 << 15;

/// The fewest samples that can be split into a training and a validation set.
const MIN_SAMPLES: usize = 16;

/// Shuffled samples, of which a few are set aside to tell a learner how it is doing.
#[derive(Debug, Clone)]
pub struct Dataset {
    all: Samples,
    validation: usize,
}

impl Dataset {
    /// Shuffles the final or only response bit of `crps`. A challenge that was read several times is weighted by the
    /// margin of its vote. All rows of one challenge fall on the same side of the split.
    ///
    /// # Errors
    /// If there is no such bit, it never changes, or the CRPs are too few to split.
    pub fn new(crps: &CrpSet, seed: u64) -> Result<Self> {
        Self::deal(crps, |_| 1.0, seed)
    }

    /// Like [`Self::new`], with a weight for each row. Weights are rounded to 127 levels of the largest.
    ///
    /// # Errors
    /// As for [`Self::new`], and if a weight is negative or missing.
    pub fn weighted(crps: &CrpSet, weights: &[f32], seed: u64) -> Result<Self> {
        puf_core::Error::check_equal("weights, one for each CRP", crps.len(), weights.len())?;
        let checked = |most: f32, &weight: &f32| {
            puf_core::Error::check_range("a weight", weight, 0.0..=1e30).map(|w| w.max(most))
        };
        let most = weights.iter().try_fold(f32::MIN_POSITIVE, checked)?;
        Self::deal(crps, |row| weights[row] / most, seed)
    }

    fn deal(crps: &CrpSet, weight: impl Fn(usize) -> f32, seed: u64) -> Result<Self> {
        let (responses, challenges, len) = (crps.responses(), crps.challenges(), crps.len());
        let bit = responses.output_bit()?;
        let too_few = || Error::TooFew { task: "fit a model", found: challenges.distinct(), needed: MIN_SAMPLES };
        if len < MIN_SAMPLES {
            return Err(too_few());
        }
        let votes = &responses.bits()?[bit];
        if votes.all() || votes.not_any() {
            return Err(Error::Constant(votes[0]));
        }
        let (words, counts) = (votes.as_raw_slice(), responses.counts());
        let level = |share: f32| (f32::from(FULL_WEIGHT) * share).round() as i8;
        let label = |row: usize| match counts {
            None => level(weight(row)) * (1 - 2 * (words[row / 64] >> (row % 64) & 1) as i8),
            Some(counts) => level(weight(row) * (1.0 - 2.0 * counts.ones[bit][row] as f32 / counts.trials[row] as f32)),
        };
        let wanted = (len / 32).max((len / 8).min(384)).min(MAX_VALIDATION);
        let (all, validation) = match challenges.width() {
            1 => shuffle(challenges, 1, label, wanted, seed)?,
            width => shuffle(challenges, width, label, wanted, seed)?,
        };
        Self::from_shuffled(all, validation).map_err(|_| too_few())
    }

    /// Takes samples that are already in random order, the first `validation` of which are set aside.
    ///
    /// # Errors
    /// If either part would be empty.
    pub fn from_shuffled(all: Samples, validation: usize) -> Result<Self> {
        if validation == 0 || validation >= all.len() {
            return Err(Error::TooFew { task: "fit a model", found: all.len(), needed: validation.max(1) + 1 });
        }
        Ok(Self { all, validation })
    }

    /// The samples to fit.
    pub fn train(&self) -> Samples {
        self.all.slice(self.validation..usize::MAX)
    }

    /// The samples to compare fits on.
    pub fn validation(&self) -> Samples {
        self.all.slice(0..self.validation)
    }

    /// The validation samples and then the training samples, for a last fit once nothing is left to choose.
    pub fn all(&self) -> &Samples {
        &self.all
    }

    /// The same data with no more than `most` training samples.
    pub fn truncated(&self, most: usize) -> Self {
        Self { all: self.all.slice(0..self.validation.saturating_add(most.max(1))), validation: self.validation }
    }

    /// The data of a lower Interpose layer: each challenge of [`Self::all`] with its bit of `inserted` at `position`.
    ///
    /// # Errors
    /// If `position` is past the end, or `inserted` has not one bit for each sample.
    pub fn for_lower_layer(&self, position: usize, inserted: &Bits) -> Result<Self> {
        let challenges = self.all.challenges()?.interpose(position, inserted)?;
        Self::from_shuffled(Samples::new(challenges, self.all.labels().to_vec())?, self.validation)
    }

    /// The data of an upper Interpose layer, given a lower layer's answers to [`Self::all`] with an interposed 0 and
    /// with an interposed 1. It holds the samples on which those differ, labelled with the bit that gives the observed
    /// response, and is `None` if they are too few to split.
    ///
    /// # Errors
    /// If the answers are not one for each sample.
    pub fn for_upper_layer(&self, [if_zero, if_one]: [Bits; 2]) -> Result<Option<Self>> {
        for answers in [&if_zero, &if_one] {
            puf_core::Error::check_equal("answers, one for each sample", self.all.len(), answers.len())?;
        }
        let (deciding, labels) = (if_one ^ &if_zero, self.all.labels());
        let rows: Vec<usize> = deciding.iter_ones().collect();
        let labels =
            rows.iter().map(|&row| if if_zero[row] { labels[row].saturating_neg() } else { labels[row] }).collect();
        let kept = Samples::new(self.all.challenges()?.select(rows)?, labels)?;
        Ok(Self::from_shuffled(kept, deciding[..self.validation].count_ones()).ok())
    }

    /// The same data, for chains behind `wiring`.
    pub(crate) fn wired(&self, wiring: Option<&Wiring>) -> Result<Self> {
        if let Some(wiring) = wiring {
            puf_core::Error::check_equal("challenge bits of the wiring", self.all.bits(), wiring.challenge_bits())?;
            if wiring.as_circuit().is_some() {
                return Err(puf_core::Error::Unsupported("this step of LR takes a transform, not a circuit").into());
            }
        }
        let mut data = self.clone();
        data.all.wiring = wiring.cloned();
        Ok(data)
    }

    /// The same data, with the stored challenges read through `mapping`. Nothing is copied.
    ///
    /// # Errors
    /// If the mapping does not suit the length of a challenge.
    pub fn mapped(&self, mapping: Mapping) -> Result<Self> {
        Ok(Self { all: self.all.mapped(mapping)?, validation: self.validation })
    }
}

/// Deals the rows into piles by a hash of the challenge, and gives the size of the first few piles: about `wanted` rows.
///
/// A full shuffle would miss the cache on every row. Dealing writes to a few hundred places in order, and mixes well
/// enough: a tile of a pile is a thin random selection from the file, and learners take tiles in random order.
#[inline(always)]
fn shuffle(
    challenges: &Challenges,
    width: usize,
    label: impl Fn(usize) -> i8,
    wanted: usize,
    seed: u64,
) -> Result<(Samples, usize)> {
    let (len, key) = (challenges.len(), seed::derive(seed, &[seed::label("shuffle")]));
    let piles = if len <= 1 << 23 { 127 } else { 2039 };
    let pile = |row: &[u64]| (((seed::hash(key, row) >> 32) * piles) >> 32) as usize;
    let mut next = vec![0usize; piles as usize + 1];
    challenges.words().chunks_exact(width).for_each(|row| next[pile(row) + 1] += 1);
    (1..next.len()).for_each(|pile| next[pile] += next[pile - 1]);
    let validation = next.iter().copied().filter(|&end| end > 0).min_by_key(|end| end.abs_diff(wanted)).unwrap_or(0);

    let (mut words, mut labels) = (memory::try_zeros(len * width)?, memory::try_zeros(len)?);
    for (index, row) in challenges.words().chunks_exact(width).enumerate() {
        let place = &mut next[pile(row)];
        words[*place * width..][..width].copy_from_slice(row);
        labels[*place] = label(index);
        *place += 1;
    }
    Ok((Samples::new(Challenges::from_words(challenges.bits(), words)?, labels)?, validation))
}
