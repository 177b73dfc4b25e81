//! The fair trial of an attack: hold out a test set, run it, and score once.

use std::{ops::Range, time::Instant};

use puf_core::{CrpSet, Design};
use puf_metrics::Suspect;

use crate::{
    Attack, Control, Ending, Error, Fitted, Method, Misalignment, Result, Score, Split, Verdict, sound_rows,
    timely::Timely,
};

/// One part in this many of the budget is kept to try other readings of the file, in case no model fits.
const KEPT_FOR_MISALIGNMENT: usize = 10;

/// An attack's result on one response bit.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evaluation<M> {
    /// The model, and how the attack came by it.
    pub fitted: Fitted<M>,
    /// Its result on the test set.
    pub score: Score,
    /// The distinct challenges that the attack was given.
    pub train_crps: usize,
    /// [`Attack::crps_needed_like`], if the attack was given fewer than that.
    pub crps_needed: Option<u64>,
}

/// The results of [`evaluate_bits`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evaluations<M> {
    /// The response bits that were attacked, each with its result. Their verdicts allow for their number.
    pub attacked: Vec<(usize, Evaluation<M>)>,
    /// The response bits that never change in the training set, each with its value.
    pub constant: Vec<(usize, bool)>,
    /// Signs of a bad capture.
    pub suspects: Vec<Suspect>,
    /// The rows that were not used, because they are not among the [`sound_rows`]. Of a file of millions whose
    /// misalignment showed only after a whole attack, they are also all but the first two million.
    pub rows_left_out: usize,
    /// What was wrong with the rows. The results are those with it undone.
    pub misalignment: Option<Misalignment>,
}

impl<M> From<Evaluation<M>> for Evaluations<M> {
    fn from(only: Evaluation<M>) -> Self {
        Self {
            attacked: vec![(0, only)],
            constant: Vec::new(),
            suspects: Vec::new(),
            rows_left_out: 0,
            misalignment: None,
        }
    }
}

impl<M> Evaluations<M> {
    /// The result of the first response bit with the gravest verdict, which is the verdict on the device.
    pub fn gravest(&self) -> Option<&Evaluation<M>> {
        self.gravest_bit().map(|(_, result)| result)
    }

    fn gravest_bit(&self) -> Option<&(usize, Evaluation<M>)> {
        self.attacked.iter().rev().max_by_key(|(_, result)| result.score.verdict)
    }
}

/// Attacks the final or only response bit of `crps`, and scores the model on challenges that the attack never saw.
///
/// The test set is a fifth of the distinct challenges in a small set and a tenth in a large one, and 100,000 at most.
/// The set is taken by value so that its memory is free before the attack needs its own; a clone is cheap.
///
/// # Errors
/// If the set has no such bit, too few challenges or one response to all of them, or the attack refuses it.
pub fn evaluate<A: Attack + ?Sized>(attack: &A, crps: CrpSet, control: &Control) -> Result<Evaluation<A::Model>> {
    let (started, bit) = (Instant::now(), crps.responses().output_bit()?);
    let merged = crps.merge_repeats()?;
    drop(crps);
    let split = Split::new(merged, control.seed)?;
    split.evaluate(attack, bit, &control.after(started.elapsed(), 0))
}

/// The response bits that stand for a device: `bit` if that is given, else the final response if the set names one,
/// else all.
///
/// # Errors
/// If there is no such `bit`.
pub fn bits_to_attack(responses: &puf_core::Responses, bit: Option<usize>) -> Result<Range<usize>> {
    let Some(bit) = bit.or(responses.final_bit()) else { return Ok(0..responses.width()) };
    puf_core::Error::check_range("the response bit", bit, 0..=responses.width() - 1)?;
    Ok(bit..bit + 1)
}

