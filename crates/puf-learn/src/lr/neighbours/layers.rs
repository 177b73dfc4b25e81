//! From planes to a model.
//!
//! Each chain of an XOR PUF is one plane. A lower Interpose chain is two *twins*, which differ in the sign of the
//! weights before the interposed bit. A plane that has no twin belongs to the upper layer.

use puf_core::{Design, MAX_CHAINS, seed::Rng};

use super::plane::Plane;
use crate::{
    Result, Run, Samples,
    lr::{
        interpose,
        reliability::signs,
        tuning::neighbours::layers::*,
        weights::{Weights, cosine, dot, set_gain},
    },
};

/// The best model that some planes make.
pub(super) struct Assembly {
    /// Random chains stand in for those that are missing.
    pub weights: Weights,
    /// Whether it explains so much of the responses that LR can do the rest.
    pub is_whole: bool,
    /// Whether it is not, but is an Interpose model whose lower layer is.
    pub lacks_only_upper_layer: bool,
}

impl Assembly {
    pub fn of(
        planes: &[Plane],
        design: Option<Design>,
        samples: &Samples,
        rng: &mut Rng,
        run: &mut Run<'_>,
    ) -> Result<Self> {
        let samples = samples.slice(0..SAMPLES);
        let stages = samples.bits();
        let chains = strongest_first(planes);
        let twins = Twins::among(&chains, design, stages);
        let is_interpose = design.map_or(!twins.lower.is_empty(), |design| design.upper_chains() > 0);

        let mut candidates = Vec::new();
        if is_interpose {
            let lower = filled(twins.lower, design.map(Design::lower_chains), stages + 1, rng);
            let (lower, _) = signs::oriented(lower, Some(twins.position), &samples, run)?;
            let layer = Design::Interpose { upper: 0, lower: lower.len(), position: Some(twins.position) };
            let lower = Weights { design: layer, stages, chains: lower };
            candidates.extend(with_either_sign(&lower, twins.single, design, rng));
        }
        let xor_sizes = match design {
            Some(design) if design.upper_chains() > 0 => 0..0,
            Some(design) => design.chains()..design.chains() + 1,
            // The weakest planes may be blends.
            None => chains.len().div_ceil(2).max(1)..chains.len().max(1) + 1,
        };
        for size in xor_sizes {
            let (chains, _) = signs::oriented(filled(chains.clone(), Some(size), stages, rng), None, &samples, run)?;
            candidates.push(Weights { design: Design::Xor { chains: size }, stages, chains });
        }

        Self::best_of(candidates, &samples, run)
    }

    /// The same lower layer under the `upper` planes.
    pub fn under(
        &self,
        upper: &[Plane],
        design: Option<Design>,
        samples: &Samples,
        rng: &mut Rng,
        run: &mut Run<'_>,
    ) -> Result<Self> {
        let candidates = with_either_sign(&self.weights, strongest_first(upper), design, rng);
        Self::best_of(candidates.into(), &samples.slice(0..SAMPLES), run)
    }

    fn best_of(mut candidates: Vec<Weights>, samples: &Samples, run: &mut Run<'_>) -> Result<Self> {
        let mut best = (f64::MIN, 0);
        for (index, weights) in candidates.iter().enumerate() {
            run.spend(samples.len());
            let accuracy = samples.accuracy(&weights.to_model()?)?;
            if accuracy > best.0 {
                best = (accuracy, index);
            }
        }
        let errors = (1.0 - best.0) / (1.0 - samples.baseline());
        let mut weights = candidates.swap_remove(best.1);
        weights.soften(RESUMED_GAIN);
        let has_layers = weights.design.upper_chains() > 0;
        let lacks_only_upper_layer = has_layers && (WHOLE_ERRORS..LOWER_LAYER_ERRORS).contains(&errors);
        Ok(Self { weights, is_whole: errors < WHOLE_ERRORS, lacks_only_upper_layer })
    }
}

/// The lower layer of `model` under the `upper` chains, whose planes leave the sign of their product open.
fn with_either_sign(model: &Weights, upper: Vec<Vec<f32>>, design: Option<Design>, rng: &mut Rng) -> [Weights; 2] {
    let upper = filled(upper, design.map(Design::upper_chains), model.stages, rng);
    let mut negated = upper.clone();
    negated[0].iter_mut().for_each(|weight| *weight = -*weight);
    [upper, negated].map(|upper| interpose::with_upper(model, upper))
}

