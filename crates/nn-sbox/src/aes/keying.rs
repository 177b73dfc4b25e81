//! From a key to its networks.

use cipher::{Key, KeyInit, KeySizeUser, consts::U16};

use super::{Aes128, round_keys, rounds::LAST_ROUND};
use crate::{Network, Result, Table, build};

impl Aes128<Network> {
    /// Builds the networks for `key`, each with `hidden` neurons and certified against any one fault or more.
    ///
    /// # Errors
    ///
    /// If `hidden` is too few to be certified, or more than [`MAX_HIDDEN`](crate::MAX_HIDDEN).
    pub fn with_hidden(key: &[u8; 16], hidden: usize) -> Result<Self> {
        // Its certificate holds for every order of the classes, so one serves all the networks.
        let recogniser = build::build(&Table::identity(), hidden)?;
        let keys = round_keys(key);
        Ok(Self::from_networks(std::array::from_fn(|slot| {
            let table = if slot < LAST_ROUND { Table::aes() } else { Table::identity() };
            recogniser.relabelled(&table.keyed(keys[slot]).expect("any byte is a key of an 8-bit table"))
        })))
    }
}

impl KeySizeUser for Aes128<Network> {
    type KeySize = U16;
}

impl KeyInit for Aes128<Network> {
    /// Builds the smallest certified networks.
    fn new(key: &Key<Self>) -> Self {
        Self::with_hidden(&key.0, build::least_hidden(&Table::identity())).expect("the least size can be built")
    }
}
