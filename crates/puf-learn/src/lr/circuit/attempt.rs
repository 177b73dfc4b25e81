//! One run.

use std::sync::Arc;

use puf_core::{circuit::Node, seed};
use rand::{Rng as _, seq::IndexedRandom};

use super::{
    descent::{Descent, Pace},
    engine::{Engine, Fit},
    forks::Fork,
    knob,
    likelihood::{Likelihood, chains_under},
};
use crate::{
    Dataset, Run, Samples,
    lr::{
        descent::BASE_GAIN,
        weights::{gain, randomise, set_gain},
    },
};

pub(super) struct Candidate {
    pub chains: Vec<Vec<f32>>,
    pub fit: Fit,
    pub complete: bool,
}

pub(super) struct Attempt<'a, 'r> {
    descent: Descent,
    train: Samples,
    validation: Samples,
    check: Samples,
    used: Vec<usize>,
    memory: f32,
    ceiling: f32,
    run: &'a mut Run<'r>,
}

macro_rules! say { ($($t:tt)*) => { if knob!("V", 0.0) > 0.0 { eprintln!($($t)*) } } }

impl<'a, 'r> Attempt<'a, 'r> {
    pub fn new(likelihood: Arc<Likelihood>, data: &Dataset, run: &'a mut Run<'r>) -> Self {
        let mut rng = seed::rng(run.seed, &[]);
        let circuit = likelihood.circuit.clone();
        let mut chains: Vec<Vec<f32>> = (0..circuit.chains()).map(|chain| vec![0.0; circuit.stages(chain) + 1]).collect();
        chains.iter_mut().for_each(|chain| randomise(chain, &mut rng));
        let used = chains_under(circuit.netlist(), circuit.netlist().responses[0].node);
        let weights: usize = used.iter().map(|&chain| chains[chain].len()).sum();
        let train = data.train();
        let n = train.len() as f32;
        let spread = run.attempt.min(1) as f32 * knob!("SPREAD", 1.0);
        let doublings = (run.attempt as f32 + 1.0).log2();
        let wanted = knob!("MEM", 200.0) * weights as f32 * (spread * rng.random_range(-0.5..=1.0 + doublings)).exp2();
        let memory = wanted.min(n * knob!("MOST", 1.0) * (spread * rng.random_range(-1.0..0.5)).exp2());
        let ceiling = (knob!("CEIL", 0.4) * n / weights as f32).clamp(knob!("CMIN", 8.0), 1500.0);
        let check = train.slice(0..(16 * weights).max(8192));
        let descent = Descent::new(Engine::new(likelihood), chains, rng);
        Self { descent, train, validation: data.validation().slice(0..4096), check, used, memory, ceiling, run }
    }

    fn pace(&self, memory: f32, max_gain: f32) -> Pace {
        Pace { memory, least_gain: BASE_GAIN.min(max_gain), max_gain, shrink: 1.0 }
    }

    pub fn fresh(mut self) -> Candidate {
        let g0 = knob!("G0", 0.48);
        if knob!("GROW", 1.0) > 0.0 && self.levels().iter().flatten().any(|&l| l > 0) {
            let all = self.used.clone();
            self.grow(&all);
            let best = self.annealed(2.0);
            return self.repair(best);
        }
        let noise = (self.validation.len() as f32).powf(-0.5);
        let lifetime = knob!("LIFE", 20.0) * (1.0 + (self.run.attempt as f32 + 1.0).log2());
        let pace = Pace { memory: self.memory, least_gain: g0, max_gain: g0, shrink: knob!("SHRINK", 1.0) };
        let (mut age, mut fit) = (0.0, Fit::default());
        while age < lifetime && !self.run.is_over() && fit.correlation < (4.5 * noise).max(0.1) {
            self.descent.advance(&self.train, pace, 2.0 * self.memory, self.run);
            age += 2.0;
            fit = self.descent.fit(&self.validation, self.run);
        }
        say!("  explore mem {} age {age} corr {:.3}", self.memory, fit.correlation);
        if fit.correlation < 3.0 * noise {
            return Candidate { chains: self.descent.chains, fit, complete: false };
        }
        let best = self.annealed(g0);
        self.repair(best)
    }

