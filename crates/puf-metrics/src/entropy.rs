//! The entropy of a response bit across devices.

/// The Shannon entropy of a bit that is 1 with probability `p`.
pub(crate) fn shannon(p: f64) -> f64 {
    [p, 1.0 - p].iter().filter(|&&p| p > 0.0).map(|p| -p * p.log2()).sum()
}
