//! The lines of a stream that hold something, ended by LF, CRLF or CR.

use std::{io::Read, ops::Range};

use super::fields::is_blank;
use crate::{Problem, Result, error::refuse};

const MAX_LINE_BYTES: usize = 4 << 20;
/// The buffer starts small, for small files, and grows to this, which stays in the cache.
const USUAL_BUFFER_BYTES: usize = 1 << 17;
/// A serial log has NULs here and there. A whole disk sector of them has replaced data.
const HOLE_BYTES: usize = 512;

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
            unended: None,
            comments: 0,
            opening_comment: None,
        }
    }

    /// The next line that is neither blank nor a comment, trimmed.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, Problem> {
        while let Some(range) = self.next_range()? {
            self.number += 1;
            let line = self.buffer[range.clone()].trim_ascii();
            // DOS ends a file with Ctrl-Z.
            if self.number <= self.skip || is_blank(line) || line == b"\x1a" {
                continue;
            } else if let Some(comment) = comment(line) {
                self.comments += 1;
                if !self.started {
                    self.opening_comment = Some((self.number, comment.trim_ascii().to_vec()));
                }
            } else {
                self.started = true;
                return Ok(Some((self.number, self.buffer[range].trim_ascii())));
            }
        }
        Ok(None)
    }

    fn next_range(&mut self) -> Result<Option<Range<usize>>, Problem> {
        let mut searched = 0;
        loop {
            if self.after_cr && !self.unread.is_empty() {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
                self.after_cr = false;
            }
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
        if kept == MAX_LINE_BYTES {
            let (number, limit) = (self.number + 1, MAX_LINE_BYTES >> 20);
            refuse!(Invalid, "line {number} is longer than {limit} MiB; a text file needs one CRP a line");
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
        if memchr::memchr(0, &self.buffer[kept..kept + more]).is_some() {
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
                    Invalid,
                    "line {number} has {HOLE_BYTES} NULs in a row, so part of the file is lost or it is not text; copy it again"
                );
            }
        }
        self.unread.end = end;
        Ok(())
    }
}
