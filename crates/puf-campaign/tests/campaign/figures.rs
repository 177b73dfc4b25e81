//! Each figure against its definition, written out naively.

use proptest::{prelude::*, test_runner::RngSeed};
use puf_campaign::{CONDITION, Capture, DEVICE, Source};
use puf_core::{Challenges, CrpSet, Responses, pack};

use super::*;

fn labelled(device: &str, condition: &str, capture: Capture) -> Source {
    let mut source = Source::new("", capture);
    source.metadata = [(DEVICE.into(), device.into()), (CONDITION.into(), condition.into())].into();
    source
}

/// The readings as rows of `width` bits. With challenges, every later reading has its rows in another order.
fn measure(all: &Readings, width: usize, has_challenges: bool, id_bits: usize) -> Metrics {
    let capture = |reading: &[bool], turn: usize| -> Capture {
        let column = |bit| pack(reading.iter().copied().skip(bit).step_by(width));
        let responses = Responses::from_columns((0..width).map(column).collect()).unwrap();
        let (rows, challenges) = (responses.len(), Challenges::random(64, responses.len(), 0).unwrap());
        match has_challenges {
            true => CrpSet::new(challenges, responses)
                .unwrap()
                .select((0..rows).map(|row| (row + turn) % rows))
                .unwrap()
                .into(),
            false => responses.into(),
        }
    };
    let mut captures = Vec::new();
    for (device, conditions) in all.iter().enumerate() {
        for (condition, readings) in conditions.iter().enumerate() {
            let (device, condition) = (format!("d{device}"), format!("{}C", 25 + 30 * condition));
            captures.extend(
                readings.iter().enumerate().map(|(turn, bits)| labelled(&device, &condition, capture(bits, turn / 2))),
            );
        }
    }
    Campaign::from_sources(captures, &Default::default())
        .unwrap()
        .measure(&Settings { id_bits: Some(id_bits), ..Settings::default() })
        .unwrap()
}

/// The bits in which each reading of a device under a condition is in error. Among an even number of readings, the
/// others are never tied.
fn errors(device: &[Vec<Vec<bool>>], condition: usize) -> Vec<Vec<bool>> {
    let wrong = |(index, reading): (usize, &Vec<bool>)| {
        let mut enrolled = device[0].clone();
        if condition == 0 {
            enrolled.remove(index);
        }
        reading.iter().zip(majority(&enrolled)).map(|(&own, other)| own != other).collect()
    };
    device[condition].iter().enumerate().map(wrong).collect()
}

