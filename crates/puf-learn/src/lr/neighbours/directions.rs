//! Rough directions of chains, from the patterns of the clusters.
//!
//! A cluster's *pattern* is the covariance of its responses with each feature. Where one chain alone is near a tie, the
//! pattern points along that chain's weights, one way or the other. Elsewhere it points anywhere. So a chain is a
//! direction that a few patterns follow closely, and a fixed-point iteration finds it as it finds a sparse independent
//! component:
//!
//! ```text
//! s = pattern · direction                       about normal for a pattern that has nothing to do with it
//! p = σ(SHARPNESS · s² / 2 + prior)             the chance that the cluster shows this chain
//! direction ← Σ p · s · pattern - DAMPING · Σ (p · s)′ · direction
//! ```

use puf_core::{
    ndarray::{Array1, Array2, ArrayView1, Axis},
    seed::Rng,
    with_simd,
};
use rand_distr::{Distribution, StandardNormal};

use super::cluster::{Cluster, steadiness};
use crate::{
    Run,
    lr::{
        tuning::neighbours::directions::*,
        weights::{cosine, gain},
    },
};

/// The patterns of some clusters, each with a mean square of 1.
struct Patterns {
    rows: Array2<f32>,
    /// The log-odds that each shows a given chain.
    priors: Vec<f32>,
    clusters: Vec<usize>,
}

/// Distinct directions in the `responses` of the clusters, the most promising first. Each has a bias last.
pub(super) fn find(clusters: &[Cluster], responses: &[Vec<f32>], rng: &mut Rng, run: &mut Run<'_>) -> Vec<Vec<f32>> {
    let Some(patterns) = Patterns::of(clusters, responses) else { return Vec::new() };
    let stages = patterns.rows.ncols();
    let mut directions = Array2::from_shape_simple_fn((STARTS, stages), || StandardNormal.sample(rng));
    for iteration in 0..ITERATIONS {
        if run.is_over() {
            return Vec::new();
        }
        // The last steps are undamped, which makes each an ascent.
        let damping = if iteration + SETTLING < ITERATIONS { DAMPING } else { 0.0 };
        directions = patterns.improved(directions, damping);
        run.spend(STARTS * patterns.priors.len());
    }
    normalise(&mut directions);

    let projections = directions.dot(&patterns.rows.t());
    let scored = |(direction, projections)| patterns.with_bias(clusters, direction, projections);
    let mut found: Vec<(f32, Vec<f32>)> = directions.outer_iter().zip(projections.outer_iter()).map(scored).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut distinct: Vec<Vec<f32>> = Vec::new();
    for (_, direction) in found {
        if distinct.iter().all(|other| cosine(other, &direction).abs() < SAME_DIRECTION) {
            distinct.push(direction);
        }
    }
    distinct
}

fn normalise(directions: &mut Array2<f32>) {
    for mut direction in directions.outer_iter_mut() {
        let length = direction.dot(&direction).sqrt().max(f32::MIN_POSITIVE);
        direction /= length;
    }
}

#[inline(always)]
fn chance(projection: f32, prior: f32) -> f32 {
    // This is σ to within a hundredth where it matters, and unlike `exp` it vectorises.
    let x = (SHARPNESS * projection * projection / 2.0 + prior).min(30.0);
    let odds = (0..6).fold(1.0 + x / 64.0, |power: f32, _| power * power);
    odds / (1.0 + odds)
}

impl Patterns {
    /// It is `None` if the response changes in too few clusters.
    fn of(clusters: &[Cluster], responses: &[Vec<f32>]) -> Option<Self> {
        let stages = clusters.first()?.centre.len() - 1;
        let mut order: Vec<(f32, usize)> =
            responses.iter().map(|responses| steadiness(responses.iter().copied())).zip(0..).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut values = Vec::new();
        let mut patterns = Self { rows: Array2::default((0, 0)), priors: Vec::new(), clusters: Vec::new() };
        for (_, index) in order {
            let responses = &responses[index];
            let weight: f32 = responses.iter().map(|response| response.abs()).sum();
            let sum: f32 = responses.iter().sum();
            if weight - sum.abs() < 2.0 * LEAST_DISSENT {
                continue;
            }
            let lean = sum / weight;
            let centred: Vec<f32> = responses.iter().map(|response| response - lean * response.abs()).collect();
            let mut pattern = vec![0.0; stages + 1];
            clusters[index].add_features(&centred, &mut pattern);
            let scale = (stages as f32).sqrt() / gain(&pattern[..stages]).max(f32::MIN_POSITIVE.sqrt());
            values.extend(pattern[..stages].iter().map(|value| scale * value));
            patterns.priors.push(PRIOR + PRIOR_BY_LEAN * lean.abs().min(MOST_LEAN));
            patterns.clusters.push(index);
            if values.len() >= MOST_VALUES {
                break;
            }
        }
        patterns.rows = Array2::from_shape_vec((patterns.priors.len(), stages), values).ok()?;
        (patterns.priors.len() >= LEAST_PATTERNS).then_some(patterns)
    }

    /// One step of the iteration, for a direction in each row.
    fn improved(&self, mut directions: Array2<f32>, damping: f32) -> Array2<f32> {
        normalise(&mut directions);
        let mut projections = self.rows.dot(&directions.t());
        let mut slopes = Array1::<f32>::zeros(directions.nrows());
        with_simd!(_ => for (mut row, &prior) in projections.outer_iter_mut().zip(&self.priors) {
            for (projection, slope) in row.iter_mut().zip(&mut slopes) {
                let chance = chance(*projection, prior);
                *slope += chance * (1.0 + SHARPNESS * *projection * *projection * (1.0 - chance));
                *projection *= chance;
            }
        });
        projections.t().dot(&self.rows) - directions * (slopes * damping).insert_axis(Axis(1))
    }

    /// The clusters that show a direction, and the direction with the bias that puts them on its plane.
    fn with_bias(
        &self,
        clusters: &[Cluster],
        direction: ArrayView1<'_, f32>,
        projections: ArrayView1<'_, f32>,
    ) -> (f32, Vec<f32>) {
        let mut weights = direction.to_vec();
        weights.push(0.0);
        let mut shown = f32::MIN_POSITIVE;
        let mut delays = 0.0;
        for ((&projection, &prior), &index) in projections.iter().zip(&self.priors).zip(&self.clusters) {
            // Squaring leaves out the many clusters that have only a little of the chance.
            let weight = chance(projection, prior).powi(2);
            shown += weight;
            delays += weight * clusters[index].centre_delay(&weights);
        }
        weights[direction.len()] = -delays / shown;
        (shown, weights)
    }
}
