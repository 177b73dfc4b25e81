//! Real-valued responses and the optical PUF.

use puf_core::{Challenges, Error, OpticalPuf, Puf, Responses, pack};
use tempfile::TempDir;

use crate::{assert_near, assert_refused, json, number, stored_crps, stored_json, text};

#[test]
fn an_optical_puf_and_its_correlation_equal_those_of_pypuf() {
    let (stored, set) = (stored_json("optical_70.weights.json"), stored_crps("optical_70"));
    let [own, other] = ["puf", "other"].map(|name| {
        serde_json::from_value::<OpticalPuf>(stored[name].clone()).unwrap().eval(set.challenges()).unwrap()
    });
    assert_eq!((set.len(), set.responses().width(), own.width()), (100, 5, 5));
    let values = |responses: &Responses| responses.reals().unwrap().concat();
    values(&own).into_iter().zip(values(set.responses())).for_each(|(ours, theirs)| assert_near(ours, theirs, 1e-4));
    for (pixel, r) in puf_metrics::correlation(&other, set.responses()).unwrap().iter().enumerate() {
        assert_near(r.estimate, number(&stored["correlation"][pixel]), 1e-6);
    }
}

#[test]
fn random_transmissions_have_uniform_amplitudes_and_phases() {
    let puf = OpticalPuf::random(1000, 100, 1).unwrap();
    let (mut amplitudes, mut phases) = ([0.0; 10], [0.0; 10]);
    for entry in puf.transmission().rows() {
        amplitudes[(10.0 * entry[0].hypot(entry[1])) as usize] += 1e-5;
        phases[(5.0 + 5.0 * entry[1].atan2(entry[0]) / std::f64::consts::PI) as usize] += 1e-5;
    }
    amplitudes.into_iter().chain(phases).for_each(|share| assert_near(share, 0.1, 0.004));
}

#[test]
fn real_values_never_pass_for_bits_nor_bits_for_real_values() {
    let (optical, challenges) = (OpticalPuf::random(8, 1, 1).unwrap(), Challenges::random(8, 2, 1).unwrap());
    let (reals, bits) = (optical.eval(&challenges).unwrap(), Responses::from(pack([true, false])));
    assert_eq!((optical.eval_bits(&challenges), reals.output_bit()), (Err(Error::NotBits), Err(Error::NotBits)));
    assert_eq!(bits.threshold(None), Err(Error::NotReal));
    for error in [
        puf_metrics::uniformity(&reals).err(),
        puf_metrics::baseline(&reals).err(),
        puf_metrics::accuracy(&bits, &reals).err(),
        puf_metrics::accuracy(&reals, &bits).err(),
        puf_metrics::similarity(&reals, &reals).err(),
        puf_metrics::uniqueness(&[&bits, &reals]).err(),
        puf_metrics::influence(&optical, &challenges, 0).err(),
        puf_metrics::correlation(&reals, &bits).err(),
    ] {
        assert_eq!(error, Some(Error::NotBits.into()));
    }
    assert!(Responses::from_reals(vec![vec![1.0, f64::NAN]]).is_err());
}

#[test]
fn an_optical_puf_is_simulated_modelled_predicted_and_scored() {
    let folder = TempDir::new().unwrap();
    let simulate = "simulate --design optical:3 --stages 24";
    text(&folder, &format!("{simulate} --crps 1000 --devices 2 -o board.npz --weights true.json"));
    text(&folder, &format!("{simulate} --crps 50 --challenge-seed 9 -o fresh.csv"));
    let inspection = json(&folder, "inspect board-0.npz");
    assert!(inspection["response_bits"] == 3 && number(&inspection["real"]["least"]) >= 0.0);
    assert_near(number(&inspection["real"]["mean"]), 24.0 / 3.0, 2.0);

    let report = json(&folder, "attack board-0.npz -o model.json");
    assert!(report["method"] == "least-squares" && report["verdict"] == "modelled" && report["accuracy"].is_null());
    let values = |model: &str| -> Vec<f64> {
        let lines = text(&folder, &format!("predict {model} fresh.csv"));
        lines.lines().flat_map(|line| line.split(',')).map(|value| value.parse().unwrap()).collect()
    };
    assert_eq!(values("model.json").len(), 150);
    values("model.json").into_iter().zip(values("true-0.json")).for_each(|(a, b)| assert_near(a, b, 1e-3));

    text(&folder, "attack board-0.npz --bit 2 -o last.json");
    for model in ["model.json", "last.json"] {
        let devices = &json(&folder, &format!("score {model} fresh.csv board-1.npz"))["devices"];
        assert!(number(&devices[0]["correlation"]["low"]) > 0.9999 && number(&devices[1]["correlation"]["high"]) < 0.5);
    }
    let few = text(&folder, "attack board-0.npz --degree 1");
    assert!(few.contains("No advantage over the baseline") && few.contains("higher degree"), "{few}");
}

#[test]
fn devices_with_real_values_are_compared_by_their_mean_correlation() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design optical:2 --stages 8 --crps 20 --devices 3 -o b.npz");
    let sets = [0, 1, 2].map(|device| {
        puf_io::read_crps(folder.path().join(format!("b-{device}.npz"))).unwrap().merge_repeats().unwrap()
    });
    let pairs =
        [(0, 1), (0, 2), (1, 2)].map(|(a, b)| puf_metrics::correlation(sets[a].responses(), sets[b].responses()));
    let mean = pairs.into_iter().flat_map(Result::unwrap).map(|r| r.estimate).sum::<f64>() / 6.0;
    assert_near(number(&json(&folder, "metrics b-0.npz b-1.npz b-2.npz")["correlation"]["estimate"]), mean, 1e-12);
    let against_itself = json(&folder, "metrics b-0.npz --reference b-0.npz");
    assert_near(number(&against_itself["devices"][0]["repeatability"]["estimate"]), 1.0, 1e-12);
}

#[test]
fn commands_that_need_the_other_kind_of_response_say_so() {
    let folder = TempDir::new().unwrap();
    text(&folder, "simulate --design optical:1 --crps 300 -o real.npz --weights real.json");
    text(&folder, "convert real.npz bits.crp --threshold");
    assert_eq!(json(&folder, "inspect bits.crp")["ones"], 150);
    for (args, cause) in [
        ("convert real.npz real.crp", "write .npz or .csv"),
        ("convert real.npz real.txt", "write .npz or .csv"),
        ("convert real.npz merged.npz --merge-repeats", "--majority"),
        ("attack real.npz --design arbiter --method lr", "this needs bits"),
        ("attack real.npz --method lmn", "this needs bits"),
        ("attack bits.crp --method least-squares", "is for real-valued responses"),
        ("attack bits.crp --degree 2", "lmn and least-squares"),
        ("metrics bits.crp real.npz", "this needs bits"),
        ("metrics real.npz bits.crp", "this needs real values"),
        ("score real.json bits.crp", "this needs bits"),
        ("sensitivity real.json", "this needs bits"),
        ("simulate --design optical:1 --noise 0.1 --crps 9 -o x.npz", "has no bias, noise"),
        ("simulate --design optical --crps 9 -o x.npz", "write optical:M"),
    ] {
        assert_refused(&folder, args, cause);
    }
}
