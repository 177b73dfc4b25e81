//! The facts that travel with a set.

use std::{collections::BTreeMap, fs::File, io::BufReader, path::Path};

use zip::ZipArchive;

use crate::{Header, numpy};

/// Free-form facts that travel with a set, such as the identity of a capture.
pub type Metadata = BTreeMap<String, String>;

/// Whether a set is labelled as not from silicon: its `origin` begins with `simulated` or `emulated`.
pub fn is_simulated(metadata: &Metadata) -> bool {
    let origin = metadata.get("origin").map(|origin| origin.trim().to_lowercase());
    origin.is_some_and(|origin| origin.starts_with("simulated") || origin.starts_with("emulated"))
}

/// Whether this is a `.crp` or `.npz` file that is [labelled so](is_simulated). Its CRPs are not read.
pub fn is_simulated_file(path: impl AsRef<Path>) -> bool {
    is_simulated(&read_metadata(path))
}

/// The metadata of a `.crp` or `.npz` file, whose CRPs are not read. Any other file has none.
pub fn read_metadata(path: impl AsRef<Path>) -> Metadata {
    let open = || File::open(&path).ok().map(BufReader::new);
    let of_packed = || Some(Header::read(&mut open()?).ok()?.metadata);
    let of_npz = || Some(numpy::read_extras(&mut ZipArchive::new(open()?).ok()?).ok()?.metadata);
    of_packed().or_else(of_npz).unwrap_or_default()
}
