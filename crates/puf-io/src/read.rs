//! Opening a CRP file of any kind.

use std::{
    fs::File,
    io::{Read, Seek},
    path::Path,
};

use puf_core::{Challenges, CrpSet, Responses};

use crate::{
    Layout, Metadata, Problem, ReadOptions, Result,
    error::{on_file, refuse},
    layout::Want,
    numpy, packed, text,
};

/// A CRP file's content, and how it was read.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CrpFile {
    /// The CRPs, in the file's order. [`CrpSet::merge_repeats`] turns repeated challenges into repeats.
    pub set: CrpSet,
    /// How the file was read.
    pub layout: Layout,
    /// The facts stored with the CRPs.
    pub metadata: Metadata,
}

/// What each format's reader returns.
pub(crate) struct Contents {
    pub challenges: Challenges,
    pub responses: Option<Responses>,
    pub layout: Layout,
    pub metadata: Metadata,
}

/// Reads the CRPs of a file in any known format.
pub fn read_crps(path: impl AsRef<Path>) -> Result<CrpSet> {
    Ok(read(path, &ReadOptions::default())?.set)
}

/// Reads a CRP file with options, and tells how it was read.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<CrpFile> {
    on_file(path.as_ref(), || read_from(File::open(&path)?, options))
}

/// Like [`read`], from the start of any source. Text needs no seeking, so it may come from a pipe.
pub fn read_from(source: impl Read + Seek, options: &ReadOptions) -> Result<CrpFile, Problem> {
    let Contents { challenges, responses, layout, metadata } = contents(source, options, Want::Crps)?;
    let Some(responses) = responses else {
        refuse!(Invalid, "there are challenges of {} bits but no responses", challenges.bits());
    };
    Ok(CrpFile { set: CrpSet::new(challenges, responses)?, layout, metadata })
}

/// Reads the challenges of a CRP file, or a file of challenges alone.
///
/// A table of bits with no header is taken for challenges alone if its width is a multiple of 8, and otherwise to end
/// in a response. Prefer [`read_challenges_expecting`], which needs no such rule.
pub fn read_challenges(path: impl AsRef<Path>) -> Result<Challenges> {
    challenges(path.as_ref(), None)
}

/// Like [`read_challenges`], for a model that takes challenges of `bits` bits.
///
/// A table with no header may have `bits` columns, or one more for the response. Any other length is refused.
pub fn read_challenges_expecting(path: impl AsRef<Path>, bits: usize) -> Result<Challenges> {
    challenges(path.as_ref(), Some(bits))
}

fn challenges(path: &Path, expected_bits: Option<usize>) -> Result<Challenges> {
    on_file(path, || {
        let want = Want::Challenges { expected_bits };
        let challenges = contents(File::open(path)?, &ReadOptions::default(), want)?.challenges;
        match expected_bits {
            Some(expected) if expected != challenges.bits() => {
                Err(puf_core::Error::Stages { expected, found: challenges.bits() }.into())
            }
            _ => Ok(challenges),
        }
    })
}

fn contents(mut source: impl Read + Seek, options: &ReadOptions, want: Want) -> Result<Contents, Problem> {
    let mut start = Vec::new();
    source.by_ref().take(8).read_to_end(&mut start)?;
    let contents = match &start[..] {
        start if start == packed::MAGIC => packed::read(source, options)?,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => numpy::read(source)?,
        [0x1f, 0x8b, ..] => refuse!(Invalid, "this is a gzip file; unpack it first"),
        [0x93, b'N', b'U', b'M', ..] | b"MATLAB 5" | b"MATLAB 7" => {
            refuse!(Invalid, ".npy and .mat files are not read; save `challenges` and `responses` in one .npz")
        }
        start => text::read(start.chain(source), options, want)?,
    };
    let bits = contents.challenges.bits();
    match options.stages {
        _ if contents.challenges.is_empty() => refuse!(Invalid, "the file holds no CRPs"),
        Some(stages) if stages != bits => refuse!(Invalid, "the challenges have {bits} bits, but --stages is {stages}"),
        _ => Ok(contents),
    }
}
