//! What a job works on: a file, or a capture that is in memory.

use std::path::{Path, PathBuf};

use puf_core::{Challenges, CrpSet};
use puf_io::{Layout, OtherHalf, ReadOptions};

use crate::{Error, Result, Source, error::within};

/// One device's capture, or a folder of them. A path, a [`Source`] and a [`CrpSet`] each convert to one, so every job takes any of them.
/// A job reads a file only when its turn comes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Input {
    /// A file, and how to read it.
    File(PathBuf, Box<ReadOptions>),
    /// A capture that is in memory.
    Memory(Box<Source>),
}

/// Reads a file of CRPs, or of responses alone. Whatever `options` leave open is inferred.
///
/// # Errors
/// If the file cannot be read, is damaged or is ambiguous.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Source> {
    Ok(Source::read(path, options)?)
}

/// Like [`read`], for a file that must have challenges.
///
/// # Errors
/// As for [`read`], and if it has none.
pub fn read_crps(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Source> {
    let file = puf_io::read(&path, options)?;
    let mut source = Source::new(path.as_ref().display().to_string(), file.set);
    source.layout = Some(file.layout);
    source.metadata = file.metadata;
    Ok(source)
}

/// Reads the challenges of `bits` bits from a file of CRPs or of challenges alone, and tells how it was read.
///
/// # Errors
/// As for [`read`], and if they have another length.
pub fn read_challenges(path: impl AsRef<Path>, bits: usize, options: &ReadOptions) -> Result<(Challenges, Layout)> {
    Ok(puf_io::read_challenges(path, Some(bits), options)?)
}

impl Input {
    /// A file that is read with these options.
    pub fn file(path: impl Into<PathBuf>, options: &ReadOptions) -> Self {
        Self::File(path.into(), Box::new(options.clone()))
    }

    /// The files that it is read from, which no output may replace.
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::File(path, options) => match &options.other_half {
                Some(OtherHalf::Responses(other) | OtherHalf::Challenges(other)) => vec![path, other],
                _ => vec![path],
            },
            Self::Memory(source) if source.layout.is_some() => vec![Path::new(&source.name)],
            Self::Memory(_) => Vec::new(),
        }
    }

    pub(crate) fn load(self) -> Result<Source> {
        match self {
            Self::File(ref path, _) if path.is_dir() => {
                crate::read_device(&crate::open([self], &Default::default())?, None, None)
            }
            Self::File(path, options) => read(path, &options),
            Self::Memory(source) => Ok(*source),
        }
    }

    pub(crate) fn load_crps(self) -> Result<Crps> {
        let source = match self {
            Self::File(path, options) if !path.is_dir() => read_crps(path, &options)?,
            other => other.load()?,
        };
        let suspects = source.file_suspects();
        let Source { name, challenges, responses, layout, metadata, .. } = source;
        let set = within(&name, || Ok(CrpSet::new(challenges.ok_or(Error::NoChallenges)?, responses)?))?;
        Ok(Crps { name, set, skipped: layout.map(|layout| layout.skipped).unwrap_or_default(), suspects, metadata })
    }
}

/// A capture whose challenges are known.
pub(crate) struct Crps {
    pub name: String,
    pub set: CrpSet,
    /// The parts of its file that were passed over.
    pub skipped: Vec<String>,
    /// What is suspect about its file.
    pub suspects: Vec<puf_metrics::Suspect>,
    pub metadata: puf_io::Metadata,
}

impl From<&Path> for Input {
    fn from(path: &Path) -> Self {
        Self::file(path, &ReadOptions::default())
    }
}

impl From<&PathBuf> for Input {
    fn from(path: &PathBuf) -> Self {
        path.as_path().into()
    }
}

impl From<&str> for Input {
    fn from(path: &str) -> Self {
        Path::new(path).into()
    }
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        Self::Memory(Box::new(source))
    }
}

/// The challenges are shared, and the responses are copied.
impl From<&Source> for Input {
    fn from(source: &Source) -> Self {
        source.clone().into()
    }
}

impl From<CrpSet> for Input {
    fn from(crps: CrpSet) -> Self {
        Source::new("CRPs", crps).into()
    }
}
