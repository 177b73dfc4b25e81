//! Finds chains one by one, from where the responses are unsteady.
//!
//! The mean `μ` of a challenge's readings is the product of the chains' means, and a chain's mean is ±1 except where
//! its delay is near zero. So `μ²` has a dip along each chain's zero plane, whatever the other chains do:
//!
//! ```text
//! steadiness = Π (1 - depth · bump(D))        over the chains found so far
//! surprise   = steadiness · (c · steadiness - μ²),   with c such that it sums to 0
//! ```
//!
//! A *probe* is a chain that climbs `Σ surprise · bump(D)`. Its bump is wide at first, to feel a plane from afar, and
//! narrows for as long as that fits better. A lower Interpose chain has a plane for each value of the interposed bit.

use puf_core::{
    Challenges, DelayPuf, Design,
    ndarray::{Array2, ArrayView1},
    seed,
    seed::Rng,
};
use rand::{Rng as _, RngCore};

use crate::{
    FULL_WEIGHT, Result, Run, Samples,
    lr::{
        descent::{Descent, Pace},
        interpose::merge,
        likelihood::Objective,
        tuning::reliability::*,
        weights::{self, Weights, cosine},
    },
};

/// The search for the chains of one layer.
pub(super) struct Hunt {
    challenges: Challenges,
    /// `μ²` for each challenge.
    squares: Vec<f32>,
    /// What the planes so far predict of that.
    pub steadiness: Vec<f32>,
    /// Where a bit is interposed, if the chains are those of a lower layer.
    pub position: Option<usize>,
    /// The chains so far, each at the gain at which its bump fits best.
    pub chains: Vec<Vec<f32>>,
    /// Their planes, and those that belong to another layer.
    planes: Vec<Vec<f32>>,
    /// The broad dips that were explained although they are no chain's.
    blends: usize,
    rng: Rng,
}

/// `(1 - D²)²` up to `|D| = 1`, and 0 beyond.
pub(super) fn bump(delay: f32) -> f32 {
    (1.0 - delay * delay).max(0.0).powi(2)
}

/// The delay of each plain chain on each challenge.
pub(super) fn delays(chains: &[Vec<f32>], challenges: &Challenges, run: &mut Run<'_>) -> Result<Array2<f32>> {
    run.spend(challenges.len());
    let weights = Array2::from_shape_fn((chains.len(), challenges.bits() + 1), |(chain, i)| chains[chain][i].into());
    Ok(DelayPuf::xor(weights)?.delays(challenges)?)
}

/// The planes of a chain as plain chains: its own, or one for each value of a bit that is interposed at `position`.
pub(super) fn planes_of(chain: &[f32], position: Option<usize>) -> Vec<Vec<f32>> {
    position.map_or_else(|| vec![chain.to_vec()], |at| vec![merge(chain, at, 1.0), merge(chain, at, -1.0)])
}

impl Hunt {
    /// `steadiness` is what is known of `μ²` beforehand: 1 where nothing else can disturb a reading.
    pub fn new(samples: &Samples, steadiness: Vec<f32>, position: Option<usize>, rng: Rng) -> Result<Self> {
        let squares =
            samples.labels().iter().map(|&label| (f32::from(label) / f32::from(FULL_WEIGHT)).powi(2)).collect();
        let (challenges, chains, planes) = (samples.challenges()?, Vec::new(), Vec::new());
        Ok(Self { challenges, squares, steadiness, position, chains, planes, blends: 0, rng })
    }

