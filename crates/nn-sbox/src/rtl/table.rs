//! A lookup table as Verilog.

use std::path::Path;

use puf_save::Guard;

use super::{
    folder::{Folder, sources},
    images::Image,
};
use crate::{Result, baseline::Baseline};

/// A [`Baseline`] as a core that takes one cycle. Like a network's, its words are in block RAM.
#[derive(Debug, Clone, Copy)]
pub struct TableCore<'a>(&'a Baseline);

impl<'a> TableCore<'a> {
    /// The core of `baseline`.
    pub fn new(baseline: &'a Baseline) -> Self {
        Self(baseline)
    }

    /// Clock cycles from taking an input to giving its output.
    pub fn cycles(&self) -> usize {
        1
    }

    /// Writes the core to `folder` as [`Core::save`](super::Core::save) does, and gives the names of the files.
    ///
    /// # Errors
    ///
    /// A file that is kept, or a failure of the system. Nothing is written then.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<Vec<&'static str>> {
        self.save_guarded(folder, &Guard::default())
    }

    /// Like [`Self::save`], under the rule of `guard`.
    ///
    /// # Errors
    ///
    /// A file that is kept, or a failure of the system. Nothing is written then.
    pub fn save_guarded(&self, folder: impl AsRef<Path>, guard: &Guard) -> Result<Vec<&'static str>> {
        self.folder().save(folder.as_ref(), guard)
    }

    fn folder(&self) -> Folder {
        let (code, words, table) = (self.0.code(), self.0.words(), self.0.table());
        // An address needs at least one bit.
        let rows = (words.len() / code.words()).max(2);
        let parameters = [
            ("INPUTS", table.input_bits()),
            ("ENTRIES", code.entries()),
            ("WORDS", code.words()),
            ("ROWS", rows),
            ("TOLERATES", self.0.tolerates()),
        ];
        let own = sources![
            "table/": "table_core.v", "table_hamming.v", "table_majority.v", "table_register.v", "table_simplex.v"
        ];
        let mut folder = Folder::new(&[&own[..], &sources!["": "sbox_memory.v"]].concat(), &parameters, "");
        let word = |row, column| words.get(row * code.words() + column).map(|&word: &u8| word.into());
        folder.add("table.mem", Image::new(rows, code.words(), 8, word).keyed_text());
        folder.add("expected.mem", Image::of_table(&table).keyed_text());
        folder.add_sources(&sources!["table/": "harness.vh", "campaign.v"]);
        folder.add_sources(&sources!["": "testbench.v"]);
        folder
    }
}
