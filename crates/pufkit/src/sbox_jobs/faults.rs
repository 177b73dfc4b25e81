//! A network's faulty outputs, counted exactly.

use std::{collections::BTreeMap, fmt};

use nn_sbox::{
    Fault, Network, Parameter, Tensor,
    faults::{Analysis, Count, Counterexample, Exposure, Space, certify},
};
use serde::Serialize;

use super::SboxSummary;

/// Which faults to consider, and what to list. Each of the lists reveals the key.
#[derive(Debug, Clone, Default)]
pub struct SboxFaultOptions {
    /// The values that a faulted word can take.
    pub space: Space,
    /// Also counts the faulty outputs that remain if these parameters cannot be faulted.
    pub protect: Vec<Parameter>,
    /// Also counts the outputs that these faults change together.
    pub inject: Vec<Fault>,
    /// Lists the sensitive parameters, worst first, with their safe intervals.
    pub sensitive: bool,
    /// Lists every parameter with its safe interval.
    pub intervals: bool,
    /// Finds a smallest set of faults that changes an output.
    pub counterexample: bool,
}

/// What faults do to a network.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct SboxFaultReport {
    /// The figures of the whole network.
    #[serde(flatten)]
    pub summary: SboxSummary,
    /// The faulty outputs of each tensor.
    pub tensors: BTreeMap<&'static str, Count>,
    /// The parameters in which some fault changes an output.
    pub sensitive_parameters: usize,
    /// The faulty outputs that remain under protection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protected: Option<Count>,
    /// The outputs that the injected faults change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub injected: Option<Count>,
    /// The parameters that were to be listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposures: Option<Vec<Exposure>>,
    /// A smallest set of faults that changes an output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Counterexample>,
}

/// Counts a network's faulty outputs exactly, and certifies how many faults it withstands.
///
/// # Errors
/// If the network has no such parameter as one that is protected or faulted, or a word cannot hold a fault's value.
pub fn sbox_faults(
    name: impl ToString,
    network: &Network,
    options: &SboxFaultOptions,
) -> nn_sbox::Result<SboxFaultReport> {
    let SboxFaultOptions { space, protect, inject, .. } = options;
    let changed = network.table().mismatches(&network.with_faults(inject)?);
    let (analysis, certificate) = (Analysis::new(network, *space), certify(network, *space));
    let sensitive = analysis.sensitive();
    Ok(SboxFaultReport {
        summary: SboxSummary::new(name, network, *space, analysis.count(), certificate.tolerates()),
        tensors: Tensor::ALL.map(|tensor| (tensor.name(), analysis.tensor(tensor))).into(),
        sensitive_parameters: sensitive.len(),
        protected: (!protect.is_empty()).then(|| analysis.count_protecting(protect.clone())).transpose()?,
        injected: (!inject.is_empty())
            .then(|| Count { faulty: changed as u64, total: network.inputs().count() as u64 }),
        exposures: match (options.intervals, options.sensitive) {
            (true, _) => Some(analysis.parameters().collect()),
            (_, true) => Some(sensitive),
            _ => None,
        },
        counterexample: options.counterexample.then(|| certificate.counterexample()).flatten(),
    })
}

impl fmt::Display for SboxFaultReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        for name in Tensor::ALL.map(Tensor::name) {
            writeln!(f, "In {name}:          {}", self.tensors[name])?;
        }
        writeln!(f, "Sensitive:      {} parameters", self.sensitive_parameters)?;
        if let Some(count) = self.protected {
            writeln!(f, "If protected:   {count}")?;
        }
        if let Some(count) = self.injected {
            writeln!(f, "Injected:       {} of {} outputs change", count.faulty, count.total)?;
        }
        if let Some(Counterexample { faults, input, expected, output }) = &self.counterexample {
            let faults = faults.iter().map(Fault::to_string).collect::<Vec<_>>().join(",");
            writeln!(f, "Counterexample: with {faults}, input {input:#04x} gives {output:#04x}, not {expected:#04x}")?;
        }
        if let Some(rows) = self.exposures.as_ref().filter(|rows| !rows.is_empty()) {
            writeln!(f, "\n{:<14} {:>9}  Safe values", "Parameter", "Faulty")?;
            for Exposure { parameter, count, safe } in rows {
                writeln!(f, "{:<14} {:>9}  {} to {}", parameter.to_string(), count.faulty, safe.start(), safe.end())?;
            }
        }
        Ok(())
    }
}
