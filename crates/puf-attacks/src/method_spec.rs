//! An attack as a user describes it, in a command, a sweep file or a program.

use puf_core::{CrpSet, Design, Mapping, Responses, pack, seed};
use puf_learn::{Backend, PaperLr};
use serde::{Deserialize, Serialize};

use crate::{
    Attack, BoxedAttack, Budget, Control, Error, Fitted, Mapped, Method, Model, Modelling, Options, Result, Splitting,
    StopRule, Terms, Variables,
};

/// The published splitting attack starts again while its accuracy is no higher than this.
const CHANCE: f64 = 0.55;

/// The samples with which `lr` looks for the bit order on behalf of a method that has few restarts: about 20 seconds.
const ORDER_SAMPLES: u64 = 2_000_000_000;

/// A method with its settings. Whatever is left out has its usual value, and a setting that the method lacks is refused.
///
/// ```
/// use puf_attacks::{Control, Method, MethodSpec, Options, evaluate};
/// use puf_core::{Blueprint, Challenges, Design, Puf};
///
/// let crps = Blueprint::new(Design::ARBITER, 32).device(1)?.crps(&Challenges::random(32, 20_000, 2)?)?;
/// let spec = MethodSpec { method: Some("lmn".parse::<Method>()?), degree: Some(1), ..MethodSpec::default() };
/// let attack = spec.attack(None, Options::default())?;
/// assert!(evaluate(&attack, crps, &Control::default())?.score.accuracy.estimate > 0.95);
/// # Ok::<(), puf_attacks::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct MethodSpec {
    /// The method; by default the strongest.
    pub method: Option<Method>,
    /// For `lmn` and `least-squares`, the most variables in a product.
    pub degree: Option<usize>,
    /// For those two, what is multiplied.
    pub variables: Option<Variables>,
    /// For `mlp` and `split-mlp`, where they train.
    pub backend: Option<Backend>,
    /// Follow the published splitting attack: start again only while at 55% or less, this many times at most.
    pub restarts: Option<u64>,
    /// Stop at this validation accuracy.
    pub stop_at: Option<f64>,
    /// Train on equally many CRPs of each response. The published LR then corrects its log-odds.
    pub balanced: Option<bool>,
    /// [`PaperLr::l2`].
    pub l2: Option<f64>,
    /// [`PaperLr::batch_size`].
    pub batch: Option<usize>,
    /// [`PaperLr::max_iterations`].
    pub iterations: Option<usize>,
    /// [`Splitting::first_guess`].
    pub first_guess: Option<f64>,
    /// [`Splitting::first_accuracy`].
    pub first_accuracy: Option<f64>,
}

impl MethodSpec {
    /// The same settings, with the strongest method for responses of this kind if none was chosen.
    #[must_use]
    pub fn for_responses(self, responses: &Responses) -> Self {
        let strongest = if responses.reals().is_some() { Method::LeastSquares(Terms::OPEN) } else { Method::default() };
        Self { method: self.method.or(Some(strongest)), ..self }
    }

    /// The attack on a design that may be unknown.
    ///
    /// # Errors
    /// If the method is not in this build, lacks one of the settings, or cannot take the design or the options.
    pub fn attack(&self, design: Option<Design>, options: Options) -> Result<BoxedAttack> {
        let once = self.build(design, options.clone(), None)?;
        if self.restarts.is_none() && self.balanced != Some(true) {
            return Ok(once);
        }
        Ok(Box::new(AsPublished { spec: *self, design, options }))
    }

