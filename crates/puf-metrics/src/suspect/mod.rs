//! Signs of a bad capture, which would make a metric or an attack mislead.

mod features;
mod polarity;
mod rows;
mod stretch;
mod words;

use std::ops::Range;

use puf_core::{Bits, Challenges, CrpSet, Responses, seed, with_simd};
pub use rows::rows_are_near_copies;
use serde::Serialize;

use crate::{Result, Spread};

/// With fewer distinct challenges, a constant or copied bit could be chance.
const MIN_ROWS: usize = 32;
/// The challenges that the test of uniformity looks at.
const SAMPLE_ROWS: usize = 1 << 13;

/// Something about a set that its owner should look into.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Suspect {
    /// Response bits that have one value for every challenge.
    ConstantResponse {
        /// The response bits.
        bits: Vec<usize>,
        /// Their value.
        value: u8,
    },
    /// Columns of real values that are the same for every challenge.
    ConstantValue {
        /// The columns.
        columns: Vec<usize>,
    },
    /// Challenge bits that never change.
    StuckChallengeBits {
        /// The challenge bits.
        bits: Vec<usize>,
    },
    /// A response bit that always equals a challenge bit, or its inverse.
    CopiedBit {
        /// The response bit.
        response_bit: usize,
        /// The challenge bit.
        challenge_bit: usize,
        /// Whether the copy is inverted.
        inverted: bool,
    },
    /// Rows that repeat the challenge of an earlier row.
    Duplicates {
        /// The number of such rows.
        rows: usize,
        /// The number of different challenges.
        distinct: usize,
        /// The challenges whose readings are not all the same.
        conflicts: usize,
    },
    /// Challenge bits that are 1 for under 40% or over 60% of the challenges, beyond chance.
    SkewedChallengeBits {
        /// The challenge bits.
        bits: Vec<usize>,
    },
    /// Challenge bits that equal the next bit for under 40% or over 60% of the challenges, beyond chance.
    LinkedChallengeBits {
        /// The first bit of each such pair.
        bits: Vec<usize>,
    },
    /// Many rows on end with one response, far more than the rest of the capture makes likely.
    DeadStretch {
        /// The rows, counted from 0.
        rows: Range<usize>,
    },
    /// The responses from some row on are the inverse of what the earlier rows would lead one to expect.
    PolarityFlip {
        /// The first such row, counted from 0. It is an estimate, and may be a few rows off.
        row: usize,
    },
    /// A response of many bits that takes only a few values.
    StuckReadOut {
        /// The number of values.
        values: usize,
    },
    /// Rows without challenges that are near copies of one another, and so probably readings of one response.
    NearCopyRows,
    /// Recovery left out rows because of their responses. Only the reader of the file can tell.
    SkewedByRecovery {
        /// The number of such rows.
        rows: u64,
    },
    /// A text file that ends in the middle of a row, which was left out. Only the reader of the file can tell.
    CutLastLine {
        /// The number of the line.
        line: u64,
    },
}

/// What a set holds, and what is suspect about it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The rows.
    pub crps: usize,
    /// The length of a challenge, if the challenges are known.
    pub stages: Option<usize>,
    /// The response bits of a row.
    pub response_bits: usize,
    /// The response bit that is the device's output, if one is named.
    pub final_bit: Option<usize>,
    /// The most readings that one row holds.
    pub repeats: u32,
    /// The different challenges, if they are known.
    pub distinct: Option<usize>,
    /// The readings, over all response bits.
    pub readings: u64,
    /// Those that are 1; none if the responses are real values.
    pub ones: u64,
    /// Where the responses lie, if they are real values.
    pub real: Option<Spread>,
    /// What looks wrong.
    pub suspects: Vec<Suspect>,
}

/// Counts and checks a set as it was read, before any merging of repeats.
///
/// # Errors
///
/// If one challenge has more than 2³² readings.
pub fn inspect(set: &CrpSet) -> Result<Inspection> {
    let merged = set.merge_repeats()?;
    Ok(Inspection {
        stages: Some(set.challenges().bits()),
        distinct: Some(merged.len()),
        suspects: suspects_in(set, &merged),
        ..counts(set.responses())
    })
}

