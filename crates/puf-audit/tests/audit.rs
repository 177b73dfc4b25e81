//! Audits of devices whose right answer is known.

use std::time::Duration;

use puf_attacks::{Budget, Control, Split};
use puf_audit::{Audit, Finding, Outcome, Reach, Settings, Source, audit};
use puf_core::{Bits, Blueprint, Challenges, CrpSet, Design, Measurement, Noise, Puf, Responses, pack, seed};

fn challenges(stages: usize, count: usize) -> Challenges {
    Challenges::random(stages, count, 1).unwrap()
}

fn arbiter(device: u64, challenges: &Challenges) -> CrpSet {
    Blueprint::new(Design::ARBITER, challenges.bits()).device(device).unwrap().crps(challenges).unwrap()
}

/// Responses that are 1 for this share of the challenges, with no pattern to learn.
fn coin(key: u64, ones: f64, challenges: &Challenges) -> Bits {
    pack(challenges.rows().map(|row| (seed::derive(key, row) as f64) < ones * u64::MAX as f64))
}

fn coins(ones: f64, count: usize) -> CrpSet {
    let challenges = challenges(32, count);
    CrpSet::new(challenges.clone(), coin(5, ones, &challenges)).unwrap()
}

fn sources(sets: impl IntoIterator<Item = CrpSet>) -> Vec<Source> {
    sets.into_iter().enumerate().map(|(at, set)| Source::new(format!("device {at}"), set)).collect()
}

/// Within a budget of samples, so that the result does not depend on the machine.
fn run(sources: Vec<Source>, curves: usize, samples: u64) -> Audit {
    let control = Control::default().with_budget(Budget::Samples(samples));
    audit(sources, &Settings { curves, ..Settings::default() }, &control).unwrap()
}

fn html(audit: &Audit) -> String {
    let html = audit.page().to_html().unwrap();
    assert!(!html.contains("secure") && !html.contains("NaN"));
    html
}

fn reaches(audit: &Audit) -> Vec<Reach> {
    audit.targets[0].attacked().unwrap().needed.iter().map(|needed| needed.reach).collect()
}

#[test]
fn the_crps_needed_are_sizes_that_were_tried() {
    let audit = run(sources([arbiter(1, &challenges(32, 20_000))]), 1, 2_000_000_000);
    let attacked = audit.targets[0].attacked().unwrap();
    assert_eq!((audit.verdict.finding, attacked.design), (Finding::Modelled, Some(Design::ARBITER)));
    let at = |crps| attacked.curve.iter().find(|point| point.crps == crps).unwrap().accuracy.estimate;
    for needed in &attacked.needed {
        let Reach::Reached { crps, missed_at: Some(fewer), .. } = needed.reach else { panic!("{needed:?}") };
        assert!(at(fewer) < needed.level && needed.level <= at(crps) && 3 * crps <= 4 * fewer);
        // A chain of n weights errs on about n / (2 N) of fresh challenges after N CRPs.
        assert!((0.4..3.0).contains(&(crps as f64 * (1.0 - needed.level) / 16.5)), "{needed:?}");
    }
    assert!(html(&audit).contains("Accuracy against the number of CRPs"));
}

#[test]
fn a_level_above_the_noise_is_out_of_reach_only_if_repeats_show_it() {
    let device =
        Blueprint { noise: Noise::Reliability(0.93), ..Blueprint::new(Design::ARBITER, 32) }.device(2).unwrap();
    let read = |repeats| {
        let crps = device.measure(&challenges(32, 20_000), Measurement { repeats, ..Measurement::once(3) }).unwrap();
        reaches(&run(sources([crps]), 0, 30_000_000))
    };
    assert!(matches!(read(7)[..], [Reach::Reached { missed_at: None, .. }, Reach::BeyondNoise, Reach::BeyondNoise]));
    assert!(matches!(read(1)[..], [Reach::Reached { .. }, Reach::NotReached { .. }, Reach::NotReached { .. }]));
}

#[test]
fn random_responses_are_neither_learnable_nor_secure() {
    let challenges = challenges(32, 2_000);
    let columns = Responses::from_columns((0..16).map(|key| coin(key, 0.5, &challenges)).collect()).unwrap();
    let audit = run(sources([CrpSet::new(challenges, columns).unwrap()]), 3, 20_000_000);
    assert_eq!(audit.verdict.finding, Finding::NoAdvantage);
    assert!(audit.targets.iter().all(|target| target.attacked().is_some_and(|attacked| attacked.design.is_none())));
    assert!(html(&audit).contains("does not show that the device resists modelling"));
}

#[test]
fn a_failure_for_lack_of_crps_says_so() {
    let audit = run(sources([arbiter(1, &challenges(1024, 400))]), 3, 1_000_000);
    assert!(audit.to_string().contains("too few CRPs to judge arbiter"), "{audit}");
}

#[test]
fn bias_is_not_taken_for_learning() {
    let audit = run(sources([coins(0.97, 10_000)]), 3, 5_000_000);
    assert_eq!(audit.verdict.finding, Finding::Biased);
    assert!(matches!(reaches(&audit)[..], [Reach::ByBias, Reach::ByBias, Reach::NotReached { .. }]));
    assert!(html(&audit).contains("one fixed guess is right 9"));
}

