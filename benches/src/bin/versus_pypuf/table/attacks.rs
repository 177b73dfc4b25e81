//! A fixed amount of work by each attack, and prediction by the models that are not made of chains.

use anyhow::Result;
use puf_attacks::{Attack, Budget, Control, Features, Mapped, Method, MethodSpec, Model, Options};
use puf_core::{CrpSet, Puf};
use serde_json::json;

use super::{
    Operation,
    cell::{Cell, check_responses},
    operation,
};

const PASSES: usize = 10;

/// Each method that searches, and the design that it is told.
const SEARCHES: [(&str, Option<&str>); 6] = [
    ("lr-alone", Some("xor:5")),
    ("lr", None),
    ("lr", Some("permutation:5")),
    ("reliability", Some("xor:5")),
    ("paper-lr", Some("xor:5")),
    ("split-lr", Some("ipuf:1,5")),
];

/// A fit of a polynomial: its method and terms, the design that it is fitted to, and its sizes.
type Fit = (&'static str, Features, &'static str, [usize; 2]);

const FITS: [Fit; 3] = [
    ("lmn", Features::QUADRATIC, "xor:4", [300, 10_000]),
    ("least-squares", Features::LINEAR, "optical:4", [1000, 30_000]),
    ("least-squares", Features::QUADRATIC, "optical:4", [300, 5000]),
];

pub fn all() -> Vec<Operation> {
    let mut all = Vec::from(SEARCHES.map(|(method, design)| {
        let told = design.map_or("no design".into(), |design| format!("`{design}`"));
        operation(format!("`{method}`, {told}, {PASSES} passes"), &[10_000, 100_000], move |cell| {
            let attack =
                method.parse::<Method>()?.attack_on(design.map(str::parse).transpose()?, Options::default())?;
            // Nothing can be learned of this device, so no run ends early.
            let (crps, work) = (cell.repeated("xor:40")?, (PASSES * cell.size) as u64);
            let fitted = cell.ours(|| attack.run(&crps, &Control::default().with_budget(Budget::Samples(work))))?;
            anyhow::ensure!(fitted.effort.samples >= work, "the attack ended early");
            cell.compared &= method == "lr-alone";
            cell.theirs("lr", json!({"chains": 5, "passes": PASSES})).map(drop)
        })
    }));
    for fit @ (method, features, design, sizes) in FITS {
        let name = format!("`{method}`, degree {}, on `{design}`", features.degree);
        let arguments = move || json!({"method": method, "design": design, "degree": features.degree});
        all.push(operation(name.clone(), &sizes, move |cell| {
            let crps = prepare(cell, fit)?;
            cell.ours(|| run(fit, &crps))?;
            cell.theirs("fit", arguments()).map(drop)
        }));
        all.push(operation(format!("Predict by {name}"), &sizes, move |cell| {
            let crps = prepare(cell, fit)?;
            let model = run(fit, &crps)?;
            let ours = cell.ours(|| model.eval(crps.challenges()))?;
            // pypuf's linear model has no constant term, so it is another model.
            let theirs = cell.theirs("predict", arguments())?.filter(|_| features.degree == 2);
            check_responses(&ours, theirs, 0.01)
        }));
    }
    all
}

fn prepare(cell: &mut Cell, (_, features, design, _): Fit) -> Result<CrpSet> {
    // pypuf stores every term of every challenge, and takes minutes past this.
    cell.compared &= features.terms(cell.stages)? * cell.size < 30_000_000;
    cell.crps(design)
}

fn run((method, features, ..): Fit, crps: &CrpSet) -> Result<Mapped<Model>> {
    let (degree, variables) = (Some(features.degree), Some(features.variables));
    let attack = MethodSpec { method: Some(method.parse()?), degree, variables, ..MethodSpec::default() }
        .attack(None, Options::default())?;
    Ok(attack.run(crps, &Control::default())?.model)
}
