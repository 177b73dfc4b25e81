use nn_sbox::{
    Error, MAX_HIDDEN, Table,
    build::{build, least_hidden},
    faults::{Analysis, Space, certify},
};
use proptest::prelude::*;

use crate::oracle::seeded;

fn assert_builds(table: &Table, hidden: usize) {
    let network = build(table, hidden).unwrap();
    assert_eq!((&network.table(), network.shape().hidden, network.shape().word_bits), (table, hidden, 8));
    assert_eq!(Analysis::new(&network, Space::Word).count().faulty, 0);
}

#[test]
fn every_key_has_no_faulty_output_at_24_neurons() {
    (0..=255).for_each(|key| assert_builds(&Table::aes().keyed(key).unwrap(), 24));
}

#[test]
fn more_neurons_withstand_more_faults() {
    for (hidden, faults) in [(24, 1), (40, 2), (64, 3), (80, 4), (96, 5), (112, 6), (128, 7), (135, 7)] {
        let network = build(&Table::aes().keyed(0x25).unwrap(), hidden).unwrap();
        assert_eq!(certify(&network, Space::Word).tolerates(), faults, "{hidden} neurons");
    }
}

#[test]
fn a_size_that_cannot_be_certified_is_refused_with_the_least_that_can() {
    for (table, least) in [(Table::aes(), 24), (Table::aes_inverse(), 24), (Table::present(), 20)] {
        assert_builds(&table, least);
        for hidden in [0, least - 1] {
            assert!(matches!(build(&table, hidden), Err(Error::TooSmall { least: named, .. }) if named == least));
        }
    }
    assert!(matches!(build(&Table::aes(), MAX_HIDDEN + 1), Err(Error::OutOfRange { .. })));
}

#[test]
fn an_8_bit_table_that_repeats_outputs_is_built() {
    let table = Table::new((0..=255u8).map(|x| x.wrapping_mul(x) % 8).collect()).unwrap();
    assert_builds(&table, least_hidden(&table));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_table_with_distinct_outputs_is_built(
        mut outputs in Just(Table::identity().outputs().to_vec()).prop_shuffle(), bits in 1..=8, extra in 0..40usize,
    ) {
        outputs.truncate(1usize << bits);
        let table = Table::new(outputs).unwrap();
        assert_builds(&table, least_hidden(&table) + extra);
    }

    #[test]
    fn any_small_table_is_built(
        outputs in (1..=5).prop_flat_map(|bits| prop::collection::vec(0..20u8, 1usize << bits)), extra in 0..40usize,
    ) {
        let table = Table::new(outputs).unwrap();
        assert_builds(&table, least_hidden(&table) + extra);
    }
}

#[test]
fn tables_are_read_by_name_or_by_value_and_recognised_under_any_key() {
    let listed: Table = "0xC, 5, 6, 0xb, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2,".parse().unwrap();
    assert_eq!(listed, "PRESENT".parse().unwrap());
    assert_eq!(listed.keyed(9).unwrap().name(), Some("present"));
    assert!(listed.keyed(16).is_err());
    assert_eq!(Table::aes_inverse().outputs()[..4], [0x52, 0x09, 0x6a, 0xd5]);
    assert_eq!("2 0 1 3".parse::<Table>().unwrap().name(), None);
    for bad in ["", "des", "1,2,3", "1,256", "1,c"] {
        assert!(bad.parse::<Table>().is_err(), "{bad}");
    }
}
