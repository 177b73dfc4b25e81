//! Similarity, correlation and sensitivity.

use puf_core::{Blueprint, Challenges, Design, SideBySide};
use tempfile::TempDir;

use crate::{Parity, assert_near, assert_refused, json, number, stored_crps, stored_json, text};

#[test]
fn similarity_and_correlation_equal_those_of_pypuf() {
    let expected = &stored_json("expected.json")["across_sets"];
    let sets: Vec<_> = expected["names"].as_array().unwrap().iter().map(|n| stored_crps(n.as_str().unwrap())).collect();
    for (a, b) in (0..9).flat_map(|a| (0..9).map(move |b| (a, b))) {
        let found = puf_metrics::similarity(sets[a].responses(), sets[b].responses()).unwrap();
        assert_near(found.estimate, number(&expected["similarity_data"][a][b]), 1e-12);
    }
    let r = number(&expected["correlation_data_first_two"]);
    assert_near(puf_metrics::correlation(sets[0].responses(), sets[1].responses()).unwrap()[0].estimate, r, 1e-7);
    let report = json(crate::fixture(""), "metrics arbiter_64.crps.npz xor4_64.crps.npz");
    assert_near(number(&report["comparison"]["correlations"][0][1]), r, 1e-7);
}

#[test]
fn the_sensitivity_of_a_parity_has_its_exact_values() {
    let (puf, challenges) = (Parity { bits: 70, of: vec![3, 63, 64] }, Challenges::random(70, 20_000, 1).unwrap());
    for chance in [0.0, 0.01, 0.3, 1.0] {
        let found = puf_metrics::noise_sensitivity(&puf, &challenges, chance, 2).unwrap();
        assert_near(found.estimate, (1.0 - (1.0 - 2.0 * chance).powi(3)) / 2.0, 2.0 * (found.high - found.estimate));
    }
    let found = puf_metrics::avalanche(&puf, &challenges, 2).unwrap();
    let changing =
        |shares: &[puf_metrics::Share]| Vec::from_iter((0..shares.len()).filter(|&i| shares[i].estimate > 0.0));
    assert_eq!((changing(&found.by_bit), changing(&found.by_pair)), (vec![3, 63, 64], vec![2, 3, 62, 64]));
    for (flips, share) in (1..).map(f64::from).zip(&found.by_distance) {
        // One or all three of the bits are among those flipped.
        let (rest, orders) = (70.0 - flips, 70.0 * 69.0 * 68.0);
        let odd = (3.0 * flips * rest * (rest - 1.0) + flips * (flips - 1.0) * (flips - 2.0)) / orders;
        assert_near(share.estimate, odd, 0.015);
    }
}

#[test]
fn several_response_bits_share_a_total_influence() {
    let both = SideBySide(vec![Parity { bits: 300, of: vec![0] }, Parity { bits: 300, of: vec![0, 5, 299] }]);
    let total = puf_metrics::total_influence(&both, &Challenges::random(300, 100, 1).unwrap()).unwrap();
    assert_eq!([total.low, total.estimate, total.high], [2.0; 3]);
}

#[test]
fn the_interval_of_the_total_influence_covers_the_truth_19_times_in_20() {
    let device = Blueprint::new(Design::ARBITER, 16).device(1).unwrap();
    let all = Challenges::from_words(16, Vec::from_iter(0..1 << 16)).unwrap();
    let truth = puf_metrics::total_influence(&device, &all).unwrap().estimate;
    let covers = |&seed: &u64| {
        let found = puf_metrics::total_influence(&device, &Challenges::random(16, 300, seed).unwrap()).unwrap();
        (found.low..=found.high).contains(&truth)
    };
    assert!((930..=970).contains(&(0..1000).filter(covers).count()));
}

#[test]
fn the_command_measures_a_saved_device() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design arbiter --bias 0 --crps 1 -o one.crp --weights device.json");
    let report = json(&folder, "sensitivity device.json");
    assert!(report["influence"][63] == 1.0 && number(&report["influence"][0]) < 0.1);
    assert_near(number(&report["total_influence"]), 32.0, 6.0);
    assert!(text(&folder, "sensitivity device.json --crps 100").contains("100.00%"));
    assert_refused(&folder, "sensitivity device.json --chance 2", "from 0 to 1");
}
