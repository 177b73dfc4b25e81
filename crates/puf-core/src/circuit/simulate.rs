//! Runs any circuit on tiles of challenges, with exact signs. Gates work on 256 challenges at once.

use std::cmp::Ordering;

use bitvec::prelude::*;

use super::{
    Circuit, Feed, Netlist, Node, Sources, Wire,
    demand::Demand,
    sources::{gate, value, xor},
};
use crate::{
    Mapping,
    kernel::{Lanes, Packed, Precision, TILE, Tile},
    race::{Chain, sign_words},
    reader::{Noise, Readings, TileNoise, below},
    with_simd,
};

/// A circuit and its weights, made ready for the kernel.
pub(crate) struct Simulation {
    circuit: Circuit,
    /// In the order of the steps.
    arbiters: Vec<Arbiter>,
    /// The hidden nodes in order, each with its place in `arbiters` if it has one.
    steps: Vec<(usize, Option<usize>)>,
}

struct Arbiter {
    chain: usize,
    after: Option<usize>,
    /// The stages before it, as a chain of their own.
    stages: Chain,
    /// How many of the chain's drivers come before it.
    drivers: usize,
    /// The share of the chain's stages that come before it. Noise builds up along a chain, so it has that share of the
    /// variance.
    share: f32,
    /// Tells its noise from that of the chain's other arbiters.
    noise_key: u16,
    /// Whether its features, and the one at the arbiter, are those of its source as they stand.
    reads_source: bool,
    /// The first feed that has the same features as its own before any driver acts.
    alike_feed: usize,
    /// Its answer is needed only where all of these are 1.
    conditions: Vec<Wire>,
}

impl Arbiter {
    fn new(netlist: &Netlist, node: usize, weights: &[Vec<f64>], precision: Precision) -> Option<Self> {
        let Node::Arbiter { chain, after } = netlist.nodes[node] else { return None };
        let (&bias, weights) = weights[chain].split_last()?;
        let before = after.unwrap_or(weights.len());
        // The arbiter of a plain loop goes by the stage that it drives, which keeps the noise that each seed has had.
        let driven = netlist.feed_of(chain).inputs.iter().position(|&input| input == Wire::of(node));
        let (feed, drivers) = (netlist.feed_of(chain), netlist.drivers_before(chain, after).len());
        let reads_source = match after {
            None => feed.drivers.is_empty() && feed.features.len() == netlist.sources[feed.source].features,
            Some(after) => drivers == 0 && feed.features.iter().copied().take(after + 1).eq(0..=after),
        };
        let is_alike = |other: &Feed| other.source == feed.source && other.features == feed.features;
        Some(Self {
            alike_feed: netlist.feeds.iter().position(is_alike)?,
            reads_source,
            conditions: Vec::new(),
            chain,
            after,
            stages: Chain::new(&weights[..before], if after.is_none() { bias } else { 0.0 }, precision),
            drivers,
            share: before as f32 / weights.len() as f32,
            noise_key: after.map_or(0, |after| driven.unwrap_or(1 << 15 | after) as u16),
        })
    }
}

impl Simulation {
    /// A simulation in which every arbiter answers every challenge.
    pub fn new(circuit: &Circuit, weights: &[Vec<f64>], precision: Precision) -> Self {
        let netlist = circuit.netlist();
        let everywhere = Demand { order: netlist.order.clone(), conditions: vec![Vec::new(); netlist.nodes.len()] };
        Self::for_demand(circuit, weights, precision, everywhere)
    }

    /// A simulation for [`Runner::respond`], which gives the response bits alone.
    pub fn of_responses(circuit: &Circuit, weights: &[Vec<f64>]) -> Self {
        Self::for_demand(circuit, weights, Precision::Fine, Demand::of(circuit.netlist()))
    }

    fn for_demand(circuit: &Circuit, weights: &[Vec<f64>], precision: Precision, mut demand: Demand) -> Self {
        let netlist = circuit.netlist();
        let (mut arbiters, mut steps) = (Vec::new(), Vec::new());
        for &node in demand.order.iter().filter(|&&node| netlist.is_hidden[node]) {
            let conditions = std::mem::take(&mut demand.conditions[node]);
            let arbiter =
                Arbiter::new(netlist, node, weights, precision).map(|arbiter| Arbiter { conditions, ..arbiter });
            steps.push((node, arbiter.is_some().then_some(arbiters.len())));
            arbiters.extend(arbiter);
        }
        Self { circuit: circuit.clone(), arbiters, steps }
    }

