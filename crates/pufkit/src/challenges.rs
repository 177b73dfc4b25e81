//! The list of challenges to ask of a device.

use std::{fmt, path::Path};

use puf_attacks::ChallengeList;
use puf_core::DEFAULT_STAGES;
use serde::Serialize;

use crate::{Challenges, DesignSpec, Guard, Result};

/// What a list of challenges is for.
#[derive(Debug, Clone, PartialEq)]
pub struct ChallengeOptions {
    /// The device's design. By default the list suits any.
    pub design: Option<DesignSpec>,
    /// The length of a challenge; by default that of the design, or 64.
    pub stages: Option<usize>,
    /// The number of challenges; 100,000 by default.
    pub crps: usize,
    /// The seed of the list.
    pub seed: u64,
}

impl Default for ChallengeOptions {
    fn default() -> Self {
        Self { design: None, stages: None, crps: 100_000, seed: 0 }
    }
}

/// A list of challenges, and what it is made of.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct ChallengeReport {
    /// The length of a challenge.
    pub stages: usize,
    /// The number of challenges.
    pub crps: usize,
    /// The clusters, each of which is a challenge and its `stages` neighbours.
    pub clusters: usize,
    /// The random challenges that follow them.
    pub random: usize,
    /// The list.
    #[serde(skip)]
    pub challenges: Challenges,
}

/// The challenges from whose responses [`attack`](crate::attack()) learns most.
///
/// # Errors
/// If the design is for challenges of another length, or the list would not fit in memory.
pub fn challenges(options: &ChallengeOptions) -> Result<ChallengeReport> {
    let &ChallengeOptions { ref design, stages, crps, seed } = options;
    let stages = stages.or(design.as_ref().and_then(DesignSpec::challenge_bits)).unwrap_or(DEFAULT_STAGES);
    let design = design.as_ref().map(|design| design.resolve(stages)).transpose()?.map(|(design, _)| design);
    let ChallengeList { challenges, clusters, .. } = ChallengeList::new(design, stages, crps, seed)?;
    Ok(ChallengeReport { stages, crps, clusters, random: crps - clusters * (stages + 1), challenges })
}

impl ChallengeReport {
    /// Writes the list as an `.npz` of ±1, a `.csv` of 0/1 or a `.txt` in hex, unless `guard` keeps a file of that name.
    ///
    /// # Errors
    /// If the name gives none of those formats, or the file is kept or cannot be written.
    pub fn save_guarded(&self, path: impl AsRef<Path>, guard: &Guard) -> Result<()> {
        Ok(guard.save_with(|batch| puf_io::add_challenges(batch, path, &self.challenges))?)
    }
}

impl fmt::Display for ChallengeReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stages, crps, clusters, random, .. } = self;
        write!(f, "{crps} challenges of {stages} stages: ")?;
        if *clusters == 0 {
            return writeln!(f, "all random, since neighbours would not help here");
        }
        writeln!(f, "{clusters} clusters of {} neighbours, and then {random} random ones", stages + 1)
    }
}
