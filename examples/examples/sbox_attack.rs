//! Run each fault attack against each simulated AES, and see which keep their key.
//!
//! `cargo run -p pufkit-examples --example sbox_attack`

use nn_sbox::attack::{Attack, Experiment, Target};

fn main() -> nn_sbox::Result<()> {
    println!("encryptions until the key is recovered, of at most 5,000");
    println!("{:>8}{}", "", Attack::ALL.map(|attack| format!("{:>6}", attack.name())).concat());
    for target in Target::ALL {
        print!("{:>8}", target.name());
        for attack in Attack::ALL {
            let outcome = Experiment { target, attack, ciphertexts: Some(5_000), ..Experiment::default() }.run()?;
            print!("{:>6}", if outcome.recovered { outcome.ciphertexts.to_string() } else { "kept".into() });
        }
        println!();
    }
    Ok(())
}
