//! Simulated devices have the bias, noise and likeness that their blueprint asks for.

use puf_core::{
    Bias, Blueprint, Challenges, CrpSet, DelayPuf, Design, Device, Drift, Interpose, Measurement, Noise, Preset, Puf,
    Responses,
    ndarray::{Array2, ArrayView1, array},
    seed,
};

const COUNT: usize = 200_000;

fn challenges(stages: usize) -> Challenges {
    Challenges::random(stages, COUNT, 77).unwrap()
}

fn blueprint(design: &str) -> Blueprint {
    Blueprint::new(design.parse().unwrap(), 64)
}

fn shares(responses: &Responses) -> Vec<f64> {
    responses.ones().unwrap().iter().map(|&ones| ones as f64 / responses.readings() as f64).collect()
}

fn agreement(device: &Device, read: &CrpSet) -> f64 {
    let differing = device.eval_bits(read.challenges()).unwrap() ^ &read.responses().bits().unwrap()[0];
    differing.count_zeros() as f64 / read.len() as f64
}

fn cosine(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()
}

#[test]
fn each_chain_meets_its_target_uniformity() {
    let targets = Preset::PATTERN2.chain_uniformity;
    for (stages, resemblance) in [(64, 0.0), (64, 0.8), (16, 0.5), (200, 0.3)] {
        let device = Blueprint { stages, resemblance, ..Preset::PATTERN2.blueprint() }.device(3).unwrap();
        let found = shares(&device.puf().chain_responses(&challenges(stages)).unwrap());
        assert!(found.iter().zip(targets).all(|(found, target)| (found - target).abs() < 0.006), "{found:?}");
    }
}

#[test]
fn a_uniformity_of_zero_or_one_makes_a_stuck_chain() {
    let device = Blueprint { bias: Bias::Uniformity(vec![0.0, 1.0]), ..blueprint("xor:2") }.device(1).unwrap();
    assert_eq!(shares(&device.puf().chain_responses(&challenges(64)).unwrap()), [0.0, 1.0, 1.0]);
}

#[test]
fn presets_have_the_final_uniformity_of_the_paper() {
    for preset in Preset::ALL {
        let noise_free = Blueprint { noise: Noise::None, ..preset.blueprint() };
        let share = |seed| shares(&noise_free.device(seed).unwrap().eval(&challenges(64)).unwrap())[0];
        let mean = (5000..5020).map(share).sum::<f64>() / 20.0;
        assert!((mean - preset.final_uniformity).abs() < 0.012, "{preset}: {mean}");
    }
}

#[test]
fn readings_meet_a_target_reliability_and_votes_beat_it() {
    for (design, target) in [("arbiter", 0.99), ("xor:4", 0.8), ("ipuf:2,3", 0.96)] {
        let device = Blueprint { noise: Noise::Reliability(target), ..blueprint(design) }.device(4).unwrap();
        let read = |repeats| device.measure(&challenges(64), Measurement { repeats, ..Measurement::once(5) }).unwrap();
        assert!((agreement(&device, &read(1)) - target).abs() < 0.004, "{design}");
        assert!(1.0 - agreement(&device, &read(11)) < 0.6 * (1.0 - target), "{design}");
    }
}

#[test]
fn noise_is_normal_and_independent_between_chains_and_readings() {
    // Both chains have a fixed delay, of 1 and -0.5 deviations. Φ(-1) = 0.158655 and Φ(0.5) = 0.691462.
    let device = Device::new(DelayPuf::xor(array![[0.0, 3.0], [0.0, -1.5]]).unwrap(), 3.0).unwrap();
    let how = Measurement { repeats: 4, chains: true, ..Measurement::once(6) };
    let read = device.measure(&challenges(1), how).unwrap();
    let (first, second) = (0.158_655, 0.691_462);
    for (found, expected) in shares(read.responses()).iter().zip([first, second, first + second - 2.0 * first * second])
    {
        assert!((found - expected).abs() < 0.002, "{found} against {expected}");
    }
    let all_ones = read.responses().counts().unwrap().ones[1].iter().filter(|&&ones| ones == 4).count();
    assert!((all_ones as f64 / COUNT as f64 - f64::powi(second, 4)).abs() < 0.004);
}

#[test]
fn a_list_measured_in_pieces_or_on_other_threads_reads_the_same() {
    let (device, all) = (Preset::RAND1.blueprint().device(7).unwrap(), challenges(64));
    let how = Measurement { repeats: 2, chains: true, ..Measurement::once(8) };
    let whole = device.measure(&all, how).unwrap();
    let piece = device.measure(&all.slice(12_345..20_000), Measurement { first_index: 12_345, ..how }).unwrap();
    assert_eq!(piece, whole.select(12_345..20_000).unwrap());

    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    assert_eq!(pool.install(|| device.measure(&challenges(64), how)).unwrap(), whole);
    assert_ne!(device.measure(&all, Measurement { seed: 9, ..how }).unwrap(), whole);
}

