//! What the keys of a sweep file mean, and what is refused.

use std::fs;

use proptest::prelude::*;
use puf_study::{Options, Request, Size};

use crate::{number, outcomes, read, run};

fn runs(sweep: &str, size: Size) -> Result<Vec<String>, String> {
    let studies = Request::sweep("s.toml", sweep, Options { size, ..Options::default() }).studies();
    Ok(studies.map_err(|error| error.to_string())?[0].runs().map(String::from).collect())
}

#[test]
fn a_slip_is_refused_with_its_place_and_cause() {
    let cases = [
        ("desing = 'xor:2'", "s.toml: line 4: unknown key `desing`; the keys here are preset, design,"),
        ("[swep]", "unknown field `swep`"),
        ("[[plot]]\nx = 'crps'\ntitel = ''", "unknown field `titel`"),
        ("[[plot]]\nx = 'crp'", "line 4: a plot cannot take `crp`"),
        ("[[plot]]\nx = 'crps'\nname = '../up'", "cannot name this plot's files"),
        ("method = 'svm'", "line 4: `method`: `svm` is not a method"),
        ("method = 'split-lr'", "needs an Interpose PUF"),
        ("l2 = 1", "lr has no penalty, batch or iterations"),
        ("noise = 0.1\nreliability = 96", "set the same thing"),
        ("noise = nan", "`noise`: it must be from 0"),
        ("uniformity = 60\nuniformity_spread = 1", "write \"1%\" for one point"),
        ("uniformity = 140", "from 0 to 100"),
        ("chain_uniformity = [40, 50, 60]", "one for each chain: expected 2, found 3"),
        ("uniformity = [[40, 50]]", "write a value or a list of values"),
        ("stages = { quick = 8, papr = 64 }", "`papr` is not a size"),
        ("stages = { quick = 8, paper = 0 }", "from 1 to 1024"),
        ("stages = []", "no runs"),
        ("repetitions = 100_000\nstages = [8, 9]", "more than 100000 runs"),
    ];
    for (line, message) in cases {
        let refusal = runs(&format!("[sweep]\ndesign = 'xor:2'\ncrps = 1000\n{line}"), Size::Quick).unwrap_err();
        assert!(refusal.contains(message), "{line}: {refusal}");
    }
    let whole_files = [
        ("design = 'xor:2'", "belongs under a line `[sweep]`"),
        ("version = 2\nnew = 1", "its version is 2"),
        ("[sweep]\ndesign = 'xor:2'", "`crps` is missing"),
        ("kind = 'metrics'\n[sweep]\nmethod = 'lr'", "unknown key `method`"),
    ];
    for (sweep, message) in whole_files {
        assert!(runs(sweep, Size::Quick).unwrap_err().contains(message), "{sweep}");
    }
}

#[test]
fn devices_and_parts_override_the_sweep_and_sizes_fall_back() {
    let sweep = "[sweep]\npreset = 'rand1'\ncrps = { quick = 1000, paper = '1M' }\n\
                 [[device]]\n[[device]]\ndesign = { quick = [], medium = 'ipuf:2,2' }\n\
                 [[part]]\n[[part]]\ncrps = 2000";
    let listed = |size| runs(sweep, size).unwrap().join("; ").replace(", repetition 0", "");
    assert_eq!(listed(Size::Quick), "crps 1,000; crps 2,000");
    assert_eq!(
        listed(Size::Medium),
        "rand1, crps 1,000; rand1, crps 2,000; ipuf:2,2, crps 1,000; ipuf:2,2, crps 2,000"
    );
    assert!(listed(Size::Paper).starts_with("rand1, crps 1,000,000;"));
}

#[test]
fn a_file_saved_on_windows_is_the_same_sweep() {
    let (place, text) = (tempfile::tempdir().unwrap(), "\u{feff}[sweep]\r\ndesign = 'xor:2'\r\ncrps = [500, 600]\r\n");
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(place.path().join("s.toml"), bytes).unwrap();
        let studies = Request::new(place.path().join("s.toml"), Options::default()).unwrap().studies().unwrap();
        assert_eq!(studies[0].runs().len(), 2);
    }
}

