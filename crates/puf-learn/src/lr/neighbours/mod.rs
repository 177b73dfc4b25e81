//! The attack on neighbouring challenges: chains from how the response changes between them, and then LR.
//!
//! Flipping one parity feature moves each delay by twice that feature's weight. So within a `cluster` of neighbours,
//! only a chain that is near a tie changes its answer, and the features that change it spell out its weights. A run
//! finds rough `directions` in those patterns, fits a `plane` to each and divides it out of the responses, and repeats
//! that until the planes make up the `layers` of a model.
//!
//! A small cluster spells out too little. But its responses still disagree only near a tie, as noisy readings do, so small
//! clusters go to the reliability attack. Large ones do in every other run.

mod cluster;
mod directions;
mod layers;
mod plane;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use puf_core::{CrpSet, DelayPuf, Design, seed};

use self::{
    cluster::{Cluster, Groups},
    layers::Assembly,
    plane::Plane,
};
use super::{
    Reliability,
    tuning::neighbours::*,
    weights::{Weights, cosine},
};
use crate::{Dataset, Learner, Result, Run, Samples, Trial};

/// Learns an Arbiter, XOR or Interpose PUF from groups of challenges that differ in a few parity features.
///
/// It finds the chains one at a time, so the CRPs that it takes grow slowly with their number. The device need not be
/// noisy. The groups come from the CRPs that it is made with, and a [`Dataset`] of the same CRPs finishes the model.
#[derive(Debug, Clone)]
pub struct Neighbours {
    design: Option<Design>,
    groups: Arc<Groups>,
}

impl Neighbours {
    /// A learner of `design`, or of any plain one. Rows of `crps` with the same entry in `groups` are neighbours.
    ///
    /// # Errors
    /// If the responses have no final or only bit, `groups` has another length, or the design has a transform or gates.
    pub fn new(design: Option<Design>, crps: &CrpSet, groups: &[usize]) -> Result<Self> {
        if design.is_some_and(|design| !design.is_plain()) {
            return Err(puf_core::Error::Unsupported("neighbours reveal only XOR and Interpose PUFs").into());
        }
        Ok(Self { design, groups: Arc::new(Groups::new(crps, groups)?) })
    }

    /// Roughly the fewest CRPs from which the attack can succeed, if they come as a challenge and all its neighbours.
    pub fn crps_needed(design: Design, stages: usize) -> u64 {
        // A lower Interpose chain is two planes, and each is seen half of the time.
        let for_layers = if design.upper_chains() > 0 { FOR_INTERPOSE } else { 1.0 };
        let for_chains = (1.0 + PER_CHAIN / (stages as f64).sqrt()).powi(design.chains() as i32);
        (CRPS_PER_WEIGHT * for_layers * for_chains * (stages + 1) as f64) as u64
    }

    /// The chains that the clusters' patterns reveal, with random ones for the rest, and whether there were any.
    fn by_patterns(&self, train: &Samples, run: &mut Run<'_>) -> Result<(Weights, bool)> {
        let clusters = self.groups.clusters(train.mapping(), run)?;
        let mut rng = seed::rng(run.seed, &[]);
        let mut planes: Vec<Plane> = Vec::new();
        let mut best = Assembly::of(&planes, self.design, train, &mut rng, run)?;
        let mut failures = 0;
        while !best.is_whole && planes.len() < MOST_PLANES && !run.is_over() {
            if failures > planes.len().min(MOST_FAILURES) {
                break;
            }
            let known = planes.len();
            let twins = layers::missing_twins(&planes, self.design, train.bits());
            add_planes(&mut planes, &clusters, twins, &mut rng, run);
            if planes.len() > known {
                refit_planes(&mut planes, &clusters, run);
                best = Assembly::of(&planes, self.design, train, &mut rng, run)?;
                if best.lacks_only_upper_layer {
                    best = self.with_upper_layer(best, &clusters, train, &mut rng, run)?;
                }
            }
            failures = if planes.len() > known { failures } else { failures + 1 };
        }
        Ok((best.weights, !planes.is_empty()))
    }

