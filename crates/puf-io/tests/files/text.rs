use puf_io::{Base, OtherHalf, read_challenges};

use super::*;

const CLEAN: &str = "0,1,1,0,1\n1,1,0,0,0\n0,0,0,1,1\n";

#[test]
fn the_leftmost_written_bit_is_bit_zero() {
    assert_eq!(parse("80C1;1\n").unwrap().set.challenges().words(), [0b1000_0011_0000_0001]);
    assert_eq!(parse(CLEAN).unwrap().set.challenges().words(), [0b0110, 0b0011, 0b1000]);
}

#[test]
fn other_ways_of_saving_a_table_give_the_same_set() {
    let utf16 = [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let clean = parse(CLEAN).unwrap().set;
    assert_eq!(parse(utf16).unwrap().set, clean);
    for text in [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "  "),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', ",\r\n,,,\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('1', "\"1\""),
        CLEAN.replace('1', "-1").replace('0', "1"),
        CLEAN.replace('0', "0.000e+00").replace('1', "1.0"),
        CLEAN.replace(',', ";").replace('1', "1,0"),
        format!("\u{feff}{}", CLEAN.trim()),
        format!("Board 1, 25 °C\n\n# by hand\nc0,c1,c2,c3,response\n{CLEAN}"),
        format!("0,1,2,3,4\n{CLEAN}"),
        ",0,1,2,3,4\n0,0,1,1,0,1\n1,1,1,0,0,0\n2,0,0,0,1,1\n".into(),
        "response,c0,c1,c2,c3\n1,0,1,1,0\n0,1,1,0,0\n1,0,0,0,1\n".into(),
        "c3,c1,c0,c2,r\n0,1,0,1,1\n0,1,1,0,0\n1,0,0,0,1\n".into(),
        CLEAN.replace('1', "1E+00"),
        "0110 1\n1100 0\n0001 1\n".into(),
        "Challenge;Response\n6;1\nc;0\n0x1;1\n".into(),
    ] {
        assert_eq!(parse(&text).map(|file| file.set).as_ref(), Ok(&clean), "{text}");
    }
}

#[test]
fn skipped_lines_are_listed() {
    let skipped = parse(format!("Board A\n{CLEAN}# done\n")).unwrap().layout.skipped;
    assert_eq!(skipped, ["line 1, a title: `Board A`", "comment lines: 1"]);
}

#[test]
fn a_damaged_row_is_never_dropped() {
    let hex = "49C94C57;1\nB8BBDFD1;0\n92943585;0\n";
    for (text, cause) in [
        (format!("0,x,1,0,1\n{CLEAN}"), "line 1: column 2 is `x`"),
        (format!("{CLEAN}#N/A,1,1,0,1\n"), "line 4: column 1 is `#N/A`"),
        (format!("0,1\n{CLEAN}"), "line 1: expected 5 values"),
        (format!("0;1;1;0;1\n{CLEAN}"), "line 1: expected 5 values"),
        (format!("{CLEAN}0,1,,0,1\n{CLEAN}"), "line 4: column 3 is empty"),
        (format!("{}0,1,2,0,1\r\n{CLEAN}", CLEAN.replace('\n', "\r\n").repeat(20_000)), "line 60001: column 3 is `2`"),
        (format!("{CLEAN}0,1,1\n"), "may be cut short"),
        (format!("{CLEAN}0,1,1,0,7"), "line 4: column 5"),
        (format!("{CLEAN}timeout\n{CLEAN}"), "line 4: expected 5 values"),
        (format!("{CLEAN}{}{CLEAN}", "\0".repeat(4096)), "line 4 has 512 NULs"),
        (format!("{hex}49C94C57;error\n"), "line 4: column 2"),
        (format!("49C94C57;error\n{hex}"), "line 1: column 2"),
        ("board,c,r\nA,AB12,1\nA,CD12,1\nB,AB12,0\n".into(), "line 4: column 1 changes from `A` to `B`"),
        ("1.2345E+19,1\n1.1345E+19,0\n".into(), "exact whole number"),
        (format!("{CLEAN}1,-1,1,1,1"), "both 0 and -1"),
        (format!("C57;1\n{hex}"), "line 1: column 1 is `C57`, which is not 8 hex digits"),
        (format!("49C94C57\n{hex}"), "line 1: expected 2 values"),
        (format!("{hex}49C94C5G;1\n"), "line 4: column 1"),
        ("1234;1\n5678;0\n".into(), "decimal or hex"),
        ("c0,c1,response,valid\n0,1,1,1\n1,1,1,0\n".into(), "line 3: column 4 changes"),
        ("0,".repeat(3_000_000), "longer than"),
        (format!("NaN;1\n{hex}"), "line 1: column 1 is `NaN`"),
        ("1.0,(1.0),1.0\n(1.0),1.0,1.0\n".into(), "line 2: column 1"),
        ("c0,c1,c2,c3,c4,response\n".into(), "no line holds"),
        ("\"2,594,965,188\",1\n".repeat(20), "are not bits"),
        ("\u{1}z\u{2}\n".into(), "neither text nor"),
        (String::new(), "no CRPs"),
    ] {
        assert_refused(parse(text), cause);
    }
}

