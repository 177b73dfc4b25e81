//! Finding the separator, and the lines that are rows.
//!
//! Each choice goes to the majority of the lines, so that a damaged line is reported as such and changes nothing.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{
    Encoding,
    fields::{self, MIXED, SEPARATORS},
};
use crate::Base;

/// A separator, and for each field that it gives whether that is a value.
pub(super) type Shape = (u8, Vec<bool>);

/// The shape of a line that has values. `given` is the separator, if the caller knows it.
pub(super) fn of(line: &[u8], given: Option<u8>) -> Option<Shape> {
    let split = |separator| (separator, fields::split(line, separator).collect::<Vec<_>>());
    let values = |row: &[&[u8]]| row.iter().filter(|field| fields::is_value(field)).map(|field| field.len()).collect::<Vec<_>>();
    let mut splits: Vec<_> = SEPARATORS.into_iter().filter(|byte| given.is_none() && line.contains(byte)).map(split).collect();
    splits.retain(|(_, row)| row.len() > 1);
    let all = |test: fn(&[u8]) -> bool| splits.iter().position(|(_, row)| row.iter().all(|field| test(field)));
    let most_in_values = || {
        let scores = splits.iter().map(|(_, row)| values(row)).enumerate().filter(|(_, lengths)| lengths.len() > 1);
        scores.max_by_key(|(at, lengths)| (lengths.iter().sum::<usize>(), Reverse(*at))).map(|(at, _)| at)
    };
    let (separator, row) = match all(|field| fields::bit(field).is_some()).or_else(|| all(fields::is_value)).or_else(most_in_values) {
        Some(best) => splits.swap_remove(best),
        None if let Some(separator) = given => split(separator),
        None => {
            let (mixed, one_value) = (split(MIXED), splits.into_iter().find(|(_, row)| !values(row).is_empty()));
            // A time of day must not be taken apart for values.
            let is_time = |(_, row): &(u8, Vec<&[u8]>)| row[0].contains(&b':') && row[0].iter().any(u8::is_ascii_digit) && !row[0].contains(&b' ');
            match one_value {
                Some(own) if values(&mixed.1).len() < 2 || own.1.len() == 2 && is_time(&own) => own,
                _ if mixed.1.len() < 2 => split(trailing(line)),
                _ => mixed,
            }
        }
    };
    let mask: Vec<_> = row.iter().map(|field| fields::is_value(field)).collect();
    (mask.contains(&true) && !is_numbered_header(&row)).then_some((separator, mask))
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
    let rank = |shape: &Shape, count: usize| (if values(shape) == shape.1.len() { 3 * count } else { count }, values(shape));
    counts.into_iter().max_by_key(|&(shape, count)| rank(shape, count)).map(|(shape, _)| shape)
}

/// pandas names columns 0, 1, 2 and so on; the last may have been added by name.
fn is_numbered_header(row: &[&[u8]]) -> bool {
    fields::count_up(row) || row.split_last().is_some_and(|(_, others)| fields::count_up(others))
}

/// Whether a line is a row, whole or damaged. Only lines that are not may be skipped as titles or footers.
pub(super) fn resembles_a_row(line: &[u8], separator: u8, encodings: &[Encoding]) -> bool {
    let data = encodings.iter().filter(|encoding| encoding.bits() > 0).count();
    let resembles_with = |separator| {
        let row: Vec<_> = fields::split(line, separator).collect();
        let fitting = |pairs: &mut dyn Iterator<Item = (&&[u8], &Encoding)>| pairs.filter(|(field, encoding)| nearly_fits(field, **encoding)).count();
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
        let has_long = row.iter().zip(encodings).any(|(field, encoding)| encoding.bits() >= 16 && field.len() >= 8 && nearly_fits(field, *encoding));
        let is_part = !is_prose && (2 * fitting >= data || row.len() > 4 && 2 * fitting > row.len());
        !is_numbered_header(&row) && (only_bits || has_long || is_part && fitting > 0 || 2 * fitting > data)
    };
    resembles_with(separator) || of(line, None).is_some_and(|(own, mask)| !mask.contains(&false) && resembles_with(own))
}

fn nearly_fits(field: &[u8], encoding: Encoding) -> bool {
    match encoding {
        Encoding::Bit => fields::bit(field).is_some(),
        Encoding::BitList(bits) => 2 * fields::groups(field).filter_map(fields::bit).count() > bits,
        Encoding::Number(number) => {
            let digits = fields::groups(field).flat_map(|group| fields::digits(group, number.base));
            let is_digit = |byte: &u8| if number.base == Base::Hex { byte.is_ascii_hexdigit() } else { byte.is_ascii_digit() };
            let (good, all) = digits.fold((0, 0), |(good, all), byte| (good + usize::from(is_digit(byte)), all + 1));
            // Without leading zeros, a number may be as short as a header's `c`.
            let is_short = number.digits.is_none() && number.groups == 1 && field.iter().any(u8::is_ascii_digit);
            let length = number.digits.unwrap_or(number.bits / 4) * number.groups;
            (is_short || 2 * good > length) && 8 * good >= 7 * all && good > 0
        }
        Encoding::Counter | Encoding::Text => false,
    }
}
