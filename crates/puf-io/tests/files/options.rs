//! An option works or is refused, whatever the format.

use puf_io::{Base, Flat, OtherHalf};

use super::*;

#[test]
fn no_option_is_ignored() {
    type Give = fn(&mut ReadOptions);
    // Each of these is untrue of the files, or asks for another set than they hold.
    let untrue: [Give; 14] = [
        |o| o.stages = Some(5),
        |o| o.response_bits = Some(3),
        |o| o.challenge_columns = "1-3".parse().ok(),
        |o| o.response_columns = "1".parse().ok(),
        |o| o.challenge_base = Some(Base::Decimal),
        |o| o.response_base = Some(Base::Decimal),
        |o| o.skip_lines = 1,
        |o| o.challenge_array = Some("absent".into()),
        |o| o.response_array = Some("absent".into()),
        |o| o.part = Some("absent".into()),
        |o| o.transpose = true,
        |o| o.plus_is_one = true,
        |o| o.mean_of = Some(3),
        |o| o.template = "C={challenge} R={response}".parse().ok(),
    ];
    let (set, folder) = (random_set(64, 200, 1, 1, 9), tempfile::tempdir().unwrap());
    for name in ["a.crp", "a.npz", "a.csv", "a.txt"] {
        let path = folder.path().join(name);
        puf_io::write_crps(&path, &set).unwrap();
        let plain = puf_io::read(&path, &ReadOptions::default()).unwrap();
        for (index, give) in untrue.iter().enumerate() {
            let read = puf_io::read(&path, &options(give));
            assert!(!read.is_ok_and(|file| file.set == set && file.layout == plain.layout), "option {index} on {name}");
        }
    }
}

#[test]
fn stages_split_one_hex_column() {
    let split = |stages| parse_with("5CEF\n5DE1\n", |options| options.stages = Some(stages)).map(|file| file.set);
    assert_eq!(split(8), Ok(parse("01011100;0xEF\n01011101;0xE1\n").unwrap().set));
    assert_eq!(split(6), Ok(parse("010111;0011101111\n010111;0111100001\n").unwrap().set));
    assert_refused(parse_responses("5CEF\n5DE1\n", |options| options.stages = Some(16)), "leave_out: Some(Stages)");
}

#[test]
fn wide_columns_are_readings_of_all_their_bits() {
    let file =
        parse_responses("ABCD,ABCD,ABCC\nF00F,F00F,F00F\n", |options| options.columns_as_repeats = true).unwrap();
    assert_eq!((file.responses.width(), file.responses.tally(15, 0)), (16, Some((2, 3))));
}

#[test]
fn every_kind_of_dump_gives_the_same_bits() {
    let bytes: Vec<u8> = (0..70).map(|index| seed::derive(1, &[index]) as u8).collect();
    let expected = Responses::from(pack(bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte << bit & 0x80 != 0))));
    let lines = |line: fn(usize, &[u8]) -> String| {
        bytes.chunks(16).enumerate().map(|(at, row)| line(16 * at, row) + "\n").collect::<String>()
    };
    fn hex(row: &[u8], gap: &str) -> String {
        row.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(gap)
    }
    for text in [
        lines(|_, row| hex(row, "")),
        lines(|_, row| row.iter().map(|byte| format!("{byte:X} ")).collect()),
        lines(|_, row| row.iter().map(|byte| format!("{byte:08b}")).collect()),
        format!("SRAM dump\n{}done\n", lines(|at, row| format!("0x{at:04x}: {}", hex(row, " ")))),
        lines(|at, row| format!("{at:08x}: {:<40}  ..k.ab.{{..12..xy", hex(row, ""))),
        lines(|at, row| format!("{at:08x}  {:<48}  |..k.ab.. 12..xy|", hex(row, " "))) + "00000046\n",
    ] {
        assert_eq!(
            parse_responses(&text, |o| o.flat = Some(Flat::Dump)).map(|file| file.responses).as_ref(),
            Ok(&expected),
            "{text}"
        );
    }
    assert_refused(parse_responses(&bytes, |_| {}), "Raw");
    assert_eq!(parse_responses(&bytes, |o| o.flat = Some(Flat::Raw)).unwrap().responses, expected);
    let signs = parse_responses([1, 0xff, 0xff], |o| o.flat = Some(Flat::Raw)).unwrap();
    assert_eq!(signs.responses, pack([false, true, true]).into());
    assert_refused(parse_responses("AB CD\nzz zz\nEF 01\n", |o| o.flat = Some(Flat::Dump)), "line 2");
}

#[test]
fn hex_that_shows_itself_late_is_read_once_its_base_is_given() {
    for (start, late) in [("84\nF9\n", "B"), ("73\n90\n", "D9")] {
        let text = format!("{}{late}\n{start}", start.repeat(100));
        let message = parse_responses(&text, |_| {}).unwrap_err();
        assert!(message.contains("ResponseBase") && !message.contains("Recover"), "{message}");
        let responses = parse_responses(&text, |options| options.response_base = Some(Base::Hex)).unwrap().responses;
        assert_eq!((responses.len(), responses.width()), (203, 8));
    }
    let grid = parse_responses("11 20 80 01\n08 02 40 00\n", |o| o.other_half = Some(OtherHalf::Unknown)).unwrap();
    assert_eq!(grid.responses.width(), 32);
}
