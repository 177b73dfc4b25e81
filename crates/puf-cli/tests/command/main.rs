//! The `puf` command, as scripts call it.

mod advice;
mod chosen;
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

use std::{path::Path, process::Command};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

/// The command with the words of `args`, to be run in `folder`.
fn puf(folder: impl AsRef<Path>, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puf"));
    command.current_dir(folder).args(args.split_whitespace());
    command
}

/// What a command prints. It must succeed.
#[track_caller]
fn text(folder: impl AsRef<Path>, args: &str) -> String {
    String::from_utf8(puf(folder, args).assert().success().get_output().stdout.clone()).unwrap()
}

#[track_caller]
fn json(folder: impl AsRef<Path>, args: &str) -> Value {
    serde_json::from_str(&text(folder, &format!("{args} --json"))).unwrap()
}

/// The values of `keys` in a command's JSON, as a list.
#[track_caller]
fn fields(folder: impl AsRef<Path>, args: &str, keys: &[&str]) -> Value {
    let report = json(folder, args);
    keys.iter().map(|key| report[key].clone()).collect()
}

#[track_caller]
fn assert_refused(folder: impl AsRef<Path>, args: &str, cause: &str) {
    let message = String::from_utf8(puf(folder, args).assert().failure().get_output().stderr.clone()).unwrap();
    assert!(message.contains(cause), "{args}: {message}");
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
