//! Numbers as people read them.

/// A count with its thousands apart: `1,200,000`.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A share as a percentage with one decimal: `97.3%`. Only all and none become `100.0%` and `0.0%`.
pub fn percent(share: f64) -> String {
    format!("{}%", puf_metrics::percentage(share, 1))
}

/// Three significant digits, with a suffix from a thousand up: `0.25`, `12.5k`, `1M`.
pub fn compact(value: f64) -> String {
    significant(value, 3)
}

/// Like [`compact`], with up to `digits` significant digits.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let round = |value: f64| format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    let rounded = round(value);
    match rounded.abs() {
        0.0 => "0".into(),
        1e-3..1e3 => rounded.to_string(),
        1e3..1e6 => format!("{}k", round(rounded / 1e3)),
        1e6..1e9 => format!("{}M", round(rounded / 1e6)),
        1e9..1e12 => format!("{}G", round(rounded / 1e9)),
        _ => format!("{rounded:e}"),
    }
}
