//! The test set, which no attack sees.

use puf_core::{Bits, CrpSet, pack, seed};

use crate::{
    Result, Scope,
    coverage::{self, Coverage},
};

/// With fewer distinct challenges, a test set is too small to tell a good model from a lucky one.
pub const MIN_CHALLENGES: usize = 200;

/// A test set has about this many challenges at the least, which a good model needs to show an advantage, and at the
/// most, which measure an accuracy to 0.3 points.
const TEST_SIZES: (usize, usize) = (MIN_CHALLENGES / 5, 100_000);

/// The two parts of a set in [`evaluate`](crate::evaluate()), for several trials on one test set.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Split {
    /// What an attack may see.
    pub train: CrpSet,
    /// What its model is scored on.
    pub test: CrpSet,
    /// The challenges for which that score holds.
    pub scope: Scope,
}

impl Split {
    /// Splits a set whose challenges are distinct. A group of neighbouring challenges stays on one side, and only one of them
    /// is tested, so that the test challenges are independent.
    ///
    /// # Errors
    /// If there are fewer than [`MIN_CHALLENGES`] rows.
    pub fn new(distinct: CrpSet, seed: u64) -> Result<Self> {
        if distinct.len() < MIN_CHALLENGES {
            let (found, needed) = (distinct.len(), MIN_CHALLENGES);
            return Err(puf_learn::Error::TooFew { task: "judge a model", found, needed }.into());
        }
        let key = seed::derive(seed, &[seed::label("test")]);
        let Coverage { scope, groups } = Coverage::of(distinct.challenges())?;
        let Some(groups) = groups else {
            return Ok(Self { scope, ..Self::by_share(&distinct, test_share(distinct.len()), key)? });
        };
        let representatives = coverage::representatives(&groups);
        let mut in_test = drawn(&distinct, test_share(representatives.count_ones()), key) & representatives;
        // A group with a tenth of the rows is worth more to the attack than as one test challenge.
        let mut sizes = vec![0; groups.len()];
        for &chosen in &groups {
            sizes[chosen] += 1;
        }
        in_test &= pack(sizes.iter().map(|size| 10 * size < groups.len()));
        let in_train = pack(groups.iter().map(|&chosen| !in_test[chosen]));
        Ok(Self { train: distinct.filter(&in_train)?, test: distinct.filter(&in_test)?, scope })
    }

    /// Holds out about `share` of the challenges, with no look at how they lie.
    pub(crate) fn by_share(crps: &CrpSet, share: f64, key: u64) -> Result<Self> {
        let in_test = drawn(crps, share, key);
        Ok(Self { test: crps.filter(&in_test)?, train: crps.filter(&!in_test)?, scope: Scope::LikeThese })
    }

    /// The split of one response bit alone.
    ///
    /// # Errors
    /// If there is no such bit.
    pub fn bit(&self, bit: usize) -> Result<Self> {
        Ok(Self { train: self.train.bit(bit)?, test: self.test.bit(bit)?, scope: self.scope })
    }

    /// The same test set, for an attack on other training CRPs, such as a part of these.
    #[must_use]
    pub fn with_train(&self, train: CrpSet) -> Self {
        Self { train, test: self.test.clone(), scope: self.scope }
    }
}

/// A fifth of a small set, and a tenth of a large one.
fn test_share(challenges: usize) -> f64 {
    let size = (challenges / 10).max((challenges / 5).min(1000)).clamp(TEST_SIZES.0, TEST_SIZES.1);
    (size as f64 / challenges as f64).min(0.5)
}

/// About `share` of the rows. A hash of each challenge decides, so the order of the rows does not matter.
fn drawn(crps: &CrpSet, share: f64, key: u64) -> Bits {
    let limit = (share * u64::MAX as f64) as u64;
    pack(crps.challenges().rows().map(|row| seed::hash(key, row) < limit))
}
