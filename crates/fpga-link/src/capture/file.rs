//! The file of a capture. It may be resumed or extended, and is replaced only by force.

use std::{
    fs,
    path::{Path, PathBuf},
};

use puf_core::CrpSet;
use puf_io::{Appender, Format, Header, Problem, ReadOptions};
use puf_save::{Guard, Reason};

use super::{Capture, readings::check_same_device};
use crate::{Board, Error, Result};

pub(super) struct Destination<'a> {
    path: &'a Path,
    /// The packed file that collects the CRPs, where `path` has a format that cannot grow.
    journal: Option<PathBuf>,
    header: &'a Header,
    guard: &'a Guard,
}

impl<'a> Destination<'a> {
    pub fn new(path: &'a Path, header: &'a Header, guard: &'a Guard) -> Result<Self> {
        let journal = journal_for(path, header)?;
        for path in journal.as_deref().into_iter().chain([path]) {
            guard.check([&puf_io::crps_target(path, &header.metadata)?.measured()])?;
        }
        Ok(Self { path, journal, header, guard })
    }

    /// The CRPs that an earlier run of this capture left in a file that cannot grow.
    pub fn finished(&self, capture: &Capture, board: &mut dyn Board) -> Result<Option<CrpSet>> {
        if self.journal.is_none() || self.path.metadata().map_or(true, |file| file.len() == 0) {
            return Ok(None);
        }
        let mut recognise = || {
            let set = self.stored(capture)?.ok_or_else(|| puf_save::Error::new(self.path, Reason::Unsealed))?;
            check_same_device(board, &set, self.path)?;
            if set.len() < capture.crps {
                self.check_unedited(&set)?;
            }
            Ok(set)
        };
        match recognise() {
            Err(error) if self.guard.is_forcing() && is_about_other_content(&error) => Ok(None),
            result => result.map(Some),
        }
    }

    /// The file's CRPs, if they were read with the settings of `capture`.
    fn stored(&self, capture: &Capture) -> Result<Option<CrpSet>> {
        let Ok(file) = puf_io::read(self.path, &ReadOptions::default()) else { return Ok(None) };
        let found = Header { metadata: file.metadata, ..Header::of(&file.set) };
        if found == *self.header {
            return Ok(Some(file.set));
        }
        // Text names no board or design, so it can pass for this capture only where nothing has to be added to it.
        let rows_each = if capture.majority { 1 } else { capture.repeats as usize };
        let has_shape = Header { metadata: self.header.metadata.clone(), ..found } == *self.header;
        if Format::from_path(self.path)? == Format::Npz || !has_shape || file.set.len() != capture.crps * rows_each {
            return Ok(None);
        }
        let first_readings = file.set.select((0..file.set.len()).step_by(rows_each))?;
        let asked = capture.batch(0..capture.crps, self.header.challenge_bits)?;
        Ok((first_readings.challenges() == asked.challenges()).then_some(first_readings))
    }

    /// Refuses a file that holds more than `set`, such as an array that the user has added. A guard lets a measured
    /// file be written again only with the bytes that it has.
    fn check_unedited(&self, set: &CrpSet) -> Result<()> {
        self.save(&Guard::default(), set)
    }

    fn save(&self, guard: &Guard, set: &CrpSet) -> Result<()> {
        guard.save_with(|batch| puf_io::add_crps(batch, self.path, set, &self.header.metadata))?;
        Ok(())
    }

    /// Opens the file that grows, with all that earlier runs have read from this board.
    pub fn open(&self, board: &mut dyn Board, finished: Option<&CrpSet>) -> Result<Appender> {
        let growing = self.journal.as_deref().unwrap_or(self.path);
        let mut recognise = || {
            // The lock is let go for the reading, which Windows would forbid.
            if Appender::open(growing, self.header.clone())?.rows() == 0 {
                return Ok(());
            }
            check_same_device(board, &puf_io::read_crps(growing)?, growing)
        };
        match recognise() {
            Err(error) if self.guard.is_forcing() && is_about_other_content(&error) => empty(growing)?,
            result => result?,
        }
        let mut file = Appender::open(growing, self.header.clone())?;
        if let Some(set) = finished.filter(|set| set.len() > file.rows()) {
            file.append(&set.select(file.rows()..set.len())?)?;
        }
        Ok(file)
    }

    /// Turns the journal into the file, in place of the `finished` CRPs that it extends.
    pub fn finish(&self, finished: Option<&CrpSet>) -> Result<()> {
        let Some(journal) = &self.journal else { return Ok(()) };
        let save = || {
            let guard = match finished {
                Some(set) => self.check_unedited(set).map(|()| Guard::new(true))?,
                None => self.guard.clone(),
            };
            self.save(&guard, &puf_io::read_crps(journal)?)
        };
        save().map_err(|error| Error::Unsuitable {
            path: journal.clone(),
            cause: format!("the CRPs are kept here, since {error}"),
        })?;
        fs::remove_file(journal).map_err(Error::at(journal))
    }
}

/// Whether an error says that a file holds something else, and not that the board or the system failed.
fn is_about_other_content(error: &Error) -> bool {
    match error {
        Error::Crps(error) => !matches!(error.problem, Problem::Io(_)),
        Error::Save(_) | Error::Unsuitable { .. } => true,
        _ => false,
    }
}

/// Empties a file, unless another capture is adding to it.
fn empty(path: &Path) -> Result<()> {
    let file = fs::File::options().write(true).open(path).map_err(Error::at(path))?;
    let cause = "another process is appending to this file".into();
    file.try_lock().map_err(|_| Error::Unsuitable { path: path.into(), cause })?;
    file.set_len(0).map_err(Error::at(path))
}

fn journal_for(path: &Path, header: &Header) -> Result<Option<PathBuf>> {
    let refuse = |cause: &str| Err(Error::Unsuitable { path: path.into(), cause: cause.into() });
    match Format::from_path(path)? {
        Format::Packed => Ok(None),
        Format::Hex if !header.challenge_bits.is_multiple_of(4) => {
            refuse("hex text needs a multiple of 4 stages; capture to .crp, .npz or .csv")
        }
        Format::Hex if header.final_bit.is_some() => Err(Error::ChainsAsHex(path.into())),
        _ => Ok(Some(path.with_added_extension("part.crp"))),
    }
}
