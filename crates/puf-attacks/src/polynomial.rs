//! The attacks that fit a polynomial and need no design: LMN for bits, and least squares for real values.

use std::time::{Duration, Instant};

use puf_core::{BitOrder, CrpSet, Mapping, Puf, seed};
use puf_learn::{Features, Polynomial, Sign, Variables};

use crate::{Attack, Budget, Control, Effort, Ending, Error, Fitted, Mapped, Model, Result, Split};

/// The most rows on which the terms are chosen.
const MAX_VALIDATION: usize = 1 << 15;

/// Scoring one choice of terms takes at most this many products, about a twentieth of a second, down to the fewest rows.
const VALIDATION_PRODUCTS: usize = 1 << 30;
const MIN_VALIDATION: usize = 64;

/// The training rows on which the only choice of terms is scored.
const STAND_INS: usize = 256;

/// Least squares on this many rows for each term fits a hundredth of the noise, so more would not change the choice.
const ROWS_A_TERM: usize = 100;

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
        choose(&self.terms.open(), self.mapping, &train, control, &fit, Time::Shared)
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
        choose(&self.choices(), self.mapping, train, control, &fit, Time::InTurn)
    }

    fn crps_needed(&self, stages: usize) -> Option<u64> {
        Some(self.choices().last()?.terms(stages).ok()? as u64)
    }
}

type Fit<'a> = dyn Fn(&CrpSet, Features, &Control) -> Result<(Model, u64)> + 'a;

/// Terms, and the bit order in which they are taken.
type Plan = (Features, Mapping);

/// How the plans divide a time limit.
#[derive(Clone, Copy, PartialEq)]
enum Time {
    /// Each has an equal part of what is left. A fit on a part of the CRPs already shows which plan is best.
    Shared,
    /// Each may use all that is left, since a whole fit may be exact. In a large set it gets a sample of the rows.
    InTurn,
}

/// The fits of one attack, and what they have cost.
struct Fits<'a> {
    fit: &'a Fit<'a>,
    control: &'a Control,
    started: Instant,
    effort: Effort,
}

impl Fits<'_> {
    /// Fits `plan` in one of `parts` equal parts of the time that is left.
    fn run(&mut self, (features, mapping): Plan, crps: &CrpSet, parts: usize) -> Result<Mapped<Model>> {
        let mapped = CrpSet::new(mapping.apply(crps.challenges())?, crps.responses().clone())?;
        let budget = match self.left() {
            time @ Budget::Time(_) => time.share(parts),
            samples => samples,
        };
        let began = Instant::now();
        let (inner, samples) = (self.fit)(&mapped, features, &self.control.clone().with_budget(budget))?;
        let is_cut_short = match budget {
            Budget::Time(limit) => began.elapsed() >= limit,
            Budget::Samples(limit) => samples > limit,
        };
        if !self.effort.mappings.contains(&mapping) {
            self.effort.mappings.push(mapping);
        }
        self.effort.runs += 1;
        self.effort.samples += samples;
        self.effort.ending = match is_cut_short {
            _ if self.control.cancel.is_cancelled() => Ending::Cancelled,
            true => Ending::OutOfBudget,
            false => Ending::Complete,
        };
        Ok(Mapped { mapping, inner })
    }

    fn left(&self) -> Budget {
        self.control.budget.after(self.started.elapsed(), self.effort.samples)
    }

    /// Whether another fit may start. If not, the effort says why.
    fn may_go_on(&mut self) -> bool {
        if self.control.cancel.is_cancelled() {
            self.effort.ending = Ending::Cancelled;
        } else if matches!(self.left(), Budget::Samples(0) | Budget::Time(Duration::ZERO)) {
            self.effort.ending = Ending::OutOfBudget;
        } else {
            return true;
        }
        false
    }

    fn finish(self, model: Mapped<Model>, validation_accuracy: f64) -> Fitted<Mapped<Model>> {
        let effort = Effort { elapsed: self.started.elapsed(), ..self.effort };
        Fitted { mapping: model.mapping, model, validation_accuracy, effort }
    }
}

/// Fits each choice of terms in each bit order that matters to it, and then the best of them to all of `train`.
fn choose(
    choices: &[Features],
    known: Option<Mapping>,
    train: &CrpSet,
    control: &Control,
    fit: &Fit,
    time: Time,
) -> Result<Fitted<Mapped<Model>>> {
    let plans = plans(choices, known, train.challenges().bits());
    let effort = Effort {
        ending: Ending::Complete,
        runs: 0,
        samples: 0,
        elapsed: Duration::ZERO,
        mappings: Vec::new(),
        designs: Vec::new(),
        contenders: Vec::new(),
    };
    let mut fits = Fits { fit, control, started: Instant::now(), effort };
    let terms = |features: &Features| features.terms(train.challenges().bits()).ok();
    let most_terms = choices.iter().filter_map(terms).max().unwrap_or(1);
    let affordable = VALIDATION_PRODUCTS / (most_terms * train.responses().width());
    let validation_rows = affordable.clamp(MIN_VALIDATION, MAX_VALIDATION);
    if let [only] = plans[..] {
        let model = fits.run(only, train, 1)?;
        // With nothing to choose, nothing is held out, and some training rows stand in.
        let accuracy = quality(&model, &train.slice(0..validation_rows.min(STAND_INS)))?;
        return Ok(fits.finish(model, accuracy));
    }

    let Split { train: rest, test: validation, .. } = hold_out(train, validation_rows, control.seed)?;
    let rest = match time {
        Time::InTurn if rest.len() > ROWS_A_TERM * most_terms => rest.sample(ROWS_A_TERM * most_terms, control.seed)?,
        _ => rest,
    };
    let parts = |done: usize| if time == Time::Shared { plans.len() - done } else { 1 };
    let mut plan = plans[0];
    let mut model = fits.run(plan, &rest, parts(0))?;
    let mut best = quality(&model, &validation)?;
    for (done, &other) in plans.iter().enumerate().skip(1) {
        if best >= PERFECT || !fits.may_go_on() {
            break;
        }
        let rival = fits.run(other, &rest, parts(done))?;
        let found = quality(&rival, &validation)?;
        if found > best {
            (best, plan, model) = (found, other, rival);
        }
    }
    if best < PERFECT && fits.may_go_on() {
        let whole = fits.run(plan, train, 1)?;
        // A fit that was cut short may be worse than the one in hand.
        if fits.effort.ending == Ending::Complete {
            model = whole;
        }
    }
    Ok(fits.finish(model, best))
}

/// Sets aside the rows on which the terms are chosen.
fn hold_out(train: &CrpSet, rows: usize, seed: u64) -> Result<Split> {
    let share = (rows as f64 / train.len() as f64).min(0.1);
    let split = Split::by_share(train, share, seed::derive(seed, &[seed::label("choose")]))?;
    if split.test.len() < 3 || split.train.is_empty() {
        let found = train.challenges().distinct();
        return Err(puf_learn::Error::TooFew { task: "choose the terms", found, needed: 100 }.into());
    }
    Ok(split)
}

/// Products of challenge bits are the same in any order, but parity features are not.
fn plans(choices: &[Features], known: Option<Mapping>, bits: usize) -> Vec<Plan> {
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
