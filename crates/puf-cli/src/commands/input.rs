//! The options of every command that reads CRP files.

use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use puf_core::Challenges;
use puf_io::{Base, Columns, CrpFile, Layout, OtherHalf, ReadOptions, ResponseFile};
use puf_metrics::Suspect;

use crate::output::progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Layout of the file (inferred unless given; `puf inspect` shows it)")]
pub struct ReadArgs {
    /// The challenge length; later columns of a table are response bits
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    stages: Option<u16>,
    /// The bits in a response
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    response_bits: Option<u16>,
    /// The file holds challenges, and this one their responses
    #[arg(long, value_name = "FILE", group = "half")]
    responses: Option<PathBuf>,
    /// The file holds responses, and this one their challenges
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
    /// Pass over this many lines at the top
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
    /// Of the values +1 and -1, +1 is bit 1 [default: -1, as in pypuf]
    #[arg(long)]
    plus_is_one: bool,
    /// The file holds parity features rather than challenges
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    parity_features: Option<bool>,
    /// The response columns are repeated readings of one bit
    #[arg(long)]
    columns_as_repeats: bool,
    /// The responses are real values, even if they are whole numbers
    #[arg(long)]
    real: bool,
    /// Keep what is whole in a damaged file, and list the rest
    #[arg(long)]
    recover: bool,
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
    pub fn read(&self, path: &Path) -> puf_io::Result<CrpFile> {
        let _spinner = spinner(path);
        puf_io::read(path, &self.options())
    }

    pub fn read_responses(&self, path: &Path) -> puf_io::Result<ResponseFile> {
        let _spinner = spinner(path);
        puf_io::read_responses(path, &self.options())
    }

    /// The challenges for a model of `bits` bits. What was skipped goes to stderr, since stdout is for the responses.
    pub fn read_challenges(&self, path: &Path, bits: usize) -> puf_io::Result<Challenges> {
        let spinner = spinner(path);
        let (challenges, layout) = puf_io::read_challenges(path, Some(bits), &self.options())?;
        drop(spinner);
        layout.skipped.iter().for_each(|part| eprintln!("{}: skipped {part}", path.display()));
        Ok(challenges)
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
        }
    }

    /// The file with the other half of the CRPs, if there is one.
    pub fn other_half(&self) -> Option<&PathBuf> {
        self.responses.as_ref().or(self.challenges.as_ref())
    }

    /// Whether one file of responses is given, which cannot serve several devices.
    pub fn has_response_file(&self) -> bool {
        self.responses.is_some()
    }
}

fn spinner(path: &Path) -> ProgressBar {
    progress(format!("reading {}", path.display()), None)
}

/// What is suspect about the file itself.
pub fn suspect(layout: &Layout) -> Option<Suspect> {
    layout.cut_line.map(|line| Suspect::CutLastLine { line })
}
