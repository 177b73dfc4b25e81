//! The files of a report: which are a study's own, and which of those may be replaced.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use puf_save::{Guard, Target};
use serde::Deserialize;

use crate::{
    Error, Folder, Result, files,
    folder::{PAGE, REQUEST},
    report::is_file_name,
};

/// The file that has a study's results and lists its other files.
pub const INDEX: &str = "results.json";
/// The kind that a report's files are sealed as.
const KIND: &str = "study report";
/// Where the report of a pufkit that sealed nothing is moved to.
const UNSEALED: &str = "earlier-report";

/// What the last report wrote into a study's folder.
#[derive(Default, Deserialize)]
pub struct Earlier {
    files: Vec<String>,
    /// A hash of each file's unsealed content, since CSV has no room for a seal. `None` in a report from before files were sealed.
    digests: Option<BTreeMap<String, String>>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Earlier {
    pub fn of(folder: &Path) -> Self {
        let mut earlier = files::read_json::<Self>(&folder.join(INDEX)).unwrap_or_default();
        earlier.files.retain(|name| {
            name == "results.csv" || name.split_once('.').is_some_and(|(a, b)| is_file_name(a) && is_file_name(b))
        });
        Self { folder: folder.into(), ..earlier }
    }

    /// The file of this name in the study's folder.
    pub fn target(&self, name: &str) -> Target {
        let path = self.folder.join(name);
        let listed = self.digests.as_ref().and_then(|digests| digests.get(name));
        let is_as_listed =
            listed.is_some_and(|hash| fs::read(&path).is_ok_and(|file| puf_save::digest(&file) == *hash));
        Target::new(path, KIND).vouched_for(is_as_listed).with_folders()
    }

    /// A plot of an earlier sweep would pass for one of this sweep, so those that are not `current` go, unless they
    /// have been edited.
    pub fn remove_stale(&self, current: &[String]) {
        for name in self.files.iter().filter(|name| !current.contains(name)) {
            let target = self.target(name);
            if Guard::default().check([&target]).is_ok() {
                // It may be gone already.
                fs::remove_file(target.path()).ok();
            }
        }
    }

    fn is_unsealed(&self) -> bool {
        !self.files.is_empty() && self.digests.is_none()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str).chain([INDEX])
    }
}

impl Folder {
    pub(crate) fn page_target(&self) -> Target {
        Target::new(self.path.join(PAGE), KIND).with_folders()
    }

    /// Tells before any run whether a report can take the place of the last one.
    pub(crate) fn check_report(&self) -> Result<()> {
        self.set_unsealed_report_aside()?;
        let mut targets = vec![self.page_target()];
        for study in &self.studies {
            let earlier = Earlier::of(&self.path.join(&study.name));
            targets.extend(earlier.names().map(|name| earlier.target(name)));
        }
        Ok(self.guard.check(&targets)?)
    }

    /// Nothing shows whether a report without seals has been edited. It is moved, so that it neither blocks the folder
    /// nor is lost.
    pub(crate) fn set_unsealed_report_aside(&self) -> Result<()> {
        let folders = self.path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let unsealed: Vec<_> = folders.map(|folder| Earlier::of(&folder)).filter(Earlier::is_unsealed).collect();
        let aside = self.path.join(UNSEALED);
        if unsealed.is_empty() || aside.exists() {
            return Ok(());
        }
        let files = unsealed.iter().flat_map(|earlier| earlier.names().map(|name| earlier.folder.join(name)));
        for old in files.chain([self.path.join(PAGE)]).filter(|path| path.exists()) {
            let new = aside.join(old.strip_prefix(&self.path).unwrap_or(&old));
            new.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::on(&aside))?;
            fs::rename(&old, &new).map_err(Error::on(&old))?;
        }
        Ok(())
    }
}

/// Tells the files of `folder` that a study or another job of pufkit wrote, and that hold no CRPs.
pub fn is_output_in(folder: &Path) -> impl Fn(&Path) -> bool {
    let earlier = Earlier::of(folder);
    let is_study = |folder: &Path| files::read_json::<crate::Request>(&folder.join(REQUEST)).is_ok();
    let is_root = is_study(folder);
    let real = fs::canonicalize(folder).unwrap_or_default();
    let holds_records = (real.ends_with("runs") || real.ends_with("slurm")) && real.parent().is_some_and(is_study);
    move |path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_record = [".json", ".won", ".sh", ".log"].iter().any(|ending| name.ends_with(ending));
        (holds_records && is_record)
            || (is_root && [REQUEST, PAGE].contains(&&*name))
            || (!earlier.files.is_empty() && earlier.names().any(|own| own == name))
            || puf_save::sealed_kind(path).is_some_and(|kind| kind != puf_io::SIMULATED_CRPS)
    }
}
