//! NumPy's numeric types. Only 0, 1 and -1 matter, so elements are compared as raw bits and never converted.

use std::fmt;

/// The code of a value that is not 0, 1 or -1.
pub(super) const OTHER: i8 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct Element {
    kind: Kind,
    pub bytes: usize,
    big_endian: bool,
}

impl Element {
    /// Understands a type string such as `<f8`.
    pub fn parse(descr: &str) -> Option<Self> {
        let (kind, bytes) = match descr.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            b"b1" => (Kind::Bool, b'1'),
            &[b'i', bytes @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Int, bytes),
            &[b'u', bytes @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Uint, bytes),
            &[b'f', bytes @ (b'2' | b'4' | b'8')] => (Kind::Float, bytes),
            _ => return None,
        };
        Some(Self { kind, bytes: usize::from(bytes - b'0'), big_endian: descr.starts_with('>') })
    }

    /// Gives each element of `raw` the code 0, 1, -1 or [`OTHER`].
    pub fn classify(self, raw: &[u8], codes: &mut [i8]) {
        match self.bytes {
            1 => self.classify_as::<1>(raw, codes),
            2 => self.classify_as::<2>(raw, codes),
            4 => self.classify_as::<4>(raw, codes),
            _ => self.classify_as::<8>(raw, codes),
        }
    }

    fn classify_as<const BYTES: usize>(self, raw: &[u8], codes: &mut [i8]) {
        let sign = 1u64 << (8 * BYTES - 1);
        let float = |one: u64| [one, one | sign, sign];
        let patterns = match (self.kind, BYTES) {
            (Kind::Float, 2) => float(0x3c00),
            (Kind::Float, 4) => float(1f32.to_bits().into()),
            (Kind::Float, _) => float(1f64.to_bits()),
            _ => [1, u64::MAX, 0],
        };
        let [one, minus_one, minus_zero] = patterns.map(|pattern| {
            let mut bytes: [u8; BYTES] = std::array::from_fn(|i| pattern.to_le_bytes()[i]);
            if self.big_endian {
                bytes.reverse();
            }
            bytes
        });
        let signed = matches!(self.kind, Kind::Int | Kind::Float);
        for (code, &value) in codes.iter_mut().zip(raw.as_chunks::<BYTES>().0) {
            let (is_one, is_minus) = (value == one, signed & (value == minus_one));
            let is_other = !(is_one | is_minus | (value == [0; BYTES]) | (value == minus_zero));
            *code = i8::from(is_one) - i8::from(is_minus) + OTHER * i8::from(is_other);
        }
    }

    /// One element, for a message.
    pub fn show(self, raw: &[u8]) -> String {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits = if self.big_endian { raw.iter().fold(0, push) } else { raw.iter().rfold(0, push) };
        let unused = 64 - 8 * self.bytes;
        match (self.kind, self.bytes) {
            (Kind::Float, 2) => format!("the float16 {bits:#06x}"),
            (Kind::Float, 4) => format!("{:?}", f32::from_bits(bits as u32)),
            (Kind::Float, _) => format!("{:?}", f64::from_bits(bits)),
            (Kind::Int, _) => ((bits << unused) as i64 >> unused).to_string(),
            _ => bits.to_string(),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::Bool => return f.write_str("bool"),
            Kind::Int => "int",
            Kind::Uint => "uint",
            Kind::Float => "float",
        };
        write!(f, "{name}{}", 8 * self.bytes)
    }
}
