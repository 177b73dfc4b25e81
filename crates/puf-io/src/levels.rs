//! Bits that are written as two other numbers, such as ±0.5, or 0.1 and 3.2 volts.

use puf_core::{Responses, pack};

use crate::{Problem, ReadOptions, Result, Values};

/// Fewer real values may have only two levels by chance.
const LEAST_ROWS: usize = 64;

/// The bits, how they were written, and the levels of a 0 and of a 1; or `None` if the responses are not at two levels.
///
/// Levels of opposite sign are read as ±1 are. Of any others, the higher is a 1.
pub(crate) fn bits(
    responses: &Responses,
    options: &ReadOptions,
) -> Result<Option<(Responses, Values, [f64; 2])>, Problem> {
    let Some(columns) = responses.reals().filter(|_| responses.len() >= LEAST_ROWS) else { return Ok(None) };
    let all = || columns.iter().flat_map(|column| column.iter().copied());
    let first = columns[0][0];
    let Some(other) = all().find(|&value| value != first) else { return Ok(None) };
    if all().any(|value| value != first && value != other) {
        return Ok(None);
    }
    let (low, high) = (first.min(other), first.max(other));
    let (values, [zero, one]) = match (low < 0.0 && high > 0.0, options.plus_is_one) {
        (false, _) => (Values::ZeroOne, [low, high]),
        (true, false) => (Values::PlusMinus, [high, low]),
        (true, true) => (Values::MinusPlus, [low, high]),
    };
    let columns = columns.iter().map(|column| pack(column.iter().map(|&value| value == one)));
    Ok(Some((Responses::from_columns(columns.collect())?, values, [zero, one])))
}