    fn levels(&self) -> Vec<Option<usize>> {
        let netlist = self.descent.engine.likelihood.circuit.netlist();
        let mut roles: Vec<Option<(bool, usize)>> = vec![None; netlist.nodes.len()];
        roles[netlist.responses[0].node] = Some((false, 0));
        for &node in netlist.order.iter().rev() {
            let Some((selects, depth)) = roles[node] else { continue };
            for (i, input) in netlist.inputs_of(node).into_iter().enumerate() {
                let is_mux = matches!(netlist.nodes[node], Node::Mux { .. }) && !selects;
                let role = (selects || is_mux && i == 0, depth + usize::from(is_mux && i > 0));
                roles[input] = Some(roles[input].map_or(role, |old| old.min(role)));
            }
        }
        netlist.chains.iter().map(|chain| roles[chain.answer].filter(|r| r.0).map(|r| r.1)).collect()
    }

    fn grow(&mut self, changed: &[usize]) {
        let mut forks = Fork::all(self.descent.engine.likelihood.circuit.netlist());
        forks.retain(|fork| fork.selectors.iter().all(|c| changed.contains(c)));
        let check = self.train.slice(0..knob!("GCHECK", 65536.0) as usize);
        let is_selector = |chain: &usize| forks.iter().any(|fork| fork.selectors.contains(chain));
        for fork in &forks {
            for &chain in &fork.selectors { set_gain(&mut self.descent.chains[chain], 1e-3); self.descent.frozen[chain] = true; }
        }
        for level in forks.chunk_by(|a, b| a.depth == b.depth) {
            let mut best = self.descent.chains.clone();
            let mut score = -1.0;
            for trial in 0..knob!("TRIES", 4.0) as usize {
                let Descent { chains, rng, frozen, .. } = &mut self.descent;
                for fork in level {
                    let [a, b] = fork.sides.each_ref().map(|side| side.iter().copied().find(|c| !is_selector(c)).unwrap());
                    let gap: Vec<f32> = chains[a].iter().zip(&chains[b]).map(|(a, b)| a - b).collect();
                    for chain in fork.chains().filter(|c| changed.contains(c) && (!is_selector(c) || fork.selectors.contains(c))) {
                        randomise(&mut chains[chain], rng);
                        frozen[chain] = false;
                    }
                    if let [only] = fork.selectors[..] && trial % 2 == 1 && gap.len() == chains[only].len() && gain(&gap) > 0.0 {
                        chains[only] = gap;
                        set_gain(&mut chains[only], BASE_GAIN);
                    }
                }
                let memory = self.memory * knob!("GMEM", 0.25);
                for g in [knob!("GA", 0.7), knob!("GB", 1.5), knob!("GC", 3.0)] {
                    for fork in level { for &chain in &fork.selectors { self.descent.floors[chain] = g; } }
                    let pace = Pace { memory, least_gain: knob!("GLEAF", 0.1), max_gain: knob!("GMAX", 0.48), shrink: 1.0 };
                    self.descent.advance(&self.train, pace, knob!("GLEN", 2.0) * memory, self.run);
                }
                let tried = self.descent.chains.clone();
                if trial == 0 {
                    best = tried;
                    score = self.descent.fit(&check, self.run).correlation;
                    continue;
                }
                for fork in level {
                    self.descent.chains.clone_from(&best);
                    fork.chains().for_each(|chain| self.descent.chains[chain].clone_from(&tried[chain]));
                    let next = self.descent.fit(&check, self.run).correlation;
                    if next > score { score = next; best.clone_from(&self.descent.chains); }
                }
                self.descent.chains.clone_from(&best);
            }
            self.descent.chains = best;
            for fork in level { for &chain in &fork.selectors { self.descent.floors[chain] = knob!("GDONE", 6.0); } }
            self.truth(level[0].depth);
        }
        self.descent.floors.fill(0.0);
    }

