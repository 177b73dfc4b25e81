//! The default attack: all that LR and the reliability attack can do, with or without a design.

use puf_core::{BitOrder, CrpSet, DelayPuf, Design, Mapping, Puf};
use puf_learn::{AnyLr, Beside, Dataset, FewChains, Learner, Lr, Reliability, Search};

use crate::{Attack, Control, Effort, Ending, Fitted, Mapped, Model, Modelling, Result, StopRule};

/// Two fresh runs in this many go to the reliability attack, whose runs are the longer.
const PERIOD: usize = 8;

/// The rows on which small designs are tried first. They are enough for a noisy 3-XOR of 128 stages.
const SCOUT_ROWS: usize = 1 << 15;

/// Runs LR, and beside it the reliability attack if repeated readings disagree. With no design, it finds the simplest
/// Arbiter, XOR or Interpose PUF that fits, and the bit order in which that is simplest.
#[derive(Debug, Clone)]
pub(crate) struct Strongest {
    pub design: Option<Design>,
    pub mapping: Option<Mapping>,
    pub start: Option<Mapped<DelayPuf>>,
    pub stop: StopRule,
    /// Whether the reliability attack may run.
    pub reliability: bool,
}

/// Whether some challenge was read several times with different responses.
pub(crate) fn repeats_disagree(crps: &CrpSet) -> Result<bool> {
    let Some(counts) = crps.responses().counts() else { return Ok(false) };
    let ones = &counts.ones[crps.responses().output_bit()?];
    Ok(ones.iter().zip(&counts.trials).any(|(&ones, &trials)| 0 < ones && ones < trials))
}

impl Strongest {
    fn search(
        &self,
        main: impl Learner<Model = DelayPuf>,
        train: &CrpSet,
        control: &Control,
    ) -> Result<Fitted<Mapped<DelayPuf>>> {
        let Self { design, mapping, start, stop, reliability } = self.clone();
        if reliability && design.is_none_or(Design::is_plain) && repeats_disagree(train)? {
            let learner = Beside { main, second: Reliability { design }, period: PERIOD };
            return Modelling { learner, mapping, start, stop }.run(train, control);
        }
        Modelling { learner: main, mapping, start, stop }.run(train, control)
    }

    /// Tries the smallest designs in every mapping, before any large one in the likeliest. A wrong mapping often gives a
    /// model that is partly right, and ever larger designs would otherwise be spent on improving it.
    fn scout(&self, train: &CrpSet, control: &Control) -> Result<Option<Fitted<Mapped<DelayPuf>>>> {
        let Ok(data) = Dataset::new(&train.slice(0..SCOUT_ROWS), control.seed) else { return Ok(None) };
        let features = Mapping { parity_features: true, ..Mapping::default() };
        let orders = [BitOrder::Reversed, BitOrder::BytesSwapped, BitOrder::ReversedInBytes].map(Mapping::from);
        let mut mappings = [[Mapping::default(), features].as_slice(), &orders].concat();
        mappings.retain(|mapping| mapping.check(train.challenges().bits()).is_ok());
        let stop = StopRule { runs: Some(FewChains::SIZES * mappings.len()), accuracy: None };
        let best = Search { mappings: &mappings, stop, ..Search::new(&FewChains, &data) }.run(control)?;
        let mapping = best.mapping;
        Ok(Some(best.map(|inner| Mapped { mapping, inner })))
    }

