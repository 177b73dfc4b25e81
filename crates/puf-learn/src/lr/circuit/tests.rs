//! The likelihood of random circuits, against a sum over every answer of every arbiter and against finite differences.

use std::sync::Arc;

use proptest::{prelude::*, test_runner::RngSeed};
use puf_core::{
    Blueprint, Challenges, Circuit, Mapping, Puf,
    circuit::{Netlist, Node, Wire},
    kernel::Precision,
    seed::{self, Rng},
};
use rand::{Rng as _, seq::IndexedRandom};

use super::{Chains, Engine, Likelihood, chains_of, likelihood::THOROUGH};
use crate::{FULL_WEIGHT, Samples, lr::weights::set_gain};

const BITS: usize = 12;

/// Up to four chains and as many loops, in which any signal may drive a stage or reach a gate by several paths.
fn random_circuit(rng: &mut Rng) -> Circuit {
    let mut signals = vec!["c[3]".to_owned(), "(c[0] & c[7])".to_owned()];
    let mut text = format!("challenge {BITS}\n");
    let gate = |signals: &[String], rng: &mut Rng| {
        let [a, b, c] = [(); 3].map(|()| signals[signals.len().saturating_sub(4)..].choose(rng).unwrap().clone());
        let forms = [format!("~{a}"), format!("({a} ^ {b})"), format!("({a} & ~{b})"), format!("({a} ? {b} : {c})")];
        forms.choose(rng).unwrap().clone()
    };
    for chain in 0..rng.random_range(1..=4) {
        let (first, second) = (rng.random_range(1..6), rng.random_range(6..=BITS));
        let early = gate(&signals, rng);
        signals.extend(rng.random_bool(0.6).then(|| format!("x{chain}@{}", rng.random_range(1..=second))));
        let late = gate(&signals, rng);
        let inputs = match rng.random_range(0..4) {
            0 => "c".to_owned(),
            1 => format!("[c[..{first}] ^ {early}, c[{first}..{second}], {late}]"),
            _ => format!("[c[..{first}], {early}, c[{first}..{second}], {late}, c[{second}..]]"),
        };
        text += &format!("x{chain} = arbiter({inputs})\n");
        signals.push(format!("x{chain}"));
    }
    let last = signals.last().unwrap();
    format!("{text}response {} ^ ({last} | {})", gate(&signals, rng), gate(&signals, rng)).parse().unwrap()
}

fn random_chains(circuit: &Circuit, gain: f32, seed: u64) -> Chains {
    let device = Blueprint::wired(circuit.clone().into()).device(seed).unwrap();
    let mut chains = chains_of(device.puf(), 0.0);
    chains.iter_mut().for_each(|chain| set_gain(chain, gain));
    chains
}

/// The expected response, with the nodes from `order[place]` on yet to be decided.
fn by_every_answer(netlist: &Netlist, chains: &Chains, challenge: u64, place: usize, values: &mut [bool]) -> f32 {
    let of = |wire: Wire| values[wire.node] != wire.inverted;
    let Some(&node) = netlist.order.get(place) else { return if of(netlist.responses[0]) { -1.0 } else { 1.0 } };
    let chance_of_one = match &netlist.nodes[node] {
        Node::Zero => 0.0,
        Node::Challenge(bit) => (challenge >> bit & 1) as f32,
        Node::Xor(terms) => (terms.iter().filter(|&&term| values[term]).count() % 2) as f32,
        Node::Mux { select, inputs } => f32::from(of(inputs[usize::from(values[*select])])),
        &Node::Arbiter { chain, after } => {
            let (inputs, weights) = (&netlist.feed_of(chain).inputs, &chains[chain]);
            let stages = inputs[..after.unwrap_or(inputs.len())].iter().zip(weights);
            let delay = stages.fold(0.0, |delay, (&input, weight)| {
                (delay + weight) * if input_value(netlist, input, challenge, values) { -1.0 } else { 1.0 }
            });
            let scaled = after
                .map_or(delay + weights[inputs.len()], |after| delay * (inputs.len() as f32 / after as f32).sqrt());
            let x = scaled.clamp(-1.0, 1.0);
            0.5 - 0.5 * x * (1.5 - 0.5 * x * x)
        }
    };
    let branches =
        [(false, 1.0 - chance_of_one), (true, chance_of_one)].into_iter().filter(|&(_, chance)| chance > 0.0);
    branches.fold(0.0, |sum, (value, chance)| {
        values[node] = value;
        sum + chance * by_every_answer(netlist, chains, challenge, place + 1, values)
    })
}

