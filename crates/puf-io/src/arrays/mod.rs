//! Named arrays, as NumPy and MATLAB store them: [`choose`] finds the challenges and the responses among them, and
//! [`array`] packs each. Responses may be [`real`] values. Any other array, such as one of integers or strings, is read
//! as the text that it spells.

mod array;
mod choose;
mod element;
mod flat;
mod header;
mod memory;
mod real;

use std::io::Read;

use array::{Array, Axis, View};
pub(crate) use element::{Element, Kind};
pub(crate) use header::{Header, tuple};
pub use memory::{MemoryArray, read_arrays, read_challenge_array, read_response_array};
use puf_core::{Challenges, MAX_RESPONSE_BITS, MAX_STAGES};

use crate::{
    Format, Layout, Problem, Remedy, Result, Setting, Values,
    error::{damaged, excerpt, refuse},
    job::{Contents, Job, Want},
    text,
};

/// An array that is not bits is held in memory whole.
const MAX_SPELLED_BYTES: usize = 1 << 30;

pub(crate) struct Entry {
    pub name: String,
    /// Or why the array cannot be read.
    pub header: Result<Header, String>,
}

/// Gives the data of the entry with some index to a function.
pub(crate) type Open<'a> =
    dyn FnMut(usize, &mut dyn FnMut(&mut dyn Read) -> Result<(), Problem>) -> Result<(), Problem> + 'a;

pub(crate) fn read(format: Format, entries: &[Entry], job: Job, open: &mut Open) -> Result<Contents, Problem> {
    let chosen = choose::choose(entries, job)?;
    let label = |index: usize| match entries[index].name.as_str() {
        "" => "the array".into(),
        name => format!("array `{}`", excerpt(name.as_bytes())),
    };
    let (mut parts, mut is_transposed) = (Vec::new(), false);
    let mut load = |index: usize, want, rows, usual| {
        let header = entries[index].header.as_ref().map_err(|why| Problem::Invalid(why.clone()).at(&label(index)))?;
        let job = Job { want, ..job };
        if job.options.flat.is_some() && matches!(want, Want::Responses { .. }) && header.len() > 0 {
            parts.push(format!("{} is {} {}", label(index), header.element, tuple(&header.shape)));
            return flat::load(header, job, &mut |take| open(index, take)).map_err(|problem| problem.at(&label(index)));
        }
        let view = view(header, job, rows).map_err(|problem| problem.at(&label(index)))?;
        is_transposed |= view.transposed;
        let turned = if view.transposed { ", with a column for each CRP" } else { "" };
        parts.push(format!("{} is {} {}{turned}", label(index), header.element, tuple(&header.shape)));
        load(header, view, job, usual, &mut |take| open(index, take)).map_err(|problem| problem.at(&label(index)))
    };
    let mut contents = match chosen {
        choose::Chosen::One(index, want) => load(index, want, None, Values::ZeroOne)?,
        choose::Chosen::Pair { challenges, responses, rows } => {
            let first = load(challenges, Want::ChallengesAlone, rows, Values::PlusMinus)?;
            let rows = first.challenges.as_ref().map(Challenges::len);
            let second = load(responses, Want::Responses { rows }, rows, first.layout.challenge_values)?;
            pair(first, second)?
        }
    };
    (contents.layout.format, contents.layout.parts) = (format, parts);
    contents.layout.facts.is_one_array = matches!(chosen, choose::Chosen::One(..));
    contents.layout.facts.is_transposed |= is_transposed;
    contents.layout.responses.iter_mut().for_each(|layout| layout.format = format);
    contents.layout.skipped.extend((0..entries.len()).filter(|&index| !chosen.has(index)).map(label));
    Ok(contents)
}

/// Joins an array of challenges and one of responses.
fn pair(mut first: Contents, second: Contents) -> Result<Contents, Problem> {
    // Each reading of a real value is a row of its own.
    if let (Some(challenges), Some(reals)) = (&mut first.challenges, &second.responses)
        && reals.reals().is_some()
        && let repeats @ 2.. = reals.len() / challenges.len()
    {
        *challenges = challenges.select((0..reals.len()).map(|row| row / repeats))?;
    }
    let response_values = second.layout.response_values;
    let mut both = Contents::pair(first, second)?;
    both.layout.response_values = response_values;
    both.layout.responses.take_if(|layout| layout.table.is_none());
    Ok(both)
}

