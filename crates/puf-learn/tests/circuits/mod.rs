//! LR on circuits: small rows of the published table, and circuits that have no name.

use puf_core::{Bias, Blueprint, Challenges, Circuit, Measurement, Noise, Puf};
use puf_learn::{Budget, Dataset, Ending, Learner, Lr, Reliability, SoftPuf, StopRule, WiredLr};

use super::{agreement, blueprint, control, crps, fit};

fn circuit(body: &str) -> Circuit {
    format!("challenge 64 {body}").parse().unwrap()
}

#[test]
fn published_circuits_are_learned_with_and_without_noise_and_bias() {
    let rows = [
        ("ff:1@15-25,30-40,45-55", 10_000),
        ("ff:4@20-40", 100_000),
        ("mpuf:3", 40_000),
        ("rmpuf:3", 60_000),
        ("oax:2,2,2", 40_000),
        ("domino:3", 100_000),
        ("xor-ipuf:3", 100_000),
        ("lppuf:2", 20_000),
        ("crc:2", 20_000),
    ];
    for (name, count) in rows {
        let clean = blueprint(name, 64);
        let rough = Blueprint { bias: Bias::Uniformity(vec![0.4]), noise: Noise::Reliability(0.95), ..clean.clone() };
        for (blueprint, count) in [(clean, count), (rough, 2 * count)] {
            let device = blueprint.device(5).unwrap();
            let fitted = fit(&Lr::new(blueprint.design), &crps(&device, count), StopRule::default());
            let agreement = agreement(&fitted.model, &device);
            assert!(agreement > 0.97, "{name} from {count}: {agreement}");
            assert_eq!((fitted.effort.ending, fitted.model.design()), (Ending::Complete, blueprint.design), "{name}");
        }
    }
}

#[test]
fn circuits_with_no_name_are_learned() {
    for body in [
        "response majority([xor(arbiter(c, 2)), arbiter(c), ring(c)])",
        "a = arbiter([c[..30], b@20, c[30..]])  b = arbiter([c[..40], a@35, c[40..]])  response a ^ b",
        "s = arbiter(c)  response arbiter(s ? c : [c[32..], c[..32]]) ^ s",
        "response xor(arbiter(c ^ [c[1..], c[0]] & [c[2..], c[..2]], 2))",
    ] {
        let device = Blueprint::of(circuit(body)).device(5).unwrap();
        let fitted = fit(&WiredLr { wiring: circuit(body).into() }, &crps(&device, 40_000), StopRule::default());
        let agreement = agreement(&fitted.model, &device);
        assert!(agreement > 0.97, "{body}: {agreement}");

        let fresh = Challenges::random(64, 1000, 7).unwrap();
        let soft = fitted.model.expectation(&fresh).unwrap();
        let same = device.eval_bits(&fresh).unwrap().into_iter().zip(soft).filter(|&(bit, soft)| bit == (soft < 0.0));
        assert!(same.count() > 960, "{body}");
    }
}

#[test]
fn loops_that_are_too_many_to_sum_over_are_learned_from_a_mean_and_a_variance() {
    let blueprint = blueprint("ff:1@4-9,8-15,12-20,17-26,22-31,28-37,33-42,39-48,44-53,50-59,55-65,61-70", 64);
    let device = blueprint.device(1).unwrap();
    let fitted = fit(&Lr::new(blueprint.design), &crps(&device, 100_000), StopRule { runs: Some(1), accuracy: None });
    assert!(agreement(&fitted.model, &device) > 0.97);
}

#[test]
fn a_wrong_circuit_is_never_complete() {
    for (truth, given) in [("mpuf:3", "mpuf:2"), ("ff:1@15-25,30-40", "ff:1@15-25"), ("oax:3,0,1", "oax:2,0,1")] {
        let data = Dataset::new(&crps(&blueprint(truth, 64).device(5).unwrap(), 40_000), 4).unwrap();
        let control = control().with_budget(Budget::Samples(20_000_000));
        let fitted = Lr::new(given.parse().unwrap()).fit(&data, None, StopRule::default(), &control).unwrap();
        assert_ne!(fitted.effort.ending, Ending::Complete, "{given} for {truth}");
    }
}

#[test]
fn each_response_bit_of_a_circuit_is_learned_without_its_number() {
    let circuit = circuit("x = arbiter(c, 4)  response [x[0] & x[1], x[2] ^ x[3]]");
    let device = Blueprint::of(circuit.clone()).device(5).unwrap();
    let all = crps(&device, 20_000);
    for (bit, truth) in device.puf().each_output().iter().enumerate() {
        let one = puf_core::CrpSet::new(all.challenges().clone(), all.responses().bit(bit).unwrap()).unwrap();
        let fitted = fit(&WiredLr { wiring: circuit.clone().into() }, &one, StopRule::default());
        assert!(agreement(&fitted.model, &puf_core::Device::new(truth.clone(), 0.0).unwrap()) > 0.97, "bit {bit}");
    }
}

#[test]
fn unsteady_readings_break_a_circuit_that_is_beyond_lr() {
    let blueprint = Blueprint { noise: Noise::ChainReliability(0.98), ..blueprint("oax:2,2,6", 64) };
    let device = blueprint.device(5).unwrap();
    let how = Measurement { repeats: 11, ..Measurement::once(2) };
    let read = device.measure(&Challenges::random(64, 200_000, 1).unwrap(), how).unwrap();
    let fitted = fit(&Reliability { design: Some(blueprint.design) }, &read, StopRule::default());
    assert!(agreement(&fitted.model, &device) > 0.97);
}
