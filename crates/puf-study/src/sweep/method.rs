//! The attack of one run: a named method, the published ways to tune it, and its rule for restarts.

use std::sync::OnceLock;

use puf_attacks::{
    Attack, BoxedAttack, Control, Fitted, Mapped, Method, Model, Modelling, Options, Splitting, StopRule,
};
use puf_core::{Challenges, CrpSet, Design, Mapping, pack, seed};
use puf_learn::PaperLr;
use serde::{Deserialize, Serialize};

use crate::{Result, error::refuse};

/// The methods that only some builds have, each with its feature.
const OPTIONAL: [(&str, &str); 3] = [("mlp", "mlp"), ("split-mlp", "mlp"), ("logistic", "linfa")];

/// The published splitting attack starts again while its accuracy is no higher than this.
const CHANCE: f64 = 0.55;

/// A method's name in its usual form, whether or not this build has it.
pub fn name(text: &str) -> Result<&'static str> {
    match OPTIONAL.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        Some((name, _)) => Ok(name),
        None => Ok(text.parse::<Method>()?.name()),
    }
}

/// The settings that bear on the attack alone.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tactics {
    method: Option<String>,
    pub majority: Option<bool>,
    pub budget: Option<u64>,
    restarts: Option<u64>,
    stop_at: Option<f64>,
    l2: Option<f64>,
    batch: Option<usize>,
    iterations: Option<usize>,
    first_guess: Option<f64>,
    first_accuracy: Option<f64>,
    balanced: Option<bool>,
}

impl Tactics {
    /// Writes the defaults in, so that a result says what it came from, and refuses what does not suit `design`.
    pub fn complete(&mut self, design: Design) -> Result<()> {
        let name = self.method.get_or_insert_with(|| Method::default().name().into());
        // About a minute either way.
        self.budget.get_or_insert(if name.ends_with("mlp") { 100_000_000 } else { 10_000_000_000 });
        if self.unavailable().is_none() {
            self.build(design, None, None).map(drop).map_err(|error| {
                crate::Error::Invalid(format!("{error}; a [[part]] can keep a setting to the runs that it suits"))
            })?;
        }
        Ok(())
    }

    pub fn unavailable(&self) -> Option<String> {
        let name = self.method.as_deref().filter(|name| name.parse::<Method>().is_err())?;
        let (_, feature) = OPTIONAL.iter().find(|(optional, _)| *optional == name)?;
        Some(format!("this build has no method {name}; build it with the feature `{feature}`"))
    }

    /// `true_uniformity` is the share of ones before the training set was balanced.
    fn build(&self, design: Design, mapping: Option<Mapping>, true_uniformity: Option<f64>) -> Result<BoxedAttack> {
        let method: Method = self.method.as_deref().map_or(Ok(Method::default()), str::parse)?;
        let stop = StopRule { accuracy: self.stop_at, runs: self.restarts.map(|_| 1) };
        let usual = method.attack_with(design, Options { mapping, stop, ..Options::default() })?;
        let paper = |chains, bias, true_uniformity| {
            let usual = PaperLr::new(chains);
            let (l2, max_iterations) = (self.l2.unwrap_or(usual.l2), self.iterations.unwrap_or(usual.max_iterations));
            PaperLr { bias, l2, max_iterations, batch_size: self.batch, true_uniformity, ..usual }
        };
        match method {
            Method::SplitLr { bias } => {
                let (upper, lower) = (design.upper_chains(), design.lower_chains());
                let usual = Splitting::new(paper(upper, bias, None), paper(lower, bias, true_uniformity));
                let learner = Splitting {
                    position: if let Design::Interpose { position, .. } = design { position } else { None },
                    first_guess: self.first_guess.unwrap_or(usual.first_guess),
                    first_accuracy: self.first_accuracy.unwrap_or(usual.first_accuracy),
                    relative: self.restarts.is_none(),
                    ..usual
                };
                Ok(Modelling { mapping, stop, ..Modelling::new(learner) }.boxed())
            }
            _ if self.first_guess.or(self.first_accuracy).is_some() => {
                refuse!("`first_guess` and `first_accuracy` are settings of split-lr, not of {method}")
            }
            Method::PaperLr { bias } | Method::Linearise { bias } => {
                Ok(Modelling { mapping, stop, ..Modelling::new(paper(design.chains(), bias, true_uniformity)) }.boxed())
            }
            _ if self.l2.is_some() || self.batch.or(self.iterations).is_some() => {
                refuse!("`l2`, `batch` and `iterations` are settings of the published LR, not of {method}")
            }
            _ => Ok(usual),
        }
    }
}

