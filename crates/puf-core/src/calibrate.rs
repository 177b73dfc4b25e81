//! Finds the bias and the noise that give a target uniformity and reliability.
//!
//! Both are measured on a fixed sample of challenges. A normal approximation would miss for short chains, and for a
//! lower Interpose layer that resembles the upper one, whose features are then far from independent.

use crate::{Challenges, DelayPuf, Device, Error, Measurement, Puf, Result, Wiring, reader::normal_tail};

/// The sample size, which puts a uniformity within about 0.14 points of its target (one standard error).
const SAMPLE: usize = 1 << 17;

const SEED: u64 = crate::seed::label("calibrate");

/// Sets each chain's bias so that it gives its share of ones.
pub(crate) fn biases(puf: &mut DelayPuf, shares: &[f64]) -> Result<()> {
    let challenges = Challenges::random(puf.challenge_bits(), SAMPLE, SEED)?;
    (0..shares.len()).for_each(|chain| puf.set_bias(chain, 0.0));
    let upper = puf.design().upper_chains();
    let layers = match puf.wiring().and_then(Wiring::as_circuit) {
        Some(circuit) => circuit.layers(),
        None => vec![(0..upper).collect(), (upper..shares.len()).collect()],
    };
    // A layer's delays depend on the biases of the layers that drive it, so those come first.
    for layer in layers.into_iter().filter(|layer| !layer.is_empty()) {
        let delays = puf.delays(&challenges)?;
        for chain in layer {
            puf.set_bias(chain, -threshold(delays.row(chain).to_vec(), shares[chain]));
        }
    }
    Ok(())
}

/// A value that lies between delays, with as nearly `share` of them below it as their ties allow.
fn threshold(mut delays: Vec<f32>, share: f64) -> f64 {
    // Far beyond any delay, for a chain that is stuck.
    const STUCK: f32 = 1e5;
    let wanted = (share * delays.len() as f64).round() as usize;
    if wanted == 0 || wanted == delays.len() {
        return f64::from(if wanted == 0 { -STUCK } else { STUCK });
    }
    let pivot = *delays.select_nth_unstable_by(wanted, f32::total_cmp).1;
    let (below, above) = (delays.iter().filter(|&&d| d < pivot), delays.iter().filter(|&&d| d > pivot));
    let neighbour = if wanted - below.clone().count() <= delays.len() - above.clone().count() - wanted {
        below.fold(-STUCK, |most, &d| d.max(most))
    } else {
        above.fold(STUCK, |least, &d| d.min(least))
    };
    f64::midpoint(pivot.into(), neighbour.into())
}

/// The noise at which a share `target` of the readings agree with the noise-free response.
pub(crate) fn sigma(puf: &DelayPuf, target: f64) -> Result<f64> {
    let challenges = Challenges::random(puf.challenge_bits(), SAMPLE, SEED)?;
    let clean = puf.eval_bits(&challenges)?;
    bisect(target, |sigma| {
        let read = Device::new(puf.clone(), sigma)?.measure(&challenges, Measurement::once(SEED))?;
        let words = read.responses().bits()?[0].as_raw_slice().iter().zip(clean.as_raw_slice());
        Ok(1.0 - words.map(|(a, b)| f64::from((a ^ b).count_ones())).sum::<f64>() / SAMPLE as f64)
    })
}

/// The noise at which a chain's reading has the sign of its delay with a chance of `target`, on average over the chains.
/// Wrong bits that reach a chain from another arbiter do not count against it.
pub(crate) fn chain_sigma(puf: &DelayPuf, target: f64) -> Result<f64> {
    let delays = puf.delays(&Challenges::random(puf.challenge_bits(), SAMPLE / puf.design().chains(), SEED)?)?;
    bisect(target, |sigma| {
        Ok(delays.mapv(|delay| f64::from(normal_tail(-delay.abs() / sigma as f32))).sum() / delays.len() as f64)
    })
}

fn bisect(target: f64, reliability: impl Fn(f64) -> Result<f64>) -> Result<f64> {
    if Error::check_range("the reliability", target, 0.51..=1.0)? == 1.0 {
        return Ok(0.0);
    }
    let (mut low, mut high) = (-14.0f64, 26.0);
    for _ in 0..14 {
        let middle = f64::midpoint(low, high);
        *(if reliability(middle.exp())? > target { &mut low } else { &mut high }) = middle;
    }
    Ok(f64::midpoint(low, high).exp())
}
