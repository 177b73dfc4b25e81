//! Ctrl-C. It ends the program and leaves no temporary file, unless a command has asked to handle the first one.

use std::sync::{Mutex, PoisonError};

type Action = Box<dyn FnOnce() + Send>;

static ON_NEXT: Mutex<Option<Action>> = Mutex::new(None);

fn replace_action(action: Option<Action>) -> Option<Action> {
    std::mem::replace(&mut ON_NEXT.lock().unwrap_or_else(PoisonError::into_inner), action)
}

/// Makes the next Ctrl-C call `action` instead of ending the program.
pub fn on_next(action: impl FnOnce() + Send + 'static) {
    replace_action(Some(Box::new(action)));
}

/// Starts to listen. `kill` and a batch system's time limit leave no temporary file either.
#[cfg(unix)]
pub fn listen() -> anyhow::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            if let Some(action) = replace_action(None).filter(|_| signal == SIGINT) {
                action();
            } else {
                puf_save::abandon_drafts();
                // A shell leaves its loop only if the program dies of the signal.
                signal_hook::low_level::emulate_default_handler(signal).ok();
            }
        }
    })?;
    Ok(())
}

/// Starts to listen.
#[cfg(not(unix))]
pub fn listen() -> anyhow::Result<()> {
    Ok(ctrlc::set_handler(|| match replace_action(None) {
        Some(action) => action(),
        None => {
            puf_save::abandon_drafts();
            std::process::exit(130);
        }
    })?)
}
