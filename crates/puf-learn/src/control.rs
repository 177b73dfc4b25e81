//! What a caller says about a fit: its seed, how long it may take, and whom to tell how it is going.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

/// How much work a fit may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Budget {
    /// Wall time. A fit that this cuts short depends on the speed of the machine.
    Time(Duration),
    /// Samples processed. The fit repeats exactly, and may overrun by the one run in which the budget is reached.
    Samples(u64),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Time(Duration::from_secs(120))
    }
}

impl Budget {
    /// What is left once `elapsed` has passed and `samples` are processed.
    pub fn after(self, elapsed: Duration, samples: u64) -> Self {
        match self {
            Self::Time(limit) => Self::Time(limit.saturating_sub(elapsed)),
            Self::Samples(limit) => Self::Samples(limit.saturating_sub(samples)),
        }
    }

    /// What is left once `part` of it is set aside.
    pub fn less(self, part: Self) -> Self {
        match part {
            Self::Time(time) => self.after(time, 0),
            Self::Samples(samples) => self.after(Duration::ZERO, samples),
        }
    }

    /// The smaller of this and `most`, if they are of one kind.
    pub fn at_most(self, most: Self) -> Self {
        self.less(self.less(most))
    }

    /// Whether nothing is left.
    pub fn is_spent(self) -> bool {
        matches!(self, Self::Time(Duration::ZERO) | Self::Samples(0))
    }

    /// One of `parts` equal shares.
    pub fn share(self, parts: usize) -> Self {
        let parts = u32::try_from(parts.max(1)).unwrap_or(u32::MAX);
        match self {
            Self::Time(limit) => Self::Time(limit / parts),
            Self::Samples(limit) => Self::Samples(limit / u64::from(parts)),
        }
    }
}

/// A snapshot of a fit, sent about ten times a second.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// Wall time since the fit began.
    pub elapsed: Duration,
    /// Samples processed.
    pub samples: u64,
    /// Runs begun.
    pub runs: usize,
    /// The best validation accuracy so far.
    pub accuracy: f64,
}

/// Asks a fit to stop and to give the best model that it has. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Raises the flag.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Receives [`Progress`], from any thread.
pub type ProgressCallback = Arc<dyn Fn(Progress) + Send + Sync>;

/// The seed, budget, cancellation and progress reporting of a fit. It runs on the current rayon thread pool.
#[derive(Clone, Default)]
pub struct Control {
    /// With one seed, a fit gives the same model on any number of threads, unless time or `cancel` cuts it short.
    pub seed: u64,
    /// 120 seconds by default.
    pub budget: Budget,
    /// Stops the fit early.
    pub cancel: Cancel,
    /// Is told how the fit is going.
    pub progress: Option<ProgressCallback>,
}

impl Control {
    /// The default control with another seed.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// The same control with another budget.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// The same control with what is left of its budget once `elapsed` has passed and `samples` are processed.
    pub fn after(&self, elapsed: Duration, samples: u64) -> Self {
        self.clone().with_budget(self.budget.after(elapsed, samples))
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control").field("seed", &self.seed).field("budget", &self.budget).finish_non_exhaustive()
    }
}

/// When a fit has done enough. By default it goes on until nothing is left to learn.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct StopRule {
    /// Stop as soon as the validation accuracy reaches this share, with no finishing stage.
    pub accuracy: Option<f64>,
    /// Stop after this many runs.
    pub runs: Option<usize>,
}
