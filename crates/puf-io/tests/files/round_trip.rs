use proptest::{prelude::*, test_runner::RngSeed};
use puf_io::{read_crps, write_crps};

use super::*;

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_format_gives_back_what_it_accepts(
        bits in prop_oneof![1..10usize, 60..70usize, 124..132usize, 1020..1026usize],
        rows in prop_oneof![1..5usize, 60..300usize],
        width in prop_oneof![Just(1), 2..4u64, Just(65)],
        repeats in prop_oneof![Just(1), 2..5u32],
        key: u64,
    ) {
        let (set, folder) = (random_set(bits, rows, width, repeats, key), tempfile::tempdir().unwrap());
        for name in ["a.crp", "a.npz", "a.csv", "a.txt"].into_iter().filter(|&name| name != "a.txt" || bits % 4 == 0) {
            let path = folder.path().join(name);
            write_crps(&path, &set).unwrap();
            let back = read_crps(&path).unwrap();
            if repeats > 1 && matches!(name, "a.csv" | "a.txt") {
                prop_assert_eq!(back.merge_repeats().unwrap().responses().counts().cloned(), set.merge_repeats().unwrap().responses().counts().cloned());
                prop_assert!(bits < 60 || back.merge_repeats().unwrap() == set);
            } else {
                prop_assert_eq!(&back, &set, "{}", name);
            }
        }
    }
}

#[test]
fn the_final_bit_survives_or_the_format_is_refused() {
    let (set, folder) = (with_final_bit(random_set(64, 20, 3, 1, 1), 1), tempfile::tempdir().unwrap());
    for path in ["a.crp", "a.npz", "a.csv"].map(|name| folder.path().join(name)) {
        write_crps(&path, &set).unwrap();
        assert_eq!(read_crps(&path).unwrap(), set);
    }
    assert_refused(advised(write_crps(folder.path().join("a.txt"), &set)), "Bit, Some(\"1\")");
}

#[test]
fn a_refused_write_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    let uneven = random_set(8, 100, 1, 1, 1).merge_repeats().unwrap();
    for (name, set, cause) in [
        ("a.txt", random_set(33, 5, 1, 1, 1), "no multiple of 4"),
        ("a.npz", uneven.clone(), "equally often"),
        ("a.dat", uneven, "end it in .crp"),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, "old").unwrap();
        assert_refused(write_crps(&path, &set), cause);
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
    }
}

#[test]
fn a_stuck_end_bit_is_not_taken_for_the_constant_of_parity_features() {
    let (challenges, responses) = random_set(33, 100, 1, 1, 1).into_parts();
    let folder = tempfile::tempdir().unwrap();
    for stuck in [0, 32] {
        let words: Vec<u64> = challenges.words().iter().map(|word| word & !(1 << stuck)).collect();
        let set = CrpSet::new(puf_core::Challenges::from_words(33, words).unwrap(), responses.clone()).unwrap();
        for path in ["a.crp", "a.npz", "a.csv"].map(|name| folder.path().join(name)) {
            write_crps(&path, &set).unwrap();
            assert_eq!(read_crps(&path).unwrap(), set, "{}", path.display());
        }
    }
}
