//! Rows that have the same challenge.

use rayon::prelude::*;

use crate::{Bits, Challenges, CrpSet, Error, Responses, Result, kernel::prefetch, memory, reals, seed};

impl CrpSet {
    /// The set with one row for each distinct challenge, in order of first appearance. Rows with the same challenge
    /// become repeated readings of it, or, if the responses are real values, their mean.
    ///
    /// # Errors
    /// If one challenge has over 2³² readings.
    pub fn merge_repeats(&self) -> Result<Self> {
        let mut repeats = self.challenges().repeated_rows();
        if repeats.is_empty() {
            return Ok(self.clone());
        }
        let mut is_first = Bits::repeat(true, self.len());
        let words = is_first.as_raw_mut_slice();
        repeats.iter().for_each(|&(row, _)| words[row / 64] &= !(1 << (row % 64)));
        // Each repeated row is paired with the place of its challenge among the first rows.
        let count = |sum: &mut usize, word: &u64| Some(std::mem::replace(sum, *sum + word.count_ones() as usize));
        let before: Vec<usize> = words.iter().scan(0, count).collect();
        for (_, row) in &mut repeats {
            *row = before[*row / 64] + (words[*row / 64] & ((1 << (*row % 64)) - 1)).count_ones() as usize;
        }
        let (challenges, firsts) = self.filter(&is_first)?.into_parts();
        challenges.note_distinct();
        let merged = match self.responses().reals().zip(firsts.reals()) {
            Some((all, firsts)) => reals::means(all, firsts, &repeats),
            None => tallies(self.responses(), firsts, &repeats)?,
        };
        Self::new(challenges, merged.with_final_bit(self.responses().final_bit())?)
    }
}

/// `firsts` with more readings. `later` pairs each of those, a row of `all`, with its row of `firsts`.
fn tallies(all: &Responses, firsts: Responses, later: &[(usize, usize)]) -> Result<Responses> {
    let (mut counts, votes) = firsts.into_counts();
    for &(row, first) in later {
        let more = all.counts().map_or(1, |counts| counts.trials[row]);
        let trials = u64::from(counts.trials[first]) + u64::from(more);
        counts.trials[first] = Error::check_range("the readings of a challenge", trials, 1..=u32::MAX.into())? as u32;
        for (bit, ones) in counts.ones.iter_mut().enumerate() {
            ones[first] += all.tally(bit, row).unwrap_or_default().0;
        }
    }
    Responses::from_counts(counts, votes)
}

impl Challenges {
    /// The number of different challenges.
    pub fn distinct(&self) -> usize {
        self.len() - self.repeated_rows().len()
    }

    /// Each row whose challenge stood in an earlier row, with the first such row, in no particular order.
    pub fn repeated_rows(&self) -> Vec<(usize, usize)> {
        if self.is_known_distinct() {
            return Vec::new();
        }
        // Hashes mark slots in two bitmaps, "seen" and "seen twice". Only rows in a slot seen twice can be repeats,
        // which leaves about one row in ten to sort when all are distinct.
        let slots = (8 * self.len()).next_power_of_two().max(64);
        let slot = |row: &[u64]| {
            let slot = seed::hash(0, row) as usize & (slots - 1);
            (slot / 64, 1u64 << (slot % 64))
        };
        // The bitmaps of a large set outgrow the cache, so the slots of a batch are all fetched before any is used.
        const BATCH: usize = 128;
        let fetched = |marks: &[[u64; 2]], rows: &[u64]| {
            let mut slots = [(0, 0); BATCH];
            for (place, row) in slots.iter_mut().zip(rows.chunks_exact(self.width())) {
                *place = slot(row);
                prefetch(&marks[place.0]);
            }
            slots
        };
        let mut marks = memory::zeros::<[u64; 2]>(slots / 64);
        for rows in self.words().chunks(BATCH * self.width()) {
            for (word, bit) in fetched(&marks, rows) {
                let [seen, twice] = &mut marks[word];
                *twice |= *seen & bit;
                *seen |= bit;
            }
        }
        let (mut suspects, mut first) = (memory::with_capacity(self.len() / 8), 0);
        for rows in self.words().chunks(BATCH * self.width()) {
            let marked =
                fetched(&marks, rows).into_iter().enumerate().filter(|&(_, (word, bit))| marks[word][1] & bit != 0);
            suspects.extend(marked.map(|(i, _)| u128::from(rows[i * self.width()]) << 64 | (first + i) as u128));
            first += BATCH;
        }
        drop(marks);

        let (words, width) = (self.words(), self.width());
        // A suspect is its first word above its row number, since one integer sorts quicker than a pair.
        let row = |suspect: &u128| *suspect as u64 as usize;
        let rest = |suspect: &u128| words[row(suspect) * width + 1..][..width - 1].iter();
        suspects.par_sort_unstable();
        let mut repeats = Vec::new();
        for alike in suspects.chunk_by_mut(|a, b| a >> 64 == b >> 64).filter(|alike| alike.len() > 1) {
            // The first word nearly always tells challenges apart.
            if width > 1 {
                alike.sort_by(|a, b| rest(a).cmp(rest(b)));
            }
            for group in alike.chunk_by(|a, b| rest(a).eq(rest(b))) {
                repeats.extend(group[1..].iter().map(|later| (row(later), row(&group[0]))));
            }
        }
        if repeats.is_empty() {
            self.note_distinct();
        }
        repeats
    }
}
