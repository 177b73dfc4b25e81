//! What an attack found, in words and as JSON.

use std::fmt;

use puf_attacks::{
    Ending, Evaluation, Evaluations, Features, Mapped, Method, Misalignment, Model, Scope, Score, Verdict,
};
use puf_core::{Design, Mapping};
use puf_metrics::Suspect;
use serde::Serialize;

use crate::output::percent;

/// The figures at the top are those of the one attacked bit, or the means over several.
#[derive(Serialize)]
pub struct Report {
    pub accuracy: f64,
    pub baseline: f64,
    /// That of the bit which was modelled best.
    pub verdict: Verdict,
    pub scope: Scope,
    pub misalignment: Option<Misalignment>,
    /// That of the same bit, if it fits.
    pub design: Option<Design>,
    pub method: &'static str,
    pub seconds: f64,
    pub simd: &'static str,
    pub bits: Vec<Bit>,
    pub constant_bits: Vec<usize>,
    pub suspects: Vec<Suspect>,
    pub skipped: Vec<String>,
}

#[derive(Serialize)]
pub struct Bit {
    bit: usize,
    #[serde(flatten)]
    score: Score,
    /// As found: the interpose position may differ from the one asked for.
    design: Option<Design>,
    /// Those of a polynomial.
    features: Option<Features>,
    mapping: Mapping,
    train_crps: usize,
    crps_needed: Option<u64>,
    ending: Ending,
    runs: usize,
    samples: u64,
    seconds: f64,
    mappings_tried: Vec<Mapping>,
    designs_tried: Vec<Design>,
}

impl Report {
    pub fn new(method: Method, design: Option<Design>, result: &Evaluations<Mapped<Model>>) -> Self {
        let bits: Vec<Bit> =
            result.attacked.iter().map(|(bit, evaluation)| Bit::new(*bit, design, evaluation)).collect();
        let sum = |figure: fn(&Bit) -> f64| bits.iter().map(figure).sum::<f64>();
        Self {
            accuracy: sum(|bit| bit.score.accuracy.estimate) / bits.len() as f64,
            baseline: sum(|bit| bit.score.baseline.estimate) / bits.len() as f64,
            verdict: result.gravest().map_or(Verdict::NoAdvantage, |gravest| gravest.score.verdict),
            scope: result.gravest().map_or(Scope::LikeThese, |gravest| gravest.score.scope),
            misalignment: result.misalignment,
            design: result.gravest().and_then(|gravest| gravest.design(design)),
            method: method.name(),
            seconds: sum(|bit| bit.seconds),
            simd: puf_core::simd::name(),
            constant_bits: result.constant.iter().map(|&(bit, _)| bit).collect(),
            suspects: result.suspects.clone(),
            skipped: Vec::new(),
            bits,
        }
    }

    /// Such as "xor:2 by lr".
    fn by_method(&self, designs: &[Design]) -> String {
        let names: Vec<_> = designs.iter().map(ToString::to_string).collect();
        if names.is_empty() { self.method.into() } else { format!("{} by {}", names.join("  "), self.method) }
    }

