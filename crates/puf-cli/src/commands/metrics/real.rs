//! `puf metrics` on real-valued responses.

use std::fmt;

use puf_campaign::{RealDevice, RealReport};
use puf_metrics::Spread;
use serde::Serialize;

use crate::{commands::campaign::show_outline, output::figure};

#[derive(Serialize)]
pub struct Report(pub RealReport);

/// A spread in words.
pub fn spread(Spread { mean, deviation, least, most }: Spread) -> String {
    let [mean, deviation, least, most] = [mean, deviation, least, most].map(figure);
    format!("mean {mean}, deviation {deviation}, from {least} to {most}")
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show_outline(f, &self.0.grouping)?;
        for RealDevice { file, skipped, metrics, .. } in &self.0.devices {
            writeln!(f, "{file} (real values: {} a response)", metrics.by_column.len())?;
            writeln!(f, "  Values         {}", spread(metrics.spread))?;
            match metrics.repeatability {
                Some(r) => writeln!(f, "  Repeatability  {r} over {} challenges; ideally 1", r.count)?,
                None => writeln!(f, "  Repeatability  unknown: no challenge was read twice")?,
            }
            skipped.iter().try_for_each(|part| writeln!(f, "  Skipped        {part}"))?;
            metrics.suspects.iter().try_for_each(|suspect| writeln!(f, "  Suspect        {suspect}"))?;
        }
        self.0.not_compared.iter().try_for_each(|why| writeln!(f, "No correlation: {why}"))?;
        if let Some(r) = self.0.correlation {
            writeln!(f, "{} devices, on the challenges that all answered", self.0.devices.len())?;
            writeln!(f, "  Correlation    {r} over {} challenges; ideally 0", r.count)?;
        }
        writeln!(f, "Ranges are 95% confidence intervals. For the metrics of bits, give --one-above or --pairs.")
    }
}
