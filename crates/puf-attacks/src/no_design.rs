//! The attacks on a device whose design is not known.

use std::time::Instant;

use puf_core::{BitOrder, CrpSet, DelayPuf, Design, Mapping, Puf};
use puf_learn::{AnyLr, Dataset, FewChains, Learned, Learner, Portfolio, Reliability, Search};

use crate::{
    Attack, Control, Effort, Ending, Fitted, Mapped, Model, Modelling, Result, StopRule,
    modelling::{over_mappings, saved},
    one_by_one::OneByOne,
};

/// The rows on which small designs are tried first. They are enough for a noisy 3-XOR of 128 stages.
const SCOUT_ROWS: usize = 1 << 15;

/// That first look takes at most one part in this many of the budget, and so does each try of a Lightweight Secure PUF.
const SIDE_PARTS: usize = 4;

/// A chain leans on its first feature if that has this share of its weights' variance: six times its due at 64 stages.
const LEANING: f64 = 0.1;

/// A chain that has this share on any one feature stands for that feature, and is no chain of the device.
const ONE_FEATURE: f64 = 0.5;

/// A simpler model is taken unless it is this much less accurate.
const SIMPLICITY: f64 = 0.01;

/// The runs that each size of Lightweight Secure PUF gets as a simpler account of a model.
const LIGHTWEIGHT_RUNS: usize = 6;

/// Finds the simplest design that fits, and the bit order in which that is simplest.
#[derive(Debug, Clone)]
pub(crate) struct NoDesign {
    pub mapping: Option<Mapping>,
    pub stop: StopRule,
    /// Whether the attacks that find chains one by one may run.
    pub one_by_one: bool,
    /// Whether the other learners of the [`Portfolio`] run beside the search among Arbiter, XOR and Interpose PUFs.
    pub portfolio: bool,
}

type Found = Fitted<Mapped<Learned>>;

impl NoDesign {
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

    fn search(&self, start: Option<Mapped<DelayPuf>>, train: &CrpSet, control: &Control) -> Result<Found> {
        let started = Instant::now();
        let second = if self.one_by_one { OneByOne::for_crps(Reliability::default(), None, train)? } else { None };
        let control = &control.after(started.elapsed(), 0);
        match second {
            Some(second) => self.search_with(second.beside(AnyLr), start, train, control),
            None => self.search_with(AnyLr, start, train, control),
        }
    }

    fn search_with(
        &self,
        learner: impl Learner<Model = DelayPuf>,
        start: Option<Mapped<DelayPuf>>,
        train: &CrpSet,
        control: &Control,
    ) -> Result<Found> {
        let Self { mapping, stop, .. } = *self;
        if !self.portfolio {
            return Ok(as_found(Modelling { learner, mapping, start, stop }.run(train, control)?));
        }
        let (first, start) = start.as_ref().map(|start| (start.mapping, &start.inner)).unzip();
        over_mappings(train, mapping, first, control, |data, mappings, control| {
            Portfolio { chains: Some(&learner), data, mappings, start, stop }.run(control)
        })
    }

    /// The simplest model that is as good as `found`.
    ///
    /// Reversing a challenge reverses each chain and multiplies its delay by the first feature, and the input network of
    /// a Lightweight Secure PUF does much the same with other features. So a plain design can model such devices too, by
    /// further chains that lean on those features. If any does, this tries the simpler accounts.
    fn simplest(&self, mut found: Found, train: &CrpSet, control: &Control) -> Result<Found> {
        let Learned::Chains(model) = &found.model.inner else { return Ok(found) };
        let has_time = matches!(found.effort.ending, Ending::Complete | Ending::Settled);
        let design = model.design();
        if !has_time || found.mapping.parity_features || !design.is_plain() || design.chains() == 1 {
            return Ok(found);
        }
        let part = |found: &Found| {
            let rest = control.after(found.effort.elapsed, found.effort.samples);
            rest.clone().with_budget(rest.budget.share(SIDE_PARTS))
        };
        if variance_shares(&found).iter().any(|chain| chain[0] > LEANING) {
            let reversed = Self { mapping: Some(reversed(found.mapping.order).into()), portfolio: false, ..*self };
            let rival = reversed.search(None, train, &control.after(found.effort.elapsed, found.effort.samples))?;
            found = simpler(found, rival);
        }
        let has_single_feature = variance_shares(&found).iter().flatten().any(|&share| share > ONE_FEATURE);
        if has_single_feature && self.portfolio && train.challenges().bits().is_multiple_of(2) {
            let stop = StopRule { runs: Some(LIGHTWEIGHT_RUNS), ..self.stop };
            let mut chains = 1;
            // Each of its chains takes at least two plain ones.
            while 2 * chains <= chains_of(&found) {
                let attack = Modelling { stop, ..Modelling::lr(Design::Lightweight { chains, outputs: None }) };
                let rival = as_found(attack.run(train, &part(&found))?);
                found = simpler(found, rival);
                chains += 1;
            }
        }
        Ok(found)
    }

