//! The files that some paths name.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use crate::{Error, Result, names};

const NOTE_NAMES: [&str; 6] = ["readme", "license", "licence", "notes", "thumbs.db", "desktop.ini"];
/// Documents, pictures and scripts, among them all that pufkit writes about a campaign.
const NOTE_EXTENSIONS: &str = "md pdf html svg png jpg tex toml yaml yml py ipynb m sh ino docx";

pub(crate) struct Found {
    pub path: PathBuf,
    /// Its folders and its name: from the folder that was given, or as it was typed.
    pub parts: Vec<String>,
    pub is_in_folder: bool,
}

/// Each file, and the files under each folder in their natural order; and in words, what was passed over.
pub(crate) fn files(paths: &[&Path], keeps_all: bool) -> Result<(Vec<Found>, Vec<String>)> {
    let (mut found, mut notes) = (Vec::new(), Vec::new());
    for &path in paths {
        if !path.is_dir() {
            found.push(Found { path: path.into(), parts: parts(path), is_in_folder: false });
            continue;
        }
        let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
        let walk = WalkDir::new(path).follow_links(true).sort_by(move |a, b| names::natural(&name(a), &name(b)));
        let is_visible =
            |entry: &DirEntry| entry.depth() == 0 || !name(entry).starts_with('.') && name(entry) != "__MACOSX";
        let before = found.len();
        for entry in walk.into_iter().filter_entry(is_visible) {
            let entry = entry.map_err(|error| puf_io::Error {
                path: error.path().unwrap_or(path).into(),
                problem: std::io::Error::from(error).into(),
            })?;
            // With several folders, their own names tell them apart.
            let relative =
                if paths.len() == 1 { entry.path().strip_prefix(path).unwrap_or(entry.path()) } else { entry.path() };
            if entry.file_type().is_file() && !keeps_all && (is_note(&name(&entry)) || is_our_report(entry.path())) {
                notes.push(relative.display().to_string());
            } else if entry.file_type().is_file() {
                found.push(Found { parts: parts(relative), path: entry.path().into(), is_in_folder: true });
            }
        }
        if found.len() == before {
            return Err(Error::grouping(format!("{}: there are no measured files here", path.display()), []));
        }
    }
    if !keeps_all {
        notes.extend(take_strays(&mut found).iter().map(|stray| stray.parts.join("/")));
    }
    let skipped = (!notes.is_empty()).then(|| format!("other files: {}", names::listing(notes.iter())));
    Ok((found, skipped.into_iter().collect()))
}

fn parts(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().into_owned()).filter(|part| part != ".").collect()
}

fn extension(name: &str) -> String {
    name.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase())
}

/// Whether a file of this name is a note, a script or a picture, and so no part of a campaign.
pub fn is_note(name: &str) -> bool {
    let name = name.to_lowercase();
    NOTE_NAMES.iter().any(|start| name.starts_with(start))
        || NOTE_EXTENSIONS.split(' ').any(|known| extension(&name) == known)
}

/// Whether pufkit wrote this file, and not as CRPs.
fn is_our_report(path: &Path) -> bool {
    // The extension tells the others, and looking for a seal takes longer than reading a small dump.
    let may_be_either = path.extension().is_some_and(|extension| extension == "csv" || extension == "json");
    may_be_either && puf_save::sealed_kind(path).is_some_and(|kind| kind != puf_io::SIMULATED_CRPS)
}

/// Takes out the few files of a folder that are of another kind, or lie at another depth, than nearly all the others.
fn take_strays(found: &mut Vec<Found>) -> Vec<Found> {
    let kind = |file: &Found| (file.parts.len(), extension(&file.parts[file.parts.len() - 1]));
    let mut counts = BTreeMap::new();
    found.iter().filter(|file| file.is_in_folder).for_each(|file| *counts.entry(kind(file)).or_insert(0) += 1);
    let Some((usual, _)) = counts.into_iter().find(|&(_, count)| 10 * count >= 9 * found.len()) else {
        return Vec::new();
    };
    found.extract_if(.., |file| file.is_in_folder && kind(file) != usual).collect()
}
