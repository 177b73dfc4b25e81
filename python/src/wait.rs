//! Running a job without the GIL.
//!
//! Python handles Ctrl-C on its main thread only, and a lab's drivers often belong to one thread too. So a long job runs
//! on a thread of its own, while the caller's thread checks for signals, shows progress and asks the user's device.

use std::{
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

use pufkit::{Cancel, Challenges, Control, Progress, Responses};
use pyo3::{exceptions::PyRuntimeError, prelude::*};

use crate::{
    error::Result,
    threads::{Runner, Workers},
};

/// The time between two looks for a signal, and between two reports of progress.
const TICK: Duration = Duration::from_millis(100);

/// Runs a job that is over in a moment, or that borrows Python's memory, on the caller's thread.
pub fn briefly<T: Send>(py: Python<'_>, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let workers = Workers::current(py)?;
    py.detach(|| workers.run(job))
}

enum Message {
    Progress(Progress),
    Query(Challenges, Sender<Responses>),
}

/// A job's line to the thread that waits for it.
#[derive(Clone)]
pub struct Caller {
    messages: Sender<Message>,
    cancel: Cancel,
}

impl Caller {
    /// `control`, with Ctrl-C and the display of progress.
    pub fn control(&self, control: Control) -> Control {
        let messages = self.messages.clone();
        let report = move |progress| drop(messages.send(Message::Progress(progress)));
        Control { cancel: self.cancel.clone(), progress: Some(Arc::new(report)), ..control }
    }

    /// The answer of the user's device, unless the caller has stopped waiting.
    pub fn ask(&self, challenges: &Challenges) -> Option<Responses> {
        let (reply, answer) = mpsc::channel();
        self.messages.send(Message::Query(challenges.clone(), reply)).ok()?;
        answer.recv().ok()
    }
}

/// The user's device, as the waiting thread calls it.
pub type Answer<'a> = &'a mut dyn FnMut(&Challenges) -> Result<Responses>;

/// How the caller's thread waits for a job.
pub struct Wait<'a, 'py> {
    /// Takes the seconds so far, and the runs, samples and best accuracy of a search.
    pub show: &'a Bound<'py, PyAny>,
    pub device: Option<Answer<'a>>,
    /// Whether the job is so small that it need not be interrupted.
    pub is_brief: bool,
}

impl<'a, 'py> Wait<'a, 'py> {
    pub fn showing(show: &'a Bound<'py, PyAny>) -> Self {
        Self { show, device: None, is_brief: false }
    }

    pub fn unless_brief(self, is_brief: bool) -> Self {
        Self { is_brief, ..self }
    }

    /// Runs `job`. An exception, such as that of Ctrl-C, ends the wait at once. A search then stops, and any other job
    /// runs out unseen.
    pub fn run<T: Send + 'static>(mut self, job: impl FnOnce(Caller) -> Result<T> + Send + 'static) -> Result<T> {
        let (py, cancel) = (self.show.py(), Cancel::default());
        let (messages, inbox) = mpsc::channel();
        let caller = Caller { messages, cancel: cancel.clone() };
        if self.is_brief {
            drop(inbox);
            return briefly(py, || job(caller));
        }
        let (workers, (finish, finished)) = (Workers::current(py)?, mpsc::channel());
        let runner = Runner::start(move || {
            finish.send(workers.run(|| job(caller.clone()))).ok();
            drop(caller);
        })?;
        self.serve(inbox).inspect_err(|_| cancel.cancel())?;
        let result = finished.try_recv().map_err(|_| PyRuntimeError::new_err("a fault in pufkit ended this job"))?;
        runner.keep();
        result
    }

    /// Returns when the job has dropped its line.
    fn serve(&mut self, mut inbox: mpsc::Receiver<Message>) -> Result<()> {
        let (py, start) = (self.show.py(), Instant::now());
        let (mut next_tick, mut latest) = (start + TICK, None);
        loop {
            let inbox = &mut inbox;
            match py.detach(move || inbox.recv_timeout(next_tick.saturating_duration_since(Instant::now()))) {
                Ok(Message::Progress(Progress { runs, samples, accuracy, .. })) => {
                    latest = Some((runs, samples, accuracy));
                }
                Ok(Message::Query(challenges, reply)) => {
                    if let Some(device) = &mut self.device {
                        reply.send(device(&challenges)?).ok();
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            if Instant::now() >= next_tick {
                py.check_signals()?;
                self.show.call1((start.elapsed().as_secs_f64(), latest))?;
                next_tick = Instant::now() + TICK;
            }
        }
    }
}
