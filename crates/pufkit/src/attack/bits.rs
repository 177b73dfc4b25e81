//! What an attack on response bits found.

use std::fmt;

use puf_attacks::{Contender, Ending, Evaluation, Evaluations, Features, Mapped, Misalignment, Model, Score};
use puf_core::{Mapping, Puf};
use serde::Serialize;

use crate::{AttackReport, Design, Verdict, text::percent};

/// A response bit that one fixed guess predicts this well needs no model.
const STRONG_BIAS: f64 = 0.9;

/// The results on each response bit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BitsReport {
    /// The vector instructions that were used.
    pub simd: &'static str,
    /// The response bits that were attacked.
    pub bits: Vec<BitReport>,
    /// Those that never change.
    pub constant_bits: Vec<usize>,
    /// The rows that were not used, such as those that lie in a dead stretch or have the other polarity.
    pub rows_left_out: usize,
    /// What was wrong with the rows. The figures and the model are those with it undone.
    pub misalignment: Option<Misalignment>,
}

/// The result on one response bit.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct BitReport {
    /// The response bit.
    pub bit: usize,
    /// The model's result on unseen challenges.
    #[serde(flatten)]
    pub score: Score,
    /// The design, if one fits. The interpose position may differ from the one that was given.
    pub design: Option<Design>,
    /// The terms, if the model is a polynomial.
    pub features: Option<Features>,
    /// How the stored challenges had to be read.
    pub mapping: Mapping,
    /// The distinct challenges that the attack was given.
    pub train_crps: usize,
    /// The number that the given design is known to take, if that is more.
    pub crps_needed: Option<u64>,
    /// Why the search ended.
    pub ending: Ending,
    /// Its runs, failed ones included.
    pub runs: usize,
    /// The samples that they processed.
    pub samples: u64,
    /// Its wall time.
    pub seconds: f64,
    /// The ways of reading the challenges that had a run.
    pub mappings_tried: Vec<Mapping>,
    /// The designs that had one.
    pub designs_tried: Vec<Design>,
    /// How each learner did, if several shared the search.
    pub contenders: Vec<Contender>,
}

impl BitReport {
    fn new(bit: usize, given: Option<Design>, result: &Evaluation<Mapped<Model>>) -> Self {
        let Evaluation { fitted, score, train_crps, crps_needed, .. } = result;
        Self {
            bit,
            score: *score,
            design: result.design(given),
            features: fitted.model.inner.features(),
            mapping: fitted.mapping,
            train_crps: *train_crps,
            crps_needed: *crps_needed,
            ending: fitted.effort.ending,
            runs: fitted.effort.runs,
            samples: fitted.effort.samples,
            seconds: fitted.effort.elapsed.as_secs_f64(),
            mappings_tried: fitted.effort.mappings.clone(),
            designs_tried: given.map_or_else(|| fitted.effort.designs.clone(), |design| vec![design]),
            contenders: fitted.effort.contenders.clone(),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, whole: &AttackReport, simd: &str) -> fmt::Result {
        let Score { accuracy, baseline, noise_ceiling, verdict, leaves_only_noise, .. } = self.score;
        writeln!(f, "Accuracy       {accuracy} on {} unseen challenges", accuracy.count)?;
        writeln!(f, "Baseline       {} by always giving the commoner answer", percent(baseline.estimate))?;
        if let Some(ceiling) = noise_ceiling {
            writeln!(f, "Noise ceiling  {} for a perfect model", percent(ceiling.estimate))?;
        } else if leaves_only_noise && accuracy.high < 0.97 {
            writeln!(f, "Errors         look like noise: they show no pattern")?;
        }
        if verdict == Verdict::NoAdvantage {
            let orders: Vec<_> = self.mappings_tried.iter().map(ToString::to_string).collect();
            writeln!(f, "Tried          {} on {} CRPs", by_method(self.only_design(), whole.method), self.train_crps)?;
            self.write_designs(f)?;
            writeln!(f, "Bit orders     {}", orders.join("; "))?;
        } else {
            writeln!(f, "Model          {} from {} CRPs", by_method(self.design, whole.method), self.train_crps)?;
            match self.design {
                None if !self.designs_tried.is_empty() => writeln!(f, "Design         not identified")?,
                Some(Design::BistableRing { .. }) if self.designs_tried.len() > 1 => {
                    writeln!(f, "Design         rings, or arbiter chains whose file holds parity features")?;
                }
                _ => {}
            }
            writeln!(f, "Bit order      {}", self.mapping)?;
        }
        self.write_contenders(f)?;
        self.features.iter().try_for_each(|features| writeln!(f, "Terms          {features}"))?;
        let runs = if self.runs == 1 { "run" } else { "runs" };
        let reason = self.ending.reason(whole.budget);
        writeln!(f, "Search         {} {runs} in {:.2} s on {simd}; {reason}", self.runs, self.seconds)
    }

    /// The design that was tried, if there was just one.
    fn only_design(&self) -> Option<Design> {
        if let [design] = self.designs_tried[..] { Some(design) } else { None }
    }

    fn write_designs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PER_LINE: usize = 6;
        let mut heading = "Designs";
        for designs in self.designs_tried.chunks(PER_LINE).filter(|_| self.designs_tried.len() > 1) {
            let names: Vec<_> = designs.iter().map(ToString::to_string).collect();
            writeln!(f, "{heading:15}{}", names.join("; "))?;
            heading = "";
        }
        Ok(())
    }

