//! The generated files.

use std::{collections::BTreeSet, fs};

use fpga_link::{BoardSpec, Placement, Project};
use puf_core::DesignSpec;
use tempfile::{TempDir, tempdir};

pub const BOARDS: [&str; 3] = ["basys3", "icebreaker", "ulx3s-12f"];

pub fn project_for(board: &str, design: &str, stages: usize) -> Project {
    let circuit = design.parse::<DesignSpec>().unwrap().circuit(Some(stages)).unwrap();
    Project::new(BoardSpec::find(board).unwrap(), circuit)
}

/// A project for the Basys 3.
pub fn project(design: &str, stages: usize, placements: &str) -> Project {
    let placements = Placement::parse_many(placements).unwrap().into_iter().collect();
    Project { placements, ..project_for("basys3", design, stages) }
}

pub fn written(project: &Project) -> TempDir {
    let folder = tempdir().unwrap();
    project.write(folder.path()).unwrap();
    folder
}

/// Each cell, in the file's order, with its BEL and the X and Y of its slice.
fn sites(folder: &TempDir, placement: Placement) -> Vec<(String, String, [usize; 2])> {
    let xdc = fs::read_to_string(folder.path().join(format!("placements/{placement}.xdc"))).unwrap();
    let commands = xdc.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines: Vec<Vec<&str>> = commands.map(|line| line.split(' ').collect()).collect();
    let site = |pair: &[Vec<&str>]| {
        assert_eq!((pair[0][1], pair[1][1], pair[0][4]), ("BEL", "LOC", pair[1][4]));
        let (x, y) = pair[1][2].strip_prefix("SLICE_X").unwrap().split_once('Y').unwrap();
        (pair[0][4].into(), pair[0][2].into(), [x, y].map(|number| number.parse().unwrap()))
    };
    lines.chunks(2).map(site).collect()
}

#[test]
fn every_placement_gives_each_cell_its_own_site_next_to_the_last() {
    for (design, stages, cells) in [
        ("ipuf:1,5", 64, 389 + 24),
        ("xor:10", 256, 2600),
        ("ipuf:20,10", 97, 2920 + 120),
        ("mpuf:5", 16, 37 * 20),
        ("ff:2@3-9,4-12", 16, 2 * 28),
    ] {
        for project in ["patterns", "random-1..3"].map(|placements| project(design, stages, placements)) {
            let folder = written(&project);
            for &placement in &project.placements {
                let sites = sites(&folder, placement);
                assert_eq!(sites.iter().map(|(_, bel, at)| (bel, at)).collect::<BTreeSet<_>>().len(), cells);
                assert!(sites.iter().all(|(.., [x, y])| (36..=65).contains(x) && *y < 100));
                for [(.., [x0, y0]), (cell, _, [x1, y1])] in sites.array_windows() {
                    assert!(cell.contains("launch") || x0.abs_diff(*x1) + y0.abs_diff(*y1) <= 1, "{placement} {cell}");
                }
            }
        }
    }
}

#[test]
fn a_placement_uses_the_luts_of_its_name() {
    let luts = |name: &str| {
        let sites = sites(&written(&project("arbiter", 64, name)), name.parse().unwrap());
        let slices = sites[64].2[1];
        (sites[1..=64].iter().map(|(_, bel, _)| bel[..1].to_lowercase()).collect::<String>(), slices)
    };
    let names: Vec<_> = Placement::patterns().map(|placement| placement.to_string()).collect();
    assert_eq!(names, ["a", "b", "c", "d", "ab", "ac", "ad", "bc", "bd", "cd", "abcd"]);
    for name in names {
        assert_eq!(luts(&name), (name.repeat(64 / name.len()), 64 / name.len()));
    }
    let random = luts("random-1");
    assert!(random == luts("random-1") && random != luts("random-2"));
    assert_eq!((random.0.chars().collect::<BTreeSet<_>>().len(), random.1), (4, 64));
}

#[test]
fn what_cannot_be_built_is_refused_before_anything_is_written() {
    let folder = tempdir().unwrap();
    let at = |baud| Project { baud, ..project("arbiter", 64, "a") };
    for (project, cause) in [
        (project("xor:46", 64, "a"), "denser"),
        (project("xor:20", 1024, "none"), "has 20800"),
        (project("br:1", 64, "a"), "Bistable Ring"),
        (project("arbiter", 64, "even"), "no placement even"),
        (at(12_000_000), "2%"),
        (at(10_000_000), "up to 6000000 baud, or 8000000, or 12000000"),
    ] {
        assert!(project.write(folder.path()).unwrap_err().to_string().contains(cause));
    }
    fs::write(folder.path().join("build.tcl"), "mine").unwrap();
    project("arbiter", 64, "a").write(folder.path()).unwrap_err();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    project("xor:46", 64, "none").write(written(&project("arbiter", 64, "a")).path()).unwrap();
    for text in ["abc", "ba", "random-x", "random-5..4", "random-0..10000", "a..3", ""] {
        Placement::parse_many(text).unwrap_err();
    }
}
