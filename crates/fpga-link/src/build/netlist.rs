//! Writes a placement into the JSON netlist that yosys made, as attributes that nextpnr obeys.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::flow::{Cell, Flow, Input, Route};
use crate::{
    Error, Placement, Result,
    project::floorplan::{Floorplan, Part, Site},
};

/// nextpnr's `STRENGTH_LOCKED`, which its routers never rip up.
const LOCKED: u8 = 5;

/// The wires of the top level that name a try to the host. Synthesis takes them for inputs, so that it is done only once.
pub(super) const LABELS: [&str; 2] = ["placement", "router_seed"];

/// The top module of a synthesised design.
#[derive(Clone)]
pub(super) struct Netlist(Value);

fn unexpected(what: impl std::fmt::Display) -> Error {
    Error::Tool { tool: "yosys", cause: format!("its netlist is not as expected: {what}") }
}

impl Netlist {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let mut file: Value = serde_json::from_slice(json).map_err(unexpected)?;
        let top = file.pointer_mut("/modules/puf_board").map(Value::take);
        let is_whole = |top: &Value| ["ports", "cells", "netnames"].iter().all(|key| top[key].is_object());
        top.filter(is_whole).map(Self).ok_or_else(|| unexpected("it has no puf_board"))
    }

    pub fn to_json(&self) -> String {
        format!("{{\"modules\":{{\"puf_board\":{}}}}}", self.0)
    }

    /// Ties the [`LABELS`] to their values.
    pub fn label(&mut self, placement: Placement, router_seed: u32) -> Result<()> {
        let (code, seed) = placement.code();
        let mut constants = HashMap::new();
        for (label, value) in LABELS.into_iter().zip([u64::from(seed) << 8 | u64::from(code), router_seed.into()]) {
            let port = self.0["ports"].as_object_mut().and_then(|ports| ports.remove(label));
            let nets = port.as_ref().and_then(|port| port["bits"].as_array()).ok_or_else(|| unexpected(label))?;
            constants.extend(nets.iter().enumerate().map(|(bit, net)| (net.as_u64(), (value >> bit & 1).to_string())));
        }
        let cells = self.0["cells"].as_object_mut().into_iter().flat_map(|cells| cells.values_mut());
        let ports =
            cells.filter_map(|cell| cell.get_mut("connections")?.as_object_mut()).flat_map(|all| all.values_mut());
        for net in ports.filter_map(Value::as_array_mut).flatten() {
            if let Some(constant) = constants.get(&net.as_u64()) {
                *net = constant.as_str().into();
            }
        }
        Ok(())
    }

    /// Fixes the site of each cell of each chain.
    pub fn place(&mut self, flow: &Flow, floorplan: &Floorplan) -> Result<()> {
        let is_even = floorplan.placement == Placement::EVEN;
        for (chain, parts) in floorplan.chains.iter().enumerate() {
            for &(part, site) in parts {
                let cells = cells(part, site);
                for (name, cell) in part.cells(chain).iter().zip(cells) {
                    self.cell(name)?["attributes"]["BEL"] = (flow.bel)(cell, is_even).into();
                }
                if let (Part::Arbiter { .. }, Some(bel)) = (part, flow.sample_bel) {
                    self.cell(&part.flat_name(chain, "sample"))?["attributes"]["BEL"] = bel(cells[1], is_even).into();
                }
            }
        }
        Ok(())
    }

    /// Fixes the routes of the even placement.
    pub fn route(&mut self, flow: &Flow, floorplan: &Floorplan) -> Result<()> {
        let mut routes: BTreeMap<u64, Route> = BTreeMap::new();
        for (chain, parts) in floorplan.chains.iter().enumerate() {
            let mut sources = cells(parts[0].0, parts[0].1);
            for &(part, site) in &parts[1..] {
                let sinks = cells(part, site);
                let is_arbiter = matches!(part, Part::Arbiter { .. });
                for (path, other) in [(0, 1), (1, 0)] {
                    let crossed = if is_arbiter { sinks[other] } else { sources[other] };
                    for (from, input) in [(sources[path], Input::Straight), (crossed, Input::Crossed)] {
                        (flow.connect)(routes.entry(self.output(chain, from)?).or_default(), from, sinks[path], input);
                    }
                }
                if !is_arbiter {
                    sources = sinks;
                }
            }
        }
        for (net, route) in routes {
            let wires: Vec<String> = route.iter().map(|(wire, pip)| format!("{wire};{pip};{LOCKED}")).collect();
            let name = json!({"hide_name": 0, "bits": [net], "attributes": {"ROUTING": wires.join(";")}});
            self.0["netnames"][format!("puf.fixed{net}")] = name;
        }
        Ok(())
    }

    fn cell(&mut self, name: &str) -> Result<&mut Value> {
        let found = self.0["cells"].get_mut(name).filter(|cell| cell["attributes"].is_object());
        found.ok_or_else(|| unexpected(format!("it lacks {name}")))
    }

    /// The number of the net that a cell drives.
    fn output(&mut self, chain: usize, cell: Cell) -> Result<u64> {
        let connections = &self.cell(&cell.part.cells(chain)[cell.path])?["connections"];
        ["O", "Z", "Q"]
            .iter()
            .find_map(|port| connections[port][0].as_u64())
            .ok_or_else(|| unexpected("an open output"))
    }
}

fn cells(part: Part, site: Site) -> [Cell; 2] {
    [0, 1].map(|path| Cell { part, site, path })
}
