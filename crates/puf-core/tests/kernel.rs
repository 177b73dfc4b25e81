//! Every SIMD level that the machine has, against the scalar oracle.

mod oracle;

use std::sync::Mutex;

use proptest::{prelude::*, test_runner::RngSeed};
use puf_core::{
    BitOrder, Blueprint, Challenges, DelayPuf, Design, Mapping, Puf,
    kernel::{Form, Gradient, Lanes, Precision, TILE, Tile},
    seed, simd,
};
use rand::Rng as _;

/// The level is set for the whole process, so tests take turns.
fn on_each_level(mut check: impl FnMut(&str)) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    for (name, _) in simd::levels() {
        simd::force(name).unwrap();
        check(name);
    }
}

fn unpack(challenges: &Challenges) -> Vec<Vec<bool>> {
    challenges.iter().map(|bits| bits.iter().by_vals().collect()).collect()
}

fn assert_matches_oracle(puf: &DelayPuf, challenges: &Challenges, tolerance: f64) {
    let expected: Vec<_> = unpack(challenges).iter().map(|challenge| oracle::race(puf, challenge)).collect();
    on_each_level(|level| {
        let (bits, chains) = (puf.eval_bits(challenges).unwrap(), puf.chain_responses(challenges).unwrap());
        let delays = puf.delays(challenges).unwrap();
        assert_eq!(chains.bits().unwrap()[chains.final_bit().unwrap()], bits);
        assert_eq!(bits.len(), expected.len());
        for (row, (expected, response)) in expected.iter().enumerate() {
            assert_eq!(bits[row], *response, "{level}, row {row}");
            for (chain, &delay) in expected.iter().enumerate() {
                assert_eq!(chains.bits().unwrap()[chain][row], delay < 0.0, "{level}, row {row}, chain {chain}");
                assert!((f64::from(delays[[chain, row]]) - delay).abs() <= tolerance, "{level}, row {row}");
            }
        }
    });
}

fn stages() -> impl Strategy<Value = usize> {
    prop_oneof![1..=140usize, 1..=1024usize, proptest::sample::select(vec![1, 31, 32, 33, 63, 64, 65, 128, 1024])]
}

fn design(stages: usize) -> impl Strategy<Value = Design> {
    let position = prop_oneof![0..=stages, Just(0), Just(stages)].prop_map(Some);
    let interpose = (1..4usize, 1..4usize, position);
    prop_oneof![
        (1..6usize).prop_map(|chains| Design::Xor { chains }),
        interpose.prop_map(|(upper, lower, position)| Design::Interpose { upper, lower, position }),
    ]
}

fn loaded_tile(challenges: &Challenges, mapping: Mapping) -> Tile {
    let mut tile = Tile::new(challenges.bits());
    tile.load(challenges.words(), mapping);
    tile.transpose();
    tile
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn responses_and_delays_equal_the_oracle(
        (stages, design) in stages().prop_flat_map(|stages| (Just(stages), design(stages))),
        count in 0..700usize,
        seed: u64,
    ) {
        let device = Blueprint::new(design, stages).device(seed)?;
        assert_matches_oracle(device.puf(), &Challenges::random(stages, count, seed)?, 1e-5 + 2e-6 * stages as f64);
    }

    #[test]
    fn exact_ties_answer_zero_at_any_scale(stages in 1..70usize, exponent in -90..90, seed: u64) {
        let (mut rng, scale) = (seed::rng(seed, &[]), 2f64.powi(exponent));
        let weights = ndarray::Array2::from_shape_simple_fn((2, stages + 1), || f64::from(rng.random_range(-2..=2)) * scale);
        assert_matches_oracle(&DelayPuf::xor(weights)?, &Challenges::random(stages, 300, seed)?, 1e-4 * scale);
    }

    #[test]
    fn a_form_stays_within_its_stated_error(stages in stages(), from in 0.0..1.0, skew in 1..6, reversed: bool, seed: u64) {
        let (mut rng, first) = (seed::rng(seed, &[]), (from * stages as f64) as usize);
        let weights: Vec<f32> = (first..stages).map(|_| rng.random_range(-1.0f32..1.0).powi(skew)).collect();
        let mapping = Mapping::from(if reversed { BitOrder::Reversed } else { BitOrder::AsStored });
        let challenges = Challenges::random(stages, TILE, seed)?;
        let features: Vec<_> = unpack(&mapping.apply(&challenges)?).iter().map(|c| oracle::features(c)).collect();
        let magnitude: f32 = weights.iter().map(|w| w.abs()).sum();
        on_each_level(|level| for (precision, share) in [(Precision::Coarse, 0.2), (Precision::Fine, 2e-3)] {
            let (mut form, mut delays) = (Form::default(), [Lanes::default()]);
            form.set(first, &weights, 0.25, precision);
            Form::eval(std::slice::from_ref(&form), &loaded_tile(&challenges, mapping), &mut delays);
            assert!(form.error() <= share * magnitude + 1e-5, "{level}");
            for (features, &delay) in features.iter().zip(&delays[0].0) {
                let exact = 0.25 + features[first..].iter().zip(&weights).map(|(f, &w)| f * f64::from(w)).sum::<f64>();
                assert!((f64::from(delay) - exact).abs() <= form.error().into(), "{level}, {precision:?}");
            }
        });
    }

    #[test]
    fn a_gradient_is_within_rounding_of_the_plain_sum(stages in stages(), from in 0.0..1.0, tails in 0..5, seed: u64) {
        let (mut rng, first) = (seed::rng(seed, &[]), (from * stages as f64) as usize);
        let slopes = Lanes(std::array::from_fn(|_| rng.random_range(-2.0f32..2.0).powi(2 * tails + 1)));
        let challenges = Challenges::random(stages, TILE, seed)?;
        let features: Vec<_> = unpack(&challenges).iter().map(|c| oracle::features(c)).collect();
        let norm = f64::from(slopes.0.iter().map(|s| s * s).sum::<f32>().sqrt());
        on_each_level(|level| {
            let (mut gradient, mut sums) = ([Gradient::new(first..stages)], vec![0.0; stages - first]);
            Gradient::add(&mut gradient, &loaded_tile(&challenges, Mapping::default()), &[slopes]);
            let bias = gradient[0].drain_into(&mut sums);
            assert!(f64::from(bias - slopes.0.iter().sum::<f32>()).abs() < 1e-5 * norm, "{level}");
            for (i, &sum) in sums.iter().enumerate() {
                let exact: f64 = features.iter().zip(slopes.0).map(|(f, slope)| f[first + i] * f64::from(slope)).sum();
                assert!((f64::from(sum) - exact).abs() < 0.6 * norm, "{level}, feature {i}: {sum} against {exact}");
            }
        });
    }
}

#[test]
fn close_races_in_a_long_list_get_the_exact_sign() {
    let design = Design::Interpose { upper: 2, lower: 3, position: None };
    let device = Blueprint::new(design, 64).device(5).unwrap();
    assert_matches_oracle(device.puf(), &Challenges::random(64, 100_001, 6).unwrap(), 1e-4);
}
