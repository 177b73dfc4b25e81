//! Arrays in memory.

use puf_core::{Challenges, Coding};
use puf_io::{MemoryArray, ReadOptions, Values, read_arrays, read_challenge_array};

use crate::assert_refused;

fn read(element: &str, shape: [usize; 2], bytes: &[u8], usual: Option<Values>) -> Read {
    let array = MemoryArray::new(element, shape.into(), false, bytes)?;
    read_challenge_array(&array, shape[1], &ReadOptions::default(), usual)
}

type Read = Result<(Challenges, Option<Values>), puf_io::Problem>;

#[test]
fn bytes_are_packed_as_wider_numbers_are() {
    for (stages, rows) in [(1, 70), (7, 9), (64, 3), (65, 129), (300, 16)] {
        let challenges = Challenges::random(stages, rows, 1).unwrap();
        for (coding, values) in [(Coding::ZeroOne, Values::ZeroOne), (Coding::PlusMinus, Values::PlusMinus)] {
            let numbers = challenges.to_array::<i8>(coding).unwrap();
            let narrow: Vec<u8> = numbers.iter().map(|&value| value as u8).collect();
            let wide: Vec<u8> = numbers.iter().flat_map(|&value| f32::from(value).to_le_bytes()).collect();
            for (element, bytes) in [("|i1", narrow), ("<f4", wide)] {
                assert_eq!(read(element, [rows, stages], &bytes, None).unwrap(), (challenges.clone(), Some(values)));
            }
        }
    }
}

#[test]
fn a_stray_value_is_refused_wherever_it_stands() {
    for at in [0, 63, 64, 199] {
        for (element, stray) in [("|i1", 2), ("|i1", 255), ("|u1", 255)] {
            let mut bytes = [0, 1].repeat(100);
            bytes[at] = stray;
            assert_refused(read(element, [20, 10], &bytes, None), "element (");
        }
    }
}

#[test]
fn nothing_but_ones_is_open_unless_the_type_or_the_caller_tells() {
    let values = |element, usual| read(element, [1, 8], &[1; 8], usual).unwrap().1;
    assert_eq!(values("|i1", None), None);
    assert_eq!(values("|i1", Some(Values::PlusMinus)), Some(Values::PlusMinus));
    assert_eq!(values("|u1", Some(Values::PlusMinus)), Some(Values::ZeroOne));
}

#[test]
fn a_third_axis_of_responses_is_repeats() {
    let challenges = MemoryArray::new("|u1", vec![2, 3], false, &[0, 1, 1, 1, 0, 0]).unwrap();
    let responses = MemoryArray::new("|u1", vec![2, 1, 3], false, &[1, 1, 0, 0, 0, 0]).unwrap();
    let read = read_arrays(Some(&challenges), &responses, &ReadOptions::default()).unwrap();
    assert_eq!([0, 1].map(|row| read.responses.tally(0, row)), [Some((2, 3)), Some((0, 3))]);
}
