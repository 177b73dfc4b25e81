//! Verdicts on captures that are odd, noisy or damaged, and the designs that they name.

use puf_attacks::{Evaluations, LeastSquares, Misalignment, Scope, evaluate_real};
use puf_core::{Counts, OpticalPuf, pack, seed};

use super::*;

fn judged(crps: CrpSet, samples: u64) -> Evaluations<Mapped<Model>> {
    evaluate_bits(&default_attack(None, Options::default()).unwrap(), crps, None, &control(samples)).unwrap()
}

fn only(crps: CrpSet, samples: u64) -> Evaluation<Mapped<Model>> {
    let mut results = judged(crps, samples);
    assert_eq!(results.misalignment, None);
    results.attacked.remove(0).1
}

fn listed(count: u64, word: impl Fn(u64) -> u64) -> Challenges {
    Challenges::from_words(64, Vec::from_iter((0..count).map(word))).unwrap()
}

fn random(index: u64) -> u64 {
    seed::derive(77, &[index])
}

fn noisy(design: &str, reliability: f64, seed: u64) -> Device {
    let blueprint = Blueprint::new(design.parse().unwrap(), 64);
    Blueprint { noise: Noise::Reliability(reliability), ..blueprint }.device(seed).unwrap()
}

#[test]
fn neighbours_of_training_challenges_are_never_tested_in_whatever_order_they_come() {
    let swept = |centre: u64, sweep: u64| random(centre) ^ sweep << 60;
    let in_turn = listed(9_600, |row| swept(row / 16, row % 16));
    let interleaved = listed(9_600, |row| swept(row % 600, row / 600));
    let scattered = listed(9_600, |row| random(row % 600) ^ 3 << (random(!row) % 63) ^ 3 << (random(row << 20) % 63));
    for challenges in [in_turn, interleaved, scattered] {
        let set = device("xor:8", 64).crps(&challenges).unwrap();
        let split = puf_attacks::Split::new(set.merge_repeats().unwrap(), 1).unwrap();
        let is_near =
            |tested: &u64| split.train.challenges().words().iter().any(|seen| (seen ^ tested).count_ones() < 9);
        assert!(split.test.len() > 80 && !split.test.challenges().words().iter().any(is_near));
        let score = only(set, 10_000_000).score;
        assert_eq!((score.verdict, score.scope), (Verdict::NoAdvantage, Scope::AllChallenges));
    }
}

#[test]
fn challenges_from_a_part_of_the_space_limit_the_verdict_to_those() {
    let scope = |challenges: Challenges| {
        let responses = coin_flips(challenges.len(), 1);
        let set = CrpSet::new(challenges, responses).unwrap().merge_repeats().unwrap();
        puf_attacks::Split::new(set, 1).unwrap().scope
    };
    let lfsr = |state: &mut u64, _| {
        *state = *state << 1 | u64::from((*state & 0xD8 << 56).count_ones() % 2);
        Some(*state)
    };
    for (name, challenges) in [
        ("counter", listed(5_000, |row| row)),
        ("repeated word", listed(5_000, |row| (random(row) & 0xFFFF) * 0x0001_0001_0001_0001)),
        ("low weight", listed(5_000, |row| random(row) & (random(!row) | random(row << 20)))),
        ("stuck bit", listed(5_000, |row| random(row) | 1 << 9)),
        ("checksum", listed(5_000, |row| random(row) ^ u64::from((random(row) & 0x1234_5679).count_ones() % 2))),
    ] {
        assert_eq!(scope(challenges), Scope::LikeThese, "{name}");
    }
    for (name, challenges) in [
        ("random", Challenges::random(200, 300, 1).unwrap()),
        ("LFSR", Challenges::from_words(64, Vec::from_iter((0..5_000).scan(random(0), lfsr))).unwrap()),
        ("every challenge", Challenges::from_words(12, Vec::from_iter(0..4096)).unwrap()),
        ("dense", Challenges::random(20, 100_000, 1).unwrap()),
    ] {
        assert_eq!(scope(challenges), Scope::AllChallenges, "{name}");
    }

    let result = only(device("xor:2", 64).crps(&listed(5_000, |row| row)).unwrap(), 20_000_000);
    let score = result.score;
    assert_eq!(result.design(None), None);
    assert!(score.verdict.headline(score.scope).starts_with("Modelled, but only for challenges like these"));
    let optical = OpticalPuf::random(64, 2, 1).unwrap().crps(&listed(2_000, |row| row)).unwrap();
    assert_eq!(
        evaluate_real(&LeastSquares::default(), optical, &control(1 << 30)).unwrap().score.scope,
        Scope::LikeThese
    );
}

