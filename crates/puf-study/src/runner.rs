//! Does the runs that have no result yet.

use std::{
    fmt,
    sync::{
        PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use serde::Serialize;

use crate::{Error, Folder, Result, Study, study::Run};

/// Sent as each run starts.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// The runs that have ended, of those that had no result.
    pub done: usize,
    /// The runs that had no result.
    pub total: usize,
    /// The run that starts.
    pub run: &'a str,
}

/// What became of the runs. Those that studies share count once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
pub struct Work {
    /// Done now.
    pub ran: usize,
    /// Found done.
    pub reused: usize,
    /// Ended by an error, which [`Folder::report`] gives. They are tried again next time.
    pub failed: usize,
    /// In need of a feature that this build lacks.
    pub unavailable: usize,
    /// Tries that were ended or never begun, because another succeeded.
    pub spared: usize,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ran, reused, spared, .. } = *self;
        let spared = if spared > 0 { format!(", {spared} not needed") } else { String::new() };
        writeln!(f, "Runs: {ran} done now, {reused} done before{spared}")
    }
}

impl Folder {
    /// Does every run that has no result, as many at once as the current rayon pool has threads. Each result is saved
    /// as it comes, so the process may be killed at any time.
    ///
    /// # Errors
    /// If the threads cannot be started, or a result cannot be saved. A run that fails is counted instead.
    pub fn run(&self, progress: &(dyn Fn(Progress<'_>) + Sync)) -> Result<Work> {
        self.run_these(self.distinct_runs(), progress)
    }

    /// The runs that are left for this build to do, and a count of the others.
    pub(crate) fn pending<'a>(&self, mut runs: Vec<(&'a Study, &'a Run)>) -> (Vec<(&'a Study, &'a Run)>, Work) {
        let all = runs.len();
        runs.retain(|(study, run)| self.result(study, run).is_none());
        let missing = runs.len();
        let is_decided = self.decided();
        runs.retain(|(_, run)| !is_decided(run));
        let needed = runs.len();
        runs.retain(|(_, run)| run.unavailable.is_none());
        let (reused, spared, unavailable) = (all - missing, missing - needed, needed - runs.len());
        let work = Work { reused, spared, unavailable, ..Work::default() };
        (runs, work)
    }

    pub(crate) fn run_these(
        &self,
        runs: Vec<(&Study, &Run)>,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Work> {
        let (pending, work) = self.pending(runs);
        let [next, done, failed, spared] = [0; 4].map(AtomicUsize::new);
        let worker = || -> Result<()> {
            while let Some((study, run)) = pending.get(next.fetch_add(1, Relaxed)) {
                progress(Progress { done: done.load(Relaxed), total: pending.len(), run: &run.description });
                match self.execute(study, run) {
                    None => _ = spared.fetch_add(1, Relaxed),
                    // With nowhere to save results, the other workers' runs would be lost too.
                    Some(Ok(record)) => {
                        self.save(study, run, &record).inspect_err(|_| next.store(pending.len(), Relaxed))?
                    }
                    Some(Err(error)) => {
                        failed.fetch_add(1, Relaxed);
                        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
                        failures.insert(run.key.clone(), error.to_string());
                    }
                }
                done.fetch_add(1, Relaxed);
            }
            Ok(())
        };
        // A pool for each run wastes no restarts, and makes the thread's CPU time that of the run.
        let alone = || {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
            pool.map_err(|error| Error::Invalid(format!("{error}; ask for fewer threads")))?.install(worker)
        };
        thread::scope(|scope| {
            let count = rayon::current_num_threads().min(pending.len());
            let workers: Vec<_> = (0..count).map(|_| scope.spawn(alone)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().unwrap_or_else(|p| std::panic::resume_unwind(p)))
        })?;
        let (failed, spared) = (failed.into_inner(), spared.into_inner());
        Ok(Work { ran: pending.len() - failed - spared, failed, spared: work.spared + spared, ..work })
    }
}
