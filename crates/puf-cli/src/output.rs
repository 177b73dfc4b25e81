//! Results go to stdout, as text or JSON. Progress goes to stderr, and only on a terminal.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// How the user wants results printed and saved.
pub struct Output {
    pub json: bool,
    /// Decides which files may be replaced. A command adds its inputs to it.
    pub guard: puf_save::Guard,
}

impl Output {
    /// Prints a command's one result. Its text form ends with a newline.
    pub fn print(&self, report: &(impl Serialize + Display)) -> anyhow::Result<()> {
        let mut stdout = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer_pretty(&mut stdout, report).map_err(io::Error::from)?;
            writeln!(stdout)?;
        } else {
            write!(stdout, "{report}")?;
        }
        Ok(stdout.flush()?)
    }
}

/// A bar of `steps` steps, or a spinner for work of unknown length. It clears itself when dropped.
pub fn progress(message: impl Into<String>, steps: Option<u64>) -> ProgressBar {
    let (bar, template) = match steps {
        Some(steps) => (ProgressBar::new(steps), "{bar:30} {elapsed:>3} {wide_msg}"),
        None => (ProgressBar::new_spinner(), "{spinner} {elapsed:>3} {wide_msg}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    let bar = bar.with_style(style).with_message(message.into()).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

/// Does `work` under a spinner.
pub fn with_spinner<T>(message: &str, work: impl FnOnce() -> T) -> T {
    let _spinner = progress(message, None);
    work()
}