    /// Under a known lower layer, half of the responses give the interposed bit away. That makes the upper layer an XOR
    /// PUF of its own, whose planes are far easier to find than among all the others.
    fn with_upper_layer(
        &self,
        model: Assembly,
        clusters: &[Cluster],
        train: &Samples,
        rng: &mut seed::Rng,
        run: &mut Run<'_>,
    ) -> Result<Assembly> {
        let clusters = plane::interposed_bits(clusters, &model.weights, run);
        let mut planes = Vec::new();
        loop {
            let known = planes.len();
            add_planes(&mut planes, &clusters, Vec::new(), rng, run);
            refit_planes(&mut planes, &clusters, run);
            let whole = model.under(&planes, self.design, train, rng, run)?;
            if whole.is_whole {
                return Ok(whole);
            } else if planes.len() <= known || planes.len() >= MOST_PLANES {
                return Ok(model);
            }
        }
    }

    /// Resumed runs and the finish are LR's, as they are for the reliability attack.
    fn sequel(&self) -> Reliability {
        Reliability { design: self.design }
    }
}

impl Learner for Neighbours {
    type Model = DelayPuf;

    fn fit_once(&self, data: &Dataset, start: Option<&DelayPuf>, run: &mut Run<'_>) -> Result<Trial<DelayPuf>> {
        if start.is_some() {
            return self.sequel().fit_once(data, start, run);
        }
        let train = data.train();
        self.design.map(|design| design.check(train.bits())).transpose()?;
        let are_large = self.groups.usual_cluster_size(train.mapping(), run)? * LARGE_PARTS >= train.bits();
        let weights = if are_large && run.attempt.is_multiple_of(2) {
            self.by_patterns(&train, run)?
        } else {
            let means = self.groups.means(train.mapping(), run)?;
            let attempt = if are_large { run.attempt / 2 } else { run.attempt };
            run.as_attempt(attempt, |run| self.sequel().chains(&means, run))?
        };
        match weights {
            (weights, true) => self.sequel().fit_from(weights, data, run),
            (weights, false) => Ok(Trial { model: weights.to_model()?, complete: false }),
        }
    }

    fn finish(&self, data: &Dataset, model: DelayPuf, run: &mut Run<'_>) -> Result<DelayPuf> {
        self.sequel().finish(data, model, run)
    }

    fn resumes(&self) -> bool {
        true
    }
}

/// One round: fits a plane to each of the `guesses` and to each new direction, and keeps those that are significant.
fn add_planes(
    planes: &mut Vec<Plane>,
    clusters: &[Cluster],
    guesses: Vec<Vec<f32>>,
    rng: &mut seed::Rng,
    run: &mut Run<'_>,
) {
    let mut residuals = plane::residuals(clusters, planes);
    let found = directions::find(clusters, &residuals, rng, run);
    let is_known = |planes: &[Plane], weights: &[f32], alike: f32| {
        planes.iter().any(|plane| cosine(&plane.weights, weights).abs() > alike)
    };
    let mut misses = 0;
    for (index, start) in guesses.iter().chain(&found).enumerate() {
        if misses > MOST_MISSES || run.is_over() {
            break;
        }
        let plane = Plane::found_from(start, clusters, &residuals, run);
        if plane.is_significant() && !is_known(planes, &plane.weights, SAME_PLANE) {
            plane.divide_out(clusters, &mut residuals);
            planes.push(plane);
        } else if index >= guesses.len() {
            misses += 1;
        }
    }
}

/// Fits each plane again with the others divided out, and drops any that those make needless.
fn refit_planes(planes: &mut Vec<Plane>, clusters: &[Cluster], run: &mut Run<'_>) {
    for _ in 0..planes.len() {
        if run.is_over() {
            break;
        }
        let old = planes.remove(0);
        let refitted = old.refitted(clusters, &plane::residuals(clusters, planes), run);
        if refitted.is_significant() {
            planes.push(refitted);
        }
    }
}
