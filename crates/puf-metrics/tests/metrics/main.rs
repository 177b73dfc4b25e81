//! Each metric against its definition, written out naively or worked by hand.

mod along_rows;

use proptest::{prelude::*, test_runner::RngSeed};
use puf_core::{
    Challenges, Counts, CrpSet, Responses,
    ndarray::{Array2, Axis, s},
    pack, seed, simd,
};
use puf_metrics::*;
use rand::Rng;
use rand_distr::StandardNormal;

fn coin_flips(rows: usize, width: usize, key: u64) -> Responses {
    let mut rng = seed::rng(key, &[]);
    Responses::from_columns((0..width).map(|_| pack((0..rows).map(|_| rng.random_bool(0.4)))).collect()).unwrap()
}

fn from_readings(rows: &[Vec<bool>]) -> Responses {
    let ones = rows.iter().map(|row| row.iter().filter(|&&one| one).count() as u32).collect();
    let counts = Counts { trials: rows.iter().map(|row| row.len() as u32).collect(), ones: vec![ones] };
    Responses::from_counts(counts, vec![pack(rows.iter().map(|row| row[0]))]).unwrap()
}

#[test]
fn the_interval_is_wilsons() {
    // The roots of (p - 0.8)² = 1.96² p (1 - p) / 10.
    let share = Share::new(8, 10).unwrap();
    assert!((share.low - 0.4902).abs() < 1e-4 && (share.high - 0.9433).abs() < 1e-4);
    assert_eq!(Share::new(0, 0), Err(Error::Empty));
}

#[test]
fn every_simd_level_counts_like_the_double_sum() {
    for (count, rows, width) in [(2, 1, 1), (3, 100, 2), (8, 32_768, 1), (9, 70_001, 1), (17, 513, 3), (260, 65, 1)] {
        let devices: Vec<_> = (0..count).map(|key| coin_flips(rows, width, key as u64)).collect();
        let differing = |a: &Responses, b: &Responses| {
            let columns = a.bits().unwrap().iter().zip(b.bits().unwrap());
            columns.map(|(a, b)| (0..rows).filter(|&row| a[row] != b[row]).count()).sum::<usize>() as f64
        };
        let naive =
            Array2::from_shape_fn((count, count), |(a, b)| differing(&devices[a], &devices[b]) / (rows * width) as f64);
        let ones: Vec<u32> =
            (0..rows).map(|row| devices.iter().map(|d| u32::from(d.bits().unwrap()[0][row])).sum()).collect();
        for (level, _) in simd::levels() {
            simd::force(level).unwrap();
            assert!(
                (uniqueness(&devices).unwrap().estimate - naive.sum() / (count * (count - 1)) as f64).abs() < 1e-10
            );
            assert_eq!(distances(&devices).unwrap(), naive);
            assert_eq!(ones_by_challenge(&devices, 0).unwrap(), ones);
        }
    }
}

