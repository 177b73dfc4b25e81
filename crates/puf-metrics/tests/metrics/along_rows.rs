//! The checks that look along the rows: what they find, and the sound captures that they leave alone.

use puf_core::Bits;

use super::*;

/// An arbiter's answers. Its delay has a spread of 8.
fn arbiter(challenges: &Challenges, bias: f64, key: u64) -> Bits {
    let mut rng = seed::rng(key, &[1]);
    let weights: Vec<f64> = (0..challenges.bits()).map(|_| rng.sample(StandardNormal)).collect();
    let delay = |features: &[u64]| {
        (0..64).map(|at| if features[0] >> at & 1 == 1 { -weights[at] } else { weights[at] }).sum::<f64>()
    };
    pack(challenges.parity().rows().map(|features| delay(features) + bias + rng.random_range(-1.0..1.0) < 0.0))
}

fn along(challenges: &Challenges, responses: impl Into<Responses>) -> Vec<Suspect> {
    let mut found = inspect(&CrpSet::new(challenges.clone(), responses).unwrap()).unwrap().suspects;
    found.retain(|s| {
        matches!(s, Suspect::DeadStretch { .. } | Suspect::PolarityFlip { .. } | Suspect::StuckReadOut { .. })
    });
    found
}

fn from_words(words: impl Iterator<Item = u64>) -> Challenges {
    Challenges::from_words(64, words.collect::<Vec<_>>()).unwrap()
}

#[test]
fn a_flip_of_polarity_is_found_with_its_row_in_either_bit_order() {
    for (key, rows, flipped) in [(1, 20_000, 10_000..20_000), (2, 2_000, 1_500..2_000), (3, 300_000, 70_001..120_000)] {
        let challenges = Challenges::random(64, rows, key).unwrap();
        let mut votes = arbiter(&challenges, 0.0, key);
        flipped.clone().for_each(|row| {
            let was = votes[row];
            votes.set(row, !was)
        });
        let reversed = from_words(challenges.words().iter().map(|word| word.reverse_bits()));
        for found in [along(&challenges, votes.clone()), along(&reversed, votes)] {
            let edges: Vec<_> = [flipped.start, flipped.end].into_iter().filter(|&edge| edge < rows).collect();
            let is_near = |(found, &edge): (&Suspect, &usize)| matches!(found, Suspect::PolarityFlip { row } if row.abs_diff(edge) < 10);
            assert!(found.len() == edges.len() && found.iter().zip(&edges).all(is_near), "{found:?}");
        }
    }
}

#[test]
fn a_dead_stretch_is_found_with_the_rows_of_the_file() {
    let distinct = Challenges::random(64, 5_000, 1).unwrap();
    for (dead, value) in [(3_000..5_000, false), (0..400, true), (2_000..2_200, true)] {
        let mut votes = arbiter(&distinct, 2.0, 1);
        votes[dead.clone()].fill(value);
        let twice = CrpSet::new(distinct.clone(), votes).unwrap().select((0..10_000).map(|row| row / 2)).unwrap();
        let found = along(twice.challenges(), twice.responses().clone());
        let [Suspect::DeadStretch { rows }] = &found[..] else { panic!("{found:?}") };
        assert!(rows.start.abs_diff(2 * dead.start) < 30 && rows.end.abs_diff(2 * dead.end) < 30, "{rows:?}");
    }
}

#[test]
fn a_read_out_that_is_stuck_on_a_few_values_is_found() {
    let byte = |row: usize| [0xa6u8, 0x3d, 0xc9, 0x5a][row / 512];
    let columns = (0..8).map(|bit| pack((0..2048).map(|row| byte(row) >> bit & 1 == 1))).collect();
    assert_eq!(
        inspect_responses(&Responses::from_columns(columns).unwrap()).suspects,
        [Suspect::StuckReadOut { values: 4 }]
    );
}

#[test]
fn sound_captures_raise_no_alarm() {
    for key in 0..12 {
        let random = Challenges::random(64, 8_000, key).unwrap();
        let word = |row: u64| random.words()[row as usize];
        let mut sorted = random.words().to_vec();
        sorted.sort_by_key(|word| if key % 2 == 0 { *word } else { word.reverse_bits() });
        let kinds = [
            random.clone(),
            from_words(sorted.into_iter()),
            from_words(0..8_000),
            from_words((0..8_000).map(u64::reverse_bits)),
            from_words((0..8_000).map(|row| word(row / 256) ^ (row % 256))),
            from_words((0..8_000).map(|row| word(row / 4) ^ (row % 4))),
            from_words((0..8_000).map(|row| word(row) & word(row).rotate_left(7) & word(row).rotate_left(29))),
        ];
        for (kind, challenges) in kinds.iter().enumerate() {
            for bias in [0.0, 8.0, 20.0] {
                let set = CrpSet::new(challenges.clone(), arbiter(challenges, bias, key)).unwrap();
                let mut rows: Vec<_> = (0..set.len()).collect();
                rows.sort_by_key(|&row| set.responses().tally(0, row));
                for set in [set.select(rows).unwrap(), set] {
                    assert_eq!(
                        along(set.challenges(), set.responses().clone()),
                        [],
                        "kind {kind}, bias {bias}, seed {key}"
                    );
                }
            }
        }
        // An SRAM whose blocks lean to 0 and to 1 in turn.
        let mut rng = seed::rng(key, &[2]);
        let cells = |_| pack((0..4096).map(|row| rng.random_bool(if row / 256 % 2 == 0 { 0.15 } else { 0.85 })));
        assert_eq!(inspect_responses(&Responses::from_columns((0..8).map(cells).collect()).unwrap()).suspects, []);
    }
}
