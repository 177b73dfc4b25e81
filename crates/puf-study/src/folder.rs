//! The folder that holds a study: its request, a result file for each run, and its reports.

use std::{
    collections::{BTreeMap, HashSet},
    path::{self, Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use puf_save::{Guard, Reason};

use crate::{
    Error, Request, Result, Size, Study, files,
    study::{Record, Run},
};

/// The file that says what a folder is for.
pub(crate) const REQUEST: &str = "study.json";

pub(crate) const PAGE: &str = "report.html";

/// Studies and the place of their results. Any number of processes may work in one folder at once.
pub struct Folder {
    pub(crate) path: PathBuf,
    /// `None` for studies that were made in code.
    pub(crate) request: Option<Request>,
    pub(crate) studies: Vec<Study>,
    pub(crate) guard: Guard,
    /// The message of each run that failed in this process, by its key.
    pub(crate) failures: Mutex<BTreeMap<String, String>>,
}

impl Folder {
    /// Makes `path` the folder of `request`. The results of earlier requests stay, and serve where they still apply.
    ///
    /// # Errors
    /// A request that cannot be carried out, or a file that the study would replace and that could not be made again.
    pub fn create(path: impl AsRef<Path>, request: Request) -> Result<Self> {
        Self::create_guarded(path, request, &Guard::default())
    }

    /// Like [`Self::create`], with `guard` deciding which files may be replaced, now and by [`Self::report`].
    ///
    /// # Errors
    /// Those of [`Self::create`].
    pub fn create_guarded(path: impl AsRef<Path>, request: Request, guard: &Guard) -> Result<Self> {
        let folder = Self::of(path.as_ref(), request.anchored()?)?.guarded(guard);
        let stored = folder.path.join(REQUEST);
        let is_study = files::read_json::<Request>(&stored).is_ok();
        if !is_study && !guard.is_forcing() {
            // The names of a study's plots are known only after its runs, so its folders must be its own.
            let ours = ["slurm"].into_iter().chain(folder.studies.iter().map(|study| study.name.as_str()));
            let has_files = |path: &PathBuf| path.read_dir().map_or(path.exists(), |mut files| files.next().is_some());
            if let Some(taken) = ours.map(|name| folder.path.join(name)).find(has_files) {
                return Err(puf_save::Error::new(&taken, Reason::Unsealed).into());
            }
        }
        folder.check_report()?;
        let target = files::strict_json(stored, "study request").vouched_for(is_study);
        guard.save(&target, files::to_json(&folder.request)?)?;
        Ok(folder)
    }

    /// This folder, with `guard` deciding which files may be replaced.
    #[must_use]
    pub fn guarded(self, guard: &Guard) -> Self {
        Self { guard: guard.clone(), ..self }
    }

    /// The folder at `path`, with the request that it was last given.
    ///
    /// # Errors
    /// If it is no study's folder, or its request can no longer be carried out.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, stored) = (path.as_ref(), path.as_ref().join(REQUEST));
        if !stored.exists() {
            let problem = format!("there is no {REQUEST} here; name the folder of a study that was run or submitted");
            return Err(Error::file(path, problem));
        }
        Self::of(path, files::read_json(&stored)?)
    }

    /// A folder for a study of the caller's own [`crate::Experiment`]. It runs, resumes and reports; Slurm and
    /// [`Self::open`] need a [`Request`].
    ///
    /// # Errors
    /// If `path` cannot be made absolute.
    pub fn with_study(path: impl AsRef<Path>, study: Study) -> Result<Self> {
        Self::new(path.as_ref(), None, vec![study.named("results")])
    }

    pub(crate) fn of(path: &Path, request: Request) -> Result<Self> {
        let studies = request.studies()?;
        Self::new(path, Some(request), studies)
    }

    fn new(path: &Path, request: Option<Request>, studies: Vec<Study>) -> Result<Self> {
        let path = path::absolute(path).map_err(Error::on(path))?;
        Ok(Self { path, request, studies, guard: Guard::default(), failures: Mutex::default() })
    }

    pub(crate) fn size(&self) -> Option<Size> {
        self.request.as_ref().map(|request| request.options().size)
    }

    pub(crate) fn result_path(&self, run: &Run) -> PathBuf {
        self.path.join("runs").join(format!("{}.json", run.key))
    }

    /// A run's result. One that is damaged counts as missing, so it is made again.
    pub(crate) fn result(&self, study: &Study, run: &Run) -> Option<Record> {
        files::read_json(&self.result_path(run)).ok().filter(|record| study.accepts(run, record))
    }

    /// Why a run could not be done, if that is known.
    pub(crate) fn obstacle(&self, run: &Run) -> Option<String> {
        let failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        run.unavailable.as_ref().or(failures.get(&run.key)).cloned()
    }

    /// Every run once, however many studies share it.
    pub(crate) fn distinct_runs(&self) -> Vec<(&Study, &Run)> {
        let mut seen = HashSet::new();
        let all = self.studies.iter().flat_map(|study| study.runs.iter().map(move |run| (study, run)));
        all.filter(|(_, run)| seen.insert(&run.key)).collect()
    }
}
