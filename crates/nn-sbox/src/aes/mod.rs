//! AES-128 encryption whose key additions and S-boxes are networks.
//!
//! The networks withstand faults in stored words. The state is kept three times and put to a vote after each round, so
//! a fault in one copy of it, or in one inference, changes no ciphertext either. Control flow is not protected.

#[cfg(feature = "std")]
mod campaign;
#[cfg(feature = "std")]
mod keying;
#[cfg(feature = "std")]
mod lookup;
#[cfg(feature = "std")]
mod model;
pub(crate) mod rounds;
#[cfg(feature = "std")]
mod state_fault;
mod vote;

use core::fmt;

use cipher::{
    BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser, InOut, ParBlocksSizeUser,
    consts::{U1, U16},
};
#[cfg(feature = "std")]
pub(crate) use lookup::Lookup;
pub use rounds::{Block, SBOX, SLOTS, round_keys};
#[cfg(feature = "std")]
pub use {
    campaign::{Campaign, campaign},
    model::CoreModel,
    state_fault::StateFault,
};

use crate::ByteMap;

/// AES-128 encryption over one network for each byte of each round key. No key byte is stored as such.
///
/// ```
/// use nn_sbox::{Network, aes::Aes128, cipher::{BlockCipherEncrypt, KeyInit}};
///
/// let cipher = Aes128::<Network>::new(&[0; 16].into());
/// let mut block = [0; 16].into();
/// cipher.encrypt_block(&mut block);
/// assert_eq!(block[..4], [0x66, 0xe9, 0x4b, 0xd4]);
/// ```
#[derive(Clone)]
pub struct Aes128<N> {
    networks: [N; SLOTS],
    votes: bool,
}

impl<N: ByteMap> Aes128<N> {
    /// With `k` from [`round_keys`], network `i` must compute `SBox(x ⊕ k[i])` below 160, and `x ⊕ k[i]` from there.
    pub fn from_networks(networks: [N; SLOTS]) -> Self {
        Self { networks, votes: true }
    }

    /// Keeps the state only once. That is three times as fast, but two faults in the state then give the key away.
    pub fn with_unprotected_state(self) -> Self {
        Self { votes: false, ..self }
    }

    /// Its networks.
    pub fn networks(&self) -> &[N; SLOTS] {
        &self.networks
    }

    /// Encrypts through `keyed(copy, slot, byte)` in place of the networks, which lets a caller add faults.
    fn encrypt_through(&self, block: Block, keyed: impl Fn(usize, usize, u8) -> u8) -> Block {
        if self.votes { vote::encrypt(block, keyed) } else { rounds::encrypt(block, |slot, byte| keyed(0, slot, byte)) }
    }
}

impl<N> BlockSizeUser for Aes128<N> {
    type BlockSize = U16;
}

impl<N: ByteMap> BlockCipherEncrypt for Aes128<N> {
    fn encrypt_with_backend(&self, work: impl BlockCipherEncClosure<BlockSize = U16>) {
        work.call(&Backend(self));
    }
}

struct Backend<'a, N>(&'a Aes128<N>);

impl<N> BlockSizeUser for Backend<'_, N> {
    type BlockSize = U16;
}

impl<N> ParBlocksSizeUser for Backend<'_, N> {
    type ParBlocksSize = U1;
}

impl<N: ByteMap> BlockCipherEncBackend for Backend<'_, N> {
    fn encrypt_block(&self, mut block: InOut<'_, '_, cipher::Block<Self>>) {
        let keyed = |_, slot: usize, byte| self.0.networks[slot].apply(byte);
        *block.get_out() = self.0.encrypt_through(block.clone_in().into(), keyed).into();
    }
}

impl<N> fmt::Debug for Aes128<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aes128").finish_non_exhaustive()
    }
}
