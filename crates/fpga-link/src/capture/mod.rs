//! Reads a board into a file that can be resumed.

mod file;
pub(crate) mod readings;

use std::{
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use puf_core::{Challenges, CrpSet, MAX_REPEATS, seed};
use puf_io::Header;
use puf_save::Guard;
use serde::Serialize;

use self::file::Destination;
use crate::{Batch, Board, Result, Seeded, Traffic};

/// The most work that a power cut may cost, beyond the batch being read.
const SYNC_EVERY: Duration = Duration::from_secs(10);

/// Where the challenges come from. Boards that are given one source see the same challenges, whatever their protocol.
#[derive(Debug, Clone)]
pub enum Source {
    /// The stream of a seed, which the generated design derives on the chip.
    Seed(u64),
    /// A list.
    List(Challenges),
}

/// What to read from a board.
#[derive(Debug, Clone)]
pub struct Capture {
    /// The challenges.
    pub source: Source,
    /// How many of them the file should hold in the end. It may be raised when resuming.
    pub crps: usize,
    /// Readings of each challenge. They are kept as counts of ones, with their majority vote.
    pub repeats: u32,
    /// Whether to keep the vote alone.
    pub majority: bool,
    /// More metadata for the file, such as its `device` and its `condition`.
    pub labels: puf_io::Metadata,
}

/// How far a capture has come, in CRPs. A batch that has had half of its repeats counts half.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// Those that the file held at the start.
    pub resumed: usize,
    /// Those read so far, with the resumed ones.
    pub done: usize,
}

/// A finished capture.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Captured {
    /// The CRPs in the file.
    pub crps: usize,
    /// Those of them that were there already.
    pub resumed: usize,
    /// The time spent on the others.
    pub seconds: f64,
    /// The link's counters.
    #[serde(flatten)]
    pub traffic: Traffic,
    /// The shape of the CRPs and the file's metadata.
    #[serde(flatten)]
    pub header: Header,
}

impl Capture {
    /// One reading of each of the first `crps` challenges of `seed`.
    pub fn seeded(seed: u64, crps: usize) -> Self {
        Self { source: Source::Seed(seed), crps, repeats: 1, majority: false, labels: puf_io::Metadata::new() }
    }

    /// Reads the CRPs that the file at `path` still lacks.
    ///
    /// A `.crp` file grows batch by batch, and the process may be killed at any moment. Any other format is written at
    /// the end, from such a file beside it.
    ///
    /// # Errors
    /// A board that stops answering, or a file that holds another board, design or setting. That file is left as it is.
    pub fn run(&self, board: &mut dyn Board, path: &Path, report: impl FnMut(Progress)) -> Result<Captured> {
        self.run_guarded(board, path, &Guard::default(), report)
    }

    /// Like [`Self::run`]. A forcing `guard` starts afresh where the file is not this capture, and still resumes one
    /// that is.
    ///
    /// # Errors
    /// Those of [`Self::run`].
    pub fn run_guarded(
        &self,
        board: &mut dyn Board,
        path: &Path,
        guard: &Guard,
        mut report: impl FnMut(Progress),
    ) -> Result<Captured> {
        let header = self.header(board.header())?;
        let destination = Destination::new(path, &header, guard)?;
        let finished = destination.finished(self, board)?;
        if let Some(crps) = finished.as_ref().map(CrpSet::len).filter(|&crps| crps >= self.crps) {
            report(Progress { resumed: crps, done: crps });
            return Ok(Captured { crps, resumed: crps, seconds: 0.0, traffic: board.traffic(), header });
        }
        let mut file = destination.open(board, finished.as_ref())?;
        let (resumed, began) = (file.rows(), Instant::now());
        report(Progress { resumed, done: resumed });

        // Batches end at the same rows however often the capture is resumed, so the file has the same bytes.
        let step = (board.batch_rows() / self.repeats.div_ceil(16) as usize).max(1);
        let mut synced = began;
        while file.rows() < self.crps {
            let (first, end) = (file.rows(), (file.rows() + 1).next_multiple_of(step).min(self.crps));
            let batch = self.batch(first..end, header.challenge_bits)?;
            let responses = readings::repeated(board, &batch, self.repeats, |passes| {
                report(Progress { resumed, done: first + (end - first) * passes as usize / self.repeats as usize });
            })?;
            let responses = if self.majority { responses.majority() } else { responses };
            file.append(&CrpSet::new(batch.challenges().clone(), responses)?)?;
            if synced.elapsed() > SYNC_EVERY {
                file.sync()?;
                synced = Instant::now();
            }
        }
        file.sync()?;
        let (crps, seconds) = (file.rows(), began.elapsed().as_secs_f64());
        drop(file);
        destination.finish(finished.as_ref())?;
        Ok(Captured { crps, resumed, seconds, traffic: board.traffic(), header })
    }

    fn batch(&self, rows: Range<usize>, stages: usize) -> Result<Batch> {
        Ok(match &self.source {
            &Source::Seed(seed) => Batch::seeded(Seeded { seed, first: rows.start as u32 }, stages, rows.len())?,
            Source::List(list) => Batch::listed(list.slice(rows)),
        })
    }

    fn header(&self, board: &Header) -> Result<Header> {
        use puf_core::Error;
        Error::check_range("the number of repeats", self.repeats, 1..=MAX_REPEATS)?;
        let (challenges, available) = match &self.source {
            Source::Seed(seed) => (format!("Threefry-2x32-20, seed {seed}"), u32::MAX as usize),
            Source::List(list) => {
                Batch::listed(list.clone()).check(board)?;
                (format!("a list of {} with hash {:016x}", list.len(), seed::derive(0, list.words())), list.len())
            }
        };
        Error::check_range("the number of CRPs", self.crps, 1..=available)?;
        let repeats = format!("{}{}", self.repeats, if self.majority { ", majority only" } else { "" });
        let mut header = board.clone();
        header.metadata.extend([("challenges".into(), challenges), ("repeats".into(), repeats)]);
        header.metadata.extend(self.labels.clone());
        Ok(header)
    }
}
