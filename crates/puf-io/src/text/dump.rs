//! A dump of memory: hex or bits in lines of any length, perhaps with addresses as `xxd` and `hexdump -C` write them.

use std::io::Read;

use puf_core::Bits;

use super::{fields, lines::Lines};
use crate::{
    Base, Format, Layout, Problem, ReadOptions, Remedy, Result, Setting, Values,
    error::{excerpt, refuse},
    flat,
    job::Contents,
    values::Seen,
};

/// Titles and footers are listed up to this number. Any more are no dump.
const MOST_SKIPPED: usize = 20;

/// Reads `first`, the lines that have been taken already, and then the rest.
pub(super) fn read(
    first: &[super::lines::Line],
    rest: &mut Lines<impl Read>,
    options: &ReadOptions,
) -> Result<Contents, Problem> {
    let is_binary =
        |line: &[u8]| tokens(line).all(|token| fields::bit(token).is_some() || fields::is_number(token, Base::Binary));
    let has_numbers = |line: &&Vec<u8>| tokens(line).all(fields::is_single);
    // Bytes that are all `00` and `01` look like bits, but no one writes bits in pairs.
    let is_pairs = |line: &[u8]| tokens(line).all(|token| token.len() == 2 && token[0] != b'-');
    let mut sample = first.iter().map(|(_, line)| line).filter(has_numbers);
    let looks_binary = sample.clone().all(|line| is_binary(line)) && !sample.all(|line| is_pairs(line));
    let base = options.response_base.unwrap_or(if looks_binary { Base::Binary } else { Base::Hex });
    let mut dump = Dump::default();
    for (number, line) in first {
        dump.take(base, *number, line)?;
    }
    while let Some((number, line)) = rest.next()? {
        dump.take(base, number, line)?;
    }
    if dump.seen.is_mixed() {
        refuse!(Invalid, "{}", Seen::MIXED);
    }
    let mut layout = Layout::new(if base == Base::Hex { Format::Hex } else { Format::Csv });
    let values = dump.seen.values(options).unwrap_or(Values::ZeroOne);
    (layout.challenge_values, layout.response_values) = (values, values);
    layout.parts.push("a dump, with the leftmost bit first".into());
    layout.row_length = dump.line_bits.filter(|_| !dump.is_ragged);
    layout.skipped = dump.skipped;
    let mut bits: Bits = flat::unpack(&dump.bytes);
    bits.truncate(dump.len);
    Ok(Contents::of_responses(if values == Values::PlusMinus { !bits } else { bits }.into(), layout))
}

#[derive(Default)]
struct Dump {
    bytes: Vec<u8>,
    len: usize,
    seen: Seen,
    line_bits: Option<usize>,
    is_ragged: bool,
    has_addresses: bool,
    skipped: Vec<String>,
    /// Why the first line after the values is none. It is a footer unless more values follow.
    interruption: Option<String>,
}