/// The weights of the planes in the order of their evidence, without rough copies. Where chains resemble each other, the
/// first planes found are blends of several, and the true ones overtake them.
fn strongest_first(planes: &[Plane]) -> Vec<Vec<f32>> {
    let mut sorted: Vec<&Plane> = planes.iter().collect();
    sorted.sort_by(|a, b| b.evidence.total_cmp(&a.evidence));
    let mut chains: Vec<Vec<f32>> = Vec::new();
    for plane in sorted {
        if chains.iter().all(|stronger| cosine(stronger, &plane.weights).abs() < ROUGH_COPY) {
            chains.push(plane.weights.clone());
        }
    }
    chains
}

/// The `wanted` number of chains of `stages` stages, or else those found and at least one. Random ones fill the gap.
fn filled(found: Vec<Vec<f32>>, wanted: Option<usize>, stages: usize, rng: &mut Rng) -> Vec<Vec<f32>> {
    let chains = wanted.unwrap_or(found.len().clamp(1, MAX_CHAINS / 2));
    let mut layer = Weights::random(Design::Xor { chains }, stages, rng).chains;
    layer.iter_mut().zip(found).for_each(|(chain, found)| *chain = found);
    layer
}

/// A guess at the twin of each plane that has none yet, unless the design rules twins out.
pub(super) fn missing_twins(planes: &[Plane], design: Option<Design>, stages: usize) -> Vec<Vec<f32>> {
    let twins = Twins::among(&strongest_first(planes), design, stages);
    if design.map_or(twins.lower.is_empty(), |design| design.upper_chains() == 0) {
        return Vec::new();
    }
    twins.single.iter().map(|plane| twin(plane, twins.position)).collect()
}

fn twin(plane: &[f32], position: usize) -> Vec<f32> {
    let mut twin = plane.to_vec();
    twin[..position].iter_mut().for_each(|weight| *weight = -*weight);
    // Both halves of the chain have a weight for this feature, so one plane says nothing of the other's.
    twin[position] = 0.0;
    twin
}

/// Planes, sorted by whether they have a twin.
struct Twins {
    position: usize,
    /// The lower chain that each pair makes.
    lower: Vec<Vec<f32>>,
    single: Vec<Vec<f32>>,
    /// The sum of the pairs' cosines.
    likeness: f32,
}

impl Twins {
    /// At the position where the planes pair up best, which is the usual one if none do.
    fn among(planes: &[Vec<f32>], design: Option<Design>, stages: usize) -> Self {
        let usual = design.and_then(|design| design.position(stages)).unwrap_or(stages / 2);
        let better = |best: Self, position| {
            let other = Self::at(planes, position);
            if other.likeness > best.likeness { other } else { best }
        };
        (1..stages).fold(Self::at(planes, usual), better)
    }

    fn at(planes: &[Vec<f32>], position: usize) -> Self {
        let mut twins = Self { position, lower: Vec::new(), single: Vec::new(), likeness: 0.0 };
        for plane in planes {
            let wanted = twin(plane, position);
            let likeness = |other: &Vec<f32>| cosine(other, &wanted).abs();
            match twins.single.iter().position(|other| likeness(other) > TWIN_COSINE) {
                Some(index) => {
                    let other = twins.single.remove(index);
                    twins.likeness += likeness(&other);
                    twins.lower.push(lower_chain(plane, other, position));
                }
                None => twins.single.push(plane.clone()),
            }
        }
        twins
    }
}

/// The lower chain that has these two planes. It undoes [`interpose::merge`].
fn lower_chain(plane: &[f32], mut other: Vec<f32>, position: usize) -> Vec<f32> {
    let wanted = twin(plane, position);
    let without_shared = |plane: &[f32]| dot(plane, plane) - plane[position].powi(2);
    let scale = (without_shared(plane) / without_shared(&other)).sqrt().copysign(dot(&other, &wanted));
    other.iter_mut().for_each(|weight| *weight *= scale);
    let negated = (0..=position).map(|i| (plane[i] - other[i]) / 2.0);
    let mut chain: Vec<f32> = negated.chain((position..plane.len()).map(|i| (plane[i] + other[i]) / 2.0)).collect();
    set_gain(&mut chain, RESUMED_GAIN);
    chain
}
