//! One operation at one size and stage count.

use std::{hint::black_box, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use puf_core::{Blueprint, Challenges, CrpSet, DelayPuf, Device, Measurement, Noise, OpticalPuf, Puf};
use serde_json::{Value, json};

use super::usage::peak_bytes;
use crate::peer::Peer;

pub struct Cell<'a> {
    pub stages: usize,
    pub size: usize,
    /// As many as `size`. pypuf has the same.
    pub challenges: Challenges,
    pub peer: &'a mut Peer,
    /// Whether pypuf is timed too.
    pub compared: bool,
    pub timing: Timing,
}

#[derive(Clone, Copy, Default)]
pub struct Timing {
    /// `None` if the operation does not exist for this many stages.
    pub ours: Option<f64>,
    pub theirs: Option<f64>,
    pub memory: f64,
}

impl Cell<'_> {
    /// Times `work`: the least of up to five batches of at least 2 ms, which end once they have taken 0.2 s in all.
    pub fn ours<T, E: Into<anyhow::Error>>(&mut self, mut work: impl FnMut() -> Result<T, E>) -> Result<T> {
        let first = ProcessTime::now();
        let (result, memory) = peak_bytes(&mut work);
        let (result, mut least) = (result.map_err(Into::into)?, first.elapsed().as_secs_f64());
        for _ in (0..5).take_while(|_| first.elapsed().as_secs_f64() < 0.2) {
            let (start, mut calls) = (ProcessTime::now(), 0);
            while start.elapsed().as_secs_f64() < 0.002 || calls == 0 {
                (0..calls.max(1)).for_each(|_| drop(black_box(work())));
                calls += calls.max(1);
            }
            least = least.min(start.elapsed().as_secs_f64() / f64::from(calls));
        }
        (self.timing.ours, self.timing.memory) = (Some(least), memory);
        Ok(result)
    }

    /// Times `puf` with these arguments, in the shared folder: the least of three runs. `FRESH` stands for a new name.
    pub fn command(&mut self, arguments: &str) -> Result<()> {
        let this = std::env::current_exe()?;
        for _ in 0..3 {
            let (mut command, scratch) = (Command::new(&this), tempfile::tempdir_in(self.file(""))?);
            let fresh = scratch.path().file_name().unwrap_or_default().display();
            let arguments = arguments.replace("FRESH", &format!("{fresh}/new"));
            command.arg("--").arg(this.with_file_name("puf")).args(arguments.split(' ')).args(["--threads", "1"]);
            let output = command.current_dir(self.file("")).output()?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let (seconds, memory): (f64, f64) = serde_json::from_slice(&output.stdout)?;
            (self.timing.ours, self.timing.memory) = (Some(self.timing.ours.unwrap_or(seconds).min(seconds)), memory);
        }
        Ok(())
    }

    /// Times the method `name` of `Operations` in `operations.py`, and gives what it reports.
    pub fn theirs(&mut self, name: &str, arguments: Value) -> Result<Option<Value>> {
        if !self.compared {
            return Ok(None);
        }
        let mut reply = self.ask(name, arguments)?;
        self.timing.theirs = reply["seconds"].as_f64();
        Ok(Some(reply["answer"].take()))
    }

    /// Like [`Self::theirs`], and checks that pypuf's answer is within `tolerance` of `ours`.
    pub fn agree(&mut self, name: &str, arguments: Value, ours: f64, tolerance: f64) -> Result<()> {
        let Some(answer) = self.theirs(name, arguments)? else { return Ok(()) };
        let theirs = answer.as_f64().context("the answer is no number")?;
        ensure!((ours - theirs).abs() <= tolerance, "we have {ours}, and pypuf {theirs}");
        Ok(())
    }

    fn ask(&mut self, name: &str, arguments: Value) -> Result<Value> {
        let (file, stages, size) = (self.file(&format!("challenges-{}", self.stages)), self.stages, self.size);
        self.peer.ask(json!({
            "job": "operation", "name": name, "file": file, "stages": stages, "size": size, "arguments": arguments
        }))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.peer.file(name)
    }

    /// The device of this design that pypuf uses.
    pub fn device(&mut self, design: &str) -> Result<Box<dyn Puf>> {
        let weights = self.ask("device", json!({"design": design}))?["answer"].take();
        Ok(match design.starts_with("optical") {
            true => Box::new(serde_json::from_value::<OpticalPuf>(weights)?),
            false => Box::new(DelayPuf::from_chains(design.parse()?, &serde_json::from_value::<Vec<_>>(weights)?)?),
        })
    }

    /// Its CRPs.
    pub fn crps(&mut self, design: &str) -> Result<CrpSet> {
        Ok(self.device(design)?.crps(&self.challenges)?)
    }

    /// A noisy device of our own.
    pub fn noisy(&self, design: &str) -> Result<Device> {
        Ok(Blueprint { noise: Noise::Noisiness(0.1), ..Blueprint::new(design.parse()?, self.stages) }.device(1)?)
    }

    /// Eleven readings of each challenge by such a device.
    pub fn repeated(&self, design: &str) -> Result<CrpSet> {
        Ok(self.noisy(design)?.measure(&self.challenges, Measurement { repeats: 11, ..Measurement::once(1) })?)
    }
}

/// Checks the first responses against pypuf's, which are ±1 or real values, row by row.
pub fn check_responses(ours: &puf_core::Responses, theirs: Option<Value>, tolerance: f64) -> Result<()> {
    let theirs: Vec<f64> = theirs.map(serde_json::from_value).transpose()?.unwrap_or_default();
    for (index, theirs) in theirs.into_iter().enumerate() {
        let (row, column) = (index / ours.width(), index % ours.width());
        let agrees = match ours.reals() {
            Some(columns) => (columns[column][row] - theirs).abs() <= tolerance,
            None => theirs == 0.0 || ours.bits().unwrap()[column][row] == (theirs < 0.0),
        };
        ensure!(agrees, "response {row} differs from pypuf's");
    }
    Ok(())
}
