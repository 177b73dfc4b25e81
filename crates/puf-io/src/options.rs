//! What a caller may say about a file, in place of what would be inferred.

use std::{ops::RangeInclusive, path::PathBuf, str::FromStr};

use serde::Serialize;

use crate::{KnownChallenges, Template};

/// What the caller knows about a file: an override for each part of its [`Layout`](crate::Layout). The default infers
/// everything. An option that cannot apply to a file is refused.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// The challenge length. In a table of bits, the columns after that many are response bits. A file with challenges
    /// of another length is refused.
    pub stages: Option<usize>,
    /// The bits in a response that is written as one number.
    pub response_bits: Option<usize>,
    /// Where the half of the CRPs is that the file lacks.
    pub other_half: Option<OtherHalf>,
    /// The columns of the challenge. By default, the columns of bits that are not the response's.
    pub challenge_columns: Option<Columns>,
    /// The columns of the response. By default, the columns of bits that are not the challenge's.
    pub response_columns: Option<Columns>,
    /// The base in which challenges are written.
    pub challenge_base: Option<Base>,
    /// The base in which responses are written.
    pub response_base: Option<Base>,
    /// The ASCII character between columns.
    pub separator: Option<u8>,
    /// The lines at the top of a text file to pass over, whatever they hold.
    pub skip_lines: u64,
    /// The array or MATLAB variable with the challenges.
    pub challenge_array: Option<String>,
    /// The array or MATLAB variable with the responses.
    pub response_array: Option<String>,
    /// The sheet of a workbook, or the member of a zip file.
    pub part: Option<String>,
    /// Whether arrays have a column for each CRP.
    pub transpose: bool,
    /// Whether ±1 values have +1 as bit 1, which is the opposite of pypuf.
    pub plus_is_one: bool,
    /// Whether the file holds parity features, which are then turned into challenges.
    pub parity_features: Option<bool>,
    /// Whether the response columns are repeated readings: of one bit, or of all its bits if a column has over 8.
    pub columns_as_repeats: bool,
    /// Whether the responses are real values. Those that are mostly fractions are recognised without this.
    pub real: bool,
    /// Whether to keep what is whole in a damaged file: the lines that fit, or the chunks before a torn one.
    pub recover: bool,
    /// The number of readings that each response is the mean of. Up to 1,000 are recognised without this.
    pub mean_of: Option<u32>,
    /// What a CRP looks like in text that is no table.
    pub template: Option<Template>,
    /// How to read a file as one long response to no challenge.
    pub flat: Option<Flat>,
    /// The columns that name each row's device or condition. They are returned as [`Labels`](crate::Labels).
    pub label_columns: Option<Columns>,
    /// Whether the caller groups the rows by their labels. Otherwise rows that may not belong together are refused.
    pub grouped: bool,
    /// The challenges of an earlier file that was read with these options, which spares reading the same again.
    pub known_challenges: Option<KnownChallenges>,
}

/// How a file of responses alone becomes one column of any length, row after row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flat {
    /// The file is raw bytes, whatever they look like.
    Raw,
    /// The file is an array, or hex or bits in lines of any length, with or without addresses.
    Dump,
    /// The file is a table or an array. [`Layout::row_length`](crate::Layout::row_length) tells where its rows end.
    Rows,
}

/// What completes a file that holds half of each CRP.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum OtherHalf {
    /// The file holds responses, and this one their challenges.
    Challenges(PathBuf),
    /// The file holds challenges, and this one their responses.
    Responses(PathBuf),
    /// The file holds responses, and the challenge is the row number from 0, lowest bit first.
    RowNumber,
    /// As [`Self::RowNumber`], in Gray code.
    GrayCode,
    /// The file holds responses to unknown challenges.
    Unknown,
}

/// The base of a written number. Its most significant bit comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Base {
    /// 2.
    Binary,
    /// 10.
    Decimal,
    /// 16.
    Hex,
}

impl FromStr for Base {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.to_ascii_lowercase().as_str() {
            "binary" | "bin" | "2" => Ok(Self::Binary),
            "decimal" | "dec" | "10" => Ok(Self::Decimal),
            "hex" | "16" => Ok(Self::Hex),
            _ => Err("write binary, decimal or hex".into()),
        }
    }
}

/// Columns of a table, by number from 1 or by name: `2-65`, `1,3` or `response`. Empty columns count too.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Columns(Vec<String>);

impl FromStr for Columns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let items: Vec<_> = text.split(',').map(|item| item.trim().to_lowercase()).collect();
        if items.iter().any(String::is_empty) {
            return Err("write numbers from 1, ranges or names, such as `2-65` or `1,response`".into());
        }
        Ok(Self(items))
    }
}

impl Columns {
    /// These columns, and then `more`.
    pub fn and(mut self, more: &Self) -> Self {
        self.0.extend_from_slice(&more.0);
        self
    }

    /// Whether one of them is the column with this number from 1, or this name in lower case.
    pub fn contains(&self, number: usize, name: &str) -> bool {
        self.0.iter().any(|item| item == name || range(item).is_some_and(|range| range.contains(&number)))
    }

    /// The places from 0, given each column's name in lower case; or the item that is no column.
    pub(crate) fn places(&self, names: &[&str]) -> Result<Vec<usize>, &str> {
        let mut places = Vec::new();
        for item in &self.0 {
            match range(item).map(RangeInclusive::into_inner) {
                Some((first @ 1.., last)) if (first..=names.len()).contains(&last) => places.extend(first - 1..last),
                Some(_) => return Err(item),
                None => places.push(names.iter().position(|name| name == item).ok_or(item.as_str())?),
            }
        }
        Ok(places)
    }
}

fn range(item: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
