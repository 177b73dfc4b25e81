//! How biased is a board, and how well can it be modelled?

use puf_attacks::{Control, Modelling, evaluate};
use puf_core::{Challenges, Measurement, Preset};

fn main() -> anyhow::Result<()> {
    // A simulated board. For a real one, `puf_io::read_crps` gives the same kind of set.
    let blueprint = Preset::RAND1.blueprint();
    let board = blueprint.device(1)?;
    let how = Measurement { repeats: 5, chains: true, ..Measurement::once(2) };
    let crps = board.measure(&Challenges::random(64, 200_000, 3)?, how)?;

    for (bit, uniformity) in puf_metrics::uniformity_by_bit(crps.responses())?.iter().enumerate() {
        let name = if Some(bit) == crps.responses().final_bit() { "response".into() } else { format!("chain {bit} ") };
        println!("{name} uniformity {uniformity}");
    }

    // The attack sees the final response alone.
    let result = evaluate(&Modelling::lr(blueprint.design), crps, &Control::default())?;
    println!("accuracy {}, baseline {}", result.score.accuracy, result.score.baseline);
    if let Some(ceiling) = result.score.noise_ceiling {
        println!("a perfect model would have {ceiling}");
    }
    println!("challenge bits: {}; {:?}", result.fitted.mapping, result.fitted.effort.elapsed);
    Ok(())
}
