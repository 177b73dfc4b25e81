//! Each job of the library gives the report that the command prints.

use pufkit::{
    AttackOptions, AuditOptions, Control, ConvertOptions, DeviceSpec, MeasureOptions, Model, Puf, ReadOptions,
    SensitivityOptions, Simulation, SimulationFiles,
};
use serde::Serialize;

use super::*;

/// Times differ from run to run, and the command names files as they were typed.
fn comparable(value: Value, folder: &Path) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(key, _)| key != "seconds");
            kept.map(|(key, value)| (key, comparable(value, folder))).collect()
        }
        Value::Array(items) => items.into_iter().map(|item| comparable(item, folder)).collect(),
        Value::String(text) => text.replace(&format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR), "").into(),
        other => other,
    }
}

#[track_caller]
fn assert_same(folder: &Path, args: &str, report: &impl Serialize) {
    let ours = serde_json::from_str(&serde_json::to_string(report).unwrap()).unwrap();
    assert_eq!(comparable(ours, folder), comparable(json(folder, args), folder), "{args}");
}

#[test]
fn every_job_on_bits_and_on_real_values_reports_what_its_command_does() {
    for (design, more) in [("xor:2", "--reliability 95 --repeats 3"), ("optical:3", "")] {
        let place = tempfile::tempdir().unwrap();
        let (folder, is_bits) = (place.path(), !more.is_empty());
        let device =
            DeviceSpec { stages: Some(16), reliability: is_bits.then_some(0.95), ..DeviceSpec::of(design).unwrap() };
        let repeats = if is_bits { 3 } else { 1 };
        let simulation = Simulation { device, devices: 2, crps: 4_000, repeats, seed: 5, ..Simulation::default() };
        let files = SimulationFiles { crps: folder.join("b.npz"), ..SimulationFiles::default() };
        let args = format!("simulate --design {design} --stages 16 --devices 2 --crps 4000 --seed 5 -o b.npz {more}");
        assert_same(folder, &args, &pufkit::simulate_to_files(&simulation, &files, || ()).unwrap());

        let boards = ["b-0.npz", "b-1.npz"].map(|name| folder.join(name));
        let first = pufkit::read(&boards[0], &ReadOptions::default()).unwrap();
        assert_eq!(first.responses, pufkit::simulate(&simulation).unwrap().sources[0].responses);
        assert_same(folder, "inspect b-0.npz", &pufkit::inspect(&first).unwrap());
        assert_same(folder, "metrics b-0.npz b-1.npz", &pufkit::measure(&boards, &MeasureOptions::default()).unwrap());
        let converted = pufkit::convert(&first, folder.join("b.csv"), &ConvertOptions::default()).unwrap();
        assert_same(folder, "convert b-0.npz b.csv", &converted);

        let attack = pufkit::attack(&first, &AttackOptions::default(), &Control::default()).unwrap();
        assert_same(folder, "attack b-0.npz -o model.json", &attack);
        let model = Model::load(folder.join("model.json")).unwrap();
        assert_eq!(model, attack.model);
        let challenges = first.challenges.as_ref().unwrap();
        assert_same(folder, "predict model.json b-0.npz", &pufkit::predict(&model, challenges).unwrap());
        assert_same(folder, "score model.json b-1.npz", &pufkit::score(&model, [&boards[1]], None).unwrap());
        if is_bits {
            let report = pufkit::sensitivity(&model, &SensitivityOptions::default()).unwrap();
            assert_same(folder, "sensitivity model.json", &report);
            let mut audit = pufkit::audit(&boards, &AuditOptions::default(), &Control::default()).unwrap();
            audit.save(folder.join("audit.html")).unwrap();
            assert_same(folder, "audit b-0.npz b-1.npz -o audit.html", &audit);
        }
    }
}

#[test]
fn weights_from_delays_are_those_of_the_command() {
    let place = tempfile::tempdir().unwrap();
    let chains = [vec![[1.0, 2.0, 3.0, 5.0], [2.0, 2.5, 1.0, 1.5]]];
    std::fs::write(place.path().join("delays.json"), serde_json::to_string(&chains).unwrap()).unwrap();
    assert_same(place.path(), "weights delays.json", &pufkit::weights(&chains, None).unwrap());
}

#[test]
fn a_model_of_your_own_is_scored_like_ours_but_not_saved() {
    struct FirstBit;
    impl Puf for FirstBit {
        fn challenge_bits(&self) -> usize {
            64
        }

        fn eval(&self, challenges: &pufkit::Challenges) -> puf_core::Result<pufkit::Responses> {
            Ok(puf_core::pack(challenges.iter().map(|bits| bits[0])).into())
        }
    }
    let crps = FirstBit.crps(&pufkit::Challenges::random(64, 500, 1).unwrap()).unwrap();
    let model = Model::own(FirstBit);
    assert_eq!(pufkit::score(&model, [crps], None).unwrap().accuracy, [Some(1.0)]);
    let place = tempfile::tempdir().unwrap();
    assert!(model.save(place.path().join("own.json")).unwrap_err().to_string().contains("cannot be saved"));
    assert_eq!(place.path().read_dir().unwrap().count(), 0);
}
