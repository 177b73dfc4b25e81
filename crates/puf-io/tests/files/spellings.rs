//! One set, spelled in each way that labs use.

use super::*;

/// A row's number, its challenge with the first bit on top, and its response.
type Spelling = fn(usize, u64, u8) -> String;

pub fn spell(set: &CrpSet, head: &str, row: Spelling) -> String {
    let crps = set.challenges().words().iter().zip(&set.responses().bits().unwrap()[0]).enumerate();
    let rows = crps.map(|(index, (word, bit))| row(index, word.reverse_bits(), u8::from(*bit)) + "\n");
    head.to_string() + &rows.collect::<String>()
}

fn bits(challenge: u64, values: [&str; 2], gap: &str) -> String {
    (0..64).rev().map(|bit| values[(challenge >> bit & 1) as usize]).collect::<Vec<_>>().join(gap)
}

fn bytes(challenge: u64, byte: fn(u8) -> String, gap: &str) -> String {
    challenge.to_be_bytes().map(byte).join(gap)
}

const PLAIN: [&str; 2] = ["0", "1"];
const SIGNED: [&str; 2] = ["1", "-1"];
const LONG: [&str; 2] = ["1.000000000000000000e+00", "-1.000000000000000000e+00"];

fn features(challenge: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(challenge, |word, shift| word ^ word << shift)
}

const SPELLINGS: &[(&str, Spelling)] = &[
    ("", |_, c, r| format!("{},{r}", bits(c, SIGNED, ","))),
    ("", |_, c, r| format!("{}, {}", bits(c, SIGNED, ", "), SIGNED[r as usize])),
    ("", |_, c, r| format!("{} {}", bits(c, LONG, " "), LONG[r as usize])),
    ("", |_, c, r| format!("{} {r},0", bits(c, ["0,0", "1,0"], " "))),
    ("", |_, c, r| format!("{}   {r}", bits(c, ["  1", " -1"], " "))),
    ("", |_, c, r| format!("{};{r}", bits(c, PLAIN, ","))),
    ("", |_, c, r| format!("{} {r}", bits(c, PLAIN, ","))),
    ("", |_, c, r| format!("{}\t{r}", bits(c, PLAIN, " "))),
    ("", |_, c, r| format!("\"{},{r}\"", bits(c, PLAIN, ","))),
    ("", |_, c, r| format!("[{}, {r}],", bits(c, PLAIN, ", "))),
    ("", |_, c, r| format!("([{}], {r})", bits(c, PLAIN, ", "))),
    ("", |_, c, r| format!("[{}] {r}", bits(c, ["0.", "1."], " "))),
    ("challenge,response\n", |_, c, r| format!("\"[{}]\",[{r}]", bits(c, SIGNED, ", "))),
    ("", |i, c, r| format!("{},{},{r}", i + 1, bits(c, PLAIN, ","))),
    ("", |_, c, r| format!("{},1,{r}", bits(features(c), SIGNED, ","))),
    ("", |_, c, r| format!("1,{},{r}", bits(features(c), SIGNED, ","))),
    ("", |_, c, r| format!("{c:064b}{r}")),
    ("", |_, c, r| format!("{c:064b}:{r}")),
    ("", |_, c, r| format!("{c:#b} {r}")),
    ("", |_, c, r| format!("64'b{c:064b} {r}")),
    ("", |_, c, r| format!("{c:#x},{r}")),
    ("", |_, c, r| format!("{c:x} {r}")),
    ("", |_, c, r| format!("{r},{c:016X}")),
    ("", |_, c, r| format!("0X{c:016X}\t0x{r:08x}")),
    ("", |_, c, r| format!("0x{:08x},0x{:08x},{r}", c >> 32, c as u32)),
    ("", |_, c, r| format!("{c:016x} -> {r}")),
    ("", |_, c, r| format!("{c:016x};{r} # checked")),
    ("", |_, c, r| format!("{c},{r}")),
    ("0,1\n", |_, c, r| format!("{c:016x},{r}")),
    ("Board 1\n", |_, c, r| format!("{c:016x} {r}")),
    ("```\n|c|r|\n|-|-|\n", |_, c, r| format!("| {c:016x} | {r} |")),
    ("Response,Challenge,,,\n", |_, c, r| format!("{r},{}", bits(c, PLAIN, ","))),
    ("", |_, c, r| format!("{},{r}", c as i64)),
    ("", |_, c, r| format!("{},{r}", bytes(c, |byte| byte.to_string(), ","))),
    ("", |_, c, r| format!("{} {r}", bytes(c, |byte| format!("{byte:02x}"), " "))),
    ("", |_, c, r| format!("{} {r:02}", bytes(c, |byte| format!("{byte:02X}"), " "))),
    ("", |_, c, r| format!("{} ,{r:02}", bytes(c, |byte| format!("\0{byte:02X}"), " "))),
    ("", |_, c, r| format!("{},{r}", bytes(c, |byte| format!("{byte:X}"), " "))),
    ("", |_, c, r| format!("{};{r}", bytes(c, |byte| format!("{byte:#04x}"), ", "))),
    ("", |_, c, r| format!("{},{r}", bytes(c, |byte| format!("{byte:02x}"), ":"))),
    ("Boot v1.2\nReady\n", |_, c, r| format!("Challenge: {c:016X}, Response: {r}")),
    ("", |_, c, r| format!("Challenge: {} Response: {r}", bytes(c, |byte| format!("{byte:02X}"), " "))),
    ("", |_, c, r| format!("C={c:016X} R={r}")),
    ("", |_, c, r| format!("{{\"challenge\": \"{c:016x}\", \"response\": {r}}}")),
    ("", |i, c, r| format!("[12:{:02}:{:02}.5] {c:016X} {r}", i / 60, i % 60)),
    ("", |i, c, r| format!("2022-10-28 13:{:02}:{:02},{c:016X},{r}", i / 60, i % 60)),
    ("", |i, c, r| format!("13:{:02}:{:02},{c},{r}", i / 60, i % 60)),
    ("", |i, c, r| format!("{},{c:016X},{r}", 1_700_000_000 + 3 * i)),
    ("id,Response,temp,Challenge (hex),board\n", |i, c, r| format!("{},{r},2{}.5,{c:016X},A", i * 7 % 31, i % 9)),
    (",challenge,response\n", |i, c, r| format!("{},{c},{r}", i * 7 % 31)),
    ("", |_, c, r| format!("{c:016x},{r:02}")),
    ("", |_, c, r| format!("{c:016x},{:02X}", 255 * r)),
    ("challenge,response,T (C)\n", |_, c, r| format!("{c:016x},{r},25")),
    ("response,,challenge,comment\n", |i, c, r| format!("{r},,{c:016x},{}", ["", "", "\"say \"\"a,b\"\"\""][i % 3])),
    ("\tresponse\t\tchallenge\n", |_, c, r| format!("\t{r}\t\t{c:016x}")),
    ("Stages,64\nRun,1\n% note\nHerausforderung;Antwort\n", |_, c, r| format!("{c:016X};{r}")),
];

