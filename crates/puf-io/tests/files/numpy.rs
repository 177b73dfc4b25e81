use puf_io::read_crps;

use super::*;

#[test]
fn pypuf_files_give_pypufs_counts() {
    let set = read_crps(data("xor4_64.crps.npz")).unwrap();
    assert_eq!((set.len(), set.challenges().bits(), set.responses().ones().unwrap()), (1000, 64, vec![518]));
    assert_eq!(read_crps(data("xor4_64_flat_int8.crps.npz")).unwrap(), set);
    let noisy = read_crps(data("xor4_64_noisy_r11.crps.npz")).unwrap();
    assert_eq!((noisy.responses().repeats(), noisy.responses().ones().unwrap()), (11, vec![5717]));
}

#[test]
fn every_type_and_order_gives_the_same_set() {
    let challenge = |row: usize| (0..67).map(move |stage| (row * row + 3 * row * stage + stage) % 7 % 2 == 1);
    let ones = |bit: u32| (0..70).map(|row| (0..3).map(|t| (row + 2 * bit + row * t) % 5 % 2).sum()).collect();
    let paths: Vec<_> = std::fs::read_dir(data("arrays")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(paths.len(), 18);
    for path in paths {
        let set = read_crps(&path).unwrap();
        assert_eq!(set.challenges(), &Challenges::from_rows(67, (0..70).map(challenge)).unwrap(), "{path:?}");
        assert_eq!(set.responses().counts(), Some(&Counts { trials: vec![3; 70], ones: vec![ones(0), ones(1)] }));
    }
}

#[test]
fn bad_arrays_are_refused_by_cause() {
    for (name, cause) in [
        ("lengths", "but there are 4 challenges"),
        ("delays", "element (2) is 0.25"),
        ("mixed", "element (3), both 0 and -1"),
        ("objects", "not plain numbers"),
    ] {
        assert_refused(read_crps(data(&format!("bad/{name}.npz"))), cause);
    }
    let whole = std::fs::read(data("xor4_64.crps.npz")).unwrap();
    assert_refused(parse(&whole[..5000]), "cut short");
}

#[test]
fn a_header_that_claims_more_than_there_is_is_refused() {
    let header = "{'descr': '|i1', 'fortran_order': False, 'shape': (1000000000, 64), }";
    let array = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &[1; 64]].concat();
    assert_refused(parse(zip(&[("challenges.npy", &array)])), "claims (1000000000, 64) of int8, but it holds 64 bytes");
}

#[test]
fn known_challenges_serve_only_a_file_that_has_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let first = random_set(64, 100, 1, 1, 1);
    let path = folder.path().join("first.npz");
    puf_io::write_crps(&path, &first).unwrap();
    let file = puf_io::read(&path, &ReadOptions::default()).unwrap();
    let known =
        options(|options| options.known_challenges = puf_io::KnownChallenges::of(&file.layout, first.challenges()));
    let with = |responses: Responses| CrpSet::new(first.challenges().clone(), responses).unwrap();
    let sets = [
        with(random_set(64, 100, 2, 3, 2).into_parts().1),
        with(pack([false; 100]).into()),
        random_set(64, 100, 1, 1, 3),
    ];
    for (index, set) in sets.iter().enumerate() {
        let path = folder.path().join(format!("{index}.npz"));
        puf_io::write_crps(&path, set).unwrap();
        let read = puf_io::read(&path, &known).unwrap().set;
        assert_eq!(&read, set);
        let is_shared = std::ptr::eq(read.challenges().words(), first.challenges().words());
        assert_eq!(is_shared, index == 0);
    }
}
