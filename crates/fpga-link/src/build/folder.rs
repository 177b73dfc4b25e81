//! The files of a build.
//!
//! A bitstream has no room for a seal, and not every file system keeps one beside it. So a list of hashes tells the next
//! build which files are still untouched.

use std::{
    collections::BTreeMap,
    fmt, fs,
    path::{Path, PathBuf},
};

use puf_save::{Batch, Guard, Target, digest};
use serde::{Deserialize, Serialize};

use crate::{Result, project::target};

const LIST: &str = "files.json";

#[derive(Default, Serialize, Deserialize)]
struct List {
    version: u32,
    hashes: BTreeMap<String, String>,
}

#[derive(Clone)]
pub(super) struct Folder {
    path: PathBuf,
    files: BTreeMap<String, Vec<u8>>,
}

impl Folder {
    pub fn new(path: &Path, sources: Vec<(String, String)>) -> Self {
        Self { path: path.into(), files: sources.into_iter().map(|(name, text)| (name, text.into())).collect() }
    }

    pub fn insert(&mut self, name: &str, content: Vec<u8>) {
        self.files.insert(name.into(), content);
    }

    /// Tells before the work whether these files and those `to_come` can be saved.
    pub fn check(&self, guard: &Guard, to_come: impl Iterator<Item = &'static str>) -> Result<()> {
        let names: Vec<&str> = to_come.chain([LIST]).collect();
        let names = names.into_iter().chain(self.files.keys().map(String::as_str));
        Ok(guard.check(&self.targets(names))?)
    }

    pub fn add_to(&self, batch: &mut Batch) -> Result<()> {
        for (target, content) in self.targets(self.files.keys().map(String::as_str)).iter().zip(self.files.values()) {
            batch.add(target, content)?;
        }
        let hashes = self.files.iter().map(|(name, content)| (name.clone(), digest(content))).collect();
        Ok(batch.add(&target(&self.path, LIST), serde_json::json!(List { version: 1, hashes }).to_string())?)
    }

    fn targets<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<Target> {
        let earlier: List = puf_io::read_json(self.path.join(LIST), "a list of files").unwrap_or_default();
        let is_untouched = |name: &str| {
            earlier
                .hashes
                .get(name)
                .is_some_and(|hash| fs::read(self.path.join(name)).is_ok_and(|file| digest(&file) == *hash))
        };
        names.map(|name| target(&self.path, name).vouched_for(is_untouched(name))).collect()
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.keys().map(|name| self.path.join(name))).finish()
    }
}
