//! Files whose devices, conditions and readings are in doubt.

use super::{arrays::npy, *};

/// A bit of one reading of a device. One in 32 differs from the device's usual answer.
fn cell(device: u64, reading: u64, cell: u64) -> u64 {
    bit(device, cell) ^ u64::from(random(1000 * (reading + 1) + device, cell).is_multiple_of(32))
}

fn reading(lab: &Lab, name: &str, device: u64, reading: u64) {
    lab.write(name, "", ROWS, |row| format!("{},{}", challenge(row), cell(device + 500, reading, row)));
}

#[test]
fn columns_that_may_name_devices_or_conditions() {
    let mut lab = Lab::new();
    let row = |row: u64| format!("{},{},{}", ["ax", "bx"][row as usize / 300], challenge(row % 300), response(row));
    let outcomes = ["devices=2", "conditions=2", "2 3 => devices/0/readings/0=2"];
    lab.write("two.csv", "", 600, row);
    lab.follow("metrics two.csv", "changes from", &outcomes);
    lab.write("named.csv", "site,challenge,response", 600, |at| {
        row(at).replacen('x', "", 1).replace('a', "7").replace('b', "9")
    });
    lab.follow("metrics named.csv", "differs between rows", &outcomes);

    // Only the second file has rows of two devices.
    let header = "board,challenge,response";
    lab.write("a.csv", header, 300, |at| row(at).replace("ax", "cx"));
    lab.write("b.csv", header, 600, row);
    lab.follow("metrics a.csv b.csv", "unlike in the first file", &["devices=3"]);
}

#[test]
fn cells_that_name_no_condition_or_device() {
    let mut lab = Lab::new();
    let write = |lab: &Lab, odd: [&str; 2]| {
        let label = |row: u64| if row == 400 { odd.join(",") } else { format!("b1,{}", [25, 85][row as usize / 300]) };
        lab.write("t.csv", "board,temp,challenge,response", 600, |row| format!("{},{}", label(row), crp(row % 300)));
    };
    for unknown in ["n/a", "NaN", "#N/A", "#VALUE!", "-", "?", "NULL", ""] {
        write(&lab, ["b1", unknown]);
        lab.follow("metrics t.csv", "", &["conditions=2 devices=1"]);
        lab.follow("metrics t.csv --condition-column temp", "", &["conditions=2 devices=1"]);
        write(&lab, [unknown, "85"]);
        let place = if unknown.is_empty() { "line 402" } else { "in row 401 of the data" };
        lab.follow("metrics t.csv", place, &["conditions=2 devices=1"]);
    }
    for stray in ["timeout", "about 85"] {
        write(&lab, ["b1", stray]);
        lab.follow("metrics t.csv", "unlike the other conditions", &["conditions=2", "conditions=3"]);
    }
    write(&lab, ["b11", "85"]);
    lab.follow("metrics t.csv", "hardly any other rows", &["devices=1"]);
}

#[test]
fn rows_and_columns_that_may_be_readings_or_devices() {
    let mut lab = Lab::new();
    let [readings, devices] = ["devices=1 devices/0/readings/0=9", "devices=9"];
    let line = |device, reading, len, gap| {
        (0..len).map(|at| cell(device, reading, at).to_string()).collect::<Vec<_>>().join(gap)
    };

    lab.write("long.txt", "", 9, |row| bits(row, 5000, ""));
    lab.follow("metrics long.txt", "", &[readings, devices, "devices/0/uniformity/overall/count=45000"]);
    lab.write("copies.txt", "", 9, |row| line(0, row, 256, ""));
    lab.follow("metrics copies.txt", "near copies", &[readings, "devices/0/readings/0=1"]);
    lab.write("table.csv", "", 9, |row| line(0, row, 201, ","));
    lab.follow("metrics table.csv", "rows are near copies", &[readings, "devices/0/uniformity/overall/count=9"]);
    lab.write("columns.csv", "", 400, |at| {
        (0..9).map(|row| cell(0, row, at).to_string()).collect::<Vec<_>>().join(",")
    });
    lab.follow("metrics columns.csv", "columns are near copies", &[readings, "devices/0/uniformity/overall/count=24"]);
    lab.save("matrix.npy", npy(&[9, 4096], |at| cell(0, at / 4096, at % 4096) as f64));
    lab.follow("metrics matrix.npy", "long rows", &[readings, devices, "devices=1"]);

    lab.write("c.csv", "", ROWS, |row| bits(row, 19, ","));
    lab.follow("metrics c.csv --columns-as-devices", "", &["devices=19", "16 => devices=3"]);
}

