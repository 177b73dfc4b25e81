//! The challenges that an attacker who holds the device would ask.

use puf_core::{Challenges, Design, seed};
use puf_learn::{Learner, Lr, Neighbours};

use crate::Result;

/// One challenge in this many is random. Those fix the weights best once the chains are roughly known, and they give a
/// test set that is large enough.
const RANDOM_PARTS: usize = 4;

/// Random challenges alone are asked if they are this many times as many as LR is known to need. They give the more
/// accurate model, and serve every other attack too.
const PLENTY: u64 = 4;

/// A list of challenges to ask of a device.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ChallengeList {
    /// The clusters, one after another, and then the random challenges.
    pub challenges: Challenges,
    /// The number of clusters. Each is a random challenge and then its neighbour in each parity feature.
    pub clusters: usize,
}

impl ChallengeList {
    /// The `count` challenges of `stages` bits from which an attack learns most about `design`, or about any design.
    ///
    /// Neighbours help against Arbiter, XOR and Interpose PUFs. Other designs get random challenges.
    ///
    /// # Errors
    /// If the design cannot have that many stages, or the list would not fit in memory.
    pub fn new(design: Option<Design>, stages: usize, count: usize, seed: u64) -> Result<Self> {
        design.map(|design| design.check(stages)).transpose()?;
        let random = Challenges::random(stages, count, seed::derive(seed, &[seed::label("chosen")]))?;
        let by_lr = design.and_then(|design| Lr::new(design).samples_needed(stages));
        let by_choice = design.map_or(Some(0), |design| crps_needed_by_choice(design, stages));
        let wants_clusters = by_choice.is_some() && by_lr.is_none_or(|needed| (count as u64) < PLENTY * needed);
        let clusters = if wants_clusters { (count - count / RANDOM_PARTS) / (stages + 1) } else { 0 };

        let mut words = puf_core::memory::try_with_capacity(random.words().len())?;
        for centre in random.rows().take(clusters) {
            words.extend_from_slice(centre);
            (0..stages).for_each(|feature| push_neighbour(&mut words, centre, feature));
        }
        words.extend_from_slice(random.slice(clusters * (stages + 1)..count).words());
        Ok(Self { challenges: Challenges::from_words(stages, words)?, clusters })
    }
}

/// Roughly the fewest chosen CRPs from which `design` is modelled, if choosing them is known to save any.
pub(crate) fn crps_needed_by_choice(design: Design, stages: usize) -> Option<u64> {
    let by_lr = Lr::new(design).samples_needed(stages)?;
    Some(Neighbours::crps_needed(design, stages)).filter(|&needed| needed < by_lr)
}

/// Appends the challenge that differs from `centre` in one parity feature. A challenge bit is in its own feature and in
/// all earlier ones, so flipping the bit before it too puts those back.
pub(crate) fn push_neighbour(words: &mut Vec<u64>, centre: &[u64], feature: usize) {
    let start = words.len();
    words.extend_from_slice(centre);
    for bit in feature.saturating_sub(1)..=feature {
        words[start + bit / 64] ^= 1 << (bit % 64);
    }
}
