//! Finding the separator, and the lines that are rows.
//!
//! Each choice goes to the majority of the lines, so that a damaged line is reported as such and changes nothing.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    Encoding,
    fields::{self, MIXED, SEPARATORS},
    lines::Line,
    real,
};
use crate::Base;

/// A separator, and for each field that it gives whether that is a value.
pub(super) type Shape = (u8, Vec<bool>);

/// The shape of a line that has values. `given` is the separator, if the caller knows it. With `reals`, any
/// number is a value.
pub(super) fn of(line: &[u8], given: Option<u8>, reals: bool) -> Option<Shape> {
    let split = |separator| (separator, fields::split(line, separator).collect::<Vec<_>>());
    let is_real = |field: &[u8]| reals && real::value(field).is_some();
    let between_reals = SEPARATORS.into_iter().filter(|byte| reals && line.contains(byte)).find(|&separator| {
        let (_, row) = split(separator);
        row.len() > 1 && row.iter().all(|field| is_real(field) || fields::is_single(field))
    });
    let (separator, row) = split(given.or(between_reals).unwrap_or_else(|| separator(line)));
    let mask: Vec<_> = row.iter().map(|field| fields::is_value(field) || is_real(field)).collect();
    (mask.contains(&true) && !is_numbered_header(&row)).then_some((separator, mask))
}

/// Whether two lines are nothing but the same separators between digits 0 and 1, so that they have the same shape.
pub(super) fn differ_in_bits_alone(a: &[u8], b: &[u8]) -> bool {
    let are_alike = |(&a, &b): (&u8, &u8)| a | 1 == b'1' && b | 1 == b'1' || a == b && SEPARATORS.contains(&a);
    a.len() == b.len() && a.iter().zip(b).all(are_alike)
}

/// The separator that cuts the first row into as many cells as its header, whatever other punctuation those hold.
pub(super) fn separator_under(header: &[u8], row: &[u8]) -> Option<u8> {
    let cells = |line, separator| fields::pieces(line, separator).count();
    // A title with one comma is common, and proves nothing.
    let fits = |&separator: &u8| cells(header, separator) > 2 && cells(header, separator) == cells(row, separator);
    b";\t|,".iter().copied().find(fits).filter(|&separator| of(row, Some(separator), false).is_some())
}

/// The separator that makes the most sense of a line.
fn separator(line: &[u8]) -> u8 {
    let has_time = has_time(line);
    let mut splits = Vec::new();
    for separator in SEPARATORS.into_iter().filter(|&byte| line.contains(&byte) && !(byte == b':' && has_time)) {
        let row: Vec<_> = fields::split(line, separator).collect();
        if row.len() > 1 && row.iter().all(|field| fields::is_single(field)) {
            return separator;
        } else if row.len() > 1 {
            let values = row.iter().filter(|field| fields::is_value(field)).map(|field| field.len());
            splits.push((separator, row.len(), values.collect::<Vec<_>>()));
        }
    }
    // In `0,1,1 0` or `C7 BE,1`, the rarer separator is the outer one.
    let all_values = splits.iter().filter(|(_, fields, values)| values.len() == *fields).min_by_key(|split| split.1);
    let most_values =
        splits.iter().filter(|split| !split.2.is_empty()).min_by_key(|split| Reverse(split.2.iter().sum::<usize>()));
    let (mixed, mixed_values) = fields::split(line, MIXED)
        .fold((0, 0), |(all, values), field| (all + 1, values + usize::from(fields::is_value(field))));
    match all_values.or(most_values) {
        Some((separator, fields, values)) if values.len() > 1 || mixed_values < 2 || has_time && *fields == 2 => {
            *separator
        }
        _ if mixed < 2 => trailing(line),
        _ => MIXED,
    }
}

/// Whether a line has a time of day, which must not be taken apart for values.
fn has_time(line: &[u8]) -> bool {
    let is_time = |word: &[u8]| matches!(word, [.., b'0'..=b'9', b':', b'0'..=b'5', _, b':', b'0'..=b'5', _]);
    let mut words = line.split(|byte| !byte.is_ascii_hexdigit() && *byte != b':');
    words.any(|word| word.len() <= 8 && is_time(word))
}

/// The separator of a line with one field: the one that it ends in, if any.
fn trailing(line: &[u8]) -> u8 {
    line.last().copied().filter(|last| SEPARATORS.contains(last)).unwrap_or(b',')
}

/// The shape of the rows: the commonest, or of equally common ones that with the most values.
pub(super) fn usual<'a>(shapes: impl Iterator<Item = &'a Shape>) -> Option<&'a Shape> {
    let mut counts = BTreeMap::new();
    shapes.for_each(|shape| *counts.entry(shape).or_insert(0usize) += 1);
    let values = |shape: &Shape| shape.1.iter().filter(|&&is_value| is_value).count();
    // Titles have words, so a line without any counts for more.
    let rank =
        |shape: &Shape, count: usize| (if values(shape) == shape.1.len() { 3 * count } else { count }, values(shape));
    counts.into_iter().max_by_key(|&(shape, count)| rank(shape, count)).map(|(shape, _)| shape)
}

