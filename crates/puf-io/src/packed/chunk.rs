//! One chunk of a packed file: a head that gives its size, and a body. Each has its own checksum, so that a damaged
//! size is never taken for a torn end.

use std::{
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use crc32fast::Hasher;
use puf_core::{Bits, Counts, CrpSet, Responses};

use super::Header;
use crate::{Problem, Result, Values, error::refuse};

const HEAD_BYTES: u64 = 24;
/// Long arrays move in pieces that are still in the cache when they are checksummed.
const PIECE_BYTES: usize = 1 << 18;

pub(super) struct Chunk {
    pub rows: usize,
    counted: bool,
    /// The body's place in the file, with its checksum.
    pub body: Range<u64>,
}

fn head(rows: u64, counted: u64) -> [u64; 3] {
    [rows, counted, crc32fast::hash(cast_slice(&[rows, counted])).into()]
}

impl Chunk {
    /// Reads the head at the start of `rest`, the part of the file that is still unread. Gives `None` at the end
    /// of the file and for a torn chunk.
    pub fn next(source: &mut impl Read, header: &Header, rest: Range<u64>) -> Result<Option<Self>, Problem> {
        let start = rest.start + HEAD_BYTES;
        if start > rest.end {
            return Ok(None);
        }
        let mut found = [0u64; 3];
        source.read_exact(cast_slice_mut(&mut found))?;
        let [rows, counted, _] = found;
        if found != head(rows, counted) || counted > 1 || rows == 0 {
            refuse!(Invalid, "the chunk at byte {} has a damaged head; copy the file again", rest.start);
        }
        let (n, width) = (u128::from(rows), header.response_bits as u128);
        let counts = u128::from(counted) * (width + 1) * n.div_ceil(2);
        let words = n * header.challenge_words() as u128 + width * n.div_ceil(64) + counts + 1;
        Ok(match u64::try_from(u128::from(start) + 8 * words) {
            Ok(end) if end <= rest.end => Some(Self { rows: rows as usize, counted: counted == 1, body: start..end }),
            _ => None,
        })
    }
}

/// Where a file's data ends. After a power cut, a file may have its new length and zeros in place of its last writes.
/// A whole chunk ends in a checksum word that is not zero, so no more than seven zero bytes at the end can belong to it.
pub(super) fn end_of_data(source: &mut (impl Read + Seek), file_bytes: u64) -> io::Result<u64> {
    let (mut block, mut end) = ([0; 1 << 12], file_bytes);
    while end > 0 {
        let start = end.saturating_sub(block.len() as u64);
        let block = &mut block[..(end - start) as usize];
        source.seek(SeekFrom::Start(start))?;
        source.read_exact(block)?;
        if let Some(last) = block.iter().rposition(|&byte| byte != 0) {
            return Ok(file_bytes.min(start + last as u64 + 8));
        }
        end = start;
    }
    Ok(0)
}

/// Writes a set that is not empty.
pub(super) fn write(out: &mut impl Write, set: &CrpSet) -> io::Result<()> {
    let counts = set.responses().counts();
    out.write_all(cast_slice(&head(set.len() as u64, counts.is_some().into())))?;
    let mut arrays: Vec<&[u8]> = vec![cast_slice(set.challenges().words())];
    arrays
        .extend(set.responses().bits().map_err(io::Error::other)?.iter().map(|votes| cast_slice(votes.as_raw_slice())));
    for column in counts.into_iter().flat_map(|counts| [&counts.trials].into_iter().chain(&counts.ones)) {
        arrays.extend([cast_slice(column), &[0u8; 4][..set.len() % 2 * 4]]);
    }
    let mut hasher = Hasher::new();
    for piece in arrays.iter().flat_map(|array| array.chunks(PIECE_BYTES)) {
        hasher.update(piece);
        out.write_all(piece)?;
    }
    out.write_all(&u64::from(hasher.finalize()).to_le_bytes())
}

/// A chunk's body, checksummed as it is read.
pub(super) struct Body<'a, R> {
    source: &'a mut R,
    hasher: Hasher,
}

impl<R: Read> Body<'_, R> {
    pub fn fill<T: Pod>(&mut self, values: &mut [T]) -> io::Result<()> {
        for piece in cast_slice_mut(values).chunks_mut(PIECE_BYTES) {
            self.source.read_exact(piece)?;
            self.hasher.update(piece);
        }
        Ok(())
    }

    /// Checksums `words` words without keeping them.
    pub fn skip(&mut self, words: usize) -> io::Result<()> {
        let mut piece = vec![0u64; words.min(PIECE_BYTES / 8)];
        let most = piece.len();
        (0..words).step_by(most).try_for_each(|done| self.fill(&mut piece[..most.min(words - done)]))
    }

    fn extend_counts(&mut self, counts: &mut Vec<u32>, rows: usize) -> io::Result<()> {
        let start = counts.len();
        counts.resize(start + rows, 0);
        self.fill(&mut counts[start..])?;
        self.fill(&mut [0u32][..rows % 2])
    }
}

/// The responses of the chunks read so far.
pub(super) struct Columns {
    votes: Vec<Bits>,
    /// Covers the rows up to the last chunk that had counts.
    counts: Counts,
    final_bit: Option<usize>,
}

impl Columns {
    pub fn new(header: &Header) -> Self {
        let counts = Counts { trials: Vec::new(), ones: vec![Vec::new(); header.response_bits] };
        Self { votes: vec![Bits::new(); header.response_bits], counts, final_bit: header.final_bit }
    }

    /// Adds a chunk's responses, after `challenges` has consumed its challenges.
    pub fn read<R: Read + Seek>(
        &mut self,
        source: &mut R,
        chunk: &Chunk,
        challenges: impl FnOnce(&mut Body<R>) -> io::Result<()>,
    ) -> Result<(), Problem> {
        source.seek(SeekFrom::Start(chunk.body.start))?;
        let mut body = Body { source, hasher: Hasher::new() };
        challenges(&mut body)?;
        if chunk.counted {
            self.count_single_readings();
        }
        for votes in &mut self.votes {
            let mut words = vec![0; chunk.rows.div_ceil(64)];
            body.fill(&mut words)?;
            let more = Values::ZeroOne.column(words, chunk.rows);
            if votes.is_empty() { *votes = more } else { votes.extend_from_bitslice(&more) }
        }
        if chunk.counted {
            for counts in [&mut self.counts.trials].into_iter().chain(&mut self.counts.ones) {
                body.extend_counts(counts, chunk.rows)?;
            }
        }
        let mut checksum = [0; 8];
        body.source.read_exact(&mut checksum)?;
        if u64::from_le_bytes(checksum) != u64::from(body.hasher.finalize()) {
            let place = chunk.body.start - HEAD_BYTES;
            refuse!(Invalid, "the chunk at byte {place} is damaged: its checksum is wrong; copy the file again");
        }
        Ok(())
    }

    /// Brings the counts up to date with rows that were read once.
    fn count_single_readings(&mut self) {
        let counted = self.counts.trials.len();
        self.counts.trials.resize(self.votes[0].len(), 1);
        for (ones, votes) in self.counts.ones.iter_mut().zip(&self.votes) {
            ones.extend(votes[counted..].iter().by_vals().map(u32::from));
        }
    }

    pub fn finish(mut self) -> puf_core::Result<Responses> {
        let responses = if self.counts.trials.is_empty() {
            Responses::from_columns(self.votes)?
        } else {
            self.count_single_readings();
            Responses::from_counts(self.counts, self.votes)?
        };
        responses.with_final_bit(self.final_bit)
    }
}
