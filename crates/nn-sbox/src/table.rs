//! The function that a network should compute.

use std::{fmt, str::FromStr};

use crate::{ByteMap, Error, Result, aes};

/// A function of 1 to 8 bits, as a list of its outputs. A keyed table is key material.
#[derive(Clone, PartialEq, Eq)]
pub struct Table(Vec<u8>);

impl Table {
    /// The table with these outputs for inputs 0, 1, 2 and so on. Their number is a power of two from 2 to 256.
    ///
    /// # Errors
    ///
    /// If there is any other number of outputs.
    pub fn new(outputs: Vec<u8>) -> Result<Self> {
        if outputs.len().is_power_of_two() && (2..=256).contains(&outputs.len()) {
            return Ok(Self(outputs));
        }
        let (text, forms) = (outputs.len().to_string(), "2, 4, 8, 16, 32, 64, 128 or 256 values".into());
        Err(Error::Unknown { what: "the length of a table", text, forms })
    }

    /// The S-box of AES.
    pub fn aes() -> Self {
        Self(aes::SBOX.to_vec())
    }

    /// The inverse S-box of AES.
    pub fn aes_inverse() -> Self {
        let mut inputs = Self::identity();
        inputs.0.sort_by_key(|&x| aes::SBOX[usize::from(x)]);
        inputs
    }

    /// The 4-bit S-box of PRESENT.
    pub fn present() -> Self {
        Self(vec![0xC, 0x5, 0x6, 0xB, 0x9, 0x0, 0xA, 0xD, 0x3, 0xE, 0xF, 0x8, 0x4, 0x7, 0x1, 0x2])
    }

    /// Each byte to itself. With a key, it is a key addition.
    pub fn identity() -> Self {
        Self((0..=255).collect())
    }

    fn named() -> [(&'static str, Self); 4] {
        [
            ("aes", Self::aes()),
            ("aes-inverse", Self::aes_inverse()),
            ("present", Self::present()),
            ("identity", Self::identity()),
        ]
    }

    /// The table of `x -> self(x ⊕ key)`. The key may not be wider than the input.
    ///
    /// # Errors
    ///
    /// If the key is wider.
    pub fn keyed(&self, key: u8) -> Result<Self> {
        let last = self.0.len() - 1;
        if usize::from(key) > last {
            let (what, value) = ("the key of this table".into(), "more".into());
            return Err(Error::OutOfRange { what, least: "0".into(), most: last.to_string(), value });
        }
        Ok(Self((0..=last).map(|x| self.0[x ^ usize::from(key)]).collect()))
    }

    /// The name of the built-in table that this one equals under some key.
    pub fn name(&self) -> Option<&'static str> {
        let is_keyed = |plain: &Self| (0..=255).any(|key| plain.keyed(key).is_ok_and(|table| table == *self));
        Self::named().into_iter().find(|(_, plain)| is_keyed(plain)).map(|(name, _)| name)
    }

    /// The outputs, by input.
    pub fn outputs(&self) -> &[u8] {
        &self.0
    }

    /// Bits of the input.
    pub fn input_bits(&self) -> usize {
        self.0.len().ilog2() as usize
    }

    /// Output neurons that a network needs: the least power of two above every output.
    pub fn classes(&self) -> usize {
        (usize::from(self.0.iter().fold(1, |top, &y| y.max(top))) + 1).next_power_of_two()
    }

    /// Whether no output occurs twice.
    pub fn is_injective(&self) -> bool {
        let mut seen = [false; 256];
        self.0.iter().all(|&y| !std::mem::replace(&mut seen[usize::from(y)], true))
    }

    /// The number of inputs on which `map` gives another output.
    pub fn mismatches(&self, map: &impl ByteMap) -> usize {
        self.0.iter().zip(0..=255).filter(|&(&y, x)| map.apply(x) != y).count()
    }
}

impl ByteMap for Table {
    /// A lookup, so its address depends on `input`. Bits past the table's inputs are ignored.
    fn apply(&self, input: u8) -> u8 {
        self.0[usize::from(input) & (self.0.len() - 1)]
    }
}

/// Reads a byte in decimal, or in hexadecimal after `0x`.
///
/// # Errors
///
/// If the text is neither, or the number is above 255.
pub fn parse_byte(text: &str) -> Result<u8> {
    let lower = text.trim().to_ascii_lowercase();
    lower
        .strip_prefix("0x")
        .map_or_else(|| lower.parse(), |hex| u8::from_str_radix(hex, 16))
        .map_err(|_| Error::Unknown { what: "a byte", text: text.into(), forms: "0 to 255, or 0x00 to 0xff".into() })
}

impl FromStr for Table {
    type Err = Error;

    /// Reads `aes`, `aes-inverse`, `present`, `identity`, or the outputs between commas or spaces.
    fn from_str(text: &str) -> Result<Self> {
        if let Some((_, table)) = Self::named().into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(table);
        }
        let values: Vec<_> = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|v| !v.is_empty()).collect();
        if values.len() < 2 {
            let forms = format!("{}, or its outputs, as in 2,0,3,1", Self::named().map(|(name, _)| name).join(", "));
            return Err(Error::Unknown { what: "a table", text: text.into(), forms });
        }
        Self::new(values.into_iter().map(parse_byte).collect::<Result<_>>()?)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table").field("input_bits", &self.input_bits()).finish_non_exhaustive()
    }
}