    fn write_one(&self, f: &mut fmt::Formatter<'_>, bit: &Bit) -> fmt::Result {
        let Score { accuracy, baseline, noise_ceiling, verdict, .. } = bit.score;
        writeln!(f, "Accuracy       {accuracy} on {} unseen challenges", accuracy.count)?;
        writeln!(f, "Baseline       {} by always giving the commoner answer", percent(baseline.estimate))?;
        if let Some(ceiling) = noise_ceiling {
            writeln!(f, "Noise ceiling  {} for a perfect model", percent(ceiling.estimate))?;
        }
        if verdict == Verdict::NoAdvantage {
            let tried: Vec<_> = bit.mappings_tried.iter().map(ToString::to_string).collect();
            writeln!(f, "Tried          {} on {} CRPs", self.by_method(&bit.designs_tried), bit.train_crps)?;
            writeln!(f, "Bit orders     {}", tried.join("; "))?;
        } else {
            writeln!(f, "Model          {} from {} CRPs", self.by_method(bit.design.as_slice()), bit.train_crps)?;
            writeln!(f, "Bit order      {}", bit.mapping)?;
        }
        bit.features.iter().try_for_each(|features| writeln!(f, "Terms          {features}"))?;
        let runs = if bit.runs == 1 { "run" } else { "runs" };
        writeln!(
            f,
            "Search         {} {runs} in {:.2} s on {}; {}",
            bit.runs,
            bit.seconds,
            self.simd,
            bit.ending.reason(Default::default())
        )
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, " Bit  Accuracy  Baseline  Result           Bit order")?;
        for Bit { bit, score, mapping, .. } in &self.bits {
            let (accuracy, baseline) = (percent(score.accuracy.estimate), percent(score.baseline.estimate));
            let result = score.verdict.name();
            let order = if score.verdict == Verdict::NoAdvantage { "unknown".into() } else { mapping.to_string() };
            writeln!(f, "{bit:4}  {accuracy:>8}  {baseline:>8}  {result:15}  {order}")?;
        }
        writeln!(f, "Mean  {:>8}  {:>8}", percent(self.accuracy), percent(self.baseline))?;
        writeln!(
            f,
            "Search         {} in {:.2} s on {}",
            self.by_method(self.design.as_slice()),
            self.seconds,
            self.simd
        )
    }
}

impl Bit {
    fn new(bit: usize, design: Option<Design>, evaluation: &Evaluation<Mapped<Model>>) -> Self {
        let Evaluation { fitted, score, train_crps, crps_needed, .. } = evaluation;
        Self {
            bit,
            score: *score,
            design: evaluation.design(design),
            features: fitted.model.inner.features(),
            mapping: fitted.mapping,
            train_crps: *train_crps,
            crps_needed: *crps_needed,
            ending: fitted.effort.ending,
            runs: fitted.effort.runs,
            samples: fitted.effort.samples,
            seconds: fitted.effort.elapsed.as_secs_f64(),
            mappings_tried: fitted.effort.mappings.clone(),
            designs_tried: design.map_or_else(|| fitted.effort.designs.clone(), |design| vec![design]),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.bits[..] {
            [bit] if self.constant_bits.is_empty() => self.write_one(f, bit)?,
            _ => self.write_table(f)?,
        }
        if !self.constant_bits.is_empty() {
            writeln!(f, "Constant bits  {:?}", self.constant_bits)?;
        }
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped        {part}"))?;
        self.suspects.iter().try_for_each(|suspect| writeln!(f, "Suspect        {suspect}"))?;
        self.misalignment
            .iter()
            .try_for_each(|found| writeln!(f, "Found          {found}; the figures allow for that"))?;
        let modelled = self.bits.iter().filter(|bit| bit.score.verdict == Verdict::Modelled).count();
        writeln!(f, "Verdict        {}", self.verdict.headline(self.scope))?;
        if modelled > 0 && self.bits.len() > 1 {
            writeln!(f, "{:15}{modelled} of {} response bits can be predicted.", "", self.bits.len())?;
        }
        self.verdict.limits(self.scope).iter().try_for_each(|limit| writeln!(f, "{:15}{limit}", ""))?;
        for Bit { bit, score, .. } in &self.bits {
            if score.verdict != Verdict::Modelled && score.baseline.estimate >= 0.9 {
                writeln!(
                    f,
                    "{:15}Response bit {bit} needs no model: its bias alone predicts {}.",
                    "",
                    percent(score.baseline.estimate)
                )?;
            }
        }
        match self.bits.iter().find(|bit| bit.score.verdict != Verdict::Modelled) {
            Some(Bit { crps_needed: Some(needed), designs_tried, .. }) if let [design] = designs_tried[..] => {
                writeln!(f, "{:15}These are too few CRPs to judge {design}, which takes {needed} or more.", "")
            }
            _ => Ok(()),
        }
    }
}
