//! Running the `puf` command.

use std::{path::Path, process::Command};

use assert_cmd::assert::OutputAssertExt;
use serde_json::Value;

/// The command with the words of `args`, to be run in `folder`.
pub fn puf(folder: impl AsRef<Path>, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puf"));
    command.current_dir(folder).args(args.split_whitespace());
    command
}

/// What a command prints. It must succeed.
#[track_caller]
pub fn text(folder: impl AsRef<Path>, args: &str) -> String {
    String::from_utf8(puf(folder, args).assert().success().get_output().stdout.clone()).unwrap()
}

#[track_caller]
pub fn json(folder: impl AsRef<Path>, args: &str) -> Value {
    serde_json::from_str(&text(folder, &format!("{args} --json"))).unwrap()
}

#[track_caller]
pub fn assert_refused(folder: impl AsRef<Path>, args: &str, cause: &str) {
    let message = String::from_utf8(puf(folder, args).assert().failure().get_output().stderr.clone()).unwrap();
    assert!(message.contains(cause), "{args}: {message}");
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
