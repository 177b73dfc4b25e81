//! Finds the chains of a design among the delays of an SDF file.

use std::collections::BTreeMap;

use super::{Sdf, sdf::Arc};
use crate::{Error, Result, hardware::Hardware, project::floorplan::Part};

/// The delays of one chain, in picoseconds.
pub(super) struct ChainDelays {
    /// For each stage, as [`puf_core::weights_from_delays`] takes them: top to top, bottom to bottom, top to bottom and
    /// bottom to top. Each includes the wire before the switch.
    pub stages: Vec<[f64; 4]>,
    /// For each arbiter, by the stages before it, how much longer the way through its top gate takes.
    pub arbiter_lags: BTreeMap<usize, f64>,
    /// The latest that any change reaches the last arbiter.
    pub crossing: f64,
}

/// How a tool names the pins of a switch and of an arbiter. Each pair is for the top and the bottom path.
struct Naming {
    outputs: [&'static str; 2],
    straight_inputs: [&'static str; 2],
    crossed_inputs: [&'static str; 2],
    gate_inputs: [&'static str; 2],
    gate_outputs: [&'static str; 2],
}

const VIVADO: Naming = Naming {
    outputs: ["lut.O6", "lut.O5"],
    straight_inputs: ["lut.I0", "lut.I1"],
    crossed_inputs: ["lut.I1", "lut.I0"],
    gate_inputs: ["top_gate.I0", "bottom_gate.I0"],
    gate_outputs: ["top_gate.O", "bottom_gate.O"],
};

const NAMINGS: [Naming; 4] = [
    // nextpnr-ice40
    Naming {
        outputs: ["top_lut_LC.O", "bottom_lut_LC.O"],
        straight_inputs: ["top_lut_LC.I0", "bottom_lut_LC.I0"],
        crossed_inputs: ["top_lut_LC.I1", "bottom_lut_LC.I1"],
        gate_inputs: ["top_gate_LC.I0", "bottom_gate_LC.I0"],
        gate_outputs: ["top_gate_LC.O", "bottom_gate_LC.O"],
    },
    // nextpnr-ecp5
    Naming {
        outputs: ["top_lut.F", "bottom_lut.F"],
        straight_inputs: ["top_lut.D", "bottom_lut.D"],
        crossed_inputs: ["top_lut.C", "bottom_lut.C"],
        gate_inputs: ["top_gate.D", "bottom_gate.D"],
        gate_outputs: ["top_gate.F", "bottom_gate.F"],
    },
    VIVADO,
    // Vivado, with each LUT6_2 as the two LUTs that it is made of
    Naming {
        outputs: ["lut.LUT6.O", "lut.LUT5.O"],
        straight_inputs: ["lut.LUT6.I0", "lut.LUT5.I1"],
        crossed_inputs: ["lut.LUT6.I1", "lut.LUT5.I0"],
        ..VIVADO
    },
];

pub(super) fn read(sdf: &Sdf, hardware: &Hardware) -> Result<Vec<ChainDelays>> {
    let has_first_switch =
        |naming: &&Naming| sdf.pin(&Part::Switch { stage: 0 }.flat_name(0, naming.outputs[0])).is_some();
    let naming = NAMINGS.iter().find(has_first_switch).ok_or_else(|| {
        Error::Malformed("these delays have no chain that pufkit wrote, whose cells begin with puf/chain0".into())
    })?;
    let finder = Finder { sdf, naming, arrivals: sdf.arrivals_ps() };
    finder.check_absent(hardware.chains.len(), Part::Switch { stage: 0 })?;
    (0..hardware.chains.len()).map(|number| finder.chain(hardware, number)).collect()
}

fn mismatch(cause: String) -> Error {
    Error::Malformed(format!("these are not the delays of this design: {cause}"))
}

struct Finder<'a> {
    sdf: &'a Sdf,
    naming: &'a Naming,
    arrivals: Vec<Option<f64>>,
}

impl Finder<'_> {
    fn chain(&self, hardware: &Hardware, number: usize) -> Result<ChainDelays> {
        let (chain, naming) = (&hardware.chains[number], self.naming);
        let mut delays = ChainDelays { stages: Vec::new(), arbiter_lags: BTreeMap::new(), crossing: 0.0 };
        // The outputs of the last switch so far.
        let mut sources = [None; 2];
        for stage in 0..chain.stages {
            let (switch, arbiter) = (Part::Switch { stage }, Part::Arbiter { after: stage + 1 });
            let outputs = self.pins(number, switch, naming.outputs)?;
            let straight = self.pins(number, switch, naming.straight_inputs)?;
            let crossed = self.pins(number, switch, naming.crossed_inputs)?;
            let path = |from: usize, input: usize, to: usize| -> Result<f64> {
                Ok(self.wire(sources[from], input)? + self.cell(input, outputs[to])?.rise_ps)
            };
            delays.stages.push([
                path(0, straight[0], 0)?,
                path(1, straight[1], 1)?,
                path(0, crossed[1], 1)?,
                path(1, crossed[0], 0)?,
            ]);
            sources = outputs.map(Some);

            if !chain.arbiters.contains_key(&(stage + 1)) {
                self.check_absent(number, arbiter)?;
                continue;
            }
            let inputs = self.pins(number, arbiter, naming.gate_inputs)?;
            let outputs = self.pins(number, arbiter, naming.gate_outputs)?;
            // The gate that falls first wins.
            let gate = |path: usize| -> Result<f64> {
                Ok(self.wire(sources[path], inputs[path])? + self.cell(inputs[path], outputs[path])?.fall_ps)
            };
            delays.arbiter_lags.insert(stage + 1, gate(0)? - gate(1)?);
            delays.crossing = inputs.iter().filter_map(|&input| self.arrivals[input]).fold(0.0, f64::max);
        }
        self.check_absent(number, Part::Switch { stage: chain.stages })?;
        Ok(delays)
    }

    fn pins(&self, chain: usize, part: Part, pins: [&str; 2]) -> Result<[usize; 2]> {
        let [top, bottom] = pins.map(|pin| part.flat_name(chain, pin));
        let find = |name: String| self.sdf.pin(&name).ok_or_else(|| mismatch(format!("they lack {name}")));
        Ok([find(top)?, find(bottom)?])
    }

    fn check_absent(&self, chain: usize, part: Part) -> Result<()> {
        let names = [self.naming.outputs[0], self.naming.gate_outputs[0]].map(|pin| part.flat_name(chain, pin));
        let surplus = names.into_iter().find(|name| self.sdf.pin(name).is_some());
        surplus.map_or(Ok(()), |name| Err(mismatch(format!("it has no {name}"))))
    }

    /// The delay of the wire from `source` to `input`. With no source, it is the time from the clock to `input`.
    fn wire(&self, source: Option<usize>, input: usize) -> Result<f64> {
        let delay = match (source, self.sdf.arcs_into(input)) {
            (Some(source), _) => self.sdf.arc(source, input).map(|wire| wire.rise_ps),
            (None, [wire]) => self.arrivals[wire.from].map(|launch| launch + wire.rise_ps),
            (None, _) => None,
        };
        delay.ok_or_else(|| mismatch(format!("the wire to {} is missing", self.sdf.name(input))))
    }

    fn cell(&self, input: usize, output: usize) -> Result<Arc> {
        let missing = || mismatch(format!("no path leads from {} to {}", self.sdf.name(input), self.sdf.name(output)));
        self.sdf.arc(input, output).ok_or_else(missing)
    }
}
