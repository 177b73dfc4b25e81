//! The packed `.crp` format: a header, then any number of checksummed chunks. `docs/files.md` gives the bytes.

mod append;
mod chunk;
mod header;
mod map;

use std::{
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom, Write},
    path::Path,
};

pub use append::Appender;
pub use header::Header;
pub(crate) use header::MAGIC;
pub use map::map_crps;
use puf_core::{Challenges, CrpSet, memory};

use crate::{
    Format, Layout, Metadata, Problem, ReadOptions, Result, job::Contents, metadata::origin_begins, write::refuse_reals,
};
use chunk::{Chunk, Columns};

/// Writes a set as one chunk, so that the file can be mapped.
pub(crate) fn write(out: &mut impl Write, set: &CrpSet, metadata: &Metadata) -> Result<(), Problem> {
    refuse_reals(set)?;
    out.write_all(&Header { metadata: metadata.clone(), ..Header::of(set) }.to_bytes()?)?;
    Ok(chunk::write(out, set)?)
}

/// Whether the file at `path` is a simulation as [`write`] left it. The format's own checksums serve as its seal.
pub(crate) fn is_whole_simulation(path: &Path) -> bool {
    let is_whole = || -> Result<bool, Problem> {
        let mut source = BufReader::new(File::open(path)?);
        let index = Index::scan(&mut source)?;
        let has_grown = index.chunks.len() != 1 || index.torn_bytes > 0;
        Ok(origin_begins(&index.header.metadata, "simulated") && !has_grown && index.verify(&mut source).is_ok())
    };
    // Opening a pipe would wait for a writer.
    path.is_file() && is_whole().unwrap_or(false)
}

pub(crate) fn read(source: impl Read + Seek, options: &ReadOptions) -> Result<Contents, Problem> {
    let mut source = BufReader::new(source);
    let index = Index::scan(&mut source)?;
    let mut layout = Layout::new(Format::Packed);
    layout.parts.push(format!("chunks: {}", index.chunks.len()));
    if index.torn_bytes > 0 {
        if !options.recover || index.rows() == 0 {
            return Err(Problem::Torn { whole_rows: index.rows() });
        }
        layout.skipped.push(format!("a torn last chunk of {} bytes", index.torn_bytes));
    }

    let header = &index.header;
    let mut words = memory::try_zeros(index.rows() * header.challenge_words())?;
    let mut columns = Columns::new(header);
    let mut rest = &mut words[..];
    for chunk in &index.chunks {
        let (challenges, later) = rest.split_at_mut(chunk.rows * header.challenge_words());
        columns.read(&mut source, chunk, |body| body.fill(challenges))?;
        rest = later;
    }
    let (challenges, responses) = (Challenges::from_words(header.challenge_bits, words)?, columns.finish()?);
    Ok(Contents {
        is_literal: true,
        challenges: Some(challenges),
        responses: Some(responses),
        layout,
        metadata: index.header.metadata,
        labels: Vec::new(),
    })
}

/// Where a file's chunks are. Each lies wholly within the file, so its size is safe to allocate.
struct Index {
    header: Header,
    chunks: Vec<Chunk>,
    /// The end of the last whole chunk.
    end: u64,
    torn_bytes: u64,
}

impl Index {
    fn scan(source: &mut (impl Read + Seek)) -> Result<Self, Problem> {
        let file_bytes = source.seek(SeekFrom::End(0))?;
        let data_bytes = chunk::end_of_data(source, file_bytes)?;
        source.rewind()?;
        let header = Header::read(source)?;
        let (mut chunks, mut end) = (Vec::new(), source.stream_position()?);
        while let Some(chunk) = Chunk::next(source, &header, end..data_bytes)? {
            source.seek_relative((chunk.body.end - chunk.body.start) as i64)?;
            end = chunk.body.end;
            chunks.push(chunk);
        }
        Ok(Self { header, chunks, end, torn_bytes: file_bytes.saturating_sub(end) })
    }

    /// Checks each chunk against its checksum.
    fn verify(&self, source: &mut (impl Read + Seek)) -> Result<(), Problem> {
        let words = self.header.challenge_words();
        let verify =
            |chunk: &Chunk| Columns::new(&self.header).read(source, chunk, |body| body.skip(chunk.rows * words));
        self.chunks.iter().try_for_each(verify)
    }

    fn rows(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.rows).sum()
    }
}
