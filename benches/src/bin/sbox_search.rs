//! Searches for the key-independent rings that `nn_sbox::build` keeps in `crates/nn-sbox/src/build/rings`.
//!
//! Each step finds the exact worst faults for the weakest (input, rival) pairs of the rounded network, then moves the
//! real-valued words by Adam to raise a soft minimum of margin / damage. A ratio above 1 means that no attack wins.

use anyhow::{Result, bail};
use clap::Parser;
use nn_sbox::{
    Fault, Network, Parameter,
    build::{RING_WORDS, Ring, from_rings},
    faults::{Adversary, Space, certify},
};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Rivals attacked for each input in each step.
const RIVALS: usize = 12;

/// Prints rings whose network withstands the given number of faults.
#[derive(Parser)]
struct Args {
    /// Rings of 8 hidden neurons
    #[arg(long)]
    rings: usize,
    /// Simultaneous faults to withstand
    #[arg(long)]
    faults: usize,
    #[arg(long, default_value_t = 2000)]
    steps: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// Where a parameter of the network lies among the words of the rings.
fn place(parameter: Parameter) -> Option<usize> {
    let (neuron, word) = match parameter {
        Parameter::W1(bit, neuron) => (neuron, (bit + 8 - neuron % 8) % 8),
        Parameter::B1(neuron) => (neuron, 8),
        Parameter::W2(neuron, class) => (neuron, 9 + usize::from((class as u8).rotate_right(neuron as u32))),
        Parameter::B2(_) => return None,
    };
    Some(neuron / 8 * RING_WORDS + word)
}

/// Neurons that fire on the inputs near a random pattern, and vote for those inputs.
fn start(rings: usize, seed: u64) -> Vec<f32> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut words = Vec::new();
    while words.len() < rings * RING_WORDS {
        let pattern: u8 = rng.random();
        let bias = pattern.count_zeros() as f32 - 4.0 + rng.random_range(0.0..0.5);
        if bias.abs() <= 1.5 {
            let weight = |bit: usize| if pattern >> bit & 1 == 1 { 1.0 } else { -1.0 };
            let sum = |x: usize| bias + (0..8).filter(|bit| x >> bit & 1 == 1).map(weight).sum::<f32>();
            words.extend((0..8).map(weight).chain([bias]).map(|w| 100.0 * w));
            words.extend((0..256).map(|x| 100.0 * (sum(x) - 0.5).tanh()));
        }
    }
    words
}

fn rounded(words: &[f32]) -> Vec<Ring> {
    words.as_chunks().0.iter().map(|ring: &[f32; RING_WORDS]| ring.map(|word| word.round() as i8)).collect()
}

/// Adds `weight` times the gradient of one neuron's share of the right class's lead. Faulted words have none.
fn pull(network: &Network, pair: &Pair, neuron: usize, sum: i32, faults: &[Fault], weight: f32, gradient: &mut [f32]) {
    let fault = |parameter| faults.iter().find(|fault| fault.parameter == parameter).map(|fault| fault.value);
    let stored = |parameter| network.shape().index(parameter).map_or(0, |index| network.words()[index]);
    let read = |parameter| f32::from(fault(parameter).unwrap_or_else(|| stored(parameter)));
    let bits = (0..8).filter(|bit| pair.input >> bit & 1 == 1);
    let first = bits.map(|bit| Parameter::W1(bit, neuron)).chain([Parameter::B1(neuron)]);
    let h = if faults.is_empty() { sum as f32 } else { first.clone().map(read).sum() };
    if h > 0.0 {
        let [right, rival] = [pair.input, pair.rival].map(|class| Parameter::W2(neuron, class.into()));
        let lead = read(right) - read(rival);
        for (parameter, slope) in first.map(|parameter| (parameter, lead)).chain([(right, h), (rival, -h)]) {
            if let (None, Some(place)) = (fault(parameter), place(parameter)) {
                gradient[place] += weight * slope;
            }
        }
    }
}

struct Pair {
    input: u8,
    rival: u8,
    ratio: f32,
    damage: f32,
    faults: Vec<Fault>,
}

