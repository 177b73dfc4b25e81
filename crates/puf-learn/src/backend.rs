//! Where a network is trained.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The burn back end that trains a network. Each rounds in its own way, so one seed gives different models on two.
///
/// Every build knows all the names, so that settings can be read anywhere. [`Self::check`] tells which of them run.
///
/// ```
/// use puf_learn::Backend;
/// assert_eq!("ndarray".parse::<Backend>()?, Backend::NdArray);
/// assert_eq!(Backend::default().to_string(), "flex");
/// # Ok::<(), puf_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// burn-flex, on the CPU, extended with fused layer operations. It needs the feature `mlp`.
    #[default]
    Flex,
    /// burn-ndarray, on the CPU. It needs the feature `ndarray`.
    NdArray,
    /// burn-wgpu, on the default GPU. It needs the feature `wgpu`.
    Wgpu,
}

impl Backend {
    /// Every back end, whether or not this build has it.
    pub const ALL: [Self; 3] = [Self::Flex, Self::NdArray, Self::Wgpu];

    /// Its name, which is also how it is parsed and serialised.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flex => "flex",
            Self::NdArray => "ndarray",
            Self::Wgpu => "wgpu",
        }
    }

    /// The Cargo feature that builds it in.
    pub fn feature(self) -> &'static str {
        if self == Self::Flex { "mlp" } else { self.name() }
    }

    /// Refuses a back end that this build lacks.
    ///
    /// # Errors
    /// [`Error::MissingBackend`].
    pub fn check(self) -> Result<()> {
        let is_built_in = match self {
            Self::Flex => cfg!(feature = "mlp"),
            Self::NdArray => cfg!(feature = "ndarray"),
            Self::Wgpu => cfg!(feature = "wgpu"),
        };
        if is_built_in { Ok(()) } else { Err(Error::MissingBackend(self)) }
    }
}

impl FromStr for Backend {
    type Err = puf_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|backend| backend.name().eq_ignore_ascii_case(text.trim()));
        let forms = "flex, ndarray or wgpu".into();
        found.ok_or(puf_core::Error::Unknown { what: "a back end", text: text.into(), forms })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
