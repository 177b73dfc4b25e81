//! The fields of a line, and the values in them.

use crate::Base;

/// In order of precedence: a comma beside any of the others is a decimal comma. A space stands for any run of them.
pub(super) const SEPARATORS: [u8; 6] = *b";\t|,: ";
/// As a separator, stands for all punctuation.
pub(super) const MIXED: u8 = 0;

/// Whether a line is empty, or a spreadsheet's row of empty cells.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| SEPARATORS.contains(byte) || b"\"[]".contains(byte))
}

/// The length of the quoted or bracketed text that `text` starts with: all of it if that is never closed.
fn enclosed(text: &[u8]) -> usize {
    let mut depth = 0;
    let mut closes = |byte: &u8| {
        depth += i32::from(b"[({".contains(byte)) - i32::from(b"])}".contains(byte));
        depth == 0
    };
    let last = match text {
        [b'"', rest @ ..] => memchr::memchr(b'"', rest).map(|at| at + 1),
        [b'[' | b'(' | b'{', ..] => text.iter().position(&mut closes),
        _ => return 0,
    };
    last.map_or(text.len(), |last| last + 1)
}

/// Whether brackets around this text hold several values. Around one, they may be an accountant's minus sign.
fn is_list(text: &[u8]) -> bool {
    text.iter().any(|byte| SEPARATORS.contains(byte)) && spelled_bit(text).is_none()
}

/// A line without a comment at its end, or quotes or brackets around all of it.
pub(super) fn bare(line: &[u8], separator: u8) -> &[u8] {
    let line = if separator == b'\t' { line } else { line.trim_ascii_start() };
    let comment =
        memchr::memchr_iter(b'#', line).find(|&at| line[..at].ends_with(b" ") && line[at..].starts_with(b"# "));
    let line = line[..comment.unwrap_or(line.len())].trim_ascii_end();
    let line = if line.starts_with(b"[[") && !line[1..].contains(&b']') { &line[1..] } else { line };
    match line.split_at(enclosed(line)) {
        ([_, inner @ .., b'"' | b']' | b')' | b'}'], [] | [b',' | b']']) if is_list(inner) => inner,
        _ => line,
    }
}

/// Whether each of these stands between two cells, so that two in a row leave one empty.
pub(super) fn is_delimiter(separator: u8) -> bool {
    ![b' ', MIXED].contains(&separator)
}

/// The fields that hold something, without padding or quotes.
pub(super) fn split(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    pieces(line, separator).filter(|field| !field.is_empty())
}

/// Like [`split`], with the empty fields between delimiters.
#[inline]
pub(super) fn pieces(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut rest = bare(line, separator);
    std::iter::from_fn(move || {
        while let [first, ..] = rest {
            let mut start = 0;
            if !first.is_ascii_digit() {
                start = rest.iter().take_while(|&&byte| byte == b' ').count();
                start += enclosed(&rest[start..]);
            }
            let length = match separator {
                MIXED => rest[start..].iter().position(|byte| SEPARATORS.contains(byte) || b"=>".contains(byte)),
                _ => rest[start..].iter().position(|&byte| byte == separator),
            };
            let field;
            (field, rest) =
                length.map_or((rest, &[][..]), |length| (&rest[..start + length], &rest[start + length + 1..]));
            let field = trim(field);
            if !field.is_empty() || is_delimiter(separator) {
                return Some(field);
            }
        }
        None
    })
}

