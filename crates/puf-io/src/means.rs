//! Responses that are each the mean of some readings, such as 0.2727 for 3 ones in 11.

use puf_core::{Counts, Responses, pack, seed};

use crate::{Problem, ReadOptions, Remedy, Result, Setting, Values, error::refuse};

/// The most readings that are found without being told.
const MOST_READINGS: u32 = 1000;
/// Fewer fractions are damage to a file of bits.
const LEAST_FRACTIONS: usize = 8;
/// The error of a `float32`, with room to spare.
const EXACT: f64 = 1e-6;

/// Counts of ones, and how the means were written; or `None` if the responses are not means of bits.
pub(crate) fn counts(responses: &Responses, options: &ReadOptions) -> Result<Option<(Responses, Values)>, Problem> {
    let Some(columns) = responses.reals() else { return Ok(None) };
    let all = || columns.iter().flat_map(|column| column.iter().copied());
    if options.mean_of.is_none() && all().any(|mean| mean.abs() > 1.0) {
        return Ok(None);
    }
    let values = match (all().any(|mean| mean < 0.0), options.plus_is_one) {
        (false, _) => Values::ZeroOne,
        (true, false) => Values::PlusMinus,
        (true, true) => Values::MinusPlus,
    };
    let share = |mean: f64| match values {
        Values::PlusMinus => (1.0 - mean) / 2.0,
        Values::MinusPlus => (1.0 + mean) / 2.0,
        _ => mean,
    };
    let mut means: Vec<f64> = all().filter(|mean| mean.fract() != 0.0 || mean.abs() > 1.0).collect();
    let fractions = means.len();
    means.extend((values != Values::ZeroOne && all().any(|mean| mean == 0.0)).then_some(0.0));
    means.sort_by(f64::total_cmp);
    means.dedup();
    let rounding = rounding(&means) * if values == Values::ZeroOne { 1.0 } else { 0.5 };
    let is_within = |mean: f64, readings: u32, error: f64| {
        let ones = share(mean) * f64::from(readings);
        mean.abs() <= 1.0 && (ones - ones.round()).abs() <= (error + EXACT) * f64::from(readings)
    };

    let readings = if let Some(readings) = options.mean_of {
        if let Some(mean) = means.iter().find(|&&mean| readings == 0 || !is_within(mean, readings, rounding)) {
            let remedy = Remedy::give(Setting::MeanOf).when("there were another number of readings");
            refuse!(Invalid[remedy], "the response {mean} is not the mean of {readings} bits");
        }
        readings
    } else {
        // Most challenges have one answer every time. Values that are spread evenly are a brightness or the like.
        let count = |end: f64| all().filter(|&mean| share(mean) == end).count();
        let (stable, len) = ([count(0.0), count(1.0)], responses.len() * columns.len());
        if fractions < LEAST_FRACTIONS || stable.contains(&0) || 5 * (stable[0] + stable[1]) < len {
            return Ok(None);
        }
        // Any rounded value is near some share of enough readings, so rounding is allowed for only while it is slight.
        let error = |readings: u32| if 8.0 * rounding * f64::from(readings) <= 1.0 { rounding } else { 0.0 };
        let fits = |&readings: &u32| means.iter().all(|&mean| is_within(mean, readings, error(readings)));
        let Some(readings) = (2..=MOST_READINGS).find(fits) else { return Ok(None) };
        readings
    };
    let ones = |&mean: &f64| (share(mean) * f64::from(readings)).round() as u32;
    let counts = Counts {
        trials: vec![readings; responses.len()],
        ones: columns.iter().map(|column| column.iter().map(ones).collect()).collect(),
    };
    // The first reading is unknown, so a fixed coin breaks ties.
    let coins = |bit: usize| pack((0..responses.len()).map(|row| seed::derive(bit as u64, &[row as u64]) & 1 == 1));
    Ok(Some((Responses::from_counts(counts, (0..columns.len()).map(coins).collect())?, values)))
}

/// Half a unit in the last decimal place that the values have.
fn rounding(values: &[f64]) -> f64 {
    let ends_at =
        |scale: &f64| values.iter().all(|value| ((value * scale).round() / scale - value).abs() < EXACT / 10.0);
    (1..=6).map(|places| 10f64.powi(places)).find(ends_at).map_or(0.0, |scale| 0.5 / scale)
}
