//! The fields of a line, and the values in them.

/// In order of precedence: a comma beside any of the others is a decimal comma. A space stands for any run of them.
const SEPARATORS: [u8; 6] = *b";\t|,: ";

/// The separator that a line of data uses.
pub(super) fn separator(line: &[u8]) -> u8 {
    SEPARATORS.into_iter().find(|&separator| split(line, separator).nth(1).is_some()).unwrap_or(b',')
}

/// Whether a line is empty, or a spreadsheet's row of empty cells.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| SEPARATORS.contains(byte) || *byte == b'"')
}

/// The fields that hold something, without padding or quotes. An empty cell among values shows as a short row.
#[inline]
pub(super) fn split(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    line.split(move |&byte| byte == separator).map(trim).filter(|field| !field.is_empty())
}

#[inline]
fn trim(mut field: &[u8]) -> &[u8] {
    loop {
        field = match field {
            [b'0'..=b'z'] | [b'-'..=b'z', .., b'0'..=b'z'] => return field,
            // C2 A0 is the no-break space of text pasted from a page.
            [b' ' | b'\t' | b'"' | b'\'', rest @ ..] | [0xc2, 0xa0, rest @ ..] => rest,
            [rest @ .., b' ' | b'\t' | b'"' | b'\''] | [rest @ .., 0xc2, 0xa0] => rest,
            _ => return field,
        }
    }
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
        [digit @ (b'0' | b'1')] => Some(sign * (digit & 1) as i8),
        [digit @ (b'0' | b'1'), b'e' | b'E', b'+', b'0', b'0'] => Some(sign * (digit & 1) as i8),
        // The point or the plus is required, since `01` is two bits and `1E00` is hex.
        [digit @ (b'0' | b'1'), b'.' | b',', rest @ ..] => {
            let zeros = rest.iter().take_while(|&&byte| byte == b'0').count();
            let is_whole = matches!(rest[zeros..], [] | [b'e' | b'E', b'+', b'0', b'0'] | [b'e' | b'E', b'0']);
            is_whole.then_some(sign * (digit & 1) as i8)
        }
        _ if field.eq_ignore_ascii_case(b"true") => Some(1),
        _ if field.eq_ignore_ascii_case(b"false") => Some(0),
        _ => None,
    }
}

/// A field without its `0x`.
pub(super) fn hex_digits(field: &[u8]) -> &[u8] {
    if let [b'0', b'x' | b'X', digits @ ..] = field { digits } else { field }
}

pub(super) fn is_hex(field: &[u8]) -> bool {
    hex_digits(field).iter().all(u8::is_ascii_hexdigit)
}

pub(super) fn is_bit_string(field: &[u8]) -> bool {
    field.iter().all(|byte| byte | 1 == b'1')
}

pub(super) fn number<T: std::str::FromStr>(field: &[u8]) -> Option<T> {
    str::from_utf8(field).ok()?.parse().ok()
}

/// Whether at least three fields count up from 0 or 1.
pub(super) fn count_up(fields: &[&[u8]]) -> bool {
    let from = |first: usize| fields.iter().zip(first..).all(|(field, next)| *field == next.to_string().as_bytes());
    fields.len() >= 3 && (from(0) || from(1))
}
