//! Writes `puf_core.v`: the chains and gates of one circuit.

use puf_core::circuit::{Node, Wire};

use crate::hardware::Hardware;

/// The items on one line of a long list.
const ITEMS_A_LINE: usize = 6;

pub(super) fn verilog(hardware: &Hardware, settle_cycles: usize) -> String {
    let Hardware { circuit, chains, rounds, .. } = hardware;
    let netlist = circuit.netlist();
    let mut text = format!(
        "// The chains and gates of the design. Stages are driven by stored answers only, so no race depends on another's
// timing: a chain with a loop is fired once for the loop's arbiter, and again for those after it.
`default_nettype none

module puf_core (
    input  wire clk,
    input  wire reset,
    input  wire start,
    input  wire [{}:0] challenge,  // Held from start to done
    output wire done,  // High for one cycle
    output wire [{}:0] response  // Each chain from bit 0, then the final response
);
    wire [{}:0] racing, deciding;
    puf_rounds #(.ROUNDS({rounds}), .SETTLE({settle_cycles})) rounds (
        .clk(clk), .reset(reset), .start(start), .racing(racing), .deciding(deciding), .done(done)
    );
    wire unused_challenge = &challenge;

    // The answer of each arbiter, by its chain and the stages before it.
",
        circuit.challenge_bits() - 1,
        chains.len() + circuit.response_bits() - 1,
        rounds - 1
    );
    for (number, chain) in chains.iter().enumerate() {
        text.extend(chain.arbiters.keys().map(|&after| format!("    reg {} = 1'b0;\n", answer(number, after))));
    }
    text += "\n";
    text.extend((0..netlist.nodes.len()).filter_map(|node| gate(hardware, node)));
    text.extend((0..chains.len()).map(|number| chain(hardware, number)));

    let answers = chains.iter().enumerate().map(|(number, chain)| answer(number, chain.stages));
    let response = answers.chain(netlist.responses.iter().map(|&wire| signal(hardware, wire))).collect();
    text + &format!("\n    assign response = {};\nendmodule\n\n`default_nettype wire\n", vector(response))
}

fn answer(chain: usize, after: usize) -> String {
    format!("answer{chain}_{after}")
}

fn signal(hardware: &Hardware, Wire { node, inverted }: Wire) -> String {
    let name = match hardware.circuit.netlist().nodes[node] {
        Node::Zero => "1'b0".into(),
        Node::Challenge(bit) => format!("challenge[{bit}]"),
        Node::Arbiter { chain, after } => answer(chain, after.unwrap_or(hardware.chains[chain].stages)),
        Node::Xor(_) | Node::Mux { .. } => format!("gate{node}"),
    };
    if inverted { format!("~{name}") } else { name }
}

/// The line of a node, if it is a gate that is in use.
fn gate(hardware: &Hardware, node: usize) -> Option<String> {
    let plain = |node| signal(hardware, Wire { node, inverted: false });
    let value = match &hardware.circuit.netlist().nodes[node] {
        _ if !hardware.is_used[node] => return None,
        Node::Xor(terms) => format!("^{}", vector(terms.iter().copied().map(plain).collect())),
        &Node::Mux { select, inputs: [if_zero, if_one] } => {
            format!("{} ? {} : {}", plain(select), signal(hardware, if_one), signal(hardware, if_zero))
        }
        _ => return None,
    };
    Some(format!("    wire gate{node} = {value};\n"))
}

fn chain(hardware: &Hardware, number: usize) -> String {
    let (stages, arbiters) = (hardware.chains[number].stages, &hardware.chains[number].arbiters);
    let places: Vec<String> = arbiters.keys().map(|after| format!("{stages}'d1 << {}", after - 1)).collect();
    let mut fire: Vec<String> = arbiters.values().map(|round| format!("racing[{round}]")).collect();
    fire.dedup();
    let store = |(&after, round): (&usize, &usize)| {
        let answer = answer(number, after);
        format!("    always @(posedge clk) if (deciding[{round}]) {answer} <= answers{number}[{after}];\n")
    };
    format!(
        "
    wire [{stages}:1] answers{number};
    wire unused_answers{number} = &answers{number};
    puf_chain #(.STAGES({stages}), .ARBITERS({})) chain{number} (
        .clk(clk), .fire({}), .answers(answers{number}),
        .challenge({})
    );
{}",
        places.join(" | "),
        fire.join(" | "),
        vector(signals(hardware, &hardware.circuit.netlist().feed_of(number).inputs)),
        arbiters.iter().map(store).collect::<String>()
    )
}

/// The names of wires, with each run of challenge bits as one range.
fn signals(hardware: &Hardware, wires: &[Wire]) -> Vec<String> {
    let bit = |wire: &Wire| match hardware.circuit.netlist().nodes[wire.node] {
        Node::Challenge(bit) if !wire.inverted => Some(bit),
        _ => None,
    };
    let name = |run: &[Wire]| match bit(&run[0]) {
        Some(first) if run.len() > 1 => format!("challenge[{}:{first}]", first + run.len() - 1),
        _ => signal(hardware, run[0]),
    };
    wires.chunk_by(|low, high| bit(low).is_some_and(|low| bit(high) == Some(low + 1))).map(name).collect()
}

/// A concatenation whose lowest bit is the first item.
fn vector(mut items: Vec<String>) -> String {
    items.reverse();
    let lines: Vec<String> = items.chunks(ITEMS_A_LINE).map(|line| line.join(", ")).collect();
    format!("{{{}}}", lines.join(",\n            "))
}
