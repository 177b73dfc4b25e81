//! The threads: rayon's workers, and the runner on which a long job starts.
//!
//! The workers are the global ones, until the user chooses their number or the process forks.

use std::{
    cell::Cell,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Sender},
    },
};

use pufkit::core;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

/// As for the command's `--threads`.
const MOST_THREADS: usize = 1024;

struct Choice {
    /// `None` for the global pool, and 0 for a pool of our own with a thread for each core.
    threads: Option<usize>,
    /// Started on first use.
    pool: Option<Arc<ThreadPool>>,
}

/// It is locked only under the GIL, which a thread that forks holds too. So no child finds it locked.
fn choice(_: Python<'_>) -> MutexGuard<'static, Choice> {
    static CHOICE: Mutex<Choice> = Mutex::new(Choice { threads: None, pool: None });
    CHOICE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, threads: Option<i64>) -> Result<()> {
    let checked = |count| core::Error::check_range("the number of threads", count, 1..=MOST_THREADS as i64);
    let threads = threads.map(checked).transpose()?.unwrap_or(0);
    *choice(py) = Choice { threads: Some(threads as usize), pool: None };
    Ok(())
}

/// A forked child has none of its parent's threads, and would wait for them for ever.
#[pyfunction]
pub fn after_fork(py: Python<'_>) {
    let mut choice = choice(py);
    choice.threads.get_or_insert(0);
    // Dropping these would wake threads that do not exist.
    std::mem::forget((choice.pool.take(), IDLE.take()));
}

/// The threads on which one call runs.
pub struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    pub fn current(py: Python<'_>) -> Result<Self> {
        let mut choice = choice(py);
        if let (Some(threads), None) = (choice.threads, &choice.pool) {
            choice.pool = Some(Arc::new(ThreadPoolBuilder::new().num_threads(threads).build()?));
        }
        Ok(Self(choice.pool.clone()))
    }

    pub fn run<T: Send>(&self, job: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(job),
            None => job(),
        }
    }
}

/// A thread that runs one job at a time, and ends once this is dropped and its job is over.
pub struct Runner(Sender<Box<dyn FnOnce() + Send>>);

thread_local! {
    /// The runner of this thread's last job. Starting another would add 50 µs or more to each call.
    static IDLE: Cell<Option<Runner>> = const { Cell::new(None) };
}

impl Runner {
    pub fn start(job: impl FnOnce() + Send + 'static) -> Result<Self> {
        let runner = IDLE.take().map_or_else(Self::spawn, Ok)?;
        // A runner is kept only after its job has returned, so its thread is still there.
        runner.0.send(Box::new(job)).ok();
        Ok(runner)
    }

    /// Keeps it for the next job, now that its own has returned.
    pub fn keep(self) {
        IDLE.set(Some(self));
    }

    fn spawn() -> Result<Self> {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        std::thread::Builder::new().name("pufkit".into()).spawn(|| jobs.into_iter().for_each(|job| job()))?;
        Ok(Self(sender))
    }
}
