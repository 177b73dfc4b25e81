//! Challenges that need not be read again.

use puf_core::Challenges;

use crate::{Layout, Origin, Values, job::Contents};

/// The CRC-32 and the length that a zip file's directory gives for a member.
pub(crate) type Checksum = (u32, u64);

/// The challenges of a pypuf `.npz` file. They are 64 times as large as its responses, and the same in every reading of
/// a campaign, so a file whose array has the same checksum and length is taken to have these.
#[derive(Debug, Clone, PartialEq)]
pub struct KnownChallenges {
    pub(super) checksum: Checksum,
    pub(super) challenges: Challenges,
    values: Values,
}

impl Eq for KnownChallenges {}

impl KnownChallenges {
    /// Those of a file, if it is such an archive.
    pub fn of(layout: &Layout, challenges: &Challenges) -> Option<Self> {
        let checksum = layout.facts.challenge_checksum.filter(|_| layout.challenges == Origin::Stored)?;
        Some(Self { checksum, challenges: challenges.clone(), values: layout.challenge_values })
    }

    /// Adds them to responses. Real values, and responses that may be all 1, are read in the light of their challenges.
    pub(super) fn complete(&self, mut contents: Contents) -> Option<Contents> {
        let responses = contents.responses.as_ref().filter(|responses| responses.len() == self.challenges.len())?;
        responses.bits().ok().filter(|columns| columns.iter().any(|votes| votes.any() && votes.not_all()))?;
        contents.challenges = Some(self.challenges.clone());
        contents.layout.challenge_values = self.values;
        contents.layout.skipped.clear();
        contents.layout.facts.is_one_array = false;
        Some(contents)
    }
}
