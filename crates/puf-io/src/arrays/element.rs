//! The types of an array's elements. To find bits, elements are compared as raw bytes and not converted.

use std::fmt;

/// The code of a value that is not 0, 1 or -1.
pub(super) const OTHER: i8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Bool,
    Int,
    Uint,
    Float,
    Complex,
    /// One character, as in what MATLAB's `dec2bin` returns.
    Char,
    /// A string of ASCII characters of any width, padded with NULs.
    Text,
}

#[derive(Clone, Copy)]
pub(crate) struct Element {
    pub kind: Kind,
    pub bytes: usize,
    big_endian: bool,
}

impl Element {
    pub fn new(kind: Kind, bytes: usize, big_endian: bool) -> Option<Self> {
        let exists = matches!(
            (kind, bytes),
            (Kind::Bool, 1)
                | (Kind::Int | Kind::Uint | Kind::Char, 1 | 2 | 4 | 8)
                | (Kind::Float, 2 | 4 | 8)
                | (Kind::Complex, 8 | 16)
                | (Kind::Text, 1..=65_536)
        );
        exists.then_some(Self { kind, bytes, big_endian })
    }

    /// Gives each element of `raw` the code 0, 1, -1 or [`OTHER`].
    #[inline(always)]
    pub fn classify(self, raw: &[u8], codes: &mut [i8]) {
        match self.bytes {
            _ if self.kind == Kind::Complex => self.classify_complex(raw, codes),
            1 => self.classify_as::<1>(raw, codes),
            2 => self.classify_as::<2>(raw, codes),
            4 => self.classify_as::<4>(raw, codes),
            _ => self.classify_as::<8>(raw, codes),
        }
    }

    fn classify_complex(self, raw: &[u8], codes: &mut [i8]) {
        let mut parts = vec![[0; 2]; codes.len()];
        Self { kind: Kind::Float, bytes: self.bytes / 2, ..self }.classify(raw, parts.as_flattened_mut());
        codes.iter_mut().zip(parts).for_each(|(code, [re, im])| *code = if im == 0 { re } else { OTHER });
    }

    #[inline(always)]
    fn classify_as<const BYTES: usize>(self, raw: &[u8], codes: &mut [i8]) {
        let sign = 1u64 << (8 * BYTES - 1);
        let float = |one: u64| [one, one | sign, 0, sign];
        let patterns = match (self.kind, BYTES) {
            (Kind::Float, 2) => float(0x3c00),
            (Kind::Float, 4) => float(1f32.to_bits().into()),
            (Kind::Float, _) => float(1f64.to_bits()),
            (Kind::Char, _) => [b'1', 0, b'0', b'0'].map(u64::from),
            _ => [1, u64::MAX, 0, 0],
        };
        let [one, minus_one, zero, minus_zero] = patterns.map(|pattern| {
            let mut bytes: [u8; BYTES] = std::array::from_fn(|i| pattern.to_le_bytes()[i]);
            if self.big_endian {
                bytes.reverse();
            }
            bytes
        });
        let signed = matches!(self.kind, Kind::Int | Kind::Float);
        for (code, &value) in codes.iter_mut().zip(raw.as_chunks::<BYTES>().0) {
            let (is_one, is_minus) = (value == one, signed & (value == minus_one));
            let is_other = !(is_one | is_minus | (value == zero) | (value == minus_zero));
            *code = i8::from(is_one) - i8::from(is_minus) + OTHER * i8::from(is_other);
        }
    }

    /// Adds the value of each element of `raw` to `values`, if this is a type of real numbers.
    pub fn convert(self, raw: &[u8], values: &mut Vec<f64>) -> bool {
        let all = raw.chunks_exact(self.bytes).map(|raw| self.bits(raw));
        match (self.kind, self.bytes) {
            (Kind::Float, 8) if !self.big_endian => {
                values.extend(raw.as_chunks().0.iter().copied().map(f64::from_le_bytes))
            }
            (Kind::Float, 8) => values.extend(all.map(f64::from_bits)),
            (Kind::Float, 4) => values.extend(all.map(|bits| f64::from(f32::from_bits(bits as u32)))),
            (Kind::Int, _) => values.extend(all.map(|bits| self.signed(bits) as f64)),
            (Kind::Uint, _) => values.extend(all.map(|bits| bits as f64)),
            _ => return false,
        }
        true
    }

    pub fn bits(self, raw: &[u8]) -> u64 {
        let push = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        if self.big_endian { raw.iter().fold(0, push) } else { raw.iter().rfold(0, push) }
    }

    fn signed(self, bits: u64) -> i64 {
        (bits << (64 - 8 * self.bytes)) as i64 >> (64 - 8 * self.bytes)
    }

    /// Adds one element to `text`. A float too large to be exact gets an exponent, so it is not taken for an integer.
    pub fn spell(self, raw: &[u8], text: &mut Vec<u8>) {
        let bits = self.bits(raw);
        let float = |value: f64, digits: u32| {
            if value.abs() < (1u64 << digits) as f64 { value.to_string() } else { format!("{value:.16e}") }
        };
        let spelled = match (self.kind, self.bytes) {
            (Kind::Text | Kind::Char, _) => return text.extend(raw.iter().filter(|&&byte| byte >= b' ')),
            (Kind::Complex, _) => "complex".into(),
            (Kind::Float, 2) => match bits {
                0 | 0x8000 => "0".into(),
                0x3c00 => "1".into(),
                0xbc00 => "-1".into(),
                _ => format!("float16({bits:#06x})"),
            },
            (Kind::Float, 4) => float(f32::from_bits(bits as u32).into(), f32::MANTISSA_DIGITS),
            (Kind::Float, _) => float(f64::from_bits(bits), f64::MANTISSA_DIGITS),
            (Kind::Int, _) => self.signed(bits).to_string(),
            _ => bits.to_string(),
        };
        text.extend(spelled.bytes());
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.kind {
            Kind::Bool => return f.write_str("bool"),
            Kind::Char => return f.write_str("char"),
            Kind::Text => return f.write_str("strings"),
            Kind::Int => "int",
            Kind::Uint => "uint",
            Kind::Float => "float",
            Kind::Complex => "complex",
        };
        write!(f, "{name}{}", 8 * self.bytes)
    }
}
