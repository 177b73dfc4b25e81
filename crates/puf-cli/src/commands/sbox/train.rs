//! `puf sbox train`

use std::{
    hash::{BuildHasher, RandomState},
    ops::ControlFlow,
    time::{Duration, Instant},
};

use anyhow::Result;
use nn_sbox::train::{Objective, Training};

use super::Job;
use crate::output::{Output, progress};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puf sbox train --key 0x25 --hidden 128 -o net.json\n  \
    puf sbox train --key 0x25 --l2 1e-4 -o paper.json")]
pub struct Args {
    #[command(flatten)]
    job: Job,
    /// Hidden neurons
    #[arg(long, value_name = "M", default_value_t = Training::default().hidden)]
    hidden: usize,
    /// Use the paper's method, cross-entropy with this L2 weight (0 for none); it may leave faulty outputs
    #[arg(long, value_name = "WEIGHT")]
    l2: Option<f32>,
    /// The precision of the paper's method: weights are multiplied by this and rounded
    #[arg(long, requires = "l2", default_value_t = 10.0)]
    scale: f32,
    /// Training steps, at most
    #[arg(long, value_name = "N", default_value_t = Training::default().steps)]
    steps: usize,
    /// Seed of the starting weights; with a known seed, fault counts can identify the key [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Stop training after this long
    #[arg(long, value_name = "SECONDS", value_parser = crate::values::duration)]
    time_limit: Option<Duration>,
}

pub fn run(args: Args, output: &Output) -> Result<()> {
    let Args { job, hidden, l2, scale, steps, seed, time_limit } = args;
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    let objective = l2.map_or(Objective::WorstFault, |l2| Objective::CrossEntropy { l2, scale });
    let (bar, start) = (progress("training", Some(steps as u64)), Instant::now());
    let network = Training { hidden, objective, steps, seed }.run_with(&job.start(output)?, |steps| {
        bar.set_position(steps as u64);
        if time_limit.is_some_and(|limit| start.elapsed() > limit) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    drop(bar);
    job.finish(&network, output)
}
