//! Board files, as users write them.

use std::fs;

use fpga_link::{BoardSpec, Project};
use tempfile::tempdir;

use crate::project::{project_for, written};

/// Version 1, with a pin as a number and without a button.
const MINE: &str = r#"
version = 1
name = "mine"
family = "iCE40"
part = "HX8K"
package = "CT256"
luts = 7680
clock = { pin = "j3", mhz = 12.0 }
uart = { rx = 10, tx = "B12" }
area = [{ x = [9, 24], y = [1, 32] }]
"#;

#[test]
fn every_built_in_board_takes_the_papers_design() {
    for board in BoardSpec::built_in() {
        written(&project_for(board.name(), "ipuf:1,5", 64));
    }
}

#[test]
fn a_users_board_gives_its_pins_in_any_encoding() {
    let (folder, windows) = (tempdir().unwrap(), format!("\u{feff}{}", MINE.replace('\n', "\r\n")));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [MINE.into(), windows.clone().into_bytes(), utf16, [b"# 25 \xB0C", MINE.as_bytes()].concat()] {
        let path = folder.path().join("mine.toml");
        fs::write(&path, bytes).unwrap();
        let board = BoardSpec::find(path.to_str().unwrap()).unwrap();
        let design = written(&Project { board, ..project_for("icebreaker", "arbiter", 8) });
        let read = |name| fs::read_to_string(design.path().join(name)).unwrap();
        assert!(read("mine.pcf").starts_with("set_io clk J3\nset_io rx 10\nset_io tx B12\n"));
        assert!(!read("rtl/puf_board.v").contains("reset_button"));
    }
}

#[test]
fn a_mistake_in_a_board_file_is_named() {
    for (right, wrong, cause) in [
        ("version = 1", "version = 2\nnovelty = 1", "version 1 of board files, not 2"),
        ("luts", "lut", "unknown field `lut`"),
        ("iCE40", "gowin", "unknown variant `gowin`"),
        ("HX8K", "force", "`part` must be one of"),
        ("\"B12\"", "\"B12]; exec rm\"", "line 9"),
        ("\"mine\"", "\"../mine\"", "one word"),
        ("\"B12\"", "\"J3\"", "pin J3 is given to both clk and tx"),
        ("12.0", "12e6", "`mhz` must be from"),
        ("12.0", "nan", "`mhz` must be from"),
        ("[9, 24]", "[24, 9]", "[low, high]"),
        ("32] }", "32] }, { x = [24, 30], y = [3, 4] }", "areas 1 and 2 overlap"),
        ("luts", "speed = 6\nluts", "no `speed`"),
    ] {
        let error = MINE.replace(right, wrong).parse::<BoardSpec>().unwrap_err().to_string();
        assert!(error.contains(cause), "{wrong}: {error}");
    }
    assert!(BoardSpec::find("icebraker").unwrap_err().to_string().contains("basys3, icebreaker"));
}
