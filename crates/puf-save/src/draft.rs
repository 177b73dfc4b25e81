//! A file that is being written under a temporary name.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::place::folder_of;

/// The temporary names that this process holds.
static NAMES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// While this is held, no draft is made, renamed or removed by another thread.
pub(crate) fn names() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every file that is not complete yet, for a program that is about to end on a signal. A batch that is being
/// committed ends first. Any thread that saves afterwards waits for good.
pub fn abandon_drafts() {
    let names = names();
    for name in names.iter() {
        fs::remove_file(name).ok();
    }
    std::mem::forget(names);
}

/// A temporary name. Its file goes with it, unless that was renamed.
#[derive(Debug)]
pub(crate) struct Name(pub PathBuf);

impl Drop for Name {
    fn drop(&mut self) {
        let mut names = names();
        if names.remove(&self.0) {
            fs::remove_file(&self.0).ok();
        }
    }
}

/// The content of a file in the making. It is not buffered.
#[derive(Debug)]
pub struct Draft {
    pub(crate) file: File,
    /// The length of a kept file that the draft must turn out to equal. A longer draft is given up at once.
    pub(crate) most_bytes: Option<u64>,
    pub(crate) is_too_long: bool,
}

impl Draft {
    /// An empty file beside `place`. It has its final permissions from the start, so its content is never more open.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(crate) fn beside(place: &Path, is_private: bool) -> io::Result<(Self, Name)> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".pufkit-");
        #[cfg(unix)]
        let earlier = place.metadata().ok().filter(|_| !is_private);
        #[cfg(unix)]
        if earlier.is_none() && !is_private {
            // The umask then decides, as for any new file.
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let (file, name) = {
            let mut names = names();
            // The library's own message would name the temporary file, which means nothing to the user.
            let (file, path) = builder.tempfile_in(folder_of(place)).map_err(|error| error.kind())?.keep()?;
            names.insert(path.clone());
            (file, Name(path))
        };
        #[cfg(unix)]
        if let Some(earlier) = earlier {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and some file systems have neither owners nor modes.
            fchown(&file, None, Some(earlier.gid())).ok();
            fchown(&file, Some(earlier.uid()), None).ok();
            file.set_permissions(earlier.permissions()).ok();
        }
        Ok((Self { file, most_bytes: None, is_too_long: false }, name))
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(most) = self.most_bytes
            && self.file.stream_position()? + bytes.len() as u64 > most
        {
            // It fails once, so that a format's writer can still close its file when it is dropped.
            self.most_bytes = None;
            self.is_too_long = true;
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for Draft {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
