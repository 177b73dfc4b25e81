//! Where a file goes, and what it is.

use std::path::{Path, PathBuf};

use crate::{Error, Problem, Syntax};

/// A file that is to be written.
#[derive(Debug, Clone)]
#[must_use]
pub struct Target {
    path: PathBuf,
    pub(crate) kind: &'static str,
    pub(crate) is_measured: bool,
    pub(crate) syntax: Syntax,
    pub(crate) is_private: bool,
    pub(crate) is_reproducible: bool,
    pub(crate) is_vouched_for: bool,
    pub(crate) makes_folders: bool,
}

impl Target {
    /// An output that replaces an untouched one of the same `kind`, which is a few plain words such as `study page`.
    /// The extension decides how it is sealed.
    pub fn new(path: impl Into<PathBuf>, kind: &'static str) -> Self {
        let path = path.into();
        Self {
            syntax: Syntax::of(&path),
            path,
            kind,
            is_measured: false,
            is_private: false,
            is_reproducible: false,
            is_vouched_for: false,
            makes_folders: false,
        }
    }

    /// The file may be the only copy of a measurement. It gets no seal, so nothing will replace it.
    pub fn measured(self) -> Self {
        Self { is_measured: true, ..self.reproducible() }
    }

    /// Seals the file in this syntax, whatever its name.
    pub fn syntax(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    /// On Unix, only the owner may read the file, even where it replaces an open one.
    pub fn private(self) -> Self {
        Self { is_private: true, ..self }
    }

    /// The same job gives the same bytes. [`Guard::check`](crate::Guard::check) then lets an unsealed file pass, since
    /// it may turn out to be identical.
    pub fn reproducible(self) -> Self {
        Self { is_reproducible: true, ..self }
    }

    /// Says whether the caller has proof of its own that the present file is untouched output of this kind. That
    /// counts only where the file has no seal.
    pub fn vouched_for(self, is_vouched_for: bool) -> Self {
        Self { is_vouched_for, ..self }
    }

    /// Makes the file's folders if need be.
    pub fn with_folders(self) -> Self {
        Self { makes_folders: true, ..self }
    }

    /// The file, as the caller named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn error(&self, problem: impl Into<Problem>) -> Error {
        Error::new(&self.path, problem)
    }
}
