//! A dead stretch: many rows on end with one response, far more than the rest of the capture makes likely.

use std::{cmp::Reverse, ops::Range};

use puf_core::{Bits, Challenges};

use super::features::Frequencies;

const LEAST_ROWS: usize = 64;
/// So many of the longest runs may be dead, and are left out when the usual length of a run is estimated.
const MOST_STRETCHES: usize = 8;
/// With fewer runs, the usual length is unknown. A file that is sorted by response has two.
const LEAST_RUNS: usize = 10;
/// A run is dead if chance gives one so long in e^-20 of all captures, or one in 500 million.
const SURPRISE: f64 = 20.0;
/// Unknown challenges may be a counter's, whose runs are far from geometric. A dead one must dwarf the others.
const LEAST_RATIO: usize = 16;

/// The dead stretches of one response bit to known challenges.
pub(super) fn of_bit(challenges: &Challenges, votes: &Bits) -> Vec<Range<usize>> {
    let mut found = [false, true].map(|value| unlikely_runs(votes, value).0);
    // Rows that are sorted by delay start with a long run of one value, and end with one of the other.
    let touches = |row: usize| found.iter().position(|runs| runs.iter().any(|run| run.contains(&row)));
    if matches!((touches(0), touches(votes.len() - 1)), (Some(first), Some(last)) if first != last) {
        return Vec::new();
    }
    if found.iter().any(|runs| !runs.is_empty()) {
        // Neighbouring challenges, such as a counter's, may well have one response.
        let all = Frequencies::sample(challenges, 0..votes.len());
        let is_typical = |run: &Range<usize>| Frequencies::sample(challenges, run.clone()).is_like(&all);
        found.iter_mut().for_each(|runs| runs.retain(is_typical));
    }
    found.concat()
}

/// The stretches in which responses to unknown challenges do not change in any bit.
pub(super) fn of_rows(columns: &[Bits]) -> Vec<Range<usize>> {
    let dwarfing = |(runs, next_longest): (Vec<Range<usize>>, usize)| {
        runs.into_iter().filter(move |run| run.len() >= LEAST_RATIO * next_longest)
    };
    if let [votes] = columns {
        let runs = [false, true].map(|value| unlikely_runs(votes, value));
        let next_longest = runs[0].1.max(runs[1].1);
        return runs.into_iter().flat_map(|(runs, _)| dwarfing((runs, next_longest))).collect();
    }
    let mut changes = vec![0; columns[0].as_raw_slice().len()];
    for column in columns {
        let mut before = 0;
        for (changes, &word) in changes.iter_mut().zip(column.as_raw_slice()) {
            *changes |= word ^ (word << 1 | before);
            before = word >> 63;
        }
    }
    let mut changes = Bits::from_vec(changes);
    changes.truncate(columns[0].len());
    changes.set(0, true);
    // Every change starts a run, even if it is one row long.
    let mut runs = long_runs(&changes, false);
    runs.iter_mut().for_each(|run| run.start -= 1);
    dwarfing(unlikely(runs, changes.count_ones(), changes.len())).collect()
}

fn unlikely_runs(votes: &Bits, value: bool) -> (Vec<Range<usize>>, usize) {
    let runs = long_runs(votes, value);
    if runs.is_empty() {
        return (runs, LEAST_ROWS / 4);
    }
    let (mut rises, mut before) = (0, 0);
    for &word in votes.as_raw_slice() {
        rises += (word & !(word << 1 | before)).count_ones() as usize;
        before = word >> 63;
    }
    // Runs of the two values take turns, so they are equally many, give or take one.
    unlikely(runs, rises, if value { votes.count_ones() } else { votes.count_zeros() })
}

/// Of the `long` ones among `count` runs with `rows` rows in all, those that are too long for chance; and the length of
/// the longest other.
fn unlikely(mut long: Vec<Range<usize>>, count: usize, rows: usize) -> (Vec<Range<usize>>, usize) {
    long.sort_by_key(|run| Reverse(run.len()));
    let suspected = long.len().min(MOST_STRETCHES).min(count / 5);
    let others = (count - suspected) as f64;
    let other_rows = rows - long[..suspected].iter().map(Range::len).sum::<usize>();
    // An exponential length exceeds t times the sum of m others with probability (1 + t)^-m.
    let longest_by_chance = other_rows as f64 * ((SURPRISE + (count as f64).ln()) / others).exp_m1();
    let dead =
        long[..suspected].iter().filter(|run| count >= LEAST_RUNS && run.len() as f64 > longest_by_chance).count();
    let next_longest = long.get(dead).map_or(LEAST_ROWS / 4, Range::len);
    long.truncate(dead);
    (long, next_longest)
}

/// The runs of `value` that have at least [`LEAST_ROWS`] rows. Each of them reaches the edge of a word.
fn long_runs(bits: &Bits, value: bool) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    let mut end_at = |start: usize, end: usize| {
        if end.min(bits.len()) >= start + LEAST_ROWS {
            runs.push(start..end.min(bits.len()));
        }
    };
    for (index, &word) in bits.as_raw_slice().iter().enumerate() {
        let others = if value { !word } else { word };
        if others != 0 {
            end_at(start, 64 * index + others.trailing_zeros() as usize);
            start = 64 * (index + 1) - others.leading_zeros() as usize;
        }
    }
    end_at(start, bits.len());
    runs
}
