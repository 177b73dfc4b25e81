//! Encrypt through networks, then compare their faulty ciphertexts with those of a table-lookup AES.
//!
//! `cargo run -p pufkit-examples --example sbox_aes`

use nn_sbox::{
    Network,
    aes::{Aes128, campaign},
    cipher::{BlockCipherEncrypt, KeyInit},
};

fn main() {
    let key = *b"a 16-byte secret";
    let cipher = Aes128::<Network>::new(&key.into());
    let mut block = (*b"one block of txt").into();
    cipher.encrypt_block(&mut block);
    println!("ciphertext {:032x}", u128::from_be_bytes(block.into()));

    let result = campaign(&cipher, &key, 10_000, 0);
    println!("faulty ciphertexts of 10,000, with one fault in    networks   table");
    for (place, networks, table) in [
        ("a stored parameter", result.network_parameters, result.table_parameters),
        ("a state byte", result.network_state, result.table_state),
    ] {
        println!("{place:>47} {:>11} {:>7}", networks.faulty, table.faulty);
    }
}
