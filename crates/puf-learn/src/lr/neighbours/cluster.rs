//! Neighbouring challenges, as a centre and the few features in which each differs from it.

use puf_core::{Challenges, CrpSet, Mapping, seed};
use rand::seq::SliceRandom;

use crate::{
    FULL_WEIGHT, Result, Run, Samples,
    lr::{tuning::neighbours::*, weights::dot},
};

/// The CRPs that have neighbours, group after group.
#[derive(Debug)]
pub(super) struct Groups {
    stored: Challenges,
    /// The mean of each challenge's readings, as ±1 values.
    responses: Vec<f32>,
    sizes: Vec<usize>,
}

/// A feature in which a member of a cluster differs from the centre.
#[derive(Debug, Clone, Copy)]
struct Flip {
    member: u16,
    feature: u16,
}

/// Challenges whose parity features are nearly the same.
#[derive(Debug, Clone)]
pub(super) struct Cluster {
    /// The commoner value of each feature, as ±1, and then a 1 for the bias.
    pub centre: Vec<f32>,
    pub responses: Vec<f32>,
    flips: Vec<Flip>,
}

impl Groups {
    pub fn new(crps: &CrpSet, groups: &[usize]) -> Result<Self> {
        puf_core::Error::check_equal("groups, one for each CRP", crps.len(), groups.len())?;
        let bit = crps.responses().output_bit()?;
        let mut rows: Vec<usize> = (0..crps.len()).collect();
        rows.sort_by_key(|&row| groups[row]);
        let large: Vec<&[usize]> =
            rows.chunk_by(|&a, &b| groups[a] == groups[b]).filter(|group| group.len() >= LEAST_MEMBERS).collect();
        let kept = || large.iter().flat_map(|group| group.iter().copied());
        let mean = |row| {
            let (ones, trials) = crps.responses().tally(bit, row).unwrap_or((0, 1));
            1.0 - 2.0 * ones as f32 / trials as f32
        };
        Ok(Self {
            stored: crps.challenges().select(kept())?,
            responses: kept().map(mean).collect(),
            sizes: large.iter().map(|group| group.len()).collect(),
        })
    }

    /// The size of the cluster that a challenge is in, on average.
    pub fn usual_cluster_size(&self, mapping: Mapping, run: &mut Run<'_>) -> Result<usize> {
        let (_, pieces) = self.pieces(mapping, run)?;
        Ok(pieces.iter().map(|rows| rows.len().pow(2)).sum::<usize>() / self.responses.len().max(1))
    }

    /// The features when the challenges are read through `mapping`, and the rows of each cluster.
    fn pieces(&self, mapping: Mapping, run: &mut Run<'_>) -> Result<(Challenges, Vec<Vec<usize>>)> {
        let features = mapping.apply(&self.stored)?.parity();
        let mut pieces = Vec::new();
        let mut first = 0;
        for &size in &self.sizes {
            pieces.extend(pieces_of(&features, first..first + size));
            first += size;
        }
        run.spend(first);
        Ok((features, pieces))
    }

    /// The middle challenge of each cluster, labelled with the mean of its responses as if those were its readings.
    pub fn means(&self, mapping: Mapping, run: &mut Run<'_>) -> Result<Samples> {
        let (features, mut pieces) = self.pieces(mapping, run)?;
        pieces.shuffle(&mut seed::rng(run.seed, &[seed::label("means")]));
        let centres: Vec<u64> = pieces.iter().flat_map(|rows| commoner_features(&features, rows)).collect();
        let mean = |rows: &Vec<usize>| rows.iter().map(|&row| self.responses[row]).sum::<f32>() / rows.len() as f32;
        let labels = pieces.iter().map(|rows| (f32::from(FULL_WEIGHT) * mean(rows)).round() as i8).collect();
        let from_features = Mapping { parity_features: true, ..Mapping::default() };
        Samples::new(from_features.apply(&Challenges::from_words(features.bits(), centres)?)?, labels)
    }

    /// The clusters, when the challenges are read through `mapping`. If they are very many, only the steadiest are kept.
    pub fn clusters(&self, mapping: Mapping, run: &mut Run<'_>) -> Result<Vec<Cluster>> {
        let (features, mut pieces) = self.pieces(mapping, run)?;
        if self.responses.len() > MOST_ROWS {
            let mut ranked: Vec<(f32, Vec<usize>)> = pieces
                .into_iter()
                .map(|rows| (steadiness(rows.iter().map(|&row| self.responses[row])), rows))
                .collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            pieces = ranked.into_iter().map(|(_, rows)| rows).collect();
        }
        let mut clusters = Vec::new();
        let mut rows_taken = 0;
        for rows in pieces {
            if rows_taken >= MOST_ROWS || run.is_over() {
                break;
            }
            rows_taken += rows.len();
            clusters.push(Cluster::new(&features, &rows, rows.iter().map(|&row| self.responses[row]).collect()));
        }
        Ok(clusters)
    }
}

