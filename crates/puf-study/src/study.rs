//! A study with its runs listed, and the file that holds each run's result.

use std::collections::HashSet;

use puf_attacks::Cancel;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    Done, Exhibit, Experiment, Result,
    error::refuse,
    files::{PUFKIT, VERSION, hex},
};

/// The most runs in one study.
pub const MAX_RUNS: usize = 100_000;

/// An [`Experiment`] together with the runs to do.
pub struct Study {
    /// The name of its folder of plots and tables.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) about: String,
    pub(crate) runs: Vec<Run>,
    experiment: Box<dyn Erased>,
}

pub(crate) struct Run {
    /// A hash of all that determines the result.
    pub key: String,
    pub description: String,
    pub unavailable: Option<String>,
    /// A hash that it shares with the other tries of its race.
    pub race: Option<String>,
    /// Its place among the specifications.
    index: usize,
}

/// The content of a result file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    version: u32,
    pub pufkit: String,
    pub kind: String,
    pub spec: Value,
    pub outcome: Value,
    pub run_seconds: f64,
}

fn key(pufkit: &str, kind: &str, spec: &Value) -> String {
    hex(&Sha256::digest(serde_json::json!([VERSION, pufkit, kind, spec]).to_string()))
}

/// A specification's JSON in one fixed order. Unset fields are left out, so that a new setting renames no result.
pub(crate) fn canonical(spec: &impl Serialize) -> Result<Value> {
    let mut value = serde_json::to_value(spec)?;
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    value.sort_all_objects();
    Ok(value)
}

impl Study {
    /// A study of `specs`, in that order. `about` is the text under its title, with blank lines between paragraphs.
    ///
    /// # Errors
    /// If there are too many runs, or a specification cannot be serialised.
    pub fn new<E: Experiment>(title: &str, about: &str, experiment: E, specs: Vec<E::Spec>) -> Result<Self> {
        if specs.len() > MAX_RUNS {
            refuse!("the study has {} runs, and {MAX_RUNS} is the most; divide it", specs.len());
        }
        let (mut runs, mut seen) = (Vec::new(), HashSet::new());
        for (index, spec) in specs.iter().enumerate() {
            let race = experiment.race(spec).map(|name| key(PUFKIT, E::KIND, &name.into()));
            let (key, description) = (key(PUFKIT, E::KIND, &canonical(spec)?), experiment.describe(spec));
            // A run that is listed twice would count twice in every mean.
            if seen.insert((key.clone(), description.clone())) {
                runs.push(Run { key, description, unavailable: experiment.unavailable(spec), race, index });
            }
        }
        let experiment = Box::new(Listed { experiment, specs });
        Ok(Self { name: String::new(), title: title.into(), about: about.into(), runs, experiment })
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The heading of its page.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Each run in a few words.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = &str> {
        self.runs.iter().map(|run| run.description.as_str())
    }

    /// Does a run on the calling thread.
    pub(crate) fn execute(&self, run: &Run, cancel: &Cancel) -> Result<Record> {
        self.experiment.execute(run.index, cancel)
    }

    pub(crate) fn succeeded(&self, record: &Record) -> bool {
        self.experiment.succeeded(&record.outcome)
    }

    /// Whether `record` is the whole result of `run`, whatever its file is called.
    pub(crate) fn accepts(&self, run: &Run, record: &Record) -> bool {
        key(&record.pufkit, &record.kind, &record.spec) == run.key && self.experiment.understands(&record.outcome)
    }

    pub(crate) fn present(&self, done: &[(&Run, Record)]) -> Result<Vec<Exhibit>> {
        if done.is_empty() { Ok(Vec::new()) } else { self.experiment.present(done) }
    }
}

/// An experiment without its types, so that one folder can hold studies of several kinds.
trait Erased: Send + Sync {
    fn execute(&self, index: usize, cancel: &Cancel) -> Result<Record>;
    fn succeeded(&self, outcome: &Value) -> bool;
    fn understands(&self, outcome: &Value) -> bool;
    fn present(&self, done: &[(&Run, Record)]) -> Result<Vec<Exhibit>>;
}

struct Listed<E: Experiment> {
    experiment: E,
    specs: Vec<E::Spec>,
}

impl<E: Experiment> Erased for Listed<E> {
    fn execute(&self, index: usize, cancel: &Cancel) -> Result<Record> {
        let (spec, clock) = (&self.specs[index], cpu_time::ThreadTime::now());
        let outcome = serde_json::to_value(self.experiment.run_until(spec, cancel)?)?;
        // A NaN turns into `null`, and such a result would be made again and again.
        E::Outcome::deserialize(&outcome)?;
        let (spec, run_seconds) = (canonical(spec)?, clock.elapsed().as_secs_f64());
        Ok(Record { version: VERSION, pufkit: PUFKIT.into(), kind: E::KIND.into(), spec, outcome, run_seconds })
    }

    fn succeeded(&self, outcome: &Value) -> bool {
        E::Outcome::deserialize(outcome).is_ok_and(|outcome| self.experiment.succeeded(&outcome))
    }

    fn understands(&self, outcome: &Value) -> bool {
        E::Outcome::deserialize(outcome).is_ok()
    }

    fn present(&self, done: &[(&Run, Record)]) -> Result<Vec<Exhibit>> {
        let typed = |(run, record): &(&Run, Record)| {
            let outcome = E::Outcome::deserialize(&record.outcome)?;
            Ok(Done { spec: &self.specs[run.index], outcome, seconds: record.run_seconds })
        };
        self.experiment.present(&done.iter().map(typed).collect::<Result<Vec<_>>>()?)
    }
}
