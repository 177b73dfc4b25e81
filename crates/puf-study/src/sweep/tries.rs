//! Several tries at one attack, shown as one.

use super::{Sweep, attack::Attacks, columns::Row};
use crate::{Done, Exhibit};

type Try<'a> = Done<'a, Attacks>;

/// The finished tries of each attack, with the one that stands for them first: a success, or else the best. A run that
/// is no try is alone.
pub fn by_attack<'a>(done: &'a [Try<'a>]) -> Vec<Vec<&'a Try<'a>>> {
    let are_tries_at_one = |a: &Try, b: &Try| a.spec.seed == b.spec.seed && a.spec.cell == b.spec.cell;
    let best_first = |tries: &'a [Try<'a>]| {
        let mut tries: Vec<_> = tries.iter().collect();
        tries.sort_by(|a, b| {
            b.outcome.solved.cmp(&a.outcome.solved).then(b.outcome.score().total_cmp(&a.outcome.score()))
        });
        tries
    };
    done.chunk_by(are_tries_at_one).map(best_first).collect()
}

/// Makes the work in an attack's row that of all its finished tries.
pub fn add_up_work(row: &mut Row, tries: &[&Try]) {
    let outcomes = || tries.iter().map(|done| &done.outcome);
    row.insert("samples".into(), outcomes().map(|outcome| outcome.samples).sum::<u64>().into());
    row.insert("starts".into(), outcomes().map(|outcome| outcome.starts).sum::<usize>().into());
    row.insert("seconds".into(), outcomes().map(|outcome| outcome.seconds).sum::<f64>().into());
}

/// The model of each attack that has tries, and a line on where it is from.
pub fn models(sweep: &Sweep, attacks: &[Vec<&Try>]) -> Vec<Exhibit> {
    let mut exhibits = Vec::new();
    for (number, tries) in (1..).zip(attacks) {
        let Done { spec, outcome, .. } = tries[0];
        let Some(file) = outcome.model.clone() else { continue };
        let name = if attacks.len() == 1 { "model".into() } else { format!("model-{number}") };
        let result = if outcome.solved { "succeeded" } else { "came closest, and none has succeeded" };
        let caption = format!("Of {} finished tries, this one {result}: {}.", tries.len(), sweep.describe(spec));
        exhibits.push(Exhibit::Model { name, file, caption });
    }
    exhibits
}
