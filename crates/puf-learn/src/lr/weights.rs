//! A model as the learner holds it.

use puf_core::{DelayPuf, Design, seed::Rng};
use rand_distr::{Distribution, StandardNormal};

use super::tuning::fit::descent::{BASE_GAIN, TANH_UNITS};
use crate::Result;

/// The weights of each chain, upper chains first, with each bias last.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Weights {
    pub design: Design,
    pub stages: usize,
    pub chains: Vec<Vec<f32>>,
}

impl Weights {
    /// Chains in random directions, at the base gain.
    pub fn random(design: Design, stages: usize, rng: &mut Rng) -> Self {
        let length = |chain| stages + 1 + usize::from(design.upper_chains() > 0 && chain >= design.upper_chains());
        let mut weights =
            Self { design, stages, chains: (0..design.chains()).map(|chain| vec![0.0; length(chain)]).collect() };
        weights.chains.iter_mut().for_each(|chain| randomise(chain, rng));
        weights
    }

    /// The weights of a model, with gains brought within `max_gain`.
    pub fn of(model: &DelayPuf, max_gain: f32) -> Self {
        let chain = |row: puf_core::ndarray::ArrayView1<'_, f64>| -> Vec<f32> {
            let norm = row.dot(&row).sqrt();
            if norm == 0.0 {
                return (1..=row.len()).map(|i| if i == row.len() { BASE_GAIN } else { 0.0 }).collect();
            }
            let gain = (norm / TANH_UNITS).clamp(BASE_GAIN.into(), max_gain.max(BASE_GAIN).into());
            row.iter().map(|weight| (weight / norm * gain) as f32).collect()
        };
        let layers: Vec<_> = model.upper().into_iter().chain([model.lower()]).collect();
        let chains = layers.iter().flat_map(|layer| layer.outer_iter().map(chain)).collect();
        // A transform is the samples' business: to the learner, the chains behind it are a plain XOR PUF.
        let design = model.wiring().map_or(model.design(), |wiring| Design::Xor { chains: wiring.chains() });
        Self { design, stages: layers[0].ncols() - 1, chains }
    }

    pub fn in_model_units(&self) -> Vec<Vec<f64>> {
        self.chains.iter().map(|chain| chain.iter().map(|&weight| f64::from(weight) * TANH_UNITS).collect()).collect()
    }

    pub fn to_model(&self) -> Result<DelayPuf> {
        Ok(DelayPuf::from_chains(self.design, &self.in_model_units())?)
    }

    pub fn lower(&self) -> &[Vec<f32>] {
        &self.chains[self.design.upper_chains()..]
    }

    pub fn gains(&self) -> impl Iterator<Item = f32> {
        self.chains.iter().map(|chain| gain(chain))
    }

    /// Moves the weight of each stage whose challenge bit is stuck onto the next, and gives the places that it emptied.
    ///
    /// Such a stage has the same feature as the next, up to sign, so the model's answers do not change. Left in, dozens
    /// of copies of one feature would swamp every step, as they do when a lab's challenges come from a counter.
    pub fn fold_stuck_stages(&mut self, stuck: &[(usize, bool)]) -> Vec<(usize, usize)> {
        let (mut emptied, position) = (Vec::new(), self.design.position(self.stages));
        for (chain, weights) in self.chains.iter_mut().enumerate() {
            for &(bit, value) in stuck {
                let moved_up = chain >= self.design.upper_chains() && position.is_some_and(|position| bit >= position);
                let index = bit + usize::from(moved_up);
                weights[index + 1] += std::mem::take(&mut weights[index]) * if value { -1.0 } else { 1.0 };
                emptied.push((chain, index));
            }
            // Weights that cancelled leave a chain with no direction to turn from.
            if gain(weights) < BASE_GAIN / 100.0
                && let Some(bias) = weights.last_mut()
            {
                *bias = BASE_GAIN;
            }
        }
        emptied
    }

    /// Lowers every gain to at most `most`.
    pub fn soften(&mut self, most: f32) {
        self.chains.iter_mut().filter(|chain| gain(chain) > most).for_each(|chain| set_gain(chain, most));
    }

    /// The root mean square of the cosines between lower chains; 0 for a single chain.
    pub fn overlap(&self) -> f32 {
        let lower = self.lower();
        let pairs = (0..lower.len()).flat_map(|i| (0..i).map(move |j| cosine(&lower[i], &lower[j]).powi(2)));
        (pairs.sum::<f32>() / (lower.len() * (lower.len() - 1) / 2).max(1) as f32).sqrt()
    }

    /// The overlap of chains that have no feature in common but the constant one.
    pub fn overlap_by_bias(&self) -> f32 {
        (self.chains.iter().map(|chain| bias_share(chain).powi(2)).sum::<f32>() / self.chains.len() as f32).sqrt()
    }
}

pub(crate) fn randomise(chain: &mut [f32], rng: &mut Rng) {
    chain.fill_with(|| StandardNormal.sample(rng));
    set_gain(chain, BASE_GAIN);
}

pub(crate) fn gain(chain: &[f32]) -> f32 {
    dot(chain, chain).sqrt()
}

/// The size of a chain's bias, from 0 to 1 of its gain.
pub(crate) fn bias_share(chain: &[f32]) -> f32 {
    chain.last().map_or(0.0, |bias| bias.abs() / gain(chain))
}

pub(crate) fn set_gain(chain: &mut [f32], wanted: f32) {
    let factor = wanted / gain(chain).max(1e-15);
    chain.iter_mut().for_each(|weight| *weight *= factor);
}

pub(crate) fn cosine(a: &[f32], b: &[f32]) -> f32 {
    dot(a, b) / (gain(a) * gain(b))
}

#[inline(always)]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let halves: [f32; 4] = std::array::from_fn(|lane| sums[lane] + sums[lane + 4]);
    a_rest.iter().zip(b_rest).fold((halves[0] + halves[2]) + (halves[1] + halves[3]), |sum, (a, b)| sum + a * b)
}
