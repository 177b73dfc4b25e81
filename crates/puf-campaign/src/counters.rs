//! Bits from counters, frequencies and voltages.

use puf_core::{Bits, Responses, pack};

use crate::Pairs;

impl Pairs {
    /// The first of each pair, among `counters` counters.
    fn firsts(self, counters: usize) -> impl Iterator<Item = usize> {
        (0..counters.saturating_sub(1)).step_by(if self == Self::Disjoint { 2 } else { 1 })
    }

    /// The bits of one reading of all counters.
    pub(crate) fn along(self, counters: &[f64]) -> Bits {
        pack(self.firsts(counters.len()).map(|first| counters[first] > counters[first + 1]))
    }

    /// A response bit for each pair of columns.
    pub(crate) fn across(self, columns: &[&[f64]]) -> puf_core::Result<Responses> {
        let column = |first: usize| pack(columns[first].iter().zip(columns[first + 1]).map(|(a, b)| a > b));
        Responses::from_columns(self.firsts(columns.len()).map(column).collect())
    }
}

/// The columns of real values.
pub(crate) fn columns(responses: &Responses) -> Vec<&[f64]> {
    responses.reals().unwrap_or_default().iter().map(|column| &column[..]).collect()
}

/// 1 where a value is above `level`.
pub(crate) fn above(responses: &Responses, level: f64) -> puf_core::Result<Responses> {
    Responses::from_columns(
        columns(responses).iter().map(|column| pack(column.iter().map(|&value| value > level))).collect(),
    )
}

fn range(responses: &Responses) -> (f64, f64) {
    let values = columns(responses).into_iter().flatten();
    values.fold((f64::MAX, f64::MIN), |(least, most), &value| (least.min(value), most.max(value)))
}

/// Whether the values lie as close together as the frequencies of like oscillators. Numbers that spell random bits do not.
pub(crate) fn look_like_counters(responses: &Responses) -> bool {
    let (least, most) = range(responses);
    responses.len() * responses.width() >= 16 && least > 0.0 && least < most && most < 1.5 * least
}

/// The level between the two that nearly all values lie at, as the voltages of a logic gate do.
pub(crate) fn logic_level(responses: &Responses) -> Option<f64> {
    let (least, most) = range(responses);
    let is_between = |value: &&f64| (0.1..0.9).contains(&((**value - least) / (most - least)));
    let between = columns(responses).into_iter().flatten().filter(is_between).count();
    let cells = responses.len() * responses.width();
    let level = format!("{:.2e}", (least + most) / 2.0).parse().ok();
    level.filter(|_| cells >= 64 && least < most && 20 * between < cells)
}