    fn truth(&self, level: usize) {
        if knob!("V", 0.0) == 0.0 { return }
        let c = self.descent.engine.likelihood.circuit.clone();
        let levels = self.levels();
        let truth = puf_core::Blueprint::of(c).device(knob!("S", 1.0) as u64).unwrap().puf().chains();
        let truth: Vec<Vec<f32>> = truth.iter().map(|c| c.iter().map(|&w| w as f32).collect()).collect();
        let mut line = String::new();
        for chain in (0..truth.len()).filter(|&c| levels[c] == Some(level)) {
            let (t, cos) = truth.iter().map(|t| crate::lr::weights::cosine(t, &self.descent.chains[chain]).abs()).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            line += &format!(" L{}:{cos:.2}", levels[t].map_or(9, |l| l));
        }
        eprintln!("   level {level}:{line}");
    }

    pub fn resume(mut self, chains: &[Vec<f32>]) -> Candidate {
        self.descent.restart(chains);
        let best = self.annealed(4.0);
        self.repair(best)
    }

    fn gains(&self) -> Vec<f32> {
        self.used.iter().map(|&chain| gain(&self.descent.chains[chain])).collect()
    }

    fn annealed(&mut self, mut cap: f32) -> Candidate {
        let top = self.ceiling.min(knob!("TOP", 16.0));
        let mut mark = -1.0;
        let mut fit;
        let mut idle = 0;
        loop {
            let pace = self.pace(self.memory, cap);
            self.descent.advance(&self.train, pace, knob!("STINT", 1.0) * self.memory, self.run);
            fit = self.descent.fit(&self.check, self.run);
            if knob!("V", 0.0) > 1.0 { eprintln!("      cap {cap:.2} corr {:.3} acc {:.3} {:.1?}", fit.correlation, fit.accuracy, self.gains()); }
            let is_gaining = fit.correlation > mark + 0.001 + knob!("GAINING", 0.01) * (1.0 - mark);
            mark = fit.correlation.max(mark);
            if !is_gaining {
                idle += usize::from(cap >= top);
                let highest = self.gains().into_iter().fold(0.0, f32::max);
                cap = if highest < 0.7 * cap { top } else { (cap * knob!("RAMP", 1.6)).min(top) };
            }
            if idle >= 2 || self.run.is_over() {
                break;
            }
        }
        let gains = self.gains();
        let (least, most) = gains.iter().fold((f32::MAX, 0.0f32), |(a, b), &g| (a.min(g), b.max(g)));
        let unseen = self.descent.fit(&self.validation, self.run);
        let blind = 1.0 - self.validation.baseline() as f32;
        let complete = 1.0 - unseen.accuracy < 0.5 * blind && least >= (0.5 * most).max(2.5) && fit.certain_but_wrong < 0.008;
        say!("    corr {:.3} acc {:.3} val {:.3} cbw {:.4} gains {least:.1}..{most:.1} {complete} at {}M", fit.correlation, fit.accuracy, unseen.accuracy, fit.certain_but_wrong, self.run.spent() / 1000000);
        Candidate { chains: self.descent.chains.clone(), fit, complete }
    }

    fn repair(mut self, mut best: Candidate) -> Candidate {
        let mut failures = 0;
        let patience = knob!("PAT", 6.0) as usize + self.used.len() / 2;
        while failures < patience && !best.complete && !self.run.is_over() {
            self.descent.restart(&best.chains);
            let changed = self.change();
            let soften = knob!("SOFT", 3.0);
            for chain in &mut self.descent.chains {
                if gain(chain) > soften { set_gain(chain, soften) }
            }
            for chain in 0..self.descent.frozen.len() {
                self.descent.frozen[chain] = !changed.contains(&chain);
            }
            if knob!("GROW", 1.0) > 0.0 { self.grow(&changed); }
            for cap in [BASE_GAIN, 0.8, 1.3] {
                let pace = self.pace(self.memory, cap);
                self.descent.advance(&self.train, pace, knob!("ALONE", 1.5) * self.memory, self.run);
            }
            self.descent.frozen.fill(false);
            let next = self.annealed(soften);
            let gained = next.fit.correlation - best.fit.correlation;
            failures = if gained > 0.002 + 0.03 * (1.0 - best.fit.correlation) { 0 } else { failures + 1 };
            if gained > if next.complete { -0.003 } else { 0.0 } {
                best = next;
            }
        }
        best
    }

