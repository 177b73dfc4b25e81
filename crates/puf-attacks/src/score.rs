//! How well a model predicts CRPs that it has not seen.

use puf_core::{Bits, CrpSet, Puf, Responses};
use puf_learn::{Dataset, Samples};
use puf_metrics::Share;
use serde::Serialize;

use crate::{
    Result, Scope, Verdict,
    coverage::{self, Coverage},
    verdict::is_significant,
};

/// A model must cover this much of the way from the baseline to the ceiling: 90% accuracy on a steady, balanced device.
const MODELLED: f64 = 0.8;

/// With this much of the way, 97% on such a device, too little is left to call the model's design wrong. Real chains
/// are not quite linear, and leave about that.
const NEARLY_ALL: f64 = 0.94;

/// A model's result on test CRPs. Each challenge counts once, however often it was read.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The chance that the model predicts a reading of a new challenge.
    pub accuracy: Share,
    /// The accuracy of always giving the commoner answer.
    pub baseline: Share,
    /// The accuracy that a perfect model would have, if the CRPs have repeats to tell it by.
    pub noise_ceiling: Option<Share>,
    /// Whether the model's errors are all but explained by noise, so that its design fits the device.
    pub leaves_only_noise: bool,
    /// The challenges for which these figures hold.
    pub scope: Scope,
    /// What the figures show.
    pub verdict: Verdict,
    /// The evidence of an advantage, in standard errors.
    #[serde(skip)]
    lead: f64,
}

impl Score {
    /// Scores `model` on the final or only response bit of `test`. It is a fair score if the model never saw those
    /// CRPs, as when they are another device's; [`crate::evaluate`] sees to that for a single set. Of a group of
    /// neighbouring challenges, only one counts.
    ///
    /// # Errors
    /// If `test` is empty or has no such bit, or the model is for other challenges or has no bit to match.
    pub fn of(model: &(impl Puf + ?Sized), test: &CrpSet) -> Result<Self> {
        Self::of_bit(model, test, test.responses().output_bit()?)
    }

    /// Like [`Self::of`], on response bit `bit`. A model with as many response bits as `test` answers with the same
    /// bit, and any other with its final or only one.
    ///
    /// # Errors
    /// As for [`Self::of`].
    pub fn of_bit(model: &(impl Puf + ?Sized), test: &CrpSet, bit: usize) -> Result<Self> {
        let width = test.responses().width();
        let mut test = test.bit(bit)?.merge_repeats()?;
        let Coverage { scope, groups } = Coverage::of(test.challenges())?;
        if let Some(groups) = groups {
            test = test.filter(&coverage::representatives(&groups))?;
        }
        let predicted = model.eval(test.challenges())?;
        let own_bit = if predicted.width() == width { bit } else { predicted.output_bit()? };
        Self::judge(model, &predicted.bits()?[own_bit], &test, &test, scope)
    }

    /// Scores predictions of one response bit for independent challenges, such as those of a [`Split`](crate::Split).
    /// With no model to examine, only repeated readings can show that the errors are noise.
    ///
    /// # Errors
    /// If `observed` is empty, is not one bit, or has another length.
    pub fn of_predictions(predicted: &Bits, observed: &Responses, scope: Scope) -> Result<Self> {
        puf_core::Error::check_equal("response bits", 1, observed.bits()?.len())?;
        puf_core::Error::check_equal("predictions, one for each challenge", observed.len(), predicted.len())?;
        let mut score = Self::measure(predicted, observed, scope)?;
        if is_significant(score.lead, 1) {
            score.leaves_only_noise = score.covers(NEARLY_ALL);
            score.verdict = if score.covers(MODELLED) { Verdict::Modelled } else { Verdict::PartlyModelled };
        }
        Ok(score)
    }

    /// Judges what `model` has `predicted` for `test`, whose challenges are independent. Its errors are examined on
    /// `examined`, which may be its training set. Both sets have one response bit.
    pub(crate) fn judge(
        model: &(impl Puf + ?Sized),
        predicted: &Bits,
        test: &CrpSet,
        examined: &CrpSet,
        scope: Scope,
    ) -> Result<Self> {
        let score = Self::of_predictions(predicted, test.responses(), scope)?;
        let is_in_doubt = score.verdict != Verdict::NoAdvantage && !score.leaves_only_noise;
        if is_in_doubt && score.errs_only_by_noise(model, examined)? {
            return Ok(Self { leaves_only_noise: true, verdict: Verdict::Modelled, ..score });
        }
        Ok(score)
    }

