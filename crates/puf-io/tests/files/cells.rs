//! Empty cells keep their positions, and responses keep their meaning.

use super::*;

#[test]
fn a_header_may_name_an_empty_column() {
    let clean = parse("0,1,1,0,1\n1,1,0,0,0\n").unwrap().set;
    for text in [
        "response,c0,c1,c2,c3,comment\n1,0,1,1,0,\n0,1,1,0,0,\n",
        "response,failed,c0,c1,c2,c3\n1,,0,1,1,0\n0,,1,1,0,0\n",
        "spare;response;c0;c1;c2;c3\n;1;0;1;1;0\n;0;1;1;0;0\n",
        ",challenge,response\n0,\"[0 1\n 1 0]\",1\n1,\"[1 1\r\n 0 0]\",0\n",
    ] {
        assert_eq!(parse(text).map(|file| file.set).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn a_blank_cell_never_shifts_its_row() {
    let rows = "0,1,1,0,1,\n1,1,0,0,0,\n".repeat(100);
    let header = "c0,c1,c2,c3,response,failed\n";
    assert_refused(parse(format!("{header}{rows}0,1,1,0,,1\n")), "line 202: column 5 is empty");
    assert_refused(parse(format!("{header}0,1,1,0,,1\n{rows}")), "line 2: column 5 is empty");
    assert_refused(parse(format!("{header}{rows}0,1,1,0,1,1\n")), "line 202: column 6 is `1`");
    assert_refused(parse(format!("{rows}0,,1,0,1,1\n")), "line 201");
    assert_refused(parse(format!("{rows},0,1,0,1,1\n").replace(',', "\t")), "line 201");
    assert_refused(parse("c0,c1,c2,response\n0,1,1,\n1,0,0,\n"), "column 4, `response`, is empty");
}

#[test]
fn columns_are_numbered_with_the_empty_ones() {
    let pick = |challenge: &str, response: &str| {
        let set = |o: &mut ReadOptions| {
            (o.challenge_columns, o.response_columns) = (challenge.parse().ok(), response.parse().ok())
        };
        parse_with(",AB,,1,0\n,CD,,0,0\n", set).map(|file| file.set)
    };
    assert_eq!(pick("2", "4"), Ok(parse("AB;1\nCD;0\n").unwrap().set));
    assert_refused(pick("1", "2"), "column 1 is empty");
}

#[test]
fn two_bits_of_which_the_first_is_zero_survive_writing() {
    let set = parse("AB,0,1\nCD,0,0\n").unwrap().set;
    let folder = tempfile::tempdir().unwrap();
    puf_io::write_crps(folder.path().join("a.txt"), &set).unwrap();
    assert_eq!(puf_io::read_crps(folder.path().join("a.txt")).unwrap(), set);
}

/// A row for each count of ones in 11 readings, after `stable` rows with none or all.
fn means(stable: usize, mean: fn(f64) -> String) -> (String, Vec<u32>) {
    let ones: Vec<u32> = (0..stable as u32).map(|row| row % 2 * 11).chain((0..48).map(|row| row % 12)).collect();
    let row = |(row, &ones): (usize, &u32)| format!("0x{row:08X},{}\n", mean(f64::from(ones) / 11.0));
    (ones.iter().enumerate().map(row).collect(), ones)
}

#[test]
fn means_of_readings_are_counts() {
    let spellings: [fn(f64) -> String; 4] =
        [|p| format!("{p:.4}"), |p| format!("{p:.2}"), |p| p.to_string(), |p| format!("{:.3}", 1.0 - 2.0 * p)];
    for (stable, mean, recover) in [10, 300].into_iter().flat_map(|n| spellings.map(|mean| (n, mean, n > 10))) {
        let (text, ones) = means(stable, mean);
        let counts = Counts { trials: vec![11; ones.len()], ones: vec![ones] };
        assert_eq!(parse(&text).unwrap().set.responses().counts(), Some(&counts), "{}", mean(0.3));
        assert_eq!(parse_with(&text, |o| o.recover = recover).unwrap().set.responses().counts(), Some(&counts));
        assert_eq!(parse_with(&text, |o| o.mean_of = Some(11)).unwrap().set.responses().counts(), Some(&counts));
    }
    let (text, _) = means(10, spellings[0]);
    assert!(parse_with(&text, |o| o.real = true).unwrap().set.responses().reals().is_some());
    assert_refused(parse_with(&text, |o| o.mean_of = Some(10)), "not the mean of 10");
}

#[test]
fn recovery_says_when_it_skews_the_figures_and_is_not_advised_there() {
    let rows = "AB,1\nCD,0\n".repeat(100);
    let (of_value, damaged) = (format!("{rows}EF,0.37\n{rows}"), format!("{rows}E\n{rows}"));
    assert!(!parse(&of_value).unwrap_err().contains("Recover"));
    assert_refused(parse(&damaged), "Recover");
    let skewing = |text| parse_with(text, |options| options.recover = true).unwrap().layout.skewing_rows;
    assert_eq!([skewing(&of_value), skewing(&damaged)], [1, 0]);
}

#[test]
fn a_skipped_column_that_explains_conflicts_is_a_doubt() {
    let table = |name: &str, second: u8| format!("challenge,response,{name}\nAB,1,25\nCD,0,25\nAB,{second},85\n");
    assert_refused(parse(table("temp", 0)), "ConditionColumn");
    assert_refused(parse(table("socket", 0)), "DeviceColumn");
    assert_eq!(parse(table("temp", 1)).unwrap().set.len(), 3);
    assert_eq!(parse(table("repeat", 0)).unwrap().set.len(), 3);
    let labels = parse_responses(table("board", 0), |options| options.grouped = true).unwrap().labels;
    assert_eq!((&labels[0].values[..], &labels[0].rows[..]), (&["25", "85"].map(String::from)[..], &[0, 0, 1][..]));
}

#[test]
fn a_header_shows_the_separator_whatever_the_cells_hold() {
    let header: String = (0..32).map(|bit| format!("c{bit},")).collect();
    for board in ["b 0", "\"b, \"\"0\"\"\"", "a:1", "a;1"] {
        let bits = |row: u64| (0..33).map(|bit| format!("{},", seed::derive(row, &[bit]) & 1)).collect::<String>();
        let rows: String = (0..50).map(|row| format!("{}{board},25\n", bits(row))).collect();
        let set = parse(format!("{header}response,board,temperature\n{rows}")).unwrap().set;
        assert_eq!((set.len(), set.challenges().bits(), set.responses().width()), (50, 32, 1), "{board}");
    }
}