/// pandas names columns 0, 1, 2 and so on; the last may have been added by name. `c0`, `c1`, .. look like hex.
fn is_numbered_header(row: &[&[u8]]) -> bool {
    let lettered = |row: &[&[u8]]| {
        let Some(&letter) = row.first().map(|first| &first[0]).filter(|letter| letter.is_ascii_alphabetic()) else {
            return false;
        };
        let numbers: Vec<_> = row.iter().take(5).map_while(|field| field.strip_prefix(&[letter])).collect();
        numbers.len() == 5 && fields::count_up(&numbers)
    };
    fields::count_up(row)
        || row.split_last().is_some_and(|(_, others)| fields::count_up(others))
        || lettered(row)
        || row.split_first().is_some_and(|(first, others)| !fields::is_value(first) && lettered(others))
}

/// The place of the first row, whole or damaged, among some lines.
pub(super) fn first_row(lines: &[Line], separator: u8, encodings: &[Encoding]) -> usize {
    let is_wide = matches!(encodings, [.., Encoding::Number(number), _] if number.bits >= 16);
    let is_pandas_header = |line| is_wide && fields::split(line, separator).eq([b"0", b"1"]);
    let is_row = |(_, line): &Line| resembles_a_row(line, separator, encodings);
    let skipped = usize::from(lines.len() > 1 && is_pandas_header(&lines[0].1));
    let first = lines[skipped..].iter().position(is_row).map_or(0, |first| skipped + first);
    // Right above the rows, `NaN;1` is one of them, but `Board 1` is a title.
    let ends_like_a_row = |(_, line): &Line| {
        let row: Vec<_> = fields::split(line, separator).collect();
        row.len() == encodings.len()
            && encodings.last() == Some(&Encoding::Bit)
            && fields::bit(row[row.len() - 1]).is_some()
            && !is_numbered_header(&row)
            && (![b' ', b':', MIXED].contains(&separator) || fields::float(row[0]).is_some())
    };
    first - usize::from(first > skipped && ends_like_a_row(&lines[first - 1]))
}

/// Whether a line is a row, whole or damaged. Only lines that are not may be skipped as titles or footers.
pub(super) fn resembles_a_row(line: &[u8], separator: u8, encodings: &[Encoding]) -> bool {
    let data = encodings.iter().filter(|encoding| encoding.bits() > 0).count();
    let resembles_with = |separator| {
        let row: Vec<_> = fields::split(line, separator).collect();
        let fitting = |pairs: &mut dyn Iterator<Item = (&&[u8], &Encoding)>| {
            pairs.filter(|(field, encoding)| nearly_fits(field, **encoding)).count()
        };
        let from_left = fitting(&mut row.iter().zip(encodings));
        let fitting = from_left.max(fitting(&mut row.iter().rev().zip(encodings.iter().rev())));
        let is_bits = |field: &&[u8]| fields::is_number(field, Base::Binary) || fields::bit(field).is_some();
        let is_word = |field: &&[u8]| {
            let letters = field.iter().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii()).count();
            letters > 2 && 2 * letters > field.len() && !fields::is_value(field)
        };
        let labels = encodings.iter().filter(|&&encoding| encoding == Encoding::Text).count();
        let is_prose = row.iter().filter(|field| is_word(field)).count() > labels;
        let only_bits = !row.is_empty() && row.iter().all(is_bits);
        let has_long = row
            .iter()
            .zip(encodings)
            .any(|(field, encoding)| encoding.bits() >= 16 && field.len() >= 8 && nearly_fits(field, *encoding));
        let is_part = !is_prose && (2 * fitting >= data || row.len() > 4 && 2 * fitting > row.len());
        !is_numbered_header(&row) && (only_bits || has_long || is_part && fitting > 0 || 2 * fitting > data)
    };
    resembles_with(separator)
        || of(line, None, false).is_some_and(|(own, mask)| !mask.contains(&false) && resembles_with(own))
}

fn nearly_fits(field: &[u8], encoding: Encoding) -> bool {
    match encoding {
        Encoding::Bit => fields::bit(field).is_some(),
        Encoding::BitList(bits) => 2 * fields::groups(field).filter_map(fields::bit).count() > bits,
        Encoding::Number(number) => {
            let digits = fields::groups(field).flat_map(|group| fields::digits(group, number.base));
            let is_digit =
                |byte: &u8| if number.base == Base::Hex { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
            let (good, all) = digits.fold((0, 0), |(good, all), byte| (good + usize::from(is_digit(byte)), all + 1));
            // Without leading zeros, a number may be as short as a header's `c`.
            let is_short = number.digits.is_none() && number.groups == 1 && field.iter().any(u8::is_ascii_digit);
            let length = number.digits.unwrap_or(number.bits / 4) * number.groups;
            (is_short || 2 * good > length) && 8 * good >= 7 * all && good > 0
        }
        Encoding::Real { .. } => real::value(field).is_some(),
        Encoding::Flag => fields::flag(field).is_some(),
        Encoding::Counter | Encoding::Text | Encoding::Empty => false,
    }
}
