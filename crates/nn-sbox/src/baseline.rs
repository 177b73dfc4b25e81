//! What a designer would use instead of a network: a lookup table, alone, in several copies or under a code.
//!
//! The fault model is the network's: any `t` stored words take any values. A code within each word cannot correct a
//! whole bad word, so the codes here run across words. Each of the 8 bit positions then holds a binary codeword of its
//! own, in which a bad word is at most one bad bit.
//!
//! ```
//! use nn_sbox::{ByteMap, Table, baseline::{Baseline, Scheme}};
//!
//! let mut coded = Baseline::new(&Table::aes(), Scheme::Coded, 1)?;
//! assert_eq!((coded.words().len(), coded.tolerates()), (384, 1));
//! coded.words_mut()[2] = 0xff;
//! assert_eq!(coded.apply(0), 0x63);
//! # Ok::<(), nn_sbox::Error>(())
//! ```

use std::{fmt, str::FromStr};

use crate::{
    ByteMap, Error, Network, Result, Table,
    faults::{MAX_FAULTS, Space, certify},
};

/// How a table is protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scheme {
    /// Not at all.
    Plain,
    /// By `2t + 1` copies and a majority vote on each bit. For one fault, this is a triplicated table.
    Copies,
    /// By a Hamming (12, 8) code against one fault, and by copies of a simplex (15, 4) code against more.
    Coded,
}

impl Scheme {
    /// Every scheme.
    pub const ALL: [Self; 3] = [Self::Plain, Self::Copies, Self::Coded];

    /// `plain`, `copies` or `coded`.
    pub fn name(self) -> &'static str {
        ["plain", "copies", "coded"][self as usize]
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Error::choose("a baseline", text, &Self::ALL, Self::name)
    }
}

/// How a row of stored words encodes a few neighbouring entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Code {
    /// Word `m - 1` is the XOR of the entries whose bits are set in `m`, and the row holds `copies` of all these.
    /// Two words that differ in one entry make a vote for it, and no word is in two of an entry's votes.
    /// With one entry a row, the words are plain copies of it.
    Simplex { entries: usize, copies: usize },
    /// Word `p - 1` is at position `p` of a Hamming code, whose parity positions are the powers of two.
    Hamming,
}

/// The position of each entry in [`Code::Hamming`].
const HAMMING_DATA: [usize; 8] = [3, 5, 6, 7, 9, 10, 11, 12];

impl Code {
    /// Entries in a row.
    pub fn entries(self) -> usize {
        match self {
            Self::Simplex { entries, .. } => entries,
            Self::Hamming => HAMMING_DATA.len(),
        }
    }

    /// Words in a row.
    pub fn words(self) -> usize {
        match self {
            Self::Simplex { entries, copies } => copies * ((1 << entries) - 1),
            Self::Hamming => 12,
        }
    }

    fn tolerates(self) -> usize {
        match self {
            Self::Simplex { entries, copies } => ((copies << (entries - 1)) - 1) / 2,
            Self::Hamming => 1,
        }
    }

    /// Whether `entry` is among those whose XOR is `word`.
    fn includes(self, word: usize, entry: usize) -> bool {
        match self {
            Self::Simplex { entries, .. } => (word % ((1 << entries) - 1) + 1) >> entry & 1 == 1,
            Self::Hamming if (word + 1).is_power_of_two() => (word + 1) & HAMMING_DATA[entry] != 0,
            Self::Hamming => word + 1 == HAMMING_DATA[entry],
        }
    }

    fn weakest_words(self, entry: usize) -> Vec<usize> {
        match self {
            Self::Simplex { .. } => {
                (0..self.words()).filter(|&word| self.includes(word, entry)).take(self.tolerates() + 1).collect()
            }
            Self::Hamming => {
                // With a parity word that sends the syndrome to no entry, so that only this entry changes.
                let position = HAMMING_DATA[entry];
                let parity = [1, 2, 4, 8].into_iter().find(|parity| !HAMMING_DATA.contains(&(position ^ parity)));
                [position].into_iter().chain(parity).map(|position| position - 1).collect()
            }
        }
    }

