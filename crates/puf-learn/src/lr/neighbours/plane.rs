//! The zero plane of one chain, fitted to the clusters that it passes through.
//!
//! Within a cluster, all the other chains together answer with some unknown mean. With a normal prior on that mean,
//! responses `z` and this chain's soft answers `t` have the log-likelihood
//!
//! ```text
//! L(t) = (Σ z · t)² / 2(Q + PRIOR_PRECISION) - log(Q + PRIOR_PRECISION) / 2,      Q = Σ (z · t)²
//! ```
//!
//! A plane need not act in every cluster: a lower Interpose chain has one plane for each value of the interposed bit.
//! So a plane that acts in a `share` of them maximises `Σ log(1 - share + share · exp(L(t) - L(1)))`.

use super::cluster::Cluster;
use crate::{
    Run,
    lr::{
        interpose,
        tuning::neighbours::plane::*,
        weights::{Weights, dot, gain, set_gain},
    },
};

/// A chain's weights, up to their sign.
#[derive(Debug, Clone)]
pub(super) struct Plane {
    /// At the gain that fits best, and with the bias last.
    pub weights: Vec<f32>,
    share: f32,
    /// What it adds to the log-likelihood.
    pub evidence: f32,
    /// Each cluster that it passes through, with the chance that it acts there.
    crossings: Vec<(usize, f32)>,
}

/// The responses of each cluster, with the `planes` divided out.
pub(super) fn residuals(clusters: &[Cluster], planes: &[Plane]) -> Vec<Vec<f32>> {
    let mut residuals: Vec<Vec<f32>> = clusters.iter().map(|cluster| cluster.responses.clone()).collect();
    planes.iter().for_each(|plane| plane.divide_out(clusters, &mut residuals));
    residuals
}

/// The clusters, with what the lower layer of `model` makes of each response: the interposed bit, or 0 where it is unsure.
pub(super) fn interposed_bits(clusters: &[Cluster], model: &Weights, run: &mut Run<'_>) -> Vec<Cluster> {
    let layers = [1.0, -1.0].map(|sign| interpose::merged_lower(model, sign));
    let mut delays = Vec::new();
    let mut relabelled = |cluster: &Cluster| {
        let [if_zero, if_one] = layers.each_ref().map(|layer| {
            let mut answers = cluster.responses.clone();
            for chain in layer {
                cluster.delays(chain, cluster.centre_delay(chain), &mut delays);
                answers.iter_mut().zip(&delays).for_each(|(answer, &delay)| *answer *= soft(SURE * delay).0);
            }
            answers
        });
        run.spend(cluster.responses.len());
        cluster.with_responses(if_zero.iter().zip(if_one).map(|(if_zero, if_one)| (if_zero - if_one) / 2.0).collect())
    };
    clusters.iter().map(&mut relabelled).collect()
}

/// The soft answer for a delay, as in LR, and its slope.
#[inline(always)]
fn soft(delay: f32) -> (f32, f32) {
    let x = delay.clamp(-1.0, 1.0);
    (x * (1.5 - 0.5 * x * x), 1.5 * (1.0 - x * x))
}

fn log_likelihood(sum: f32, squares: f32) -> f32 {
    let precision = squares + PRIOR_PRECISION;
    (sum * sum / precision - precision.ln()) / 2.0
}

impl Plane {
    /// Climbs from a rough direction. The switch is wide at first, and narrows for as long as that fits better.
    pub fn found_from(direction: &[f32], clusters: &[Cluster], responses: &[Vec<f32>], run: &mut Run<'_>) -> Self {
        let fit = Fit { clusters, responses };
        fit.narrowed(direction, FIRST_SHARE, FIRST_GAIN, run)
    }

    /// Climbs again on other `responses`, from a switch that is a little wider.
    pub fn refitted(&self, clusters: &[Cluster], responses: &[Vec<f32>], run: &mut Run<'_>) -> Self {
        let fit = Fit { clusters, responses };
        fit.narrowed(&self.weights, self.share, (gain(&self.weights) / NARROWING).max(FIRST_GAIN), run)
    }

    pub fn is_significant(&self) -> bool {
        self.evidence > EVIDENCE_PER_WEIGHT * self.weights.len() as f32
    }

    /// Undoes the flips that this plane makes in `responses`. Where they are in doubt, it lowers the responses' weight.
    pub fn divide_out(&self, clusters: &[Cluster], responses: &mut [Vec<f32>]) {
        let mut delays = Vec::new();
        for &(index, chance) in &self.crossings {
            let centre_delay = clusters[index].centre_delay(&self.weights);
            clusters[index].delays(&self.weights, centre_delay, &mut delays);
            for (response, &delay) in responses[index].iter_mut().zip(&delays) {
                *response *= 1.0 - chance + chance * soft(delay).0 * centre_delay.signum();
            }
        }
    }
}

