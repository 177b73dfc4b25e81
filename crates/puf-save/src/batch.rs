//! Several files that get their names together.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
};

use crate::{
    Draft, Error, Guard, Problem, Reason, Result, Target,
    draft::{self, Name},
    place::{Places, folder_of},
    seal,
};

/// Files that wait under temporary names until all are complete; see [`Guard::save_with`].
#[derive(Debug)]
pub struct Batch<'a> {
    guard: &'a Guard,
    places: Places,
    ready: Vec<Ready>,
    /// Declared last, so that they are empty by the time that they are dropped.
    new_folders: NewFolders,
}

#[derive(Debug)]
struct Ready {
    name: Name,
    place: PathBuf,
    target: Target,
}

/// The folders that a batch made, outermost first. Those that stay empty are removed again.
#[derive(Debug, Default)]
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn make(&mut self, folder: &Path) -> io::Result<()> {
        let missing: Vec<_> = folder.ancestors().take_while(|folder| !folder.exists()).collect();
        self.0.extend(missing.into_iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        for folder in self.0.iter().rev() {
            fs::remove_dir(folder).ok();
        }
    }
}

impl<'a> Batch<'a> {
    pub(crate) fn new(guard: &'a Guard) -> Self {
        Self { guard, places: Places::default(), ready: Vec::new(), new_folders: NewFolders::default() }
    }

    /// Adds a file. If one of that name is kept but has this very content, it is left alone and all is well.
    ///
    /// # Errors
    /// A file that is kept, a target that the batch has already, or a failure of the system.
    pub fn add(&mut self, target: &Target, content: impl AsRef<[u8]>) -> Result<()> {
        self.add_with(target, |draft| draft.write_all(content.as_ref()).map_err(|error| target.error(error)))
    }

    /// Like [`Self::add`], with content that `fill` writes.
    ///
    /// # Errors
    /// Those of [`Self::add`] and of `fill`.
    pub fn add_with<E: From<Error>>(
        &mut self,
        target: &Target,
        fill: impl FnOnce(&mut Draft) -> Result<(), E>,
    ) -> Result<(), E> {
        let failed = |error: io::Error| target.error(error);
        let place = self.places.take(target).map_err(|problem| target.error(problem))?;
        let objection = self.guard.objection(target, &place).map_err(failed)?;
        if objection == Some(Reason::Input) {
            return Err(target.error(Reason::Input).into());
        }
        self.new_folders.make(folder_of(&place)).map_err(failed)?;
        let (mut draft, name) = Draft::beside(&place, target.is_private).map_err(failed)?;
        if objection.is_some() {
            draft.most_bytes = Some(place.metadata().map_err(failed)?.len());
        }
        match (fill(&mut draft), objection) {
            (_, Some(reason)) if draft.is_too_long => Err(target.error(reason).into()),
            (Err(error), _) => Err(error),
            (Ok(()), Some(reason)) => match is_there_already(&draft.file, target, &place).map_err(failed)? {
                true => Ok(()),
                false => Err(target.error(reason).into()),
            },
            (Ok(()), None) => {
                apply_seal(&draft.file, target).and_then(|()| draft.file.sync_all()).map_err(failed)?;
                self.ready.push(Ready { name, place, target: target.clone() });
                Ok(())
            }
        }
    }

    /// Gives every file its name.
    pub(crate) fn commit(mut self) -> Result<()> {
        let mut names = draft::names();
        for Ready { name, place, target } in &self.ready {
            fs::rename(&name.0, place).map_err(|error| target.error(Problem::Io(error)))?;
            names.remove(&name.0);
        }
        drop(names);
        self.new_folders.0.clear();

        let mut folders: Vec<_> = self.ready.iter().map(|ready| folder_of(&ready.place)).collect();
        folders.dedup();
        for folder in folders {
            // This makes the new names outlast a power cut. Not every system can do it.
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }
}

fn apply_seal(file: &File, target: &Target) -> io::Result<()> {
    if target.is_measured { Ok(()) } else { seal::apply(file, target.kind, target.syntax) }
}

/// Whether the file at `place` is the unsealed `draft`, with or without its seal.
fn is_there_already(draft: &File, target: &Target, place: &Path) -> io::Result<bool> {
    let kept = File::open(place)?;
    if is_identical(draft, &kept)? {
        return Ok(true);
    }
    apply_seal(draft, target)?;
    is_identical(draft, &kept)
}

fn is_identical(mut ours: &File, mut theirs: &File) -> io::Result<bool> {
    if ours.metadata()?.len() != theirs.metadata()?.len() {
        return Ok(false);
    }
    ours.rewind()?;
    theirs.rewind()?;
    let mut other = vec![0; 1 << 16];
    let mut ours = BufReader::with_capacity(other.len(), ours);
    while let piece @ [_, ..] = ours.fill_buf()? {
        let taken = piece.len();
        theirs.read_exact(&mut other[..taken])?;
        if *piece != other[..taken] {
            return Ok(false);
        }
        ours.consume(taken);
    }
    Ok(true)
}
