//! The facts that travel with a set.

use std::{collections::BTreeMap, fs::File, io::BufReader, path::Path};

use zip::ZipArchive;

use crate::{Header, numpy};

/// Free-form facts that travel with a set, such as the identity of a capture.
pub type Metadata = BTreeMap<String, String>;

/// Whether a set is labelled as not from silicon: its `origin` begins with `simulated` or `emulated`.
pub fn is_simulated(metadata: &Metadata) -> bool {
    origin_begins(metadata, "simulated") || origin_begins(metadata, "emulated")
}

/// Whether a set is labelled as from silicon: its `origin` is `board`, as in a capture, or begins with `measured`.
pub fn is_measured(metadata: &Metadata) -> bool {
    metadata.get("origin").is_some_and(|origin| origin == "board") || origin_begins(metadata, "measured")
}

pub(crate) fn origin_begins(metadata: &Metadata, word: &str) -> bool {
    metadata.get("origin").is_some_and(|origin| origin.trim().to_lowercase().starts_with(word))
}

/// The metadata of a `.crp` or `.npz` file, without reading its CRPs. It is empty for any other file.
pub fn read_metadata(path: impl AsRef<Path>) -> Metadata {
    let open = || File::open(&path).ok().map(BufReader::new);
    let of_packed = || Some(Header::read(&mut open()?).ok()?.metadata);
    let of_npz = || Some(numpy::read_extras(&mut ZipArchive::new(open()?).ok()?).ok()?.metadata);
    of_packed().or_else(of_npz).unwrap_or_default()
}
