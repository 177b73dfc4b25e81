//! Fits each preset's resemblance to the final uniformity in Table 1 of the PUF paper.

use anyhow::Result;
use puf_core::{Blueprint, Challenges, Noise, Preset, Puf};

/// The mean and the standard deviation of the final uniformity over devices.
fn uniformity(blueprint: &Blueprint, seeds: std::ops::Range<u64>) -> Result<(f64, f64)> {
    let challenges = Challenges::random(64, 30_000, 1)?;
    let noise_free = Blueprint { noise: Noise::None, ..blueprint.clone() };
    let share = |seed| Ok(noise_free.device(seed)?.eval(&challenges)?.ones()?[0] as f64 / challenges.len() as f64);
    let shares = puf_core::ndarray::Array1::from(seeds.map(share).collect::<Result<Vec<_>>>()?);
    Ok((shares.mean().unwrap_or(f64::NAN), shares.std(1.0)))
}

fn main() -> Result<()> {
    println!("preset    paper  fitted resemblance  in use  mean (deviation) on other devices");
    for preset in Preset::ALL {
        let miss = |resemblance| -> Result<f64> {
            Ok(uniformity(&Blueprint { resemblance, ..preset.blueprint() }, 0..400)?.0 - preset.final_uniformity)
        };
        // The uniformity is close to linear in the resemblance, so two secant steps are enough.
        let (at_zero, mut fitted) = (miss(0.0)?, 0.25);
        for _ in 0..2 {
            fitted = f64::max(fitted * at_zero / (at_zero - miss(fitted)?), 1e-3);
        }
        let (paper, in_use) = (preset.final_uniformity, preset.blueprint().resemblance);
        let (mean, deviation) = uniformity(&preset.blueprint(), 1000..1400)?;
        println!("{:9} {paper:5.2}  {fitted:18.2}  {in_use:6.2}  {mean:.3} ({deviation:.3})", preset.name);
    }
    Ok(())
}
