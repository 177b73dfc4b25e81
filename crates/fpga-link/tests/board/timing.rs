//! SDF files, and the predictions that are made from them.

use std::collections::HashMap;

use fpga_link::{Prediction, Sdf};
use puf_core::{
    Challenges, Circuit, Routed,
    circuit::{Node, Wire},
    seed,
};

use crate::TANGLE;

/// A chip whose every wire and LUT pin has a delay of its own, in picoseconds.
struct Chip<F> {
    circuit: Circuit,
    /// The delay for a chain, a stage, an output (0 is top), and one of: the straight wire and pin, the crossed wire and
    /// pin, and an arbiter's wire and pin.
    delay: F,
}

impl<F: Fn(usize, usize, usize, usize) -> f64> Chip<F> {
    fn has_arbiter(&self, chain: usize, stages: usize) -> bool {
        let tap = Node::Arbiter { chain, after: Some(stages) };
        stages == self.circuit.stages(chain) || self.circuit.netlist().nodes.contains(&tap)
    }

    /// Its SDF with the names that Vivado gives, in nanoseconds. Only the last corner is the true delay.
    fn sdf(&self) -> String {
        let (mut wires, mut cells) = (String::new(), String::new());
        let mut join = |from: &str, cell: &str, pin: &str, [wire, inside]: [f64; 2], is_gate: bool| {
            wires += &format!("(INTERCONNECT {from} {cell}/{pin} (0.1:0.2:{}))\n", wire / 1e3);
            let true_delay = format!("(0.1::{})", inside / 1e3);
            let values = if is_gate { format!("(9) {true_delay}") } else { format!("{true_delay} (9)") };
            cells +=
                &format!("(CELL (CELLTYPE \"LUT\") (INSTANCE {cell}) (DELAY (ABSOLUTE (IOPATH {pin} O {values}))))\n");
        };
        for chain in 0..self.circuit.chains() {
            let mut sources = [0, 1].map(|_| format!("puf/chain{chain}/launch/ff/Q"));
            for stage in 0..self.circuit.stages(chain) {
                let name = format!("puf/chain{chain}/stage\\[{stage}\\]\\.");
                let luts = ["LUT6", "LUT5"].map(|lut| format!("{name}mux/lut/{lut}"));
                let delays = |output, first| [first, first + 1].map(|which| (self.delay)(chain, stage, output, which));
                for (output, lut) in luts.iter().enumerate() {
                    for (input, source) in sources.iter().enumerate() {
                        join(source, lut, ["I0", "I1"][input], delays(output, 2 * (input ^ output)), false);
                    }
                }
                sources = luts.map(|lut| lut + "/O");
                for (path, gate) in ["top", "bottom"].iter().enumerate().filter(|_| self.has_arbiter(chain, stage + 1))
                {
                    join(&sources[path], &format!("{name}tap\\.arbiter/{gate}_gate"), "I0", delays(path, 4), true);
                }
            }
        }
        format!("(DELAYFILE (DIVIDER /) (TIMESCALE 1 ns)\n{cells}(CELL (INSTANCE) (DELAY (ABSOLUTE\n{wires}))))")
    }

    /// The value of a wire, by following both edges through each chain.
    fn value(&self, wire: Wire, challenge: u64, known: &mut HashMap<usize, bool>) -> bool {
        if let Some(value) = known.get(&wire.node) {
            return value ^ wire.inverted;
        }
        let mut of = |wire| self.value(wire, challenge, known);
        let plain = |node| Wire { node, inverted: false };
        let value = match &self.circuit.netlist().nodes[wire.node] {
            Node::Zero => false,
            Node::Challenge(bit) => challenge >> bit & 1 == 1,
            Node::Xor(terms) => terms.iter().fold(false, |sum, &term| sum ^ of(plain(term))),
            Node::Mux { select, inputs } => {
                let chosen = inputs[usize::from(of(plain(*select)))];
                of(chosen)
            }
            &Node::Arbiter { chain, after } => {
                let stages = after.unwrap_or(self.circuit.stages(chain));
                let way = |stage, path, first| {
                    (self.delay)(chain, stage, path, first) + (self.delay)(chain, stage, path, first + 1)
                };
                let mut times = [0.0; 2];
                for (stage, &input) in self.circuit.netlist().feed_of(chain).inputs[..stages].iter().enumerate() {
                    let crossed = usize::from(of(input));
                    times = [0, 1].map(|path| times[path ^ crossed] + way(stage, path, 2 * crossed));
                }
                times[0] + way(stages - 1, 0, 4) < times[1] + way(stages - 1, 1, 4)
            }
        };
        known.insert(wire.node, value);
        value ^ wire.inverted
    }

