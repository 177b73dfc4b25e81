//! A learner of your own gets restarts, bit orders and fair scoring. This one is the perceptron.

use puf_attacks::{Control, Modelling, evaluate};
use puf_core::{BitOrder, Blueprint, Challenges, CrpSet, DelayPuf, Design, Mapping, Puf};
use puf_learn::{Dataset, Learner, Run, Trial};

struct Perceptron {
    epochs: usize,
}

impl Learner for Perceptron {
    type Model = DelayPuf;

    fn fit_once(
        &self,
        data: &Dataset,
        start: Option<&DelayPuf>,
        run: &mut Run<'_>,
    ) -> puf_learn::Result<Trial<DelayPuf>> {
        let train = data.train();
        let features = train.challenges()?.parity();
        let mut weights = start.map_or(vec![0.0; train.bits() + 1], |model| model.lower().row(0).to_vec());
        for _ in 0..self.epochs {
            for (bits, &label) in features.iter().zip(train.labels()) {
                let signs = || bits.iter().map(|bit| if *bit { -1.0 } else { 1.0 }).chain([1.0]);
                if f64::from(label) * signs().zip(&weights).map(|(sign, weight)| sign * weight).sum::<f64>() <= 0.0 {
                    weights.iter_mut().zip(signs()).for_each(|(weight, sign)| *weight += sign * f64::from(label));
                }
            }
            run.spend(train.len());
            if run.is_over() {
                break;
            }
        }
        let model = DelayPuf::from_chains(Design::ARBITER, &[weights])?;
        Ok(Trial { complete: data.validation().is_mastered_by(&model)?, model })
    }
}

fn main() -> anyhow::Result<()> {
    let challenges = Challenges::random(64, 20_000, 1)?;
    let responses = Blueprint::new(Design::ARBITER, 64).device(2)?.eval(&challenges)?;
    let stored_in_reverse = CrpSet::new(Mapping::from(BitOrder::Reversed).apply(&challenges)?, responses)?;

    let result = evaluate(&Modelling::new(Perceptron { epochs: 10 }), stored_in_reverse, &Control::default())?;
    println!("accuracy {}, challenge bits {}", result.score.accuracy, result.fitted.mapping);
    Ok(())
}
