//! One campaign, laid out in each way that labs use.

use std::{fs, path::PathBuf};

use puf_campaign::{Doubt, Grouping, Result};
use puf_io::Setting;
use tempfile::TempDir;

use super::*;

const CELSIUS: [i32; 3] = [25, -40, 85];

fn hex(bits: &[bool]) -> String {
    let digit = |four: &[bool]| format!("{:X}", four.iter().fold(0, |digit, &bit| 2 * digit + u8::from(bit)));
    bits.chunks(32).map(|word| word.chunks(4).map(digit).collect::<String>() + "\n").collect()
}

/// Writes each reading under the name that its device, temperature and number give.
fn write(all: &Readings, name: fn(usize, i32, usize) -> String) -> (TempDir, Vec<PathBuf>) {
    let (folder, mut paths) = (tempfile::tempdir().unwrap(), Vec::new());
    for (device, conditions) in all.iter().enumerate() {
        for (readings, celsius) in conditions.iter().zip(CELSIUS) {
            for (number, bits) in readings.iter().enumerate() {
                let path = folder.path().join(name(device, celsius, number));
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(&path, hex(bits)).unwrap();
                paths.push(path);
            }
        }
    }
    fs::write(folder.path().join("README.md"), "Three boards").unwrap();
    (folder, paths)
}

fn measure(paths: &[PathBuf], grouping: &Grouping) -> Result<Metrics> {
    Campaign::open(paths, &Default::default(), grouping)?.measure(&Settings::default())
}

fn by(pattern: &str) -> Grouping {
    Grouping { pattern: pattern.parse().ok(), ..Grouping::default() }
}

#[test]
fn paths_are_grouped_without_a_pattern_where_names_and_data_agree() {
    let all = readings([3, 3, 3, 512], 0.2, 1);
    let names: [fn(usize, i32, usize) -> String; 6] = [
        |d, t, r| format!("board{d}/T{t}/rep{r}.txt"),
        |d, t, r| format!("{t}C/{}/{r}.txt", ["ant", "bee", "cat"][d]),
        |d, t, r| format!("chip_{d}_temp_{t}_boot_{r}.hex"),
        |d, t, r| format!("sram-x{d}-T{t}-r{r}.txt"),
        |d, t, r| format!("A{d}/{t}/2024-05-0{}_1{r}-00-{d}{}.log", r + 1, t.abs() % 7),
        |d, t, r| format!("lab/dut{d} {t}C/run{r}"),
    ];
    for name in names {
        let (folder, files) = write(&all, name);
        for paths in [vec![folder.path().into()], files] {
            let found =
                measure(&paths, &Grouping::default()).unwrap_or_else(|error| panic!("{}: {error}", name(0, 25, 0)));
            assert_eq!(
                (found.devices.len(), &found.devices[2].readings[..]),
                (3, &[3, 3, 3][..]),
                "{}",
                found.grouping
            );
            assert!(
                found.reference_condition.contains("25") && found.conditions[0].name.contains("-40"),
                "{}",
                found.grouping
            );
            assert_near(found.uniqueness.unwrap(), uniqueness(&all));
            assert_eq!(found.doubts, []);
        }
    }
}

#[test]
fn groups_of_near_copies_are_refused_until_a_pattern_says_what_they_are() {
    let all = readings([3, 1, 3, 512], 0.2, 2);
    let (_folder, files) = write(&all, |d, _, r| format!("b{d}r{r}.txt"));
    let remedies = measure(&files, &Grouping::default()).unwrap_err().remedies();
    assert_near(measure(&files, &by("b{device}r{reading}.txt")).unwrap().uniqueness.unwrap(), uniqueness(&all));
    let [(Setting::Pattern, Some(each))] = &remedies[1].give[..] else { panic!("{remedies:?}") };
    let flat = measure(&files, &by(each)).unwrap();
    assert!(
        flat.devices.len() == 9 && matches!(&flat.doubts[..], [Doubt::NearCopies { devices }] if devices.len() == 9)
    );
}

#[test]
fn a_reading_in_the_wrong_folder_is_doubted() {
    let mut all = readings([3, 1, 5, 512], 0.2, 3);
    all[1][0][3] = all[2][0][0].clone();
    let (folder, _) = write(&all, |d, _, r| format!("board{d}/boot{r}.txt"));
    let doubts = measure(&[folder.path().into()], &Grouping::default()).unwrap().doubts;
    assert!(
        matches!(&doubts[..], [Doubt::StrayReadings { files }] if files.len() == 1 && files[0].ends_with("boot3.txt")),
        "{doubts:?}"
    );
}

#[test]
fn columns_of_any_name_group_the_rows() {
    let all = readings([3, 2, 3, 64], 0.3, 4);
    let mut rows = String::new();
    for (device, condition, number, bit) in (0..3 * 2 * 3 * 64).map(|row| (row % 3, row / 3 % 2, row / 6 % 3, row / 18))
    {
        let response = u8::from(all[device][condition][number][bit]);
        rows += &format!("{device},{},{:016x},{response}\n", CELSIUS[condition], seed::derive(0, &[bit as u64]));
    }
    let folder = tempfile::tempdir().unwrap();
    let table = |header: &str, grouping| {
        fs::write(folder.path().join("all.csv"), format!("{header},challenge,response\n{rows}")).unwrap();
        measure(&[folder.path().join("all.csv")], &grouping)
    };
    assert!(table("socket,oven", Grouping::default()).unwrap_err().remedies()[0].gives(Setting::DeviceColumn));
    let socket = Grouping { device_column: "socket".parse().ok(), ..Grouping::default() };
    assert!(table("socket,oven", socket.clone()).unwrap_err().to_string().contains("`oven`"));
    let both = Grouping { condition_column: "2".parse().ok(), ..socket };
    for found in [table("board,T (C)", Grouping::default()).unwrap(), table("socket,oven", both).unwrap()] {
        assert_near(found.uniqueness.unwrap(), uniqueness(&all));
        assert_eq!((&found.reference_condition[..], found.hamming.intra.unwrap().count), ("25", 18));
    }
}
