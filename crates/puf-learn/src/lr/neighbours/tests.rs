use puf_core::{Blueprint, Challenges, Coding, CrpSet, Mapping, Puf, seed};
use rand::Rng as _;

use super::{cluster::Groups, plane::Fit};
use crate::{Control, run::Meter};

/// `count` groups of ten challenges, each member with up to two features flipped, and each row's group.
fn clustered(stages: usize, count: usize) -> (CrpSet, Vec<usize>) {
    let mut rng = seed::rng(1, &[]);
    let mut features = Vec::new();
    for centre in Challenges::random(stages, count, 2).unwrap().iter() {
        for _ in 0..10 {
            let flipped = [rng.random_range(0..2 * stages), rng.random_range(0..2 * stages)];
            features.push(Vec::from_iter((0..stages).map(|feature| centre[feature] ^ flipped.contains(&feature))));
        }
    }
    let as_features = Mapping { parity_features: true, ..Mapping::default() };
    let challenges = as_features.apply(&Challenges::from_rows(stages, features).unwrap()).unwrap();
    let device = Blueprint::new("xor:2".parse().unwrap(), stages).device(3).unwrap();
    (device.crps(&challenges).unwrap(), (0..10 * count).map(|row| row / 10).collect())
}

fn random_weights(count: usize) -> Vec<f32> {
    let mut rng = seed::rng(4, &[]);
    (0..count).map(|_| rng.random_range(-0.4..0.4)).collect()
}

#[test]
fn a_cluster_gives_the_sums_of_its_members_own_features() {
    let control = Control::default();
    let meter = Meter::new(&control);
    for stages in [33, 64, 130] {
        let (crps, groups) = clustered(stages, 5);
        let groups = Groups::new(&crps, &groups).unwrap();
        let clusters = groups.clusters(Mapping::default(), &mut meter.run(0, 0, None, u64::MAX)).unwrap();
        let features = crps.challenges().parity().to_array::<f32>(Coding::PlusMinus).unwrap();
        let (weights, factors) = (random_weights(stages + 1), random_weights(10));
        assert_eq!(clusters.len(), 5);
        for (index, cluster) in clusters.iter().enumerate() {
            let feature = |member: usize, i: usize| features.get((10 * index + member, i)).copied().unwrap_or(1.0);
            let (mut delays, mut sums) = (Vec::new(), vec![0.0; stages + 1]);
            cluster.delays(&weights, cluster.centre_delay(&weights), &mut delays);
            cluster.add_features(&factors, &mut sums);
            for (member, delay) in delays.iter().enumerate() {
                let naive: f32 = (0..=stages).map(|i| weights[i] * feature(member, i)).sum();
                assert!((delay - naive).abs() < 1e-4);
            }
            for (i, sum) in sums.iter().enumerate() {
                let naive: f32 = (0..10).map(|member| factors[member] * feature(member, i)).sum();
                assert!((sum - naive).abs() < 1e-4);
            }
        }
    }
}

#[test]
fn the_gradient_of_a_plane_equals_finite_differences() {
    const STEP: f32 = 2e-3;
    let control = Control::default();
    let meter = Meter::new(&control);
    let run = &mut meter.run(0, 0, None, u64::MAX);
    let (crps, groups) = clustered(32, 40);
    let clusters = Groups::new(&crps, &groups).unwrap().clusters(Mapping::default(), run).unwrap();
    let fit = Fit { clusters: &clusters, responses: &super::plane::residuals(&clusters, &[]) };
    let weights = random_weights(33);
    let (_, gradient) = fit.evaluate(weights.clone(), 0.6, run);
    assert!(gradient.iter().any(|slope| slope.abs() > 1.0));
    for (i, slope) in gradient.iter().enumerate() {
        let [above, below] = [STEP, -STEP].map(|step| {
            let mut moved = weights.clone();
            moved[i] += step;
            fit.evaluate(moved, 0.6, run).0.evidence
        });
        assert!(((above - below) / (2.0 * STEP) - slope).abs() < 0.05, "weight {i}");
    }
}
