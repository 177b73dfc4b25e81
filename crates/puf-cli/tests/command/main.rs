//! The `puf` command, as scripts call it.

mod advice;
mod chosen;
#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod design;
#[cfg(unix)]
mod fpga;
mod hints;
mod library;
mod measure;
mod model;
mod sbox;
mod study;
mod writing;

use std::path::Path;

use common::{assert_refused, json, number, puf, text};
use serde_json::Value;

/// The values of `keys` in a command's JSON, as a list.
#[track_caller]
fn fields(folder: impl AsRef<Path>, args: &str, keys: &[&str]) -> Value {
    let report = json(folder, args);
    keys.iter().map(|key| report[key].clone()).collect()
}

/// A process that is killed when this is dropped.
#[cfg(unix)]
struct Running(std::process::Child);

#[cfg(unix)]
impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
