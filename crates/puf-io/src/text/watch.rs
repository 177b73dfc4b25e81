//! Collecting the values of the columns beside the CRPs.

use std::collections::HashMap;

use crate::Labels;

/// A skipped column with more values than this, such as a time, groups nothing.
const MOST_SKIPPED_VALUES: usize = 1024;

pub(super) struct Watch {
    pub labels: Labels,
    is_asked_for: bool,
    places: HashMap<Vec<u8>, u32>,
}

impl Watch {
    pub fn new(name: String, place: usize, is_asked_for: bool) -> Self {
        let labels = Labels { name, column: place + 1, values: Vec::new(), rows: Vec::new() };
        Self { labels, is_asked_for, places: HashMap::new() }
    }

    /// Notes a row's cell, and tells whether the column is still worth watching.
    pub fn note(&mut self, cell: &[u8]) -> bool {
        let Labels { values, rows, .. } = &mut self.labels;
        let last = rows.last().copied().filter(|&last| values[last as usize].as_bytes() == cell);
        rows.push(last.or_else(|| self.places.get(cell).copied()).unwrap_or_else(|| {
            self.places.insert(cell.to_vec(), values.len() as u32);
            values.push(String::from_utf8_lossy(cell).replace(char::is_control, " "));
            values.len() as u32 - 1
        }));
        self.is_asked_for || values.len() <= MOST_SKIPPED_VALUES
    }
}
