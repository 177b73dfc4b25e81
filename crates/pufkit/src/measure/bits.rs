//! The metrics of bits, as text.

use std::fmt::{self, Formatter};

use puf_campaign::{DeviceReport, Metrics};
use puf_metrics::Measured;

use super::show_outline;
use crate::text::percent;

/// Longer lists of bits are in the JSON alone.
const MOST_BITS: usize = 16;
/// More devices than this get a line each, and no matrix of distances.
const MOST_IN_FULL: usize = 6;
/// More devices than this are summed up.
const MOST_LINES: usize = 24;

pub(super) fn show_all(f: &mut Formatter<'_>, metrics: &Metrics) -> fmt::Result {
    show_outline(f, &metrics.grouping)?;
    metrics.doubts.iter().try_for_each(|doubt| writeln!(f, "Doubt          {doubt}"))?;
    if metrics.conditions.len() > 1 {
        writeln!(f, "Reference      {}", metrics.reference_condition)?;
    }
    if metrics.devices.len() <= MOST_IN_FULL {
        metrics.devices.iter().try_for_each(|device| in_full(f, device))?;
    } else {
        in_brief(f, &metrics.devices)?;
    }
    conditions(f, metrics)?;
    metrics.not_compared.iter().try_for_each(|why| writeln!(f, "No uniqueness: {why}"))?;
    comparison(f, metrics)?;
    authentication(f, metrics)?;
    writeln!(f, "Ranges are 95% confidence intervals.")
}

fn show(f: &mut Formatter<'_>, name: &str, measured: &Measured) -> fmt::Result {
    writeln!(f, "  {name:<12} {} over {} responses", measured.overall, measured.overall.count)?;
    let bits: Vec<_> = measured.by_bit.iter().map(|share| percent(share.estimate)).collect();
    match bits.len() {
        1 => Ok(()),
        ..=MOST_BITS => writeln!(f, "    by bit     {}", bits.join(" ")),
        _ => writeln!(f, "    by bit     {} .. (the JSON has all)", bits[..MOST_BITS].join(" ")),
    }
}

fn or_dash(share: Option<f64>) -> String {
    share.map_or("-".into(), percent)
}

fn in_full(f: &mut Formatter<'_>, device: &DeviceReport) -> fmt::Result {
    let DeviceReport { file, column, skipped, metrics, stable_bits, .. } = device;
    let of_bit = metrics.final_bit.map_or(String::new(), |bit| format!(" (final response: bit {bit})"));
    let of_column = column.map_or(String::new(), |column| format!(", response bit {column}"));
    writeln!(f, "{file}{of_column}{of_bit}")?;
    show(f, "Uniformity", &metrics.uniformity)?;
    match &metrics.reliability {
        Some(reliability) => show(f, "Reliability", reliability)?,
        None => writeln!(f, "  Reliability  unknown: no challenge was read twice")?,
    }
    if let Some(stable) = stable_bits {
        let readings: u32 = device.readings.iter().sum();
        writeln!(f, "  Stable bits  {} ({}) in {readings} readings", stable.count, percent(stable.share.estimate))?;
    }
    skipped.iter().try_for_each(|part| writeln!(f, "  Skipped      {part}"))?;
    metrics.suspects.iter().try_for_each(|suspect| writeln!(f, "  Suspect      {suspect}"))
}

fn in_brief(f: &mut Formatter<'_>, devices: &[DeviceReport]) -> fmt::Result {
    let figures = |device: &DeviceReport| {
        let reliability = device.metrics.reliability.as_ref().map(|measured| measured.overall.estimate);
        let stable = device.stable_bits.as_ref().map(|stable| stable.share.estimate);
        [Some(device.metrics.uniformity.overall.estimate), reliability, stable]
    };
    let mut rows: Vec<_> = devices.iter().map(|device| (device.name.clone(), figures(device))).collect();
    let over_all =
        |fold: fn(Vec<f64>) -> Option<f64>| [0, 1, 2].map(|at| fold(rows.iter().filter_map(|row| row.1[at]).collect()));
    let summary = [
        ("least".into(), over_all(|all| all.into_iter().reduce(f64::min))),
        ("mean".into(), over_all(|all| (!all.is_empty()).then(|| all.iter().sum::<f64>() / all.len() as f64))),
        ("most".into(), over_all(|all| all.into_iter().reduce(f64::max))),
    ];
    rows.retain(|_| devices.len() <= MOST_LINES);
    rows.extend(summary);
    let width = rows.iter().map(|(name, _)| name.chars().count()).fold(12, usize::max);
    writeln!(f, "{:<width$}    Uniformity Reliability Stable bits", format!("{} devices", devices.len()))?;
    for (name, figures) in rows {
        writeln!(f, "  {name:<width$}{}", figures.map(|figure| format!("{:>12}", or_dash(figure))).concat())?;
    }
    let mut notes: Vec<(String, Vec<&str>)> = Vec::new();
    for device in devices {
        let skipped = device.skipped.iter().map(|part| format!("Skipped      {part}"));
        for note in device.metrics.suspects.iter().map(|suspect| format!("Suspect      {suspect}")).chain(skipped) {
            match notes.iter_mut().find(|(earlier, _)| *earlier == note) {
                Some((_, names)) => names.push(&device.name),
                None => notes.push((note, vec![&device.name])),
            }
        }
    }
    for (note, names) in notes.iter().take(MOST_LINES) {
        let more = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        writeln!(f, "  {note} ({}{more})", names[0])?;
    }
    if notes.len() > MOST_LINES {
        writeln!(f, "  {} more such notes (the JSON has all)", notes.len() - MOST_LINES)
    } else {
        Ok(())
    }
}

