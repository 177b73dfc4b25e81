//! The CPU seconds of each call of the `pufkit` crate, as JSON, for `benches/python/times.py` to set beside Python's.
//!
//! Its arguments are the number of CRPs, and a folder with the files `read.crp` and `model.json`.

use std::{collections::BTreeMap, hint::black_box, path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use cpu_time::ProcessTime;
use pufkit::{
    AttackOptions, Budget, ChallengeOptions, Challenges, Control, CrpSet, DesignSpec, DeviceSpec, Model, Puf,
    SensitivityOptions, Simulation,
    core::Measurement,
    sbox::{self, Table, attack::Experiment},
};

/// The least of 7 batches of 5 ms or more, as in `times.py`.
fn least<T, E: Into<anyhow::Error>>(work: impl Fn() -> Result<T, E>) -> Result<f64> {
    let batch = |calls: u32| -> Result<f64> {
        let start = ProcessTime::now();
        for _ in 0..calls {
            black_box(work().map_err(Into::into)?);
        }
        Ok(start.elapsed().as_secs_f64() / f64::from(calls))
    };
    let calls = ((0.005 / batch(1)?.min(batch(1)?)) as u32).max(1);
    (0..7).try_fold(f64::INFINITY, |least, _| Ok(least.min(batch(calls)?)))
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let size: usize = arguments.next().context("give the number of CRPs")?.parse()?;
    let folder = PathBuf::from(arguments.next().context("give a folder")?);

    let (design, spec) = ("xor:2".parse::<DesignSpec>()?, DeviceSpec::of("xor:2")?);
    let simulation = Simulation { device: spec.clone(), crps: size, seed: 1, ..Simulation::default() };
    let boards = pufkit::simulate(&Simulation { devices: 4, ..simulation.clone() })?;
    let (board, model) = (&boards.sources[0], &boards.models[0]);
    let challenges = Challenges::random(64, size, 1)?;
    let crps = CrpSet::new(challenges.clone(), board.responses.clone())?;
    let noisy = DeviceSpec { noise: Some(0.05), ..spec.clone() }.blueprint(1, 0)?.device(1)?;
    let list = ChallengeOptions { design: Some("xor:8".parse()?), crps: size, ..ChallengeOptions::default() };
    let flips = SensitivityOptions { crps: size / 10, ..SensitivityOptions::default() };
    let (told, control) = (AttackOptions { design: Some(design.clone()), ..Default::default() }, Control::default());
    let one_flip = SensitivityOptions { crps: 1, ..SensitivityOptions::default() };
    let no_time = Control::default().with_budget(Budget::Time(Duration::ZERO));
    let build = || sbox::build::build(&Table::aes().keyed(0x25)?, 24);
    let network = build()?;

    let times = BTreeMap::from([
        ("random_challenges", least(|| Challenges::random(64, size, 1))?),
        ("chosen_challenges", least(|| pufkit::challenges(&list))?),
        ("predict", least(|| model.eval(&challenges))?),
        ("eval", least(|| noisy.measure(&challenges, Measurement::once(1)))?),
        ("simulate", least(|| pufkit::simulate(&simulation))?),
        ("sample", least(|| crps.sample(size / 2, 0))?),
        ("save", least(|| pufkit::convert(board, folder.join("saved.crp"), &Default::default()))?),
        ("read", least(|| pufkit::read(folder.join("read.crp"), &Default::default()))?),
        ("inspect", least(|| pufkit::inspect(board))?),
        ("measure", least(|| pufkit::measure(&boards.sources, &Default::default()))?),
        ("score", least(|| pufkit::score(model, [board], None))?),
        ("sensitivity", least(|| pufkit::sensitivity(model, &flips))?),
        ("fit", least(|| pufkit::fit(board, &told, &control))?),
        ("attack", least(|| pufkit::attack(board, &told, &control))?),
        ("Device", least(|| spec.blueprint(1, 0)?.device(1))?),
        ("sensitivity of 1 challenge", least(|| pufkit::sensitivity(model, &one_flip))?),
        ("fit in no time", least(|| pufkit::fit(board, &told, &no_time))?),
        ("score of 1 CRP", least(|| pufkit::score(model, [crps.slice(0..1)], None))?),
        ("measure of 1 CRP", least(|| pufkit::measure([crps.slice(0..1)], &Default::default()))?),
        ("Model.load", least(|| Model::load(folder.join("model.json")))?),
        ("show_design", least(|| pufkit::show_design(&design, None))?),
        ("sbox.build", least(build)?),
        ("Network.faults", least(|| pufkit::sbox_faults("network", &network, &Default::default()))?),
        ("sbox.attack", least(|| pufkit::sbox_attack(&Experiment::default()))?),
    ]);
    println!("{}", serde_json::to_string(&times)?);
    Ok(())
}
