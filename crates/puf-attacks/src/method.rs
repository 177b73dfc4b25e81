//! The attacks that have a name.

use std::{fmt, str::FromStr};

use puf_core::Design;

use crate::{BoxedAttack, Modelling, Result};

/// An attack with its usual settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Logistic regression on all weights at once: the strongest.
    #[default]
    Lr,
}

impl Method {
    /// Every method of this build, with its name and a line about it.
    pub const ALL: &[(Self, &str, &str)] =
        &[(Self::Lr, "lr", "logistic regression on all weights at once; the strongest")];

    /// The method's name.
    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|&&(method, ..)| method == self).map_or("", |&(_, name, _)| name)
    }

    /// The attack on `design`.
    pub fn attack(self, design: Design) -> Result<BoxedAttack> {
        Ok(match self {
            Self::Lr => Modelling::lr(design).boxed(),
        })
    }
}

impl FromStr for Method {
    type Err = puf_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let forms = Self::ALL.iter().map(|&(_, name, _)| name).collect::<Vec<_>>().join(", ");
        let found = Self::ALL.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(method, ..)| method).ok_or(puf_core::Error::Unknown { what: "a method", text: text.into(), forms })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