/// Attacks the pairs that look weakest. `damages` remembers each pair's last damage, growing until it is tried again.
fn attack(network: &Network, faults: usize, damages: &mut [[f32; 256]]) -> Result<Vec<Pair>> {
    let adversary = Adversary::new(network, Space::Word);
    let mut pairs = Vec::new();
    // The rings' symmetry makes all rotations of an input alike.
    for input in (0..=255u8).filter(|&x| (1..8).all(|turn| x <= x.rotate_left(turn))) {
        let (target, scores) = (adversary.target(input), network.scores(input));
        let damages = &mut damages[usize::from(input)];
        damages.iter_mut().for_each(|damage| *damage *= 1.002);
        let margin = |rival: u8| (scores[usize::from(input)] - scores[usize::from(rival)]) as f32;
        let mut rivals: Vec<_> =
            (0..=255).filter(|&r| r != input).map(|r| (margin(r) / damages[r as usize], r)).collect();
        rivals.select_nth_unstable_by(RIVALS, |a, b| a.0.total_cmp(&b.0));
        for &(_, rival) in &rivals[..RIVALS] {
            // Until the input is recognised, only its margins matter.
            let (damage, faults) = if target.output() == input { target.worst(rival, faults)? } else { (0, vec![]) };
            let damage = if faults.is_empty() { damages[usize::from(rival)].min(5e5) } else { damage as f32 };
            damages[usize::from(rival)] = damage;
            pairs.push(Pair { input, rival, ratio: margin(rival) / damage, damage, faults });
        }
    }
    Ok(pairs)
}

/// The gradient of the soft minimum of the ratios, up to a factor.
fn gradient(network: &Network, pairs: &[Pair], least: f32, softness: f32) -> Vec<f32> {
    let hidden = network.shape().hidden;
    let mut gradient = vec![0.0; hidden / 8 * RING_WORDS];
    let share = |pair: &Pair| ((least - pair.ratio) / softness).exp();
    let total: f32 = pairs.iter().map(share).sum();
    for pair in pairs.iter().filter(|pair| share(pair) > 0.01) {
        let (weight, ratio) = (share(pair) / total / pair.damage, pair.ratio.max(0.0));
        for (neuron, sum) in network.hidden_sums(pair.input).into_iter().enumerate() {
            let hit = pair.faults.iter().any(|fault| match fault.parameter {
                Parameter::W1(_, j) | Parameter::B1(j) | Parameter::W2(j, _) => j == neuron,
                Parameter::B2(_) => false,
            });
            // The damage is the lead without the faults less the lead with them.
            pull(network, pair, neuron, sum, &[], if hit { weight * (1.0 - ratio) } else { weight }, &mut gradient);
            if hit {
                pull(network, pair, neuron, sum, &pair.faults, weight * ratio, &mut gradient);
            }
        }
    }
    gradient
}

fn main() -> Result<()> {
    let Args { rings, faults, steps, seed } = Args::parse();
    let mut words = start(rings, seed);
    let mut moments = vec![(0.0f32, 0.0f32); words.len()];
    let mut damages = vec![[65e3 * faults as f32; 256]; 256];
    let mut least = 0.0;
    for step in 0..steps {
        let left = 1.0 - step as f32 / steps as f32;
        let network = from_rings(&rounded(&words))?;
        let pairs = attack(&network, faults, &mut damages)?;
        least = pairs.iter().map(|pair| pair.ratio).fold(f32::MAX, f32::min);
        let slopes = gradient(&network, &pairs, least, 0.01 + 0.1 * left * left);
        for ((word, (mean, square)), slope) in words.iter_mut().zip(&mut moments).zip(slopes) {
            *mean += 0.1 * (slope - *mean);
            *square += 0.01 * (slope * slope - *square);
            *word = (*word + (0.05 + 4.0 * left) * *mean / (square.sqrt() + 1e-12)).clamp(-128.0, 127.0);
        }
    }
    let found = rounded(&words);
    let tolerates = certify(&from_rings(&found)?, Space::Word).tolerates();
    eprintln!("{} neurons, seed {seed}: margin / damage {least:.3}, tolerates {tolerates}", 8 * rings);
    if tolerates < faults {
        bail!("the search fell short; try another seed, more steps or more rings");
    }
    println!("// sbox_search --rings {rings} --faults {faults} --steps {steps} --seed {seed}\n[");
    found.iter().for_each(|ring| println!("{},", format!("{ring:?}").replace(' ', "")));
    println!("]");
    Ok(())
}
