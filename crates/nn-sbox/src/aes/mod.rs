//! AES-128 encryption whose key additions and S-boxes are networks.
//!
//! The state between networks, ShiftRows and MixColumns are ordinary code, and faults in them are not tolerated.

#[cfg(feature = "std")]
mod campaign;
#[cfg(feature = "std")]
mod keying;
mod rounds;

use core::fmt;

#[cfg(feature = "std")]
pub use campaign::{Campaign, campaign};
use cipher::{
    Block, BlockCipherEncBackend, BlockCipherEncClosure, BlockCipherEncrypt, BlockSizeUser, InOut, ParBlocksSizeUser,
    consts::{U1, U16},
};
pub use rounds::{SBOX, SLOTS, round_keys};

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
}

impl<N: ByteMap> Aes128<N> {
    /// With `k` from [`round_keys`], network `i` must compute `SBox(x ⊕ k[i])` below 160, and `x ⊕ k[i]` from there.
    pub fn from_networks(networks: [N; SLOTS]) -> Self {
        Self { networks }
    }

    /// Its networks.
    pub fn networks(&self) -> &[N; SLOTS] {
        &self.networks
    }
}

impl<N> BlockSizeUser for Aes128<N> {
    type BlockSize = U16;
}

impl<N: ByteMap> BlockCipherEncrypt for Aes128<N> {
    fn encrypt_with_backend(&self, work: impl BlockCipherEncClosure<BlockSize = U16>) {
        work.call(&Backend(&self.networks));
    }
}

struct Backend<'a, N>(&'a [N; SLOTS]);

impl<N> BlockSizeUser for Backend<'_, N> {
    type BlockSize = U16;
}

impl<N> ParBlocksSizeUser for Backend<'_, N> {
    type ParBlocksSize = U1;
}

impl<N: ByteMap> BlockCipherEncBackend for Backend<'_, N> {
    fn encrypt_block(&self, mut block: InOut<'_, '_, Block<Self>>) {
        *block.get_out() = rounds::encrypt(block.clone_in().into(), |slot, byte| self.0[slot].apply(byte)).into();
    }
}

impl<N> fmt::Debug for Aes128<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aes128").finish_non_exhaustive()
    }
}
