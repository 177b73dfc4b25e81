//! How a file was read.

use std::fmt;

use serde::Serialize;

use crate::{Encoding, Format, Table, Values};

/// How a file was read. [`ReadOptions`](crate::ReadOptions) overrides any part.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Layout {
    /// The kind of file, once unpacked.
    pub format: Format,
    /// Where the challenges came from.
    pub challenges: Origin,
    /// How the challenge bits were written.
    pub challenge_values: Values,
    /// How the response bits were written.
    pub response_values: Values,
    /// The columns of a table.
    pub table: Option<Table>,
    /// The parts of the file that gave CRPs, such as arrays, sheets or chunks, in words.
    pub parts: Vec<String>,
    /// The parts that gave none, such as title rows, in words. Blank lines and the header row are not listed.
    pub skipped: Vec<String>,
    /// The number of the last line, if the file ends in the middle of it. That row is left out.
    pub cut_line: Option<u64>,
    /// The rows that recovery left out although their responses are sound numbers. The rest are then no fair sample.
    pub skewing_rows: u64,
    /// The values in each row of a file that was read [flat](crate::Flat), if all its rows are equally long.
    pub row_length: Option<usize>,
    #[serde(skip)]
    pub(crate) facts: Facts,
    /// How the responses were read, if they were stored apart. The rest of this layout is then that of the challenges,
    /// except that `skipped` and `cut_line` cover both.
    pub responses: Option<Box<Layout>>,
}

/// What one reader did that the steps after it must know.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Facts {
    pub has_parts: bool,
    pub is_transposed: bool,
    pub is_one_array: bool,
    /// The CRC-32 and the length of the challenges in an archive of just pypuf's two arrays.
    pub challenge_checksum: Option<(u32, u64)>,
    pub used_template: bool,
    /// Whether pufkit marked the responses as real values.
    pub is_marked_real: bool,
    /// Whether wide columns became repeats.
    pub has_folded_repeats: bool,
}

/// Where a file's challenges came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Origin {
    /// They were stored as they are.
    Stored,
    /// They were worked out from stored parity features.
    ParityFeatures,
    /// They are the row numbers.
    RowNumber,
    /// They are the row numbers in Gray code.
    GrayCode,
    /// There are none: the file holds responses alone.
    Unknown,
}

impl Layout {
    /// Whether an array was read with a column for each CRP.
    pub fn is_transposed(&self) -> bool {
        self.facts.is_transposed
    }

    /// Whether one table or array of single bits was cut into challenge and response, with no name to say where.
    pub fn is_split_by_place(&self) -> bool {
        let is_bare = |table: &Table| {
            table.header_line.is_none() && table.columns.iter().all(|column| column.encoding == Encoding::Bit)
        };
        self.responses.is_none() && self.table.as_ref().map_or(self.facts.is_one_array, is_bare)
    }

    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            challenges: Origin::Stored,
            challenge_values: Values::ZeroOne,
            response_values: Values::ZeroOne,
            table: None,
            parts: Vec::new(),
            skipped: Vec::new(),
            cut_line: None,
            skewing_rows: 0,
            row_length: None,
            facts: Facts::default(),
            responses: None,
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.format)?;
        self.parts.iter().try_for_each(|part| write!(f, "; {part}"))?;
        self.table.iter().try_for_each(|table| write!(f, "; {table}"))?;
        match (self.challenge_values, self.response_values) {
            (Values::ZeroOne, Values::ZeroOne) => {}
            (challenges, responses) if challenges == responses => write!(f, "; values are {challenges}")?,
            (challenges, responses) => write!(f, "; challenges are {challenges}, responses are {responses}")?,
        }
        f.write_str(match self.challenges {
            Origin::Stored => "",
            Origin::ParityFeatures => "; parity features, turned into challenges",
            Origin::RowNumber => "; the challenge is the row number, lowest bit first",
            Origin::GrayCode => "; the challenge is the row number in Gray code, lowest bit first",
            Origin::Unknown => "; responses alone",
        })?;
        self.responses.iter().try_for_each(|layout| write!(f, "; responses from: {layout}"))
    }
}
