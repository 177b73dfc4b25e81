//! The tables that the network is compared with.

use nn_sbox::{
    ByteMap, Table,
    baseline::{Baseline, Scheme},
};
use proptest::prelude::*;

use crate::oracle::seeded;

#[test]
fn storage_and_tolerance_are_those_of_the_codes() {
    let size = |scheme, faults| {
        let baseline = Baseline::new(&Table::aes(), scheme, faults).unwrap();
        (baseline.words().len(), baseline.tolerates())
    };
    assert_eq!(size(Scheme::Plain, 1), (256, 0));
    assert_eq!([1, 2, 7].map(|faults| size(Scheme::Copies, faults)), [(768, 1), (1280, 2), (3840, 7)]);
    assert_eq!([1, 2, 7].map(|faults| size(Scheme::Coded, faults)), [(384, 1), (960, 3), (1920, 7)]);
    assert!(Baseline::new(&Table::aes(), Scheme::Copies, 0).is_err());
}

proptest! {
    #![proptest_config(seeded(300))]

    /// The tables are small, so that faults often meet in one row.
    #[test]
    fn the_tolerance_is_exact(
        outputs in (1..=4usize).prop_flat_map(|bits| prop::collection::vec(1..=255u8, 1 << bits)),
        scheme in prop::sample::select(&Scheme::ALL[..]),
        asked in 1..=8usize,
        faults: [(prop::sample::Index, u8); 11],
        input: u8,
    ) {
        let table = Table::new(outputs).unwrap();
        let sound = Baseline::new(&table, scheme, asked).unwrap();
        let mut within = sound.clone();
        for (word, value) in &faults[..sound.tolerates()] {
            *word.get_mut(within.words_mut()) = *value;
        }
        prop_assert_eq!(within.table(), table.clone());

        let mut beyond = sound.clone();
        let weakest = sound.weakest_words(input);
        prop_assert_eq!(weakest.len(), sound.tolerates() + 1);
        for word in weakest {
            beyond.words_mut()[word] ^= 0xff;
        }
        prop_assert_ne!(beyond.apply(input), table.apply(input));
    }
}