/// Counts and checks responses whose challenges are unknown.
pub fn inspect_responses(responses: &Responses) -> Inspection {
    Inspection { suspects: of_responses(responses), ..counts(responses) }
}

fn counts(responses: &Responses) -> Inspection {
    Inspection {
        crps: responses.len(),
        stages: None,
        response_bits: responses.width(),
        final_bit: responses.final_bit(),
        repeats: responses.repeats(),
        distinct: None,
        readings: responses.readings() * responses.width() as u64,
        ones: responses.ones().map_or(0, |ones| ones.iter().sum()),
        real: responses.reals().filter(|_| !responses.is_empty()).map(|columns| Spread::of(columns.iter().flatten())),
        suspects: Vec::new(),
    }
}

/// What is suspect about responses whose challenges are unknown.
pub(crate) fn of_responses(responses: &Responses) -> Vec<Suspect> {
    let mut found = constant(responses);
    let is_constant = responses.bits().is_ok_and(|columns| columns.iter().all(|votes| votes.all() || votes.not_any()));
    let along = rows::along(None, responses);
    if along.is_empty() && !is_constant && rows_are_near_copies(responses) {
        // Most bits of a stable response are constant, and rightly so.
        return vec![Suspect::NearCopyRows];
    }
    found.extend(along);
    found
}

/// The response bits that are always 0, and those that are always 1; or the real values that never change.
fn constant(responses: &Responses) -> Vec<Suspect> {
    if let Some(all) = responses.reals().filter(|_| responses.len() >= MIN_ROWS) {
        let columns: Vec<_> = (0..all.len()).filter(|&c| all[c].iter().all(|&value| value == all[c][0])).collect();
        return Vec::from_iter((!columns.is_empty()).then_some(Suspect::ConstantValue { columns }));
    }
    let Ok(votes) = responses.bits() else { return Vec::new() };
    let always = |value: u8| {
        let is_constant = |&bit: &usize| votes[bit].count_ones() == usize::from(value) * responses.len();
        let bits: Vec<_> = (0..votes.len()).filter(is_constant).collect();
        (responses.len() >= MIN_ROWS && !bits.is_empty()).then_some(Suspect::ConstantResponse { bits, value })
    };
    [0, 1].into_iter().filter_map(always).collect()
}

/// The checks of [`inspect`], for a caller that has `merged` a set of `rows` rows already with
/// [`CrpSet::merge_repeats`], which is most of the work. The rows that a suspect names are those of `merged`.
pub fn suspects(merged: &CrpSet, rows: usize) -> Vec<Suspect> {
    let (challenges, responses) = (merged.challenges(), merged.responses());
    let mut found = constant(responses);
    let mut flag = |bits: Vec<usize>, suspect: &dyn Fn(Vec<usize>) -> Suspect| {
        found.extend((!bits.is_empty()).then(|| suspect(bits)));
    };
    let mut copies = Vec::new();
    if merged.len() >= MIN_ROWS {
        let stuck = following(challenges, |_| false);
        let (skewed, linked) = uneven(challenges, &stuck);
        flag(stuck, &|bits| Suspect::StuckChallengeBits { bits });
        flag(skewed, &|bits| Suspect::SkewedChallengeBits { bits });
        flag(linked, &|bits| Suspect::LinkedChallengeBits { bits });
        let varying =
            responses.bits().unwrap_or_default().iter().enumerate().filter(|(_, votes)| votes.any() && votes.not_all());
        copies.extend(varying.filter_map(|(bit, votes)| copied(challenges, bit, votes)));
    }
    found.extend(copies);
    found.extend(rows::along(Some(challenges), responses));
    // Rows are how real values keep their repeats.
    if rows > merged.len() && responses.reals().is_none() {
        let conflicts = responses.counts().map_or(0, |counts| {
            let differ = |&row: &usize| counts.ones.iter().any(|ones| (1..counts.trials[row]).contains(&ones[row]));
            (0..merged.len()).filter(differ).count()
        });
        found.push(Suspect::Duplicates { rows: rows - merged.len(), distinct: merged.len(), conflicts });
    }
    found
}