fn conditions(f: &mut Formatter<'_>, metrics: &Metrics) -> fmt::Result {
    if metrics.conditions.iter().all(|condition| condition.reliability.is_none()) {
        return Ok(());
    }
    let width = metrics.conditions.iter().map(|condition| condition.name.chars().count()).fold(12, usize::max);
    writeln!(f, "{:<width$}   Reliability  Bit error rate              Worst reading  Errors to correct", "Condition")?;
    for condition in &metrics.conditions {
        let rate = condition.bit_error_rate.map_or("-".into(), |rate| {
            format!("{} ({:.2} to {:.2})", percent(rate.estimate), 100.0 * rate.low, 100.0 * rate.high)
        });
        let (reliability, worst) =
            (or_dash(condition.reliability), or_dash(condition.intra.as_ref().map(|intra| intra.most)));
        let errors =
            condition.errors_to_correct.map_or("-".into(), |errors| format!("{errors} of {} bits", metrics.id_bits));
        writeln!(f, "  {:<width$} {reliability:<12} {rate:<27} {worst:<14} {errors}", condition.name)?;
    }
    writeln!(
        f,
        "  The errors to correct are for a failure rate of {:e}, if bits fail independently.",
        metrics.failure_rate
    )
}

fn comparison(f: &mut Formatter<'_>, metrics: &Metrics) -> fmt::Result {
    let Some(comparison) = &metrics.comparison else { return Ok(()) };
    writeln!(f, "{} devices, on the challenges that all answered", metrics.devices.len())?;
    show(f, "Uniqueness", &comparison.uniqueness)?;
    if let Some((inter, [a, b])) = metrics.hamming.inter.as_ref().zip(metrics.hamming.closest_devices.as_ref()) {
        writeln!(f, "  Closest pair {}, between {a} and {b}", percent(inter.least))?;
    }
    writeln!(f, "  Unanimous    {} of the responses are the same on every device", comparison.aliasing.unanimous)?;
    if let Some(entropy) = &metrics.entropy {
        for (name, found, ideal) in
            [("Entropy", entropy.shannon, entropy.ideal_shannon), ("Min-entropy", entropy.min, entropy.ideal_min)]
        {
            writeln!(
                f,
                "  {name:<12} {found:.3} a bit; {} perfect devices would show {ideal:.3}",
                metrics.devices.len()
            )?;
        }
    }
    metrics
        .neighbour_correlation
        .iter()
        .take(1)
        .try_for_each(|r| writeln!(f, "  Correlation  {r:.3} between neighbouring bits"))?;
    show_pairs(f, "Distances", &comparison.distances, percent)?;
    show_pairs(f, "Correlation", &comparison.correlations, |r| format!("{r:.3}"))
}

fn show_pairs(
    f: &mut Formatter<'_>,
    name: &str,
    pairs: &Option<Vec<Vec<f64>>>,
    cell: fn(f64) -> String,
) -> fmt::Result {
    for (index, row) in pairs.iter().filter(|rows| rows.len() <= MOST_IN_FULL).flatten().enumerate() {
        let cells: Vec<_> = row.iter().map(|&value| format!("{:>7}", cell(value))).collect();
        writeln!(f, "  {:<11}{}", if index == 0 { name } else { "" }, cells.join(" "))?;
    }
    Ok(())
}

fn authentication(f: &mut Formatter<'_>, metrics: &Metrics) -> fmt::Result {
    let Some(ids) = &metrics.authentication else { return Ok(()) };
    writeln!(f, "IDs of {} bits, accepted with up to {} errors (the equal-error point)", ids.id_bits, ids.threshold)?;
    for (name, modelled, measured, trials) in [
        ("False accept", ids.false_accept, ids.measured_false_accept, ids.impostor_trials),
        ("False reject", ids.false_reject, ids.measured_false_reject, ids.genuine_trials),
    ] {
        let count = (measured * trials as f64).round();
        writeln!(f, "  {name} {modelled:.1e} if bits are independent; measured, {count} in {trials}")?;
    }
    Ok(())
}
