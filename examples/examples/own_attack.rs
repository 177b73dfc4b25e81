//! An attack of your own is scored like any other. This one adds chains until its model fits.

use puf_attacks::{Attack, Budget, Control, Ending, Fitted, Mapped, Modelling, evaluate};
use puf_core::{Blueprint, Challenges, CrpSet, DelayPuf, Design, Puf};

struct Growing {
    most_chains: usize,
}

impl Attack for Growing {
    type Model = Mapped<DelayPuf>;

    fn run(&self, train: &CrpSet, control: &Control) -> puf_attacks::Result<Fitted<Self::Model>> {
        let each = control.clone().with_budget(control.budget.share(self.most_chains));
        let mut chains = 1;
        loop {
            let fitted = Modelling::lr(Design::Xor { chains }).run(train, &each)?;
            if fitted.effort.ending == Ending::Complete || chains >= self.most_chains {
                return Ok(fitted);
            }
            chains += 1;
        }
    }
}

fn main() -> anyhow::Result<()> {
    let unknown = Blueprint::new(Design::Xor { chains: 4 }, 64).device(1)?;
    let crps = unknown.crps(&Challenges::random(64, 50_000, 2)?)?;

    let result =
        evaluate(&Growing { most_chains: 6 }, crps, &Control::default().with_budget(Budget::Samples(60_000_000)))?;
    println!("{} fits, with accuracy {}", result.fitted.model.inner.design(), result.score.accuracy);
    Ok(())
}
