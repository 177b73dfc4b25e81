//! Telling columns of real-valued responses from columns of bits.

use super::{Encoding, Role, fields, roles::Sampled};
use crate::{
    Problem, Remedy, Result, Setting,
    error::{excerpt, refuse},
    job::{Job, Want},
    values::are_fractions,
};

/// The stem of the names that mark real values whatever they look like, as in `real_response0`.
pub(super) const STEM: &str = "real_response";

/// The value of a field. With `comma`, the decimal mark is a comma, and a point is then no part of a number.
#[inline]
pub(super) fn parse(field: &[u8], comma: bool) -> Option<f64> {
    let text = str::from_utf8(field).ok()?;
    let value: f64 = match comma {
        true if text.contains('.') => return None,
        false if text.is_ascii() => text.parse().ok()?,
        _ => text.replace('\u{2212}', "-").replace(',', if comma { "." } else { "," }).parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// The value of a field with either decimal mark.
pub(super) fn value(field: &[u8]) -> Option<f64> {
    parse(field, field.contains(&b','))
}

/// Whether most values of these columns are numbers with a fraction.
fn hold_fractions(columns: &[&Sampled]) -> bool {
    let fields = columns.iter().flat_map(|column| &column.values);
    are_fractions(&fields.map(|field| value(field).unwrap_or(0.0)).collect::<Vec<_>>())
}

/// The role of each column, where no name tells: the responses come last.
pub(super) fn by_place(data: &[&Sampled], job: Job) -> Result<Vec<Role>, Problem> {
    let (width, bits) = (data.len(), data[0].encoding.bits());
    let alike = data.iter().take_while(|column| column.is_alike(data[0]) && !hold_fractions(&[column])).count();
    let given = job.options.stages.or(job.expected_bits().filter(|&expected| expected == alike * bits));
    let challenges = match given {
        _ if matches!(job.want, Want::Responses { .. }) => 0,
        Some(stages) if bits > 0 && stages.is_multiple_of(bits) && stages / bits <= alike => stages / bits,
        _ if alike == width => width.saturating_sub(job.options.response_bits.unwrap_or(1)),
        _ if bits == 1 && alike > 8 && alike % 8 == 1 => refuse!(
            Ambiguous[Remedy::name_columns().when("it is the bit"), Remedy::give(Setting::Stages).value(alike).when("it is the real value")],
            "the response may be the bit in column {alike} or the real value after it"
        ),
        _ => alike,
    };
    Ok((0..width).map(|index| if index < challenges { Role::Challenge } else { Role::Response }).collect())
}

/// How the response `columns` are written. Unless they are `known` to be real values, they must look it.
pub(super) fn encoding(columns: &[&Sampled], known: bool) -> Result<Encoding, Problem> {
    let is_numeric =
        |column: &&Sampled| 2 * column.values.iter().filter_map(|v| value(v)).count() > column.values.len();
    let is_bits = |column: &&Sampled| {
        column.encoding == Encoding::Bit && !column.is_constant()
            || matches!(column.encoding, Encoding::BitList(_)) && !hold_fractions(&[column])
    };
    if let Some(column) = columns.iter().find(|column| !is_numeric(column)) {
        refuse!(Invalid, "responses such as `{}` are not real numbers", excerpt(column.values[0]));
    } else if !known && (!hold_fractions(columns) || columns.iter().any(is_bits)) {
        refuse!(Invalid, "the responses are not plainly real values");
    }
    let with = |mark: u8| columns.iter().flat_map(|column| &column.values).filter(move |field| field.contains(&mark));
    let comma = with(b',').count() > with(b'.').count();
    let is_grouped = |field: &&[u8]| {
        let digits = fields::digits(field, crate::Base::Decimal);
        matches!(digits, [b'1'..=b'9', .., b',', _, _, _]) && digits.len() <= 7
    };
    if let Some(example) = with(b',').next().filter(|_| comma && with(b',').all(is_grouped)) {
        refuse!(
            Ambiguous,
            "the comma in `{}` may be a decimal mark or set the thousands apart; save the numbers without it",
            excerpt(example)
        );
    }
    Ok(Encoding::Real { comma })
}
