//! Text whose columns or lines can be taken in several ways.

use super::*;

#[test]
fn columns_whose_roles_are_in_doubt() {
    let (mut lab, right) = (Lab::new(), as_written());
    let named = |columns: &str| format!("{columns} => {right}");

    lab.write("flat.csv", "", ROWS, |row| bits(row, 40, ","));
    lab.write("c.txt", "", ROWS, |row| bits(row + 1000, 24, ""));
    lab.write("r.txt", "", ROWS, |row| response(row).to_string());
    let halves = ["response_bits=40", "32 => response_bits=8", "c.txt => stages=24", "r.txt => stages=40"];
    lab.follow("inspect flat.csv", "the 40 columns may be", &halves);

    let words = |row| [0, 1, 2, 3].map(|word| format!("{:04x}", random(row, word) as u16)).join(",");
    lab.write("words.csv", "", ROWS, words);
    let outcomes = [
        "repeats=4 response_bits=16",
        "response_bits=64",
        "48 => stages=48 response_bits=16",
        "c.txt => stages=24 response_bits=64",
        "r.txt => stages=64 response_bits=1",
    ];
    lab.follow("inspect words.csv", "any of the 4 columns", &outcomes);

    lab.write("counts.csv", "", ROWS, |row| format!("{},{},{}", crp(row), 1000 + row * 7 % 99, 1000 + row * 5 % 89));
    lab.follow("inspect counts.csv", "written in 3 different ways", &[&named("1 2")]);

    lab.write("two.csv", "a,b,response", ROWS, |row| format!("{:06x},{}", random(row, 0) >> 40, crp(row)));
    lab.follow("inspect two.csv", "may each be the challenge", &[&named("b response")]);

    lab.write("numbered.csv", "", ROWS, |row| {
        format!("{},{},{}", random(row, 0) >> 40, bits(row, 32, ","), response(row))
    });
    lab.follow("inspect numbered.csv", "a challenge or a row's number", &[&named("2-33 34")]);

    lab.write("volts.csv", "", ROWS, |row| format!("1.{},{}", random(row, 0) % 9 + 1, crp(row)));
    lab.follow("inspect volts.csv", "are not bits, hex or exact", &[&named("2 3")]);

    lab.write("serials.csv", "index,id", ROWS, |row| format!("{},{}", bits(row, 12, ""), response(row)));
    lab.follow("inspect serials.csv", "no column is plainly bits", &[&named("1 2").replace("=32", "=12")]);

    lab.write("lost.csv", "challenge,r0,r1", ROWS, |row| format!("{},,{}", challenge(row), response(row)));
    lab.follow("inspect lost.csv", "`r0`, is empty", &[&named("challenge r1")]);

    let delay = |row| format!("0.{:03}", random(row, 0) % 999 + 1);
    lab.write("delays.csv", "", ROWS, |row| format!("{},{},{}", bits(row, 32, ","), response(row), delay(row)));
    lab.follow("inspect delays.csv", "or the real value after it", &[&named("1-32 33"), "stages=33 real/mean>0.4"]);

    lab.write("wide.csv", "", 6, |row| vec![bits(row, 80, ""); 61].join(","));
    let readings = "repeats=61 response_bits=80 crps=6";
    lab.follow("inspect wide.csv --responses-only", "the number of response bits", &[readings]);
}

#[test]
fn lines_that_are_no_table() {
    let (mut lab, right) = (Lab::new(), as_written());

    let log = |row| format!("Challenge: {}\nResponse: {}", challenge(row), response(row));
    lab.write("log.txt", "", ROWS, log);
    lab.follow("inspect log.txt", "", &[&right]);

    lab.write("prose.txt", "", ROWS, |row| format!("x{}y{}z", challenge(row), response(row)));
    lab.follow("inspect prose.txt", "no line holds", &[&format!("x{{challenge}}y{{response}}z => {right}")]);

    let list = |item: &dyn Fn(u64) -> String| (0..ROWS).map(item).collect::<Vec<_>>().join(", ");
    let (challenges, responses) =
        (list(&|row| format!("'{}'", challenge(row))), list(&|row| response(row).to_string()));
    lab.save("lists.txt", format!("C = [{challenges}]\nR = [{responses}]\n"));
    lab.follow("inspect lists.txt", "assigns lists", &[&right]);
    lab.save("list.txt", format!("C = [{challenges}]\nanswers: [{responses}]\n"));
    lab.follow(
        "inspect list.txt",
        "assigns lists",
        &[&format!("'C = {{challenges}} answers: {{responses}}' => {right}")],
    );
}

#[test]
fn dumps_of_memory() {
    let mut lab = Lab::new();
    let byte = |at: u64| random(at, 0) as u8;
    let ones = |bytes: u64| (0..bytes).map(|at| byte(at).count_ones()).sum::<u32>();
    let whole = |bytes: u64| format!("crps={} ones={}", 8 * bytes, ones(bytes));

    lab.save("sram.bin", (0..4096).map(byte).collect::<Vec<_>>());
    lab.follow("inspect sram.bin", "neither text nor", &[&whole(4096)]);
    lab.save("sparse.bin", [[b'U'; 600], [0; 600], [b'U'; 600]].concat());
    lab.follow("inspect sparse.bin", "NULs in a row", &["crps=14400 ones=4800"]);
    lab.save("low.bin", b"UUUUUUUUUUUUUUUUUUU\x01".repeat(100));
    lab.follow("inspect low.bin", "neither text nor", &["crps=16000 ones=7700"]);

    let line = |row: u64, bytes: u64| {
        (0..bytes).map(|at| format!("{:02X}", byte(16 * row + at))).collect::<Vec<_>>().join(" ")
    };
    lab.write("ragged.txt", "", 200, |row| line(row, if row == 199 { 5 } else { 16 }));
    lab.follow("inspect ragged.txt --responses-only", "line 200", &[&whole(16 * 199 + 5)]);

    lab.write("sparse.txt", "", ROWS, |row| if row == 200 { "10A0".into() } else { "1000".into() });
    lab.follow("inspect sparse.txt --dump", "no part of a dump of bits", &["crps=4800 ones=302"]);

    lab.save("line.txt", "C3".repeat(3 << 20));
    lab.follow("inspect line.txt", "longer than 4 MiB", &[&format!("crps={} ones={}", 24 << 20, 12 << 20)]);
}
