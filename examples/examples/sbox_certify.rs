//! Find the smallest S-box network that withstands three faults at once, and see what a fourth can do.
//!
//! `cargo run -p pufkit-examples --example sbox_certify`

use anyhow::{Context, Result};
use nn_sbox::{
    Table,
    build::{build, least_hidden},
    faults::{Analysis, Space, certify},
};

fn main() -> Result<()> {
    let table = Table::aes().keyed(0x25)?;
    for hidden in (least_hidden(&table)..).step_by(8) {
        let network = build(&table, hidden)?;
        let certificate = certify(&network, Space::Word);
        let count = Analysis::new(&network, Space::Word).count();
        println!("{hidden} neurons: {count} outputs are faulty; tolerates {}", certificate.tolerates());
        if certificate.tolerates() < 3 {
            continue;
        }

        // A counterexample reveals the key, so print one only for a test key.
        let attack = certificate.counterexample().context("no attack is known")?;
        for faults in 1..=attack.faults.len() {
            let wrong = table.mismatches(&network.with_faults(&attack.faults[..faults])?);
            println!("  after {}: {wrong} outputs are wrong", attack.faults[faults - 1]);
        }
        break;
    }
    Ok(())
}
