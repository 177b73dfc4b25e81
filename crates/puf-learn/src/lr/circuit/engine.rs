//! Passes over samples: the gradient of a circuit's likelihood, and its expected responses.

use std::{ops::Range, sync::Arc};

use puf_core::{
    Mapping,
    circuit::Sources,
    fearless_simd::{f32x16, prelude::*},
    kernel::{Form, Gradient, Lanes, Packed, Precision, TILE, VECTORS, prefetch},
    with_simd,
};

use super::{
    likelihood::{Known, Likelihood},
    tape::{RUN, Registers, each},
};
use crate::{
    FULL_WEIGHT, Samples,
    lr::{
        descent::precision_for,
        engine::{Fit, Tally},
        weights::gain,
    },
};

/// Evaluates and differentiates models of one circuit.
#[derive(Debug, Clone)]
pub(super) struct Engine {
    pub likelihood: Arc<Likelihood>,
    /// Each run of parts that have one source.
    runs: Vec<(usize, Range<usize>)>,
    sources: Sources,
    registers: Registers,
    known: Vec<Packed>,
    forms: Vec<Form>,
    gradients: Vec<Gradient>,
    /// The sum of each part, and then the slope by it.
    sums: Vec<Lanes>,
    labels: Lanes,
    /// The weights of a part, feature by feature.
    spread: Vec<f32>,
}

impl Engine {
    pub fn new(likelihood: Arc<Likelihood>) -> Self {
        let (parts, mut runs) = (&likelihood.parts, Vec::<(usize, Range<usize>)>::new());
        for run in parts.chunk_by(|a, b| a.source == b.source) {
            let start = runs.last().map_or(0, |(_, parts)| parts.end);
            runs.push((run[0].source, start..start + run.len()));
        }
        Self {
            runs,
            sources: Sources::new(&likelihood.circuit),
            registers: likelihood.tape.registers(),
            known: vec![Packed::default(); likelihood.known.len()],
            forms: vec![Form::default(); parts.len()],
            gradients: parts.iter().map(|part| Gradient::new(part.features.clone())).collect(),
            sums: vec![Lanes::default(); parts.len()],
            labels: Lanes::default(),
            spread: Vec::new(),
            likelihood,
        }
    }

    /// Takes the weights that the next passes use: a list for each chain, with the bias last.
    pub fn set_weights(&mut self, chains: &[Vec<f32>], least: Precision) {
        let mut forms = self.forms.iter_mut();
        for parts in self.likelihood.parts.chunk_by(|a, b| a.chain == b.chain) {
            let weights = &chains[parts[0].chain];
            let precision = precision_for(gain(weights)).max(least);
            for (part, form) in parts.iter().zip(&mut forms) {
                self.spread.clear();
                self.spread.resize(part.features.len(), 0.0);
                part.weights.iter().for_each(|&(weight, place)| self.spread[place] += weights[weight]);
                let constant = part.constants.iter().map(|&weight| weights[weight]).sum();
                form.set(part.features.start, &self.spread, constant, precision);
            }
        }
    }

    /// Adds the gradient of `log(1 + trust · r · E) / trust` over some tiles to `sums`, which is shaped like the weights.
    pub fn add_gradient(&mut self, samples: &Samples, tiles: &[u32], trust: f32, sums: &mut [Vec<f32>]) {
        for (i, &index) in tiles.iter().enumerate() {
            let (rows, labels) = samples.tile(index as usize);
            self.load(rows, samples.mapping());
            self.set_labels(labels);
            if let Some(&next) = tiles.get(i + 1) {
                prefetch(samples.tile(next as usize).0);
            }
            with_simd!(simd => self.differentiate(simd, trust));
            for (source, parts) in &self.runs {
                let tile = &mut self.sources.tiles[*source];
                tile.transpose();
                Gradient::add(&mut self.gradients[parts.clone()], tile, &self.sums[parts.clone()]);
            }
        }
        for (part, gradient) in self.likelihood.parts.iter().zip(&mut self.gradients) {
            self.spread.clear();
            self.spread.resize(part.features.len(), 0.0);
            let (by_constant, sums) = (gradient.drain_into(&mut self.spread), &mut sums[part.chain]);
            part.weights.iter().for_each(|&(weight, place)| sums[weight] += self.spread[place]);
            part.constants.iter().for_each(|&weight| sums[weight] += by_constant);
        }
    }

    /// The expected response to each of up to a tile of challenges.
    pub fn expect(&mut self, rows: &[u64], mapping: Mapping) -> Lanes {
        self.load(rows, mapping);
        let mut expected = Lanes::default();
        with_simd!(simd => for run in 0..VECTORS / RUN {
            let values = self.likelihood.tape.forward(simd, &mut self.registers, (&self.sums, &self.known), run);
            for (i, values) in values.into_iter().enumerate() {
                expected.set(RUN * run + i, values);
            }
        });
        expected
    }

    /// Measures the current weights on `samples`.
    pub fn fit(&mut self, samples: &Samples) -> Fit {
        let mut tally = Tally::default();
        for index in 0..samples.tiles() {
            let (rows, labels) = samples.tile(index);
            let expected = self.expect(rows, samples.mapping());
            self.set_labels(labels);
            tally.add(&self.labels, &expected);
        }
        tally.fit()
    }

    fn load(&mut self, rows: &[u64], mapping: Mapping) {
        self.sources.load(rows, mapping);
        for (bits, &known) in self.known.iter_mut().zip(&self.likelihood.known) {
            *bits = match known {
                Known::Node(node) => self.sources.values[node],
                Known::Feature { source, feature } => self.sources.tiles[source].feature(feature),
            };
        }
        for (source, parts) in &self.runs {
            Form::eval(&self.forms[parts.clone()], &self.sources.tiles[*source], &mut self.sums[parts.clone()]);
        }
    }

    /// Lanes past the last label get no weight.
    fn set_labels(&mut self, labels: &[i8]) {
        let mut whole = [0; TILE];
        whole[..labels.len()].copy_from_slice(labels);
        with_simd!(_ => for (lane, label) in self.labels.0.iter_mut().zip(whole) {
            *lane = f32::from(label) * f32::from(FULL_WEIGHT).recip();
        });
    }

    /// Replaces the sum of each part by the slope by it.
    #[inline(always)]
    fn differentiate<S: Simd>(&mut self, simd: S, trust: f32) {
        let (tape, trust) = (&self.likelihood.tape, f32x16::splat(simd, trust));
        for run in 0..VECTORS / RUN {
            let expected = tape.forward(simd, &mut self.registers, (&self.sums, &self.known), run);
            let labels = each!(i => self.labels.get(simd, RUN * run + i));
            let slopes = each!(i => labels[i] / trust.copysign(labels[i]).mul_add(expected[i], 1.0));
            tape.backward(simd, &mut self.registers, slopes, &mut self.sums, run);
        }
    }
}
