//! The `.puf` language, and the simulation of circuits.

mod oracle;

use proptest::{prelude::*, test_runner::RngSeed};
use puf_core::{
    Bias, Blueprint, Challenges, Circuit, CircuitBuilder, DelayPuf, Design, DesignSpec, Family, Measurement, Noise,
    Puf, Responses, Signal, seed,
};

use self::oracle::Oracle;
use super::{blueprint, disagreement, rows};

fn circuit(text: &str) -> Circuit {
    text.parse().unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// The responses of one seed's device to one seed's challenges.
fn responses(blueprint: &Blueprint) -> Responses {
    blueprint.device(1).unwrap().eval(&Challenges::random(blueprint.stages, 2000, 2).unwrap()).unwrap()
}

fn responses_of(body: &str) -> Responses {
    responses(&Blueprint::of(circuit(&format!("challenge 64\n{body}"))))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn circuits_answer_as_the_race_does(bits in prop_oneof![1..70usize, 125..131usize], seed: u64) {
        let oracle = Oracle::random(bits, &mut seed::rng(seed, &[]));
        let device = Blueprint::of(circuit(&oracle.text())).device(seed).unwrap();
        let (challenges, puf, weights) = (Challenges::random(bits, 270, seed).unwrap(), device.puf(), device.puf().chains());
        let (all, delays) = (puf.chain_responses(&challenges).unwrap(), puf.delays(&challenges).unwrap());
        let (answers, responses) = all.bits().unwrap().split_at(weights.len());
        for (row, challenge) in rows(&challenges).iter().enumerate().step_by(19) {
            for (chain, answers) in answers.iter().enumerate() {
                let delay = oracle.delay(chain, None, &weights, challenge);
                prop_assert!((f64::from(delays[[chain, row]]) - delay).abs() < 1e-3);
                prop_assert_eq!(answers[row], delay < 0.0);
            }
            for (response, bit) in responses.iter().zip(&oracle.responses) {
                prop_assert_eq!(response[row], oracle.value(bit, &weights, challenge));
            }
        }
        let each: Vec<_> = puf.each_output().iter().map(|puf| puf.eval_bits(&challenges).unwrap()).collect();
        prop_assert_eq!(&each[..], responses);
        let repeated = device.measure(&challenges, Measurement { repeats: 2, ..Measurement::once(0) }).unwrap();
        prop_assert_eq!(repeated.responses().bits().unwrap(), responses);
        prop_assert_eq!(&serde_json::from_str::<DelayPuf>(&serde_json::to_string(puf).unwrap()).unwrap(), puf);
    }
}

#[test]
fn each_named_design_gives_the_devices_of_its_circuit() {
    let examples = Family::ALL.iter().map(|family| family.example).filter(|name| !name.starts_with("random"));
    for name in examples.chain(["lightweight:4,2,3,1", "ipuf:2,2@0", "ipuf:1,1@64", "oax:0,3,0"]) {
        let named = blueprint(name, 64);
        assert_eq!(named.design.to_string(), name);
        let text = named.design.circuit(64).unwrap().to_string();
        assert_eq!(responses(&Blueprint::of(circuit(&text))), responses(&named), "{text}");
        let puf = named.device(1).unwrap().puf().clone();
        assert_eq!(serde_json::from_str::<DelayPuf>(&serde_json::to_string(&puf).unwrap()).unwrap(), puf);
    }
}

#[test]
fn only_a_true_xor_or_interpose_puf_is_taken_for_one() {
    let plain = |body: &str| circuit(&format!("challenge 8 {body}")).plain_design().map(|design| design.to_string());
    assert_eq!(plain("a = arbiter(c) response arbiter([c[..3], c[3..]]) ^ ~~a").unwrap(), "xor:2");
    assert_eq!(plain("response xor(arbiter([c[..2], xor(arbiter(c, 2)), c[2..]], 3))").unwrap(), "ipuf:2,3@2");
    for other in [
        "response ~arbiter(c)",
        "response ring(c)",
        "response arbiter(c, 2)",
        "spare = arbiter(c) response arbiter(c)",
        "u = arbiter(c) response arbiter([u, c, u])",
        "u = arbiter(c) response arbiter([c[..4], ~u, c[4..]])",
        "u = arbiter(c) response arbiter([c[..4], u ^ c[4], 0, c[5..]])",
        "u = arbiter(c) response arbiter([c[..4], u, c[4..]]) ^ u",
    ] {
        assert_eq!(plain(other), None, "{other}");
    }
}

#[test]
fn operators_work_bit_by_bit_with_the_precedence_of_verilog() {
    let with_chains = |response: &str| responses_of(&format!("x = arbiter(c, 6) response {response}"));
    for (short, long) in [
        ("x[0] | x[1] ^ ~x[2] & x[3]", "x[0] | (x[1] ^ ((~x[2]) & x[3]))"),
        ("x[0] ^ x[1] ? x[2] : x[3] ? x[4] : x[5]", "(x[0] ^ x[1]) ? x[2] : (x[3] ? x[4] : x[5])"),
        ("x[0..2] & x[2]", "[x[0] & x[2], x[1] & x[2]]"),
        ("x[0] ? x[1..3] : x[3]", "[x[0] ? x[1] : x[3], x[0] ? x[2] : x[3]]"),
        ("(x@9)[1]", "x[1]@9"),
    ] {
        assert_eq!(with_chains(short), with_chains(long), "{short}");
    }
}

#[test]
fn two_chains_may_feed_each_other() {
    let text = "challenge 4  a = arbiter([c, b@2])  b = arbiter([c, a@3])  response [a, b]";
    let weights = [vec![1.0, 0.0, 0.0, 0.0, 0.0, 0.0], vec![0.0, 1.0, 0.0, 0.0, 0.0, 0.0]];
    let challenges = Challenges::from_words(4, (0..16).collect::<Vec<u64>>()).unwrap();
    let found = DelayPuf::of(circuit(text), &weights).unwrap().eval(&challenges).unwrap();
    for (row, c) in rows(&challenges).iter().enumerate() {
        // `b@2` is `c[1]`, and `a@3` is the XOR of the first three bits.
        assert_eq!((found.bits().unwrap()[0][row], found.bits().unwrap()[1][row]), (c[0] ^ c[2] ^ c[3], c[0] ^ c[3]));
    }
}

#[test]
fn the_builder_makes_what_the_text_does() {
    let mut builder = CircuitBuilder::new(64);
    let c = builder.challenge();
    let first = builder.looped_arbiters(3, |own| Signal::join([c.slice(0..30), own.after(9), c.slice(30..64)]));
    let second = builder.rings(&(c.clone() ^ first.majority()), 2);
    let response = !(first.bit(0).select(&second) | first.bit(1)) & first.bit(2).choose(&second.or(), &first.and());
    let text = "first = arbiter([c[0..30], first@9, c[30..64]], 3)  second = ring(c ^ majority(first), 2)
                response ~(select(first[0], second) | first[1]) & (first[2] ? or(second) : and(first))";
    assert_eq!(builder.response(&response).unwrap(), circuit(&format!("challenge 64 {text}")));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "challenge 64\nx = arbiter(c, 2)  # two chains\nresponse x[0] & x[1]\n";
    let untidy = "version 1;\tchallenge = 64 // größe\nx=arbiter( c ,2, );response\u{a0}x[0]\n  & x[ 1 ] # end";
    for text in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), clean.replace('\n', "\r"), untidy.into()] {
        assert_eq!(circuit(&text), circuit(clean));
    }
}

