//! The learners that find chains one by one, and the CRPs that allow them.

use puf_core::{CrpSet, DelayPuf, Design};
use puf_learn::{Beside, Dataset, Learner, Neighbours, Run, Trial};

use crate::{Result, neighbours};

/// Two fresh runs in this many are theirs, since their runs are longer than LR's.
const PERIOD: usize = 8;

/// A reliability attack, the attack on neighbours, or the two by turns.
pub(crate) enum OneByOne<R> {
    Repeats(R),
    Neighbours(Neighbours),
    Both(R, Neighbours),
}

/// Whether some challenge was read several times with different responses.
pub(crate) fn repeats_disagree(crps: &CrpSet) -> Result<bool> {
    let Some(counts) = crps.responses().counts() else { return Ok(false) };
    let ones = &counts.ones[crps.responses().output_bit()?];
    Ok(ones.iter().zip(&counts.trials).any(|(&ones, &trials)| 0 < ones && ones < trials))
}

impl<R> OneByOne<R> {
    /// Those that can learn `design` from `train`, if any can.
    pub fn for_crps(reliability: R, design: Option<Design>, train: &CrpSet) -> Result<Option<Self>> {
        let groups = design.is_none_or(Design::is_plain).then(|| neighbours::groups(train.challenges())).flatten();
        let neighbours = groups.map(|groups| Neighbours::new(design, train, &groups)).transpose()?;
        Ok(match (repeats_disagree(train)?, neighbours) {
            (true, Some(neighbours)) => Some(Self::Both(reliability, neighbours)),
            (true, None) => Some(Self::Repeats(reliability)),
            (false, neighbours) => neighbours.map(Self::Neighbours),
        })
    }

    /// The learner that gives these their share of the runs of `main`.
    pub fn beside<M>(self, main: M) -> Beside<M, Self> {
        Beside { main, second: self, period: PERIOD }
    }
}

impl<R: Learner<Model = DelayPuf>> Learner for OneByOne<R> {
    type Model = DelayPuf;

    fn fit_once(
        &self,
        data: &Dataset,
        start: Option<&DelayPuf>,
        run: &mut Run<'_>,
    ) -> puf_learn::Result<Trial<DelayPuf>> {
        let (round, is_second_turn) = (run.attempt / 2, run.attempt % 2 == 1);
        match self {
            Self::Repeats(reliability) => reliability.fit_once(data, start, run),
            Self::Neighbours(neighbours) => neighbours.fit_once(data, start, run),
            Self::Both(reliability, _) if is_second_turn => {
                run.as_attempt(round, |run| reliability.fit_once(data, start, run))
            }
            Self::Both(_, neighbours) => run.as_attempt(round, |run| neighbours.fit_once(data, start, run)),
        }
    }
}
