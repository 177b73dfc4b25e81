//! A design of your own: is the majority of three chains harder to model than one chain?

use puf_attacks::{Budget, Control, Modelling, evaluate};
use puf_core::{Blueprint, Challenges, DelayPuf, Design, Puf, Responses};

struct MajorityOfThree(DelayPuf);

impl Puf for MajorityOfThree {
    fn challenge_bits(&self) -> usize {
        self.0.challenge_bits()
    }

    fn eval(&self, challenges: &Challenges) -> puf_core::Result<Responses> {
        let chains = self.0.chain_responses(challenges)?;
        let bits = chains.bits()?;
        let [a, b, c] = [0, 1, 2].map(|chain| &bits[chain]);
        Ok((a.clone() & b | (a.clone() ^ b) & c).into())
    }
}

fn main() -> anyhow::Result<()> {
    let device = MajorityOfThree(Blueprint::new(Design::Xor { chains: 3 }, 64).device(1)?.puf().clone());
    let crps = device.crps(&Challenges::random(64, 50_000, 2)?)?;

    let control = Control::default().with_budget(Budget::Samples(50_000_000));
    let score = evaluate(&Modelling::lr(Design::ARBITER), crps, &control)?.score;
    println!("a single chain predicts {} of the responses: {:?}", score.accuracy, score.verdict);
    Ok(())
}
