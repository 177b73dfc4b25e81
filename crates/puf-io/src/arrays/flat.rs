//! An array whose elements are all responses, taken row after row.

use puf_core::{Responses, pack};

use super::{
    Header, Kind, OpenOne,
    array::{Array, Axis, View},
    real,
};
use crate::{
    Format, Layout, Problem, Result, Values,
    error::{damaged, refuse},
    flat,
    job::{Contents, Job},
};

pub(super) fn load(header: &Header, job: Job, open: &mut OpenOne) -> Result<Contents, Problem> {
    let (len, options) = (header.len(), job.options);
    let axes = header.shape.iter().enumerate().map(|(axis, &len)| Axis { len, stride: header.stride(axis) });
    let mut axes: Vec<_> = axes.filter(|axis| axis.len > 1).collect();
    let mut layout = Layout::new(Format::Npy);
    if options.transpose && axes.len() > 1 {
        axes.reverse();
        layout.facts.is_transposed = true;
    }
    let is_in_order = axes.is_sorted_by(|outer, inner| outer.stride > inner.stride);
    let offset = |index: usize| {
        let step =
            |(rest, offset): (usize, usize), axis: &Axis| (rest / axis.len, offset + rest % axis.len * axis.stride);
        axes.iter().rev().fold((index, 0), step).1
    };
    let single = Axis { len: 1, stride: 1 };
    let as_stored = View { rows: Axis { len, stride: 1 }, columns: single, repeats: single, transposed: false };

    let (mut reals, mut bits) = (None, None);
    if options.real || header.element.kind == Kind::Float {
        open(&mut |source| real::read(source, header, as_stored, options.real).map(|read| reals = read))?;
    }
    if reals.is_none() && header.element.kind != Kind::Text {
        open(&mut |source| Array::read(source, header).map(|array| bits = Some(array)))?;
    }
    let in_order = |stored: Responses| if is_in_order { Ok(stored) } else { stored.select((0..len).map(offset)) };
    let responses = match (reals, bits) {
        (Some(reals), _) => in_order(reals)?,
        (None, Some(Ok(array))) => {
            let values = array.seen.values(options).unwrap_or(Values::ZeroOne);
            (layout.challenge_values, layout.response_values) = (values, values);
            in_order(array.responses(as_stored, 0..1, values)?)?
        }
        _ if header.element.kind == Kind::Uint && len * header.element.bytes <= flat::MAX_BYTES => {
            let (element, mut raw) = (header.element, vec![0; len * header.element.bytes]);
            open(&mut |source| source.read_exact(&mut raw).map_err(damaged))?;
            let word = |index| element.bits(&raw[offset(index) * element.bytes..][..element.bytes]);
            match is_in_order && element.bytes == 1 {
                true => flat::unpack(&raw).into(),
                false => {
                    let bits_of = |word: u64| (0..8 * element.bytes).rev().map(move |bit| word >> bit & 1 == 1);
                    pack((0..len).map(word).flat_map(bits_of)).into()
                }
            }
        }
        (None, Some(Err(not_bits))) => return Err(not_bits),
        (None, None) => refuse!(Invalid, "it holds strings; save it as bits or bytes"),
    };
    let rows = if let [rows, _, ..] = axes[..] { rows.len } else { 1 };
    layout.row_length = Some(responses.len() / rows);
    Ok(Contents::of_responses(responses, layout))
}
