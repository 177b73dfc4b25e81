use std::cell::Cell;

use nn_sbox::{
    ByteMap, Network, Shape, Table,
    aes::{Aes128, CoreModel, campaign},
    build::build,
    cipher::{BlockCipherEncrypt, KeyInit},
};
use proptest::prelude::*;

use crate::oracle::seeded;

fn encrypt(cipher: &impl BlockCipherEncrypt<BlockSize = nn_sbox::cipher::consts::U16>, block: u128) -> u128 {
    let mut block = block.to_be_bytes().into();
    cipher.encrypt_block(&mut block);
    u128::from_be_bytes(block.into())
}

#[test]
fn the_vectors_of_fips_197_pass() {
    // Appendices B and C.1: key, plaintext, ciphertext.
    for [key, plain, expected] in [
        [0x2b7e151628aed2a6abf7158809cf4f3c, 0x3243f6a8885a308d313198a2e0370734, 0x3925841d02dc09fbdc118597196a0b32],
        [0x000102030405060708090a0b0c0d0e0f, 0x00112233445566778899aabbccddeeff, 0x69c4e0d86a7b0430d8cdb78070b4c55a],
    ] {
        let cipher = Aes128::<Network>::new(&u128::to_be_bytes(key).into());
        assert_eq!(encrypt(&cipher, plain), expected);
        let borrowed = Aes128::from_networks(cipher.networks().each_ref().map(Network::weights));
        assert_eq!(encrypt(&borrowed, plain), expected);
        assert_eq!(encrypt(&borrowed.with_unprotected_state(), plain), expected);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn random_blocks_agree_with_the_aes_crate(key: [u8; 16], blocks: [u128; 16], hidden in 24..50usize) {
        let (ours, theirs) = (Aes128::with_hidden(&key, hidden).unwrap(), aes::Aes128::new(&key.into()));
        let core = CoreModel::new(&build(&Table::aes().keyed(key[0]).unwrap(), hidden).unwrap()).unwrap();
        for block in blocks {
            let modelled = core.encrypt(&key, block.to_be_bytes(), None).map(u128::from_be_bytes);
            prop_assert_eq!(modelled, Some(encrypt(&theirs, block)));
            prop_assert_eq!(encrypt(&ours, block), encrypt(&theirs, block));
        }
    }
}

#[test]
fn single_faults_spoil_only_the_table_unless_the_state_is_left_unprotected() {
    let key = [7; 16];
    let cipher = Aes128::with_hidden(&key, 24).unwrap();
    let result = campaign(&cipher, &key, 500, 1);
    assert_eq!((result.network_parameters.faulty, result.network_parameters.total), (0, 500));
    // Each round-key byte matters, and an S-box entry with probability 1 - (255/256)^160: 68% in all.
    assert!((300..380).contains(&result.table_parameters.faulty), "{result:?}");
    assert_eq!((result.network_state.faulty, result.table_state.faulty), (0, 500));
    assert_eq!(campaign(&cipher.with_unprotected_state(), &key, 50, 1).network_state.faulty, 50);
}

/// A table whose lookups, counted over all tables, go wrong at chosen times.
struct Glitched<'a> {
    table: Table,
    lookups: &'a Cell<usize>,
    wrong: &'a Cell<[usize; 2]>,
}

impl ByteMap for Glitched<'_> {
    fn apply(&self, input: u8) -> u8 {
        let now = self.lookups.replace(self.lookups.get() + 1);
        self.table.apply(input) ^ if self.wrong.get().contains(&now) { 0x5a } else { 0 }
    }
}

#[test]
fn any_one_wrong_inference_is_outvoted_and_so_is_another_a_round_later() {
    let (lookups, wrong) = (&Cell::new(0), &Cell::new([0; 2]));
    let sound = Aes128::with_hidden(&[7; 16], 24).unwrap();
    let tables = sound.networks().each_ref().map(|network| Glitched { table: network.table(), lookups, wrong });
    let (glitched, right) = (Aes128::from_networks(tables), encrypt(&sound, 1));
    for first in 0..3 * 176 {
        lookups.set(0);
        wrong.set([first, first + 4 * 16]);
        assert_eq!(encrypt(&glitched, 1), right);
        assert_eq!(lookups.get(), 3 * 176);
    }
}

#[test]
fn the_core_takes_the_key_out_of_its_network_and_refuses_other_tables() {
    let core = |table: Table| CoreModel::new(&build(&table, 24).unwrap());
    assert_eq!(core(Table::aes().keyed(0x25).unwrap()).unwrap().network(), core(Table::aes()).unwrap().network());
    assert!(core(Table::aes_inverse()).unwrap_err().to_string().contains("computes the aes-inverse table"));
}

#[test]
fn the_campaign_sees_faults_in_networks_that_are_not_tolerant() {
    let key = [7; 16];
    // Wider words leave the function as it is, but give a fault far more reach.
    let widen = |network: &Network| Network::new(Shape { word_bits: 16, ..network.shape() }, network.words()).unwrap();
    let weak = Aes128::from_networks(Aes128::with_hidden(&key, 24).unwrap().networks().each_ref().map(widen));
    assert!((20..180).contains(&campaign(&weak, &key, 200, 1).network_parameters.faulty));
}
