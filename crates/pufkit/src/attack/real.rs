//! What an attack on real values found.

use std::fmt;

use puf_attacks::{ColumnScore, Ending, Features, Mapped, RealEvaluation};
use puf_core::Mapping;
use puf_metrics::Estimate;
use serde::Serialize;

use crate::{AttackReport, Control, Found, Model, Verdict};

/// The results on real values.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct RealReport {
    /// The mean of the columns' correlations on unseen challenges.
    pub correlation: Estimate,
    /// The mean of their noise ceilings.
    pub noise_ceiling: Option<f64>,
    /// The result on each column.
    pub columns: Vec<ColumnScore>,
    /// The terms of the model.
    pub features: Option<Features>,
    /// How the stored challenges had to be read.
    pub mapping: Mapping,
    /// The distinct challenges that the attack was given.
    pub train_crps: usize,
    /// The number of terms, if that is more.
    pub crps_needed: Option<u64>,
    /// Why the search ended.
    pub ending: Ending,
    /// Its fits.
    pub runs: usize,
}

/// The report on the columns from `first` on.
pub(super) fn report(
    result: RealEvaluation<Mapped<puf_attacks::Model>>,
    first: usize,
    method: &'static str,
    control: &Control,
) -> AttackReport {
    let RealEvaluation { fitted, score, train_crps, crps_needed, suspects, .. } = result;
    let (Mapped { mapping, inner }, effort) = (fitted.model, fitted.effort);
    AttackReport {
        verdict: score.verdict,
        scope: score.scope,
        design: None,
        accuracy: None,
        baseline: None,
        method,
        seconds: effort.elapsed.as_secs_f64(),
        queries: None,
        found: Found::Real(RealReport {
            correlation: score.correlation,
            noise_ceiling: score.noise_ceiling,
            columns: score.columns,
            features: inner.features(),
            mapping,
            train_crps,
            crps_needed,
            ending: effort.ending,
            runs: effort.runs,
        }),
        suspects,
        skipped: Vec::new(),
        model: Model::of_columns(first, mapping, inner),
        budget: control.budget,
    }
}

impl RealReport {
    pub(super) fn write_figures(&self, f: &mut fmt::Formatter<'_>, whole: &AttackReport) -> fmt::Result {
        let Self { correlation, noise_ceiling, columns, .. } = self;
        writeln!(f, "Correlation    {correlation} on {} unseen challenges", correlation.count)?;
        if columns.len() > 1 {
            let all = || columns.iter().map(|column| column.correlation.estimate);
            let (least, most) = (all().fold(1.0, f64::min), all().fold(-1.0, f64::max));
            writeln!(f, "{:15}the mean of {} values, which range from {least:.4} to {most:.4}", "", columns.len())?;
        }
        noise_ceiling.iter().try_for_each(|ceiling| writeln!(f, "Noise ceiling  {ceiling:.4} for a perfect model"))?;
        writeln!(f, "Model          {} from {} CRPs", whole.method, self.train_crps)?;
        writeln!(f, "Bit order      {}", self.mapping)?;
        self.features.iter().try_for_each(|features| writeln!(f, "Terms          {features}"))?;
        let fits = if self.runs == 1 { "fit" } else { "fits" };
        writeln!(
            f,
            "Search         {} {fits} in {:.2} s; {}",
            self.runs,
            whole.seconds,
            self.ending.reason(whole.budget)
        )
    }

    /// The lines under the verdict.
    pub(super) fn remarks(&self) -> Vec<String> {
        let modelled = self.columns.iter().filter(|column| column.verdict == Verdict::Modelled).count();
        vec![match (modelled, self.crps_needed) {
            (1.., _) => format!("{modelled} of {} values can be predicted.", self.columns.len()),
            (0, Some(needed)) => format!("These are too few CRPs to fit every term, which takes {needed} or more."),
            (0, None) => "A polynomial of a higher degree may do better.".into(),
        }]
    }
}