#[test]
fn counters_and_voltages() {
    let mut lab = Lab::new();
    let count = |ring: u64, reading: u64| 200_000 + random(ring, 0) % 4000 + random(ring, reading + 1) % 30;
    let compared = "devices/0/stable_bits/share/count=199";

    lab.write("rings.csv", "", 200, |ring| [0, 1, 2, 3, 4].map(|at| count(ring, at).to_string()).join(","));
    lab.follow("metrics rings.csv", "lie close together", &[compared, "devices=1"]);
    lab.write("one.csv", "", 200, |ring| (count(ring, 0) - 150_000).to_string());
    let bits = |count: u64| format!("devices/0/uniformity/overall/count={count}");
    lab.follow("metrics one.csv", "too close together", &[&bits(199), &bits(200)]);

    lab.write("rows.csv", "", 9, |row| (0..200).map(|ring| count(ring, row).to_string()).collect::<Vec<_>>().join(","));
    lab.follow("metrics rows.csv --pairs neighbours", "not readings of the same", &[compared, "devices=9"]);

    lab.write("volts.csv", "", 40, |row| super::bits(row, 32, ",").replace('0', "0.02").replace('1', "0.9"));
    lab.follow("metrics volts.csv", "two levels", &["devices=40", "devices/0/readings/0=40", "devices=1"]);
    lab.follow("metrics volts.csv --columns-as-devices", "only columns of bits", &["0.5 => devices=32"]);

    for at in 0..2 {
        lab.write(&format!("chip/rep{at}.txt"), "", 200, |ring| format!("{}.5", count(ring, at)));
    }
    let twice = "devices=1 devices/0/readings/0=2";
    lab.follow("metrics chip --pattern rep{reading}.txt", "compared as bits", &[twice, &format!("202000 => {twice}")]);
}

#[test]
fn paths_that_do_not_tell_the_grouping() {
    let mut lab = Lab::new();
    for (index, name) in ["aa", "ab", "ba", "bb"].into_iter().enumerate() {
        let index = index as u64;
        reading(&lab, &format!("flat/{}x{}.csv", &name[..1], &name[1..]), index / 2, index);
        reading(&lab, &format!("alike/{}/{}.csv", &name[..1], &name[1..]), 0, index);
        reading(
            &lab,
            &format!("deep/{}{}/rep{index}.csv", ["", "old/"][index as usize / 3], &name[..1]),
            index / 2,
            index,
        );
        reading(&lab, &format!("apart/board{}/T{index}.csv", index / 2), index / 2, index);
    }
    lab.follow("metrics flat", "groups of near copies", &["{device}x{reading}.csv => devices=2", "devices=4"]);
    lab.follow("metrics alike", "different folders", &["devices=2 conditions=1", "devices=1 conditions=2"]);
    lab.follow("metrics deep", "different depths", &["{device}/rep{reading}.csv => devices=2 grouping/files=3"]);
    lab.follow("metrics apart", "no condition that every", &["{device}/{reading}.csv => devices=2 conditions=1"]);

    lab.write("c.txt", "", ROWS, challenge);
    for device in 0..2 {
        lab.write(&format!("r{device}.txt"), "", ROWS, |row| cell(device, 0, row).to_string());
    }
    lab.follow("metrics r0.txt r1.txt --responses c.txt", "serves one file", &["c.txt => devices=2"]);
    lab.follow("metrics r0.txt --reference r1.txt --responses c.txt", "serves one file", &["c.txt => devices=1"]);
}

#[test]
fn parts_that_a_campaign_lacks() {
    let mut lab = Lab::new();
    let simulate = "simulate --design arbiter --devices 2 --temperatures 25,85 --crps 500";
    lab.check(&format!("{simulate} -o tree/board{{device}}/{{condition}}.csv"), "devices=4");
    lab.follow("attack tree --design arbiter", "choose one", &["accuracy>0.85"]);
    lab.follow("inspect tree --device board7", "choose one", &["crps=500"]);
    lab.follow("metrics tree --reference-condition 60", "every device has", &["reference_condition=25C"]);
    lab.follow("inspect tree --condition 60", "every device has", &["crps=500"]);
}
