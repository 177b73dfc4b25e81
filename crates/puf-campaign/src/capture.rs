//! The responses of one device under one condition, and lining two of them up.

use std::{borrow::Cow, collections::HashMap};

use puf_core::{Bits, Challenges, CrpSet, Responses, pack, seed};

use puf_metrics::Error;
use rand::Rng;

/// Counts say nothing of single readings, so no more than this many are made of them.
const MOST_DEALT: u32 = 16;

/// One or more readings of one device under one condition.
#[derive(Debug, Clone, PartialEq)]
pub struct Capture {
    /// The challenge of each row, if they are known.
    pub challenges: Option<Challenges>,
    /// The responses.
    pub responses: Responses,
}

impl From<CrpSet> for Capture {
    fn from(set: CrpSet) -> Self {
        let (challenges, responses) = set.into_parts();
        Self { challenges: Some(challenges), responses }
    }
}

impl From<Responses> for Capture {
    fn from(responses: Responses) -> Self {
        Self { challenges: None, responses }
    }
}

impl<'a> From<&'a Capture> for puf_metrics::Capture<'a> {
    fn from(capture: &'a Capture) -> Self {
        Self { challenges: capture.challenges.as_ref(), responses: &capture.responses }
    }
}

impl Capture {
    pub(crate) fn set(&self) -> puf_core::Result<Option<CrpSet>> {
        self.challenges.clone().map(|challenges| CrpSet::new(challenges, self.responses.clone())).transpose()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> puf_core::Result<Self> {
        let challenges = self.challenges.as_ref().map(|all| all.select(rows.iter().copied())).transpose()?;
        Ok(Self { challenges, responses: self.responses.select(rows.iter().copied())? })
    }

    /// The bytes that it holds, of which shared challenges are no part.
    pub(crate) fn bytes(&self, shares_challenges: bool) -> usize {
        let cells = self.responses.len() * self.responses.width();
        let challenges = self.challenges.as_ref().filter(|_| !shares_challenges).map_or(0, |all| 8 * all.words().len());
        challenges + if self.responses.counts().is_some() { 8 * cells } else { cells / 8 }
    }

    /// Takes `known` for its challenges if they are the same, so that they are held once, and tells whether they were.
    pub(crate) fn share(&mut self, known: Option<&Challenges>) -> bool {
        let is_same = is_same(self.challenges.as_ref(), known);
        if is_same {
            self.challenges = known.cloned();
        }
        is_same
    }

    /// The same readings, with no challenge twice in one capture. Rows that repeat every challenge equally often are
    /// whole readings, in their order; any others become counts.
    pub(crate) fn without_repeated_rows(self) -> puf_core::Result<Vec<Self>> {
        let Some(set) = self.set()? else { return Ok(vec![self]) };
        let mut later = set.challenges().repeated_rows();
        if later.is_empty() {
            return Ok(vec![self]);
        }
        later.sort_unstable_by_key(|&(row, first)| (first, row));
        let groups: Vec<_> = later.chunk_by(|a, b| a.1 == b.1).collect();
        let repeats = groups[0].len();
        if groups.len() * (repeats + 1) != set.len() || groups.iter().any(|group| group.len() != repeats) {
            return Ok(vec![set.merge_repeats()?.into()]);
        }
        let first = self.select(&groups.iter().map(|group| group[0].1).collect::<Vec<_>>())?;
        let reading = |repeat: usize| {
            let responses = self.responses.select(groups.iter().map(|group| group[repeat].0))?;
            Ok(Self { challenges: first.challenges.clone(), responses })
        };
        std::iter::once(Ok(first.clone())).chain((0..repeats).map(reading)).collect()
    }

    /// Its responses in the rows of `other`, with the rows that it has if it lacks some. Those have any response.
    pub(crate) fn in_rows_of(&self, other: &Self) -> Result<(Cow<'_, Responses>, Option<Bits>), Error> {
        let widths = [other, self].map(|capture| capture.responses.width());
        puf_core::Error::check_equal("response bits, as in the first reading", widths[0], widths[1])?;
        if outputs(&self.responses) != outputs(&other.responses) {
            return Err(Error::FinalBits);
        }
        match (&self.challenges, &other.challenges) {
            (None, None) => {
                let rows = [other, self].map(|capture| capture.responses.len());
                puf_core::Error::check_equal("responses, as in the first reading", rows[0], rows[1])?;
                Ok((Cow::Borrowed(&self.responses), None))
            }
            (own, others) if is_same(own.as_ref(), others.as_ref()) => Ok((Cow::Borrowed(&self.responses), None)),
            (Some(own), Some(others)) => {
                puf_core::Error::check_equal("challenge bits, as in the first reading", others.bits(), own.bits())?;
                let places: HashMap<&[u64], usize> = own.rows().zip(0..).collect();
                let rows: Vec<_> = others.rows().map(|challenge| places.get(challenge).copied()).collect();
                let present = pack(rows.iter().map(Option::is_some));
                Ok((
                    Cow::Owned(self.responses.select(rows.iter().map(|row| row.unwrap_or(0)))?),
                    Some(present).filter(|rows| !rows.all()),
                ))
            }
            _ => Err(Error::Unaligned),
        }
    }

    /// Whether the two are near copies, if they have enough in common to tell.
    pub(crate) fn is_near_copy_of(&self, other: &Self) -> Option<bool> {
        const LEAST_BITS: usize = 32;
        let (responses, present) = self.in_rows_of(other).ok()?;
        let common = |responses: &Responses| {
            let kept = present.as_ref().map(|rows| responses.select(rows.iter_ones().collect::<Vec<_>>()));
            cells(kept.transpose().ok()?.as_ref().unwrap_or(responses)).ok()
        };
        let (own, others) = (common(&responses)?, common(&other.responses)?);
        (own.len() >= LEAST_BITS).then(|| puf_metrics::are_near_copies(&own, &others))
    }
}

pub(crate) fn is_same(a: Option<&Challenges>, b: Option<&Challenges>) -> bool {
    let is_shared = |(a, b): (&Challenges, &Challenges)| std::ptr::eq(a.words(), b.words()) && a.bits() == b.bits();
    a.zip(b).is_some_and(is_shared) || a == b
}

/// The response bits that stand for the device: the final one if there is one, and else all.
pub(crate) fn outputs(responses: &Responses) -> std::ops::Range<usize> {
    responses.final_bit().map_or(0..responses.width(), |bit| bit..bit + 1)
}

/// The votes of those bits, row after row.
pub(crate) fn cells(responses: &Responses) -> puf_core::Result<Bits> {
    Ok(puf_io::row_after_row(&responses.bits()?[outputs(responses)]))
}

/// Calls `visit` with the [`cells`] of single readings. Counts are dealt out at random, as independent noise would be.
pub(crate) fn for_each_reading(responses: &Responses, mut visit: impl FnMut(Bits)) -> puf_core::Result<()> {
    let Some(counts) = responses.counts() else { return cells(responses).map(visit) };
    let (mut left, mut rng) = (counts.ones[outputs(responses)].to_vec(), seed::rng(0, &[seed::label("dealing")]));
    for dealt in 0..counts.trials.iter().copied().min().unwrap_or(0).min(MOST_DEALT) {
        let mut deal = |(ones, trials): (&mut u32, &u32)| {
            let is_one = *ones > 0 && (*ones == trials - dealt || rng.random_range(0..trials - dealt) < *ones);
            *ones -= u32::from(is_one);
            is_one
        };
        let columns: Vec<_> =
            left.iter_mut().map(|ones| pack(ones.iter_mut().zip(&counts.trials).map(&mut deal))).collect();
        visit(puf_io::row_after_row(&columns));
    }
    Ok(())
}
