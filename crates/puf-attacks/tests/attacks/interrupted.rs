//! Fits that are cut short. A cancel that is raised beforehand stands in for the clock.

use puf_attacks::{Attack, Control, Ending, LeastSquares, Lmn};
use puf_core::{Blueprint, Challenges, Design, OpticalPuf, Puf, Responses};
use puf_learn::{Features, predict_in_time};

fn cancelled() -> Control {
    let control = Control::default();
    control.cancel.cancel();
    control
}

#[test]
fn least_squares_stops_within_its_first_pass_and_has_a_model() {
    let (device, challenges) = (OpticalPuf::random(64, 8, 1).unwrap(), Challenges::random(64, 100_000, 2).unwrap());
    let attack = LeastSquares { terms: Features::QUADRATIC.into(), mapping: None };
    let fitted = attack.run(&device.crps(&challenges).unwrap(), &cancelled()).unwrap();
    assert!(fitted.effort.ending == Ending::Cancelled && fitted.effort.samples < 20_000, "{:?}", fitted.effort);
    let fresh = device.crps(&Challenges::random(64, 1000, 3).unwrap()).unwrap();
    let found = puf_metrics::correlation(&fitted.model.eval(fresh.challenges()).unwrap(), fresh.responses()).unwrap();
    assert!(found.iter().all(|correlation| correlation.estimate > 0.85), "{found:?}");
}

#[test]
fn lmn_stops_after_its_first_block_and_has_a_model() {
    let device = Blueprint::new(Design::ARBITER, 32).device(1).unwrap();
    let attack = Lmn { terms: Features::PARITY.into(), mapping: Some(Default::default()) };
    let fitted = attack.run(&device.crps(&Challenges::random(32, 50_000, 2).unwrap()).unwrap(), &cancelled()).unwrap();
    assert!(fitted.effort.samples < 5000 && fitted.validation_accuracy > 0.9);
}

/// A model that takes a fifth of a second for each call.
struct Slow<P>(P);

impl<P: Puf> Puf for Slow<P> {
    fn challenge_bits(&self) -> usize {
        self.0.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        std::thread::sleep(std::time::Duration::from_millis(200));
        self.0.eval(challenges)
    }
}

#[test]
fn predictions_are_whole_unless_a_slow_model_is_interrupted() {
    fn check(model: impl Puf) {
        let challenges = Challenges::random(16, 3001, 1).unwrap();
        let all = model.eval(&challenges).unwrap();
        assert_eq!(predict_in_time(&model, &challenges, &Control::default()).unwrap(), all);
        assert_eq!(predict_in_time(&Slow(model), &challenges, &cancelled()).unwrap(), all.slice(0..256));
    }
    check(Blueprint::new(Design::ARBITER, 16).device(2).unwrap());
    check(OpticalPuf::random(16, 3, 2).unwrap());
}