#[test]
fn a_few_challenges_that_are_read_very_often_count_once_each() {
    let (challenges, bits) = (Challenges::random(64, 1_000, 1).unwrap(), coin_flips(1_000, 2));
    let arbiter = device("arbiter", 64);
    let is_right = arbiter.eval_bits(&challenges).unwrap() ^ !bits.clone();
    // The model happens to be right on all of those.
    let trials: Vec<u32> = (0..1_000).map(|row| if row < 40 && is_right[row] { 1_000 } else { 1 }).collect();
    let ones = trials.iter().zip(&bits).map(|(trials, bit)| trials * u32::from(*bit)).collect();
    let responses = Responses::from_counts(Counts { trials, ones: vec![ones] }, vec![bits]).unwrap();
    let score = Score::of(&arbiter, &CrpSet::new(challenges, responses).unwrap()).unwrap();
    assert_eq!((score.verdict, score.accuracy.estimate), (Verdict::NoAdvantage, is_right.count_ones() as f64 / 1e3));
}

#[test]
fn many_random_response_bits_raise_no_alarm() {
    let columns = (0..100).map(|bit| coin_flips(2_000, bit)).collect();
    let set = CrpSet::new(Challenges::random(32, 2_000, 1000).unwrap(), Responses::from_columns(columns).unwrap());
    let results = judged(set.unwrap(), 10_000_000);
    assert_eq!((results.attacked.len(), results.gravest().unwrap().score.verdict), (100, Verdict::NoAdvantage));
}

#[test]
fn noisy_devices_are_named_and_modelled_with_no_repeats() {
    for (design, reliability, count) in
        [("arbiter", 0.85, 2_000), ("xor:2", 0.9, 5_000), ("xor:4", 0.9, 60_000), ("ipuf:1,2", 0.85, 20_000)]
    {
        let result = only(crps(&noisy(design, reliability, 5), count), 300_000_000);
        let layers = |design: Design| (design.upper_chains(), design.lower_chains());
        assert_eq!(result.design(None).map(layers), design.parse().ok().map(layers), "{design}");
        assert_eq!((result.score.verdict, result.fitted.effort.ending), (Verdict::Modelled, Ending::Complete));
        assert!(result.fitted.mapping.is_identity());
    }
}

#[test]
fn a_wrong_design_that_is_mostly_right_is_not_named() {
    let challenges = Challenges::random(64, 30_000, 1).unwrap();
    let chains = device("xor:3", 64).puf().chain_responses(&challenges).unwrap();
    let [a, b, c] = [0, 1, 2].map(|chain| &chains.bits().unwrap()[chain]);
    let majority = a.clone() & b | (a.clone() ^ b) & c;
    let looped = device("ff:1@15-25", 64).eval_bits(&challenges).unwrap();
    for (name, responses) in [("majority", majority), ("loop", looped), ("and", a.clone() & b)] {
        let set = CrpSet::new(challenges.clone(), responses).unwrap();
        let attack = Method::Lr.attack(Design::ARBITER).unwrap();
        let result = evaluate(&attack, set, &control(20_000_000)).unwrap();
        assert!(result.score.accuracy.estimate > 0.8, "{name}: {}", result.score.accuracy);
        assert_eq!((result.design(None), result.score.leaves_only_noise), (None, false), "{name}");
    }
}

#[test]
fn a_ring_is_found_at_once_and_so_are_stored_parity_features() {
    let ring = only(crps(&noisy("br", 0.9, 1), 1_000), 20_000_000);
    assert_eq!((ring.design(None), ring.score.verdict), ("br".parse().ok(), Verdict::Modelled));
    let (challenges, responses) = crps(&device("arbiter", 64), 20_000).into_parts();
    let features = only(CrpSet::new(challenges.parity(), responses).unwrap(), 20_000_000);
    assert!(features.score.accuracy.estimate > 0.99 && features.fitted.effort.ending == Ending::Complete);
}

