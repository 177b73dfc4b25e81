//! Takes out the chains and the layer that a model does as well without.

use puf_core::Design;

use super::{
    interpose,
    tuning::search::designs::{SIMPLIFY_ERRORS, SIMPLIFY_LOSS, SIMPLIFY_SAMPLES},
    weights::Weights,
};
use crate::{Result, Samples};

/// A simpler model that is as accurate as `weights` on `samples`, if there is one. `spend` is told of the work.
pub(crate) fn simplified(
    weights: &Weights,
    samples: &Samples,
    mut spend: impl FnMut(usize),
) -> Result<Option<Weights>> {
    let samples = samples.slice(0..SIMPLIFY_SAMPLES);
    let mut accuracy = |weights: &Weights| {
        spend(samples.len());
        samples.accuracy(&weights.to_model()?)
    };
    let full = accuracy(weights)?;
    let bar = full - SIMPLIFY_LOSS - SIMPLIFY_ERRORS * ((1.0 - full) / samples.len() as f64).sqrt();
    let mut simplest = None;
    'simpler: loop {
        for mut smaller in smaller_models(simplest.as_ref().unwrap_or(weights)) {
            let share = accuracy(&smaller)?;
            if share.max(1.0 - share) >= bar {
                if share < 0.5 {
                    negate(smaller.chains.last_mut());
                }
                simplest = Some(smaller);
                continue 'simpler;
            }
        }
        return Ok(simplest);
    }
}

/// The models that are one step simpler, each right up to the sign of its response.
fn smaller_models(weights: &Weights) -> Vec<Weights> {
    let (upper, lower) = (weights.design.upper_chains(), weights.design.lower_chains());
    let xor =
        |chains: Vec<Vec<f32>>| Weights { design: Design::Xor { chains: chains.len() }, chains, ..weights.clone() };
    let mut models = Vec::new();
    if upper > 0 {
        // The interposed bit may be constant or idle. After the last stage, it is merely XORed into the response.
        models.extend([1.0, -1.0].map(|sign| xor(interpose::merged_lower(weights, sign))));
        models.push(xor([&weights.chains[..upper], &interpose::merged_lower(weights, 1.0)].concat()));
    }
    // A spare chain is all bias, or cancels against another.
    for layer in [upper..upper + lower, 0..upper] {
        let pairs = layer.clone().flat_map(|second| (layer.start..second).map(move |first| vec![second, first]));
        for dropped in layer.clone().map(|chain| vec![chain]).chain(pairs).filter(|dropped| dropped.len() < layer.len())
        {
            let mut smaller = without(weights, &dropped);
            if layer.end == upper {
                models.push(smaller.clone());
                negate(smaller.chains.first_mut());
            }
            models.push(smaller);
        }
    }
    models
}

/// `weights` less some chains, which are listed from the last to the first.
fn without(weights: &Weights, dropped: &[usize]) -> Weights {
    let mut smaller = weights.clone();
    for &chain in dropped {
        smaller.chains.remove(chain);
    }
    let upper = weights.design.upper_chains();
    let upper = upper - dropped.iter().filter(|&&chain| chain < upper).count();
    let lower = smaller.chains.len() - upper;
    smaller.design = match weights.design.position(weights.stages) {
        None => Design::Xor { chains: lower },
        position => Design::Interpose { upper, lower, position },
    };
    smaller
}

fn negate(chain: Option<&mut Vec<f32>>) {
    chain.into_iter().flatten().for_each(|weight| *weight = -*weight);
}
