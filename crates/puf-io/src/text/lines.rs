//! The lines of a stream that hold something, ended by LF, CRLF or CR.

use std::{io::Read, ops::Range};

use super::fields::is_blank;
use crate::{Problem, Remedy, Result, Setting, error::refuse};

const MAX_LINE_BYTES: usize = 4 << 20;
/// The buffer starts small, for small files, and grows to this, which stays in the cache.
const USUAL_BUFFER_BYTES: usize = 1 << 17;
/// A serial log has NULs here and there. A whole disk sector of them has replaced data.
const HOLE_BYTES: usize = 512;

/// A quoted cell may run over several lines, up to this length.
const MAX_CELL_BYTES: usize = 1 << 15;

/// A table, since a branch on whether a random hex digit is a letter is often mispredicted.
const IS_DIGIT: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_hexdigit();
        byte += 1;
    }
    table
};

/// A line, with its number from 1.
pub(super) type Line = (u64, Vec<u8>);

/// The text of a comment. What follows a `#` may make it a spreadsheet's error value, which starts a damaged row.
fn comment(line: &[u8]) -> Option<&[u8]> {
    const ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];
    match line {
        [b'#', rest @ ..] if ERRORS.iter().any(|error| rest.starts_with(error.as_bytes())) => None,
        [b'#' | b'%', rest @ ..] | [b'/', b'/', rest @ ..] | [b'"', b'#', rest @ ..] => Some(rest),
        _ => None,
    }
}