    /// The number of arbiters, those of loops included.
    pub fn arbiters(&self) -> usize {
        self.arbiters.len()
    }
}

/// One thread's scratch space for a [`Simulation`].
pub(crate) struct Runner<'a> {
    simulation: &'a Simulation,
    sources: Sources,
    /// The features of a chain that has drivers.
    tile: Tile,
    /// The feed that `tile` holds, and how many of its drivers are worked in.
    held: Option<(usize, usize)>,
    /// Those features before any driver acts, and the [alike feed](Arbiter::alike_feed) that they are of.
    gathered: (Tile, Option<usize>),
    delays: Lanes,
}

impl<'a> Runner<'a> {
    pub fn new(simulation: &'a Simulation) -> Self {
        let feeds = simulation.circuit.netlist().feeds.iter();
        let longest = feeds.map(|feed| feed.features.len()).max().unwrap_or(1);
        let sources = Sources::new(&simulation.circuit);
        Self {
            simulation,
            sources,
            tile: Tile::new(longest),
            held: None,
            gathered: (Tile::new(longest), None),
            delays: Lanes::default(),
        }
    }

    pub fn load(&mut self, rows: &[u64]) {
        self.sources.load(rows, Mapping::default());
        self.gathered.1 = None;
    }

    /// Runs the circuit without noise, and shows `visit` each chain's number, its delays and the true size of a 1 in them.
    pub fn run(&mut self, mut visit: impl FnMut(usize, &Lanes, f64)) {
        self.run_with(|runner, _, arbiter| {
            let answers = runner.race(arbiter);
            if arbiter.after.is_none() {
                visit(arbiter.chain, &runner.delays, arbiter.stages.unit);
            }
            answers
        });
    }

