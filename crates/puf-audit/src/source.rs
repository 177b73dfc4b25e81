//! The input of an audit.

use std::path::Path;

use puf_core::{Challenges, CrpSet, Responses};
use puf_io::{Layout, Metadata, ReadOptions, ResponseFile};
use puf_metrics::Suspect;

/// One device's capture.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// What the page calls it.
    pub name: String,
    /// The challenge of each row, if known. Without them there are metrics but no attack.
    pub challenges: Option<Challenges>,
    /// The responses.
    pub responses: Responses,
    /// How its file was read, if it came from one.
    pub layout: Option<Layout>,
    /// Facts about it. An `origin` that begins with `simulated` or `emulated` labels it as simulated.
    pub metadata: Metadata,
}

impl Source {
    /// A capture that is in memory.
    pub fn new(name: impl Into<String>, crps: CrpSet) -> Self {
        let (challenges, responses) = crps.into_parts();
        Self { name: name.into(), challenges: Some(challenges), responses, layout: None, metadata: Metadata::new() }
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
        self.layout.as_ref().map(puf_campaign::suspects_of).unwrap_or_default()
    }

    /// Labels the capture as simulated.
    #[must_use]
    pub fn simulated(mut self) -> Self {
        if !self.is_simulated() {
            self.metadata.insert("origin".into(), "simulated".into());
        }
        self
    }

    pub(crate) fn is_simulated(&self) -> bool {
        puf_io::is_simulated(&self.metadata)
    }

    /// Each response bit as a device of its own.
    pub(crate) fn columns(&self) -> puf_attacks::Result<Vec<Self>> {
        if self.responses.width() == 1 {
            return Err(puf_metrics::Error::OneColumn.into());
        }
        let column = |bit| {
            Ok(Self {
                name: format!("{}, column {bit}", self.name),
                challenges: self.challenges.clone(),
                responses: self.responses.bit(bit)?,
                layout: self.layout.clone(),
                metadata: self.metadata.clone(),
            })
        };
        (0..self.responses.width()).map(column).collect()
    }
}