#[inline]
pub(super) fn trim(mut field: &[u8]) -> &[u8] {
    loop {
        field = match field {
            [b'0'..=b'9'] | [b'-'..=b'Z', .., b'0'..=b'Z'] => return field,
            // C2 A0 is the no-break space of text pasted from a page, and EF BB BF starts each of some joined files.
            [b' ' | b'\t' | b'"' | b'\'' | b'[', rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            [0xef, 0xbb, 0xbf, rest @ ..] | [b'=', b'"', rest @ ..] | [b'b', b'\'', rest @ ..] => rest,
            [rest @ .., b' ' | b'\t' | b'"' | b'\'' | b']'] | [rest @ .., 0xc2, 0xa0] => rest,
            [b'(', rest @ .., b')'] | [b'{', rest @ .., b'}'] if is_list(rest) => rest,
            _ => return field,
        }
    }
}

/// The values of a field such as `C7 BE D4` or `0, 1, 1`. Fewer than four between colons are a time of day.
pub(super) fn groups(field: &[u8]) -> impl Iterator<Item = &[u8]> {
    let colons = memchr::memchr_iter(b':', field).nth(2).is_some();
    let is_gap = move |&byte: &u8| matches!(byte, b' ' | b',' | b'\'' | b'"') || colons && byte == b':';
    let whole =
        field.contains(&b'\'') && field[0].is_ascii_digit() && field.iter().filter(|byte| is_gap(byte)).count() == 1;
    field.split(move |byte| !whole && is_gap(byte)).filter(|group| !group.is_empty())
}

/// The value of a field that is 0, 1 or -1.
#[inline]
pub(super) fn bit(field: &[u8]) -> Option<i8> {
    // Written without branches, because one on a random bit is mispredicted half the time.
    let (&first, &last) = (field.first()?, field.last()?);
    let (is_single, is_minus) = (field.len() == 1, (field.len() == 2) & (first == b'-') & (last == b'1'));
    if is_single & (last | 1 == b'1') | is_minus {
        return Some((last & 1) as i8 - 2 * i8::from(is_minus));
    }
    spelled_bit(field)
}

fn spelled_bit(field: &[u8]) -> Option<i8> {
    let (sign, digits) = match field {
        [b'-', digits @ ..] | [0xe2, 0x88, 0x92, digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    match digits {
        [digit @ (b'0' | b'1')] | [digit @ (b'0' | b'1'), b'.'] => Some(sign * (digit & 1) as i8),
        [digit @ (b'0' | b'1'), b'e' | b'E', b'+', b'0', ..] if matches!(digits[4..], [] | [b'0']) => {
            Some(sign * (digit & 1) as i8)
        }
        // The point or the plus is required, since `01` is two bits and `1E00` is hex.
        [digit @ (b'0' | b'1'), b'.' | b',', rest @ ..] => {
            let zeros = rest.iter().take_while(|&&byte| byte == b'0').count();
            let is_whole = match &rest[zeros..] {
                [] => zeros > 0,
                [b'e' | b'E', b'+', exponent @ ..] | [b'e' | b'E', exponent @ ..] => {
                    matches!(exponent, b"0" | b"00" | b"000")
                }
                _ => false,
            };
            is_whole.then_some(sign * (digit & 1) as i8)
        }
        _ if field.eq_ignore_ascii_case(b"true") => Some(1),
        _ if field.eq_ignore_ascii_case(b"false") => Some(0),
        _ => None,
    }
}

/// The value of a byte or a word that stands for one bit: all zeros, or all `F`.
pub(super) fn flag(field: &[u8]) -> Option<bool> {
    let digits = digits(field, Base::Hex);
    let is_all = |digit: u8| digits.len() > 1 && digits.iter().all(|byte| byte.eq_ignore_ascii_case(&digit));
    (is_all(b'0') || is_all(b'f')).then(|| is_all(b'f'))
}

/// A number without its `0x`, `0b`, minus sign or Verilog's `64'h`.
#[inline]
pub(super) fn digits(number: &[u8], base: Base) -> &[u8] {
    let verilog = |letter: u8| match number.iter().take(5).position(|&byte| byte == b'\'') {
        Some(at) if number.get(at + 1).is_some_and(|byte| byte.eq_ignore_ascii_case(&letter)) => &number[at + 2..],
        _ => number,
    };
    match (base, number) {
        (Base::Hex, [b'0', b'x' | b'X', digits @ ..]) | (Base::Binary, [b'0', b'b', digits @ ..]) => digits,
        (Base::Hex, _) => verilog(b'h'),
        (Base::Binary, _) => verilog(b'b'),
        (Base::Decimal, [b'-', digits @ ..] | digits) => digits.strip_suffix(b".0").unwrap_or(digits),
    }
}

pub(super) fn is_number(number: &[u8], base: Base) -> bool {
    let digits = digits(number, base);
    !digits.is_empty()
        && match base {
            Base::Binary => digits.iter().all(|byte| byte | 1 == b'1'),
            Base::Decimal => digits.iter().all(u8::is_ascii_digit) || exact_float(digits).is_some(),
            Base::Hex => digits.iter().all(u8::is_ascii_hexdigit),
        }
}

/// A whole number as `numpy.savetxt` writes it, such as `2.594965188000e+09`, if none of its digits was rounded away.
fn exact_float(digits: &[u8]) -> Option<u64> {
    let [b'0'..=b'9', b'.', fraction @ .., b'e' | b'E', b'+', tens @ b'0'..=b'1', units @ b'0'..=b'9'] = digits else {
        return None;
    };
    let has_all_digits = fraction.len() >= usize::from(10 * (tens - b'0') + (units - b'0'));
    let value = float(digits).filter(|value| value.fract() == 0.0 && *value < (1u64 << f64::MANTISSA_DIGITS) as f64)?;
    has_all_digits.then_some(value as u64)
}

/// Whether a field is one bit or one whole number.
pub(super) fn is_single(field: &[u8]) -> bool {
    bit(field).is_some() || [Base::Hex, Base::Decimal, Base::Binary].iter().any(|&base| is_number(field, base))
}

/// Whether a field could hold bits, in any of the ways that are read.
pub(super) fn is_value(field: &[u8]) -> bool {
    is_single(field) || groups(field).nth(1).is_some() && groups(field).all(is_single)
}

pub(super) fn float(field: &[u8]) -> Option<f64> {
    str::from_utf8(field).ok()?.replace(',', ".").parse().ok()
}

/// Whether at least three fields count up from 0 or 1.
pub(super) fn count_up(fields: &[&[u8]]) -> bool {
    let from = |first: usize| fields.iter().zip(first..).all(|(field, next)| *field == next.to_string().as_bytes());
    fields.len() >= 3 && (from(0) || from(1))
}

/// The magnitude of a number that [`is_number`], as words with the lowest first and no zero at the top.
pub(super) fn magnitude(number: &[u8], base: Base, words: &mut Vec<u64>) {
    let (radix, at_a_time) = match base {
        Base::Binary => (2u64, 63),
        Base::Decimal => (10, 19),
        Base::Hex => (16, 15),
    };
    words.clear();
    if let Some(value) = exact_float(digits(number, base)) {
        return words.extend((value > 0).then_some(value));
    }
    for digits in digits(number, base).chunks(at_a_time) {
        let value = |digit: &u8| u64::from((digit & 15) + 9 * (digit >> 6));
        let mut carry = digits.iter().fold(0, |sum, digit| sum * radix + value(digit));
        for word in words.iter_mut() {
            (*word, carry) = word.carrying_mul(radix.pow(digits.len() as u32), carry);
        }
        words.extend((carry > 0).then_some(carry));
    }
}

/// The bits in a [`magnitude`].
pub(super) fn bit_length(words: &[u64]) -> usize {
    words.last().map_or(0, |top| 64 * words.len() - top.leading_zeros() as usize)
}