#[test]
fn the_sweeps_in_the_manual_are_valid() {
    let manual = include_str!("../../../../docs/studies.md");
    let sweeps: Vec<_> = manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!sweeps.is_empty());
    sweeps.iter().for_each(|sweep| assert!(!runs(sweep, Size::Quick).unwrap().is_empty()));
}

#[test]
fn each_way_of_giving_the_bias_reaches_the_device() {
    let results = outcomes(
        "[sweep]\ndesign = 'ipuf:1,2'\nstages = 256\ncrps = 5000\nbudget = 1\n\
         [[part]]\nchain_uniformity = [30, '45%', 0.8]\n\
         [[part]]\nfinal_uniformity = 70\nupper_uniformity = 20\nuniformity_spread = 10\n\
         [[part]]\nbias = 16\nbias_spread = 1\n[[part]]\nuniformity = 40\n\
         [[plot]]\nstyle = 'table'",
    );
    let near = |run: usize, chain: usize, share: f64| {
        (results[run]["outcome"]["measured_chains"][chain].as_f64().unwrap() - share).abs() < 0.03
    };
    assert!(near(0, 0, 0.3) && near(0, 1, 0.45) && near(0, 2, 0.8));
    assert!(near(1, 0, 0.2) && (number(&results[1], "measured_uniformity") - 0.7).abs() < 0.04);
    assert!(near(2, 1, 0.16) && near(3, 2, 0.4));
}

#[test]
fn a_missing_bias_weight_costs_what_the_chains_lean() {
    let results = outcomes(
        "[sweep]\ndesign = 'xor:2'\nstages = 32\nchain_uniformity = [35, 70]\ncrps = '10k'\nbudget = '5M'\n\
         method = ['paper-lr-unbiased', 'paper-lr']\n[[plot]]\nstyle = 'table'",
    );
    // The chains' copies without a bias are wrong on 15 and 20% of the challenges.
    assert!((number(&results[0], "agreement") - (1.0 + 0.7 * 0.6) / 2.0).abs() < 0.03);
    assert!(number(&results[1], "agreement") > 0.97);
}

#[test]
fn the_published_settings_reach_the_learner() {
    let results = outcomes(
        "[sweep]\ndesign = 'ipuf:1,1'\nstages = 16\nuniformity = 52\ncrps = '5k'\nmethod = 'split-lr'\nrestarts = 0\n\
         [[part]]\n[[part]]\nl2 = 1e6\n[[part]]\niterations = 1\n\
         [[part]]\ndesign = 'arbiter'\nmethod = 'paper-lr'\niterations = 2\nbatch = [100, 5000]\n\
         [[part]]\ndesign = 'xor:5'\nmethod = 'paper-lr'\nuniformity = 50\nstages = 64\niterations = 20\nrestarts = 2\n\
         [[plot]]\nstyle = 'table'",
    );
    let [plain, penalised, brief, batched, whole, hopeless] = &results[..] else { panic!("{results:?}") };
    assert!(number(plain, "agreement") > 0.9 && number(penalised, "agreement") < 0.85);
    assert!(number(brief, "samples") < number(plain, "samples"));
    assert!(number(batched, "agreement") > number(whole, "agreement"));
    assert_eq!((number(plain, "starts"), number(hopeless, "starts")), (1.0, 3.0));
}

