//! Train an S-box by the paper's method, see what protecting its worst words buys, then train against the worst fault.
//!
//! `cargo run -p pufkit-examples --features sbox-train --example sbox_train`

use anyhow::Result;
use nn_sbox::{
    Table,
    faults::{Analysis, Space},
    train::{Objective, Training},
};

fn main() -> Result<()> {
    let table = Table::aes().keyed(0x25)?;
    let objective = Objective::CrossEntropy { l2: 0.0, scale: 10.0 };
    let network = Training { objective, steps: 300, ..Training::default() }.run(&table)?;
    let analysis = Analysis::new(&network, Space::Word);
    let sensitive = analysis.sensitive();
    println!("cross-entropy: faulty outputs {}, from {} parameters", analysis.count(), sensitive.len());

    let worst = sensitive.iter().take(1000).map(|exposure| exposure.parameter);
    println!("with the worst 1,000 protected: {}", analysis.count_protecting(worst)?);

    let network = Training::default().run(&table)?;
    println!("against the worst fault: {}", Analysis::new(&network, Space::Word).count());
    Ok(())
}
