//! Chooses among placements by the two rules in section 3.2 of Aghaie and Moradi.

use std::{ops::RangeInclusive, path::Path};

use puf_io::ReadOptions;
use serde::Serialize;

use crate::{Error, Placement, Result};

/// The final uniformity that the first rule asks for.
const ACCEPTABLE: RangeInclusive<f64> = 0.4..=0.6;

/// The uniformities of one placement.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Candidate {
    /// Its name, such as that of its capture.
    pub name: String,
    /// The placement that the board named, if it did.
    pub placement: Option<String>,
    /// The share of ones of each chain.
    pub chain_uniformity: Vec<f64>,
    /// The share of ones of the final response.
    pub final_uniformity: f64,
}

impl Candidate {
    /// Measures a capture that has the chains' responses and names its final one.
    ///
    /// # Errors
    /// If the file cannot be read, or lacks the chains.
    pub fn read(path: &Path) -> Result<Self> {
        let file = puf_io::read(path, &ReadOptions::default())?;
        let responses = file.set.responses();
        let Some(final_bit) = responses.final_bit().filter(|_| responses.width() > 1) else {
            return Err(Error::NoChains(path.into()));
        };
        let mut shares: Vec<f64> = puf_metrics::uniformity_by_bit(responses)?.iter().map(|s| s.estimate).collect();
        Ok(Self {
            name: path.display().to_string(),
            placement: file
                .metadata
                .get("placement")
                .and_then(|name| Some(name.parse::<Placement>().ok()?.to_string())),
            final_uniformity: shares.remove(final_bit),
            chain_uniformity: shares,
        })
    }

    /// The mean distance of the chains' uniformities from one half. Chains that lean opposite ways do not cancel.
    pub fn chain_bias(&self) -> f64 {
        self.chain_uniformity.iter().map(|share| (share - 0.5).abs()).sum::<f64>() / self.chain_uniformity.len() as f64
    }

    fn family(&self) -> &'static str {
        self.placement.as_deref().and_then(|name| name.parse().ok()).map_or("none", Placement::family)
    }
}

/// The winners among the placements of one family, as indices of candidates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finalists {
    /// See [`Placement::family`].
    pub family: &'static str,
    /// By the first rule, if any has a final uniformity from 40% to 60%.
    pub by_chains: Option<usize>,
    /// By the second rule.
    pub by_final: usize,
}

/// Candidates in order, best first, as their indices. Of two that tie, the earlier wins.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ranking {
    /// The candidates, as they were given.
    pub candidates: Vec<Candidate>,
    /// The first rule: those with a final uniformity from 40% to 60%, by their [`Candidate::chain_bias`].
    pub by_chains: Vec<usize>,
    /// The second rule: all, by the distance of their final uniformity from one half.
    pub by_final: Vec<usize>,
    /// The winners of each family that has a candidate.
    pub finalists: Vec<Finalists>,
}

impl Ranking {
    /// Ranks the candidates by both rules.
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let sorted = |score: fn(&Candidate) -> f64| {
            let mut order: Vec<usize> = (0..candidates.len()).collect();
            order.sort_by(|&a, &b| score(&candidates[a]).total_cmp(&score(&candidates[b])));
            order
        };
        let (mut by_chains, by_final) = (sorted(Candidate::chain_bias), sorted(|c| (c.final_uniformity - 0.5).abs()));
        by_chains.retain(|&index| ACCEPTABLE.contains(&candidates[index].final_uniformity));
        let finalists = |family| {
            let best = |order: &[usize]| order.iter().copied().find(|&index| candidates[index].family() == family);
            Some(Finalists { family, by_chains: best(&by_chains), by_final: best(&by_final)? })
        };
        let finalists = ["random", "pattern", "none"].into_iter().filter_map(finalists).collect();
        Self { candidates, by_chains, by_final, finalists }
    }
}