pub(super) struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    unread: Range<usize>,
    after_cr: bool,
    number: u64,
    started: bool,
    /// The NULs that the stream so far ends in.
    nuls: usize,
    /// The lines to pass over at the top.
    skip: u64,
    /// The longest line.
    pub max_bytes: usize,
    /// Whether comments are lines like any other.
    pub keeps_comments: bool,
    /// Whether a quote has been read, so that a line may end within one.
    has_quotes: bool,
    /// The line ends within the last line's quoted cells.
    inner_ends: u64,
    /// The first comments, whole.
    pub first_comments: Vec<Line>,
    /// The number of the last line, once it has been read, if nothing ends it.
    pub unended: Option<u64>,
    /// The comment lines so far.
    pub comments: u64,
    /// The last comment before anything else, without its `#`. NumPy writes a header so.
    pub opening_comment: Option<Line>,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R, skip: u64) -> Self {
        Self {
            source,
            buffer: vec![0; 1 << 10],
            unread: 0..0,
            after_cr: false,
            number: 0,
            started: false,
            nuls: 0,
            skip,
            max_bytes: MAX_LINE_BYTES,
            keeps_comments: false,
            has_quotes: false,
            inner_ends: 0,
            first_comments: Vec::new(),
            unended: None,
            comments: 0,
            opening_comment: None,
        }
    }

    /// The next line that is neither blank nor a comment. It is trimmed, but for the tabs that stand for empty first cells.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, Problem> {
        loop {
            self.number += std::mem::take(&mut self.inner_ends);
            let Some(mut range) = self.next_range()? else { return Ok(None) };
            if self.has_quotes && self.number >= self.skip {
                range = self.with_whole_cells(range)?;
            }
            self.number += 1;
            // Nearly every line starts and ends in a digit, and is then neither blank, padded nor a comment.
            if let [first, .., last] = self.buffer[range.clone()]
                && IS_DIGIT[usize::from(first)] & IS_DIGIT[usize::from(last)]
                && self.number > self.skip
            {
                self.started = true;
                return Ok(Some((self.number, &self.buffer[range])));
            }
            let line = self.buffer[range.clone()].trim_ascii();
            // DOS ends a file with Ctrl-Z.
            if self.number <= self.skip || is_blank(line) || line == b"\x1a" {
                continue;
            } else if let Some(comment) = comment(line).filter(|_| !self.keeps_comments) {
                self.comments += 1;
                if self.first_comments.len() < super::SAMPLE_LINES && line.len() < MAX_CELL_BYTES {
                    self.first_comments.push((self.number, line.to_vec()));
                }
                if !self.started {
                    self.opening_comment = Some((self.number, comment.trim_ascii().to_vec()));
                }
            } else {
                self.started = true;
                let line = self.buffer[range].trim_ascii_end();
                let padding = line.iter().take_while(|&&byte| byte == b' ').count();
                return Ok(Some((self.number, &line[padding..])));
            }
        }
    }

    /// Offers the text that is at hand to `take`, which tells how many whole lines it took, and their bytes.
    #[inline]
    pub fn pass(&mut self, take: impl FnOnce(&[u8]) -> Result<(usize, usize), Problem>) -> Result<(), Problem> {
        self.finish_crlf();
        let (lines, bytes) = take(&self.buffer[self.unread.clone()])?;
        self.number += lines as u64;
        self.unread.start += bytes;
        Ok(())
    }

    #[inline]
    fn finish_crlf(&mut self) {
        if self.after_cr && !self.unread.is_empty() {
            self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
            self.after_cr = false;
        }
    }

    /// Extends a line that ends within a quoted cell, as pandas writes a long array, to the end of its row.
    fn with_whole_cells(&mut self, mut range: Range<usize>) -> Result<Range<usize>, Problem> {
        let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| b",;\t\r\n".contains(byte));
        loop {
            let line = &self.buffer[range.clone()];
            let is_open = self.unended.is_none()
                && memchr::memchr_iter(b'"', line).count() % 2 == 1
                && memchr::memrchr(b'"', line).is_some_and(|at| is_edge(line[..at].last()));
            if !is_open {
                return Ok(range);
            }
            (self.unread.start, self.after_cr) = (range.start, false);
            while self.unread.len() < range.len() + MAX_CELL_BYTES && self.fill()? {}
            let rest = &mut self.buffer[self.unread.start + range.len()..self.unread.end];
            // Where a closing quote is lost, the next one opens a cell instead of ending one.
            let end = memchr::memchr(b'"', rest).filter(|&at| at < MAX_CELL_BYTES && is_edge(rest.get(at + 1)));
            if let Some(end) = end {
                self.inner_ends += memchr::memchr_iter(b'\n', &rest[..end]).count() as u64;
                rest[..end].iter_mut().filter(|byte| b"\r\n".contains(byte)).for_each(|byte| *byte = b' ');
            }
            range = self.next_range()?.unwrap_or_default();
            if end.is_none() {
                return Ok(range);
            }
        }
    }

    #[inline]
    fn next_range(&mut self) -> Result<Option<Range<usize>>, Problem> {
        let mut searched = 0;
        loop {
            self.finish_crlf();
            let start = self.unread.start;
            if let Some(at) = memchr::memchr2(b'\n', b'\r', &self.buffer[start + searched..self.unread.end]) {
                let end = start + searched + at;
                self.after_cr = self.buffer[end] == b'\r';
                self.unread.start = end + 1;
                return Ok(Some(start..end));
            }
            searched = self.unread.len();
            if !self.fill()? {
                self.unread = 0..0;
                self.unended = self.unended.or((searched > 0).then_some(self.number + 1));
                return Ok((searched > 0).then_some(0..searched));
            }
        }
    }

    /// Moves the unread bytes to the front and adds to them. Tells whether the stream had more.
    fn fill(&mut self) -> Result<bool, Problem> {
        let kept = self.unread.len();
        if kept >= self.max_bytes {
            let (number, limit) = (self.number + 1, self.max_bytes >> 20);
            let remedy = Remedy::give(Setting::Dump).when("all of it is one response");
            refuse!(Invalid[remedy], "line {number} is longer than {limit} MiB; a text file needs one CRP a line");
        } else if self.unread.end == self.buffer.len()
            && (kept == self.buffer.len() || self.buffer.len() < USUAL_BUFFER_BYTES)
        {
            self.buffer.resize(2 * self.buffer.len(), 0);
        }
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        let more = self.source.read(&mut self.buffer[kept..])?;
        self.unread = 0..kept + more;
        let new = &self.buffer[kept..kept + more];
        // Most files have neither, and one search tells.
        let rest = memchr::memchr2(b'"', 0, new).map_or(&[][..], |first| &new[first..]);
        self.has_quotes = self.has_quotes || memchr::memchr(b'"', rest).is_some();
        if memchr::memchr(0, rest).is_some() {
            self.drop_nuls(kept)?;
        } else {
            self.nuls = 0;
        }
        Ok(more > 0)
    }

    fn drop_nuls(&mut self, from: usize) -> Result<(), Problem> {
        let mut end = from;
        for at in from..self.unread.end {
            let byte = self.buffer[at];
            self.buffer[end] = byte;
            end += usize::from(byte != 0);
            self.nuls = if byte == 0 { self.nuls + 1 } else { 0 };
            if self.nuls == HOLE_BYTES {
                let number = self.number + 1 + memchr::memchr_iter(b'\n', &self.buffer[..end]).count() as u64;
                refuse!(
                    Invalid[super::raw_bytes()],
                    "line {number} has {HOLE_BYTES} NULs in a row, so part of the file is lost or it is not text; copy it again"
                );
            }
        }
        self.unread.end = end;
        Ok(())
    }
}