    fn predict(&self, variation_ps: f64) -> Prediction {
        Prediction::new(&self.sdf().parse().unwrap(), &self.circuit, variation_ps).unwrap()
    }
}

fn xor(chains: usize) -> Circuit {
    format!("challenge 64  response xor(arbiter(c, {chains}))").parse().unwrap()
}

#[test]
fn the_model_of_an_sdf_file_answers_as_its_races_do() {
    let delay = |a, b, c, d| 300.0 + seed::derive(1, &[a, b, c, d].map(|n: usize| n as u64)) as f64 / 2e17;
    for circuit in [TANGLE.parse().unwrap(), "ipuf:2,3".parse::<puf_core::Design>().unwrap().circuit(20).unwrap()] {
        let challenges = Challenges::random(circuit.challenge_bits(), 500, 2).unwrap();
        let chip = Chip { circuit, delay };
        let found = chip.predict(0.0).routed.chip(0, 0).unwrap().chain_responses(&challenges).unwrap();
        let netlist = chip.circuit.netlist();
        let answers = netlist.chains.iter().map(|chain| Wire { node: chain.answer, inverted: false });
        let wires: Vec<Wire> = answers.chain(netlist.responses.iter().copied()).collect();
        assert_eq!(found.width(), wires.len());
        for (wire, column) in wires.into_iter().zip(found.bits().unwrap()) {
            let raced = challenges.rows().map(|row| chip.value(wire, row[0], &mut HashMap::new()));
            assert_eq!(*column, puf_core::pack(raced));
        }
    }
}

#[test]
fn one_uneven_stage_ruins_uniqueness_and_an_uneven_arbiter_uniformity() {
    let delay = |chain, stage, path, which| match (chain, stage, path, which) {
        (1, 20, 0, 0) | (1, 20, 1, 2) => 3300.0,
        (2, 63, 0, 4) => 413.0,
        // The top output of one stage is late, and so is every way on from the bottom one.
        (0, 7, 0, 1 | 3) | (0, 8, 1, 0) | (0, 8, 0, 2) => 800.0,
        _ => 300.0,
    };
    let prediction = Chip { circuit: xor(3), delay }.predict(10.0);
    let [even, stage, arbiter] = &prediction.chains[..] else { panic!() };
    let is_near = |found: f64, expected: f64| (found - expected).abs() < 0.02;
    assert!(is_near(even.figures.uniformity, 0.5) && is_near(even.figures.uniqueness, 0.5), "{even:?}");
    assert!(even.routing_ps == 0.0 && even.worst_stages.is_empty());
    assert!(is_near(stage.figures.uniformity, 0.5) && stage.figures.uniqueness < 0.001, "{stage:?}");
    assert!(stage.worst_stages.len() == 1 && stage.worst_stages[0].stage == 20 && is_near(stage.routing_ps, 3000.0));
    // 128 paths of 10 ps make a deviation of 113 ps, and a normal value is below -1 in 16% of the cases.
    assert!(is_near(arbiter.figures.uniformity, 0.159) && is_near(arbiter.arbiter_lag_ps, 113.0), "{arbiter:?}");
    assert!(
        prediction.to_string().contains("stage 20 (3000 ps)") && prediction.to_string().contains("arbiter (113 ps)")
    );
}

#[test]
fn a_single_even_stage_is_predicted_to_be_uniform() {
    let chip = Chip { circuit: "challenge 1  response arbiter(c)".parse().unwrap(), delay: |_, _, _, _| 300.0 };
    let figures = chip.predict(10.0).chains[0].figures;
    assert!((figures.uniformity - 0.5).abs() < 0.04 && (figures.uniqueness - 0.5).abs() < 0.01, "{figures:?}");
}

