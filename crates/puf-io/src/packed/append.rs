//! Growing a packed file chunk by chunk.

use std::{
    fs::{File, TryLockError},
    io::{BufReader, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use puf_core::CrpSet;

use super::{Header, Index, chunk};
use crate::{
    Metadata, Problem, Result,
    error::{on_file, refuse},
    write::refuse_reals,
};

/// A packed file that is open for more rows, and locked against other appenders.
///
/// A process that is killed while appending leaves at worst a torn last chunk, which the next [`Appender::open`] drops.
#[derive(Debug)]
pub struct Appender {
    path: PathBuf,
    file: File,
    header: Header,
    rows: usize,
    end: u64,
}

impl Appender {
    /// Creates the file, or resumes it if it has exactly this header, metadata included. Any other file is refused and
    /// left as it is.
    ///
    /// # Errors
    /// If the file holds something else or is damaged, another process is appending to it, or the system refuses.
    pub fn open(path: impl AsRef<Path>, header: Header) -> Result<Self> {
        let path = path.as_ref();
        on_file(path, || {
            let start = header.to_bytes()?;
            // Not written under a temporary name: the rename could replace a file that another appender has just made.
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => refuse!(Invalid, "another process is appending to this file"),
                result => result.map_err(std::io::Error::from)?,
            }
            if file.metadata()?.len() == 0 {
                file.write_all(&start)?;
            }
            let index = verified(&file, &header)?;
            file.set_len(index.end)?;
            Ok(Self { path: path.into(), file, header, rows: index.rows(), end: index.end })
        })
    }

    /// The rows in the file, which is where a resumed capture goes on.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Adds `set` as one chunk. Once this returns the rows outlive the process; see [`Self::sync`] for power cuts.
    ///
    /// # Errors
    /// If the set does not match the header, or the system refuses.
    pub fn append(&mut self, set: &CrpSet) -> Result<()> {
        on_file(&self.path, || {
            refuse_reals(set)?;
            let shape = Header { metadata: Metadata::new(), ..self.header };
            if let Some(difference) = difference(&shape, &Header::of(set)) {
                refuse!(Unsuitable, "the new rows do not fit the file: {difference}");
            }
            if set.is_empty() {
                return Ok(());
            }
            let mut bytes = Vec::new();
            chunk::write(&mut bytes, set)?;
            self.file.seek(SeekFrom::Start(self.end))?;
            if let Err(error) = self.file.write_all(&bytes) {
                // A shorter chunk written later must not leave the end of this one behind it.
                self.file.set_len(self.end)?;
                return Err(error.into());
            }
            self.end += bytes.len() as u64;
            self.rows += set.len();
            Ok(())
        })
    }

    /// Waits until the rows so far are on the disk.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn sync(&self) -> Result<()> {
        on_file(&self.path, || Ok(self.file.sync_data()?))
    }
}

fn verified(file: &File, wanted: &Header) -> Result<Index, Problem> {
    let mut source = BufReader::new(file);
    let index = Index::scan(&mut source)?;
    if let Some(difference) = difference(&index.header, wanted) {
        refuse!(Unsuitable, "the file holds something else: {difference}; choose another name");
    }
    index.verify(&mut source)?;
    Ok(index)
}

/// The first thing that the file has otherwise than wanted, in words.
fn difference(found: &Header, wanted: &Header) -> Option<String> {
    let keys = found.metadata.keys().chain(wanted.metadata.keys());
    let facts = |header: &Header| {
        let sizes = [
            ("challenge length", Some(header.challenge_bits)),
            ("number of response bits", Some(header.response_bits)),
            ("final bit", header.final_bit),
        ];
        let sizes = sizes.map(|(name, size)| (name.to_string(), size.map(|size| size.to_string())));
        let others = keys.clone().map(|key| (format!("{key:?}"), header.metadata.get(key).map(|v| format!("{v:?}"))));
        sizes.into_iter().chain(others).map(|(name, value)| (name, value.unwrap_or("unset".into()))).collect::<Vec<_>>()
    };
    let ((name, found), (_, wanted)) = facts(found).into_iter().zip(facts(wanted)).find(|(a, b)| a != b)?;
    Some(format!("its {name} is {found}, not {wanted}"))
}
