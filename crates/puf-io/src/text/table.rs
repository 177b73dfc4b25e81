//! The description of a table's columns.

use std::fmt;

use serde::Serialize;

use super::fields::MIXED;
use crate::Base;

/// How the lines of a text file, or the rows of a sheet, are read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What stands between columns. `None` is any punctuation, as in `C=AB12, R=1`.
    pub separator: Option<char>,
    /// The line that names the columns, counted from 1.
    pub header_line: Option<u64>,
    /// The columns, from left to right.
    pub columns: Vec<Column>,
    /// For each challenge bit, its place among the challenge columns, if the header numbers them out of order.
    pub challenge_order: Option<Vec<usize>>,
    /// The response bit whose column is named `final`.
    pub final_bit: Option<usize>,
}

/// One column of a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Column {
    /// What it holds.
    pub role: Role,
    /// How that is written.
    pub encoding: Encoding,
}

/// What a column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// The next bits of the challenge.
    Challenge,
    /// The next response bits.
    Response,
    /// Bits or hex with this many challenge bits, and then the response bits.
    Both(usize),
    /// Nothing of the CRP, such as a row number or a time.
    Ignored,
    /// A label or a condition, such as the device, which must be the same in every row.
    Constant,
    /// A label that the caller groups the rows by.
    Label,
}

/// How a column is written. The leftmost written bit comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// One bit: 0 or 1, or ±1.
    Bit,
    /// One bit, as hex that is all zeros or all `F`.
    Flag,
    /// This many bits, set apart as in `[0, 1, 1]`.
    BitList(usize),
    /// A string of bits, hex or a decimal integer.
    Number(Number),
    /// A real-valued response.
    Real {
        /// Whether its decimal mark is a comma.
        comma: bool,
    },
    /// A whole number that holds no bits.
    Counter,
    /// Anything.
    Text,
    /// Nothing. If it is ignored, it may hold a note, but no number.
    Empty,
}

/// How bits are written as a number, or as a series of numbers such as `C7 BE D4`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Number {
    /// The base.
    pub base: Base,
    /// The numbers in the series.
    pub groups: usize,
    /// The bits in each.
    pub bits: usize,
    /// The digits in each, unless leading zeros are left out.
    pub digits: Option<usize>,
    /// Whether they may be negative, in two's complement.
    pub signed: bool,
}

impl Encoding {
    /// The bits in a field. A real value counts as one.
    pub fn bits(self) -> usize {
        match self {
            Self::Bit | Self::Flag | Self::Real { .. } => 1,
            Self::BitList(bits) => bits,
            Self::Number(number) => number.groups.saturating_mul(number.bits),
            Self::Counter | Self::Text | Self::Empty => 0,
        }
    }
}

impl Table {
    /// The bits of a challenge and of a response.
    pub fn bits(&self) -> [usize; 2] {
        self.columns.iter().fold([0, 0], |[challenge, response], column| match (column.role, column.encoding.bits()) {
            (Role::Challenge, bits) => [challenge.saturating_add(bits), response],
            (Role::Response, bits) => [challenge, response.saturating_add(bits)],
            (Role::Both(first), bits) => [challenge + first, response + bits - first],
            (Role::Ignored | Role::Constant | Role::Label, _) => [challenge, response],
        })
    }

    pub(super) fn separator_byte(&self) -> u8 {
        self.separator.map_or(MIXED, |separator| separator as u8)
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Number { base, groups, bits, digits, .. } = match *self {
            Self::Bit => return f.write_str("a bit"),
            Self::Flag => return f.write_str("a bit written as 00 or FF"),
            Self::Empty => return f.write_str("empty"),
            Self::BitList(bits) => return write!(f, "a list of {bits} bits"),
            Self::Real { .. } => return f.write_str("a real number"),
            Self::Counter => return f.write_str("a whole number"),
            Self::Text => return f.write_str("any text"),
            Self::Number(number) => number,
        };
        if groups > 1 {
            write!(f, "{groups} times ")?;
        }
        match (base, digits) {
            _ if bits == 1 => f.write_str("a bit"),
            (Base::Binary, Some(digits)) if digits == bits => write!(f, "a string of {bits} bits"),
            (Base::Hex, Some(digits)) if 4 * digits == bits => write!(f, "{digits} hex digits"),
            (Base::Binary, _) => write!(f, "a binary number of {bits} bits"),
            (Base::Decimal, _) => write!(f, "a decimal number of {bits} bits"),
            (Base::Hex, _) => write!(f, "a hex number of {bits} bits"),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.separator {
            Some(separator) => write!(f, "separator {separator:?}")?,
            None => f.write_str("mixed separators")?,
        }
        self.header_line.iter().try_for_each(|line| write!(f, "; header on line {line}"))?;
        let mut first = 1;
        for run in self.columns.chunk_by(|a, b| a == b) {
            let role = match run[0].role {
                Role::Challenge => "challenge",
                Role::Response => "response",
                Role::Both(_) => "challenge and then response",
                Role::Ignored => "ignored",
                Role::Constant => "the same in every row",
                Role::Label => "a label",
            };
            match run.len() {
                1 => write!(f, "; column {first}: {role}, {}", run[0].encoding)?,
                len => write!(f, "; columns {first}-{}: {role}, {} each", first + len - 1, run[0].encoding)?,
            }
            first += run.len();
        }
        f.write_str(if self.challenge_order.is_some() { "; challenge bits sorted by their names" } else { "" })
    }
}