#[test]
fn every_spelling_gives_the_same_set() {
    let mut wrong = Vec::new();
    for (key, rows) in [(1, 40), (2, 130), (3, 300)] {
        let set = random_set(64, rows, 1, 1, key);
        for &(head, row) in SPELLINGS {
            let text = spell(&set, head, row);
            let no_bom_utf16: Vec<_> = text.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
            let joined = format!("{text}{text}-----\nCapture done\n");
            let twice = set.select((0..rows).chain(0..rows)).unwrap();
            let is_serial = |row: Spelling| row(0, 0, 0) != row(1, 0, 0) && head.is_empty();
            let cases = [(text.trim_end().as_bytes(), &set), (&no_bom_utf16, &set), (joined.as_bytes(), &twice)];
            for (bytes, set) in cases.into_iter().take(if is_serial(row) { 2 } else { 3 }) {
                match parse(bytes) {
                    Ok(file) if file.set == *set => {}
                    other => wrong.push(format!(
                        "{rows} of {:?}: {:?}",
                        row(0, 0xAB << 56, 1),
                        other.map(|file| file.layout.to_string())
                    )),
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_row_with_half_of_it_lost_is_never_passed_over() {
    let set = random_set(64, 140, 1, 1, 4);
    for &(head, row) in SPELLINGS {
        let text = spell(&set, head, row);
        for damaged in [0, 70, 135].map(|row| row + head.lines().count()) {
            let cut = |(index, line): (usize, &str)| {
                format!("{}\n", &line[..if index == damaged { line.len() * 2 / 3 } else { line.len() }])
            };
            let result = parse(text.lines().enumerate().map(cut).collect::<String>());
            let is_told = |file: &CrpFile| {
                file.set == set
                    || file.layout.skipped.iter().any(|part| part.starts_with(&format!("line {},", damaged + 1)))
            };
            assert!(result.as_ref().map_or(true, is_told), "line {damaged} of {}", row(0, 0, 0));
        }
    }
}

#[test]
fn numbers_that_count_up_get_their_width_from_the_whole_file() {
    let text: String = (0..1024).map(|row| format!("{row},{}\n", row % 3 % 2)).collect();
    let set = parse(format!("challenge,response\n{text}")).unwrap().set;
    assert_eq!((set.challenges().bits(), set.challenges().words()[1]), (10, 1 << 9));
}

#[test]
fn a_long_decimal_number_equals_its_hex() {
    assert_eq!(
        parse("2.594965188000000000e+09 1.000000000000000000e+00\n").unwrap().set,
        parse("9AAC06C4;1").unwrap().set
    );
    let decimal = parse("340282366920938463463374607431768211454;1\n").unwrap().set;
    assert_eq!(decimal, parse("FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFE;1\n").unwrap().set);
}
