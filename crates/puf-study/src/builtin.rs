//! The studies that have a name.

use std::path::Path;

use crate::{Options, Result, Study, routed, sbox, sweep};

/// A study that comes with pufkit.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    /// What `puf study run` calls it.
    pub name: &'static str,
    recipe: Recipe,
}

#[derive(Debug, Clone, Copy)]
enum Recipe {
    /// The text of a sweep file.
    Sweep(&'static str),
    /// A study of another kind, which takes no measured data.
    Code(fn(&Options) -> Result<Study>),
}

macro_rules! sweep {
    ($name:literal) => {
        BuiltIn { name: $name, recipe: Recipe::Sweep(include_str!(concat!("../studies/", $name, ".toml"))) }
    };
}

/// Every built-in study, in the order of the page.
pub const BUILT_IN: &[BuiltIn] = &[
    sweep!("puf-causes"),
    sweep!("puf-hardness"),
    sweep!("puf-placements"),
    BuiltIn { name: "puf-routed-placements", recipe: Recipe::Code(routed::figure_3a) },
    sweep!("puf-boards"),
    sweep!("puf-board-attacks"),
    sweep!("puf-figure-5"),
    sweep!("puf-figure-6"),
    sweep!("puf-figure-7"),
    sweep!("puf-figure-8"),
    sweep!("puf-table-2"),
    sweep!("puf-optimisations"),
    BuiltIn { name: "sbox-figure-1", recipe: Recipe::Code(sbox::figure_1) },
    BuiltIn { name: "sbox-figure-2", recipe: Recipe::Code(sbox::figure_2) },
    BuiltIn { name: "sbox-figure-3", recipe: Recipe::Code(sbox::figure_3) },
    BuiltIn { name: "sbox-figure-4", recipe: Recipe::Code(sbox::figure_4) },
    BuiltIn { name: "sbox-figure-6", recipe: Recipe::Code(sbox::figure_6) },
    BuiltIn { name: "sbox-table-2", recipe: Recipe::Code(sbox::table_2) },
];

impl BuiltIn {
    /// Its sweep file, if it is an ordinary sweep.
    pub fn sweep(&self) -> Option<&'static str> {
        match self.recipe {
            Recipe::Sweep(text) => Some(text),
            Recipe::Code(_) => None,
        }
    }

    /// Whether measured files can take the place of its simulated boards.
    pub fn takes_data(&self) -> bool {
        self.sweep().is_some_and(sweep::has_boards)
    }

    /// Lists its runs.
    ///
    /// # Errors
    /// If the options do not suit the study, or its measured files cannot be read.
    pub fn build(&self, options: &Options) -> Result<Study> {
        let study = match self.recipe {
            Recipe::Sweep(text) => sweep::study(text, Path::new(self.name), options),
            Recipe::Code(build) => build(options),
        };
        Ok(study?.named(self.name))
    }
}
