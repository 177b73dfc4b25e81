//! A capture, with what is known of where it is from.

use std::path::Path;

use puf_core::{Challenges, Responses};
use puf_io::{Layout, Metadata, ReadOptions, ResponseFile};
use puf_metrics::Suspect;

use crate::Capture;

/// One device's capture.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// What reports call it: its file, or the name of its device.
    pub name: String,
    /// The challenge of each row, if known. Without them there are metrics but no attack.
    pub challenges: Option<Challenges>,
    /// The responses.
    pub responses: Responses,
    /// How its first file was read, with what all of them skipped, if it came from any.
    pub layout: Option<Layout>,
    /// Facts about it. An `origin` that begins with `simulated` or `emulated` labels it as simulated.
    pub metadata: Metadata,
}

impl Source {
    /// A capture that is in memory.
    pub fn new(name: impl Into<String>, capture: impl Into<Capture>) -> Self {
        let Capture { challenges, responses } = capture.into();
        Self { name: name.into(), challenges, responses, layout: None, metadata: Metadata::new() }
    }

    /// Reads a file of CRPs, or of responses alone.
    ///
    /// # Errors
    /// If it cannot be read.
    pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> puf_io::Result<Self> {
        let ResponseFile { challenges, responses, layout, metadata, .. } = puf_io::read_responses(&path, options)?;
        Ok(Self { name: path.as_ref().display().to_string(), challenges, responses, layout: Some(layout), metadata })
    }

    /// What is suspect about the file itself.
    pub fn file_suspects(&self) -> Vec<Suspect> {
        self.layout.as_ref().map(suspects_of).unwrap_or_default()
    }

    /// Labels the capture as simulated.
    #[must_use]
    pub fn simulated(mut self) -> Self {
        if !puf_io::is_simulated(&self.metadata) {
            self.metadata.insert("origin".into(), "simulated".into());
        }
        self
    }
}

/// What is suspect about a file itself, which only its reader can tell.
pub(crate) fn suspects_of(layout: &Layout) -> Vec<Suspect> {
    let skewed = (layout.skewing_rows > 0).then_some(Suspect::SkewedByRecovery { rows: layout.skewing_rows });
    layout.cut_line.map(|line| Suspect::CutLastLine { line }).into_iter().chain(skewed).collect()
}
