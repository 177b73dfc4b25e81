//! What must be said when random challenges, each read once, have shown nothing.

use puf_core::Design;
use puf_learn::Reliability;

use crate::chosen::crps_needed_by_choice;

/// The readings of each challenge for which the reliability attack is quoted, as in the `ladder` benchmark.
const READINGS: u32 = 11;

/// What repeated readings and chosen challenges are known to do to `design`, or to designs in general, in a sentence or
/// two. It is `None` for a design that random challenges break as easily.
pub fn stronger_attacks(design: Option<Design>, stages: usize) -> Option<String> {
    let Some(design) = design.filter(|design| design.is_plain()) else {
        return Some(
            "An attacker who holds the device can do more. Repeated readings of a noisy device reveal the chains of most \
             circuits one by one, and chosen challenges break even an XOR of 16 chains."
                .into(),
        );
    };
    let chosen = rounded(crps_needed_by_choice(design, stages)?);
    let repeated = rounded(Reliability::challenges_needed(design, stages, READINGS.into()));
    Some(format!(
        "An attacker who holds the device needs fewer: {design} can fall to about {chosen} chosen challenges or, if it is \
         noisy, to {READINGS} readings each of about {repeated} random ones."
    ))
}

/// Two digits, such as `52k` or `3.1M`.
fn rounded(count: u64) -> String {
    let unit = 10u64.pow(count.max(10).ilog10() - 1);
    match (count + unit / 2) / unit * unit {
        count @ ..1_000 => count.to_string(),
        count @ ..1_000_000 => format!("{}k", count as f64 / 1e3),
        count => format!("{}M", count as f64 / 1e6),
    }
}