/// The input of a stage, from the challenge and the answers of arbiters alone.
fn input_value(netlist: &Netlist, wire: Wire, challenge: u64, answers: &[bool]) -> bool {
    let of = |node: usize| input_value(netlist, Wire { node, inverted: false }, challenge, answers);
    wire.inverted
        != match &netlist.nodes[wire.node] {
            Node::Zero => false,
            Node::Challenge(bit) => challenge >> bit & 1 == 1,
            Node::Xor(terms) => terms.iter().fold(false, |sum, &term| sum != of(term)),
            Node::Mux { select, inputs } => input_value(netlist, inputs[usize::from(of(*select))], challenge, answers),
            Node::Arbiter { .. } => answers[wire.node],
        }
}

fn engine(circuit: &Circuit, nested_bits: usize) -> Engine {
    Engine::new(Arc::new(Likelihood::nesting(circuit, &[nested_bits], THOROUGH).unwrap()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_expectation_is_the_sum_over_every_answer_of_every_arbiter(seed: u64) {
        let circuit = random_circuit(&mut seed::rng(seed, &[]));
        let (chains, challenges) = (random_chains(&circuit, 0.8, seed), Challenges::random(BITS, 70, seed).unwrap());
        let mut engine = engine(&circuit, usize::MAX);
        engine.set_weights(&chains, Precision::Full);
        let found = engine.expect(challenges.words(), Mapping::default());
        for (&challenge, found) in challenges.words().iter().zip(found.0).step_by(5) {
            let expected = by_every_answer(circuit.netlist(), &chains, challenge, 0, &mut vec![false; circuit.netlist().nodes.len()]);
            prop_assert!((found - expected).abs() < 1e-3, "{found} against {expected} in\n{circuit}");
        }
    }

    #[test]
    fn a_sharp_model_expects_its_own_responses_however_few_bits_are_tried(seed: u64, nested_bits in 0..3usize) {
        let circuit = random_circuit(&mut seed::rng(seed, &[]));
        let (chains, challenges) = (random_chains(&circuit, 3000.0, seed), Challenges::random(BITS, 256, seed).unwrap());
        let model = puf_core::DelayPuf::of(circuit.clone(), &super::in_model_units(&chains)).unwrap();
        let mut engine = engine(&circuit, nested_bits);
        engine.set_weights(&chains, Precision::Full);
        let expected = engine.expect(challenges.words(), Mapping::default());
        let agreeing = model.eval_bits(&challenges).unwrap().into_iter().zip(expected.0).filter(|&(bit, e)| bit == (e < 0.0));
        prop_assert!(agreeing.count() >= 250, "{circuit}");
    }

    #[test]
    fn the_gradient_is_that_of_finite_differences(seed: u64, nested_bits in prop_oneof![0..2usize, Just(usize::MAX)]) {
        const STEP: f32 = 2e-3;
        const TRUST: f32 = 0.8;
        let mut rng = seed::rng(seed, &[]);
        let circuit = random_circuit(&mut rng);
        let (chains, challenges) = (random_chains(&circuit, 0.6, seed), Challenges::random(BITS, 200, seed).unwrap());
        let labels: Vec<i8> = (0..challenges.len()).map(|_| rng.random_range(-FULL_WEIGHT..=FULL_WEIGHT)).collect();
        let mut engine = engine(&circuit, nested_bits);
        let mut gradient: Chains = chains.iter().map(|chain| vec![0.0; chain.len()]).collect();
        engine.set_weights(&chains, Precision::Full);
        engine.add_gradient(&Samples::new(challenges.clone(), labels.clone()).unwrap(), &[0], TRUST, &mut gradient);

        let mut objective = |chain: usize, weight: usize, step: f32| {
            let mut moved = chains.clone();
            moved[chain][weight] += step;
            engine.set_weights(&moved, Precision::Full);
            let terms = labels.iter().zip(engine.expect(challenges.words(), Mapping::default()).0).map(|(&label, expected)| {
                f64::from(label.abs()) * f64::from(TRUST * f32::from(label.signum()) * expected).ln_1p()
            });
            terms.sum::<f64>() as f32 / (TRUST * f32::from(FULL_WEIGHT))
        };
        for (chain, found) in gradient.iter().enumerate() {
            let expected: Vec<f32> = (0..found.len()).map(|i| (objective(chain, i, STEP) - objective(chain, i, -STEP)) / (2.0 * STEP)).collect();
            let error: f32 = found.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
            // The kernel rounds slopes to bytes, which leaves about a tenth of the gradient's size.
            let size: f32 = expected.iter().map(|slope| slope * slope).sum();
            prop_assert!(error < 0.08 * size + 0.01, "{found:?} against {expected:?} in\n{circuit}");
        }
    }
}
