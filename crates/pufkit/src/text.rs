//! Numbers as the reports print them.

use puf_metrics::Spread;

/// A share from 0 to 1, as a percentage.
pub fn percent(share: f64) -> String {
    format!("{}%", puf_metrics::percentage(share, 2))
}

/// A real value of any size, to five digits.
fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e5 => format!("{value:.*}", (4.0 - size.log10().floor()) as usize),
        _ => format!("{value:.4e}"),
    }
}

/// A spread in words.
pub(crate) fn spread(Spread { mean, deviation, least, most }: Spread) -> String {
    let [mean, deviation, least, most] = [mean, deviation, least, most].map(figure);
    format!("mean {mean}, deviation {deviation}, from {least} to {most}")
}
