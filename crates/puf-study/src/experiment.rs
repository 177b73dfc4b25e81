//! The trait that a kind of study implements.

use puf_attacks::Cancel;
use puf_io::ModelFile;
use puf_report::{Figure, Table};
use serde::{Serialize, de::DeserializeOwned};

use crate::Result;

/// A kind of study: independent runs, and a way to show their results. [`crate::Study::new`] gives it the rest: result
/// files, resuming, threads, Slurm, CSV, JSON and the page.
pub trait Experiment: Send + Sync + 'static {
    /// Everything that determines a run's result, seeds included. Its JSON names the result, so studies with an equal
    /// specification share the run. Leave labels and paths out of that with `#[serde(skip)]`.
    type Spec: Serialize + Send + Sync;
    /// What a run finds. Its numbers must be finite, since JSON has no others.
    type Outcome: Serialize + DeserializeOwned;

    /// Keeps this experiment's results apart from those of others. Raise the number at its end when a specification
    /// comes to give another result, as in `attack/2`.
    const KIND: &'static str;

    /// The run in a few words, which tell it from the others of its study.
    fn describe(&self, spec: &Self::Spec) -> String;

    /// Why this build cannot do the run, if it cannot.
    fn unavailable(&self, spec: &Self::Spec) -> Option<String> {
        let _ = spec;
        None
    }

    /// Does one run, on a rayon pool of one thread. It repeats exactly if its budget counts work and not time.
    ///
    /// # Errors
    /// Whatever keeps this run from a result. The other runs go on.
    fn run(&self, spec: &Self::Spec) -> Result<Self::Outcome>;

    /// Names the race that the run is a try in, if it is one. The first try that [succeeds](Self::succeeded) ends the
    /// others, in whichever process they are.
    fn race(&self, spec: &Self::Spec) -> Option<String> {
        let _ = spec;
        None
    }

    /// Whether a try has found what its race is for.
    fn succeeded(&self, outcome: &Self::Outcome) -> bool {
        let _ = outcome;
        false
    }

    /// Like [`Self::run`]. `cancel` is raised once another try has succeeded, and the outcome is then discarded.
    ///
    /// # Errors
    /// As for [`Self::run`].
    fn run_until(&self, spec: &Self::Spec, cancel: &Cancel) -> Result<Self::Outcome> {
        let _ = cancel;
        self.run(spec)
    }

    /// Shows the finished runs, which are in the study's order. There is at least one, and any others may be missing.
    ///
    /// # Errors
    /// If the results cannot be shown.
    fn present(&self, done: &[Done<'_, Self>]) -> Result<Vec<Exhibit>>;
}

/// A finished run.
pub struct Done<'a, E: Experiment + ?Sized> {
    /// What was asked.
    pub spec: &'a E::Spec,
    /// What was found.
    pub outcome: E::Outcome,
    /// The CPU time that it took.
    pub seconds: f64,
}

/// A part of a study's page. A figure, a table or a model also gets files, whose name must be lower-case letters, digits
/// and hyphens.
#[derive(Debug, Clone)]
pub enum Exhibit {
    /// A paragraph.
    Text(String),
    /// A plot, which is also saved as SVG and PNG.
    Figure {
        /// The name of its files.
        name: String,
        /// The plot.
        figure: Box<Figure>,
        /// The text under it.
        caption: String,
    },
    /// A table, which is also saved as CSV and Markdown.
    Table {
        /// The name of its files.
        name: String,
        /// The heading above it.
        title: String,
        /// The table.
        table: Table,
        /// The text under it.
        caption: String,
    },
    /// A model, which is saved as a model file.
    Model {
        /// The name of that file.
        name: String,
        /// The model.
        file: ModelFile,
        /// What the page says of it.
        caption: String,
    },
}
