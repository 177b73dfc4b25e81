//! Chooses among placements by the two rules in section 3.2 of Aghaie and Moradi, and by uniqueness.

use std::{collections::BTreeMap, ops::RangeInclusive, path::Path};

use puf_io::{Metadata, ReadOptions};
use puf_metrics::Survey;
use serde::Serialize;

use crate::{Error, Placement, Result};

/// The final uniformity that the first rule asks for.
const ACCEPTABLE: RangeInclusive<f64> = 0.4..=0.6;

/// The metadata in which captures of one bitstream agree.
const BITSTREAM_KEYS: [&str; 4] = ["design", "circuit", "placement", "router seed"];
/// The metadata that names a board.
const BOARD_KEYS: [&str; 2] = ["serial", "device"];

/// The uniformities of one capture.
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
        Self::of(path, &puf_io::read(path, &ReadOptions::default())?)
    }

    fn of(path: &Path, file: &puf_io::CrpFile) -> Result<Self> {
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
        from_half(&self.chain_uniformity)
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

/// One bitstream that was captured on several boards.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Population {
    /// The candidate of each board.
    pub candidates: Vec<usize>,
    /// The uniqueness of each chain. It is empty if the boards have no challenge in common.
    pub chain_uniqueness: Vec<f64>,
    /// That of the final response.
    pub final_uniqueness: Option<f64>,
    /// The boards' mean [`Candidate::chain_bias`], plus the mean distance of the chains' uniqueness from one half.
    pub shortfall: Option<f64>,
}

impl Population {
    fn read(members: Vec<usize>, paths: &[impl AsRef<Path>], candidates: &[Candidate]) -> Result<Self> {
        let (mut survey, mut final_bit) = (Survey::default(), 0);
        for &member in &members {
            let crps = puf_io::read_crps(&paths[member])?;
            final_bit = crps.responses().output_bit()?;
            survey.add(&crps, None)?;
        }
        let mut population =
            Self { candidates: members, chain_uniqueness: Vec::new(), final_uniqueness: None, shortfall: None };
        let mut shares: Vec<f64> = match survey.compare() {
            Err(puf_metrics::Error::NoCommonChallenges) => return Ok(population),
            compared => compared?.uniqueness.by_bit.iter().map(|share| share.estimate).collect(),
        };
        population.final_uniqueness = Some(shares.remove(final_bit));
        let biases = population.candidates.iter().map(|&member| candidates[member].chain_bias());
        population.shortfall = Some(biases.sum::<f64>() / population.candidates.len() as f64 + from_half(&shares));
        population.chain_uniqueness = shares;
        Ok(population)
    }
}

/// The mean distance of some shares from one half.
fn from_half(shares: &[f64]) -> f64 {
    shares.iter().map(|share| (share - 0.5).abs()).sum::<f64>() / shares.len() as f64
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
    /// The bitstreams that were captured on several boards, by their [`Population::shortfall`].
    pub by_uniqueness: Vec<Population>,
}

impl Ranking {
    /// Ranks captures by both rules, and by uniqueness where several boards have one bitstream. `read` is called after
    /// each file.
    ///
    /// Captures are of one bitstream if they name the same design and placement. Of those that name the same board, the
    /// first counts.
    ///
    /// # Errors
    /// Those of [`Candidate::read`].
    pub fn read(paths: &[impl AsRef<Path>], mut read: impl FnMut()) -> Result<Self> {
        let mut candidates = Vec::new();
        let mut bitstreams: BTreeMap<_, BTreeMap<_, usize>> = BTreeMap::new();
        for (index, path) in paths.iter().enumerate() {
            let file = puf_io::read(path, &ReadOptions::default())?;
            candidates.push(Candidate::of(path.as_ref(), &file)?);
            if file.metadata.contains_key("placement") {
                let shape = (file.set.challenges().bits(), file.set.responses().width());
                let names = values(&file.metadata, BOARD_KEYS);
                // Nothing says that two files without a name are one board.
                let board = (names.iter().all(Option::is_none).then(|| path.as_ref()), names);
                bitstreams
                    .entry((shape, values(&file.metadata, BITSTREAM_KEYS)))
                    .or_default()
                    .entry(board)
                    .or_insert(index);
            }
            read();
        }
        let mut by_uniqueness = Vec::new();
        for boards in bitstreams.into_values().filter(|boards| boards.len() > 1) {
            let mut members: Vec<usize> = boards.into_values().collect();
            members.sort_unstable();
            by_uniqueness.push(Population::read(members, paths, &candidates)?);
        }
        let shortfall = |population: &Population| population.shortfall.unwrap_or(f64::INFINITY);
        by_uniqueness.sort_by(|a, b| shortfall(a).total_cmp(&shortfall(b)));
        Ok(Self { by_uniqueness, ..Self::new(candidates) })
    }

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
        let finalists = ["even", "random", "pattern", "none"].into_iter().filter_map(finalists).collect();
        Self { candidates, by_chains, by_final, finalists, by_uniqueness: Vec::new() }
    }
}

fn values<const N: usize>(metadata: &Metadata, keys: [&str; N]) -> [Option<String>; N] {
    keys.map(|key| metadata.get(key).cloned())
}
