//! Tables for spreadsheets, pages and docs.

use std::path::Path;

use puf_save::{Guard, Target};
use serde::Serialize;

use crate::{Error, Result, file, number, text};

/// In LaTeX, a column with a longer cell is broken into lines. An article's line has room for about twice as many.
const LONGEST_UNWRAPPED: usize = 36;
/// The part of a line that such columns take together.
const WRAPPED_SHARE: f64 = 0.62;

/// One cell. Made with `into()` from text, a number, a `bool`, or an `Option` of one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cell {
    /// No value.
    Empty,
    /// Text, which no format will take for anything else.
    Text(String),
    /// A whole number, with every digit.
    Whole(i128),
    /// A number that is exact in CSV and rounded for readers.
    Number {
        /// What CSV gets.
        value: f64,
        /// What HTML, Markdown and LaTeX get.
        shown: String,
    },
}

impl Cell {
    /// A number that readers see as `shown`. NaN is an empty cell.
    pub fn shown(value: f64, shown: impl Into<String>) -> Self {
        if value.is_nan() { Self::Empty } else { Self::Number { value, shown: shown.into() } }
    }

    /// A share that readers see as a percentage.
    pub fn percent(share: f64) -> Self {
        Self::shown(share, number::percent(share))
    }

    /// A number that readers see with this many decimals.
    pub fn fixed(value: f64, decimals: u8) -> Self {
        Self::shown(value, format!("{value:.*}", decimals.into()))
    }

    /// A count that readers see with its thousands apart.
    pub fn count(count: u64) -> Self {
        Self::shown(count as f64, number::grouped(count))
    }

    fn for_readers(&self) -> String {
        match self {
            Self::Empty => "–".into(),
            Self::Text(shown) | Self::Number { shown, .. } => shown.clone(),
            Self::Whole(value) => value.to_string(),
        }
    }

    fn for_spreadsheets(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(content) => text::spreadsheet(content),
            Self::Whole(value) => value.to_string(),
            Self::Number { value, .. } if value.is_finite() => value.to_string(),
            Self::Number { value, .. } => text::spreadsheet(&value.to_string()),
        }
    }
}

macro_rules! cell_from {
    ($($($source:ty),+ => $make:expr;)+) => {$($(
        impl From<$source> for Cell {
            fn from(value: $source) -> Self {
                $make(value)
            }
        }
    )+)+};
}

