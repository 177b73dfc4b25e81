//! nextpnr's routed iCE40 netlist as Verilog, with each delay of its SDF file.
//!
//! Icarus cannot annotate wires, so the delays are written into the Verilog. The SDF is read here line by line, as
//! nextpnr writes it, and not with the library's parser.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

/// The rising delay in picoseconds to each pin, by `cell/pin`, from a pin of its cell or else (as `""`) from its wire.
fn delays(sdf: &str) -> HashMap<(String, String), f64> {
    let (mut delays, mut instance) = (HashMap::new(), String::new());
    for line in sdf.replace('\\', "").lines() {
        let words: Vec<&str> = line.split([' ', '(', ')']).filter(|word| !word.is_empty()).collect();
        let (from, to, corners) = match words[..] {
            ["INTERCONNECT", _, to, rise, _] => ("", to.into(), rise),
            ["IOPATH", from, to, rise, _] => (from, format!("{instance}/{to}"), rise),
            ["INSTANCE", name] => {
                instance = name.into();
                continue;
            }
            _ => continue,
        };
        delays.insert((from.into(), to), corners.rsplit(':').next().unwrap().parse().unwrap());
    }
    delays
}

/// Each output of each cell gets an instance of its own, so that every path through a cell has its delay.
///
/// A latch with delays in its loop would oscillate after a close race, where a real one settles. So the loop of each
/// arbiter has none, and the top gate gets half a picosecond more, so that a tie is decided too.
pub fn verilog(routed_json: &str, sdf: &str) -> String {
    let (file, delays): (Value, _) = (serde_json::from_str(routed_json).unwrap(), delays(sdf));
    let top = file["modules"].as_object().unwrap().values().next().unwrap();
    let delay = |from: &str, to: String| delays.get(&(from.into(), to)).copied().unwrap_or(0.0);
    let (mut nets, mut body) = (BTreeSet::new(), String::new());
    let mut wires = BTreeSet::new();
    let mut net = |bits: &Value| {
        let name = format!("n{}", bits[0].as_u64()?);
        nets.insert(name.clone());
        Some(name)
    };
    for (name, port) in top["ports"].as_object().unwrap() {
        let net = net(&port["bits"]).unwrap();
        body += &if name == "tx" { format!("assign tx = {net};\n") } else { format!("assign {net} = {name};\n") };
    }
    for (number, (name, cell)) in top["cells"].as_object().unwrap().iter().enumerate() {
        let (kind, pins) = (cell["type"].as_str().unwrap(), cell["connections"].as_object().unwrap());
        let is_output =
            |pin: &str| cell["port_directions"][pin] == "output" || (pin, &name[..]) == ("PACKAGE_PIN", "tx$sb_io");
        let connected: Vec<_> = pins.iter().filter_map(|(pin, bits)| Some((pin.as_str(), net(bits)?))).collect();
        let parameter = |(name, value): (&String, &Value)| {
            let bits = value.as_str().filter(|bits| bits.bytes().all(|bit| b"01x".contains(&bit)))?;
            Some(format!(".{name}({}'b{})", bits.len(), bits.replace('x', "0")))
        };
        let parameters: Vec<_> = cell["parameters"].as_object().unwrap().iter().filter_map(parameter).collect();
        for (output, driven) in connected.iter().filter(|(pin, _)| is_output(pin)) {
            let (id, through) = (format!("c{number}_{output}"), |pin| delay(pin, format!("{name}/{output}")));
            let mut ports = vec![format!(".{output}({id}_out)")];
            for (pin, source) in connected.iter().filter(|(pin, _)| !is_output(pin)) {
                let inside = if pin.ends_with("CLK") { 0.0 } else { through(pin) };
                let total = match (name.rsplit('.').next().unwrap(), *pin) {
                    ("top_gate_LC" | "bottom_gate_LC", "I1") => 0.0,
                    (cell, _) => {
                        delay("", format!("{name}/{pin}")) + inside + if cell == "top_gate_LC" { 0.5 } else { 0.0 }
                    }
                };
                // Pins with one source and one delay share a wire, which spares the simulator most of the clock's.
                let wire = format!("{source}_{}", (total * 10.0) as u64);
                wires.insert(format!("wire {wire}; assign #{total} {wire} = {source};\n"));
                ports.push(format!(".{pin}({wire})"));
            }
            let parameters =
                if parameters.is_empty() { String::new() } else { format!("#({})", parameters.join(", ")) };
            body += &format!("wire {id}_out; assign #{} {driven} = {id}_out;\n", through("CLK") + through("RCLK"));
            body += &format!("{kind} {parameters} {id} ({});\n", ports.join(", "));
        }
    }
    let nets: String = nets.iter().map(|net| format!("wire {net};\n")).chain(wires).collect();
    format!(
        "`timescale 1ps / 1fs\nmodule puf_board #(parameter DIVISOR = 0) (input clk, reset_button, rx, output tx);\n\
         {nets}{body}endmodule\n"
    )
}
