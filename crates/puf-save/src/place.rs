//! The file that a name stands for.

use std::{
    collections::HashSet,
    fs, io,
    path::{self, Component, Path, PathBuf},
};

use crate::{Problem, Target};

/// The most links in a row, as on Linux. More are taken for a loop.
const MAX_LINKS: usize = 40;

/// The places that the outputs of one job have taken.
#[derive(Debug, Default)]
pub(crate) struct Places(HashSet<PathBuf>);

impl Places {
    /// Where `target` will lie once every link is followed. No earlier target may lie there.
    pub fn take(&mut self, target: &Target) -> Result<PathBuf, Problem> {
        let names_folder = target.path().to_string_lossy().ends_with(path::is_separator);
        if names_folder || target.path().metadata().is_ok_and(|found| !found.is_file()) {
            return Err(Problem::NotAFile);
        }
        let place = resolve(target.path())?;
        if !target.makes_folders && !folder_of(&place).is_dir() {
            let named = if target.path().is_symlink() { &place } else { target.path() };
            return Err(Problem::NoFolder(folder_of(named).into()));
        }
        // The usual file systems of Windows and macOS ignore case.
        let ignores_case = cfg!(any(windows, target_os = "macos"));
        let key = if ignores_case { place.as_os_str().to_ascii_lowercase().into() } else { place.clone() };
        if self.0.insert(key) { Ok(place) } else { Err(Problem::Twice) }
    }
}

pub(crate) fn folder_of(place: &Path) -> &Path {
    place.parent().unwrap_or(place)
}

/// Like `fs::canonicalize`, for a file that need not exist yet, nor its folders.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if path.is_symlink() {
            path = folder_of(&path).join(fs::read_link(&path)?);
            continue;
        }
        return match (fs::canonicalize(&path), path.parent(), path.components().next_back()) {
            (Err(error), Some(folder), Some(last)) if error.kind() == io::ErrorKind::NotFound => match last {
                Component::ParentDir => Ok(folder_of(&resolve(folder)?).into()),
                _ => Ok(resolve(folder)?.join(last)),
            },
            (resolved, ..) => resolved,
        };
    }
    Err(io::Error::other("its links go round in a loop"))
}
