//! The rule: which files may be replaced.

use std::{
    collections::HashSet,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use crate::{
    Batch, Draft, Error, Problem, Reason, Result, Target,
    place::{Places, folder_of},
    seal,
};

/// What one job may replace. By default that is an empty file, or pufkit's untouched output of the same kind.
#[derive(Debug, Clone, Default)]
pub struct Guard {
    force: bool,
    inputs: Vec<PathBuf>,
}

impl Guard {
    /// With `force`, any file may be replaced.
    pub fn new(force: bool) -> Self {
        Self { force, inputs: Vec::new() }
    }

    /// This guard for a job that also reads `inputs`. They are kept, by whatever name or link an output reaches them.
    /// `-` is standard input.
    #[must_use]
    pub fn reading(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().map(|input| input.as_ref().into());
        Self { force: self.force, inputs: self.inputs.iter().cloned().chain(inputs).collect() }
    }

    /// Whether any file may be replaced.
    pub fn is_forcing(&self) -> bool {
        self.force
    }

    /// Tells before long work whether all the outputs of a job can be saved. It leaves nothing on the disk.
    ///
    /// # Errors
    /// A file that is kept, two targets that are one file, or a folder that is missing or cannot be written.
    pub fn check<'a>(&self, targets: impl IntoIterator<Item = &'a Target>) -> Result<()> {
        let mut places = Places::default();
        let mut tried_folders = HashSet::new();
        let mut check = |target: &Target| -> Result<(), Problem> {
            let place = places.take(target)?;
            match self.objection(target, &place)? {
                None => {}
                Some(Reason::Unsealed | Reason::ReadOnly) if target.is_reproducible => {}
                Some(reason) => return Err(reason.into()),
            }
            let folder = folder_of(&place);
            if folder.exists() && tried_folders.insert(folder.to_owned()) {
                Draft::beside(&place, true)?;
            }
            Ok(())
        };
        targets.into_iter().try_for_each(|target| check(target).map_err(|problem| target.error(problem)))
    }

    /// Saves one file, which gets its name only once it is complete.
    ///
    /// # Errors
    /// Those of [`Batch::add`].
    pub fn save(&self, target: &Target, content: impl AsRef<[u8]>) -> Result<()> {
        self.save_all([(target.clone(), content)])
    }

    /// Saves all of `files`, or none if one is refused.
    ///
    /// # Errors
    /// Those of [`Batch::add`].
    pub fn save_all(&self, files: impl IntoIterator<Item = (Target, impl AsRef<[u8]>)>) -> Result<()> {
        self.save_with(|batch| files.into_iter().try_for_each(|(target, content)| batch.add(&target, content)))
    }

    /// Saves all the files that `fill` adds to a batch, or none if it fails.
    ///
    /// # Errors
    /// Those of `fill`, and a failure of the system.
    pub fn save_with<T, E: From<Error>>(&self, fill: impl FnOnce(&mut Batch) -> Result<T, E>) -> Result<T, E> {
        let mut batch = Batch::new(self);
        let result = fill(&mut batch)?;
        batch.commit()?;
        Ok(result)
    }

    /// Why the file at `place` must not give way to `target`, if there is one and it must not.
    pub(crate) fn objection(&self, target: &Target, place: &Path) -> io::Result<Option<Reason>> {
        if self.force || !place.try_exists()? {
            return Ok(None);
        }
        if self.inputs.iter().any(|input| is_same_file(input, place)) {
            return Ok(Some(Reason::Input));
        }
        let file = File::open(place)?;
        let metadata = file.metadata()?;
        let flaw = if metadata.len() == 0 { None } else { seal::flaw(&file, target.kind, target.syntax)? };
        let flaw = flaw.filter(|flaw| !(target.is_vouched_for && *flaw == Reason::Unsealed));
        Ok(flaw.or(metadata.permissions().readonly().then_some(Reason::ReadOnly)))
    }
}

fn is_same_file(input: &Path, place: &Path) -> bool {
    use same_file::Handle;
    let input = match input {
        _ if input == Path::new("-") => Handle::stdin(),
        // Opening a pipe would wait for a writer.
        _ if input.is_file() => Handle::from_path(input),
        _ => return false,
    };
    matches!((input, Handle::from_path(place)), (Ok(input), Ok(place)) if input == place)
}
