//! Challenges, responses and mappings, against the same operations on plain lists of bits.

use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use puf_core::{BitOrder, Bits, Challenges, Counts, CrpSet, Design, Mapping, Responses, pack};

type Reorder = fn(&[bool]) -> Vec<bool>;

fn unpack(challenges: &Challenges) -> Vec<Vec<bool>> {
    challenges.iter().map(|bits| bits.iter().by_vals().collect()).collect()
}

fn stages() -> impl Strategy<Value = usize> {
    prop_oneof![1..=200usize, (1..=128usize).prop_map(|bytes| 8 * bytes)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

    #[test]
    fn challenges_survive_unpacking(stages in stages(), count in 0..40usize, seed: u64) {
        let challenges = Challenges::random(stages, count, seed)?;
        prop_assert_eq!(&Challenges::from_rows(stages, unpack(&challenges))?, &challenges);
        prop_assert_eq!(Challenges::from_words(stages, challenges.words().to_vec())?, challenges);
    }

    #[test]
    fn a_parity_feature_is_the_xor_of_the_later_bits(stages in stages(), seed: u64) {
        let challenges = Challenges::random(stages, 3, seed)?;
        for (bits, features) in unpack(&challenges).iter().zip(unpack(&challenges.parity())) {
            let expected: Vec<bool> = (0..stages).map(|i| bits[i..].iter().fold(false, |sum, bit| sum ^ bit)).collect();
            prop_assert_eq!(features, expected);
        }
        let from_features = Mapping { parity_features: true, ..Mapping::default() };
        prop_assert_eq!(from_features.apply(&challenges.parity())?, challenges);
    }

    #[test]
    fn bit_orders_move_the_bits_that_they_name(stages in stages(), seed: u64) {
        let challenges = Challenges::random(stages, 3, seed)?;
        let orders: [(BitOrder, Reorder); 3] = [
            (BitOrder::Reversed, |bits| bits.iter().rev().copied().collect()),
            (BitOrder::BytesSwapped, |bits| bits.rchunks(8).flatten().copied().collect()),
            (BitOrder::ReversedInBytes, |bits| bits.chunks(8).flat_map(|byte| byte.iter().rev().copied()).collect()),
        ];
        for (order, naive) in orders {
            let mapped = Mapping::from(order).apply(&challenges);
            if order != BitOrder::Reversed && stages % 8 != 0 {
                prop_assert!(mapped.is_err());
            } else {
                prop_assert_eq!(mapped?, Challenges::from_rows(stages, unpack(&challenges).iter().map(|bits| naive(bits)))?);
            }
        }
    }

    #[test]
    fn interposing_inserts_one_bit(stages in stages(), place in 0.0..=1.0f64, bits in vec(any::<bool>(), 4), seed: u64) {
        let (challenges, position) = (Challenges::random(stages, 4, seed)?, (place * stages as f64).round() as usize);
        let mut expected = unpack(&challenges);
        expected.iter_mut().zip(&bits).for_each(|(row, &bit)| row.insert(position, bit));
        prop_assert_eq!(challenges.interpose(position, &pack(bits))?, Challenges::from_rows(stages + 1, expected)?);
    }

    #[test]
    fn repeated_rows_merge_into_counts(stages in stages(), readings in vec((0..12usize, any::<bool>()), 1..150), seed: u64) {
        let challenges = Challenges::random(stages, 12, seed)?.select(readings.iter().map(|&(row, _)| row))?;
        let mut expected = BTreeMap::<_, Vec<bool>>::new();
        for (row, &(_, bit)) in challenges.rows().zip(&readings) {
            expected.entry(row.to_vec()).or_default().push(bit);
        }
        let merged = CrpSet::new(challenges.clone(), pack(readings.iter().map(|&(_, bit)| bit)))?.merge_repeats()?;
        prop_assert_eq!((merged.len(), challenges.distinct()), (expected.len(), expected.len()));
        for (row, challenge) in merged.challenges().rows().enumerate() {
            let bits = &expected[challenge];
            let ones = bits.iter().filter(|&&bit| bit).count();
            prop_assert_eq!(merged.responses().tally(0, row), Some((ones as u32, bits.len() as u32)));
            prop_assert_eq!(merged.responses().bits().unwrap()[0][row], if 2 * ones == bits.len() { bits[0] } else { 2 * ones > bits.len() });
        }
        let doubled = merged.select((0..2 * merged.len()).map(|row| row % merged.len()))?.merge_repeats()?;
        for row in 0..merged.len() {
            let twice = merged.responses().tally(0, row).map(|(ones, trials)| (2 * ones, 2 * trials));
            prop_assert_eq!(doubled.responses().tally(0, row), twice);
        }
    }

    #[test]
    fn filtering_keeps_the_chosen_rows(rows in vec(any::<(bool, bool)>(), 0..200), seed: u64) {
        let set = CrpSet::new(Challenges::random(70, rows.len(), seed)?, rows.iter().map(|row| row.0).collect::<Bits>())?;
        let chosen = (0..rows.len()).filter(|&row| rows[row].1);
        let kept = set.filter(&pack(rows.iter().map(|row| row.1)))?;
        prop_assert!(kept.responses().bits().unwrap()[0].iter().eq(chosen.clone().map(|row| rows[row].0)));
        prop_assert!(kept.challenges().rows().eq(chosen.map(|row| set.challenges().rows().nth(row).unwrap())));
    }

    #[test]
    fn any_text_is_a_design_that_prints_back_or_an_error(text in "(xor|ipuf|arbiter|x)?[:,@ 0-9-]{0,24}") {
        if let Ok(design) = text.parse::<Design>() {
            prop_assert_eq!(design.to_string().parse::<Design>()?, design);
        }
    }
}

#[test]
fn an_interpose_design_is_written_upper_first() {
    assert_eq!("ipuf:1,5".parse(), Ok(Design::Interpose { upper: 1, lower: 5, position: None }));
    assert_eq!("ipuf:1,5@0".parse::<Design>().unwrap().position(64), Some(0));
    assert!(["xor:0", "xor:65", "ipuf:5", "ipuf:0,1", "ring"].iter().all(|text| text.parse::<Design>().is_err()));
}

#[test]
fn inconsistent_parts_are_refused_with_their_counts() {
    let message = CrpSet::new(Challenges::random(8, 3, 0).unwrap(), pack([true, false])).unwrap_err().to_string();
    assert_eq!(message, "responses, one for each challenge: expected 3, found 2");
    assert!(Challenges::from_words(4, [0x10]).is_err());
    assert!(Challenges::from_rows(2, [vec![true, false], vec![true]]).is_err());
    assert!(Responses::from_counts(Counts { trials: vec![2], ones: vec![vec![3]] }, vec![pack([true])]).is_err());
}

#[test]
fn a_slice_is_the_selection_of_its_rows() {
    let (challenges, ones) =
        (Challenges::random(70, 200, 1).unwrap(), Vec::from_iter((0..200).map(|row| row * row % 7 % 4)));
    let counts = Counts { trials: vec![3; 200], ones: vec![ones.clone()] };
    let repeated = Responses::from_counts(counts, vec![Bits::repeat(false, 200)]).unwrap();
    let reals = Responses::from_reals(vec![ones.into_iter().map(f64::from).collect()]).unwrap();
    for responses in [repeated.majority(), repeated, reals] {
        let set = CrpSet::new(challenges.clone(), responses).unwrap();
        for (start, end) in [(0, 200), (0, 65), (3, 130), (64, 128), (63, 64), (70, 70), (190, 999), (300, 5)] {
            assert_eq!(set.slice(start..end), set.select(start..end.min(200)).unwrap(), "{start}..{end}");
        }
    }
}

#[test]
fn a_sample_takes_each_row_equally_often_and_none_twice() {
    let set = CrpSet::new(Challenges::from_words(7, Vec::from_iter(0..100)).unwrap(), Bits::repeat(true, 100)).unwrap();
    let mut taken = [0; 100];
    for seed in 0..4000 {
        let sample = set.sample(25, seed).unwrap();
        assert_eq!(sample.challenges().distinct(), 25);
        sample.challenges().words().iter().for_each(|&row| taken[row as usize] += 1);
    }
    assert!(taken.iter().all(|times| (880..1120).contains(times)), "{taken:?}");
    assert!(set.sample(100, 1).unwrap() == set && set.sample(101, 1).is_err());
}

#[test]
fn arrays_of_either_coding_and_layout_give_the_same_bits() {
    use puf_core::{Coding, ndarray::array};
    let challenges = Challenges::random(130, 70, 1).unwrap();
    let signs = challenges.to_array::<f32>(Coding::PlusMinus).unwrap();
    assert!(challenges.iter().flatten().map(|bit| if *bit { -1.0 } else { 1.0 }).eq(signs.iter().copied()));
    let by_columns = signs.t().as_standard_layout().into_owned();
    assert_eq!(Challenges::from_array(by_columns.t(), Coding::PlusMinus).unwrap(), challenges);

    let bits = challenges.to_array::<u8>(Coding::ZeroOne).unwrap();
    let responses = Responses::from_array(bits.view(), Coding::ZeroOne).unwrap();
    assert_eq!(responses.to_array::<f32>(Coding::PlusMinus).unwrap(), signs);
    assert!(responses.to_array::<u8>(Coding::PlusMinus).is_err() && responses.to_real_array().is_err());
    let refusal = Challenges::from_array(array![[1, -1], [0, 1]].view(), Coding::PlusMinus).unwrap_err();
    assert!(refusal.to_string().contains("row 1, column 0"), "{refusal}");

    let reals = Responses::from_real_array(array![[0.5, 2.0], [1.5, -1.0]].view()).unwrap();
    assert_eq!(reals.to_real_array().unwrap(), array![[0.5, 2.0], [1.5, -1.0]]);
    assert!(reals.bits().is_err() && reals.ones().is_err() && reals.to_array::<i8>(Coding::ZeroOne).is_err());
}

#[test]
fn a_distinct_slice_does_not_hide_the_repeats_of_its_list() {
    let list = Challenges::from_words(8, [1, 2, 3, 1]).unwrap();
    assert_eq!([list.slice(0..3).distinct(), list.distinct(), list.distinct()], [3, 3, 3]);
}
