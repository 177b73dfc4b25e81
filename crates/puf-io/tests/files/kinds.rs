//! The files that `data/make_kinds.py` writes, and archives of them.

use std::fs;

use puf_io::OtherHalf;

use super::*;

fn expected() -> CrpSet {
    let challenge = |row: u32| (0..16).rev().map(move |bit| ((row + 1) * 40503) >> bit & 1 == 1);
    CrpSet::new(Challenges::from_rows(16, (0..20).map(challenge)).unwrap(), pack((0..20).map(|row| row % 3 == 0)))
        .unwrap()
}

fn whole_sets() -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    [
        (true, "table.npy numbers.npy lines.gz pair.zip nested.zip"),
        (true, "unnamed.npz xy.npz transposed.npz rank3.npz integers.npz bytes.npz strings.npz"),
        (cfg!(feature = "mat"), "plain.mat struct.mat mixed.mat chars.mat"),
        (cfg!(feature = "mat73"), "workspace.mat73"),
        (cfg!(feature = "xlsx"), "book.xlsx"),
    ]
    .into_iter()
    .filter(|(is_built, _)| *is_built)
    .flat_map(|(_, names)| names.split(' '))
    .map(|name| (name, fs::read(data("kinds").join(name)).unwrap()))
}

#[test]
fn every_kind_gives_the_same_set_bare_or_in_an_archive() {
    for (name, bytes) in whole_sets() {
        for bytes in [gzip(&bytes), zip(&[(name, &bytes)]), bytes] {
            assert_eq!(parse(bytes).map(|file| file.set), Ok(expected()), "{name}");
        }
    }
}

#[test]
fn a_cut_file_never_gives_another_set() {
    for (name, bytes) in whole_sets() {
        for length in (8..bytes.len()).step_by(1 + bytes.len() / 150) {
            assert!(parse(&bytes[..length]).map_or(true, |file| file.set == expected()), "{name} cut to {length}");
        }
    }
}

#[test]
fn a_changed_byte_never_gets_past_a_checksum() {
    let has_checksum = |name: &str| !name.ends_with(".npy") && !name.contains(".mat") || name == "struct.mat";
    for (name, bytes) in whole_sets() {
        for at in (8..bytes.len()).step_by(1 + bytes.len() / 150) {
            let mut bytes = bytes.clone();
            bytes[at] ^= 0x41;
            assert!(parse(bytes).map_or(true, |file| file.set == expected() || !has_checksum(name)), "{name} at {at}");
        }
    }
}

#[test]
fn two_files_make_one_set_from_either_side() {
    let [challenges, responses] = ["challenges.npy", "responses.npy"].map(|name| data("kinds").join(name));
    let read =
        |path, half| puf_io::read(path, &options(|options| options.other_half = Some(half))).map(|file| file.set);
    assert_eq!(read(&challenges, OtherHalf::Responses(responses.clone())).unwrap(), expected());
    assert_eq!(read(&responses, OtherHalf::Challenges(challenges.clone())).unwrap(), expected());
    assert_refused(advised(puf_io::read_crps(&challenges)), "ResponsesFile");
    assert_refused(
        parse(zip(&[("challenges", b"AB\nCD\n"), ("responses", b"1\n0\n1\n")])),
        "2 challenges but 3 responses",
    );
    let alone = puf_io::read_responses(&responses, &ReadOptions::default()).unwrap();
    assert_eq!((alone.challenges, &alone.responses), (None, expected().responses()));
}

#[test]
fn several_sets_in_one_file_need_a_choice() {
    let split = fs::read(data("kinds/split.npz")).unwrap();
    assert_refused(parse(&split), "ChallengeArray");
    assert_eq!(parse_with(&split, |options| options.challenge_array = Some("X_train".into())).unwrap().set, expected());
    let boards = zip(&[("a.txt", b"AB;1\n"), ("b.txt", b"AB;0\nCD;1\n")]);
    assert_refused(parse(&boards), "Part");
    assert_eq!(parse_with(&boards, |options| options.part = Some("b.txt".into())).unwrap().set.len(), 2);
}

#[test]
fn archives_past_the_limits_are_refused() {
    assert_refused(parse((0..5).fold(b"AB;1\n".to_vec(), |bytes, _| gzip(&bytes))), "nested more than 4 deep");
    let comments = gzip(format!("{}\n", "#".repeat(1 << 20)).as_bytes());
    assert_refused(parse(comments.repeat(70)), "unpacks to more than 64 MiB");
}