    /// The figures, with no verdict yet.
    fn measure(predicted: &Bits, observed: &Responses, scope: Scope) -> Result<Self> {
        let count = observed.len();
        let outcomes = outcomes(predicted, observed)?;
        let commoner = 2.0 * outcomes.iter().map(|outcome| outcome.rows * outcome.ones).sum::<f64>() > count as f64;
        let right = |answer: bool, ones: f64| if answer { ones } else { 1.0 - ones };
        let mut by_model = 0.0;
        let mut by_guess = 0.0;
        let mut squared_gains = 0.0;
        // For each answer of the model, the zeros and the ones that were observed.
        let mut table = [[0.0; 2]; 2];
        for Outcome { answer, ones, rows } in outcomes {
            by_model += rows * right(answer, ones);
            by_guess += rows * right(commoner, ones);
            squared_gains += rows * (right(answer, ones) - right(commoner, ones)).powi(2);
            table[usize::from(answer)][0] += rows * (1.0 - ones);
            table[usize::from(answer)][1] += rows * ones;
        }
        // McNemar's test: only challenges on which the two answers differ say which is better.
        let over_baseline = (by_model - by_guess) / squared_gains.sqrt().max(f64::MIN_POSITIVE);
        Ok(Self {
            accuracy: Share::of_sum(by_model, count)?,
            baseline: Share::of_sum(by_guess, count)?,
            noise_ceiling: puf_metrics::noise_ceiling(observed).filter(|ceiling| speaks_for(ceiling, count)),
            leaves_only_noise: false,
            scope,
            verdict: Verdict::NoAdvantage,
            // The first test keeps out luck. The second then only has to show that the dependence is worth having.
            lead: dependence(table).min(2.0 * over_baseline),
        })
    }

    /// The accuracy that lies `share` of the way from the baseline to `ceiling`.
    fn level(&self, share: f64, ceiling: f64) -> f64 {
        self.baseline.estimate + share * (ceiling - self.baseline.estimate)
    }

    fn covers(&self, share: f64) -> bool {
        self.accuracy.estimate >= self.level(share, self.noise_ceiling.map_or(1.0, |ceiling| ceiling.estimate))
    }

    /// Whether the errors on `examined` show no pattern, and are about as many as on the test set. The accuracy on
    /// `examined` is then the noise ceiling, which repeated readings must not contradict.
    fn errs_only_by_noise(&self, model: &(impl Puf + ?Sized), examined: &CrpSet) -> Result<bool> {
        let examined = examined.sample(examined.len().min(Samples::EXAMINED), 0)?;
        if Dataset::new(&examined, 0)?.all().is_noise_for(model)? != Some(true) {
            return Ok(false);
        }
        let own = Self::measure(&model.eval_bits(examined.challenges())?, examined.responses(), self.scope)?;
        let own = own.accuracy.estimate;
        // A small test set is given the benefit of one standard error, which is a quarter of its interval.
        let doubt = (self.accuracy.high - self.accuracy.low) / 4.0;
        let generalises = self.accuracy.estimate + doubt >= self.level(MODELLED, own);
        let meets_ceiling =
            self.noise_ceiling.is_none_or(|ceiling| own + doubt >= self.level(NEARLY_ALL, ceiling.estimate));
        Ok(generalises && meets_ceiling)
    }

    /// The score as one of `tries`, such as the response bits of a device. The best of many beats the baseline by luck
    /// more often than a single one, so an advantage takes more.
    #[must_use]
    pub fn among(self, tries: usize) -> Self {
        if is_significant(self.lead, tries) {
            return self;
        }
        Self { verdict: Verdict::NoAdvantage, leaves_only_noise: false, ..self }
    }
}

/// How far the rows and columns of a table of counts are from independent, in standard errors: the root of the G-test's
/// statistic, which unlike Pearson's holds where an answer is rare.
fn dependence(table: [[f64; 2]; 2]) -> f64 {
    let total: f64 = table.as_flattened().iter().sum();
    let mut statistic = 0.0;
    for row in table {
        for (column, &count) in row.iter().enumerate().filter(|&(_, &count)| count > 0.0) {
            let expected = (row[0] + row[1]) * (table[0][column] + table[1][column]) / total;
            statistic += 2.0 * count * (count / expected).ln();
        }
    }
    statistic.max(0.0).sqrt()
}

/// Whether a noise ceiling holds for a set of `challenges`. One that rests on a few of them, which were read again and
/// again, does not. Its interval is then wider than that of any share of the whole set, which is 1.96 / √n at most.
fn speaks_for(ceiling: &Share, challenges: usize) -> bool {
    ceiling.high - ceiling.low <= 2.5 / (challenges as f64).sqrt()
}

/// Some challenges that have the same prediction and the same share of readings that are 1.
struct Outcome {
    answer: bool,
    ones: f64,
    rows: f64,
}

/// Single readings have only four outcomes, which bit counts give at once.
fn outcomes(predicted: &Bits, observed: &Responses) -> Result<Vec<Outcome>> {
    if let Some(counts) = observed.counts() {
        let shares =
            counts.ones[0].iter().zip(&counts.trials).map(|(&ones, &trials)| f64::from(ones) / f64::from(trials));
        return Ok(predicted
            .iter()
            .by_vals()
            .zip(shares)
            .map(|(answer, ones)| Outcome { answer, ones, rows: 1.0 })
            .collect());
    }
    let read = &observed.bits()?[0];
    let both = (predicted.clone() & read).count_ones();
    let only_predicted = predicted.count_ones() - both;
    let only_read = read.count_ones() - both;
    let neither = read.len() - both - only_predicted - only_read;
    let counted = [(false, 0.0, neither), (false, 1.0, only_read), (true, 0.0, only_predicted), (true, 1.0, both)];
    Ok(counted.into_iter().map(|(answer, ones, rows)| Outcome { answer, ones, rows: rows as f64 }).collect())
}