#[test]
fn a_mistake_is_shown_with_its_line_and_column() {
    for (body, message) in [
        ("response arbiter(d)", "line 2, column 18: `d` is not defined"),
        ("x = arbiter(c[0..65])\r\nresponse x", "line 2, column 14: this vector has 64 bits"),
        ("x = arbiter(c\nresponse x", "line 3, column 1: expected `,` or `)`, found `response`"),
        ("x = arbiter(c)\n\n", "line 2, column 15: expected an operator, `name = ..` or `response ..`, found the end"),
        ("x = arbiter([c[0..9], x@10, c[9..]]) response x", "line 2, column 24: this arbiter's answer reaches"),
        ("x = arbiter([c, x]) response x", "column 17: `x` has no answer yet"),
        ("x = arbiter(c) response x@65", "1 to 64 stages"),
        ("x = ring(c) response x@5", "`@` must follow"),
        ("x = arbiter(c) x = x response x", "defined already"),
        ("response arbiter(c, 2) ^ c", "vectors of 2 and 64 bits"),
        ("response majority(arbiter(c, 4))", "can tie"),
        ("response select(c[0..2], arbiter(c, 3))", "2^2 inputs, not 3"),
        ("response arbiter(c[0:32])", "column 21: expected the `]`"),
        ("response c[0]", "a chain from"),
    ] {
        let error = format!("challenge 64\n{body}").parse::<Circuit>().unwrap_err().to_string();
        assert!(error.contains(message), "{body}: {error}");
    }
}

