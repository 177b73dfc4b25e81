//! The SIMD level is set for the whole process, so this test has a program to itself.

use puf_core::{Blueprint, Challenges, Puf, simd};
use puf_learn::{Budget, Control, Dataset, Learner, Lr, Network, PaperLr, StopRule};

#[test]
fn every_level_learns() {
    let control = Control::default().with_budget(Budget::Samples(100_000_000));
    let data = |design: &str| {
        let device = Blueprint::new(design.parse().unwrap(), 40).device(1).unwrap();
        Dataset::new(&device.crps(&Challenges::random(40, 20_000, 2).unwrap()).unwrap(), 3).unwrap()
    };
    for (name, _) in simd::levels() {
        simd::force(name).unwrap();
        let joint = Lr::new("ipuf:1,2".parse().unwrap()).fit(&data("ipuf:1,2"), None, StopRule::default(), &control);
        let published = PaperLr::new(2).fit(&data("xor:2"), None, StopRule::default(), &control);
        assert!(joint.unwrap().validation_accuracy > 0.97 && published.unwrap().validation_accuracy > 0.97, "{name}");
        let stop = StopRule { accuracy: Some(0.95), ..StopRule::default() };
        let network = Network::default().fit(&data("xor:2"), None, stop, &control).unwrap();
        assert!(network.validation_accuracy >= 0.95, "{name}");
    }
}