cell_from! {
    String => Cell::Text;
    &str, &String => |text| Cell::Text(String::from(text));
    u8, u32, u64, usize, i32, i64 => |value| Cell::Whole(value as i128);
    f64 => |value| Cell::shown(value, number::compact(value));
    bool => |value| Cell::from(if value { "yes" } else { "no" });
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// Rows under a header. Short rows, and a short header, are filled with empty cells.
#[derive(Debug, Clone, PartialEq, Default, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells.
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// A table without rows.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) -> &mut Self {
        self.rows.push(cells.into_iter().collect());
        self
    }

    /// Drops the columns in which no row has a value.
    #[must_use]
    pub fn without_empty_columns(self) -> Self {
        let kept: Vec<_> = (0..self.width()).filter(|&at| self.column(at).any(|cell| *cell != Cell::Empty)).collect();
        let pick = |row: &Vec<Cell>| kept.iter().filter_map(|&at| row.get(at).cloned()).collect();
        let header = kept.iter().filter_map(|&at| self.header.get(at).cloned()).collect();
        Self { header, rows: self.rows.iter().map(pick).collect() }
    }

    /// CSV with exact numbers. Text that a spreadsheet would run as a formula gets an apostrophe in front.
    ///
    /// # Errors
    /// If the CSV writer fails.
    pub fn to_csv(&self) -> Result<String> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in self.lines(Cell::for_spreadsheets) {
            writer.write_record(line).map_err(Error::render)?;
        }
        String::from_utf8(writer.into_inner().map_err(Error::render)?).map_err(Error::render)
    }

    /// An HTML `table` element.
    pub fn to_html(&self) -> String {
        let classes = self.by_alignment("", " class=\"number\"");
        let row = |tag: &str, line: Vec<String>| {
            let cells = line.iter().zip(&classes).map(|(cell, class)| format!("<{tag}{class}>{cell}</{tag}>"));
            format!("<tr>{}</tr>\n", cells.collect::<String>())
        };
        let mut lines = self.lines(|cell| text::html(&cell.for_readers()));
        let head = row("th", lines.next().unwrap_or_default());
        let body: String = lines.map(|line| row("td", line)).collect();
        format!("<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n")
    }

    /// A table in GitHub's Markdown.
    pub fn to_markdown(&self) -> String {
        let lines = self.lines(|cell| text::markdown(&cell.for_readers()));
        let mut lines: Vec<_> = lines.map(|line| format!("| {} |\n", line.join(" | "))).collect();
        lines.insert(1, format!("|{}|\n", self.by_alignment("---", "--:").join("|")));
        lines.concat()
    }

    /// A LaTeX `tabular`, for `\input`. It needs no package. Long headings take two lines, and columns of sentences
    /// share a part of the line's width.
    pub fn to_latex(&self) -> String {
        let longest = |at: usize| self.column(at).map(|cell| cell.for_readers().chars().count()).max().unwrap_or(0);
        let longest: Vec<_> = (0..self.width()).map(longest).collect();
        let sentences = longest.iter().filter(|&&length| length > LONGEST_UNWRAPPED).count();
        let (mut columns, mut headings) = (String::new(), Vec::new());
        for (at, alignment) in self.by_alignment("l", "r").into_iter().enumerate() {
            columns += &match longest[at] > LONGEST_UNWRAPPED {
                true => format!("p{{{:.2}\\linewidth}}", WRAPPED_SHARE / sentences as f64),
                false => alignment.into(),
            };
            let heading = self.header.get(at).map_or("", String::as_str);
            headings.push(match halves(heading).filter(|_| heading.chars().count() > longest[at]) {
                Some([upper, lower]) => {
                    format!("\\begin{{tabular}}[b]{{@{{}}{alignment}@{{}}}}{upper}\\\\{lower}\\end{{tabular}}")
                }
                None => text::latex(heading),
            });
        }
        let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
        let body: String = self.lines(|cell| text::latex(&cell.for_readers())).skip(1).map(line).collect();
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\hline\n{}\\hline\n{body}\\hline\n\\end{{tabular}}\n",
            line(headings)
        )
    }

    /// Saves in the format that the extension names, in place of any file of that name.
    ///
    /// # Errors
    /// Those of [`Self::to_format_of`], and a failure of the system.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        Ok(Guard::new(true).save(&Self::target(&path), self.to_format_of(&path)?)?)
    }

    /// The file of a table, for a [`Guard`].
    pub fn target(path: impl AsRef<Path>) -> Target {
        Target::new(path.as_ref(), "table").reproducible()
    }

    /// The content of a file of this name: `.csv`, `.md` or `.tex`.
    ///
    /// # Errors
    /// Any other extension.
    pub fn to_format_of(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = path.as_ref();
        match file::extension(path).as_str() {
            "csv" => Ok(self.to_csv()?.into()),
            "md" => Ok(self.to_markdown().into()),
            "tex" => Ok(self.to_latex().into()),
            _ => Err(Error::Extension { path: path.into(), known: ".csv, .md or .tex" }),
        }
    }

    fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).fold(self.header.len(), usize::max)
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().filter_map(move |row| row.get(at))
    }

    /// For each column, `right` if it holds a number and else `left`.
    fn by_alignment(&self, left: &'static str, right: &'static str) -> Vec<&'static str> {
        let has_number = |at| self.column(at).any(|cell| matches!(cell, Cell::Whole(_) | Cell::Number { .. }));
        (0..self.width()).map(|at| if has_number(at) { right } else { left }).collect()
    }

    /// The header and then each row, all of one length.
    fn lines(&self, show: impl Fn(&Cell) -> String) -> impl Iterator<Item = Vec<String>> {
        let width = self.width();
        let header = (0..width).map(|at| show(&self.header.get(at).map_or("", String::as_str).into())).collect();
        let line = move |row: &Vec<Cell>| (0..width).map(|at| show(row.get(at).unwrap_or(&Cell::Empty))).collect();
        std::iter::once(header).chain(self.rows.iter().map(line))
    }
}

/// A heading in LaTeX, cut at the space that is nearest to its middle.
fn halves(heading: &str) -> Option<[String; 2]> {
    let (space, _) = heading.match_indices(' ').min_by_key(|(at, _)| at.abs_diff(heading.len() / 2))?;
    Some([&heading[..space], &heading[space + 1..]].map(text::latex))
}