    fn change(&mut self) -> Vec<usize> {
        let likelihood = self.descent.engine.likelihood.clone();
        let netlist = likelihood.circuit.netlist();
        let Descent { chains, rng, .. } = &mut self.descent;
        let bluntness = |chain: &usize| f64::from(gain(&chains[*chain][..chains[*chain].len() - 1]) + 0.3).powi(-2);
        let suspect = *self.used.choose_weighted(rng, bluntness).unwrap();
        let kind = rng.random_range(0..4);
        let mut changed = vec![suspect];
        match kind {
            0 | 1 => {
                let gates = netlist.order.iter().filter(|&&node| !matches!(netlist.nodes[node], Node::Challenge(_)));
                let mut cones: Vec<Vec<usize>> = gates.map(|&node| chains_under(netlist, node)).filter(|cone| cone.contains(&suspect) && cone.len() > 1 && cone.len() < self.used.len()).collect();
                cones.sort_by_key(Vec::len);
                cones.dedup();
                if let Some(cone) = cones.choose(rng) { changed = cone.clone(); }
            }
            2 => {
                let count = rng.random_range(1..=3);
                changed = self.used.choose_multiple_weighted(rng, count, bluntness).unwrap().copied().collect();
            }
            _ => {
                let alike: Vec<usize> = self.used.iter().copied().filter(|&other| other != suspect && chains[other].len() == chains[suspect].len()).collect();
                if let Some(&other) = alike.choose(rng) {
                    chains[suspect] = chains[other].clone();
                    if rng.random() { chains[suspect].iter_mut().for_each(|w| *w = -*w); }
                    changed = vec![other];
                }
            }
        }
        if changed.len() == self.used.len() && changed.len() == 1 {
            let parts: Vec<_> = likelihood.parts.iter().filter(|part| part.chain == suspect).collect();
            let at = rng.random_range(0..parts.len());
            let end = parts.get(at + 1).map_or(chains[suspect].len(), |part| part.first_weight);
            let start = if rng.random() { 0 } else { parts[at].first_weight };
            chains[suspect][start..end].iter_mut().for_each(|w| *w = -*w);
            say!("   negate {start}..{end}");
            return changed;
        }
        say!("   repair {kind} {suspect} {changed:?}");
        changed.iter().for_each(|&chain| randomise(&mut chains[chain], rng));
        changed
    }

    pub fn finish(mut self, chains: &[Vec<f32>], all: &Samples) -> Vec<Vec<f32>> {
        self.descent.restart(chains);
        let count = all.len() as f32;
        let last = (knob!("LAST", 3.0) * count).min(30e6);
        let mut memory = self.memory.min(last / 4.0);
        let ceiling = self.ceiling * knob!("FCEIL", 1.0);
        while memory < last {
            let pace = self.pace(memory, ceiling);
            self.descent.advance(all, pace, (knob!("FLEN", 2.0) * memory).max(50e3), self.run);
            memory *= 2.0;
        }
        let mut mean = self.descent.chains.clone();
        for snapshot in 1..=32 {
            let pace = self.pace(last, ceiling);
            self.descent.advance(all, pace, (knob!("FLEN", 2.0) * last).max(500e3) / 32.0, self.run);
            for (mean, weight) in mean.iter_mut().flatten().zip(self.descent.chains.iter().flatten()) {
                *mean += (weight - *mean) / snapshot as f32;
            }
        }
        mean
    }
}
