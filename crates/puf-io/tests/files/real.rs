//! Real-valued responses.

use puf_core::{Challenges, CrpSet, Responses};
use puf_io::{Appender, Header, OtherHalf};

use crate::{assert_refused, data, options, parse, parse_with};

fn reals(set: &CrpSet) -> Vec<Vec<f64>> {
    set.responses().reals().expect("real values").iter().map(|column| column.to_vec()).collect()
}

#[test]
fn real_values_are_written_and_read_back_exactly() {
    let folder = tempfile::tempdir().unwrap();
    let awkward = vec![vec![0.1, -2.5e-13, 1e100, 3.0], vec![0.0, 1.0, 1.0, -1.0], vec![7.0; 4]];
    for columns in [awkward.clone(), vec![awkward[1].clone()], vec![vec![200.0, 13.0, 5.0, 255.0]], vec![vec![1.0]]] {
        for (bits, name) in [1, 33, 64].into_iter().flat_map(|bits| [(bits, "set.npz"), (bits, "set.csv")]) {
            let challenges = Challenges::random(bits, columns[0].len(), 1).unwrap();
            let set = CrpSet::new(challenges, Responses::from_reals(columns.clone()).unwrap()).unwrap();
            puf_io::write_crps(folder.path().join(name), &set).unwrap();
            assert_eq!(puf_io::read_crps(folder.path().join(name)).unwrap(), set, "{bits} bits in {name}");
        }
    }
}

#[test]
fn a_packed_file_takes_no_real_values() {
    let (folder, set) = (tempfile::tempdir().unwrap(), parse("A7;0.5\n1F;0.25\n").unwrap().set);
    assert_refused(puf_io::write_crps(folder.path().join("whole.crp"), &set), "write .npz or .csv");
    let mut appender = Appender::open(folder.path().join("growing.crp"), Header::of(&set)).unwrap();
    assert_refused(appender.append(&set), "write .npz or .csv");
}

#[test]
fn fractions_in_text_are_real_values_however_they_are_spelled() {
    for text in [
        "0,1,1,0.5\n1,0,0,-12.25\n1,1,0,3\n",
        "0;1;1;0,5\n1;0;0;-12,25\n1;1;0;3\n",
        "1 -1 -1 5.0e-01\n-1 1 1 -1.225e+01\n-1 -1 1 3.0e+00\n",
        "Board 4, run 1.2\ns0,s1,s2,delay\n0,1,1,0.5\n1,0,0,-12.25\n1,1,0,3\n",
        "time,challenge,response,volts\n0.1,011,0.5,1.19\n0.2,100,-12.25,1.21\n0.3,110,3,1.18\n",
        "011\t.5\n100\t\u{2212}12.25\n110\t3.\n",
    ] {
        let set = parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).set;
        assert_eq!((set.challenges().words(), reals(&set)), (&[6, 1, 3][..], vec![vec![0.5, -12.25, 3.0]]), "{text}");
    }
}

#[test]
fn whole_numbers_are_real_values_only_when_that_is_said() {
    let text = "C7A1;200\n1F0B;131\nA0FF;255\nBEEF;178\n9D2C;140\nE1E2;9\n77AB;251\nF00D;160\nCAFE;130\n";
    assert_eq!(parse(text).unwrap().set.responses().bits().unwrap().len(), 8);
    assert_eq!(reals(&parse_with(text, |options| options.real = true).unwrap().set)[0][..3], [200.0, 131.0, 255.0]);
    let table = parse_with("0,1,1,17,0\n1,0,0,250,1\n", |options| options.real = true).unwrap().set;
    assert_eq!(reals(&table), [[17.0, 250.0], [0.0, 1.0]]);
}

#[test]
fn doubtful_or_damaged_real_values_are_refused() {
    let bits = "0,1,1,0,1,0,0,1,0,1,1,0,1,0,0,1";
    assert_refused(parse(format!("{bits},1,23.5\n{bits},0,23.7\n")), "the bit in column 17 or the real value");
    assert_refused(parse("A7;1;23.5\n1F;0;23.7\n"), "not bits");
    assert_refused(parse("0,1,1\n1,0,0.5\n1,1,0\n0,0,1\n"), "line 2");
    assert_refused(
        parse("A7;0.5\n1F;nan\nB2;0.25\nC3;0.75\n"),
        "line 2: column 2 is `nan`, which is not a real number",
    );
    assert_refused(parse("A7;0.5\n1F;1,234\nB2;0.25\nC3;0.75\n"), "line 2");
    assert_refused(parse_with("A7;1,234\n1F;12,500\n", |options| options.real = true), "thousands");
}

#[test]
fn arrays_of_real_values_are_read_with_a_row_for_each_repeat() {
    let set = puf_io::read_crps(data("real/repeats.npz")).unwrap();
    assert_eq!(set.challenges().words(), [1, 1, 2, 2, 3, 3]);
    assert_eq!(reals(&set), [[0.5, 1.5, 4.5, 5.5, 8.5, 9.5], [2.5, 3.5, 6.5, 7.5, 10.5, 11.5]]);
    assert_eq!(reals(&set.merge_repeats().unwrap()), [[1.0, 5.0, 9.0], [3.0, 7.0, 11.0]]);

    assert_eq!(reals(&puf_io::read_crps(data("real/table.npy")).unwrap()), [[0.5, 4.5, 8.5]]);
    let apart = options(|options| {
        (options.other_half, options.real) = (Some(OtherHalf::Responses(data("real/counts.npy"))), true)
    });
    assert_eq!(reals(&puf_io::read(data("real/repeats.npz"), &apart).unwrap().set), [[-300.0, 0.0, 900.0]]);
    assert_refused(puf_io::read_crps(data("real/nan.npz")), "element (1) is NaN");
}

#[test]
fn a_stored_archive_of_whole_real_values_still_opens() {
    assert_eq!(reals(&puf_io::read_crps(data("real/version1.npz")).unwrap()), [[1.0, -1.0]]);
}

#[test]
fn responses_at_two_levels_are_bits_unless_they_are_said_to_be_real() {
    for (zero, one) in [("0.5", "-0.5"), ("0.1", "3.2")] {
        let line = |row: usize| format!("A{row:03X};{}\n", if row.is_multiple_of(3) { one } else { zero });
        let text: String = (0..90).map(line).collect();
        let expected = puf_core::pack((0..90).map(|row| row % 3 == 0));
        assert_eq!(parse(&text).unwrap().set.responses().bits().unwrap(), [expected]);
        assert!(parse_with(&text, |options| options.real = true).unwrap().set.responses().reals().is_some());
    }
}