/// Like [`evaluate`], for a capture as it was read, with any number of response bits. It is checked for signs of a bad
/// capture and for a [`Misalignment`].
///
/// It attacks the [`bits_to_attack`] in turn. They share the budget, and what one leaves goes to the others.
///
/// # Errors
/// As for [`evaluate`]. A constant response bit is an error only if all are.
pub fn evaluate_bits<A: Attack + ?Sized>(
    attack: &A,
    mut crps: CrpSet,
    bit: Option<usize>,
    control: &Control,
) -> Result<Evaluations<A::Model>> {
    let (started, bits) = (Instant::now(), bits_to_attack(crps.responses(), bit)?);
    let left = || control.after(started.elapsed(), 0);
    if let Some(misalignment) = Misalignment::at_a_glance(&crps, bits.start, control.seed)? {
        crps = misalignment.undo(&crps)?;
        return Ok(Evaluations { misalignment: Some(misalignment), ..each_bit(attack, crps, bits, &left())? });
    }
    let rows = Misalignment::rows_to_keep(&crps)?;
    let rows_freed = crps.len() - rows.len();
    let kept = control.budget.share(KEPT_FOR_MISALIGNMENT);
    let most = left().budget.less(kept);
    let as_stored = each_bit(attack, crps, bits.clone(), &control.clone().with_budget(most))?;
    let Some((bit, result)) = as_stored.gravest_bit() else { return Ok(as_stored) };
    if result.score.verdict != Verdict::NoAdvantage && result.fitted.effort.ending == Ending::StopRule {
        // The caller asked for no better model than this.
        return Ok(as_stored);
    }
    let second_look = control.clone().with_budget(left().budget.at_most(kept));
    let Some(misalignment) = Misalignment::by_attack(attack, &rows, *bit, &result.score, &second_look)? else {
        return Ok(as_stored);
    };
    let realigned = each_bit(attack, misalignment.undo(&rows)?, bits, &left())?;
    let rows_left_out = realigned.rows_left_out + rows_freed;
    Ok(Evaluations { misalignment: Some(misalignment), rows_left_out, ..realigned })
}

fn each_bit<A: Attack + ?Sized>(
    attack: &A,
    crps: CrpSet,
    bits: Range<usize>,
    control: &Control,
) -> Result<Evaluations<A::Model>> {
    let started = Instant::now();
    let mut merged = crps.merge_repeats()?;
    let suspects = puf_metrics::suspects_in(&crps, &merged);
    let mut rows_left_out = 0;
    if let Some(sound) = sound_rows(&crps, &suspects)? {
        rows_left_out = crps.len() - sound.len();
        merged = sound.merge_repeats()?;
    }
    drop(crps);
    let split = Split::new(merged, control.seed)?;

    let mut results =
        Evaluations { attacked: Vec::new(), constant: Vec::new(), suspects, rows_left_out, misalignment: None };
    let mut samples = 0;
    for bit in bits.clone() {
        let budget = control.budget.after(started.elapsed(), samples).share(bits.end - bit);
        match split.evaluate(attack, bit, &control.clone().with_budget(budget)) {
            Err(Error::Learn(puf_learn::Error::Constant(value))) => results.constant.push((bit, value)),
            result => {
                let evaluation = result?;
                samples += evaluation.fitted.effort.samples;
                results.attacked.push((bit, Evaluation { score: evaluation.score.among(bits.len()), ..evaluation }));
            }
        }
    }
    match (results.attacked.is_empty(), results.constant.first()) {
        (true, Some(&(_, value))) => Err(puf_learn::Error::Constant(value).into()),
        _ => Ok(results),
    }
}

impl Split {
    /// Attacks one response bit of the training set, and scores the model on the test set.
    ///
    /// # Errors
    /// If there is no such bit, or the attack refuses the CRPs.
    pub fn evaluate<A: Attack + ?Sized>(
        &self,
        attack: &A,
        bit: usize,
        control: &Control,
    ) -> Result<Evaluation<A::Model>> {
        let started = Instant::now();
        let train = self.train.bit(bit)?;
        let fitted = attack.run(&train, control)?;
        let crps_needed = attack.crps_needed_like(&train).filter(|&needed| needed > train.len() as u64);
        let model = Timely::new(&fitted.model, control, started);
        let (test, predicted) = model.predict(&self.test.bit(bit)?)?;
        let predicted = &predicted.bits()?[predicted.output_bit()?];
        // The best of many designs may have absorbed the pattern in its errors. One that fits ends the search instead.
        let is_best_of_many = fitted.effort.designs.len() > 1 && fitted.effort.ending != Ending::Complete;
        let examined = (!is_best_of_many).then(|| Score::judge(&model, predicted, &test, &train, self.scope));
        let score = match examined {
            // A model that is too slow for the time left keeps its figures, and its errors go unexamined.
            Some(score) if !model.is_late() => score?,
            _ => Score::of_predictions(predicted, test.responses(), self.scope)?,
        };
        Ok(Evaluation { score, fitted, train_crps: train.len(), crps_needed })
    }

    /// Of the designs that an attack has `tried` on response bit `bit`, the simplest that is known to take more CRPs
    /// than the training set has, and that number.
    pub fn first_out_of_reach(&self, tried: &[Design], bit: usize) -> Option<(Design, u64)> {
        let train = self.train.bit(bit).ok()?;
        let needs = |&design: &Design| Some((design, Method::Lr.attack(design).ok()?.crps_needed_like(&train)?));
        let out_of_reach = tried.iter().filter_map(needs).filter(|&(_, needed)| needed > train.len() as u64);
        out_of_reach.min_by_key(|&(_, needed)| needed)
    }
}
