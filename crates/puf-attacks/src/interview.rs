//! The queries of an adaptive attack, and the CRPs that it keeps of them.

use puf_core::{Bits, Challenges, CrpSet, Queryable, seed};
use rand::{RngCore, seq::SliceRandom};

use crate::{Error, MIN_CHALLENGES, Result, chosen::push_neighbour};

/// The most challenges in one call of the device. A serial port answers them within a few seconds.
const BATCH: usize = 1 << 12;

/// The clusters that are begun together. Finished at 64 stages, they are about one batch.
const CLUSTERS: usize = 64;

/// After this many neighbours, a cluster is given up if its answers are too mixed. On a 16-XOR, most go at the first
/// look and one in thirty is finished, which keeps about half of those that would have shown a chain.
const LOOKS: [usize; 2] = [5, 15];

/// They are too mixed if over one in this many differs from the rest.
const DISSENT_PARTS: usize = 4;

/// A device that is being asked.
pub(crate) struct Interview<'a> {
    device: &'a mut dyn Queryable,
    rng: seed::Rng,
    queries: u64,
    most_queries: u64,
    must_stop: &'a dyn Fn() -> bool,
    words: Vec<u64>,
    answers: Bits,
}

/// A random challenge, and those of its neighbours that have been asked.
struct Cluster {
    words: Vec<u64>,
    answers: Bits,
}

impl Cluster {
    fn is_mixed(&self) -> bool {
        DISSENT_PARTS * self.answers.count_ones().min(self.answers.count_zeros()) > self.answers.len()
    }
}

impl<'a> Interview<'a> {
    pub fn new(device: &'a mut dyn Queryable, seed: u64, most_queries: u64, must_stop: &'a dyn Fn() -> bool) -> Self {
        let rng = seed::rng(seed, &[seed::label("queries")]);
        Self { device, rng, queries: 0, most_queries, must_stop, words: Vec::new(), answers: Bits::new() }
    }

    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// Whether nothing more may be asked.
    pub fn is_over(&self) -> bool {
        self.queries >= self.most_queries || (self.must_stop)()
    }

    /// All that was kept, with one row for each challenge.
    pub fn crps(&self) -> Result<CrpSet> {
        let challenges = Challenges::from_words(self.device.challenge_bits(), self.words.clone())?;
        Ok(CrpSet::new(challenges, self.answers.clone())?.merge_repeats()?)
    }

    /// Asks up to `count` random challenges, and does not keep them.
    pub fn test(&mut self, count: u64) -> Result<CrpSet> {
        let count = count.min(self.most_queries - self.queries) as usize;
        let challenges = Challenges::random(self.device.challenge_bits(), count, self.rng.next_u64())?;
        let mut answers = Bits::new();
        while answers.len() < count {
            // A model takes a few CRPs to fit and to score, even when the time is up.
            let is_late = (self.must_stop)();
            if is_late && self.answers.len() + answers.len() >= MIN_CHALLENGES {
                break;
            }
            let batch = if is_late { MIN_CHALLENGES } else { BATCH.min(MIN_CHALLENGES + self.queries as usize) };
            answers.extend_from_bitslice(&self.ask(&challenges.slice(answers.len()..answers.len() + batch))?);
        }
        Ok(CrpSet::new(challenges.slice(0..answers.len()), answers)?)
    }

    /// Asks up to `count` random challenges.
    pub fn random(&mut self, count: u64) -> Result<CrpSet> {
        let crps = self.test(count)?;
        self.words.extend_from_slice(crps.challenges().words());
        self.answers.extend_from_bitslice(&crps.responses().bits()?[0]);
        Ok(crps)
    }

    /// Spends about `count` queries on clusters.
    pub fn clusters(&mut self, count: u64) -> Result<()> {
        let wanted = self.queries + count;
        let size = self.device.challenge_bits() as u64 + 1;
        while self.queries < wanted && !self.is_over() {
            // A batch stays within the limit even if every cluster is finished.
            match (self.most_queries - self.queries) / size {
                0 => drop(self.random(size)?),
                room => self.race(room.min(count.div_ceil(size)).min(CLUSTERS as u64) as usize)?,
            }
        }
        Ok(())
    }

    /// Begins `count` clusters, and finishes those that stay steady. Of the others it keeps the centre alone.
    fn race(&mut self, count: usize) -> Result<()> {
        let stages = self.device.challenge_bits();
        let centres = Challenges::random(stages, count, self.rng.next_u64())?;
        let width = centres.width();
        let begin =
            |(centre, answer): (&[u64], bool)| Cluster { words: centre.to_vec(), answers: Bits::repeat(answer, 1) };
        let mut open: Vec<Cluster> = centres.rows().zip(self.ask(&centres)?).map(begin).collect();
        let mut features: Vec<usize> = (0..stages).collect();
        features.shuffle(&mut self.rng);

        let mut asked = 0;
        for look in LOOKS.into_iter().filter(|&look| look < stages) {
            self.ask_neighbours(&mut open, &features[asked..look])?;
            asked = look;
            for mixed in open.extract_if(.., |cluster| cluster.is_mixed()) {
                self.words.extend_from_slice(&mixed.words[..width]);
                self.answers.push(mixed.answers[0]);
            }
        }
        self.ask_neighbours(&mut open, &features[asked..])?;
        for cluster in open {
            self.words.extend(cluster.words);
            self.answers.extend_from_bitslice(&cluster.answers);
        }
        Ok(())
    }

    fn ask_neighbours(&mut self, clusters: &mut [Cluster], features: &[usize]) -> Result<()> {
        if clusters.is_empty() {
            return Ok(());
        }
        let stages = self.device.challenge_bits();
        let mut words = Vec::new();
        for cluster in &mut *clusters {
            let first = words.len();
            let centre = &cluster.words[..stages.div_ceil(64)];
            features.iter().for_each(|&feature| push_neighbour(&mut words, centre, feature));
            cluster.words.extend_from_slice(&words[first..]);
        }
        let answers = self.ask(&Challenges::from_words(stages, words)?)?;
        for (cluster, answers) in clusters.iter_mut().zip(answers.chunks(features.len())) {
            cluster.answers.extend_from_bitslice(answers);
        }
        Ok(())
    }

    fn ask(&mut self, challenges: &Challenges) -> Result<Bits> {
        let answers = self.device.query(challenges).map_err(Error::Device)?;
        puf_core::Error::check_equal("answers of the device, one for each challenge", challenges.len(), answers.len())?;
        self.queries += challenges.len() as u64;
        Ok(answers)
    }
}