    /// `true_uniformity` is the share of ones before the training set was balanced.
    fn build(&self, design: Option<Design>, options: Options, true_uniformity: Option<f64>) -> Result<BoxedAttack> {
        let terms = Terms { degree: self.degree, variables: self.variables };
        let method = self.method.unwrap_or_default().with_terms(terms)?;
        let lacks = |settings, owner| Err(Error::Setting { method: method.name(), settings, owner });
        let is_splitting = matches!(method, Method::SplitLr { .. });
        if !is_splitting && self.first_guess.or(self.first_accuracy).is_some() {
            return lacks("first guess or first accuracy", "split-lr");
        }
        let is_published = is_splitting || matches!(method, Method::PaperLr { .. } | Method::Linearise { .. });
        if !is_published && (self.l2.is_some() || self.batch.or(self.iterations).is_some()) {
            return lacks("penalty, batch or iterations", "the published LR");
        }
        if self.backend.is_some() && !matches!(method, Method::Mlp | Method::SplitMlp) {
            return lacks("back end", "mlp and split-mlp");
        }

        let runs = self.restarts.map(|_| 1).or(options.stop.runs);
        let (mapping, stop) = (options.mapping, StopRule { accuracy: self.stop_at.or(options.stop.accuracy), runs });
        let backend = self.backend.unwrap_or(options.backend);
        let usual = method.attack_on(design, Options { stop, backend, ..options })?;
        let paper = |chains, bias, true_uniformity| {
            let usual = PaperLr::new(chains);
            let (l2, max_iterations) = (self.l2.unwrap_or(usual.l2), self.iterations.unwrap_or(usual.max_iterations));
            PaperLr { bias, l2, max_iterations, batch_size: self.batch, true_uniformity, ..usual }
        };
        Ok(match (method, design) {
            (Method::SplitLr { bias }, Some(Design::Interpose { upper, lower, position })) => {
                let usual = Splitting::new(paper(upper, bias, None), paper(lower, bias, true_uniformity));
                let learner = Splitting {
                    position,
                    first_guess: self.first_guess.unwrap_or(usual.first_guess),
                    first_accuracy: self.first_accuracy.unwrap_or(usual.first_accuracy),
                    relative: self.restarts.is_none(),
                    ..usual
                };
                Modelling { mapping, stop, ..Modelling::new(learner) }.boxed()
            }
            (Method::PaperLr { bias } | Method::Linearise { bias }, Some(design)) => {
                Modelling { mapping, stop, ..Modelling::new(paper(design.chains(), bias, true_uniformity)) }.boxed()
            }
            _ => usual,
        })
    }
}

/// An attack with the papers' balanced sample or their rule for restarts.
struct AsPublished {
    spec: MethodSpec,
    design: Option<Design>,
    options: Options,
}

impl AsPublished {
    /// A method with few restarts would never get to the other bit orders, so `lr` finds the order for it.
    fn mapping(&self, train: &CrpSet, control: &Control) -> Result<Option<Mapping>> {
        if self.options.mapping.is_some() || self.spec.restarts.is_none() {
            return Ok(self.options.mapping);
        }
        let budget =
            if let Budget::Time(_) = control.budget { control.budget.share(4) } else { Budget::Samples(ORDER_SAMPLES) };
        let lr = Method::LrAlone
            .attack_on(self.design, Options { wiring: self.options.wiring.clone(), ..Options::default() })?;
        let found = lr.run(train, &control.clone().with_budget(budget))?;
        let blind_errors = 1.0 - puf_metrics::baseline(train.responses())?.estimate;
        let has_learned = 1.0 - found.validation_accuracy < 0.9 * blind_errors;
        Ok(Some(if has_learned { found.mapping } else { Mapping::default() }))
    }
}

impl Attack for AsPublished {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let started = std::time::Instant::now();
        let options = Options { mapping: self.mapping(train, control)?, ..self.options.clone() };
        let ones = puf_metrics::uniformity(train.responses())?.estimate;
        let balanced = (self.spec.balanced == Some(true)).then(|| balance(train)).transpose()?;
        let attack = self.spec.build(self.design, options, balanced.as_ref().map(|_| ones))?;
        let train = balanced.as_ref().unwrap_or(train);

        let mut best = attack.run(train, &control.after(started.elapsed(), 0))?;
        for restart in 0..self.spec.restarts.unwrap_or(0) {
            let left = control.after(started.elapsed(), best.effort.samples);
            if best.validation_accuracy > CHANCE || left.budget.is_spent() || control.cancel.is_cancelled() {
                break;
            }
            let seed = seed::derive(control.seed, &[seed::label("restart"), restart]);
            let next = attack.run(train, &Control { seed, ..left })?;
            let effort = best.effort.clone().then(next.effort.clone());
            best = Fitted { effort, ..if next.validation_accuracy > best.validation_accuracy { next } else { best } };
        }
        Ok(best)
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
