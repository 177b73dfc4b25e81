//! Values that are in doubt, and cells that do not fit their column.

use super::*;

#[test]
fn numbers_of_unclear_base_or_width() {
    let mut lab = Lab::new();

    let padded = |row| format!("{:08}", random(row, 0) % 100_000_000);
    lab.write("padded.csv", "", ROWS, |row| format!("{},{}", padded(row), response(row)));
    lab.follow("inspect padded.csv", "may be decimal or hex", &["stages=32", "stages=27"]);

    lab.write("few.csv", "", 12, |row| format!("{},{}", (1 << 19) + random(row, 0) % 400_000, response(row)));
    lab.follow("inspect few.csv", "do not show their width", &["stages=24", "20 => stages=20"]);

    lab.write("small.csv", "", ROWS, |row| format!("{},{}", challenge(row), row % 20));
    let ones =
        |radix| (0..ROWS).map(move |row| u32::from_str_radix(&(row % 20).to_string(), radix).unwrap().count_ones());
    let [hex, decimal] = [16, 10].map(|radix| format!("ones={}", ones(radix).sum::<u32>()));
    let outcomes = [&hex, &format!("5 => response_bits=5 {decimal}"), "real/mean=9.5"];
    lab.follow("inspect small.csv", "do not show their width", &outcomes);

    let counts = |row| [0, 1].map(|ring| 1000 + random(row, ring) % 3000);
    let with_bit = |row| format!("{},{},{}", response(row), counts(row)[0], counts(row)[1]);
    lab.write("rings.csv", "", ROWS, with_bit);
    let alone = as_written().replace("stages=32", "");
    lab.follow(
        "inspect rings.csv",
        "do not show their width",
        &[&alone, "stages=1", "24 => response_bits=24", "stages=1"],
    );
}

#[test]
fn responses_that_are_unlike_the_earlier_ones() {
    let mut lab = Lab::new();
    let with = |response: &str| format!("{},{response}", challenge(200));
    let number = |spell: fn(u64) -> String| move |row| format!("{},{}", challenge(row), spell(row));

    lab.write_with_odd_row("half.csv", &with("0.5"), crp);
    lab.follow("inspect half.csv", "`0.5`", &["2 => crps=300 repeats=2", "crps=300 real/most=1"]);
    lab.write_with_odd_row("seven.csv", &with("7"), crp);
    lab.follow("inspect seven.csv", "`7`", &["crps=300 real/most=7"]);
    lab.write_with_odd_row("tied.csv", &with("0"), number(|row| ["1", "-1"][response(row) as usize].into()));
    lab.follow("inspect tied.csv", "both 0 and -1", &["2 => crps=300 repeats=2"]);
    lab.follow("inspect half.csv --mean-of 3", "not the mean of 3", &["2 => crps=300 repeats=2"]);

    lab.write_with_odd_row("flags.csv", &with("7F"), number(|row| ["00", "FF"][response(row) as usize].into()));
    lab.follow("inspect flags.csv", "`7F`", &["8 => crps=300 response_bits=8"]);
    lab.write_with_odd_row("low.csv", &with("03"), number(|row| format!("{:02}", response(row))));
    lab.follow("inspect low.csv", "`03`", &["8 => crps=300 response_bits=8"]);
    lab.write_with_odd_row("short.csv", &with("7"), number(|row| format!("{:x}", random(row, 0) as u8 | 0xa0)));
    lab.follow("inspect short.csv", "`7`", &["crps=300 response_bits=8"]);

    let byte = number(|row| (random(row, 0) as u8).to_string());
    lab.write_with_odd_row("wider.csv", &with("300"), byte);
    lab.follow("inspect wider.csv", "`300`", &["9 => crps=300 response_bits=9"]);
    lab.write_with_odd_row("letter.csv", &with("1A"), byte);
    lab.follow("inspect letter.csv", "`1A`", &["crps=300 response_bits=12"]);
    lab.write_with_odd_row("fraction.csv", &with("300.5"), byte);
    lab.follow("inspect fraction.csv", "`300.5`", &["crps=300 real/most=300.5"]);
}

#[test]
fn damaged_rows() {
    let (mut lab, right) = (Lab::new(), as_written());

    lab.write_with_odd_row("damaged.csv", "ERROR,timeout", crp);
    lab.follow("inspect damaged.csv", "line 201", &["crps=299"]);

    let row = |row: u64, middle: &str| format!("{},{middle},{}", challenge(row), response(row));
    lab.write_with_odd_row("filled.csv", &row(200, "1"), |at| row(at, ""));
    lab.follow("inspect filled.csv", "is empty in the other rows", &["crps=299", &format!("1 3 => {right}")]);
}
