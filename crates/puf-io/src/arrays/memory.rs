//! Arrays that a program holds in memory. They mean what they would in an `.npz` file.

use fearless_simd::{dispatch, i8x64, prelude::*};
use puf_core::{Challenges, Error, Responses, memory, simd};

use super::{Array, Header, Kind, load, split, view};
use crate::{
    Base, Format, Layout, Problem, ReadOptions, ResponseFile, Result, Values,
    error::refuse,
    job::{Contents, Job, Want},
    numpy, read,
    values::Seen,
};

/// An array as NumPy lays it out.
pub struct MemoryArray<'a> {
    header: Header,
    bytes: &'a [u8],
}

impl<'a> MemoryArray<'a> {
    /// `element` is NumPy's type string, such as `|i1` or `<f8`.
    ///
    /// # Errors
    /// If the elements are neither plain numbers nor text, or the bytes are not as many as the shape calls for.
    pub fn new(element: &str, shape: Vec<usize>, fortran_order: bool, bytes: &'a [u8]) -> Result<Self, Problem> {
        let Some(element) = numpy::element(element) else {
            refuse!(Invalid, "an array's elements are not plain numbers (`{element}`)");
        };
        let header = Header::new(element, fortran_order, shape).and_then(|header| header.holding(bytes.len() as u64));
        Ok(Self { header: header.map_err(Problem::Invalid)?, bytes })
    }

    fn is_unsigned(&self) -> bool {
        matches!(self.header.element.kind, Kind::Bool | Kind::Uint)
    }

    /// `rows` is the number of CRPs, if that is known. `usual` is how nothing but 1 is taken to be written.
    fn load(&self, job: Job, rows: Option<usize>, usual: Values) -> Result<Contents, Problem> {
        let view = view(&self.header, job, rows)?;
        let usual = if self.is_unsigned() { Values::ZeroOne } else { usual };
        let options = job.options;
        let takes_bits = job.want == Want::ChallengesAlone && options.challenge_columns.is_none();
        let mut contents = match takes_bits.then(|| self.packed_in_one_pass()).flatten() {
            Some(array) => split(array, view, job, usual)?,
            None => load(&self.header, view, job, usual, &mut |take| take(&mut { self.bytes }))?,
        };
        contents.layout.facts.is_transposed |= view.transposed;
        Ok(contents)
    }

    /// Packs bytes that are all bits as fast as memory delivers them. Evaluating a PUF takes less time than that.
    /// Any other array is left to [`Array::read`], which also says what is wrong with it.
    fn packed_in_one_pass(&self) -> Option<Array> {
        let element = self.header.element;
        if element.bytes != 1 || element.kind == Kind::Text || self.bytes.is_empty() {
            return None;
        }
        let (whole, rest) = bytemuck::cast_slice::<u8, i8>(self.bytes).as_chunks::<64>();
        // Ones fit either way of writing bits.
        let mut last = [1; 64];
        last[..rest.len()].copy_from_slice(rest);

        let mut ones = memory::try_zeros(whole.len() + usize::from(!rest.is_empty())).ok()?;
        let (mut zeros, mut minuses, mut others) = (0, 0, 0);
        dispatch!(simd::level(), simd => for (word, values) in ones.iter_mut().zip(whole.iter().chain([&last])) {
            let values = i8x64::from_slice(simd, values);
            let one = values.simd_eq(1).to_bitmask();
            let zero = values.simd_eq(0).to_bitmask();
            let minus = values.simd_eq(-1).to_bitmask();
            *word = one;
            zeros |= zero;
            minuses |= minus;
            others |= !(one | zero | minus);
        });
        let seen = Seen { zero: zeros != 0, minus: minuses != 0 };
        let are_bits = others == 0 && !seen.is_mixed() && !(seen.minus && self.is_unsigned());
        are_bits.then_some(Array { seen, ones })
    }
}

