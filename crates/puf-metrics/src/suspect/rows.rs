//! The checks that look along the rows.

use puf_core::{Bits, Challenges, Responses};

use super::{Suspect, polarity, stretch};
use crate::entropy::shannon;

/// A fault of the board or its link shows in every response bit, so the first few are enough.
const MOST_BITS: usize = 4;
/// The rows that tell how alike neighbouring rows are.
const SAMPLE_ROWS: usize = 64;
/// A read-out with more values than this is not called stuck.
const MOST_STUCK_VALUES: usize = 16;
/// Narrower rows are often alike by chance, or because each bit is a biased chain.
const LEAST_BITS_OF_A_READING: usize = 32;

/// Dead stretches, flips of polarity and a stuck read-out. No challenge may stand in two rows.
pub(super) fn along(challenges: Option<&Challenges>, responses: &Responses) -> Vec<Suspect> {
    let Some(columns) = responses.bits().ok().filter(|_| !responses.is_empty()) else { return Vec::new() };
    if challenges.is_none_or(are_scattered)
        && let Some(values) = stuck_values(responses)
    {
        return vec![Suspect::StuckReadOut { values }];
    }
    let (mut stretches, mut flips) = (Vec::new(), Vec::new());
    if let Some(challenges) = challenges {
        let bits = responses.final_bit().into_iter().chain(0..columns.len());
        for votes in bits.map(|bit| &columns[bit]).filter(|votes| votes.any() && votes.not_all()).take(MOST_BITS) {
            if stretches.is_empty() {
                stretches = stretch::of_bit(challenges, votes);
            }
            if flips.is_empty() {
                flips = polarity::flips(challenges, votes);
            }
        }
    } else {
        stretches = stretch::of_rows(columns);
    }
    stretches.sort_by_key(|rows| rows.start);
    let stretches = stretches.into_iter().map(|rows| Suspect::DeadStretch { rows });
    stretches.chain(flips.into_iter().map(|row| Suspect::PolarityFlip { row })).collect()
}

/// Whether most rows are near copies of the row before, as repeated readings of one response are.
pub fn rows_are_near_copies(responses: &Responses) -> bool {
    let Ok(columns) = responses.bits() else { return false };
    let rows = responses.len().min(SAMPLE_ROWS);
    if columns.len() < LEAST_BITS_OF_A_READING || rows < 2 {
        return false;
    }
    let row = |row: usize| puf_core::pack(columns.iter().map(|column| column[row]));
    let copies = (1..rows).filter(|&later| crate::are_near_copies(&row(later - 1), &row(later))).count();
    2 * copies >= rows
}

/// The number of values that a wide response takes, if they are far fewer than its bits would give on their own.
fn stuck_values(responses: &Responses) -> Option<usize> {
    // So many bits of entropy must be missing, which spares one-hot and thermometer codes.
    const MISSING_BITS: f64 = 3.0;
    let values = few_values(responses, MOST_STUCK_VALUES.min(responses.len() / 8))?;
    let share = |votes: &Bits| votes.count_ones() as f64 / votes.len() as f64;
    let entropy: f64 = responses.bits().ok()?.iter().map(|votes| shannon(share(votes))).sum();
    // Columns that are readings of one bit agree in each row, but for a little noise.
    let is_one_bit = |value: &Vec<bool>| {
        let ones = value.iter().filter(|&&bit| bit).count();
        ones.min(value.len() - ones) <= 1
    };
    let is_stuck = entropy > (values.len() as f64).log2() + MISSING_BITS && !values.iter().all(is_one_bit);
    is_stuck.then_some(values.len())
}

/// Whether the first challenges differ from one another in more bits than a counter's or a cluster's would.
fn are_scattered(challenges: &Challenges) -> bool {
    let pairs = challenges.rows().zip(challenges.rows().skip(1)).take(SAMPLE_ROWS);
    let distance =
        |(a, b): (&[u64], &[u64])| a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones() as usize).sum::<usize>();
    // Random challenges differ in half of their bits.
    3 * pairs.clone().map(distance).sum::<usize>() > pairs.len() * challenges.bits()
}

/// The different rows of `responses`, unless there are more than `most`.
fn few_values(responses: &Responses, most: usize) -> Option<Vec<Vec<bool>>> {
    let mut values: Vec<Vec<bool>> = Vec::new();
    let columns = responses.bits().ok()?;
    for word in 0..responses.len().div_ceil(64) {
        let rows_with = |value: &[bool]| {
            let same = |(column, &bit): (&Bits, &bool)| column.as_raw_slice()[word] ^ u64::from(!bit).wrapping_neg();
            columns.iter().zip(value).map(same).fold(u64::MAX, |all, same| all & same)
        };
        let used = u64::MAX >> (64 - (responses.len() - 64 * word).min(64));
        let mut new = values.iter().fold(used, |new, value| new & !rows_with(value));
        while new != 0 {
            if values.len() == most {
                return None;
            }
            let value: Vec<_> =
                columns.iter().map(|column| column[64 * word + new.trailing_zeros() as usize]).collect();
            new &= !rows_with(&value);
            values.push(value);
        }
    }
    Some(values)
}
