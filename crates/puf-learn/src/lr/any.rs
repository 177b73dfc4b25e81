//! Logistic regression that finds the design too.

use puf_core::{DelayPuf, Design};

use super::{
    Lr,
    attempt::{Attempt, Candidate},
    interpose,
    simplify::simplified,
    tuning::{
        fit::sharpen::RESUMED_GAIN,
        search::{designs::*, repair::COMPLETE_FAVOUR},
    },
    weights::Weights,
};
use crate::{
    Dataset, Learner, Result, Run, Trial,
    search::{Choice, Judge},
};

/// [`Lr`] for a device of unknown design. Its model is the simplest Arbiter, XOR or Interpose PUF that fits.
///
/// Each run takes the sizes from the cheapest up, as far as the number of samples gives them a chance, and ends at the
/// first model that leaves only noise. A lower layer that explains much but not all gets upper layers of growing size.
/// Chains and layers that add nothing are then taken out.
///
/// ```
/// use puf_core::{Blueprint, Challenges, Puf};
/// use puf_learn::{AnyLr, Control, Dataset, Learner, StopRule};
///
/// let design = "ipuf:2,2".parse()?;
/// let crps = Blueprint::new(design, 64).device(1)?.crps(&Challenges::random(64, 50_000, 2)?)?;
/// let fitted = AnyLr.fit(&Dataset::new(&crps, 3)?, None, StopRule::default(), &Control::default())?;
/// assert_eq!(fitted.model.design(), design);
/// # Ok::<(), puf_learn::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct AnyLr;

impl Learner for AnyLr {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let mut sweep = Sweep { data, widest: (FIRST_WIDTH + run.attempt).min(MOST_WIDTH), found: Vec::new(), run };
        let best = match start {
            None => sweep.all_sizes()?,
            Some(model) => {
                let plain = Some(model.design()).filter(|design| design.is_plain());
                super::check_start(plain.unwrap_or(Design::ARBITER), data.all().bits(), model)?;
                let resumed =
                    sweep.attempt(model.design(), |attempt| attempt.resume(Weights::of(model, RESUMED_GAIN)))?;
                sweep.with_more_upper_chains(resumed)?
            }
        };
        let is_final = best.complete || sweep.run.reached(best.accuracy());
        let model = if is_final { best.weights.to_model()? } else { sweep.simplest_as_good(&best.weights)? };
        Ok(Trial { model, complete: best.complete })
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        let usual = match model.design() {
            Design::Interpose { upper, lower, .. } => Design::Interpose { upper, lower, position: None },
            design => design,
        };
        Lr::new(usual).finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        true
    }

    fn size_of(&self, model: &DelayPuf) -> usize {
        model.design().chains()
    }
}

/// A first look at a device of unknown design: its runs take turns at one, two and three XORed chains.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct FewChains;

impl FewChains {
    /// The runs in which each size has had its turn.
    pub const SIZES: usize = 3;
}

impl Learner for FewChains {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, _start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        let design = Design::Xor { chains: run.attempt % Self::SIZES + 1 };
        run.note_design(design);
        let best = Attempt::numbered(run.attempt / Self::SIZES, design, data, run).first_fit()?;
        Ok(Trial { model: best.weights.to_model()?, complete: best.complete })
    }

    fn size_of(&self, model: &DelayPuf) -> usize {
        model.design().chains()
    }
}

/// One run's way through the designs.
struct Sweep<'a, 'r> {
    data: &'a Dataset,
    widest: usize,
    /// Each model that escaped from chance level.
    found: Vec<Weights>,
    run: &'a mut Run<'r>,
}

impl Sweep<'_, '_> {
    fn all_sizes(&mut self) -> Result<Candidate> {
        let mut best = self.fresh(Design::ARBITER)?;
        let sizes = (1..=self.widest)
            .flat_map(|lower| [Design::Xor { chains: lower }, Design::Interpose { upper: 1, lower, position: None }]);
        for design in sizes.skip(1) {
            if self.is_done(&best) {
                break;
            }
            let is_near = design.lower_chains() <= best.weights.design.lower_chains() + NEAR_CHAINS;
            let follows_a_lead = is_near && best.correlation() > PARTLY_RIGHT;
            let may_escape = best.correlation() < WHOLE_LOWER_LAYER && self.has_samples_for(design);
            if follows_a_lead || may_escape {
                best = better(best, self.fresh(design)?);
            }
        }
        // An upper layer that turned out to be XORed in may have led past the true size: two chains can act as one.
        if let Design::Xor { chains: chains @ 2.. } = best.weights.design
            && let smaller = (Design::Xor { chains: chains - 1 })
            && best.complete
            && !self.run.designs.contains(&smaller)
        {
            best = better(best, self.attempt(smaller, |attempt| attempt.fresh())?);
        }
        // Near an end of the chain, an upper layer may merely stand in for a weight of each lower chain.
        let stages = best.weights.stages;
        if best.complete && best.weights.design.position(stages).is_some_and(|at| at <= 1 || at + 1 >= stages) {
            let chains = interpose::merged_lower(&best.weights, 1.0);
            let plain = Weights { design: Design::Xor { chains: chains.len() }, stages, chains };
            best = better(self.attempt(plain.design, |mut attempt| Ok(attempt.sharpened(plain)))?, best);
        }
        Ok(best)
    }

