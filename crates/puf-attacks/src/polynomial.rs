//! The attacks that fit a polynomial and need no design: LMN for bits, and least squares for real values.

use std::time::Instant;

use puf_core::{BitOrder, CrpSet, Mapping, Puf, seed};
use puf_learn::{Features, Polynomial, Sign, Variables};

use crate::{Attack, Budget, Control, Effort, Ending, Error, Fitted, Mapped, Model, Result, Split};

/// The most rows on which the terms are chosen.
const MAX_VALIDATION: usize = 1 << 15;

/// No other terms are tried once a fit is this good.
const PERFECT: f64 = 1.0 - 1e-7;

/// What is known of a polynomial's terms. The rest is chosen on a tenth of the CRPs, and the winner is then fitted to
/// all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Terms {
    /// The most variables in a product. If it is open, 1 and 2 are tried.
    pub degree: Option<usize>,
    /// The variables. If they are open, both the challenge bits and the parity features are tried.
    pub variables: Option<Variables>,
}

impl From<Features> for Terms {
    fn from(Features { variables, degree }: Features) -> Self {
        Self { degree: Some(degree), variables: Some(variables) }
    }
}

/// The low-degree attack of Linial, Mansour and Nisan: the sign of [`Polynomial::fourier`]. Its model is a
/// [`Model::Sign`].
///
/// ```
/// use puf_attacks::{Control, Lmn, evaluate};
/// use puf_core::{Blueprint, Challenges, Design, Puf};
///
/// let crps = Blueprint::new(Design::ARBITER, 32).device(1)?.crps(&Challenges::random(32, 20_000, 2)?)?;
/// assert!(evaluate(&Lmn::default(), crps, &Control::default())?.score.accuracy.estimate > 0.95);
/// # Ok::<(), puf_attacks::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Lmn {
    /// The terms.
    pub terms: Terms,
    /// The one mapping to use, where it is known. Otherwise parity features are tried in each bit order.
    pub mapping: Option<Mapping>,
}

/// [`Polynomial::least_squares`] on every column of real-valued responses. Its model is a [`Model::Polynomial`], and
/// [`evaluate_real`](crate::evaluate_real) scores it.
///
/// With open terms it tries [`Features::LINEAR`], [`Features::PARITY`] and [`Features::QUADRATIC`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct LeastSquares {
    /// The terms.
    pub terms: Terms,
    /// The one mapping to use, where it is known. Otherwise parity features are tried in each bit order.
    pub mapping: Option<Mapping>,
}

impl Terms {
    /// Nothing is known. This is the default.
    pub const OPEN: Self = Self { degree: None, variables: None };

    /// The choices that remain, the simplest first.
    fn open(self) -> Vec<Features> {
        let degrees = self.degree.map_or(1..=2, |degree| degree..=degree);
        let all = degrees
            .flat_map(|degree| [Variables::Bits, Variables::Parity].map(|variables| Features { variables, degree }));
        all.filter(|features| self.variables.is_none_or(|variables| variables == features.variables)).collect()
    }
}

impl LeastSquares {
    fn choices(&self) -> Vec<Features> {
        match self.terms == Terms::OPEN {
            true => vec![Features::LINEAR, Features::PARITY, Features::QUADRATIC],
            false => self.terms.open(),
        }
    }
}

impl Attack for Lmn {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        let train = train.bit(train.responses().output_bit()?)?;
        let votes = &train.responses().bits()?[0];
        if !votes.is_empty() && (votes.all() || votes.not_any()) {
            return Err(puf_learn::Error::Constant(votes[0]).into());
        }
        let fit = |crps: &CrpSet, features, control: &Control| {
            Ok(Polynomial::fourier(crps, features, control).map(|(found, rows)| (Model::Sign(Sign(found)), rows))?)
        };
        choose(&self.terms.open(), self.mapping, &train, control, &fit)
    }
}

impl Attack for LeastSquares {
    type Model = Mapped<Model>;

    fn run(&self, train: &CrpSet, control: &Control) -> Result<Fitted<Self::Model>> {
        train.responses().reals().ok_or(Error::NeedsReals)?;
        let fit = |crps: &CrpSet, features, control: &Control| {
            Ok(Polynomial::least_squares(crps, features, control)
                .map(|(found, rows)| (Model::Polynomial(found), rows))?)
        };
        choose(&self.choices(), self.mapping, train, control, &fit)
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        Some(self.choices().last()?.terms(stages).ok()? as u64)
    }
}

