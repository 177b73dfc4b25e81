//! Protocols without frames, where only the order of the bytes says which challenge a response belongs to.
//!
//! One challenge is out at a time, so a lost byte always ends in a timeout. A surplus byte does not, so responses are
//! held back in blocks, and a block is kept only if host and board prove to be in step after it.

mod da;
mod raw;

use std::time::{Duration, Instant};

pub(crate) use da::Da;
use puf_core::{Challenges, Responses};
use puf_io::Header;
pub use raw::{ByteOrder, RawFormat};

use crate::{Batch, Board, Result, Traffic, bits::Columns, port::Port};

/// The exchanges of one unframed protocol.
pub(crate) trait Dialect {
    /// The most responses in a block.
    const BLOCK_ROWS: usize;

    fn header(&self) -> Header;

    /// The response, lowest bit first, or `None` if anything was amiss.
    fn ask(&self, line: &mut Line, challenge: &[u64]) -> Option<Vec<u8>>;

    /// Whether the board is waiting for the start of an exchange, with nothing left to say.
    fn in_step(&self, line: &mut Line) -> bool;

    /// Bytes that bring a board nearer to the end of an exchange, where it says something.
    fn filler(&self) -> &'static [u8];
}

/// A port on which silence has a meaning.
pub(crate) struct Line {
    port: Port,
    /// How long a silence must last to show that no reply is on its way. It follows the board's slowest replies.
    quiet: Duration,
}

impl Line {
    /// Sends `request` and reads a reply of `count` bytes.
    fn exchange(&mut self, request: &[u8], count: usize) -> Option<Vec<u8>> {
        let (began, timeout) = (Instant::now(), self.port.link.timeout);
        self.port.send(request);
        // There is room for one byte more, to catch a surplus that comes with the reply.
        let (mut reply, mut filled) = (vec![0; count + 1], 0);
        while filled < count {
            filled += Some(self.port.receive(&mut reply[filled..], timeout)).filter(|&more| more > 0)?;
        }
        self.quiet = (4 * began.elapsed()).clamp(self.quiet, timeout);
        reply.pop();
        (filled == count).then_some(reply)
    }

    /// Sends `bytes`, and tells whether the board then says anything.
    fn provokes(&mut self, bytes: &[u8]) -> bool {
        self.port.send(bytes);
        self.port.receive(&mut [0; 256], self.quiet) > 0
    }
}

pub(crate) struct Lockstep<D> {
    dialect: D,
    line: Line,
    header: Header,
    block_rows: usize,
}

impl<D: Dialect> Lockstep<D> {
    pub fn connect(dialect: D, port: Port) -> Result<Self> {
        let line = Line { quiet: port.link.timeout / 10, port };
        let mut board = Self { header: dialect.header(), dialect, line, block_rows: D::BLOCK_ROWS };
        if board.get_in_step(Instant::now()) { Ok(board) } else { Err(board.line.port.no_contact()) }
    }

    /// Gives up at once on a port that has gone away: nothing would tell whether the same board came back.
    fn get_in_step(&mut self, since: Instant) -> bool {
        let (dialect, line) = (&self.dialect, &mut self.line);
        let hopeful = |Line { port, .. }: &Line| {
            let limit = if port.traffic.bytes_received == 0 { 4 * port.link.timeout } else { port.link.patience };
            port.is_open() && since.elapsed() < limit
        };
        while hopeful(line) {
            // Twice, since a late reply can pass for the answer to the first check.
            if dialect.in_step(line) && dialect.in_step(line) {
                return true;
            }
            while hopeful(line) && line.provokes(&[]) {}
            while hopeful(line) && !line.provokes(dialect.filler()) {}
            while hopeful(line) && line.provokes(&[]) {}
        }
        false
    }

    fn read_block(&mut self, challenges: &Challenges) -> Option<Vec<Vec<u8>>> {
        self.line.quiet = (self.line.quiet / 2).max(self.line.port.link.timeout / 10);
        let responses = challenges.rows().map(|row| self.dialect.ask(&mut self.line, row)).collect::<Option<_>>()?;
        self.dialect.in_step(&mut self.line).then_some(responses)
    }
}

impl<D: Dialect> Board for Lockstep<D> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn read(&mut self, batch: &Batch) -> Result<Responses> {
        batch.check(&self.header)?;
        let challenges = batch.challenges();
        let mut columns = Columns::new(self.header.response_bits, challenges.len());
        let (mut row, mut progress) = (0, Instant::now());
        while row < challenges.len() {
            if let Some(responses) = self.read_block(&challenges.slice(row..row + self.block_rows)) {
                for response in responses {
                    columns.fill(row..row + 1, &response);
                    row += 1;
                }
                (self.block_rows, progress) = ((2 * self.block_rows).min(D::BLOCK_ROWS), Instant::now());
                continue;
            }
            // A long block can take longer than the patience. Time counts only once blocks cannot shrink any more.
            if self.block_rows > 1 {
                progress = Instant::now();
            }
            self.block_rows = self.block_rows.div_ceil(4);
            self.line.port.traffic.retries += 1;
            if !self.get_in_step(progress) {
                return Err(self.line.port.lost());
            }
        }
        Ok(columns.finish(self.header.final_bit)?)
    }

    fn batch_rows(&self) -> usize {
        D::BLOCK_ROWS
    }

    fn traffic(&self) -> Traffic {
        self.line.port.traffic
    }
}