/// Reads CRPs, or responses alone. The challenges are never guessed to be parity features.
///
/// # Errors
/// If the arrays are not CRPs, or do not fit each other or the options.
pub fn read_arrays(
    challenges: Option<&MemoryArray<'_>>,
    responses: &MemoryArray<'_>,
    options: &ReadOptions,
) -> Result<ResponseFile, Problem> {
    if challenges.is_some() && (options.other_half.is_some() || options.flat.is_some()) {
        refuse!(Invalid, "the challenges are given, and an option says that they are elsewhere or unknown");
    }
    let read = |options: &ReadOptions, _| {
        let job = |want| read::job(options, want, "");
        let load_responses = |rows, usual| {
            responses.load(job(Want::Responses { rows }), rows, usual).map_err(|problem| problem.at("the responses"))
        };
        let Some(challenges) = challenges else { return load_responses(None, Values::ZeroOne) };

        let rows = challenges.header.shape.first().filter(|&rows| responses.header.shape.first() == Some(rows));
        let first = challenges.load(job(Want::ChallengesAlone), rows.copied(), Values::PlusMinus);
        let first = first.map_err(|problem| problem.at("the challenges"))?;
        let second = load_responses(first.challenges.as_ref().map(Challenges::len), first.layout.challenge_values)?;
        let is_transposed = first.layout.is_transposed() || second.layout.is_transposed();
        let mut both = super::pair(first, second)?;
        both.layout.facts.is_transposed = is_transposed;
        Ok(Contents { is_literal: true, ..both })
    };
    read::responses(options, || true, read)
}

/// Reads challenges of `bits` bits, one in each row, and tells how they are written. An array of nothing but 1 is
/// taken to be written as `usual`. If that is not known either, there is no telling, and the answer is `None`.
///
/// # Errors
/// If they are not bits, or have another length.
pub fn read_challenge_array(
    array: &MemoryArray<'_>,
    bits: usize,
    options: &ReadOptions,
    usual: Option<Values>,
) -> Result<(Challenges, Option<Values>), Problem> {
    let (rows, fallback) = (array.header.shape.first().copied(), usual.unwrap_or(Values::ZeroOne));
    if rows == Some(0) {
        return Ok((Challenges::from_words(bits, [])?, Some(fallback)));
    }
    // A challenge that is one number or one string may lack its leading zeros.
    let is_list = array.header.shape.len() == 1;
    let challenge_base = (is_list && array.header.element.kind != Kind::Text).then_some(Base::Decimal);
    let options = ReadOptions { stages: is_list.then_some(bits), challenge_base, ..options.clone() };
    let contents = array.load(read::job(&options, Want::ChallengesAlone, ""), rows, fallback);
    let Contents { challenges, layout, .. } = contents.map_err(|problem| problem.at("the challenges"))?;
    let Some(challenges) = challenges else { refuse!(Invalid, "the array holds no challenges") };
    if challenges.bits() != bits {
        return Err(Error::Stages { expected: bits, found: challenges.bits() }.into());
    }
    let is_open = usual.is_none() && !array.is_unsigned() && is_all_one(&challenges, &layout);
    Ok((challenges, (!is_open).then_some(layout.challenge_values)))
}

/// Whether every element was the number 1.
fn is_all_one(challenges: &Challenges, layout: &Layout) -> bool {
    let is_full = |row: &[u64]| row.iter().map(|word| word.count_ones() as usize).sum::<usize>() == challenges.bits();
    layout.format == Format::Npy
        && layout.table.is_none()
        && layout.challenge_values == Values::ZeroOne
        && challenges.rows().all(is_full)
}

/// Reads a device's answers to `rows` challenges, and tells how they are written. An array of nothing but 1 is taken
/// to be written as `usual`.
///
/// # Errors
/// If they are not bits, or not one for each challenge.
pub fn read_response_array(
    array: &MemoryArray<'_>,
    rows: usize,
    options: &ReadOptions,
    usual: Values,
) -> Result<(Responses, Values), Problem> {
    let contents = array.load(read::job(options, Want::Responses { rows: Some(rows) }, ""), Some(rows), usual);
    let Contents { responses, layout, .. } = contents.map_err(|problem| problem.at("the responses"))?;
    let Some(responses) = responses else { refuse!(Invalid, "the array holds no responses") };
    responses.bits()?;
    Ok((responses, layout.response_values))
}
