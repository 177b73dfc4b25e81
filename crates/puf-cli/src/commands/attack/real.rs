//! `puf attack` on real-valued responses.

use std::fmt;

use anyhow::{Context, Result};
use puf_attacks::{BoxedAttack, Ending, Features, Mapped, Method, Model, RealEvaluation, RealScore, Verdict};
use puf_core::Mapping;
use puf_io::CrpFile;
use puf_metrics::Suspect;
use serde::Serialize;

use super::Args;
use crate::{commands::model_file::Models, output::Output};

/// It has the main keys of the report on bits too, whose figures do not apply.
#[derive(Serialize)]
struct Report {
    accuracy: (),
    baseline: (),
    design: (),
    #[serde(flatten)]
    score: RealScore,
    method: &'static str,
    features: Option<Features>,
    mapping: Mapping,
    train_crps: usize,
    crps_needed: Option<u64>,
    ending: Ending,
    runs: usize,
    seconds: f64,
    suspects: Vec<Suspect>,
    skipped: Vec<String>,
}

pub fn run(args: &Args, method: Method, attack: &BoxedAttack, file: CrpFile, output: &Output) -> Result<()> {
    let name = || args.file.display().to_string();
    let set = args.bit.map(|bit| file.set.bit(bit)).transpose().with_context(name)?.unwrap_or(file.set);
    let result = args.search.run(|control| puf_attacks::evaluate_real(attack, set, control))?.with_context(name)?;
    let RealEvaluation { fitted, score, train_crps, crps_needed, suspects, .. } = result;
    let (Mapped { mapping, inner }, effort) = (fitted.model, fitted.effort);
    let report = Report {
        accuracy: (),
        baseline: (),
        design: (),
        score,
        method: method.name(),
        features: inner.features(),
        mapping,
        train_crps,
        crps_needed,
        ending: effort.ending,
        runs: effort.runs,
        seconds: effort.elapsed.as_secs_f64(),
        suspects,
        skipped: file.layout.skipped,
    };
    let columns = inner.into_columns().into_iter().map(|inner: Model| Mapped { mapping, inner });
    let models: Models = (args.bit.unwrap_or(0)..).zip(columns).collect();
    super::finish(args, models, &report, output)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let RealScore { correlation, noise_ceiling, scope, verdict, columns, .. } = &self.score;
        writeln!(f, "Correlation    {correlation} on {} unseen challenges", correlation.count)?;
        if columns.len() > 1 {
            let all = || columns.iter().map(|column| column.correlation.estimate);
            let (least, most) = (all().fold(1.0, f64::min), all().fold(-1.0, f64::max));
            writeln!(f, "{:15}the mean of {} values, which range from {least:.4} to {most:.4}", "", columns.len())?;
        }
        noise_ceiling.iter().try_for_each(|ceiling| writeln!(f, "Noise ceiling  {ceiling:.4} for a perfect model"))?;
        writeln!(f, "Model          {} from {} CRPs", self.method, self.train_crps)?;
        writeln!(f, "Bit order      {}", self.mapping)?;
        self.features.iter().try_for_each(|features| writeln!(f, "Terms          {features}"))?;
        let fits = if self.runs == 1 { "fit" } else { "fits" };
        writeln!(
            f,
            "Search         {} {fits} in {:.2} s; {}",
            self.runs,
            self.seconds,
            self.ending.reason(Default::default())
        )?;
        self.skipped.iter().try_for_each(|part| writeln!(f, "Skipped        {part}"))?;
        self.suspects.iter().try_for_each(|suspect| writeln!(f, "Suspect        {suspect}"))?;
        writeln!(f, "Verdict        {}", verdict.headline(*scope))?;
        verdict.limits(*scope).iter().try_for_each(|limit| writeln!(f, "{:15}{limit}", ""))?;
        if *verdict == Verdict::Modelled {
            let modelled = columns.iter().filter(|column| column.verdict == Verdict::Modelled).count();
            return writeln!(f, "{:15}{modelled} of {} values can be predicted.", "", columns.len());
        }
        match self.crps_needed {
            Some(needed) => {
                writeln!(f, "{:15}These are too few CRPs to fit every term, which takes {needed} or more.", "")
            }
            None => writeln!(f, "{:15}More CRPs, or a higher --degree, may do better.", ""),
        }
    }
}
