//! Builds networks for every key at each size, certifies them, and attacks them without the certificate's help.

use anyhow::{Result, ensure};
use clap::Parser;
use nn_sbox::{
    ByteMap, Fault, Network, Parameter, Table,
    build::build,
    faults::{Analysis, Space, certify},
};
use pufkit_benches::cpu_seconds;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Prints a row for each size.
#[derive(Parser)]
struct Args {
    /// Sizes to build
    #[arg(long, value_delimiter = ',', default_value = "24,40,64,80,96,112,128")]
    hidden: Vec<usize>,
    /// How many keys to try, from 0 up
    #[arg(long, default_value_t = 256)]
    keys: usize,
    /// Hill climbs for each size and number of faults
    #[arg(long, default_value_t = 300)]
    climbs: usize,
}

/// Hill-climbs on a set of faults to make a close rival win a random input, judging by inference alone.
fn climb(network: &Network, faults: usize, rng: &mut impl Rng) -> Result<bool> {
    let input: u8 = rng.random();
    let [right, rival] = [input, input ^ 1 << rng.random_range(0..8)].map(|x| usize::from(network.apply(x)));
    let hidden = network.shape().hidden;
    let (mut faulted, mut attack, mut best) = (network.clone(), Vec::<Fault>::new(), i64::MIN);
    for _ in 0..2000 {
        let mut next = attack.clone();
        // Faults on one neuron multiply, so half of the moves join an existing fault.
        let neuron = match next.get(rng.random_range(0..2 * faults)).map(|fault| fault.parameter) {
            Some(Parameter::W1(_, j) | Parameter::B1(j) | Parameter::W2(j, _)) => j,
            _ => rng.random_range(0..hidden),
        };
        let parameter = match rng.random_range(0..11) {
            8 => Parameter::B1(neuron),
            9 => Parameter::W2(neuron, right),
            10 => Parameter::W2(neuron, rival),
            bit => Parameter::W1(bit, neuron),
        };
        if next.len() == faults {
            next.swap_remove(rng.random_range(0..faults));
        }
        next.push(Fault { parameter, value: if rng.random() { 127 } else { -128 } });
        let undo = next.iter().map(|&fault| faulted.inject(fault)).collect::<Result<Vec<_>, _>>()?;
        let scores = faulted.scores(input);
        if scores[rival] >= scores[right] && usize::from(faulted.apply(input)) != right {
            return Ok(true);
        }
        if scores[rival] - scores[right] >= best {
            (attack, best) = (next, scores[rival] - scores[right]);
        }
        undo.into_iter().rev().try_for_each(|fault| faulted.inject(fault).map(drop))?;
    }
    Ok(false)
}

fn main() -> Result<()> {
    let args = Args::parse();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    println!("| Neurons | Faulty outputs | Tolerates t | Climbs won with t | with t + 1 | Build and check, CPU ms |");
    for hidden in args.hidden {
        let (mut faulty, mut least, mut spent) = (0, usize::MAX, Vec::new());
        for key in (0..=255).take(args.keys) {
            let table = Table::aes().keyed(key)?;
            let (result, seconds) = cpu_seconds(|| {
                let network = build(&table, hidden)?;
                ensure!(network.table() == table, "a wrong network for key {key}");
                faulty += Analysis::new(&network, Space::Word).count().faulty;
                least = least.min(certify(&network, Space::Word).tolerates());
                Ok(())
            });
            result?;
            spent.push(seconds);
        }
        ensure!(!spent.is_empty(), "try at least one key");
        let network = build(&Table::aes().keyed(0x25)?, hidden)?;
        let mut wins = |faults| {
            (0..args.climbs).map(|_| climb(&network, faults, &mut rng).map(usize::from)).sum::<Result<usize>>()
        };
        let (at, above, mean) = (wins(least)?, wins(least + 1)?, 1e3 * spent.iter().sum::<f64>() / spent.len() as f64);
        println!("| {hidden} | {faulty} | {least} | {at} | {above} | {mean:.0} |");
        ensure!(faulty == 0 && at == 0, "a certificate is wrong");
    }
    Ok(())
}