    /// One round of fresh probes, which lasts longer with `patience`. It says whether it explained anything.
    pub fn round(&mut self, patience: usize, run: &mut Run<'_>) -> Result<bool> {
        let surprises = self.surprises()?;
        let held_out = surprises.slice(0..(surprises.len() / HELD_OUT_PARTS).min(MOST_HELD_OUT));
        let train = surprises.slice(held_out.len()..usize::MAX);
        let design = match self.position {
            None => Design::Xor { chains: PROBES },
            position => Design::Interpose { upper: 1, lower: PROBES, position },
        };
        let weights = Weights::random(design, train.bits(), &mut self.rng);
        let mut descent = Descent::new(weights, seed::rng(self.rng.next_u64(), &[]));
        let inverse_temperature = train.len() as f32 * self.rng.random_range(PER_SAMPLE);
        let pace = |gain: f32| Pace { inverse_temperature, max_gain: gain, objective: Objective::Bump };
        let mut gain = FIRST_GAIN;
        descent.advance(&train, pace(gain), inverse_temperature * WIDE_CLIMB * (1 + patience) as f32, run);

        let wide = self.scored(&descent, &held_out, run)?;

        let mut best = wide.clone();
        let mut is_rising = true;
        while (is_rising || gain < PATIENT_GAIN) && gain < MOST_GAIN && !run.is_over() {
            gain *= NARROWING;
            is_rising = false;
            descent.advance(&train, pace(gain), inverse_temperature * NARROW_CLIMB, run);
            for (best, next) in
                best.iter_mut().zip(self.scored(&descent, &held_out, run)?).filter(|(best, next)| next.0 > best.0)
            {
                is_rising |= next.0 > SIGNIFICANT;
                *best = next;
            }
        }
        best.retain(|(score, probe)| *score > SIGNIFICANT && weights::gain(probe) > LEAST_GAIN);
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        let known = self.planes.len();
        for (_, probe) in best {
            self.consider(probe, held_out.len(), run)?;
        }
        if self.planes.len() > known {
            return Ok(true);
        }
        // Chains that resemble each other make a broad dip along what they share, which holds every probe.
        let broadest = wide.into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, blend)) = broadest.filter(|(score, _)| *score > SIGNIFICANT_BLEND && self.blends < MOST_BLENDS)
        else {
            return Ok(false);
        };
        self.blends += 1;
        self.planes_of(&blend).iter().try_for_each(|plane| self.explain(plane, run).map(drop))?;
        Ok(true)
    }

    /// Each probe, with the sum of its planes' scores.
    fn scored(&self, descent: &Descent, held_out: &Samples, run: &mut Run<'_>) -> Result<Vec<(f32, Vec<f32>)>> {
        let probes = descent.weights.lower();
        Ok(self.scores(probes, held_out, run)?.iter().map(|scores| scores.iter().sum()).zip(probes.to_vec()).collect())
    }

    /// The planes of a chain, as plain chains.
    pub fn planes_of(&self, chain: &[f32]) -> Vec<Vec<f32>> {
        planes_of(chain, self.position)
    }

    fn level(&self) -> f32 {
        let (mut above, mut below) = (0.0, 1e-9);
        for (&steady, &square) in self.steadiness.iter().zip(&self.squares) {
            (above, below) = (above + f64::from(steady * square), below + f64::from(steady * steady));
        }
        (above / below) as f32
    }

    fn surprises(&self) -> Result<Samples> {
        let level = self.level();
        let label = |(steady, square): (&f32, &f32)| {
            (f32::from(FULL_WEIGHT) * steady * (level * steady - square)).round() as i8
        };
        Samples::new(self.challenges.clone(), self.steadiness.iter().zip(&self.squares).map(label).collect())
    }

    /// For each plane of each probe, how many standard errors its bump correlates with the surprises of `held_out`.
    fn scores(&self, probes: &[Vec<f32>], held_out: &Samples, run: &mut Run<'_>) -> Result<Vec<Vec<f32>>> {
        let planes: Vec<_> = probes.iter().flat_map(|probe| self.planes_of(probe)).collect();
        let score = |delays: ArrayView1<'_, f32>| {
            let mean = delays.iter().map(|&delay| bump(delay)).sum::<f32>() / delays.len() as f32;
            let terms =
                delays.iter().zip(held_out.labels()).map(|(&delay, &label)| (bump(delay) - mean) * f32::from(label));
            let (sum, squares) = terms.fold((0.0, 1e-9), |(sum, squares), term| (sum + term, squares + term * term));
            sum / squares.sqrt()
        };
        let scores: Vec<f32> = delays(&planes, &held_out.challenges()?, run)?.outer_iter().map(score).collect();
        Ok(scores.chunks(planes.len() / probes.len()).map(<[f32]>::to_vec).collect())
    }

    /// Keeps a probe if its planes are new and explain something that the earlier ones do not.
    fn consider(&mut self, probe: Vec<f32>, held_out: usize, run: &mut Run<'_>) -> Result<()> {
        let planes = self.planes_of(&probe);
        if planes.iter().any(|plane| self.planes.iter().any(|known| cosine(plane, known).abs() > SAME_PLANE)) {
            return Ok(());
        }
        let scores = self.scores(std::slice::from_ref(&probe), &self.surprises()?.slice(0..held_out), run)?.concat();
        if scores.iter().sum::<f32>() < SIGNIFICANT * (scores.len() as f32).sqrt() {
            return Ok(());
        }
        // An upper chain has one plane, where a lower chain has two of about the same depth.
        let depths = planes.iter().map(|plane| self.explain(plane, run)).collect::<Result<Vec<_>>>()?;
        if depths.iter().all(|&depth| depths.iter().all(|&other| depth > EVEN_DEPTHS * other)) {
            self.chains.push(probe);
        }
        self.planes.extend(planes);
        Ok(())
    }

    /// Takes a plane's dip into the steadiness, and gives its depth.
    fn explain(&mut self, plane: &[f32], run: &mut Run<'_>) -> Result<f32> {
        let bumps = delays(&[plane.to_vec()], &self.challenges, run)?.mapv(bump);
        // Least squares for `μ² = steadiness · (level - dip · bump)`.
        let mut sums = [0.0f64; 5];
        for ((&steady, &square), &bump) in self.steadiness.iter().zip(&self.squares).zip(&bumps) {
            let terms = [steady, steady * bump, steady * bump * bump, square, square * bump];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(steady * term));
        }
        let [total, b, bb, z, zb] = sums;
        let depth = ((z * b - zb * total) / (z * bb - zb * b).max(1e-9)).clamp(0.0, 1.0) as f32;
        self.steadiness.iter_mut().zip(&bumps).for_each(|(steady, bump)| *steady *= 1.0 - depth * bump);
        Ok(depth)
    }
}
