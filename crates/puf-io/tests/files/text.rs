use puf_io::{read_challenges, read_challenges_expecting};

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
        (format!("{CLEAN}0,1,,0,1\n{CLEAN}"), "line 4: expected 5 values"),
        (format!("{}0,1,2,0,1\r\n{CLEAN}", CLEAN.replace('\n', "\r\n").repeat(20_000)), "line 60001: column 3 is `2`"),
        (format!("{CLEAN}0,1,1"), "may be cut short"),
        (format!("{CLEAN}1,-1,1,1,1"), "both 0 and -1"),
        (format!("C57;1\n{hex}"), "line 1: column 1 is `C57`, which is not 8 hex digits"),
        (format!("49C94C57\n{hex}"), "line 1: expected 2 values"),
        (format!("{hex}49C94C5G;1\n"), "line 4: column 1"),
        ("1234;1\n5678;0\n".into(), "decimal or hex"),
        ("c0,c1,response,valid\n0,1,1,1\n".into(), "`valid`"),
        ("0,".repeat(200_000), "longer than"),
        (String::new(), "no CRPs"),
    ] {
        assert_refused(parse(text), cause);
    }
}

#[test]
fn a_doubtful_width_is_settled_by_the_stage_count() {
    let text = "0,1,1,0,1,1,0,1\n";
    assert_refused(parse(text), "--stages");
    let set = puf_io::read_from(Cursor::new(text), &ReadOptions { stages: Some(6), recover: false }).unwrap().set;
    assert_eq!((set.challenges().bits(), set.responses().ones()), (6, vec![0, 1]));
}

#[test]
fn the_expected_length_finds_challenges_without_hiding_a_mismatch() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, CLEAN).unwrap();
    assert_eq!(read_challenges(&file).unwrap().bits(), 4);
    assert_eq!([4, 5].map(|bits| read_challenges_expecting(&file, bits).unwrap().bits()), [4, 5]);
    assert_refused(read_challenges_expecting(&file, 3), "the model is for 3 stages");
    std::fs::write(&file, format!("c0,c1,c2,c3,r\n{CLEAN}")).unwrap();
    assert_refused(read_challenges_expecting(&file, 5), "the model is for 5 stages");
    std::fs::write(&file, "AB12\n").unwrap();
    assert_eq!(read_challenges(&file).unwrap().bits(), 16);
    assert_refused(puf_io::read_crps(&file), "no responses");
}