#[test]
fn aliasing_counts_the_devices_that_answer_one() {
    let devices = [[true, true, false, false], [true, false, false, false]].map(|bits| Responses::from(pack(bits)));
    let aliasing = bit_aliasing(&devices).unwrap();
    assert_eq!(
        (aliasing.histogram, aliasing.unanimous.estimate, aliasing.by_bit[0].estimate),
        (vec![2, 1, 1], 0.75, 0.375)
    );
    assert_eq!(uniqueness(&devices[..1]), Err(Error::TooFewDevices(1)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn device_metrics_follow_their_definitions(rows in prop::collection::vec(prop::collection::vec(any::<bool>(), 1..7), 1..9)) {
        let (responses, all) = (from_readings(&rows), rows.concat());
        let ones = all.iter().filter(|&&one| one).count() as f64 / all.len() as f64;
        prop_assert_eq!(uniformity(&responses).unwrap().estimate, ones);
        prop_assert_eq!(accuracy(&pack(vec![true; rows.len()]).into(), &responses).unwrap().estimate, ones);
        prop_assert!((baseline(&responses).unwrap().estimate - ones.max(1.0 - ones)).abs() < 1e-12);

        let mut scores = Vec::new();
        for row in rows.iter().filter(|row| row.len() > 1) {
            for (t, reading) in row.iter().enumerate() {
                let others = row.iter().enumerate().filter(|&(other, _)| other != t);
                let lead: i32 = others.map(|(_, other)| if other == reading { 1 } else { -1 }).sum();
                scores.push(f64::from(lead.signum() + 1) / 2.0);
            }
        }
        let mean = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        prop_assert_eq!(reliability(&responses).map(|share| share.estimate), mean);
    }
}

#[test]
fn the_noise_ceiling_is_close_to_a_perfect_models_accuracy() {
    let mut rng = seed::rng(1, &[]);
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    for (chains, sigma, tolerance) in [(1, 0.1, 0.002), (4, 0.03, 0.002), (4, 0.1, 0.008), (1, 1.0, 0.008)] {
        for repeats in [2, 3, 5, 11] {
            let delays: Vec<Vec<f64>> = (0..100_000).map(|_| (0..chains).map(|_| normal()).collect()).collect();
            let mut read = |row: &Vec<f64>, sigma: f64| row.iter().map(|d| d + sigma * normal()).product::<f64>() < 0.0;
            let perfect = pack(delays.iter().map(|row| read(row, 0.0))).into();
            let readings: Vec<Vec<_>> =
                delays.iter().map(|row| (0..repeats).map(|_| read(row, sigma)).collect()).collect();
            let observed = from_readings(&readings);
            let best = accuracy(&perfect, &observed).unwrap().estimate;
            let gap = noise_ceiling(&observed).unwrap().estimate - best;
            println!("{chains} chains, sigma {sigma}, {repeats} repeats: perfect {best:.4}, gap {gap:+.4}");
            assert!(gap.abs() < tolerance);
        }
    }
    assert_eq!(noise_ceiling(&coin_flips(10, 1, 1)), None);
}

#[test]
fn devices_are_compared_by_challenge_not_by_row() {
    let set = |key| CrpSet::new(Challenges::random(70, 500, key).unwrap(), coin_flips(500, 2, 1)).unwrap();
    let compare = |sets: &[CrpSet]| {
        let mut survey = Survey::default();
        sets.iter().for_each(|set| drop(survey.add(set, None).unwrap()));
        survey.compare().map(|comparison| (comparison.uniqueness.overall.estimate, comparison.uniqueness.overall.count))
    };
    let shuffled = set(1).select((100..500).rev().chain([200, 200])).unwrap();
    assert_eq!(compare(&[set(1), shuffled.clone(), set(1).select(0..450).unwrap()]), Ok((0.0, 350)));
    assert_eq!(compare(&[set(1), set(2)]), Err(Error::NoCommonChallenges));
    let against_first = Survey::default().add(&shuffled, Some((&set(1)).into())).unwrap();
    assert_eq!(against_first.reliability.unwrap().overall.estimate, 1.0);
}

#[test]
fn bad_captures_are_flagged_and_sound_ones_are_not() {
    let words = Challenges::random(64, 20_000, 1).unwrap().words().to_vec();
    let check = |change: fn(u64) -> u64, responses: Responses| {
        let challenges =
            Challenges::from_words(64, words.iter().map(|&word| change(word)).collect::<Vec<_>>()).unwrap();
        inspect(&CrpSet::new(challenges, responses).unwrap()).unwrap().suspects
    };
    let (coins, of) =
        (|| coin_flips(20_000, 1, 2), |bit: fn(u64) -> bool| pack(words.iter().map(|&word| bit(word))).into());
    assert_eq!(check(|c| c, coins()), []);
    assert_eq!(check(|c| c, of(|_| true)), [Suspect::ConstantResponse { bits: vec![0], value: 1 }]);
    assert_eq!(
        check(|c| c, of(|c| c & 32 == 0)),
        [Suspect::CopiedBit { response_bit: 0, challenge_bit: 5, inverted: true }]
    );
    assert_eq!(check(|c| c | 6, coins()), [Suspect::StuckChallengeBits { bits: vec![1, 2] }]);
    assert_eq!(check(|c| c | c >> 63, coins()), [Suspect::SkewedChallengeBits { bits: vec![0] }]);
    assert_eq!(check(|c| c & !1 | c >> 1 & 1, coins()), [Suspect::LinkedChallengeBits { bits: vec![0] }]);
    let repeated =
        CrpSet::new(Challenges::from_words(8, [1, 2, 1, 2]).unwrap(), pack([true, true, true, false])).unwrap();
    assert_eq!(inspect(&repeated).unwrap().suspects, [Suspect::Duplicates { rows: 2, distinct: 2, conflicts: 1 }]);
}

#[test]
fn weight_correlation_sees_through_order_sign_scale_and_an_inverted_upper_layer() {
    let mut rng = seed::rng(1, &[]);
    let [upper, lower, other] = [(1, 65), (3, 66), (3, 66)]
        .map(|shape| Array2::from_shape_simple_fn(shape, || rng.sample::<f64, _>(StandardNormal)));
    let mut model = lower.select(Axis(0), &[2, 0, 1]).mapv(|weight| 3.0 * weight as f32);
    model.row_mut(0).mapv_inplace(|weight| -weight);
    let found = weight_correlation(lower.view(), model.view()).unwrap();
    let pairs: Vec<_> = found.chains.iter().map(|chain| (chain.model_chain, chain.negated)).collect();
    assert_eq!(pairs, [(1, false), (2, false), (0, true)]);
    assert!(found.mean > 0.9999 && weight_correlation(lower.view(), other.view()).unwrap().mean < 0.4);

    model.slice_mut(s![.., ..=32]).mapv_inplace(|weight| -weight);
    let inverse = upper.mapv(|weight| -weight as f32);
    let device = Layers { upper: upper.view(), lower: lower.view() };
    let found = interpose_correlation(device, Layers { upper: inverse.view(), lower: model.view() }, 32).unwrap();
    assert!(found.inverted && found.lower.mean > 0.9999 && found.upper.mean > 0.9999);
}
