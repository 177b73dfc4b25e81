//! Sweeps: studies of attacks or metrics that a TOML file describes.

mod attack;
mod boards;
mod columns;
mod file;
mod metrics;
mod plot;
mod settings;
mod show;
mod tries;

use std::path::Path;

use puf_core::seed;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use self::{
    attack::Attacks,
    boards::Board,
    columns::{Cell, Row},
    file::{Kind, SweepFile},
    metrics::Metrics,
    plot::Plot,
    settings::Settings,
};
use crate::{MAX_RUNS, Options, Result, Study, error::refuse, study::canonical};

/// One run of a sweep.
#[derive(Debug, Clone, Serialize)]
pub struct Spec {
    #[serde(flatten)]
    settings: Settings,
    /// The one board of a simulated population that the run is about.
    board: Option<usize>,
    /// The one measured board that the run is about.
    file: Option<String>,
    /// A hash of all the measured files that the run reads.
    content: Option<String>,
    repetition: usize,
    /// Draws the devices, their challenges and their noise. It is the same whatever the settings, so that two
    /// settings are compared on the same weights.
    device_seed: Option<u64>,
    /// The run's own seed, from all of the above.
    seed: u64,
    /// Which of several tries at one attack it is. They share that seed, and so their training and test sets.
    #[serde(rename = "try")]
    attempt: Option<u64>,
    /// The settings with their labels, as plots and descriptions know them.
    #[serde(skip)]
    cell: Cell,
}

/// What both kinds of sweep know besides their runs.
pub struct Sweep {
    /// Empty if the boards are simulated.
    measured: Vec<Board>,
    /// The keys that differ among the runs.
    varying: Vec<&'static str>,
    plots: Vec<Plot>,
}

/// Seeds stay under 2^48, which spreadsheets and JavaScript hold exactly.
const SEED_MASK: u64 = (1 << 48) - 1;

/// Whether a sweep is about a population of boards, which measured files can replace.
pub(crate) fn has_boards(text: &str) -> bool {
    SweepFile::parse(text, crate::Size::default()).is_ok_and(|file| file.has_boards())
}

/// The study that `text`, from the file at `path`, describes.
pub(crate) fn study(text: &str, path: &Path, options: &Options) -> Result<Study> {
    let file = SweepFile::parse(text, options.size)?;
    let data = options.data.clone().or(file.data.as_ref().map(|data| path.with_file_name(data)));
    if data.is_none() && (options.measured || file.measured) {
        refuse!("the data is said to be measured, but no folder of data is named, so the boards would be simulated");
    }
    // A sweep file speaks of its own data alone.
    let is_told_measured = options.measured || (file.measured && options.data.is_none());
    let measured = data.as_deref().map(|data| boards::find(data, is_told_measured)).transpose()?.unwrap_or_default();
    let (base_seed, everything) = (options.seed.unwrap_or(file.seed), boards::digest(&measured));

    let (cells, mut specs) = (file.cells(data.is_some())?, Vec::new());
    for cell in cells {
        let (settings, repetitions, boards) = Settings::of(&cell, path, file.kind, data.is_some())?;
        let each_board = file.kind == Kind::Attacks && (boards.is_some() || data.is_some());
        let count = if !each_board { 1 } else { data.as_ref().map_or(boards.unwrap_or(1), |_| measured.len()) };
        let tries = cell.get("tries").and_then(Value::as_u64);
        if (count * repetitions).saturating_mul(tries.unwrap_or(1) as usize) > MAX_RUNS - specs.len() {
            refuse!("the sweep has more than {MAX_RUNS} runs; divide it");
        }
        for (board, repetition) in (0..count).flat_map(|board| (0..repetitions).map(move |again| (board, again))) {
            let own = measured.get(board).filter(|_| each_board);
            let population = if each_board { 0 } else { repetition as u64 };
            let mut spec = Spec {
                settings: settings.clone(),
                board: Some(board).filter(|_| each_board && data.is_none()),
                file: own.map(|board| board.name.clone()),
                content: match own {
                    Some(board) if settings.siblings.is_none() => Some(board.digest.clone()),
                    _ => data.as_ref().map(|_| everything.clone()),
                },
                repetition,
                device_seed: data.is_none().then(|| seed::derive(base_seed, &[population]) & SEED_MASK),
                seed: base_seed,
                attempt: None,
                cell: cell.clone(),
            };
            let hash = Sha256::digest(canonical(&spec)?.to_string());
            spec.seed = hash.iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte)) & SEED_MASK;
            match tries {
                Some(tries) => specs.extend((0..tries).map(|attempt| Spec { attempt: Some(attempt), ..spec.clone() })),
                None => specs.push(spec),
            }
        }
    }

    let differs = |key: &&str| specs.iter().any(|spec| spec.cell.get(*key) != specs[0].cell.get(*key));
    let varying = columns::settings().filter(differs).filter(|key| !matches!(*key, "boards" | "repetitions")).collect();
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let (title, sweep) = (file.title.as_deref().unwrap_or(&name), Sweep { measured, varying, plots: file.plots });
    match file.kind {
        Kind::Attacks => Study::new(title, &file.about, Attacks(sweep), specs),
        Kind::Metrics => Study::new(title, &file.about, Metrics(sweep), specs),
    }
}

impl Spec {
    /// The settings of the run, to which its results are then added.
    fn row(&self) -> Row {
        let mut row = self.cell.clone();
        row.insert("repetition".into(), self.repetition.into());
        row.extend(self.attempt.map(|attempt| ("try".into(), attempt.into())));
        row.extend(self.board.map(Value::from).or(self.file.clone().map(Value::from)).map(|id| ("board".into(), id)));
        row
    }
}

impl Sweep {
    fn describe(&self, spec: &Spec) -> String {
        let (row, keys) = (spec.row(), self.varying.iter().chain(&["board", "repetition", "try"]));
        keys.filter_map(|key| columns::phrase(key, row.get(*key)?)).collect::<Vec<_>>().join(", ")
    }
}
