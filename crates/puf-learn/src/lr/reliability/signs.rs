//! Unsteadiness shows a chain's plane but not its sign. The responses settle that.

use super::hunt::{Hunt, bump, delays, planes_of};
use crate::{
    Result, Run, Samples,
    lr::tuning::reliability::{MOST_LOWER_CHAINS, SIGN_SAMPLES, WHOLE_LAYER},
};

/// The `chains` with the signs that fit the responses best, and whether they explain most of those. With a `position`,
/// they are a lower layer.
///
/// The first half of a lower Interpose chain has a sign of its own. Negating it negates the response wherever that
/// chain hangs on the interposed bit, so one Walsh-Hadamard transform scores every choice of halves at once.
pub(crate) fn oriented(
    mut chains: Vec<Vec<f32>>,
    position: Option<usize>,
    samples: &Samples,
    run: &mut Run<'_>,
) -> Result<(Vec<Vec<f32>>, bool)> {
    let samples = samples.slice(0..SIGN_SAMPLES);
    let halves = if position.is_some() { chains.len() } else { 0 };
    if chains.is_empty() || halves > MOST_LOWER_CHAINS {
        return Ok((chains, false));
    }
    let mut rows: Vec<(f32, usize)> = samples.labels().iter().map(|&label| (label.into(), 0)).collect();
    let challenges = samples.challenges()?;
    for (index, chain) in chains.iter().enumerate() {
        let delays = delays(&planes_of(chain, position), &challenges, run)?;
        for ((label, hanging), both) in rows.iter_mut().zip(delays.columns()) {
            *label *= both[0].signum();
            *hanging |= if both[0] * both[both.len() - 1] < 0.0 { 1 << index } else { 0 };
        }
    }
    // Where an even number of chains hang on the interposed bit, the response does not.
    rows.retain(|(_, hanging)| hanging.count_ones() % 2 == 0);
    let (mut sums, total) = (vec![0.0f32; 1 << halves], rows.iter().map(|(label, _)| label.abs()).sum::<f32>());
    rows.into_iter().for_each(|(label, hanging)| sums[hanging] += label);
    for half in (0..halves).map(|bit| 1 << bit) {
        for (lows, highs) in sums.chunks_exact_mut(2 * half).map(|pair| pair.split_at_mut(half)) {
            lows.iter_mut().zip(highs).for_each(|(low, high)| (*low, *high) = (*low + *high, *low - *high));
        }
    }
    let (negated, sum) =
        sums.into_iter().enumerate().fold((0, 0.0f32), |a, b| if b.1.abs() > a.1.abs() { b } else { a });
    for (_, chain) in chains.iter_mut().enumerate().take(halves).filter(|(index, _)| negated >> index & 1 == 1) {
        chain.iter_mut().take(position.unwrap_or(0) + 1).for_each(|weight| *weight = -*weight);
    }
    chains[0].iter_mut().for_each(|weight| *weight *= sum.signum());
    let by_bias = 2.0 * samples.baseline() as f32 - 1.0;
    Ok((chains, sum.abs() > total * (WHOLE_LAYER + (1.0 - WHOLE_LAYER) * by_bias)))
}

/// What a known `lower` layer reveals of the upper one: the samples whose response hangs on the interposed bit, labelled
/// with that bit, and how steady the lower layer is on each.
pub(super) fn upper_samples(
    hunt: &Hunt,
    lower: &[Vec<f32>],
    samples: &Samples,
    run: &mut Run<'_>,
) -> Result<(Samples, Vec<f32>)> {
    let challenges = samples.challenges()?;
    // For each value of the bit, the lower response times its steadiness.
    let mut answers = vec![[1.0f32; 2]; samples.len()];
    for chain in lower {
        for (bit, delays) in delays(&hunt.planes_of(chain), &challenges, run)?.outer_iter().enumerate() {
            answers
                .iter_mut()
                .zip(delays)
                .for_each(|(answers, &delay)| answers[bit] *= (1.0 - bump(delay)).copysign(delay));
        }
    }
    let rows: Vec<usize> = (0..answers.len()).filter(|&row| answers[row][0] * answers[row][1] < 0.0).collect();
    let labels: Vec<i8> =
        rows.iter().map(|&row| samples.labels()[row].saturating_mul(answers[row][0].signum() as i8)).collect();
    let steadiness =
        rows.iter().zip(&labels).map(|(&row, &label)| answers[row][usize::from(label < 0)].abs()).collect();
    Ok((Samples::new(challenges.select(rows)?, labels)?, steadiness))
}
