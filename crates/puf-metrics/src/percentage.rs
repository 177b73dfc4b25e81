//! Shares as people read them.

/// With more decimals than this, the digits would be those of an `f64`'s own rounding.
const MAX_DECIMALS: usize = 12;

/// A share from 0 to 1 as a percentage, without the sign. It has `decimals` decimals, and more where it would
/// otherwise pass for all or none.
///
/// ```
/// use puf_metrics::percentage;
/// let shown = [0.5, 1.0, 0.99996, 0.00004, 0.0].map(|share| percentage(share, 2));
/// assert_eq!(shown, ["50.00", "100.00", "99.996", "0.004", "0.00"]);
/// ```
pub fn percentage(share: f64, decimals: usize) -> String {
    let value = 100.0 * share;
    let rounded = |decimals: usize| format!("{value:.decimals$}");
    let hides_a_rest = |text: &String| matches!(text.parse(), Ok(shown @ (0.0 | 100.0)) if shown != value);
    (decimals..=MAX_DECIMALS).map(rounded).find(|text| !hides_a_rest(text)).unwrap_or_else(|| rounded(decimals))
}