impl Dump {
    fn take(&mut self, base: Base, number: u64, line: &[u8]) -> Result<(), Problem> {
        let is_addressed = values(line).len() < line.trim_ascii().len();
        // `hexdump` ends with the address after the last byte.
        if self.has_addresses && !is_addressed && fields::is_number(line, Base::Hex) {
            return Ok(());
        }
        let fits = |token: &&[u8]| match base {
            Base::Binary => fields::is_number(token, Base::Binary) || fields::bit(token).is_some(),
            Base::Decimal => str::from_utf8(token).is_ok_and(|token| token.parse::<u8>().is_ok()),
            Base::Hex => fields::is_number(token, Base::Hex),
        };
        if let Some(token) = tokens(line).find(|token| !fits(token)) {
            let cause = format!("line {number}: `{}` is no part of a dump", excerpt(token));
            let is_damaged = 2 * tokens(line).filter(fits).count() > tokens(line).count();
            if base == Base::Binary && self.len > 0 && tokens(line).all(|token| fields::is_number(token, Base::Hex)) {
                refuse!(Ambiguous[Remedy::give(Setting::ResponseBase).value("hex")], "{cause} of bits");
            } else if is_damaged || self.skipped.len() == MOST_SKIPPED {
                refuse!(Invalid, "{cause}; correct it");
            }
            self.skipped.push(format!("line {number}: `{}`", excerpt(line)));
            self.interruption = self.interruption.take().or((self.len > 0).then_some(cause));
            return Ok(());
        } else if let Some(cause) = &self.interruption {
            refuse!(Invalid, "{cause}, and more values follow; keep each reading in a file of its own, whole");
        }
        let before = self.len;
        tokens(line).for_each(|token| self.put_token(base, token));
        self.has_addresses |= is_addressed;
        self.is_ragged |= *self.line_bits.get_or_insert(self.len - before) != self.len - before;
        if self.bytes.len() > flat::MAX_BYTES {
            refuse!(Invalid, "it holds more than {} MiB, the limit for a dump; split it", flat::MAX_BYTES >> 20);
        }
        Ok(())
    }

    fn put_token(&mut self, base: Base, token: &[u8]) {
        let digits = fields::digits(token, base);
        match (base, fields::bit(token)) {
            (Base::Binary, Some(value)) => {
                self.seen = Seen { zero: self.seen.zero || value == 0, minus: self.seen.minus || value < 0 };
                self.put(u8::from(value == 1), 1);
            }
            (Base::Binary, None) => digits.iter().for_each(|digit| self.put(digit & 1, 1)),
            (Base::Decimal, _) => {
                let byte = digits.iter().fold(0, |byte, digit| 10 * byte + (digit & 15));
                self.put(byte >> 4, 4);
                self.put(byte & 15, 4);
            }
            (Base::Hex, _) => {
                // Arduino's `print(byte, HEX)` leaves out a leading zero.
                if digits.len() == 1 {
                    self.put(0, 4);
                }
                digits.iter().for_each(|digit| self.put((digit & 15) + 9 * (digit >> 6), 4));
            }
        }
    }

    /// Adds 1 or 4 bits. A dump has only one of those sizes, so they never straddle a byte.
    fn put(&mut self, value: u8, bits: usize) {
        if self.len.is_multiple_of(8) {
            self.bytes.push(0);
        }
        self.bytes[self.len / 8] |= value << (8 - bits - self.len % 8);
        self.len += bits;
    }
}

/// Whether a line has an address before its values and their characters after them.
pub(super) fn has_address_and_characters(line: &[u8]) -> bool {
    let values = values(line);
    values.len() + 24 < line.len() && values.len() > 32 && tokens(line).all(|token| fields::is_number(token, Base::Hex))
}

/// A line without its address, and without the same bytes as characters.
fn values(line: &[u8]) -> &[u8] {
    let line = line.trim_ascii();
    let address = line.iter().take(20).take_while(|&&byte| byte.is_ascii_hexdigit() || byte == b'x').count();
    match &line[address..] {
        [b' ', b' ', rest @ .., b'|'] if address >= 4 => rest.split(|&byte| byte == b'|').next().unwrap_or(rest),
        [b':', b' ' | b'\t', rest @ ..] if address >= 1 => {
            let rest = rest.trim_ascii_start();
            let is_values =
                |text: &[u8]| text.split(|&byte| byte == b' ').all(|word| word.is_empty() || word.len() == 2);
            // Two spaces may also halve a line of bytes.
            match memchr::memmem::find(rest, b"  ") {
                Some(gap) if !is_values(&rest[gap..]) => &rest[..gap],
                _ => rest,
            }
        }
        _ => line,
    }
}

fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_gap = |byte: &u8| matches!(byte, b' ' | b'\t' | b',' | b';' | b':' | b'[' | b']' | b'{' | b'}' | b'"');
    values(line).split(is_gap).filter(|token| !token.is_empty())
}
