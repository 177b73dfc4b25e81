//! Finding the separator, the encodings, the titles and the header from a file's first lines.
//!
//! Each choice goes to the majority of the lines, so that a damaged line is reported as such and changes nothing.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{Column, Encoding, Role, Table, fields, lines::Line, roles};
use crate::{
    Problem, ReadOptions, Result,
    error::{excerpt, refuse},
    layout::Want,
};

/// The table, and the place in `sample` of its first row. `comment` is the comment just above the sample.
pub(super) fn table(
    sample: &[Line],
    comment: Option<&Line>,
    options: &ReadOptions,
    want: Want,
) -> Result<(Table, usize), Problem> {
    let shapes: Vec<_> = sample.iter().map(|(_, line)| shape(line)).collect();
    let Some((separator, width)) = commonest(shapes.iter().flatten().copied()) else {
        let (number, line) = &sample[sample.len() - 1];
        let stray = fields::split(line, fields::separator(line)).find(|field| !is_value(field)).unwrap_or(line);
        refuse!(
            Invalid,
            "no line holds only bits or hex (line {number} has `{}`); write a CRP a line, as `0,1,..,1` or `HEX;bit`, in UTF-8",
            excerpt(stray)
        );
    };
    let fitting = sample.iter().zip(&shapes).filter(|(_, shape)| **shape == Some((separator, width)));
    let rows: Vec<Vec<_>> = fitting.map(|((_, line), _)| fields::split(line, separator).collect()).collect();
    let column = |index: usize| rows.iter().map(|row| row[index]).collect::<Vec<_>>();
    let has_index = width > 1 && fields::count_up(&column(0));
    let encodings = (0..width).map(|index| match index {
        0 if has_index => Ok(Encoding::Counter),
        _ => encoding(&column(index), width - usize::from(has_index) <= 2),
    });
    let encodings = encodings.collect::<Result<Vec<_>, _>>()?;

    let first_row = sample.iter().position(|(_, line)| resembles_a_row(line, separator, &encodings)).unwrap_or(0);
    let bit_columns = &encodings[usize::from(has_index)..];
    let header = sample[..first_row].iter().rev().chain(comment).find_map(|(number, line)| {
        let names: Vec<_> = fields::split(line, separator).collect();
        // The column of row numbers may have no name.
        (bit_columns.len()..=width)
            .contains(&names.len())
            .then(|| (*number, names[names.len() - bit_columns.len()..].to_vec()))
    });
    let names =
        header.as_ref().map_or(Vec::new(), |(_, names)| names.iter().map(|name| roles::Name::new(name)).collect());
    let (roles, final_bit) = roles::assign(bit_columns, &names, options, want)?;
    let challenge_order = roles::challenge_order(bit_columns, &names, &roles);
    let roles = has_index.then_some(Role::Index).into_iter().chain(roles);
    let columns = roles.zip(encodings).map(|(role, encoding)| Column { role, encoding }).collect();
    Ok((
        Table {
            separator: separator.into(),
            header_line: header.map(|(number, _)| number),
            columns,
            challenge_order,
            final_bit,
        },
        first_row,
    ))
}

/// The separator and the number of fields of a line that holds only values.
fn shape(line: &[u8]) -> Option<(u8, usize)> {
    let separator = fields::separator(line);
    let row: Vec<_> = fields::split(line, separator).collect();
    (!row.is_empty() && row.iter().all(|field| is_value(field)) && !is_numbered_header(&row))
        .then_some((separator, row.len()))
}

fn is_value(field: &[u8]) -> bool {
    fields::bit(field).is_some() || fields::is_hex(field) || fields::number::<f64>(field).is_some()
}

/// pandas names columns 0, 1, 2 and so on; the last may have been added by name.
fn is_numbered_header(row: &[&[u8]]) -> bool {
    fields::count_up(row) || row.split_last().is_some_and(|(_, others)| fields::count_up(others))
}

/// Of items that are equally common, the one that came first.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    for (index, item) in items.enumerate() {
        counts.entry(item).or_insert((0, Reverse(index))).0 += 1;
    }
    counts.into_iter().max_by_key(|&(_, rank)| rank).map(|(item, _)| item)
}

/// A column of anything else is called bits, so that its first value is reported as not being one.
fn encoding(column: &[&[u8]], may_be_hex: bool) -> Result<Encoding, Problem> {
    let most = |test: fn(&[u8]) -> bool| 2 * column.iter().filter(|field| test(field)).count() > column.len();
    let length = commonest(column.iter().map(|field| fields::hex_digits(field).len())).unwrap_or(0);
    Ok(if most(|field| fields::bit(field).is_some()) {
        Encoding::Bit
    } else if most(fields::is_bit_string) {
        Encoding::BitString(length)
    } else if !may_be_hex || !most(fields::is_hex) || length == 0 {
        Encoding::Bit
    } else if column.iter().any(|field| field.iter().any(u8::is_ascii_alphabetic)) {
        Encoding::Hex(length)
    } else if length > 1 {
        let value = excerpt(column[0]);
        refuse!(
            Ambiguous,
            "values such as `{value}` are not bits, and may be decimal or hex; write bits, or hex with 0x"
        );
    } else {
        Encoding::Bit
    })
}

/// Whether a line is a row, whole or damaged. Only lines that are not may be skipped as titles.
fn resembles_a_row(line: &[u8], separator: u8, encodings: &[Encoding]) -> bool {
    let resembles_with = |separator| {
        let row: Vec<_> = fields::split(line, separator).collect();
        let fits = |field: &[u8], encoding: &Encoding| match *encoding {
            Encoding::Bit | Encoding::Counter => fields::bit(field).is_some(),
            Encoding::BitString(length) | Encoding::Hex(length) => {
                let digits = field.iter().filter(|byte| byte.is_ascii_hexdigit()).count();
                2 * digits > length && 8 * digits > 7 * fields::hex_digits(field).len()
            }
        };
        let fitting = row.iter().zip(encodings).filter(|(field, encoding)| fits(field, encoding)).count();
        let only_bits = row.iter().all(|field| fields::is_bit_string(field) || fields::bit(field).is_some());
        let ends_like_a_row =
            row.len() == encodings.len() && row.last().is_some_and(|last| fields::bit(last).is_some());
        let is_prose = row.len() > encodings.len() && 2 * fitting < row.len();
        !is_numbered_header(&row) && (only_bits || ends_like_a_row || 2 * fitting >= encodings.len() && !is_prose)
    };
    resembles_with(separator) || shape(line).is_some_and(|(own, width)| width > 1 && resembles_with(own))
}