/// Finds the axes of rows, bits and repeats. `rows` is the number of CRPs, if that is known.
fn view(header: &Header, job: Job, rows: Option<usize>) -> Result<View, Problem> {
    let of_responses = matches!(job.want, Want::Responses { .. });
    let rows = rows.or(if let Want::Responses { rows } = job.want { rows } else { None });
    let mut axes: Vec<_> =
        header.shape.iter().enumerate().map(|(axis, &len)| Axis { len, stride: header.stride(axis) }).collect();
    // The middle axis of pypuf's (challenge, response bit, repeat) counts even if it has one place.
    let most = if of_responses && axes.first().is_some_and(|first| first.len > 1 || rows == Some(1)) { 3 } else { 2 };
    while axes.len() > most
        && let Some(single) = axes.iter().rposition(|axis| axis.len == 1)
    {
        axes.remove(single);
    }
    while !of_responses
        && let [_, .., outer, inner] = axes[..]
        && outer.stride == inner.len * inner.stride
    {
        axes.truncate(axes.len() - 2);
        axes.push(Axis { len: outer.len * inner.len, ..inner });
    }
    if axes.len() > if of_responses { 3 } else { 2 } {
        refuse!(
            Invalid[Remedy::give(Setting::Dump).when("all of it is one response")],
            "its shape is {}; reshape it to a row for each CRP",
            tuple(&header.shape)
        );
    }
    axes.resize(3, Axis { len: 1, stride: 1 });
    let (down, across) = (axes[0].len, axes[1].len);
    let transposed = match (rows, job.expected_bits()) {
        (Some(rows), _) if down != across => down != rows && across == rows,
        _ if job.options.transpose => across > 1,
        (_, Some(bits)) => down == bits && !(bits..=bits + 2).contains(&across),
        _ if of_responses => across > MAX_RESPONSE_BITS || down == 1 && rows.is_none(),
        _ => across > MAX_STAGES + 2 || down > 8 && down % 8 < 2 && across > down.max(256) && across % 64 > 2,
    };
    if transposed {
        axes.swap(0, 1);
    } else if let Some(rows) = rows.filter(|&rows| rows != down) {
        if axes[2].len != rows {
            let shape = tuple(&header.shape);
            refuse!(Invalid, "its shape is {shape}, but there are {rows} challenges; they must match row by row");
        }
        axes.swap(0, 2);
    }
    Ok(View { rows: axes[0], columns: axes[1], repeats: axes[2], transposed })
}

type OpenOne<'a> = dyn FnMut(&mut dyn FnMut(&mut dyn Read) -> Result<(), Problem>) -> Result<(), Problem> + 'a;

/// `usual` is how an array of nothing but 1 is taken to be written.
fn load(header: &Header, view: View, job: Job, usual: Values, open: &mut OpenOne) -> Result<Contents, Problem> {
    if header.len() == 0 {
        refuse!(Invalid, "it holds no CRPs");
    }
    let options = job.options;
    let picks_columns = options.challenge_columns.is_some() || options.response_columns.is_some();
    let (mut packed, mut reals, is_float) = (None, None, header.element.kind == Kind::Float);
    if matches!(job.want, Want::Responses { .. }) && !picks_columns && (options.real || is_float) {
        open(&mut |source| real::read(source, header, view, options.real).map(|read| reals = read))?;
    }
    if let Some(reals) = reals {
        return Ok(Contents::of_responses(reals, Layout::new(Format::Npy)));
    }
    let picks_columns = picks_columns || options.real && job.want == Want::Both;
    if header.element.kind != Kind::Text && !picks_columns {
        open(&mut |source| Array::read(source, header).map(|array| packed = Some(array)))?;
    }
    let not_bits = match packed {
        Some(Ok(array)) => return split(array, view, job, usual),
        Some(Err(not_bits)) => Some(not_bits),
        None => None,
    };
    match (spelled(header, view, job, open), not_bits) {
        (Err(problem), Some(not_bits)) if !problem.is_ambiguous() && !matches!(problem, Problem::Io(_)) => {
            Err(not_bits)
        }
        (result, _) => result,
    }
}

fn split(array: Array, view: View, job: Job, usual: Values) -> Result<Contents, Problem> {
    let (values, width) = (array.seen.values(job.options).unwrap_or(usual), view.columns.len);
    let is_plus = |column| values != Values::ZeroOne && array.is_all_one(view, column);
    let bits = if job.want == Want::ChallengesAlone { width } else { job.challenge_columns(width, is_plus)? };
    let responses = (bits < width).then(|| array.responses(view, bits..width, values)).transpose()?;
    let challenges = (bits > 0).then(|| array.into_challenges(view, bits, values)).transpose()?;
    let layout = Layout { challenge_values: values, response_values: values, ..Layout::new(Format::Npy) };
    Ok(Contents::new(challenges, responses, layout))
}

fn spelled(header: &Header, view: View, job: Job, open: &mut OpenOne) -> Result<Contents, Problem> {
    let (element, bytes) = (header.element, header.len() * header.element.bytes);
    if bytes > MAX_SPELLED_BYTES || view.repeats.len > 1 || view.columns.len > MAX_STAGES + MAX_RESPONSE_BITS {
        refuse!(Invalid, "it is too large to be read as a table; save it as bits, with a row for each CRP");
    }
    let mut raw = Vec::new();
    open(&mut |source| Ok(source.take(bytes as u64 + 1).read_to_end(&mut raw).map(drop)?))?;
    if raw.len() != bytes {
        return Err(damaged("an array is not as long as it claims"));
    }
    let mut row = 0;
    let contents = text::read_spelled(job, &mut |text| {
        for column in 0..view.columns.len {
            element.spell(&raw[view.offset(row, column, 0) * element.bytes..][..element.bytes], text);
            text.extend((element.kind != Kind::Char).then_some(b'\t'));
        }
        text.push(b'\n');
        row += 1;
        Ok(row < view.rows.len)
    })?;
    let rows = contents.challenges.as_ref().map(Challenges::len).or(contents.responses.as_ref().map(|all| all.len()));
    if rows != Some(view.rows.len) {
        refuse!(Invalid, "some of its rows are not CRPs; remove them");
    }
    Ok(contents)
}