#[test]
fn resemblance_and_routing_are_the_correlations_of_weights() {
    let long = Blueprint { stages: 1024, resemblance: 0.3, routing: 0.9, ..blueprint("xor:2") };
    let devices = long.population(10, 2).unwrap();
    let (first, second) = (devices[0].puf().lower(), devices[1].puf().lower());
    assert!((cosine(first.row(0), first.row(1)) - 0.3).abs() < 0.09);
    assert!((cosine(first.row(0), second.row(0)) - 0.9).abs() < 0.02);
    assert!((first.var(0.0) - 1.0).abs() < 0.1);
}

#[test]
fn swapped_layers_and_other_bad_parts_are_refused() {
    let (upper, lower) = (Array2::ones((1, 65)), Array2::ones((5, 66)));
    assert!(DelayPuf::interpose(Interpose { upper: lower.clone(), lower: upper.clone(), position: 32 }).is_err());
    assert!(DelayPuf::interpose(Interpose { upper, lower, position: 65 }).is_err());
    assert!(DelayPuf::xor(array![[f64::NAN, 1.0]]).is_err());
    assert!(Blueprint::new(Design::ARBITER, 1025).device(0).is_err());
    assert!(Blueprint { bias: Bias::Uniformity(vec![0.4, 0.5]), ..blueprint("xor:3") }.device(0).is_err());
    let message = blueprint("arbiter").device(0).unwrap().eval(&challenges(32)).unwrap_err().to_string();
    assert!(message.contains("for 64 stages") && message.contains("32 bits"), "{message}");
}

/// A hash of a device's weights and of a noisy reading of it.
fn fingerprint(blueprint: &Blueprint) -> u64 {
    let device = blueprint.member(11, 2).unwrap();
    // Rounded, because the last bits of a normal variate may depend on the platform's logarithm.
    let mut words: Vec<u64> = device.puf().chains().concat().iter().map(|w| (w * 1e6).round() as i64 as u64).collect();
    if blueprint.drift == Drift::default() {
        let challenges = Challenges::random(blueprint.stages, 128, 3).unwrap();
        let read = device.measure(&challenges, Measurement { chains: true, ..Measurement::once(4) }).unwrap();
        words.extend(read.responses().bits().unwrap().iter().flat_map(|bits| bits.as_raw_slice().to_vec()));
    }
    seed::hash(1, &words)
}

#[test]
fn each_seed_keeps_its_devices_and_their_noise() {
    let noisy = |design| Blueprint { noise: Noise::Noisiness(0.3), ..blueprint(design) };
    let blueprints = [
        noisy("xor:3"),
        Blueprint { resemblance: 0.3, routing: 0.6, mirrored: vec![1], ..noisy("ipuf:2,3@20") },
        noisy("ff:2@10-30,20-64"),
        noisy("lightweight:4,2,3"),
        noisy("permutation:2"),
        noisy("random:2"),
        noisy("br:2"),
        Blueprint { drift: Drift { celsius: 80.0, supply: 0.9, ..Drift::default() }, ..noisy("ipuf:1,2") },
    ];
    let expected = [
        0xD20C78845E2DB8CF,
        0xA6BCD169463380B2,
        0x02D3FF7E7C385ED8,
        0x512B5392073DB367,
        0x472E746401FF5D78,
        0x1A991567F08A8D09,
        0x0A62F1394EA45745,
        0x7D71B1220DF8B4D5,
    ];
    assert_eq!(blueprints.each_ref().map(fingerprint), expected);
}

#[test]
fn each_temperature_and_supply_has_noise_of_its_own() {
    let read = |celsius, supply| {
        // The weights do not move, so the readings differ by their noise alone.
        let drift = Drift { celsius, supply, per_kelvin: 0.0, per_supply: 0.0 };
        let device = Blueprint { noise: Noise::Reliability(0.9), drift, ..blueprint("arbiter") }.device(5).unwrap();
        device.measure(&challenges(64), Measurement::once(6)).unwrap().responses().bits().unwrap()[0].clone()
    };
    let readings = [read(25.0, 1.0), read(26.0, 1.0), read(85.0, 1.0), read(25.0, 0.9), read(85.0, 0.9)];
    for (index, first) in readings.iter().enumerate() {
        for second in &readings[..index] {
            // Two independent readings of a chain that is 90% reliable agree 86% of the time.
            let agreement = (first.clone() ^ second).count_zeros() as f64 / COUNT as f64;
            assert!((agreement - 0.86).abs() < 0.01, "{agreement}");
        }
    }
    assert_eq!(read(0.0, 1.0), read(-0.0, 1.0));
}
