//! Lining devices up by challenge.

use std::{borrow::Cow, collections::HashMap};

use foldhash::fast::RandomState;
use puf_core::{Bits, Challenges, CrpSet, Responses};

use crate::{Error, Result};

/// Lines up the responses of several sets on the challenges that all of them hold, whatever the order of their rows.
///
/// Sets are added one at a time and only the first one's challenges are kept, so a hundred devices take little more
/// memory than one. Rows of a set with the same challenge are merged into repeats.
#[derive(Debug, Clone, Default)]
pub struct Matcher {
    /// The distinct challenges of the first set, and whether every set so far has each.
    first: Option<(Challenges, Bits)>,
    /// A row for each of those challenges; arbitrary where the set lacked it.
    devices: Vec<Responses>,
}

impl Matcher {
    /// Adds a set, which must have the first one's challenge length and response bits.
    ///
    /// # Errors
    ///
    /// If the set is empty, or its widths are not those of the first.
    pub fn add(&mut self, set: &CrpSet) -> Result<()> {
        self.add_merged(&*self.merge(set)?)
    }

    /// The set with one row for each challenge. Finding repeats is skipped for challenges known to have none.
    pub(crate) fn merge<'a>(&self, set: &'a CrpSet) -> Result<Cow<'a, CrpSet>> {
        match &self.first {
            Some((first, _)) if first == set.challenges() => Ok(Cow::Borrowed(set)),
            _ => Ok(Cow::Owned(set.merge_repeats()?)),
        }
    }

    pub(crate) fn add_merged(&mut self, set: &CrpSet) -> Result<()> {
        let (challenges, responses) = (set.challenges(), set.responses());
        if set.is_empty() {
            return Err(Error::Empty);
        }
        let (first, common) = self.first.get_or_insert_with(|| (challenges.clone(), Bits::repeat(true, set.len())));
        let width = self.devices.first().unwrap_or(responses).width();
        puf_core::Error::check_equal("challenge bits, as in the first set", first.bits(), challenges.bits())?;
        puf_core::Error::check_equal("response bits, as in the first set", width, responses.width())?;
        if first == challenges {
            self.devices.push(responses.clone());
            return Ok(());
        }
        let places: HashMap<&[u64], usize, RandomState> = challenges.rows().zip(0..).collect();
        let rows: Vec<_> = first.rows().map(|challenge| places.get(challenge).copied()).collect();
        *common &= puf_core::pack(rows.iter().map(Option::is_some));
        self.devices.push(responses.select(rows.iter().map(|row| row.unwrap_or(0)))?);
        Ok(())
    }

    /// Each set's responses to the common challenges, in the order of the first set.
    ///
    /// # Errors
    ///
    /// If no set was added, or no challenge is in all of them.
    pub fn finish(self) -> Result<Vec<Responses>> {
        let (_, common) = self.first.ok_or(Error::Empty)?;
        if common.all() {
            return Ok(self.devices);
        } else if common.not_any() {
            return Err(Error::NoCommonChallenges);
        }
        let rows: Vec<usize> = common.iter_ones().collect();
        self.devices.into_iter().map(|device| Ok(device.select(rows.iter().copied())?)).collect()
    }

    /// Like [`Self::finish`], or `by_row` if all the `devices` came without challenges.
    pub(crate) fn or_by_row(self, by_row: Vec<Responses>, devices: usize) -> Result<Vec<Responses>> {
        match by_row.first().map(Responses::len) {
            None => self.finish(),
            Some(rows) if by_row.iter().filter(|device| device.len() == rows).count() == devices => Ok(by_row),
            Some(_) => Err(Error::Unaligned),
        }
    }

    pub(crate) fn pair(first: &CrpSet, second: &CrpSet) -> Result<[Responses; 2]> {
        let mut matcher = Self::default();
        matcher.add(first)?;
        matcher.add(second)?;
        matcher.finish()?.try_into().map_err(|_| Error::Empty)
    }
}
