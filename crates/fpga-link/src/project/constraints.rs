//! The files that tie a design to a board: its pins, and for Vivado its placements and scripts.

use std::collections::BTreeSet;

use super::{
    Placement,
    floorplan::{Floorplan, Part, Site},
};
use crate::{BoardSpec, Family, text::fill};

/// The name and the text of the file of pins.
pub(crate) fn pins(board: &BoardSpec) -> (String, String) {
    let lines =
        |line: fn(&str, &str) -> String| -> String { board.pins().iter().map(|(port, pin)| line(port, pin)).collect() };
    let name = board.name();
    let reset = board.file.reset.as_ref();
    match board.family() {
        Family::Ice40 => (format!("{name}.pcf"), lines(|port, pin| format!("set_io {port} {pin}\n"))),
        Family::Ecp5 => {
            let mut text = lines(|port, pin| {
                format!("LOCATE COMP \"{port}\" SITE \"{pin}\";\nIOBUF PORT \"{port}\" IO_TYPE=LVCMOS33;\n")
            });
            // The ULX3S counts on the chip to hold a button's pin steady.
            let pull = if reset.is_some_and(|reset| reset.active_low) { "UP" } else { "DOWN" };
            text.extend(reset.map(|_| format!("IOBUF PORT \"reset_button\" PULLMODE={pull};\n")));
            (format!("{name}.lpf"), text)
        }
        Family::Xc7 => {
            let pins = lines(|port, pin| {
                format!("set_property -dict {{PACKAGE_PIN {pin} IOSTANDARD LVCMOS33}} [get_ports {port}]\n")
            });
            let inputs = if reset.is_some() { "reset_button rx" } else { "rx" };
            let period = format!("{:.3}", board.cycle_ns());
            let template = include_str!("../../vivado/board.xdc");
            let text =
                fill(template, &[("BOARD", &name), ("PINS", &pins), ("INPUTS", &inputs), ("PERIOD_NS", &period)]);
            (format!("{name}.xdc"), text)
        }
    }
}

/// Vivado's scripts, and the list of placements that they read.
pub(super) fn vivado_scripts(board: &BoardSpec, placements: &BTreeSet<Placement>) -> [(String, String); 3] {
    let part = format!("{}{}-{}", board.part(), board.file.package.0, board.file.speed.unwrap_or(1));
    let line = |placement: &Placement| format!("    {placement} {{{} {}}}\n", placement.code().0, placement.code().1);
    let list = format!(
        "# The placements of a pufkit design, each with the numbers that name it to the host.\nset placements {{\n{}}}\n",
        placements.iter().map(line).collect::<String>()
    );
    [
        ("build.tcl", fill(include_str!("../../vivado/build.tcl"), &[("PART", &part), ("PINS", &pins(board).0)])),
        ("program.tcl", fill(include_str!("../../vivado/program.tcl"), &[("DEVICE", &board.part())])),
        ("placements.tcl", list),
    ]
    .map(|(name, text)| (name.into(), text))
}

/// A placement for Vivado. The names of the cells are those of `cells/xc7.v`.
pub(super) fn xdc(floorplan: &Floorplan) -> String {
    let mut xdc = format!("# The site of each cell of each chain in placement {}.\n", floorplan.placement);
    for (chain, parts) in floorplan.chains.iter().enumerate() {
        for &(part, Site { x, y, slot }) in parts {
            let cells: &[_] = match part {
                Part::Launch => &[("ff", "AFF")],
                Part::Switch { .. } => &[("lut", ["A6LUT", "B6LUT", "C6LUT", "D6LUT"][slot])],
                Part::Arbiter { .. } => &[("top_gate", "A6LUT"), ("bottom_gate", "B6LUT"), ("sample", "BFF")],
            };
            for (cell, bel) in cells {
                let cell = format!("[get_cells {{puf/chain{chain}/{}/{cell}}}]", part.instance());
                // Vivado wants the BEL before the LOC.
                xdc += &format!("set_property BEL {bel} {cell}\nset_property LOC SLICE_X{x}Y{y} {cell}\n");
            }
        }
    }
    xdc
}
