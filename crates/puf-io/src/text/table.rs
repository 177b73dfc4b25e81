//! The description of a text file's columns.

use std::fmt;

use serde::Serialize;

/// How the lines of a text file are read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// What stands between columns.
    pub separator: char,
    /// The line that names the columns, counted from 1.
    pub header_line: Option<u64>,
    /// The columns, from left to right.
    pub columns: Vec<Column>,
    /// For each challenge bit, its place among the challenge columns, if the header numbers them out of order.
    pub challenge_order: Option<Vec<usize>>,
    /// The response bit whose column is named `final`.
    pub final_bit: Option<usize>,
}

/// One column of a text file.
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
    /// The number of the row.
    Index,
}

/// How a column is written. The leftmost written bit comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// One bit: 0 or 1, or ±1.
    Bit,
    /// This many characters 0 and 1.
    BitString(usize),
    /// This many hex digits, with or without `0x`.
    Hex(usize),
    /// A whole number that holds no bits.
    Counter,
}

impl Encoding {
    /// The bits in a field.
    pub fn bits(self) -> usize {
        match self {
            Self::Bit => 1,
            Self::BitString(bits) => bits,
            Self::Hex(digits) => 4 * digits,
            Self::Counter => 0,
        }
    }
}

impl Table {
    /// The bits in all columns of a role.
    pub fn bits(&self, role: Role) -> usize {
        self.columns.iter().filter(|column| column.role == role).map(|column| column.encoding.bits()).sum()
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bit => f.write_str("a bit"),
            Self::BitString(bits) => write!(f, "a string of {bits} bits"),
            Self::Hex(digits) => write!(f, "{digits} hex digits"),
            Self::Counter => f.write_str("a whole number"),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "separator {:?}", self.separator)?;
        self.header_line.iter().try_for_each(|line| write!(f, "; header on line {line}"))?;
        let mut first = 1;
        for run in self.columns.chunk_by(|a, b| a == b) {
            let role = match run[0].role {
                Role::Challenge => "challenge",
                Role::Response => "response",
                Role::Index => "row number",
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
