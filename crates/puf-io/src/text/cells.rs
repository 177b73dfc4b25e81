//! The cells of a line by their position, with the empty ones.

use std::{cmp::Reverse, collections::BTreeMap};

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::fields;

/// Cuts lines as a spreadsheet would.
pub(super) struct Cells {
    separator: u8,
    reader: Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Cells {
    pub fn new(separator: u8) -> Self {
        Self {
            separator,
            reader: ReaderBuilder::new().delimiter(separator).build(),
            text: Vec::new(),
            ends: Vec::new(),
        }
    }

    /// The cells of a line, without padding or quotes.
    pub fn cut<'a>(&'a mut self, line: &'a [u8]) -> Vec<&'a [u8]> {
        let bare = fields::bare(line, self.separator);
        // Runs of spaces, and lists in bare brackets, are not CSV.
        let starts_list = |cell: &[u8]| matches!(cell.trim_ascii_start(), [b'[' | b'(' | b'{', ..]);
        if !fields::is_delimiter(self.separator) || bare.split(|&byte| byte == self.separator).any(starts_list) {
            return fields::pieces(line, self.separator).collect();
        }
        self.text.resize(bare.len() + 1, 0);
        self.ends.resize(bare.len() + 2, 0);
        self.reader.reset();
        let (state, _, written, mut count) = self.reader.read_record(bare, &mut self.text, &mut self.ends);
        if state == ReadRecordResult::InputEmpty {
            count += self.reader.read_record(&[], &mut self.text[written..], &mut self.ends[count..]).3;
        }
        let starts = std::iter::once(&0).chain(&self.ends);
        starts.zip(&self.ends[..count]).map(|(&start, &end)| fields::trim(&self.text[start..end])).collect()
    }

    /// The positions of the cells that hold something.
    pub fn filled(&mut self, line: &[u8]) -> Vec<usize> {
        let cells = self.cut(line);
        (0..cells.len()).filter(|&place| !cells[place].is_empty()).collect()
    }

    /// The positions that most of some lines fill, each of which has `width` fields.
    pub fn usual_places<'a>(&mut self, lines: impl Iterator<Item = &'a [u8]>, width: usize) -> Vec<usize> {
        let mut counts = BTreeMap::new();
        for places in lines.map(|line| self.filled(line)).filter(|places| places.len() == width) {
            *counts.entry(places).or_insert(0) += 1;
        }
        let commonest = counts.into_iter().min_by_key(|&(_, count)| Reverse(count));
        commonest.map_or_else(|| (0..width).collect(), |(places, _)| places)
    }
}