/// [`Tactics`] as an attack.
pub struct Planned<'a> {
    pub tactics: &'a Tactics,
    pub design: Design,
    /// Whether the order of the challenge bits is unknown, as it is in a measured file.
    pub seeks_mapping: bool,
    /// The challenges that the attack was given, once it has run.
    pub seen: OnceLock<Challenges>,
}

impl Planned<'_> {
    /// A method with few restarts would never get to the other bit orders, so `lr` finds the order for it.
    fn mapping(&self, train: &CrpSet, control: &Control) -> Result<Option<Mapping>> {
        if !self.seeks_mapping {
            return Ok(Some(Mapping::default()));
        }
        if self.tactics.restarts.is_none() {
            return Ok(None);
        }
        let scout = control.clone().with_budget(puf_attacks::Budget::Samples(2_000_000_000));
        let found = Modelling::lr(self.design).run(train, &scout)?;
        let baseline = puf_metrics::baseline(train.responses())?.estimate;
        Ok(Some(if 1.0 - found.validation_accuracy < 0.9 * (1.0 - baseline) {
            found.mapping
        } else {
            Mapping::default()
        }))
    }

    fn fit(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Mapped<Model>>> {
        self.seen.get_or_init(|| train.challenges().clone());
        let (mapping, ones) = (self.mapping(train, control)?, puf_metrics::uniformity(train.responses())?.estimate);
        let balanced = (self.tactics.balanced == Some(true)).then(|| balance(train)).transpose()?;
        let attack = self.tactics.build(self.design, mapping, balanced.as_ref().map(|_| ones))?;
        let train = balanced.as_ref().unwrap_or(train);

        let mut best = attack.run(train, control)?;
        for restart in 0..self.tactics.restarts.unwrap_or(0) {
            let (mut effort, left) =
                (best.effort.clone(), control.budget.after(best.effort.elapsed, best.effort.samples));
            if best.validation_accuracy > CHANCE || left == puf_attacks::Budget::Samples(0) {
                break;
            }
            let seed = seed::derive(control.seed, &[seed::label("restart"), restart]);
            let next = attack.run(train, &Control { seed, ..control.clone() }.with_budget(left))?;
            effort.runs += next.effort.runs;
            effort.samples += next.effort.samples;
            effort.ending = next.effort.ending;
            best = Fitted { effort, ..if next.validation_accuracy > best.validation_accuracy { next } else { best } };
        }
        Ok(best)
    }
}

impl Attack for Planned<'_> {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> puf_attacks::Result<Fitted<Self::Model>> {
        self.fit(train, control).map_err(|error| match error {
            crate::Error::Attack(error) => error,
            other => puf_learn::Error::Backend(other.to_string()).into(),
        })
    }
}

/// Equally many CRPs of each response.
fn balance(crps: &CrpSet) -> Result<CrpSet> {
    let votes = &crps.responses().bits()?[0];
    let mut room = [votes.count_ones().min(votes.count_zeros()); 2];
    let keep = votes.iter().by_vals().map(|vote| {
        let room = &mut room[usize::from(vote)];
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    Ok(crps.filter(&pack(keep))?)
}