    /// The search over every mapping, from a small design that fits if there is one.
    fn find(&self, train: &CrpSet, control: &Control) -> Result<Found> {
        let scouted = self.scout(train, &control.clone().with_budget(control.budget.share(SIDE_PARTS)))?;
        let Some(scouted) = scouted else { return self.simplest(self.search(None, train, control)?, train, control) };
        let rest = control.after(scouted.effort.elapsed, scouted.effort.samples);
        let start = (scouted.effort.ending == Ending::Complete).then(|| scouted.model.clone());
        let found = self.simplest(self.search(start, train, &rest)?, train, &rest)?;

        // The search may have been cut off before it came to the mapping in which the first look did best.
        let scouted = as_found(scouted);
        let is_behind = found.effort.ending != Ending::Complete
            && chains_of(&scouted) < chains_of(&found)
            && scouted.validation_accuracy > found.validation_accuracy
            && train.len() <= SCOUT_ROWS;
        let mut effort = scouted.effort.clone().then(found.effort.clone());
        effort.contenders.iter_mut().for_each(|contender| contender.won &= !is_behind);
        let mut found = Fitted { effort, ..if is_behind { scouted } else { found } };
        if let Some(rings) = as_rings(&found.model)? {
            found.model = Mapped { mapping: Mapping::default(), inner: Learned::Chains(rings) };
            found.mapping = Mapping::default();
        }
        Ok(found)
    }
}

fn as_found(fitted: Fitted<Mapped<DelayPuf>>) -> Found {
    fitted.map(|Mapped { mapping, inner }| Mapped { mapping, inner: Learned::Chains(inner) })
}

fn chains_of(found: &Found) -> usize {
    if let Learned::Chains(model) = &found.model.inner { model.design().chains() } else { usize::MAX }
}

/// `rival` if it has fewer chains and is about as accurate, and else `found`, with the effort of both.
fn simpler(found: Found, rival: Found) -> Found {
    let effort = Effort { ending: found.effort.ending, ..found.effort.clone().then(rival.effort.clone()) };
    let is_as_good = rival.validation_accuracy > found.validation_accuracy - SIMPLICITY;
    Fitted { effort, ..if is_as_good && chains_of(&rival) < chains_of(&found) { rival } else { found } }
}

/// For each chain, the share of its weights' variance that each feature has. The bias counts, but is not listed.
fn variance_shares(found: &Found) -> Vec<Vec<f64>> {
    let Learned::Chains(model) = &found.model.inner else { return Vec::new() };
    let shares = |chain: &Vec<f64>| {
        let total: f64 = chain.iter().map(|weight| weight * weight).sum();
        chain[..chain.len() - 1].iter().map(|weight| weight * weight / total).collect()
    };
    model.chains().iter().map(shares).collect()
}

fn reversed(order: BitOrder) -> BitOrder {
    match order {
        BitOrder::AsStored => BitOrder::Reversed,
        BitOrder::Reversed => BitOrder::AsStored,
        BitOrder::BytesSwapped => BitOrder::ReversedInBytes,
        BitOrder::ReversedInBytes => BitOrder::BytesSwapped,
    }
}

/// XORed chains that take the stored bits as their parity features are Bistable Rings, which is the simpler account.
fn as_rings(Mapped { mapping, inner }: &Mapped<Learned>) -> Result<Option<DelayPuf>> {
    let Learned::Chains(model) = inner else { return Ok(None) };
    let (Design::Xor { chains }, true) = (model.design(), mapping.parity_features) else { return Ok(None) };
    let mut weights = model.chains();
    if mapping.order == BitOrder::Reversed {
        weights.iter_mut().for_each(|chain| chain[..model.challenge_bits()].reverse());
    }
    Ok(Some(DelayPuf::from_chains(Design::BistableRing { chains }, &weights)?))
}

impl Attack for NoDesign {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let found =
            if self.mapping.is_some() { self.search(None, train, control)? } else { self.find(train, control)? };
        let mut fitted = saved(found);
        // It may have been reached by taking chains out of another, or by counting them.
        if let Some(design) = fitted.model.inner.design()
            && !fitted.effort.designs.contains(&design)
        {
            fitted.effort.designs.push(design);
        }
        Ok(fitted)
    }
}

/// The networks of the [`Portfolio`], with nothing beside them.
#[derive(Debug, Clone)]
pub(crate) struct NetworksAlone {
    pub mapping: Option<Mapping>,
    pub stop: StopRule,
}

impl Attack for NetworksAlone {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let found = over_mappings(train, self.mapping, None, control, |data, mappings, control| {
            Portfolio { chains: None, mappings, stop: self.stop, ..Portfolio::new(data) }.run(control)
        })?;
        Ok(saved(found))
    }
}
