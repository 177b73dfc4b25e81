//! The fair trial of an attack on real-valued responses, and its score.

use std::{collections::HashSet, time::Instant};

use puf_core::{CrpSet, Puf, pack};
use puf_metrics::{Estimate, Suspect};
use serde::Serialize;

use crate::{
    Attack, Control, Error, Fitted, Result, Scope, Split, Verdict,
    coverage::{self, Coverage},
    timely::Timely,
    verdict::is_significant,
};

/// With this correlation, normal values and their predictions lie on the same side of the mean 90% of the time, which
/// is the bar for bits.
const MODELLED: f64 = 0.95;

/// A model's result on test CRPs whose responses are real values.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RealScore {
    /// The mean of the columns' correlations.
    pub correlation: Estimate,
    /// The mean of their noise ceilings.
    pub noise_ceiling: Option<f64>,
    /// The challenges for which these figures hold.
    pub scope: Scope,
    /// That of the column which was modelled best.
    pub verdict: Verdict,
    /// The result on each column.
    pub columns: Vec<ColumnScore>,
}

/// A model's result on one column of real values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnScore {
    /// Pearson's r between the predictions and the readings.
    pub correlation: Estimate,
    /// The correlation that a perfect model would have, if some challenges were read more than once.
    pub noise_ceiling: Option<f64>,
    /// There is an advantage if the correlation is four standard errors above 0, or more where there are many columns.
    /// The column is modelled if it also reaches 0.95 of the noise ceiling, or of 1 where that is unknown.
    pub verdict: Verdict,
}

impl RealScore {
    /// Scores `model` on `test`. It is a fair score if the model never saw those CRPs. Of a group of neighbouring
    /// challenges, only one counts.
    ///
    /// # Errors
    /// If the responses of either are bits, or differ in their number of values.
    pub fn of(model: &(impl Puf + ?Sized), test: &CrpSet) -> Result<Self> {
        let distinct = test.merge_repeats()?;
        let Coverage { scope, groups } = Coverage::of(distinct.challenges())?;
        let Some(groups) = groups else { return Self::judge(&model.eval(test.challenges())?, test, scope) };
        let test = readings_of(&distinct.filter(&coverage::representatives(&groups))?, test)?;
        Self::judge(&model.eval(test.challenges())?, &test, scope)
    }

    fn judge(predicted: &puf_core::Responses, test: &CrpSet, scope: Scope) -> Result<Self> {
        let correlations = puf_metrics::correlation(predicted, test.responses())?;
        let (repeatability, distinct) = (puf_metrics::repeatability(test)?, test.challenges().distinct());
        let score = |(column, r): (usize, &Estimate)| {
            // A few repeats give a ceiling that is too unsure to judge by, so its upper end sets the bar.
            let ceiling =
                |end: fn(&Estimate) -> f64| repeatability.as_ref().map(|all| end(&all[column]).max(0.0).sqrt());
            // Fisher's transform has a standard error of 1 / √(n - 3).
            let lead = r.estimate.min(1.0 - f64::EPSILON).atanh() * (distinct.max(3) as f64 - 3.0).sqrt();
            let verdict = if !is_significant(lead, correlations.len()) {
                Verdict::NoAdvantage
            } else if r.estimate < MODELLED * ceiling(|r| r.high).unwrap_or(1.0) {
                Verdict::PartlyModelled
            } else {
                Verdict::Modelled
            };
            let correlation = Estimate::correlation(r.estimate, distinct);
            ColumnScore { correlation, noise_ceiling: ceiling(|r| r.estimate), verdict }
        };
        let columns: Vec<_> = correlations.iter().enumerate().map(score).collect();
        let ceilings: Option<f64> = columns.iter().map(|column| column.noise_ceiling).sum();
        Ok(Self {
            correlation: Estimate::pooled(&Vec::from_iter(columns.iter().map(|column| column.correlation)))
                .ok_or(puf_metrics::Error::Empty)?,
            noise_ceiling: ceilings.map(|sum| sum / columns.len() as f64),
            scope,
            verdict: columns.iter().map(|column| column.verdict).max().unwrap_or(Verdict::NoAdvantage),
            columns,
        })
    }
}

/// An attack's result on real-valued responses.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RealEvaluation<M> {
    /// The model of all the columns, and how the attack came by it.
    pub fitted: Fitted<M>,
    /// Its result on the test set.
    pub score: RealScore,
    /// The distinct challenges that the attack was given.
    pub train_crps: usize,
    /// [`Attack::crps_needed`], if the attack was given fewer than that.
    pub crps_needed: Option<u64>,
    /// Signs of a bad capture.
    pub suspects: Vec<Suspect>,
}

/// Like [`evaluate`](crate::evaluate()), for real-valued responses. The attack gets all columns at once.
///
/// ```
/// use puf_attacks::{Control, LeastSquares, evaluate_real};
/// use puf_core::{Challenges, OpticalPuf, Puf};
///
/// let crps = OpticalPuf::random(32, 4, 1)?.crps(&Challenges::random(32, 1000, 2)?)?;
/// assert!(evaluate_real(&LeastSquares::default(), crps, &Control::default())?.score.correlation.low > 0.999);
/// # Ok::<(), puf_attacks::Error>(())
/// ```
///
/// # Errors
/// If the responses are bits, there are too few challenges, or the attack refuses the set.
pub fn evaluate_real<A: Attack + ?Sized>(
    attack: &A,
    crps: CrpSet,
    control: &Control,
) -> Result<RealEvaluation<A::Model>> {
    let started = Instant::now();
    crps.responses().reals().ok_or(Error::NeedsReals)?;
    let merged = crps.merge_repeats()?;
    let suspects = puf_metrics::suspects(&merged, crps.len());
    let has_repeats = merged.len() < crps.len();
    let Split { mut train, mut test, scope } = Split::new(merged, control.seed)?;
    let train_crps = train.len();
    if has_repeats {
        train = readings_of(&train, &crps)?;
        test = readings_of(&test, &crps)?;
    }
    drop(crps);
    let fitted = attack.run(&train, &control.after(started.elapsed(), 0))?;
    let (test, predicted) = Timely::new(&fitted.model, control, started).predict(&test)?;
    let score = RealScore::judge(&predicted, &test, scope)?;
    let crps_needed = attack.crps_needed_like(&train).filter(|&needed| needed > train_crps as u64);
    Ok(RealEvaluation { fitted, score, train_crps, crps_needed, suspects })
}

/// The rows of `all` whose challenges are those of `part`. Real values keep a row for each reading.
fn readings_of(part: &CrpSet, all: &CrpSet) -> Result<CrpSet> {
    let wanted: HashSet<&[u64]> = part.challenges().rows().collect();
    Ok(all.filter(&pack(all.challenges().rows().map(|row| wanted.contains(row))))?)
}