/// Like [`suspects`], naming the rows of `set` as it was before it was `merged`.
pub fn suspects_in(set: &CrpSet, merged: &CrpSet) -> Vec<Suspect> {
    let first_row_of = |row: usize| {
        let wanted = merged.challenges().rows().nth(row);
        set.challenges().rows().skip(row).position(|own| Some(own) == wanted).map_or(set.len(), |later| row + later)
    };
    let mut found = suspects(merged, set.len());
    for suspect in &mut found {
        match suspect {
            Suspect::DeadStretch { rows } => *rows = first_row_of(rows.start)..first_row_of(rows.end),
            Suspect::PolarityFlip { row } => *row = first_row_of(*row),
            _ => {}
        }
    }
    found
}

fn copied(challenges: &Challenges, response_bit: usize, votes: &Bits) -> Option<Suspect> {
    let challenge_bit = *following(challenges, |row| votes[row]).first()?;
    let inverted = challenges.iter().next()?[challenge_bit] != votes[0];
    Some(Suspect::CopiedBit { response_bit, challenge_bit, inverted })
}

/// The challenge bits that equal `signal` in every row, or differ from it in every row. A sound capture is cleared
/// after a few rows.
fn following(challenges: &Challenges, signal: impl Fn(usize) -> bool) -> Vec<usize> {
    let (words, width) = (challenges.words(), challenges.width());
    let mut bits = Vec::new();
    for word in 0..width {
        let relative = |row: usize| words[row * width + word] ^ u64::from(signal(row)).wrapping_neg();
        let (first, used) = (relative(0), (challenges.bits() - 64 * word).min(64));
        let still = |alike: u64, row| Some(alike & !(relative(row) ^ first)).filter(|&alike| alike != 0);
        let alike = (1..challenges.len()).try_fold(u64::MAX >> (64 - used), still).unwrap_or(0);
        bits.extend((0..used).filter(|bit| alike >> bit & 1 == 1).map(|bit| 64 * word + bit));
    }
    bits
}

/// The bits that are skewed, and the other bits that are linked to the next.
fn uneven(challenges: &Challenges, stuck: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let (len, width, sample) = (challenges.len(), challenges.width(), challenges.len().min(SAMPLE_ROWS));
    // Rows are drawn at random, because every n-th value of a counter has stuck bits of its own.
    let pick = |i: usize| if len == sample { i } else { seed::derive(0, &[i as u64]) as usize % len };
    let (mut ones, mut changes) = (vec![[0u16; 64]; width], vec![[0u16; 64]; width]);
    with_simd!(_ => for row in (0..sample).map(|i| &challenges.words()[pick(i) * width..][..width]) {
        for (i, &word) in row.iter().enumerate() {
            tally(&mut ones[i], word);
            tally(&mut changes[i], word ^ (word >> 1 | row.get(i + 1).map_or(0, |next| next << 63)));
        }
    });
    // Six standard deviations keep false alarms rare even with 1,024 stages.
    let limit = (3.0 / (sample as f64).sqrt()).max(0.1);
    let is_far =
        |counts: &[[u16; 64]], bit: usize| (f64::from(counts.as_flattened()[bit]) / sample as f64 - 0.5).abs() > limit;
    let skewed = (0..challenges.bits()).filter(|&bit| is_far(&ones, bit) && stuck.binary_search(&bit).is_err());
    let linked = (0..challenges.bits() - 1)
        .filter(|&bit| is_far(&changes, bit) && !is_far(&ones, bit) && !is_far(&ones, bit + 1));
    (skewed.collect(), linked.collect())
}

#[inline(always)]
fn tally(counts: &mut [u16; 64], word: u64) {
    for (quarter, counts) in counts.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let bits = (word >> (16 * quarter)) as u16;
        counts.iter_mut().enumerate().for_each(|(i, count)| *count += u16::from(bits & 1 << i != 0));
    }
}