#[test]
fn what_cannot_be_attacked_still_gets_a_page() {
    let list = challenges(32, 500);
    let copy = CrpSet::new(list.clone(), pack(list.iter().map(|challenge| challenge[3]))).unwrap();
    let mut alone = sources([coins(0.5, 500)]);
    alone[0].challenges = None;
    for (sources, finding, words) in [
        (sources([coins(0.0, 500)]), Finding::Broken, "never changes"),
        (sources([copy]), Finding::Broken, "copy of one challenge bit"),
        (sources([coins(0.5, 150)]), Finding::NotAttacked, "at least 200 distinct challenges"),
        (sources([coins(0.5, 1)]), Finding::NotAttacked, "at least 200 distinct challenges"),
        (alone, Finding::NotAttacked, "challenges are unknown"),
    ] {
        let audit = run(sources, 3, 1_000_000);
        assert_eq!(audit.verdict.finding, finding);
        assert!(html(&audit).contains(words) && html(&audit).contains("Uniformity"), "{audit}");
    }
}

#[test]
fn a_hard_device_does_not_use_up_the_time_of_the_others() {
    let list = challenges(32, 3_000);
    let sets = [coins(0.5, 3_000)].into_iter().chain((0..30).map(|device| arbiter(device, &list)));
    let audit = run(sources(sets), 0, 150_000_000);
    assert_eq!(audit.targets.iter().filter(|target| target.learned().is_some()).count(), 30);
    assert!(html(&audit).contains("No advantage on 1 (device 0)"));
}

#[test]
fn with_no_time_left_a_device_is_reported_as_not_attacked() {
    let control = Control::default().with_budget(Budget::Time(Duration::ZERO));
    let audit = audit(sources([coins(0.5, 500), coins(0.5, 500)]), &Settings::default(), &control).unwrap();
    assert!(matches!(audit.targets[1].outcome, Outcome::OutOfTime));
    assert!(html(&audit).contains("Not attacked (device 1): the time ran out"));
}

#[test]
fn a_model_is_never_scored_on_a_sibling_challenge_that_it_learned_from() {
    // The small set tests on a fifth of its challenges and the large one on a tenth, so half of that fifth is seen.
    let all = challenges(32, 20_000);
    let (large, small) = (arbiter(1, &all), arbiter(1, &all.slice(0..4_000)));
    let (trained, tested) = (Split::new(large.clone(), 0).unwrap().train, Split::new(small.clone(), 0).unwrap().test);
    let trained: std::collections::HashSet<_> = trained.challenges().rows().collect();
    let unseen = tested.challenges().rows().filter(|row| !trained.contains(row)).count();
    assert!(unseen < tested.len() * 2 / 3);

    let audit = run(sources([large, small, arbiter(2, &all)]), 0, 100_000_000);
    let row: Vec<_> = audit.groups[0].cross_device.as_ref().unwrap().rows[0].iter().flatten().collect();
    assert_eq!(row[1].accuracy.count, unseen as u64);
    assert!(row[1].advantage && row[1].accuracy.estimate > 0.98 && row[2].accuracy.estimate < 0.7);
    assert!(html(&audit).contains("One device gives another away"));
}

#[test]
fn only_devices_of_one_shape_are_compared() {
    let (short, long) = (challenges(16, 1_000), challenges(40, 1_000));
    let audit = run(sources([arbiter(1, &short), arbiter(2, &long), arbiter(3, &short)]), 0, 50_000_000);
    assert_eq!((audit.groups.len(), &audit.groups[0].devices[..]), (1, &[0, 2][..]));
    assert!(audit.targets.iter().all(|target| target.learned().is_some()));
    assert!(html(&audit).contains("Not compared: device 1."));
}

#[test]
fn real_values_are_refused_by_name() {
    let crps = CrpSet::new(challenges(32, 2), Responses::from_reals(vec![vec![0.5, 1.5]]).unwrap()).unwrap();
    let message = audit(sources([crps]), &Settings::default(), &Control::default()).unwrap_err().to_string();
    assert!(message.starts_with("device 0: ") && message.contains("real values"));
}

#[test]
fn only_simulated_devices_are_labelled_so() {
    let mut boards = sources([coins(0.5, 100), coins(0.4, 100)]);
    assert!(!html(&run(boards.clone(), 0, 1)).to_lowercase().contains("simulated"));
    boards[1].metadata.insert("origin".into(), "emulated board".into());
    let page = html(&run(boards, 0, 1));
    assert!(page.contains("device 1 (simulated)") && !page.contains("device 0 (simulated)"));
}

#[test]
fn a_design_with_several_outputs_keeps_its_name_and_gets_its_curve() {
    let design: Design = "lightweight:3,2,1".parse().unwrap();
    let crps = Blueprint::new(design, 32).device(1).unwrap().crps(&challenges(32, 5_000)).unwrap();
    let settings = Settings { design: Some(design), curves: 1, ..Settings::default() };
    let audit =
        audit(sources([crps]), &settings, &Control::default().with_budget(Budget::Samples(300_000_000))).unwrap();
    let attacked: Vec<_> = audit.targets.iter().map(|target| target.learned().unwrap()).collect();
    assert!(attacked.len() == 2 && attacked.iter().all(|attacked| attacked.design == Some(design)));
    assert!(attacked.iter().any(|attacked| attacked.curve.len() > 2));
}