/// The evidence that some responses lean to one value, in squared standard errors. It is high where few chains are near
/// a tie, so that the pattern of one can show.
pub(super) fn steadiness(responses: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = responses.len() as f32;
    responses.sum::<f32>().powi(2) / count
}

/// Cuts a group into sets of rows whose features are near those of their first. A group may be a long walk, and
/// challenges that differ in one bit may differ in half of their features.
fn pieces_of(features: &Challenges, group: std::ops::Range<usize>) -> Vec<Vec<usize>> {
    let reach = (features.bits() / REACH_PARTS).max(LEAST_REACH) as u32;
    let distance = |a, b| row(features, a).iter().zip(row(features, b)).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
    let mut pieces: Vec<Vec<usize>> = Vec::new();
    for member in group {
        let mut recent = pieces.iter_mut().rev().take(OPEN_PIECES);
        match recent.find(|piece| piece.len() < MOST_MEMBERS && distance(piece[0], member) <= reach) {
            Some(piece) => piece.push(member),
            None => pieces.push(vec![member]),
        }
    }
    pieces.retain(|piece| piece.len() >= LEAST_MEMBERS);
    pieces
}

fn row(features: &Challenges, index: usize) -> &[u64] {
    &features.words()[index * features.width()..][..features.width()]
}

/// Calls `visit` with each place in which two packed rows differ.
fn for_each_difference(a: &[u64], b: &[u64], mut visit: impl FnMut(usize)) {
    for (word, (a, b)) in a.iter().zip(b).enumerate() {
        let mut rest = a ^ b;
        while rest != 0 {
            visit(64 * word + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

/// The commoner value of each feature among some rows, packed.
fn commoner_features(features: &Challenges, rows: &[usize]) -> Vec<u64> {
    let first = row(features, rows[0]);
    let mut dissent = vec![0; features.bits()];
    for &member in rows {
        for_each_difference(first, row(features, member), |feature| dissent[feature] += 1);
    }
    let mut commoner = first.to_vec();
    for (feature, _) in dissent.iter().enumerate().filter(|&(_, &count)| 2 * count > rows.len()) {
        commoner[feature / 64] ^= 1 << (feature % 64);
    }
    commoner
}

impl Cluster {
    fn new(features: &Challenges, rows: &[usize], responses: Vec<f32>) -> Self {
        let commoner = commoner_features(features, rows);
        let mut flips = Vec::with_capacity(rows.len());
        for (member, &index) in (0..).zip(rows) {
            let add = |feature| flips.push(Flip { member, feature: feature as u16 });
            for_each_difference(&commoner, row(features, index), add);
        }
        let value = |feature: usize| if commoner[feature / 64] >> (feature % 64) & 1 == 1 { -1.0 } else { 1.0 };
        Self { centre: (0..features.bits()).map(value).chain([1.0]).collect(), responses, flips }
    }

    pub fn with_responses(&self, responses: Vec<f32>) -> Self {
        Self { responses, centre: self.centre.clone(), flips: self.flips.clone() }
    }

    pub fn centre_delay(&self, weights: &[f32]) -> f32 {
        dot(&self.centre, weights)
    }

    /// Each member's delay, given that of the centre.
    pub fn delays(&self, weights: &[f32], centre_delay: f32, delays: &mut Vec<f32>) {
        delays.clear();
        delays.resize(self.responses.len(), centre_delay);
        for flip in &self.flips {
            let feature = usize::from(flip.feature);
            delays[usize::from(flip.member)] -= 2.0 * weights[feature] * self.centre[feature];
        }
    }

    /// Adds each member's features, times its entry in `factors`, to `sums`.
    pub fn add_features(&self, factors: &[f32], sums: &mut [f32]) {
        let total: f32 = factors.iter().sum();
        sums.iter_mut().zip(&self.centre).for_each(|(sum, value)| *sum += total * value);
        for flip in &self.flips {
            let feature = usize::from(flip.feature);
            sums[feature] -= 2.0 * factors[usize::from(flip.member)] * self.centre[feature];
        }
    }
}