type Fit<'a> = dyn Fn(&CrpSet, Features, &Control) -> Result<(Model, u64)> + 'a;

/// Fits each choice of terms in each bit order that matters to it, and then the best of them to all of `train`.
fn choose(
    choices: &[Features],
    known: Option<Mapping>,
    train: &CrpSet,
    control: &Control,
    fit: &Fit,
) -> Result<Fitted<Mapped<Model>>> {
    let plans = plans(choices, known, train.challenges().bits());
    let (started, mut effort) = (
        Instant::now(),
        Effort {
            ending: Ending::Complete,
            runs: 0,
            samples: 0,
            elapsed: Default::default(),
            mappings: Vec::new(),
            designs: Vec::new(),
            contenders: Vec::new(),
        },
    );
    let run = |(features, mapping): (Features, Mapping), crps: &CrpSet, effort: &mut Effort| -> Result<_> {
        let left = control.clone().with_budget(control.budget.after(started.elapsed(), effort.samples));
        let mapped = CrpSet::new(mapping.apply(crps.challenges())?, crps.responses().clone())?;
        let (inner, samples) = fit(&mapped, features, &left)?;
        effort.mappings.extend((!effort.mappings.contains(&mapping)).then_some(mapping));
        (effort.runs, effort.samples, effort.elapsed) = (effort.runs + 1, effort.samples + samples, started.elapsed());
        effort.ending = match control.budget {
            _ if control.cancel.is_cancelled() => Ending::Cancelled,
            Budget::Time(limit) if effort.elapsed >= limit => Ending::OutOfBudget,
            Budget::Samples(limit) if effort.samples > limit => Ending::OutOfBudget,
            _ => Ending::Complete,
        };
        Ok(Mapped { mapping, inner })
    };
    if let [only] = plans[..] {
        let model = run(only, train, &mut effort)?;
        // With nothing to choose, nothing is held out, and some training rows stand in.
        let validation_accuracy = quality(&model, &train.slice(0..256))?;
        return Ok(Fitted { mapping: model.mapping, model, validation_accuracy, effort });
    }

    let (share, key) =
        (MAX_VALIDATION as f64 / train.len() as f64, seed::derive(control.seed, &[seed::label("choose")]));
    let Split { train: rest, test: validation, .. } = Split::by_share(train, share.min(0.1), key)?;
    if validation.len() < 3 || rest.is_empty() {
        let found = train.challenges().distinct();
        return Err(puf_learn::Error::TooFew { task: "choose the terms", found, needed: 100 }.into());
    }
    let model = run(plans[0], &rest, &mut effort)?;
    let (mut best, mut plan, mut model) = (quality(&model, &validation)?, plans[0], model);
    for &other in &plans[1..] {
        if best < PERFECT && effort.ending == Ending::Complete {
            let rival = run(other, &rest, &mut effort)?;
            if let found = quality(&rival, &validation)?
                && found > best
            {
                (best, plan, model) = (found, other, rival);
            }
        }
    }
    if best < PERFECT && effort.ending == Ending::Complete {
        let whole = run(plan, train, &mut effort)?;
        // A fit that was cut short may be worse than the one in hand.
        model = if effort.ending == Ending::Complete { whole } else { model };
    }
    Ok(Fitted { mapping: model.mapping, model, validation_accuracy: best, effort })
}

/// Products of challenge bits are the same in any order, but parity features are not.
fn plans(choices: &[Features], known: Option<Mapping>, bits: usize) -> Vec<(Features, Mapping)> {
    let orders = [BitOrder::AsStored, BitOrder::Reversed, BitOrder::BytesSwapped, BitOrder::ReversedInBytes];
    let mappings = |features: Features| match (known, features.variables) {
        (None, Variables::Parity) => {
            Vec::from_iter(orders.map(Mapping::from).into_iter().filter(|m| m.check(bits).is_ok()))
        }
        _ => vec![known.unwrap_or_default()],
    };
    choices
        .iter()
        .flat_map(|&features| mappings(features).into_iter().map(move |mapping| (features, mapping)))
        .collect()
}

/// The accuracy, or for real values the mean correlation.
fn quality(model: &impl Puf, crps: &CrpSet) -> Result<f64> {
    let predicted = model.eval(crps.challenges())?;
    if predicted.reals().is_none() {
        return Ok(puf_metrics::accuracy(&predicted, crps.responses())?.estimate);
    }
    let all = puf_metrics::correlation(&predicted, crps.responses())?;
    Ok(all.iter().map(|r| r.estimate).sum::<f64>() / all.len() as f64)
}
