use nn_sbox::{
    Network, Shape,
    aes::{Aes128, campaign},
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
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn random_blocks_agree_with_the_aes_crate(key: [u8; 16], blocks: [u128; 32], hidden in 24..50usize) {
        let (ours, theirs) = (Aes128::with_hidden(&key, hidden).unwrap(), aes::Aes128::new(&key.into()));
        for block in blocks {
            prop_assert_eq!(encrypt(&ours, block), encrypt(&theirs, block));
        }
    }
}

#[test]
fn faults_in_parameters_spoil_only_the_table_and_faults_in_the_state_spoil_both() {
    let key = [7; 16];
    let result = campaign(&Aes128::with_hidden(&key, 24).unwrap(), &key, 500, 1);
    assert_eq!((result.network_parameters.faulty, result.network_parameters.total), (0, 500));
    // Each round-key byte matters, and an S-box entry with probability 1 - (255/256)^160: 68% in all.
    assert!((300..380).contains(&result.table_parameters.faulty), "{result:?}");
    assert_eq!((result.network_state.faulty, result.table_state.faulty), (500, 500));
}

#[test]
fn the_campaign_sees_faults_in_networks_that_are_not_tolerant() {
    let key = [7; 16];
    // Wider words leave the function as it is, but give a fault far more reach.
    let widen = |network: &Network| Network::new(Shape { word_bits: 16, ..network.shape() }, network.words()).unwrap();
    let weak = Aes128::from_networks(Aes128::with_hidden(&key, 24).unwrap().networks().each_ref().map(widen));
    assert!((20..180).contains(&campaign(&weak, &key, 200, 1).network_parameters.faulty));
}