#[test]
fn text_beyond_the_limits_is_refused() {
    let steps = |step: &dyn Fn(usize) -> String| (0..5000).map(step).collect::<String>();
    for (body, message) in [
        (format!("response {}c", "(".repeat(100_000)), "nest"),
        (format!("response {}c", "~".repeat(100_000)), "nest"),
        (format!("response c{}", "[0]".repeat(100_000)), "nest"),
        ("response xor(arbiter(c, 4000000000))".into(), "256 chains"),
        (format!("v0 = c {} response v0", steps(&|i| format!("v{} = [v{i}, v{i}] ", i + 1))), "4096 bits"),
        (
            format!("v0 = c {} response v0", steps(&|i| format!("v{} = v{i} & [c[1..], c[0]] ", i + 1))),
            "too many gates",
        ),
        (format!("v0 = arbiter(c) {} response v5000", steps(&|i| format!("v{} = v{i} & c[0] ", i + 1))), "passes more"),
        (" ".repeat(3 << 20), "bytes"),
    ] {
        let error = format!("challenge 64 {body}").parse::<Circuit>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn circuits_meet_their_targets_for_bias_and_reliability() {
    let challenges = Challenges::random(64, 100_000, 2).unwrap();
    for name in ["domino:2", "lppuf:2", "mpuf:2"] {
        let (bias, noise) = (Bias::Uniformity(vec![0.3]), Noise::Reliability(0.95));
        let device = Blueprint { bias, noise, ..blueprint(name, 64) }.device(1).unwrap();
        let ones = device.puf().chain_responses(&challenges).unwrap().ones().unwrap();
        assert!(ones[..ones.len() - 1].iter().all(|ones| (29_200..30_800).contains(ones)), "{name}: {ones:?}");
        let read = device.measure(&challenges, Measurement::once(3)).unwrap();
        assert!((disagreement(read.responses(), &device.eval(&challenges).unwrap()) - 0.05).abs() < 0.004, "{name}");
    }
}

#[test]
fn a_design_is_stored_as_its_name_its_text_or_its_wiring() {
    let stored = [
        (r#""mpuf:3""#, "mpuf:3"),
        (r#""challenge 8 response and(arbiter(c, 3))""#, "custom:3"),
        (r#"{"version":1,"challenge_bits":8,"loops":[[[1,2]]]}"#, "custom:1"),
        (r#"{"version":2,"challenge_bits":8,"circuit":"challenge 8 response or(ring(c, 2))"}"#, "custom:2"),
    ];
    for (text, name) in stored {
        let spec: DesignSpec = serde_json::from_str(text).unwrap();
        assert_eq!((serde_json::to_string(&spec).unwrap(), spec.to_string()), (text.into(), name.into()));
        assert_eq!(spec.circuit(Some(8)).unwrap().chains(), name.parse::<Design>().unwrap().chains());
        assert_eq!(spec.resolve(16).is_ok(), name == "mpuf:3");
    }
}

#[test]
fn an_arbiter_has_a_margin_only_where_its_answer_matters() {
    let device =
        Blueprint::of(circuit("challenge 16  x = arbiter(c, 3)  response x[0] ? x[1] : x[2]")).device(1).unwrap();
    let challenges = Challenges::random(16, 300, 2).unwrap();
    let (margins, delays) = (device.margins(&challenges).unwrap().unwrap(), device.puf().delays(&challenges).unwrap());
    for (margins, delays) in margins.delays.columns().into_iter().zip(delays.columns()) {
        let [select, if_one, if_zero] = [0, 1, 2].map(|chain| delays[chain] < 0.0);
        for (chain, matters) in [if_one != if_zero, select, !select].into_iter().enumerate() {
            assert!(if matters {
                (margins[chain] - delays[chain]).abs() < 0.05
            } else {
                margins[chain] == f32::INFINITY
            });
        }
    }
}

#[test]
fn arbiters_that_few_challenges_need_give_the_same_responses() {
    let bodies = [
        "response select(arbiter(c, 5), arbiter(c, 32))",
        "x = arbiter(c, 32)  response [select(arbiter(c, 5), x), x[7]]",
        "s = arbiter(c, 5)  response and([s, arbiter([c[..9], s[0] ^ arbiter(c), c[9..]]) ^ ring(c)])",
        "x = arbiter([c[..20], x@10, c[20..]])  response or([arbiter(c, 6), x@30, x])",
    ];
    let circuits = bodies.map(|body| Blueprint::of(circuit(&format!("challenge 64 {body}"))));
    for blueprint in circuits.into_iter().chain([blueprint("rmpuf:5", 70)]) {
        let (device, challenges) =
            (blueprint.device(1).unwrap(), Challenges::random(blueprint.stages, 5000, 2).unwrap());
        let with_chains = device.puf().chain_responses(&challenges).unwrap();
        let expected = &with_chains.bits().unwrap()[blueprint.design.chains()..];
        assert_eq!(device.eval(&challenges).unwrap().bits().unwrap(), expected);
    }
}
