//! What becomes of the lines that are not rows. Each is listed, or else refuses the file.

use super::{Encoding, Table, lines::Line, misfit::Misfit, rows::Rows, shape};
use crate::{Problem, ReadOptions, Result, error::excerpt};

/// Further lines are counted.
const MOST_LISTED: usize = 20;

pub(super) struct Skips<'a> {
    /// The lines above the first row. Joined files, or a board that restarted, repeat them.
    titles: &'a [Line],
    recover: bool,
    listed: Vec<String>,
    unlisted: u64,
    /// The rows that recovery left out because of their responses.
    pub skewing: u64,
    /// The first line since the last row that did not fit, and whether it looks like a row. What follows it tells
    /// whether it is a footer, a cut end or damage.
    pending: Option<(u64, Misfit, bool)>,
}

impl<'a> Skips<'a> {
    pub fn new(titles: &'a [Line], table: &Table, options: &ReadOptions) -> Self {
        let mut skips =
            Self { titles, recover: options.recover, listed: Vec::new(), unlisted: 0, skewing: 0, pending: None };
        if options.skip_lines > 0 {
            skips.listed.push(format!("the first {} lines", options.skip_lines));
        }
        for (number, line) in titles.iter().filter(|(number, _)| Some(*number) != table.header_line) {
            skips.list(|| format!("line {number}, a title: `{}`", excerpt(line)));
        }
        skips
    }

    fn list(&mut self, words: impl FnOnce() -> String) {
        if self.listed.len() < MOST_LISTED { self.listed.push(words()) } else { self.unlisted += 1 }
    }

    /// Whether a line did not fit, so that a further row refuses the file.
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Adds a line to `rows`, if it is one.
    #[inline]
    pub fn take(&mut self, rows: &mut Rows, number: u64, line: &[u8]) -> Result<(), Problem> {
        match rows.push(line)? {
            Ok(()) => self.pending.as_ref().map_or(Ok(()), |(number, misfit, _)| Err(misfit.refusal(*number))),
            Err(misfit) => self.misfit(&rows.table, number, line, misfit),
        }
    }

    #[cold]
    fn misfit(&mut self, table: &Table, number: u64, line: &[u8], misfit: Misfit) -> Result<(), Problem> {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if self.titles.iter().rev().take(MOST_LISTED).any(|(_, title)| title == line) {
            self.list(|| format!("line {number}, a repeated title: `{}`", excerpt(line)));
            return Ok(());
        } else if self.recover {
            self.skewing += u64::from(misfit.is_for_its_value);
            self.list(|| format!("line {number}: {}", misfit.cause));
            return Ok(());
        }
        let encodings: Vec<Encoding> = table
            .columns
            .iter()
            .map(|column| column.encoding)
            .filter(|&encoding| encoding != Encoding::Empty)
            .collect();
        // A footer has words, or is a rule such as `-----`. Any other scrap is what is left of a row.
        let has_word = line
            .windows(3)
            .any(|three| three.iter().all(u8::is_ascii_alphabetic) && !three.iter().all(u8::is_ascii_hexdigit));
        let is_rule = line.len() > 2 && line.iter().all(|byte| b"-=*_`~+| ".contains(byte));
        let is_row = !(has_word || is_rule) || shape::resembles_a_row(line, table.separator_byte(), &encodings);
        match &self.pending {
            Some((first, misfit, was_row)) if is_row || *was_row || number > first + 4 * MOST_LISTED as u64 => {
                return Err(misfit.refusal(*first));
            }
            Some(_) => {}
            None => self.pending = Some((number, misfit, is_row)),
        }
        if !is_row {
            self.list(|| format!("line {number}, a footer: `{}`", excerpt(line)));
        }
        Ok(())
    }

    /// The skipped lines in words, and the last line's number if it is cut. `unended` is that number if nothing ends it.
    pub fn finish(mut self, unended: Option<u64>, rows: usize) -> Result<(Vec<String>, Option<u64>), Problem> {
        let cut = match &self.pending {
            Some((number, misfit, true)) if misfit.is_short && unended == Some(*number) && rows > 0 => Some(*number),
            Some((number, misfit, is_row)) if *is_row || rows == 0 => return Err(misfit.refusal(*number)),
            _ => None,
        };
        self.listed.extend((self.unlisted > 0).then(|| format!("{} more lines", self.unlisted)));
        self.listed.extend(cut.map(|number| format!("line {number}, the last, which is cut short")));
        Ok((self.listed, cut))
    }
}