    /// Which learner won and what else was tried, unless the first had no rival.
    fn write_contenders(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.contenders.len() < 2 {
            return Ok(());
        }
        let has_won = |contender: &&Contender| contender.won && self.score.verdict != Verdict::NoAdvantage;
        let (winners, others): (Vec<&Contender>, Vec<&Contender>) = self.contenders.iter().partition(has_won);
        winners.iter().try_for_each(|winner| writeln!(f, "Won by         {}", winner.name))?;
        let mut heading = if winners.is_empty() { "Learners" } else { "Also tried" };
        for Contender { name, validation_accuracy, .. } in others {
            writeln!(f, "{heading:15}{name}: {} at best in validation", percent(*validation_accuracy))?;
            heading = "";
        }
        Ok(())
    }
}

impl BitsReport {
    pub(super) fn new(results: &Evaluations<Mapped<Model>>, given: Option<Design>) -> Self {
        Self {
            simd: puf_core::simd::name(),
            bits: results.attacked.iter().map(|(bit, result)| BitReport::new(*bit, given, result)).collect(),
            constant_bits: results.constant.iter().map(|&(bit, _)| bit).collect(),
            rows_left_out: results.rows_left_out,
            misalignment: results.misalignment,
        }
    }

    pub(super) fn write_figures(&self, f: &mut fmt::Formatter<'_>, whole: &AttackReport) -> fmt::Result {
        match &self.bits[..] {
            [bit] if self.constant_bits.is_empty() => bit.write(f, whole, self.simd)?,
            _ => self.write_table(f, whole)?,
        }
        if !self.constant_bits.is_empty() {
            writeln!(f, "Constant bits  {:?}", self.constant_bits)?;
        }
        if self.rows_left_out > 0 {
            writeln!(f, "Left out       {} rows", self.rows_left_out)?;
        }
        self.misalignment
            .iter()
            .try_for_each(|found| writeln!(f, "Found          {found}; the attack corrected for that"))
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>, whole: &AttackReport) -> fmt::Result {
        writeln!(f, " Bit  Accuracy  Baseline  Result           Bit order")?;
        for BitReport { bit, score, mapping, .. } in &self.bits {
            let (accuracy, baseline) = (percent(score.accuracy.estimate), percent(score.baseline.estimate));
            let order = if score.verdict == Verdict::NoAdvantage { "unknown".into() } else { mapping.to_string() };
            writeln!(f, "{bit:4}  {accuracy:>8}  {baseline:>8}  {:15}  {order}", score.verdict.name())?;
        }
        let [accuracy, baseline] = [whole.accuracy, whole.baseline].map(|mean| mean.map(percent).unwrap_or_default());
        writeln!(f, "Mean  {accuracy:>8}  {baseline:>8}")?;
        let model = by_method(whole.design, whole.method);
        writeln!(f, "Search         {model} in {:.2} s on {}", whole.seconds, self.simd)
    }

    /// The lines under the verdict.
    pub(super) fn remarks(&self, whole: &AttackReport) -> Vec<String> {
        let mut lines = Vec::new();
        let unmodelled: Vec<_> = self.bits.iter().filter(|bit| bit.score.verdict != Verdict::Modelled).collect();
        let modelled = self.bits.len() - unmodelled.len();
        if modelled > 0 && self.bits.len() > 1 {
            lines.push(format!("{modelled} of {} response bits can be predicted.", self.bits.len()));
        }
        for BitReport { bit, score, .. } in unmodelled.iter().filter(|bit| bit.score.baseline.estimate >= STRONG_BIAS) {
            let bias = percent(score.baseline.estimate);
            lines.push(format!("Response bit {bit} needs no model: its bias alone predicts {bias}."));
        }
        if let Some(BitReport { crps_needed: Some(needed), designs_tried, .. }) = unmodelled.first()
            && let [design] = designs_tried[..]
        {
            lines.push(format!("These are too few CRPs to judge {design}, which takes {needed} or more."));
        }
        if unmodelled.iter().any(|bit| !bit.contenders.is_empty()) {
            lines
                .push("If you know the design, describe it in a .puf file: that makes the attack far stronger.".into());
        }
        if let Some(bit) =
            self.bits.first().filter(|_| whole.verdict == Verdict::NoAdvantage && whole.queries.is_none())
        {
            lines.extend(puf_attacks::stronger_attacks(bit.only_design(), whole.model.challenge_bits()));
        }
        lines
    }
}

/// Such as "xor:2 by lr".
fn by_method(design: Option<Design>, method: &str) -> String {
    design.map_or(method.into(), |design| format!("{design} by {method}"))
}
