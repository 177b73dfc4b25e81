//! The options of every command that searches for a model, with its progress bar and Ctrl-C.

use std::{sync::Arc, time::Duration};

use pufkit::{Budget, Cancel, Control, Progress, percent};

use crate::output::progress;

#[derive(clap::Args)]
pub struct SearchArgs {
    /// The seed of everything random
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Stop after this long with the best model so far, as Ctrl-C does
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = crate::values::duration)]
    time_limit: Duration,
}

impl SearchArgs {
    /// Runs `search` under a progress bar. A first Ctrl-C cancels it, and a second ends the program.
    pub fn run<T>(&self, search: impl FnOnce(&Control) -> T) -> T {
        let cancel = Cancel::default();
        let flag = cancel.clone();
        crate::interrupt::on_next(move || flag.cancel());

        let bar = progress("preparing", Some(self.time_limit.as_millis() as u64));
        let shown = bar.clone();
        let show = move |Progress { samples, runs, accuracy, .. }| {
            shown.set_position(shown.elapsed().as_millis() as u64);
            let best = if accuracy > 0.0 { format!(", best so far {}", percent(accuracy)) } else { String::new() };
            shown.set_message(format!("run {runs}, {}M samples{best}", samples / 1_000_000));
        };
        let budget = Budget::Time(self.time_limit);
        let result = search(&Control { seed: self.seed, budget, cancel, progress: Some(Arc::new(show)) });
        bar.finish_and_clear();
        result
    }
}
