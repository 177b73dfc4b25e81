//! Designs: those in files, the list of those that are built in, and any one as a circuit.

use std::{fmt, path::Path};

use puf_core::{Circuit, Family};
use serde::Serialize;

use crate::{Design, DesignSpec, Result};

/// Reads a `.puf` file, or a wiring file whose name ends in `.json`.
///
/// # Errors
/// If the file cannot be read, or is no such design. A mistake in a circuit has its line and column.
pub fn read_design(path: impl AsRef<Path>) -> Result<DesignSpec> {
    Ok(puf_io::read_design(path)?)
}

/// Reads a wiring file of any name.
///
/// # Errors
/// If the file cannot be read, or is no wiring.
pub fn read_wiring(path: impl AsRef<Path>) -> Result<DesignSpec> {
    Ok(DesignSpec::Wiring(puf_io::read_json(path, "a wiring")?))
}

/// The designs that are built in.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DesignList {
    /// One entry for each name.
    pub designs: &'static [Family],
}

/// Lists the designs that have a name.
pub fn list_designs() -> DesignList {
    DesignList { designs: Family::ALL }
}

/// A design as a circuit. It prints as a `.puf` file.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct DesignReport {
    /// The design's name.
    pub design: Design,
    /// The length of a challenge.
    pub stages: usize,
    /// The stages of each chain, in the order in which chains are listed everywhere.
    pub chain_stages: Vec<usize>,
    /// The number of response bits.
    pub response_bits: usize,
    /// The circuit.
    pub circuit: Circuit,
}

/// Writes a design as a circuit, for challenges of `stages` bits: by default the design's own number, or 64.
///
/// ```
/// let shown = pufkit::show_design(&"mpuf:3".parse()?, None)?;
/// assert!(shown.to_string().contains("response select(index, data)"));
/// # Ok::<(), pufkit::Error>(())
/// ```
///
/// # Errors
/// If the design cannot have that many stages, or has a hash or a Rust function in place of gates.
pub fn show_design(design: &DesignSpec, stages: Option<usize>) -> Result<DesignReport> {
    let circuit = design.circuit(stages)?;
    Ok(DesignReport {
        design: design.design(),
        stages: circuit.challenge_bits(),
        chain_stages: (0..circuit.chains()).map(|chain| circuit.stages(chain)).collect(),
        response_bits: circuit.response_bits(),
        circuit,
    })
}

impl fmt::Display for DesignList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.designs.iter().map(|family| family.form.len()).max().unwrap_or(0);
        self.designs.iter().try_for_each(|Family { form, about, .. }| writeln!(f, "{form:width$}  {about}"))
    }
}

impl fmt::Display for DesignReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.circuit.to_string().trim_end())
    }
}
