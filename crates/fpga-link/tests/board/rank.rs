//! The ranking of placements.

use fpga_link::{Candidate, Capture, Emulator, Finalists, Placement, Protocol, Ranking, Wire};
use puf_core::{Bias, Blueprint, Preset};
use tempfile::tempdir;

use crate::connect;

#[test]
fn the_rules_choose_the_finalists_of_the_papers_table_1() {
    let candidate = |placement: &str, chains: &[f64], final_uniformity| Candidate {
        name: placement.into(),
        placement: Some(placement.into()),
        chain_uniformity: chains.into(),
        final_uniformity,
    };
    let mut candidates: Vec<_> = (Preset::ALL.iter().zip(["random-1", "random-2", "a", "ab"]))
        .map(|(preset, placement)| candidate(placement, &preset.chain_uniformity, preset.final_uniformity))
        .collect();
    candidates.push(candidate("random-3", &[0.5; 6], 0.39));
    candidates.push(candidate("random-4", &[0.1, 0.9, 0.1, 0.9, 0.1, 0.9], 0.45));
    let ranking = Ranking::new(candidates);
    assert_eq!(ranking.by_chains, [0, 1, 2, 3, 5]);
    let finalists = |family, first, by_final| Finalists { family, by_chains: Some(first), by_final };
    assert_eq!(ranking.finalists, [finalists("random", 0, 1), finalists("pattern", 2, 3)]);
}

#[test]
fn uniqueness_exposes_a_placement_whose_uniformity_is_perfect() {
    let (folder, mut paths) = (tempdir().unwrap(), Vec::new());
    // The last capture of each placement is of its first board again.
    for (seed, routing, uniformity) in [(1, 0.999, 0.5), (2, 0.0, 0.45)] {
        let bias = Bias::Uniformity(vec![uniformity]);
        let blueprint = Blueprint { routing, bias, ..Blueprint::new("xor:2".parse().unwrap(), 64) };
        for board in [0, 1, 2, 0] {
            let (device, protocol) = (blueprint.member(7, board).unwrap(), Protocol::default());
            let emulator =
                Emulator::of_placed_device(device, Placement::random(seed), protocol, Wire::default()).unwrap();
            let path = folder.path().join(format!("{}.crp", paths.len()));
            Capture::seeded(0, 5000).run(&mut *connect(&emulator, protocol), &path, |_| {}).unwrap();
            paths.push(path);
        }
    }
    let ranking = Ranking::read(&paths, || ()).unwrap();
    assert!(ranking.by_chains[0] < 4);
    let [best, worst] = &ranking.by_uniqueness[..] else { panic!("{ranking:?}") };
    assert_eq!([&best.candidates, &worst.candidates], [&[4, 5, 6], &[0, 1, 2]]);
    assert!(best.chain_uniqueness.iter().all(|&share| share > 0.4), "{best:?}");
    assert!(worst.chain_uniqueness.iter().all(|&share| share < 0.03), "{worst:?}");
    assert!(Ranking::read(&[&paths[0], &paths[4]], || ()).unwrap().by_uniqueness.is_empty());
}