fn share(bits: &[bool]) -> f64 {
    mean(bits.iter().map(|&bit| f64::from(bit)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_figure_equals_its_naive_form(
        (devices, conditions, half, rows) in (2..7usize, 1..4usize, 1..4usize, 40..150usize),
        width in prop::sample::select(vec![1, 3, 70]),
        has_challenges: bool,
        id_bits in 5..40usize,
        key: u64,
    ) {
        let rows = if width > 64 { rows / 16 } else { rows };
        let all = readings([devices, conditions, 2 * half, rows * width], 0.4, key);
        let found = measure(&all, width, has_challenges, id_bits);
        let majorities: Vec<_> = all.iter().map(|device| majority(&device[0])).collect();
        assert_near(found.uniqueness.unwrap(), uniqueness(&all));

        let mut wrong = Vec::new();
        for condition in 0..conditions {
            let under: Vec<_> = all.iter().flat_map(|device| errors(device, condition)).collect();
            assert_near(found.conditions[condition].reliability.unwrap(), 1.0 - mean(under.iter().map(|bits| share(bits))));
            wrong.extend(under);
        }
        let differing = |(a, b): (usize, usize)| majorities[a].iter().zip(&majorities[b]).map(|(a, b)| a != b).collect();
        let between: Vec<Vec<bool>> = pairs(devices).map(differing).collect();
        let ids = found.authentication.as_ref().unwrap();
        for (distances, bits, rates, is_rejection) in [
            (&found.hamming.intra, &wrong, &ids.by_threshold.measured_false_reject, true),
            (&found.hamming.inter, &between, &ids.by_threshold.measured_false_accept, false),
        ] {
            let (distances, shares) = (distances.as_ref().unwrap(), bits.iter().map(|bits| share(bits)).collect::<Vec<_>>());
            assert_near(distances.mean, mean(shares.clone()));
            assert_near(distances.deviation.powi(2), mean(shares.iter().map(|share| (share - distances.mean).powi(2))));
            assert_near(distances.most, shares.iter().copied().fold(0.0, f64::max));
            assert_near(distances.least, shares.iter().copied().fold(1.0, f64::min));
            prop_assert_eq!(distances.histogram.iter().sum::<u64>(), shares.len() as u64);
            for (threshold, &rate) in rates.iter().enumerate() {
                let is_over = |id: &[bool]| id.iter().filter(|&&bit| bit).count() > threshold;
                assert_near(rate, mean(bits.iter().flat_map(|bits| bits.chunks_exact(id_bits)).map(|id| f64::from(is_over(id) == is_rejection))));
            }
        }

        for (index, device) in all.iter().enumerate() {
            assert_near(found.uniformity[index], share(&device[0].concat()));
            assert_near(found.reliability[index].unwrap(), 1.0 - share(&errors(device, 0).concat()));
            let is_stable = |bit: usize| device.iter().flatten().all(|reading| reading[bit] == device[0][0][bit]);
            prop_assert_eq!(&found.devices[index].stable_bits.as_ref().unwrap().mask, &pack((0..rows * width).map(is_stable)));
        }

        let ones: Vec<_> = (0..rows * width).map(|bit| mean(majorities.iter().map(|bits| f64::from(bits[bit])))).collect();
        let surprise = |p: f64| if p > 0.0 { -p * p.log2() } else { 0.0 };
        assert_near(found.min_entropy.unwrap(), mean(ones.iter().map(|p| -p.max(1.0 - p).log2())));
        assert_near(found.entropy.as_ref().unwrap().shannon.estimate, mean(ones.iter().map(|&p| surprise(p) + surprise(1.0 - p))));
        for (lag, r) in (1..).zip(&found.neighbour_correlation) {
            let both: Vec<_> = majorities.iter().flat_map(|bits| bits.iter().zip(&bits[lag..])).collect();
            let of = |test: fn(bool, bool) -> bool| mean(both.iter().map(|&(&a, &b)| f64::from(test(a, b))));
            let (a, b) = (of(|a, _| a), of(|_, b| b));
            assert_near(r.estimate, (of(|a, b| a && b) - a * b) / (a * (1.0 - a) * b * (1.0 - b)).sqrt());
        }
    }
}

#[test]
fn modelled_error_rates_match_simulated_authentications() {
    let found = measure(&readings([10, 2, 11, 24 * 500], 0.5, 7), 1, false, 24);
    let ids = found.authentication.unwrap();
    // New devices are enrolled, and each ID is then tried once against its own device and once against another.
    let fresh = readings([2, 2, 12, 24 * 20_000], 0.5, 8);
    let enrolled = majority(&fresh[0][0][..11]);
    let counts = |reading: &[bool]| -> Vec<_> {
        reading.chunks(24).zip(enrolled.chunks(24)).map(|(a, b)| (24.0 * distance(a, b)).round() as usize).collect()
    };
    let (own, hot, others) = (counts(&fresh[0][0][11]), counts(&fresh[0][1][11]), counts(&fresh[1][0][0]));
    for threshold in 3..=10 {
        let rejected = mean(own.iter().chain(&hot).map(|&errors| f64::from(errors > threshold)));
        let accepted = mean(others.iter().map(|&errors| f64::from(errors <= threshold)));
        let rates = &ids.by_threshold;
        for (modelled, simulated) in
            [(rates.false_reject[threshold], rejected), (rates.false_accept[threshold], accepted)]
        {
            assert!(
                (modelled - simulated).abs() < 0.1 * modelled + 4.0 * (modelled / 20_000.0).sqrt(),
                "{threshold}: {modelled} and {simulated}"
            );
        }
    }
    let correctable = found.conditions[1].errors_to_correct.unwrap();
    assert!(hot.iter().all(|&errors| errors <= correctable) && hot.iter().any(|&errors| errors + 5 > correctable));
}

#[test]
fn readings_of_other_challenges_count_where_they_overlap() {
    let challenges = Challenges::random(64, 200, 0).unwrap();
    let part = |rows: std::ops::Range<usize>, flipped: usize| {
        let responses = pack(rows.clone().map(|row| (row % 3 == 0) != (row == flipped)));
        Capture::from(CrpSet::new(challenges.slice(rows), responses).unwrap())
    };
    let captures = [("25", part(0..100, 999)), ("25", part(100..150, 999)), ("85", part(50..200, 60))];
    let campaign = Campaign::from_sources(
        captures.map(|(condition, capture)| labelled("a", condition, capture)).into(),
        &Default::default(),
    );
    let found = campaign.unwrap().measure(&Settings::default()).unwrap();
    assert_eq!([found.conditions[0].reliability, found.conditions[1].reliability], [None, Some(0.99)]);
    assert_eq!((found.hamming.intra.unwrap().most, found.devices[0].stable_bits.as_ref().unwrap().count), (0.01, 149));
}