    /// The search with no design, from a small design that fits if there is one.
    fn find(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Mapped<DelayPuf>>> {
        let is_open = self.mapping.is_none() && self.start.is_none();
        let scouted =
            if is_open { self.scout(train, &control.clone().with_budget(control.budget.share(4)))? } else { None };
        let Some(Fitted { model, effort, .. }) = scouted else { return self.find_order(train, control) };
        let start = (effort.ending == Ending::Complete).then_some(model);
        let mut found = Self { start, ..*self }.find_order(train, &control.after(effort.elapsed, effort.samples))?;
        found.effort = effort.then(found.effort);
        if found.mapping.parity_features
            && let Design::Xor { chains } = found.model.inner.design()
        {
            found.model = Mapped { mapping: Mapping::default(), inner: as_rings(chains, &found.model)? };
            found.mapping = Mapping::default();
        }
        Ok(found)
    }

    /// Reversing a challenge reverses each chain and multiplies its delay by the first feature. So a device that is read
    /// backwards can be modelled too, by further chains that lean on that feature. If so, this tries the other order.
    fn find_order(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Mapped<DelayPuf>>> {
        let first = self.search(AnyLr, train, control)?;
        let (model, effort) = (&first.model.inner, &first.effort);
        let leans = |chain: &Vec<f64>| chain[0].powi(2) > 0.1 * chain.iter().map(|weight| weight * weight).sum::<f64>();
        let is_open = self.mapping.is_none() && !first.mapping.parity_features;
        let has_time = matches!(effort.ending, Ending::Complete | Ending::Settled);
        if !(is_open && has_time && model.design().chains() > 1 && model.chains().iter().any(leans)) {
            return Ok(first);
        }
        let reversed = Mapping::from(match first.mapping.order {
            BitOrder::AsStored => BitOrder::Reversed,
            BitOrder::Reversed => BitOrder::AsStored,
            BitOrder::BytesSwapped => BitOrder::ReversedInBytes,
            BitOrder::ReversedInBytes => BitOrder::BytesSwapped,
        });
        let rest = control.after(effort.elapsed, effort.samples);
        let second = Self { mapping: Some(reversed), start: None, ..*self }.search(AnyLr, train, &rest)?;

        let effort = Effort { ending: effort.ending, ..effort.clone().then(second.effort.clone()) };
        let is_simpler = second.model.inner.design().chains() < model.design().chains()
            && second.validation_accuracy > first.validation_accuracy - 0.01;
        Ok(Fitted { effort, ..if is_simpler { second } else { first } })
    }
}

/// Chains that take the stored bits as their parity features are Bistable Rings, which is the simpler account of them.
fn as_rings(chains: usize, model: &Mapped<DelayPuf>) -> Result<DelayPuf> {
    let mut weights = model.inner.chains();
    if model.mapping.order == BitOrder::Reversed {
        weights.iter_mut().for_each(|chain| chain[..model.inner.challenge_bits()].reverse());
    }
    Ok(DelayPuf::from_chains(Design::BistableRing { chains }, &weights)?)
}

impl Attack for Strongest {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let mut fitted = match self.design {
            Some(design) => self.search(Lr::new(design), train, control)?,
            None => self.find(train, control)?,
        };
        // It may have been reached by taking chains out of another, or by counting them.
        let found = fitted.model.inner.design();
        if self.design.is_none() && !fitted.effort.designs.contains(&found) {
            fitted.effort.designs.push(found);
        }
        Ok(fitted.map(|Mapped { mapping, inner }| Mapped { mapping, inner: inner.into() }))
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        Lr::new(self.design?).samples_needed(stages)
    }

    fn crps_needed_like(&self, crps: &CrpSet) -> Option<u64> {
        let stages = crps.challenges().bits();
        let by_lr = self.crps_needed(stages)?;
        if !(self.reliability && repeats_disagree(crps).ok()?) {
            return Some(by_lr);
        }
        let repeats = crps.responses().readings() as f64 / crps.len() as f64;
        Some(by_lr.min(Reliability::challenges_needed(self.design?, stages, repeats)))
    }
}

/// The reliability attack alone, which refuses CRPs that it can learn nothing from.
pub(crate) struct ReliabilityAlone(pub crate::BoxedAttack);

impl Attack for ReliabilityAlone {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        if repeats_disagree(train)? { self.0.run(train, control) } else { Err(crate::Error::NoRepeats) }
    }
}