#[test]
fn the_delays_of_another_design_are_refused() {
    let sdf: Sdf = Chip { circuit: xor(2), delay: |_, _, _, _| 1.0 }.sdf().parse().unwrap();
    let of = |response: &str| format!("challenge 64  a = arbiter(c)  {response}").parse().unwrap();
    let shorter = of("response a ^ arbiter(c[1..])");
    for circuit in [xor(1), xor(3), shorter, of("response a ^ arbiter([c, a])"), of("response a@9 ^ arbiter(c)")] {
        let error = Prediction::new(&sdf, &circuit, 10.0).unwrap_err().to_string();
        assert!(error.contains("not the delays of this design"), "{error}");
    }
    assert!(Prediction::new(&Sdf::default(), &xor(1), 10.0).unwrap_err().to_string().contains("no chain"));
}

#[test]
fn sdf_is_read_in_the_forms_that_tools_write() {
    let sdf: Sdf = include_str!("../data/forms.sdf").parse().unwrap();
    for (from, to, delay) in [
        ("a(1).O", "b.c[0].I0", 30.0),
        ("b.c[0].I0", "b.c[0].O", 15.0),
        ("b.c[0].C", "b.c[0].Q", 25.0),
        ("b.c[0].I1", "b.c[0].O", 70.0),
        ("b.c[0].I2", "b.c[0].O", 80.0),
    ] {
        assert_eq!(sdf.delay_ps(from, to), Some(delay), "{from}");
    }
    assert_eq!(sdf.delay_ps("b.c[0].D", "b.c[0].C"), None);
}

#[test]
fn the_clocks_period_follows_from_the_slowest_path_outside_a_loop() {
    let arcs = [("pad", "a/C", 5), ("pad", "b/C", 7), ("a/C", "a/Q", 10), ("a/Q", "b/D", 100), ("a/Q", "b/E", 30)];
    let latch = [("a/Q", "x", 9000), ("x", "y", 1), ("y", "x", 1), ("y", "b/F", 1)];
    let arcs: String = arcs.iter().chain(&latch).map(|(from, to, ps)| format!("(IOPATH {from} {to} ({ps}))")).collect();
    let checks = "(SETUPHOLD (posedge b/D) (posedge b/C) (20) (999)) (SETUP b/E b/C (40)) (SETUP b/F b/C (1))";
    let text = format!("(DELAYFILE (TIMESCALE 1ps) (CELL (DELAY (ABSOLUTE {arcs})) (TIMINGCHECK {checks})))");
    assert_eq!(text.parse::<Sdf>().unwrap().min_period_ps(), Some(5.0 + 10.0 + 100.0 + 20.0 - 7.0));
}

#[test]
fn what_is_not_sdf_is_refused_with_its_line() {
    let cell = |delay: &str| format!("(DELAYFILE\n(CELL (DELAY\n{delay})))");
    for (text, cause) in [
        (String::new(), "line 1: the file ends"),
        ("module top;".into(), "not SDF"),
        ("(DELAYFILE\n(CELL (INSTANCE a)".into(), "line 2: the file ends"),
        ("(DELAYFILE (TIMESCALE 3 days))".into(), "TIMESCALE"),
        (cell("(ABSOLUTE (IOPATH a b (1,5)))"), "line 3: a delay is not a number"),
        (cell("(ABSOLUTE (IOPATH a b (nan)))"), "not a number"),
        (cell("(INCREMENT (IOPATH a b (1)))"), "only absolute"),
        (cell(&"(x ".repeat(100_000)), "too deep"),
    ] {
        let error = text.parse::<Sdf>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_sdf_file_that_is_cut_short_or_loses_a_bracket_is_refused() {
    let text = include_str!("../data/forms.sdf").trim_end();
    for at in 0..text.len() {
        assert!(text[..at].parse::<Sdf>().is_err(), "cut at {at}");
    }
    let body = text.find("(cell").unwrap();
    for (at, _) in text.match_indices(')').filter(|&(at, _)| at > body) {
        assert!([&text[..at], &text[at + 1..]].concat().parse::<Sdf>().is_err(), "without byte {at}");
    }
}

#[test]
fn version_1_of_a_routed_device_is_read() {
    let text = r#"{"version":1,"variation_ps":10.0,"nominal":{"design":"arbiter","weights":[[3.0,0.0,-1.5]]}}"#;
    assert_eq!(serde_json::from_str::<Routed>(text).unwrap().nominal().chains(), [[3.0, 0.0, -1.5]]);
    serde_json::from_str::<Routed>(&text.replace(":1,", ":2,")).unwrap_err();
}
