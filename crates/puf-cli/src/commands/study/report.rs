//! What `puf study run` and `puf study report` print.

use std::fmt;

use puf_study::{Missing, Report, Work};
use serde::Serialize;

/// The most missing runs of a study that the text names. JSON has them all.
const NAMED: usize = 50;

#[derive(Serialize)]
pub struct Gathered {
    #[serde(flatten)]
    pub work: Option<Work>,
    #[serde(flatten)]
    pub report: Report,
}

impl fmt::Display for Gathered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for study in &self.report.studies {
            let (done, all) = (study.done, study.done + study.missing.len());
            writeln!(f, "{}: {done} of {all} runs, {:.1} CPU-seconds", study.title, study.seconds)?;
            if study.spared > 0 {
                writeln!(f, "  {} more tries are not needed, since another succeeded", study.spared)?;
            }
            for Missing { run, reason, .. } in study.missing.iter().take(NAMED) {
                writeln!(f, "  missing: {run}{}", reason.as_ref().map(|why| format!(" ({why})")).unwrap_or_default())?;
            }
            if study.missing.len() > NAMED {
                writeln!(f, "  and {} more, which --json names", study.missing.len() - NAMED)?;
            }
        }
        self.work.map_or(Ok(()), |work| work.fmt(f))?;
        writeln!(f, "Report: {}", self.report.page.display())
    }
}
