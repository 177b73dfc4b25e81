//! Passes over samples: the fused gradient of a batch, and the fit of a model to a validation set.

use std::ops::Range;

use puf_core::{
    Design,
    kernel::{Form, Gradient, Lanes, Precision, Tile, prefetch},
};
use rayon::prelude::*;

use super::{
    likelihood::{Likelihood, Objective},
    tuning::search::checks::{CERTAIN, LEAST_VARIANCE},
};
use crate::Samples;

/// A batch is summed in chunks of this many tiles, whatever the number of threads.
const CHUNK_TILES: usize = 32;

/// Which weights of which chain make up one kernel form.
#[derive(Debug, Clone)]
struct Part {
    chain: usize,
    weights: Range<usize>,
    first_feature: usize,
    bias: Option<usize>,
}

impl Part {
    /// The parts of a design, in the order that [`Likelihood`] takes their delays.
    fn all(design: Design, stages: usize) -> Vec<Self> {
        let whole = |chain| Self { chain, weights: 0..stages, first_feature: 0, bias: Some(stages) };
        let Some(at) = design.position(stages) else { return (0..design.chains()).map(whole).collect() };
        // A bit that is interposed after the last stage has the constant 1 as its own feature.
        let negated = |chain| Self {
            chain,
            weights: 0..stages.min(at + 1),
            first_feature: 0,
            bias: (at == stages).then_some(at),
        };
        let rest = |chain| Self { chain, weights: at + 1..stages + 1, first_feature: at, bias: Some(stages + 1) };
        let lower = design.upper_chains()..design.chains();
        (0..lower.start).map(whole).chain(lower.clone().map(negated)).chain(lower.map(rest)).collect()
    }
}

/// The scratch space of one chunk.
#[derive(Debug, Clone)]
struct Worker {
    /// One tile, or one for each chain if they have separate inputs.
    tiles: Vec<Tile>,
    likelihood: Likelihood,
    gradients: Vec<Gradient>,
}

impl Worker {
    fn race(&mut self, forms: &[Form], samples: &Samples, index: usize) {
        let (rows, labels) = samples.tile(index);
        match &samples.wiring {
            None => self.tiles[0].load(rows, samples.mapping()),
            Some(wiring) => {
                self.tiles
                    .resize_with(if wiring.is_shared() { 1 } else { forms.len() }, || Tile::new(samples.stages()));
                for (chain, tile) in self.tiles.iter_mut().enumerate() {
                    tile.load_wired(rows, samples.mapping(), wiring, chain);
                }
            }
        }
        self.likelihood.set_labels(labels);
        let each = forms.len() / self.tiles.len();
        for ((tile, forms), delays) in
            self.tiles.iter().zip(forms.chunks(each)).zip(self.likelihood.delays.chunks_mut(each))
        {
            Form::eval(forms, tile, delays);
        }
    }

    fn accumulate(&mut self, forms: &[Form], samples: &Samples, tiles: &[u32], objective: Objective) {
        for (i, &index) in tiles.iter().enumerate() {
            self.race(forms, samples, index as usize);
            if let Some(&next) = tiles.get(i + 1) {
                let (rows, labels) = samples.tile(next as usize);
                prefetch(rows);
                prefetch(labels);
            }
            self.likelihood.differentiate(objective);
            let each = forms.len() / self.tiles.len();
            let parts = self.gradients.chunks_mut(each).zip(self.likelihood.slopes.chunks(each));
            for (tile, (gradients, slopes)) in self.tiles.iter_mut().zip(parts) {
                tile.transpose();
                Gradient::add(gradients, tile, slopes);
            }
        }
    }
}

/// How well a model fits some samples.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Fit {
    /// The weighted share of right answers.
    pub accuracy: f32,
    /// Pearson's correlation of labels with expected responses. A constant answer scores 0, however biased the device.
    pub correlation: f32,
    /// Among the samples on which the model is all but certain, the share on which it is wrong.
    pub certain_but_wrong: f32,
}

/// Evaluates and differentiates models of one design.
#[derive(Debug, Clone)]
pub(crate) struct Engine {
    parts: Vec<Part>,
    forms: Vec<Form>,
    workers: Vec<Worker>,
}

