//! What a job works on: files, CRPs that are in memory, or a pair of arrays.

use std::path::PathBuf;

use pufkit::{Grouping, Input, ReadOptions, Source, io::Values};
use pyo3::prelude::*;

use crate::{
    arrays::Written,
    crps::Crps,
    error::{Result, refusal},
    keywords::Keywords,
};

/// Reading or measuring this many bytes, of files or of packed CRPs, takes some hundredths of a second at most.
const BRIEF_BYTES: u64 = 1 << 20;

#[derive(FromPyObject)]
pub enum Given<'py> {
    Memory(Bound<'py, Crps>),
    File(PathBuf),
}

pub struct Inputs {
    pub all: Vec<Input>,
    /// Whether they are so small that a pass over them need not be interrupted.
    pub are_small: bool,
    /// How the first of them was written, if it is in memory.
    written: Option<Written>,
}

impl Inputs {
    /// `layout` is for the files.
    pub fn new(given: &[Given<'_>], layout: &ReadOptions) -> Result<Self> {
        let mut inputs = Self { all: Vec::new(), are_small: false, written: None };
        let mut bytes = 0u64;
        for one in given {
            match one {
                Given::Memory(crps) => {
                    let crps = crps.get();
                    bytes = bytes.saturating_add(crps.packed_bytes());
                    inputs.written.get_or_insert(crps.written);
                    inputs.all.push((&crps.source).into());
                }
                Given::File(path) => {
                    let file = path.metadata().ok().filter(|file| file.is_file() && layout.other_half.is_none());
                    bytes = bytes.saturating_add(file.map_or(u64::MAX, |file| file.len()));
                    inputs.all.push(Input::file(path, layout));
                }
            }
        }
        let has_files = given.iter().any(|one| matches!(one, Given::File(_)));
        if !has_files && *layout != ReadOptions::default() {
            return Err(refusal("these CRPs are read already; pass their layout where you read or make them"));
        }
        Ok(Self { are_small: bytes <= BRIEF_BYTES, ..inputs })
    }

    /// The only one.
    pub fn single(mut self) -> Result<Input> {
        let count = self.all.len();
        self.all.pop().filter(|_| count == 1).ok_or_else(|| refusal(format!("expected one input, not {count}")))
    }
}

/// One device under one condition, out of whatever the inputs hold.
pub struct Part {
    grouping: Grouping,
    device: Option<String>,
    condition: Option<String>,
}

impl Part {
    pub fn new(keywords: &mut Keywords<'_>) -> Result<Self> {
        let condition = keywords.parse("condition")?.or(keywords.parse("reference_condition")?);
        Ok(Self { grouping: keywords.grouping()?, device: keywords.parse("device")?, condition })
    }

    pub fn read(&self, inputs: Inputs) -> Result<Crps> {
        let campaign = pufkit::open(inputs.all, &self.grouping)?;
        let source = pufkit::read_device(&campaign, self.device.as_deref(), self.condition.as_deref())?;
        let written = inputs.written.unwrap_or_else(|| written_in_file(&source));
        Ok(Crps { source, written })
    }
}

pub fn written_in_file(source: &Source) -> Written {
    match &source.layout {
        Some(layout) => Written {
            challenges: layout.challenge_values,
            responses: layout.responses.as_deref().unwrap_or(layout).response_values,
        },
        None => Written::both(Values::ZeroOne),
    }
}
