//! The options of every command that reads CRP files.

use std::path::{Path, PathBuf};

use puf_io::{Base, Columns, Flat, OtherHalf, ReadOptions, Template};
use pufkit::Input;

#[derive(clap::Args)]
#[command(next_help_heading = "Layout of the file (inferred unless given; `puf inspect` shows it)")]
pub struct ReadArgs {
    /// The challenge length; later columns of a table are response bits
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    stages: Option<u16>,
    /// The bits in a response
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    response_bits: Option<u16>,
    /// Take the responses from this file; the main file holds only challenges
    #[arg(long, value_name = "FILE", group = "half")]
    responses: Option<PathBuf>,
    /// Take the challenges from this file; the main file holds only responses
    #[arg(long, value_name = "FILE", group = "half")]
    challenges: Option<PathBuf>,
    /// The file holds responses, and the challenge is the row number from 0, lowest bit first
    #[arg(long, group = "half")]
    row_challenges: bool,
    /// As --row-challenges, in Gray code
    #[arg(long, group = "half")]
    gray_challenges: bool,
    /// The file holds responses to unknown challenges
    #[arg(long, group = "half")]
    responses_only: bool,
    /// The challenge's columns, by number from 1 or by name, such as 2-65
    #[arg(long, value_name = "LIST")]
    challenge_columns: Option<Columns>,
    /// The response's columns, by number from 1 or by name, such as 1 or r0,r1
    #[arg(long, value_name = "LIST")]
    response_columns: Option<Columns>,
    /// How challenges are written: binary, decimal or hex
    #[arg(long, value_name = "BASE")]
    challenge_base: Option<Base>,
    /// How responses are written: binary, decimal or hex
    #[arg(long, value_name = "BASE")]
    response_base: Option<Base>,
    /// The character between columns, or tab or space
    #[arg(long, value_name = "CHAR", value_parser = separator)]
    separator: Option<u8>,
    /// Skip this many lines at the top
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// The NumPy array or MATLAB variable with the challenges
    #[arg(long, value_name = "NAME")]
    challenge_array: Option<String>,
    /// The NumPy array or MATLAB variable with the responses
    #[arg(long, value_name = "NAME")]
    response_array: Option<String>,
    /// The sheet of a workbook, or the member of a zip file
    #[arg(long, value_name = "NAME", visible_alias = "sheet")]
    part: Option<String>,
    /// Arrays have a column for each CRP
    #[arg(long)]
    transpose: bool,
    /// Read +1 as bit 1 and -1 as bit 0 [default: the reverse, as in pypuf]
    #[arg(long)]
    plus_is_one: bool,
    /// The file holds parity features rather than challenges
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    parity_features: Option<bool>,
    /// The response columns are repeated readings
    #[arg(long)]
    columns_as_repeats: bool,
    /// The responses are real values, even if they are whole numbers
    #[arg(long)]
    real: bool,
    /// Leave out the damaged rows of a file, and list them
    #[arg(long)]
    recover: bool,
    /// Each response is the mean of this many readings
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    mean_of: Option<u32>,
    /// What a CRP looks like in a log, such as '{} -> {challenge},{response}'
    #[arg(long, value_name = "TEMPLATE", allow_hyphen_values = true)]
    line: Option<Template>,
    /// The file is one response, as raw bytes
    #[arg(long, conflicts_with = "dump")]
    raw: bool,
    /// The file is one response, as a hex dump or an array of any shape
    #[arg(long)]
    dump: bool,
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] if !byte.is_ascii_alphanumeric() => Ok(byte),
        _ => Err("write one punctuation character, tab or space"),
    }
}

impl ReadArgs {
    pub fn input(&self, path: &Path) -> Input {
        Input::file(path, &self.options())
    }

    pub fn inputs(&self, paths: &[PathBuf]) -> Vec<Input> {
        paths.iter().map(|path| self.input(path)).collect()
    }

    pub fn options(&self) -> ReadOptions {
        let halves = [
            self.responses.clone().map(OtherHalf::Responses),
            self.challenges.clone().map(OtherHalf::Challenges),
            self.row_challenges.then_some(OtherHalf::RowNumber),
            self.gray_challenges.then_some(OtherHalf::GrayCode),
            self.responses_only.then_some(OtherHalf::Unknown),
        ];
        ReadOptions {
            stages: self.stages.map(usize::from),
            response_bits: self.response_bits.map(usize::from),
            other_half: halves.into_iter().flatten().next(),
            challenge_columns: self.challenge_columns.clone(),
            response_columns: self.response_columns.clone(),
            challenge_base: self.challenge_base,
            response_base: self.response_base,
            separator: self.separator,
            skip_lines: self.skip_lines.unwrap_or(0),
            challenge_array: self.challenge_array.clone(),
            response_array: self.response_array.clone(),
            part: self.part.clone(),
            transpose: self.transpose,
            plus_is_one: self.plus_is_one,
            parity_features: self.parity_features,
            columns_as_repeats: self.columns_as_repeats,
            real: self.real,
            recover: self.recover,
            mean_of: self.mean_of,
            template: self.line.clone(),
            flat: self.raw.then_some(Flat::Raw).or(self.dump.then_some(Flat::Dump)),
            ..ReadOptions::default()
        }
    }
}
