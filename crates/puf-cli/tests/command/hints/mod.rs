//! Every hint of every refusal is followed, and leads to the reading that it speaks of.

pub mod arrays;
mod campaigns;
mod cells;
mod commands;
mod options;
mod tables;

use std::{fs, process::Output};

use puf_core::seed;
use serde_json::Value;

use crate::puf;

/// The rows of most files.
const ROWS: u64 = 300;

fn random(row: u64, column: u64) -> u64 {
    seed::derive(2, &[row, column])
}

fn bit(row: u64, column: u64) -> u64 {
    random(row, column) & 1
}

fn bits(row: u64, count: u64, gap: &str) -> String {
    (0..count).map(|column| bit(row, column).to_string()).collect::<Vec<_>>().join(gap)
}

fn challenge(row: u64) -> String {
    bits(row, 32, "")
}

fn response(row: u64) -> u64 {
    bit(row, 100)
}

fn crp(row: u64) -> String {
    format!("{},{}", challenge(row), response(row))
}

/// What `puf inspect` finds in [`ROWS`] of [`crp`].
fn as_written() -> String {
    format!("crps={ROWS} stages=32 response_bits=1 ones={}", (0..ROWS).map(response).sum::<u64>())
}

/// The words of a command line, in which single quotes keep words together.
pub fn words(line: &str) -> Vec<String> {
    let split = |(index, part): (usize, &str)| match index % 2 {
        0 => part.split_whitespace().map(String::from).collect(),
        _ => vec![part.to_string()],
    };
    line.split('\'').enumerate().flat_map(split).collect()
}

/// Takes an option and its value off a command line.
fn leave_out(args: &mut Vec<String>, flag: &str) {
    if let Some(at) = args.iter().position(|word| word == flag) {
        let has_value = args.get(at + 1).is_some_and(|next| !next.starts_with("--"));
        args.drain(at..=at + usize::from(has_value));
    }
}

/// A folder to work in. It gathers what goes wrong, so that one run shows every bad hint.
struct Lab {
    folder: tempfile::TempDir,
    faults: Vec<String>,
}

impl Lab {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), faults: Vec::new() }
    }

    fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Saves a line for each row, under a header if there is one.
    fn write(&self, name: &str, header: &str, rows: u64, line: impl Fn(u64) -> String) {
        let lines = (!header.is_empty()).then(|| header.to_string()).into_iter().chain((0..rows).map(line));
        self.save(name, lines.map(|line| line + "\n").collect::<String>());
    }

    /// Saves [`ROWS`] rows, of which one that comes after those that the layout is inferred from is `odd`.
    fn write_with_odd_row(&self, name: &str, odd: &str, line: impl Fn(u64) -> String) {
        self.write(name, "", ROWS, |row| if row == 200 { odd.into() } else { line(row) });
    }

    fn call(&self, args: &[String]) -> Output {
        puf(&self.folder, "--json").args(args).output().unwrap()
    }

    /// Runs a command that must succeed, and whose report must have `facts`.
    fn check(&mut self, args: &str, facts: &str) {
        self.check_words(&words(args), facts);
    }

    /// Each fact is like `devices/0/name=a`, `ones=3` or `accuracy>0.9`. A list counts as its length.
    fn check_words(&mut self, args: &[String], facts: &str) {
        let output = self.call(args);
        let Ok(report) = serde_json::from_slice::<Value>(&output.stdout) else {
            return self.faults.push(format!("{args:?}: {}", String::from_utf8_lossy(&output.stderr)));
        };
        for fact in facts.split_whitespace() {
            let (key, wanted) = fact.split_once(['=', '>']).unwrap();
            let found = report.pointer(&format!("/{key}")).cloned().unwrap_or_default();
            let found = found.as_array().map_or(found.clone(), |list| list.len().into());
            let holds = match found.as_f64() {
                Some(found) if fact.contains('>') => found > wanted.parse().unwrap(),
                Some(found) => found == wanted.parse::<f64>().unwrap(),
                None => found == wanted,
            };
            if !holds {
                self.faults.push(format!("{args:?}: {fact}, but it is {found}"));
            }
        }
    }

    /// The hints of a command that must be refused because of `cause`, and must have `count` of them.
    fn hints(&mut self, args: &str, cause: &str, count: usize) -> Vec<String> {
        let message = String::from_utf8(self.call(&words(args)).stderr).unwrap();
        let hints: Vec<_> = message.lines().filter_map(|line| line.strip_prefix("Hint: ").map(String::from)).collect();
        if !message.contains(cause) || hints.len() != count {
            self.faults.push(format!("{args}: expected {count} hints for `{cause}`, and got: {message}"));
            return Vec::new();
        }
        hints
    }

    /// Follows each hint of a refusal as a user would. For each, `outcomes` has the facts of the report, after the
    /// words for the hint's placeholders and `=>` if it has any.
    fn follow(&mut self, args: &str, cause: &str, outcomes: &[&str]) {
        for (hint, outcome) in self.hints(args, cause, outcomes.len()).iter().zip(outcomes) {
            let (fillers, facts) = outcome.split_once("=>").unwrap_or(("", outcome));
            let (mut args, mut fillers) = (words(args), words(fillers).into_iter());
            if let Some((_, rest)) = hint.split_once("leave out ") {
                leave_out(&mut args, &words(rest)[0]);
            }
            for word in words(hint.rsplit_once("give ").map_or("", |(_, options)| options)) {
                if word.starts_with("--") {
                    leave_out(&mut args, &word);
                }
                let is_placeholder = word.chars().all(|c| c.is_ascii_uppercase());
                args.push(if is_placeholder { fillers.next().unwrap_or(word) } else { word });
            }
            self.check_words(&args, facts);
        }
    }

    /// For a refusal whose one hint is not just an option: it must say `advice`, after which `mended` has `facts`.
    fn advise(&mut self, args: &str, advice: &str, mended: &str, facts: &str) {
        self.hints(args, advice, 1);
        self.check(mended, facts);
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        assert!(self.faults.is_empty() || std::thread::panicking(), "\n{}", self.faults.join("\n"));
    }
}
