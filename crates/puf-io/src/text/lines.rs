//! The lines of a stream that hold something, ended by LF, CRLF or CR.

use std::{io::Read, ops::Range};

use super::fields::is_blank;
use crate::{Problem, Result, error::refuse};

const MAX_LINE_BYTES: usize = 1 << 18;

/// A line, with its number from 1.
pub(super) type Line = (u64, Vec<u8>);

/// Whether what follows a `#` makes it a spreadsheet's error value, which starts a damaged row and not a comment.
fn is_error_cell(rest: &[u8]) -> bool {
    ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"].iter().any(|error| rest.starts_with(error.as_bytes()))
}

pub(super) struct Lines<R> {
    source: R,
    buffer: Vec<u8>,
    unread: Range<usize>,
    after_cr: bool,
    number: u64,
    started: bool,
    /// The lines so far that start with `#`.
    pub comments: u64,
    /// The last comment before anything else, without its `#`. NumPy writes a header so.
    pub opening_comment: Option<Line>,
}

impl<R: Read> Lines<R> {
    pub fn new(source: R) -> Self {
        let buffer = vec![0; MAX_LINE_BYTES];
        Self {
            source,
            buffer,
            unread: 0..0,
            after_cr: false,
            number: 0,
            started: false,
            comments: 0,
            opening_comment: None,
        }
    }

    /// The next line that is neither blank nor a comment, trimmed.
    pub fn next(&mut self) -> Result<Option<(u64, &[u8])>, Problem> {
        while let Some(range) = self.next_range()? {
            self.number += 1;
            let line = self.buffer[range.clone()].trim_ascii();
            if let Some(comment) = line.strip_prefix(b"#").filter(|rest| !is_error_cell(rest)) {
                self.comments += 1;
                if !self.started {
                    self.opening_comment = Some((self.number, comment.to_vec()));
                }
            } else if !is_blank(line) {
                self.started = true;
                return Ok(Some((self.number, self.buffer[range].trim_ascii())));
            }
        }
        Ok(None)
    }

    fn next_range(&mut self) -> Result<Option<Range<usize>>, Problem> {
        loop {
            if self.after_cr && !self.unread.is_empty() {
                self.unread.start += usize::from(self.buffer[self.unread.start] == b'\n');
                self.after_cr = false;
            }
            let start = self.unread.start;
            if let Some(length) = memchr::memchr2(b'\n', b'\r', &self.buffer[self.unread.clone()]) {
                self.after_cr = self.buffer[start + length] == b'\r';
                self.unread.start += length + 1;
                return Ok(Some(start..start + length));
            }
            let kept = self.unread.len();
            if kept == MAX_LINE_BYTES {
                let (number, limit) = (self.number + 1, MAX_LINE_BYTES >> 10);
                refuse!(Invalid, "line {number} is longer than {limit} KiB; a text file needs one CRP a line");
            }
            self.buffer.copy_within(self.unread.clone(), 0);
            let more = self.source.read(&mut self.buffer[kept..])?;
            if more == 0 {
                self.unread = 0..0;
                return Ok((kept > 0).then_some(0..kept));
            }
            self.unread = 0..kept + more;
        }
    }
}
