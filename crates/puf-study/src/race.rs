//! Races: runs that are tries at one thing, of which the first to succeed ends the others.
//!
//! The tries may be in different processes on different machines, so they tell one another through the folder. A try
//! that succeeds writes a note that names its result, and the others look for that note while they work.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use puf_attacks::Cancel;
use serde::{Deserialize, Serialize};

use crate::{
    Folder, Result, Study, files,
    study::{Record, Run},
};

/// How often a try looks for the note. A thousand nodes that do so are no burden to a shared file system.
const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Note {
    version: u32,
    /// The key of the run that succeeded.
    winner: String,
}

impl Folder {
    fn note_path(&self, race: &str) -> PathBuf {
        self.path.join("runs").join(format!("{race}.won"))
    }

    /// A note counts only while the result that it names is whole, and belongs to the study.
    fn is_won(&self, study: &Study, race: &str) -> bool {
        let Ok(Note { winner, .. }) = files::read_json(&self.note_path(race)) else { return false };
        study.runs.iter().find(|run| run.key == winner).is_some_and(|run| self.result(study, run).is_some())
    }

    /// Tells whether a run is a try in a race that has been won by now.
    pub(crate) fn decided(&self) -> impl Fn(&Run) -> bool {
        let (mut seen, mut won) = (HashSet::new(), HashSet::new());
        for study in &self.studies {
            let races = study.runs.iter().filter_map(|run| run.race.as_ref());
            won.extend(races.filter(|&race| seen.insert(race) && self.is_won(study, race)));
        }
        move |run| run.race.as_ref().is_some_and(|race| won.contains(race))
    }

    /// Does a run on the calling thread. A try gives `None` if another succeeds before it or meanwhile.
    pub(crate) fn execute(&self, study: &Study, run: &Run) -> Option<Result<Record>> {
        let cancel = Cancel::default();
        let Some(race) = &run.race else { return Some(study.execute(run, &cancel)) };
        if self.is_won(study, race) {
            return None;
        }
        let (working, ended) = mpsc::channel::<()>();
        let record = thread::scope(|scope| {
            let cancel = &cancel;
            scope.spawn(move || {
                while ended.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    if self.is_won(study, race) {
                        return cancel.cancel();
                    }
                }
            });
            let _working = working;
            study.execute(run, cancel)
        });
        // What a try had found when it was cut short would not repeat.
        (!cancel.is_cancelled()).then_some(record)
    }

    /// Saves a run's result, and tells the other tries if it is a success.
    pub(crate) fn save(&self, study: &Study, run: &Run, record: &Record) -> Result<()> {
        // The note comes first. If the process is killed between the two, the note is void and this try is made again.
        if let Some(race) = run.race.as_ref().filter(|race| study.succeeded(record) && !self.is_won(study, race)) {
            files::write_hashed(self.note_path(race), &Note { version: files::VERSION, winner: run.key.clone() })?;
        }
        files::write_hashed(self.result_path(run), record)
    }
}