#[test]
fn responses_that_are_out_of_place_are_found() {
    // A glance finds the 2-XOR, and only the attack itself the larger ones. The wrong column can be learned in part.
    for (design, count, samples) in [("xor:2", 5_000, 20_000_000), ("xor:5", 60_000, 400_000_000)] {
        let (challenges, responses) = crps(&device(design, 32), count).into_parts();
        let late = CrpSet::new(challenges.slice(1..count), responses.slice(0..count - 1)).unwrap();
        let early = CrpSet::new(challenges.slice(0..count - 1), responses.slice(1..count)).unwrap();
        let rows = challenges.words().iter().zip(&responses.bits().unwrap()[0]);
        let moved = rows.map(|(word, response)| (word << 1 | u64::from(*response)) & u64::from(u32::MAX));
        let last_column = pack(challenges.words().iter().map(|word| word >> 31 == 1));
        let first = CrpSet::new(Challenges::from_words(32, Vec::from_iter(moved)).unwrap(), last_column).unwrap();
        let cases = [
            (Misalignment::ResponseFirst, first),
            (Misalignment::ResponsesLate, late),
            (Misalignment::ResponsesEarly, early),
        ];
        for (expected, set) in cases.into_iter().take(if design == "xor:2" { 3 } else { 1 }) {
            let attack = default_attack(design.parse().ok(), Options::default()).unwrap();
            let results = evaluate_bits(&attack, set, None, &control(samples)).unwrap();
            assert_eq!(results.misalignment, Some(expected), "{design}");
            assert!(results.attacked[0].1.score.accuracy.estimate > 0.97, "{design}, {expected}");
        }
    }
}

#[test]
fn a_dead_stretch_and_the_other_polarity_are_left_out() {
    let (challenges, responses) = crps(&device("arbiter", 64), 10_000).into_parts();
    let bits = &responses.bits().unwrap()[0];
    let dies = pack((0..10_000).map(|row| bits[row] && row < 6_000));
    let flips = pack((0..10_000).map(|row| bits[row] ^ (row >= 6_000)));
    for damaged in [dies, flips] {
        let results = judged(CrpSet::new(challenges.clone(), damaged).unwrap(), 20_000_000);
        assert!(results.rows_left_out.abs_diff(4_000) < 200, "{}", results.rows_left_out);
        assert_eq!(results.attacked[0].1.design(None), Some(Design::ARBITER));
    }
}

#[test]
fn a_model_with_several_response_bits_is_scored_on_the_same_bit() {
    struct WithChains(Device);
    impl Puf for WithChains {
        fn challenge_bits(&self) -> usize {
            self.0.challenge_bits()
        }

        fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
            self.0.puf().chain_responses(challenges)
        }
    }
    let (model, challenges) = (WithChains(device("xor:3", 32)), Challenges::random(32, 500, 1).unwrap());
    for test in [model.crps(&challenges), model.0.crps(&challenges)] {
        assert_eq!(Score::of(&model, &test.unwrap()).unwrap().accuracy.estimate, 1.0);
    }
}

#[test]
fn the_crps_needed_allow_for_repeated_readings() {
    let device = noisy("xor:10", 0.85, 1);
    let attack = default_attack(Some(device.puf().design()), Options::default()).unwrap();
    let needed = |repeats| {
        let how = Measurement { repeats, ..Measurement::once(1) };
        attack.crps_needed_like(&device.measure(&Challenges::random(64, 300, 1).unwrap(), how).unwrap()).unwrap()
    };
    assert!(needed(1) > 5_000_000 && needed(11) < 200_000 && needed(3) > needed(11));
}

#[test]
fn a_spent_budget_of_samples_is_not_called_a_time_limit() {
    assert!(Ending::OutOfBudget.reason(Budget::default()).contains("time"));
    assert!(!Ending::OutOfBudget.reason(Budget::Samples(1)).contains("time"));
}

#[test]
fn a_counter_is_not_called_misaligned() {
    let challenges = Challenges::from_words(64, Vec::from_iter((0..5000u64).map(u64::reverse_bits))).unwrap();
    let responses = puf_core::pack((0..5000u64).map(|count| (count & 0x55).count_ones() > 2));
    let set = CrpSet::new(challenges, responses).unwrap();
    assert_eq!(puf_attacks::Misalignment::at_a_glance(&set, 0, 0).unwrap(), None);
}