#[test]
fn a_doubtful_width_is_settled_by_the_stage_count() {
    let text = "0,1,1,0,1,1,0,1\n";
    assert_refused(parse(text), "Stages");
    let set = parse_with(text, |options| options.stages = Some(6)).unwrap().set;
    assert_eq!((set.challenges().bits(), set.responses().ones().unwrap()), (6, vec![0, 1]));
}

#[test]
fn the_expected_length_finds_challenges_without_hiding_a_mismatch() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let length = |bits| read_challenges(&file, bits, &ReadOptions::default()).map(|(challenges, _)| challenges.bits());
    std::fs::write(&file, CLEAN).unwrap();
    assert_eq!(length(None).unwrap(), 4);
    assert_eq!([4, 5].map(|bits| length(Some(bits)).unwrap()), [4, 5]);
    assert_refused(length(Some(3)), "the model is for 3 stages");
    std::fs::write(&file, format!("c0,c1,c2,c3,r\n{CLEAN}")).unwrap();
    assert_refused(length(Some(5)), "the model is for 5 stages");
    std::fs::write(&file, "AB12\n").unwrap();
    assert_eq!(length(None).unwrap(), 16);
    assert_refused(advised(puf_io::read_crps(&file)), "ResponsesFile");
}

#[test]
fn a_cut_last_line_is_reported_or_else_refused() {
    let (file, clean) = (tempfile::NamedTempFile::new().unwrap(), parse(CLEAN).unwrap().set);
    for end in ["0", "0,1,", "0,1,1,0,", "0,1,1,0,-"] {
        std::fs::write(&file, format!("{CLEAN}{end}")).unwrap();
        let read = puf_io::read(&file, &ReadOptions::default()).unwrap();
        assert_eq!((&read.set, read.layout.cut_line), (&clean, Some(4)), "{end}");
        assert_refused(puf_io::read_crps(&file), "line 4, the last, is cut short");
        assert_refused(advised(read_challenges(&file, Some(4), &ReadOptions::default())), "Recover");
    }
}

#[test]
fn recovery_keeps_the_sound_lines_and_lists_the_rest() {
    let file = parse_with(format!("{CLEAN}1,-1,1,1,1\ntimeout\n{CLEAN}"), |options| options.recover = true).unwrap();
    assert_eq!(file.set, parse(CLEAN.repeat(2)).unwrap().set);
    assert!(matches!(&file.layout.skipped[..], [a, b] if a.starts_with("line 4") && b.starts_with("line 5")));
}

#[test]
fn each_doubt_names_the_option_that_settles_it() {
    type Settle = fn(&mut ReadOptions);
    let cases: [(&str, &str, Settle, &str); 7] = [
        ("12;1\n80;0\n", "ChallengeBase", |o| o.challenge_base = Some(Base::Hex), "0x12;1\n0x80;0\n"),
        (
            "AB;5\nCD;3\n",
            "ResponseBase",
            |o| (o.response_base, o.response_bits) = (Some(Base::Decimal), Some(3)),
            "AB;101\nCD;011\n",
        ),
        ("AB CD 7E 1F\n", "Stages", |o| o.stages = Some(16), "ABCD;7E1F\n"),
        (
            "7,AB,1,CDEF\n",
            "ChallengeColumns",
            |o| (o.challenge_columns, o.response_columns) = ("2".parse().ok(), "3".parse().ok()),
            "AB;1\n",
        ),
        (
            "01\n11\n00\n10\n",
            "RowChallenges",
            |o| o.other_half = Some(OtherHalf::RowNumber),
            "00 01\n10 11\n01 00\n11 10\n",
        ),
        ("1\n1\n0\n1\n", "RowChallenges", |o| o.other_half = Some(OtherHalf::GrayCode), "00 1\n10 1\n11 0\n01 1\n"),
        ("1000\nAB;1\nCD;0\n", "line 1", |o| o.skip_lines = 1, "AB;1\nCD;0\n"),
    ];
    for (text, doubt, settle, plain) in cases {
        assert_refused(parse(text), doubt);
        assert_eq!(parse_with(text, settle).map(|file| file.set), Ok(parse(plain).unwrap().set), "{text}");
    }
}

#[test]
fn options_override_what_would_be_inferred() {
    let set = |text: &str, settle: fn(&mut ReadOptions)| parse_with(text, settle).unwrap().set;
    assert_eq!(set("1,0,0\n", |o| o.response_columns = "1".parse().ok()), set("0,0,1\n", |_| {}));
    assert_eq!(set("1,-1,1\n", |o| o.plus_is_one = true), set("1,0,1\n", |_| {}));
    assert_eq!(set("1!0!1\n", |o| o.separator = Some(b'!')), set("1,0,1\n", |_| {}));
    assert_eq!(set("1,1,0,1\n", |o| o.parity_features = Some(true)), set("0,1,0,1\n", |_| {}));
    assert_eq!(set("0x3A;1\n", |o| o.stages = Some(6)), set("111010;1\n", |_| {}));
    let repeats = set("AB;1;1;0\n", |o| o.columns_as_repeats = true);
    assert_eq!(repeats.responses().counts(), Some(&Counts { trials: vec![3], ones: vec![vec![2]] }));
}

#[test]
fn a_column_that_holds_no_bits_is_refused() {
    let found_by_fuzzing = include_bytes!("../data/bad/column_of_no_bits.bin");
    assert!(parse_with(found_by_fuzzing, |options| options.stages = Some(64)).is_err());
}