impl Engine {
    pub fn new(design: Design, stages: usize) -> Self {
        let parts = Part::all(design, stages);
        let worker = Worker {
            tiles: vec![Tile::new(stages)],
            likelihood: Likelihood::new(design.upper_chains(), parts.len()),
            gradients: parts
                .iter()
                .map(|p| Gradient::new(p.first_feature..p.first_feature + p.weights.len()))
                .collect(),
        };
        Self { forms: vec![Form::default(); parts.len()], parts, workers: vec![worker] }
    }

    /// Takes the weights that the next passes use: a list for each chain, with the bias last.
    pub fn set_weights(&mut self, chains: &[Vec<f32>], precision: Precision) {
        for (part, form) in self.parts.iter().zip(&mut self.forms) {
            let weights = &chains[part.chain];
            form.set(
                part.first_feature,
                &weights[part.weights.clone()],
                part.bias.map_or(0.0, |i| weights[i]),
                precision,
            );
        }
    }

    /// Adds the gradient of the objective over some tiles to `sums`, which is shaped like the weights.
    pub fn add_gradient(&mut self, samples: &Samples, tiles: &[u32], objective: Objective, sums: &mut [Vec<f32>]) {
        let chunks = tiles.len().div_ceil(CHUNK_TILES);
        while self.workers.len() < chunks {
            self.workers.push(self.workers[0].clone());
        }
        match &mut self.workers[..chunks] {
            [worker] => worker.accumulate(&self.forms, samples, tiles, objective),
            workers => (workers.par_iter_mut().zip(tiles.par_chunks(CHUNK_TILES)))
                .for_each(|(worker, tiles)| worker.accumulate(&self.forms, samples, tiles, objective)),
        }
        for worker in &mut self.workers[..chunks] {
            for (part, gradient) in self.parts.iter().zip(&mut worker.gradients) {
                let by_bias = gradient.drain_into(&mut sums[part.chain][part.weights.clone()]);
                if let Some(bias) = part.bias {
                    sums[part.chain][bias] += by_bias;
                }
            }
        }
    }

    /// Measures the current weights on `samples`.
    pub fn fit(&mut self, samples: &Samples) -> Fit {
        let worker = &mut self.workers[0];
        let mut tally = Tally::default();
        for index in 0..samples.tiles() {
            worker.race(&self.forms, samples, index);
            worker.likelihood.expect();
            tally.add(&worker.likelihood.labels, &worker.likelihood.expected);
        }
        tally.fit()
    }
}

/// The sums that a [`Fit`] is made from.
#[derive(Default)]
pub(crate) struct Tally([[f32; 16]; 8]);

impl Tally {
    pub fn add(&mut self, labels: &Lanes, expected: &Lanes) {
        let sums = &mut self.0;
        puf_core::with_simd!(_ => for (labels, expected) in labels.0.as_chunks::<16>().0.iter().zip(expected.0.as_chunks::<16>().0) {
            for lane in 0..16 {
                // The label `y` is the response times its weight `w`, and `e` is the expected response.
                let (y, e, w) = (labels[lane], expected[lane], labels[lane].abs());
                let right = if y * e > 0.0 { w } else { 0.0 };
                let certain = if e.abs() > CERTAIN { 1.0 } else { 0.0 };
                let terms = [w, y, w * e, y * e, w * e * e, right, certain * w, certain * (w - right)];
                for (sum, term) in sums.iter_mut().zip(terms) {
                    sum[lane] += term;
                }
            }
        });
    }

    pub fn fit(&self) -> Fit {
        let [weight, rest @ ..] = self.0.map(|lanes| lanes.iter().sum::<f32>());
        let [y, e, ye, ee, accuracy, certain, wrong] = rest.map(|sum| sum / weight.max(1e-9));
        let variances = (1.0 - y * y) * (ee - e * e).max(LEAST_VARIANCE * ee);
        let correlation = (ye - y * e) / variances.sqrt().max(1e-15);
        Fit { accuracy, correlation, certain_but_wrong: wrong / certain.max(1e-9) }
    }
}