/// What a plane is fitted to.
pub(super) struct Fit<'a> {
    pub clusters: &'a [Cluster],
    pub responses: &'a [Vec<f32>],
}

impl Fit<'_> {
    fn narrowed(&self, direction: &[f32], share: f32, first_gain: f32, run: &mut Run<'_>) -> Plane {
        let mut weights = direction.to_vec();
        set_gain(&mut weights, first_gain);
        let mut best = self.climbed(weights, share, run);
        let mut latest = best.clone();
        while gain(&latest.weights) < MOST_GAIN && !run.is_over() {
            let narrower = latest.weights.iter().map(|weight| NARROWING * weight).collect();
            latest = self.climbed(narrower, latest.share, run);
            if latest.evidence > best.evidence {
                best = latest.clone();
            } else if gain(&latest.weights) > PATIENT_GAIN {
                break;
            }
        }
        best
    }

    /// Gradient ascent at one gain. The step grows while it helps, and halves when it does not.
    fn climbed(&self, weights: Vec<f32>, share: f32, run: &mut Run<'_>) -> Plane {
        let fixed_gain = gain(&weights);
        let (mut best, mut gradient) = self.evaluate(weights, share, run);
        let mut step = FIRST_STEP;
        for _ in 0..STEPS {
            if run.is_over() {
                break;
            }
            let along = dot(&gradient, &best.weights) / (fixed_gain * fixed_gain);
            let mut turn: Vec<f32> = gradient.iter().zip(&best.weights).map(|(g, w)| g - along * w).collect();
            set_gain(&mut turn, step);
            let mut weights: Vec<f32> = best.weights.iter().zip(turn).map(|(weight, turn)| weight + turn).collect();
            set_gain(&mut weights, fixed_gain);
            let (next, next_gradient) = self.evaluate(weights, share, run);
            if next.evidence > best.evidence {
                (best, gradient) = (next, next_gradient);
                step *= STEP_GROWTH;
            } else {
                step /= 2.0;
            }
        }
        best
    }

    /// The plane with these weights, with a new estimate of its share, and the gradient of its evidence.
    pub fn evaluate(&self, weights: Vec<f32>, share: f32, run: &mut Run<'_>) -> (Plane, Vec<f32>) {
        // A flip moves a delay by twice a weight, and the centre is seldom farther than this from a plane that passes.
        let reach = 1.0 + REACH * gain(&weights) / (weights.len() as f32).sqrt();
        let prior = (share / (1.0 - share)).ln();
        let mut gradient = vec![0.0; weights.len()];
        let mut plane = Plane { weights, share, evidence: 0.0, crossings: Vec::new() };
        let mut delays = Vec::new();
        let mut rows = self.clusters.len();
        let mut acting = share;
        let mut decided = 1.0;
        for (index, (cluster, responses)) in self.clusters.iter().zip(self.responses).enumerate() {
            let centre_delay = cluster.centre_delay(&plane.weights);
            if centre_delay.abs() > reach {
                continue;
            }
            rows += responses.len();
            cluster.delays(&plane.weights, centre_delay, &mut delays);
            let ([sum, squares], [plain_sum, plain_squares]) = sums(responses, &delays);
            let gained = log_likelihood(sum, squares) - log_likelihood(plain_sum, plain_squares);
            let log_odds = prior + gained;
            let chance = 1.0 / (1.0 + (-log_odds).exp());
            plane.evidence += (1.0 - share).ln() + log_odds.max(0.0) + (-log_odds.abs()).exp().ln_1p();
            plane.crossings.push((index, chance));
            if gained.abs() > DECISIVE {
                acting += chance;
                decided += 1.0;
            }

            let mean = sum / (squares + PRIOR_PRECISION);
            let shrink = mean * mean + 1.0 / (squares + PRIOR_PRECISION);
            for (delay, &response) in delays.iter_mut().zip(responses) {
                let (answer, slope) = soft(*delay);
                *delay = chance * slope * response * (mean - shrink * response * answer);
            }
            cluster.add_features(&delays, &mut gradient);
        }
        run.spend(rows);
        plane.share = (acting / decided).clamp(LEAST_SHARE, MOST_SHARE);
        (plane, gradient)
    }
}

/// `Σ z · t` and `Σ (z · t)²`, with the soft answers to `delays` and with `t = 1`.
fn sums(responses: &[f32], delays: &[f32]) -> ([f32; 2], [f32; 2]) {
    let mut with_plane = [0.0; 2];
    let mut without = [0.0; 2];
    for (&response, &delay) in responses.iter().zip(delays) {
        let agreement = response * soft(delay).0;
        with_plane = [with_plane[0] + agreement, with_plane[1] + agreement * agreement];
        without = [without[0] + response, without[1] + response * response];
    }
    (with_plane, without)
}
