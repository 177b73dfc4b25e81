//! The native half of the Python package. It turns Python's values into those of the `pufkit` crate and back, and has
//! no rule of its own. The signatures and docstrings that users see are in `../pufkit/*.py`.

mod arrays;
mod crps;
mod device;
mod error;
mod inputs;
mod jobs;
mod keywords;
mod model;
mod options;
mod report;
mod sbox;
mod simulate;
mod threads;
mod wait;

use std::{ffi::OsString, path::PathBuf};

use pyo3::prelude::*;

/// Runs the `puf` command, and gives its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    let script = arguments.first().map(PathBuf::from);
    py.detach(|| puf_cli::main(arguments, script))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        command,
        crps::{Crps, read},
        device::Device,
        error::Error,
        jobs::{
            attack, attack_device, audit, convert, demo, fit, inspect, list_designs, measure, score, sensitivity,
            show_design,
        },
        model::Model,
        report::Report,
        sbox::{Network, sbox_attack},
        simulate::{chosen_challenges, random_challenges, simulate},
        threads::{after_fork, set_threads},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
