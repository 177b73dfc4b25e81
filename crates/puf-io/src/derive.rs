//! Challenges and counts that a file implies rather than stores.

use puf_core::{Bits, Challenges, Counts, Error, MAX_STAGES, Mapping, Responses};

use crate::{
    Origin, OtherHalf, Problem, Remedy, Result, Setting, Values,
    error::refuse,
    job::{Contents, Job},
};

/// With fewer rows, a constant column could be chance.
const MIN_ROWS: usize = 32;

/// Gives responses their row numbers as challenges, if `half` says so.
pub(crate) fn row_challenges(contents: &mut Contents, half: &OtherHalf, job: Job) -> Result<(), Problem> {
    if *half == OtherHalf::Unknown {
        contents.challenges = None;
        return Ok(());
    } else if contents.challenges.is_some() {
        let setting = if *half == OtherHalf::GrayCode { Setting::GrayChallenges } else { Setting::RowChallenges };
        refuse!(Invalid[Remedy::leave_out(setting)], "the file has challenges of its own");
    }
    let (rows, gray) = (contents.responses.as_ref().map_or(0, Responses::len), *half == OtherHalf::GrayCode);
    let needed = (rows.next_power_of_two().ilog2() as usize).max(1);
    let bits = job.options.stages.or(job.expected_bits()).unwrap_or(needed);
    let width = Error::check_range("the number of challenge bits", bits, 1..=MAX_STAGES)?.div_ceil(64);
    if bits < needed && !rows.is_multiple_of(1 << bits) {
        refuse!(
            Invalid[Remedy::leave_out(Setting::Stages)],
            "{rows} rows are no whole number of sweeps through {bits} stages"
        );
    }
    let mut words = vec![0; rows * width];
    for (row, challenge) in (0u64..).zip(words.chunks_exact_mut(width)) {
        let number = row & u64::MAX >> (64 - bits.min(64));
        challenge[0] = if gray { number ^ number >> 1 } else { number };
    }
    contents.challenges = Some(Challenges::from_words(bits, words)?);
    contents.layout.challenges = if gray { Origin::GrayCode } else { Origin::RowNumber };
    Ok(())
}

/// Turns parity features into challenges, if the options say so or their constant gives them away.
pub(crate) fn undo_parity(contents: &mut Contents, job: Job) -> Result<(), Problem> {
    let (Some(stored), None | Some(true)) = (&contents.challenges, job.options.parity_features) else { return Ok(()) };
    let (bits, values, told) = (stored.bits(), contents.layout.challenge_values, job.options.parity_features.is_some());
    if contents.is_literal && !told {
        return Ok(());
    }
    let stages = job.options.stages.or(job.expected_bits());
    let has_room = bits > 1 && stages.map_or(stored.len() >= MIN_ROWS, |stages| stages + 1 == bits);
    let may_have_constant = has_room && (told || values != Values::ZeroOne && bits % 8 == 1 && bits > 8);
    let one = u64::from(values != Values::PlusMinus);
    let is_constant = |&bit: &usize| stored.rows().all(|row| row[bit / 64] >> (bit % 64) & 1 == one);
    let features = match may_have_constant.then(|| [bits - 1, 0].into_iter().find(is_constant)).flatten() {
        Some(constant) => window(stored, usize::from(constant == 0), bits - 1)?,
        None if told => stored.clone(),
        None => return check_last_column(contents, job),
    };
    contents.challenges = Some(Mapping { parity_features: true, ..Mapping::default() }.apply(&features)?);
    contents.layout.challenges = Origin::ParityFeatures;
    Ok(())
}

/// To a model, the constant after parity features looks like a response that it may ignore.
fn check_last_column(contents: &Contents, job: Job) -> Result<(), Problem> {
    let (layout, is_given) = (&contents.layout, job.options.stages.is_some());
    let is_plus = |last: &Responses| last.len() >= MIN_ROWS && matches!(last.bits(), Ok([only]) if only.not_any());
    if job.expected_bits().is_some()
        && !is_given
        && [layout.challenge_values, layout.response_values] == [Values::PlusMinus; 2]
        && contents.responses.as_ref().is_some_and(is_plus)
    {
        refuse!(
            Ambiguous[
                Remedy::give(Setting::ParityFeatures).when("it is the constant"),
                Remedy::give(Setting::ParityFeatures).value(false).when("it is a response")
            ],
            "the last column is always +1, so it may be a response or the constant of parity features"
        );
    }
    Ok(())
}

/// The `bits` bits of each challenge from bit `first` on.
pub(crate) fn window(challenges: &Challenges, first: usize, bits: usize) -> puf_core::Result<Challenges> {
    let mut words = Vec::with_capacity(challenges.len() * bits.div_ceil(64));
    for row in challenges.rows() {
        words.extend((0..bits).step_by(64).map(|bit| run(row, first + bit, (bits - bit).min(64))));
    }
    Challenges::from_words(bits, words)
}

/// From 1 to 64 packed bits, from bit `first` on.
pub(crate) fn run(words: &[u64], first: usize, len: usize) -> u64 {
    let next = words.get(first / 64 + 1).copied().unwrap_or(0);
    ((u128::from(next) << 64 | u128::from(words[first / 64])) >> (first % 64)) as u64 & u64::MAX >> (64 - len)
}

/// The response bits as repeated readings of one bit.
pub(crate) fn repeats(responses: &Responses) -> Result<Responses, Problem> {
    if responses.reals().is_some() {
        refuse!(
            Invalid[Remedy::leave_out(Setting::ColumnsAsRepeats)],
            "only bits have columns as repeats; give each reading of a real value a row of its own"
        );
    } else if responses.counts().is_some() {
        refuse!(Invalid[Remedy::leave_out(Setting::ColumnsAsRepeats)], "the file has repeats of its own");
    } else if responses.width() == 1 {
        let doubt = Problem::Ambiguous("only the last column was taken for a response".into());
        return Err(doubt.with(Remedy::for_unsplit_table(None)));
    }
    Ok(fold(responses.bits()?, 1)?)
}

/// Columns that are one reading of `width` bits after another, as counts.
pub(crate) fn fold(columns: &[Bits], width: usize) -> puf_core::Result<Responses> {
    let rows = columns[0].len();
    let mut ones = vec![vec![0; rows]; width];
    for (index, words) in columns.iter().map(|votes| votes.as_raw_slice()).enumerate() {
        let counts = ones[index % width].iter_mut().enumerate();
        counts.for_each(|(row, ones)| *ones += (words[row / 64] >> (row % 64) & 1) as u32);
    }
    let counts = Counts { trials: vec![(columns.len() / width) as u32; rows], ones };
    Responses::from_counts(counts, columns[..width].to_vec())
}
