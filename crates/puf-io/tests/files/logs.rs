//! Text that is no table: logs, which take a template, and JSON.

use puf_io::Setting;

use super::{spellings::spell, *};

#[test]
fn the_template_that_a_refusal_offers_reads_the_file() {
    let set = random_set(64, 200, 1, 1, 5);
    let log = |row| spell(&set, "", row);
    let challenges = log(|_, c, _| format!("'{c:064b}'")).trim_end().replace('\n', ",\n");
    let responses = log(|_, _, r| r.to_string()).replace('\n', "");
    for text in [
        log(|i, c, r| format!("12:{:02}:{:02}.000 -> {c:016x},{r}", i / 60, i % 60)),
        log(|_, c, r| format!("64'h{:08x}_{:08x} {r}", c >> 32, c as u32)),
        log(|_, c, r| format!("Challenge: {c:016x}\nResponse: {r}")),
        format!(
            "# Loading work.top\nrun 1ms\n{}# done\n",
            log(|_, c, r| format!("# Challenge: {c:064b}, Response: {r}"))
        ),
        format!("QUERIES = [{challenges}]\nANSWERS = {responses}\n"),
    ] {
        let problem = puf_io::read_from(Cursor::new(&text), &ReadOptions::default()).unwrap_err();
        let remedies = problem.remedies();
        let Some([(Setting::Template, Some(template))]) = remedies.first().map(|remedy| &remedy.give[..]) else {
            panic!("{}", with_remedies(&problem))
        };
        let read = parse_with(&text, |options| options.template = template.parse().ok());
        assert_eq!(read.map(|file| file.set).as_ref(), Ok(&set), "{template}");
    }
}

#[test]
fn a_template_never_passes_over_half_a_crp() {
    let read = |text: &str, recover| {
        parse_with(text, |o| (o.template, o.recover) = ("Ask {challenge}\\nGot {response}".parse().ok(), recover))
    };
    let lost = "boot\nAsk AB\nGot 1\nAsk CD\nAsk EF\nGot 0\n";
    assert_refused(read(lost, false), "line 4: its CRP is not whole");
    assert_eq!(read(lost, true).unwrap().set, parse("AB;1\nEF;0\n").unwrap().set);
    assert_refused(read("Ask AB\nGot 1\nGot 0\n", false), "line 3");
    assert_refused(read("Ask AB\nGot 1\nAsk CD\nGot 0\nAsk EF\nGot 7\n", false), "line 5");
    assert_refused(read("nothing\n", false), "no line matches");
}

#[test]
fn json_of_every_usual_shape_is_a_table() {
    let clean = parse("0110 1\n1100 0\n0001 1\n").unwrap().set;
    for text in [
        r#"[{"challenge": "0110", "response": 1}, {"response": 0, "challenge": "1100"}, {"challenge": "0001", "response": true}]"#,
        r#"{"board": "A", "challenges": [[0,1,1,0], [1,1,0,0], [0,0,0,1]], "responses": [1, 0, 1]}"#,
        r#"{"stages": 4, "crps": [{"c": "0110", "r": 1}, {"c": "1100", "r": 0}, {"c": "0001", "r": 1}]}"#,
        r#"{"challenge": {"0": "0110", "1": "1100", "2": "0001"}, "response": {"0": 1, "1": 0, "2": 1}}"#,
        r#"[[[0,1,1,0], 1], [[1,1,0,0], 0], [[0,0,0,1], 1]]"#,
    ] {
        let indented = serde_json::to_string_pretty(&text.parse::<serde_json::Value>().unwrap()).unwrap();
        for text in [text, &indented] {
            assert_eq!(parse(text).map(|file| file.set).as_ref(), Ok(&clean), "{text}");
        }
    }
    assert_refused(parse(r#"{"challenges": ["01", "11"], "responses": [1]}"#), "has 2 items");
    assert_refused(parse(r#"[{"challenge": "0110", "respo"#), "cut short");
}

#[test]
fn gzip_may_be_padded_with_zeros() {
    let padded = [gzip(b"AB;1\n"), gzip(b"CD;0\n"), vec![0; 1000]].concat();
    assert_eq!(parse(&padded).unwrap().set, parse("AB;1\nCD;0\n").unwrap().set);
    assert_refused(parse(&padded[..30]), "cut short");
}

#[test]
fn a_zip_file_with_other_compression_is_not_called_damaged() {
    let mut bytes = zip(&[("a.txt", b"")]);
    // The method is at offset 10 of an entry in the directory, and 12 is bzip2.
    let entry = bytes.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    bytes[entry + 10] = 12;
    assert_refused(parse(&bytes), "does not read (compression other than deflate)");
}

#[test]
fn scraps_of_text_never_panic() {
    let scraps = [
        "0",
        "1",
        "1",
        "AB",
        "01",
        "0.5",
        "-1",
        ",",
        ",",
        ",",
        "\t",
        " ",
        ";",
        "\"",
        "\n",
        "\n",
        "\n",
        "\r",
        "[",
        "]",
        "{",
        "}",
        ":",
        "=",
        "#",
        "C",
        "R",
        "response",
        "board",
        "0011AB_00FF",
        "c0",
        "é",
        "  ",
        "|",
    ];
    let settings: [fn(&mut ReadOptions); 9] = [
        |_| {},
        |o| o.recover = true,
        |o| o.template = "C{challenge}\\nR{response}".parse().ok(),
        |o| (o.template, o.recover) = ("{challenge},{response}".parse().ok(), true),
        |o| o.template = "{challenges};{responses}".parse().ok(),
        |o| o.flat = Some(puf_io::Flat::Dump),
        |o| (o.flat, o.grouped) = (Some(puf_io::Flat::Rows), true),
        |o| (o.label_columns, o.stages) = ("1".parse().ok(), Some(3)),
        |o| o.mean_of = Some(2),
    ];
    for key in 0..6_000 {
        let draw = |at: u64| seed::derive(key, &[at]) as usize;
        // A repeated line looks like a table, and so gets further.
        let line: String = (1..2 + draw(0) as u64 % 9).map(|at| scraps[draw(at) % scraps.len()]).collect();
        let other: String = (20..20 + draw(19) as u64 % 9).map(|at| scraps[draw(at) % scraps.len()]).collect();
        let text = [format!("{other}\n{line}\n{line}\n"), format!("{line}\n{line}\n{other}")][key as usize % 2].clone();
        let outcome = std::panic::catch_unwind(|| parse_with(&text, settings[draw(40) % settings.len()]).is_ok());
        assert!(outcome.is_ok(), "{text:?} with setting {}", draw(40) % settings.len());
    }
}
