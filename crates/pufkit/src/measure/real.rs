//! The metrics of real values, as text.

use std::fmt;

use puf_campaign::{RealDevice, RealReport};

use crate::text::spread;

pub(super) fn show_all(f: &mut fmt::Formatter<'_>, report: &RealReport) -> fmt::Result {
    super::show_outline(f, &report.grouping)?;
    for RealDevice { file, skipped, metrics, .. } in &report.devices {
        writeln!(f, "{file} (real values: {} a response)", metrics.by_column.len())?;
        writeln!(f, "  Values         {}", spread(metrics.spread))?;
        match metrics.repeatability {
            Some(r) => writeln!(f, "  Repeatability  {r} over {} challenges; ideally 1", r.count)?,
            None => writeln!(f, "  Repeatability  unknown: no challenge was read twice")?,
        }
        skipped.iter().try_for_each(|part| writeln!(f, "  Skipped        {part}"))?;
        metrics.suspects.iter().try_for_each(|suspect| writeln!(f, "  Suspect        {suspect}"))?;
    }
    report.not_compared.iter().try_for_each(|why| writeln!(f, "No correlation: {why}"))?;
    if let Some(r) = report.correlation {
        writeln!(f, "{} devices, on the challenges that all answered", report.devices.len())?;
        writeln!(f, "  Correlation    {r} over {} challenges; ideally 0", r.count)?;
    }
    writeln!(f, "Ranges are 95% confidence intervals. The metrics of bits take a threshold, or pairs to compare.")
}
