//! Numbers as users write them, on the command line and in sweep files.

use crate::{Error, Result};

/// A whole number, such as `115200`, `100k`, `2.5M` or `1G`.
///
/// # Errors
/// If the text is no such number.
pub fn count(text: &str) -> Result<u64> {
    let scaled = text.trim().replace('_', "").replace(['k', 'K'], "e3").replace('M', "e6").replace('G', "e9");
    let number = scaled.parse::<f64>().ok().filter(|number| number.fract() == 0.0);
    let number = number.ok_or_else(|| unknown("a count", text, "a whole number, such as 50000, 100k or 1M"))?;
    Ok(Error::check_range("the number", number, 0.0..=1e15)? as u64)
}

/// A share from 0 to 1. A number above 1, or with a percent sign, is a percentage.
///
/// # Errors
/// If the text is no number, or is not from 0 to 100%.
pub fn share(text: &str) -> Result<f64> {
    let digits = text.trim().trim_end_matches('%').trim_end();
    let number: f64 = digits.parse().map_err(|_| unknown("a share", text, "43, 43% or 0.43"))?;
    Error::check_range("a percentage", number, 0.0..=100.0)?;
    Ok(if number > 1.0 || text.contains('%') { number / 100.0 } else { number })
}

fn unknown(what: &'static str, text: &str, forms: &str) -> Error {
    Error::Unknown { what, text: text.into(), forms: forms.into() }
}