#[test]
fn the_crps_needed_are_the_fewest_that_solved_a_device() {
    let place = tempfile::tempdir().unwrap();
    let sweep = "[sweep]\ndesign = ['xor:2', 'xor:9']\ncrps = [200, 4000, 8000]\nbudget = '1M'\n\
                 [[plot]]\nstyle = 'table'\nby = 'design'\ny = 'crps_needed'\npaper = { 'xor:9' = '45M' }";
    run(place.path(), sweep, Options::default());
    assert!(read(place.path(), "results/plot-1.csv").ends_with("xor:2,3,4000,\nxor:9,3,never,45M\n"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn any_keys_and_values_give_runs_or_a_message(
        lines in prop::collection::vec(
            "(design|crps|stages|(chain_|final_|upper_)?uniformity|bias|boards|budget|restarts|method) = \
             (0|1|-1|64|1e300|inf|true|'xor:64'|'ipuf:1,1@99'|'1k'|\\[\\]|\\[\\[\\]\\]|\\[0, 100\\]|\\{\\})|\\[\\[part\\]\\]",
            0..4,
        )
    ) {
        let sweep = format!("[sweep]\ndesign = 'ipuf:1,1'\ncrps = 300\n[[part]]\n{}", lines.join("\n"));
        match runs(&sweep, Size::Quick) {
            Ok(runs) => prop_assert!(!runs.is_empty()),
            Err(message) => prop_assert!(message.contains("s.toml: ")),
        }
    }
}

#[test]
fn a_sweep_takes_the_wirings_conditions_and_methods_of_the_commands() {
    let place = tempfile::tempdir().unwrap();
    let orders = [Vec::from_iter(0..16), Vec::from_iter((0..16).map(|bit| bit * 5 % 16))];
    let wiring = place.path().join("wiring.json");
    fs::write(&wiring, serde_json::to_string(&puf_core::Wiring::permutations(&orders).unwrap()).unwrap()).unwrap();
    let start = place.path().join("start.json");
    let device = puf_core::Blueprint::new("xor:2".parse().unwrap(), 16).device(1).unwrap();
    let (kind, payload) = puf_attacks::Model::from(device.puf().clone()).to_payload().unwrap();
    let models = vec![puf_io::ModelEntry { bit: 0, kind, mapping: Default::default(), payload }];
    puf_io::write_model(&start, &puf_io::ModelFile { challenge_bits: 16, models }).unwrap();

    let results = outcomes(&format!(
        "[sweep]\ndesign = 'xor:2'\nstages = 16\ncrps = 5000\nbudget = '20M'\n\
         [[part]]\nwiring = {wiring:?}\n\
         [[part]]\nchain_bias = [-2, 2]\ntemperature = [25, 125]\ntemperature_drift = 0.01\n\
         [[part]]\ndesign = 'arbiter'\nmethod = 'lmn'\ndegree = 1\nvariables = 'parity'\n\
         [[part]]\ndesign = 'lightweight:3,2,2'\nbit = 1\n\
         [[part]]\nfrom = {start:?}"
    ));
    assert_eq!(results.len(), 6);
    assert!(results.iter().all(|result| number(result, "agreement") > 0.9), "{results:?}");
    let [cool, hot] = [1, 2].map(|run| results[run]["outcome"]["measured_chains"].clone());
    assert!(cool[0].as_f64() > Some(0.6) && cool[1].as_f64() < Some(0.4) && hot != cool, "{cool} {hot}");
}

#[test]
fn an_optical_design_is_swept_and_scored_by_correlation() {
    let place = tempfile::tempdir().unwrap();
    let sweep = "[sweep]\ndesign = 'optical:2'\nstages = 32\ncrps = [200, 1000]";
    assert_eq!(crate::run(place.path(), sweep, Default::default()).ran, 2);
    let [few, many] = &crate::results(place.path())[..] else { panic!("there are two runs") };
    assert!(crate::number(few, "correlation") < 0.9 && crate::number(many, "correlation") > 0.99);
    assert_eq!([&few["outcome"]["solved"], &many["outcome"]["solved"]], [false, true]);
    assert!(crate::read(place.path(), "results/correlation.svg").contains("Correlation"));
}

#[test]
fn a_time_limit_takes_the_place_of_the_budget() {
    let sweep = "[sweep]\ndesign = 'xor:8'\ncrps = 2000\nbudget = 1\n[[part]]\ntime_limit = 0\n[[part]]";
    let [timed, counted] = &crate::outcomes(sweep)[..] else { panic!("there are two runs") };
    assert!(timed["spec"]["budget"].is_null() && counted["spec"]["time_limit"].is_null());
    assert!(crate::number(timed, "samples") < crate::number(counted, "samples"), "{timed} {counted}");
}
