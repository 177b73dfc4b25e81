//! The list of designs that have a name.

use serde::Serialize;

use crate::Design;

/// The designs that share one name and differ in its numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Family {
    /// How a design of this family is written.
    pub form: &'static str,
    /// One of them.
    pub example: &'static str,
    /// What it is.
    pub about: &'static str,
}

impl Family {
    /// Every family that is built in.
    pub const ALL: &[Self] = &[
        Self::new("arbiter", "arbiter", "Arbiter PUF, a single chain"),
        Self::new("xor:K", "xor:4", "XOR Arbiter PUF, the XOR of K chains"),
        Self::new("ipuf:X,Y[@POSITION]", "ipuf:1,5", "Interpose PUF, where X chains drive one stage of Y others"),
        Self::new("ff:K@FROM-TO[,FROM-TO..]", "ff:2@16-40,24-56", "the XOR of K chains with feed-forward loops"),
        Self::new("lightweight:K[,BITS,XORED[,SHIFT]]", "lightweight:3", "Lightweight Secure PUF of K chains"),
        Self::new("permutation:K", "permutation:4", "the XOR of K chains, each with the challenge in another order"),
        Self::new("random:K", "random:2", "the XOR of K chains, each with another hash of the challenge"),
        Self::new("br:K", "br:3", "the XOR of K Bistable Rings"),
        Self::new("mpuf:K", "mpuf:3", "multiplexer PUF, where K chains select one of 2^K others"),
        Self::new("rmpuf:K", "rmpuf:3", "a tree of multiplexers K deep, each with a selecting chain of its own"),
        Self::new("oax:X,Y,Z", "oax:2,2,2", "the OR of X chains, XOR the AND of Y, XOR Z more"),
        Self::new("domino:K", "domino:3", "Domino Interpose PUF, three layers of K chains, each driving the next"),
        Self::new("xor-ipuf:K", "xor-ipuf:3", "the XOR of K separate (1,1) Interpose PUFs"),
        Self::new("lppuf:K", "lppuf:4", "LP-PUF, where K short chains scramble the challenge of a K-XOR"),
        Self::new("crc:K", "crc:2", "the XOR of K chains that read an LFSR in turn, as in the CRC-PUF"),
    ];

    const CUSTOM: Self = Self::new("custom:K", "custom:2", "K chains with a circuit or a wiring of your own");

    const fn new(form: &'static str, example: &'static str, about: &'static str) -> Self {
        Self { form, example, about }
    }
}

impl Design {
    /// The family that this design belongs to.
    pub fn family(self) -> Family {
        let text = self.to_string();
        let is_ours = |family: &Family| family.form.split(':').next() == text.split(':').next();
        Family::ALL.iter().copied().find(is_ours).unwrap_or(Family::CUSTOM)
    }
}
