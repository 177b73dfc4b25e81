//! Opening a packed file without copying its challenges.
#![allow(unsafe_code, reason = "a memory map is sound only while the file stays as it is")]

use std::{fs::File, io::BufReader, ops::Range, path::Path};

use memmap2::Mmap;
use puf_core::{Challenges, CrpSet};

use super::{Index, chunk::Columns};
use crate::{
    Problem, Result,
    error::{on_file, refuse},
};

struct MappedWords {
    map: Mmap,
    /// A map starts on a page and each part of the file is a whole number of words, so these bytes are aligned.
    bytes: Range<usize>,
}

impl AsRef<[u64]> for MappedWords {
    fn as_ref(&self) -> &[u64] {
        bytemuck::cast_slice(&self.map[self.bytes.clone()])
    }
}

/// Opens a packed file with its challenges left on the disk, where the system can page them in and out, and several
/// processes can share them. The checksums are verified and the responses are copied.
///
/// The file must have one chunk, as every file from [`write_crps`](crate::write_crps) has.
///
/// # Errors
///
/// If the file is not a whole, sound `.crp` file.
///
/// # Safety
///
/// Nothing may shorten the file or change it in place while the challenges, or any clone or slice of them, are alive.
/// This crate's writers do neither to a whole chunk.
pub unsafe fn map_crps(path: impl AsRef<Path>) -> Result<CrpSet> {
    on_file(path.as_ref(), || {
        let file = File::open(&path)?;
        let mut source = BufReader::new(&file);
        let index = Index::scan(&mut source)?;
        let chunk = match &index.chunks[..] {
            _ if index.torn_bytes > 0 => return Err(Problem::Torn { whole_rows: index.rows() }),
            [] => refuse!(Invalid, "the file holds no CRPs"),
            [chunk] => chunk,
            many => refuse!(Unsuitable, "{} chunks cannot be mapped as one; join them with `puf convert`", many.len()),
        };
        let (start, words) = (chunk.body.start as usize, chunk.rows * index.header.challenge_words());
        let mut columns = Columns::new(&index.header);
        columns.read(&mut source, chunk, |body| body.skip(words))?;
        // SAFETY: the caller keeps the file as it is.
        let mapped = MappedWords { map: unsafe { Mmap::map(&file)? }, bytes: start..start + 8 * words };
        Ok(CrpSet::new(Challenges::from_words(index.header.challenge_bits, mapped)?, columns.finish()?)?)
    })
}