    fn decode(self, row: &[u8], entry: usize) -> u8 {
        match self {
            Self::Simplex { entries, .. } => {
                let sums = (1..1usize << entries).filter(|sum| sum >> entry & 1 == 1);
                let votes = row.chunks((1 << entries) - 1).flat_map(|copy| {
                    let word = |sum: usize| sum.checked_sub(1).map_or(0, |index| copy[index]);
                    sums.clone().map(move |sum| word(sum) ^ word(sum ^ 1 << entry))
                });
                majority(&votes.collect::<Vec<_>>())
            }
            Self::Hamming => {
                let position = HAMMING_DATA[entry];
                // The bits in which the syndrome spells this entry's position are the wrong ones.
                let wrong = [1, 2, 4, 8].into_iter().fold(0xff, |wrong, parity| {
                    let syndrome = (1..=12).filter(|p| p & parity != 0).fold(0, |sum, p| sum ^ row[p - 1]);
                    wrong & if position & parity != 0 { syndrome } else { !syndrome }
                });
                row[position - 1] ^ wrong
            }
        }
    }
}

/// The bits that are set in more than half of the votes.
fn majority(votes: &[u8]) -> u8 {
    let wins = |bit: &u8| 2 * votes.iter().filter(|&vote| vote & bit != 0).count() > votes.len();
    (0..8).map(|place| 1 << place).filter(wins).sum()
}

/// A table in 8-bit words, with the redundancy of a [`Scheme`]. Like the table, it may be key material.
#[derive(Clone, PartialEq, Eq)]
pub struct Baseline {
    code: Code,
    input_bits: usize,
    words: Vec<u8>,
}

impl Baseline {
    /// Stores `table` so that it withstands at least `faults` bad words.
    /// A plain table withstands none, whatever is asked.
    ///
    /// # Errors
    ///
    /// If `faults` is not from 1 to [`MAX_FAULTS`].
    pub fn new(table: &Table, scheme: Scheme, faults: usize) -> Result<Self> {
        Ok(Self::encode(table, scheme, Error::check("the number of faults to withstand", faults, 1..=MAX_FAULTS)?))
    }

    /// Stores what `network` computes, so that it withstands as many bad words as the network does, and at least one.
    pub fn matching(network: &Network, scheme: Scheme) -> Self {
        Self::encode(&network.table(), scheme, certify(network, Space::Word).tolerates().max(1))
    }

    fn encode(table: &Table, scheme: Scheme, faults: usize) -> Self {
        let votes = 2 * faults + 1;
        let code = match scheme {
            Scheme::Plain => Code::Simplex { entries: 1, copies: 1 },
            Scheme::Copies => Code::Simplex { entries: 1, copies: votes },
            Scheme::Coded if faults == 1 => Code::Hamming,
            // Each copy gives 8 votes.
            Scheme::Coded => Code::Simplex { entries: 4, copies: votes.div_ceil(8) },
        };
        let mut words = Vec::new();
        for row in table.outputs().chunks(code.entries()) {
            for word in 0..code.words() {
                let included = (0..row.len()).filter(|&entry| code.includes(word, entry));
                words.push(included.fold(0, |sum, entry| sum ^ row[entry]));
            }
        }
        Self { code, input_bits: table.input_bits(), words }
    }

    /// Any this many bad words are harmless, and some one more are not.
    pub fn tolerates(&self) -> usize {
        self.code.tolerates()
    }

    /// The stored words.
    pub fn words(&self) -> &[u8] {
        &self.words
    }

    /// The stored words, for injecting faults.
    pub fn words_mut(&mut self) -> &mut [u8] {
        &mut self.words
    }

    /// The function that it computes.
    pub fn table(&self) -> Table {
        let inputs = 0..=u8::MAX >> (8 - self.input_bits);
        Table::new(inputs.map(|x| self.apply(x)).collect()).expect("it was made from a table of this length")
    }

    /// A smallest set of words that change the output for `input` when all are inverted in a bit that is set in it.
    pub fn weakest_words(&self, input: u8) -> Vec<usize> {
        let (first, entry) = self.locate(input);
        self.code.weakest_words(entry).into_iter().map(|word| first + word).collect()
    }

    pub(crate) fn code(&self) -> Code {
        self.code
    }

    /// The first word of the row for `input`, and its entry in that row.
    fn locate(&self, input: u8) -> (usize, usize) {
        let input = usize::from(input) % (1 << self.input_bits);
        (input / self.code.entries() * self.code.words(), input % self.code.entries())
    }
}

impl ByteMap for Baseline {
    /// Decodes one row. Its address depends on `input`, unlike any in a network.
    fn apply(&self, input: u8) -> u8 {
        let (first, entry) = self.locate(input);
        self.code.decode(&self.words[first..][..self.code.words()], entry)
    }
}

impl fmt::Debug for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Baseline").field("code", &self.code).finish_non_exhaustive()
    }
}