    /// Runs the circuit without noise. An arbiter that few challenges need answers only those.
    pub fn respond(&mut self) {
        let netlist = self.simulation.circuit.netlist();
        with_simd!(simd => self.run_with(#[inline(always)] |runner, _, arbiter| {
            if arbiter.conditions.is_empty() || !arbiter.reads_source || arbiter.after.is_some() {
                return runner.race(arbiter);
            }
            let mut needed = [u64::MAX; TILE / 64];
            for &wire in &arbiter.conditions {
                let holds = value(wire, &runner.sources.values);
                needed.iter_mut().zip(holds).for_each(|(needed, holds)| *needed &= holds);
            }
            let tile = &runner.sources.tiles[netlist.feed_of(arbiter.chain).source];
            arbiter.stages.answers_to_few(simd, tile, needed).unwrap_or_else(|| runner.race(arbiter))
        }))
    }

    /// Fills `columns` with the last few of: each chain's answer, and then each response bit.
    pub fn results(&self, columns: &mut [Packed]) {
        let netlist = self.simulation.circuit.netlist();
        let answers = netlist.chains.iter().map(|chain| Wire::of(chain.answer));
        for (column, wire) in columns.iter_mut().rev().zip(answers.chain(netlist.responses.iter().copied()).rev()) {
            *column = value(wire, &self.sources.values);
        }
    }

    /// Fills each arbiter's delays, scaled so that all have the same noise. A delay is infinite where the first response
    /// bit would stay the same if that arbiter alone gave the other answer.
    pub fn margins(&mut self, margins: &mut [[f32; TILE]]) {
        let response = self.simulation.circuit.netlist().responses[0];
        let mut steady = Vec::new();
        self.run_with(|runner, index, arbiter| {
            steady.push(runner.race(arbiter));
            let scale = arbiter.stages.unit as f32 / arbiter.share.sqrt();
            margins[index] = runner.delays.0.map(|delay| delay * scale);
            steady[index]
        });
        let before = value(response, &self.sources.values);
        for (flipped, margins) in margins.iter_mut().enumerate() {
            self.run_with(|runner, index, arbiter| match index.cmp(&flipped) {
                Ordering::Equal => steady[index].map(|word| !word),
                Ordering::Greater if arbiter.drivers > 0 => runner.race(arbiter),
                _ => steady[index],
            });
            let changes = xor(before, value(response, &self.sources.values));
            changes.view_bits::<Lsb0>().iter_zeros().for_each(|challenge| margins[challenge] = f32::INFINITY);
        }
    }

    #[inline(always)]
    fn run_with(&mut self, mut decide: impl FnMut(&mut Self, usize, &Arbiter) -> Packed) {
        let Simulation { circuit, arbiters, steps } = self.simulation;
        self.held = None;
        for &(node, arbiter) in steps {
            self.sources.values[node] = match arbiter {
                Some(index) => decide(self, index, &arbiters[index]),
                None => gate(&circuit.netlist().nodes[node], &self.sources.values),
            };
        }
    }

    /// The answers of one arbiter without noise. It leaves their delays, whose signs are true for a chain's last arbiter.
    fn race(&mut self, arbiter: &Arbiter) -> Packed {
        let netlist = self.simulation.circuit.netlist();
        let (number, feed) = (netlist.chains[arbiter.chain].feed, netlist.feed_of(arbiter.chain));
        let mut tile = &self.sources.tiles[feed.source];
        if !arbiter.reads_source {
            let worked_in = self.held.filter(|&(held, _)| held == number).map(|(_, drivers)| drivers);
            if worked_in.is_none() {
                let (gathered, of_feed) = &mut self.gathered;
                if of_feed.replace(arbiter.alike_feed) == Some(arbiter.alike_feed) {
                    self.tile.restore(gathered);
                } else {
                    gathered.gather(tile, &feed.features);
                    self.tile.copy_features(gathered);
                }
            }
            if worked_in.is_none_or(|worked_in| worked_in < arbiter.drivers) {
                let drivers = feed.drivers[worked_in.unwrap_or(0)..arbiter.drivers].iter();
                self.tile.negate(drivers.map(|driver| (&driver.negates, value(driver.wire, &self.sources.values))));
                self.held = Some((number, arbiter.drivers));
            }
            tile = &self.tile;
        }
        arbiter.stages.delays(tile, &mut self.delays);
        let signs = sign_words(bytemuck::cast_ref(&self.delays.0));
        // The stages that come later, whatever drives them, give those before the arbiter one common factor: the feature
        // at the arbiter.
        arbiter.after.map_or(signs, |after| xor(signs, tile.feature(after)))
    }
}

/// Draws noisy readings of a circuit.
pub(crate) struct Reader<'a> {
    runner: Runner<'a>,
    noise: TileNoise<'a>,
    /// For each arbiter, its answers without noise and its chances. Those of one with no drivers serve every repeat.
    races: Vec<(Packed, Lanes)>,
}

impl<'a> Reader<'a> {
    pub fn new(simulation: &'a Simulation, noise: &'a Noise) -> Self {
        let races = vec![Default::default(); simulation.arbiters.len()];
        Self { runner: Runner::new(simulation), noise: TileNoise::new(noise), races }
    }
}

impl<'a> Readings<'a> for Reader<'a> {
    fn load(&mut self, rows: &'a [u64], first_index: u64) {
        self.runner.load(rows);
        self.noise.load(first_index);
    }

    fn read(&mut self, repeat: u32, columns: &mut [Packed]) {
        let Self { runner, noise, races } = self;
        runner.run_with(|runner, index, arbiter| {
            // The last arbiter has a chance of a 1, and any other a chance of being wrong.
            let (answers, chances) = &mut races[index];
            if repeat == 0 || arbiter.drivers > 0 {
                let steady = runner.race(arbiter);
                *chances = runner.delays;
                if arbiter.after.is_some() {
                    *answers = steady;
                    with_simd!(_ => chances.0.iter_mut().for_each(|delay| *delay = delay.abs()));
                }
                noise.to_chances(chances, arbiter.stages.unit, arbiter.share);
            }
            xor(*answers, below(&noise.draw(repeat, arbiter.chain, arbiter.noise_key), chances))
        });
        runner.results(columns);
    }
}
