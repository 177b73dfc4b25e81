//! Times the exact analysis against a brute force, and checks that they agree on every parameter.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use fearless_simd::{Level, dispatch};
use nn_sbox::{
    Network, Parameter, Table, Tensor,
    build::build,
    faults::{Analysis, Space},
};
use pufkit_benches::cpu_seconds;

/// Compares the analysis of a network with a vectorised brute force that updates only the changed neurons.
#[derive(Parser)]
struct Args {
    /// A network file [default: a built 8-128-256 network]
    network: Option<PathBuf>,
    /// word or range
    #[arg(long, default_value_t)]
    space: Space,
}

/// Whether the arg-max is another class than `right`.
#[inline(always)]
fn is_wrong(scores: &[i32], right: usize) -> bool {
    let top = scores.iter().copied().fold(i32::MIN, i32::max);
    // Only a tie needs the position of the top, which keeps the common case to one vector pass.
    scores[right] != top || scores[..right].iter().fold(false, |tied, &y| tied | (y == top))
}

/// The faulty outputs of each parameter, by trying every value on every input.
#[inline(always)]
fn brute_force(network: &Network, space: Space) -> Vec<u64> {
    let (shape, table) = (network.shape(), network.table());
    let mut faulty = vec![0; shape.parameters()];
    for (input, &right) in network.inputs().zip(table.outputs()) {
        let sums = network.hidden_sums(input);
        let clean: Vec<i32> = network.scores(input).into_iter().map(|y| y as i32).collect();
        let (mut scores, mut parameters) = (clean.clone(), shape.each_parameter().zip(&mut faulty));
        for words in Tensor::ALL.map(|tensor| network.tensor(tensor)) {
            let (least, most) = match space {
                Space::Range => words.iter().fold((i16::MAX, i16::MIN), |(l, m), &w| (l.min(w), m.max(w))),
                _ => shape.word_range().into_inner(),
            };
            for (&word, (parameter, faulty)) in words.iter().zip(&mut parameters) {
                for delta in (i32::from(least)..i32::from(most) + 1).map(|value| value - i32::from(word)) {
                    let (neuron, class, change) = match parameter {
                        Parameter::W1(bit, _) if input >> bit & 1 == 0 => continue,
                        Parameter::W1(_, j) | Parameter::B1(j) => {
                            (Some(j), 0, (sums[j] + delta).max(0) - sums[j].max(0))
                        }
                        Parameter::W2(j, class) => (None, class, sums[j].max(0) * delta),
                        Parameter::B2(class) => (None, class, delta),
                    };
                    if change == 0 {
                        continue;
                    }
                    if let Some(j) = neuron {
                        let row = &network.tensor(Tensor::W2)[j * shape.classes..];
                        for ((y, clean), &w) in scores.iter_mut().zip(&clean).zip(row) {
                            *y = clean + change * i32::from(w);
                        }
                    } else {
                        scores[class] = clean[class] + change;
                    }
                    *faulty += u64::from(is_wrong(&scores, right.into()));
                }
                match parameter {
                    Parameter::W2(_, class) | Parameter::B2(class) => scores[class] = clean[class],
                    _ => scores.copy_from_slice(&clean),
                }
            }
        }
    }
    faulty
}

fn main() -> Result<()> {
    let Args { network, space } = Args::parse();
    let network = network.map_or_else(|| build(&Table::aes().keyed(0x25)?, 128), Network::load)?;
    ensure!(matches!(space, Space::Word | Space::Range), "the brute force covers the word and range spaces");
    ensure!(network.shape().accumulator_bits() < 32, "the brute force needs narrower words");
    let mut runs: Vec<_> = (0..51).map(|_| cpu_seconds(|| Analysis::new(&network, space))).collect();
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (analysis, fast) = &runs[runs.len() / 2];
    let (faulty, slow) = cpu_seconds(|| dispatch!(Level::new(), _ => brute_force(&network, space)));
    ensure!(analysis.parameters().map(|exposure| exposure.count.faulty).eq(faulty), "the counts differ");
    println!("{}, {space} space: {} faulty, equal on every parameter", network.shape(), analysis.count());
    println!("analysis {:.2} ms (median), brute force {slow:.2} s: {:.0} times faster", 1e3 * fast, slow / fast);
    Ok(())
}