    fn fresh(&mut self, design: Design) -> Result<Candidate> {
        let found = self.attempt(design, |attempt| attempt.fresh())?;
        self.with_more_upper_chains(found)
    }

    fn with_more_upper_chains(&mut self, mut best: Candidate) -> Result<Candidate> {
        let start = best.weights.design;
        for upper in start.upper_chains() + 1..=self.widest {
            let design = Design::Interpose { upper, lower: start.lower_chains(), position: None };
            let is_in_reach = upper <= EASY_UPPER_CHAINS
                || self.has_samples_for(Design::Interpose { upper, lower: 1, position: None });
            if self.is_done(&best) || best.correlation() < WHOLE_LOWER_LAYER || !is_in_reach {
                break;
            }
            let grown = self.attempt(design, |attempt| attempt.with_new_upper_layer(&best))?;
            best = better(best, grown);
        }
        Ok(best)
    }

    /// One attempt at `design`, with its result made as simple as it can be.
    fn attempt(
        &mut self,
        design: Design,
        work: impl FnOnce(Attempt<'_, '_>) -> Result<Candidate>,
    ) -> Result<Candidate> {
        let data = self.data;
        self.run.note_design(design);
        // Each size begins with its likeliest settings, however late it joins.
        let restart = self.run.attempt.saturating_sub(design.lower_chains().saturating_sub(FIRST_WIDTH));
        let found = self.run.step(self.run.target, |run| -> Result<Candidate> {
            let found = work(Attempt::numbered(restart, design, data, run))?;
            if found.correlation() <= 0.0 {
                return Ok(found);
            }
            Ok(match simplified(&found.weights, &data.train(), |samples| run.spend(samples))? {
                Some(weights) => Attempt::numbered(restart, weights.design, data, run).sharpened(weights),
                None => found,
            })
        })?;
        if found.correlation() > 0.0 {
            self.found.push(found.weights.clone());
        }
        Ok(found)
    }

    /// The model to give when none is complete. The sweep steers by small gains, and on a small set by the training
    /// samples, so its `best` must earn its further chains on the validation set.
    fn simplest_as_good(&mut self, best: &Weights) -> Result<DelayPuf> {
        let validation = self.data.validation();
        let mut choice = Choice::new(Judge::new(&validation));
        let mut chosen = best.to_model()?;
        self.found.retain(|other| other.design.chains() < best.design.chains());
        self.found.sort_by_key(|other| other.design.chains());
        for weights in self.found.iter().chain([best]) {
            let model = weights.to_model()?;
            self.run.spend(validation.len());
            if choice.offer(validation.accuracy(&model)?, weights.design.chains()) {
                chosen = model;
            }
        }
        Ok(chosen)
    }

    fn has_samples_for(&self, design: Design) -> bool {
        let samples = self.data.all();
        Lr::new(design)
            .samples_needed(samples.bits())
            .is_none_or(|needed| needed <= SAMPLE_SHORTFALL * samples.len() as u64)
    }

    fn is_done(&self, best: &Candidate) -> bool {
        best.complete || best.ends(self.run)
    }
}

/// The later of two models, which is seldom the simpler, must earn its place.
fn better(mut first: Candidate, later: Candidate) -> Candidate {
    let margin = match later.complete {
        true => -COMPLETE_FAVOUR,
        false => LARGER_GAIN_SHARE * (1.0 - first.correlation()) + LARGER_GAIN,
    };
    let is_simpler = first.weights.design.chains() < later.weights.design.chains();
    if later.complete && is_simpler && first.correlation() > later.correlation() + margin {
        // It only looked unfinished, as a chain does whose gain noise keeps low.
        first.complete = true;
        return first;
    }
    if later.correlation() > first.correlation() + margin { later } else { first }
}
