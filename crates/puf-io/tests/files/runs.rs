//! Lines that are all alike are read many at a time, with the same result as one by one.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

/// A challenge as cells, as a string of bits, or in hex.
fn spell(bits: &[u8], spelling: usize) -> String {
    let nibble = |bits: &[u8]| format!("{:x}", bits.iter().fold(0, |value, bit| 2 * value + bit));
    match spelling {
        0 => bits.iter().map(u8::to_string).collect::<Vec<_>>().join(";"),
        1 => bits.iter().map(u8::to_string).collect(),
        2 => "0x".to_string() + &bits.chunks(4).map(nibble).collect::<String>(),
        _ => bits.chunks(4).map(nibble).collect::<String>().to_uppercase(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_run_reads_and_refuses_what_single_lines_do(
        stages in prop::sample::select(vec![12, 32, 60, 64, 68, 128, 200]),
        spelling in 0..4usize,
        ending in prop::sample::select(vec!["\n", "\r\n"]),
        damage in prop::option::of((140..400usize, any::<prop::sample::Index>(), prop::sample::select(b"012/:@G`g;,-\x10\xb1".to_vec()))),
        key: u64,
    ) {
        let set = random_set(stages, 400, 1, 1, key);
        let line = |(row, challenge): (usize, &[u64])| {
            let bits: Vec<_> = (0..stages).map(|bit| (challenge[bit / 64] >> (bit % 64) & 1) as u8).collect();
            format!("{};{}", spell(&bits, spelling), u8::from(set.responses().bits().unwrap()[0][row])).into_bytes()
        };
        let mut lines: Vec<_> = set.challenges().rows().enumerate().map(line).collect();
        if let Some((row, place, byte)) = damage {
            *place.get_mut(&mut lines[row]) = byte;
        }
        let read = |ending: &str| {
            let text: Vec<u8> = lines.iter().flat_map(|line| [line, ending.as_bytes()].concat()).collect();
            parse_with(text, |options| options.stages = Some(stages)).map(|file| file.set)
        };
        // A space at the end of each line keeps them from forming a run.
        prop_assert_eq!(read(ending), read(" \n"));
        if damage.is_none() {
            prop_assert_eq!(read(ending), Ok(set.clone()));
        }
    }
}
