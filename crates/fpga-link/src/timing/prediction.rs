//! The uniformity and the uniqueness that routed delays predict.

use std::{collections::BTreeMap, fmt};

use puf_core::{Challenges, Circuit, Routed, circuit::Node, ndarray::aview2, weights_from_delays};
use puf_metrics::percentage;
use serde::Serialize;

use super::{Sdf, chains::ChainDelays};
use crate::{Result, hardware::Hardware};

/// As many chips as the PUF paper's cluster has. With these challenges, a figure is good to about one point.
const CHIPS: usize = 100;
const CHALLENGES: usize = 4096;
/// A chain with fewer stages leans further on each chip, so its mean takes more chips. They get fewer challenges.
const SHORT_CHAIN: usize = 32;
const CHIPS_FOR_SHORT_CHAINS: usize = 1000;
const CHALLENGES_FOR_SHORT_CHAINS: usize = 1024;
/// The stages that a report names for each chain.
const WORST_STAGES: usize = 3;
/// Sums of decimal delays that are equal can differ by this much in binary.
const ROUNDING_PS: f64 = 1e-6;

/// What a timing model and an assumed process variation say of the chips of one bitstream.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The assumed standard deviation of each path through a stage, from chip to chip.
    pub variation_ps: f64,
    /// Each chain.
    pub chains: Vec<ChainPrediction>,
    /// Each bit of the final response.
    pub response: Vec<Figures>,
    /// The longest time from a clock edge to the end of a chain.
    pub crossing_ns: f64,
    /// The chips, to simulate.
    #[serde(skip)]
    pub routed: Routed,
}

/// The figures of one signal, as means over simulated chips.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The share of ones.
    pub uniformity: f64,
    /// The share of challenges on which two chips differ.
    pub uniqueness: f64,
}

/// The prediction for one chain.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChainPrediction {
    /// Those of its last arbiter.
    #[serde(flatten)]
    pub figures: Figures,
    /// The RMS, over random challenges, of the delay difference that routing alone gives. Of several arbiters, the most.
    pub routing_ps: f64,
    /// The stages whose paths differ most, worst first.
    pub worst_stages: Vec<UnevenStage>,
    /// How much later routing makes the top path between the last stage and the decision. It is pure bias.
    pub arbiter_lag_ps: f64,
}

/// A stage whose two paths differ. A lag is how much longer the way to the top output takes, less what the stages beside
/// it make up for.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UnevenStage {
    /// Its number, from 0.
    pub stage: usize,
    /// The lag with a challenge bit of 0.
    pub straight_ps: f64,
    /// The lag with a challenge bit of 1.
    pub crossed_ps: f64,
}

impl UnevenStage {
    fn size_ps(&self) -> f64 {
        self.straight_ps.abs().max(self.crossed_ps.abs())
    }
}

impl Prediction {
    /// Predicts from the delays of a design that a [`Project`](crate::Project) wrote for `circuit`.
    ///
    /// # Errors
    /// If the delays are not of such chains, or the variation is out of range.
    pub fn new(sdf: &Sdf, circuit: &Circuit, variation_ps: f64) -> Result<Self> {
        let hardware = Hardware::new(circuit)?;
        let delays = super::chains::read(sdf, &hardware)?;
        let by_arbiter = delays.iter().map(weights_by_arbiter).collect::<Result<Vec<_>>>()?;

        let weights = by_arbiter.iter().filter_map(|arbiters| arbiters.values().next_back().cloned()).collect();
        let mut biases = vec![BTreeMap::new(); delays.len()];
        for node in &circuit.netlist().nodes {
            if let &Node::Arbiter { chain, after: Some(after) } = node
                && let Some(weights) = by_arbiter[chain].get(&after).filter(|weights| weights[after] != 0.0)
            {
                biases[chain].insert(after, weights[after]);
            }
        }
        let routed = Routed::new(super::taps::puf(&hardware, weights, &biases)?, variation_ps)?;

        let mut figures = simulate(&routed, circuit)?;
        let response = figures.split_off(delays.len());
        let chain = |((delays, arbiters), figures): ((&ChainDelays, &BTreeMap<usize, Vec<f64>>), Figures)| {
            let rms = |weights: &Vec<f64>| weights.iter().map(|weight| weight * weight).sum::<f64>().sqrt();
            let routing_ps = arbiters.values().map(rms).fold(0.0, f64::max);
            let (worst_stages, arbiter_lag_ps) = spoilers(delays);
            ChainPrediction { figures, routing_ps, worst_stages, arbiter_lag_ps }
        };
        let chains = delays.iter().zip(&by_arbiter).zip(figures).map(chain).collect();
        let crossing_ns = delays.iter().map(|chain| chain.crossing).fold(0.0, f64::max) / 1e3;
        Ok(Self { variation_ps, chains, response, crossing_ns, routed })
    }

    /// The most delay difference that routing gives any chain. It is 0 if both paths are the same everywhere.
    pub fn routing_ps(&self) -> f64 {
        self.chains.iter().map(|chain| chain.routing_ps).fold(0.0, f64::max)
    }

    /// How far the worst chain's uniformity and uniqueness are from one half, together. Less is better.
    pub fn shortfall(&self) -> f64 {
        let shortfall = |Figures { uniformity, uniqueness }| (uniformity - 0.5).abs() + (uniqueness - 0.5).abs();
        self.chains.iter().map(|chain| shortfall(chain.figures)).fold(0.0, f64::max)
    }
}

fn cleaned(ps: f64) -> f64 {
    if ps.abs() < ROUNDING_PS { 0.0 } else { ps }
}

/// For each arbiter, the weights of the stages before it and its bias.
fn weights_by_arbiter(delays: &ChainDelays) -> Result<BTreeMap<usize, Vec<f64>>> {
    let weights = |(&after, lag): (&usize, &f64)| {
        let mut weights = weights_from_delays(aview2(&delays.stages[..after]))?;
        weights[after] += lag;
        Ok((after, weights.iter().copied().map(cleaned).collect()))
    };
    delays.arbiter_lags.iter().map(weights).collect()
}

/// The most uneven stages, and the lag of the last arbiter. What a neighbour makes up for does not count.
fn spoilers(delays: &ChainDelays) -> (Vec<UnevenStage>, f64) {
    // Each weight is the sum of two parts: one from the stage before it, and one from the stage after it.
    let mut parts = vec![0.0];
    for [top, bottom, down, up] in &delays.stages {
        let (straight, crossed) = (top - bottom, up - down);
        parts.extend([(straight - crossed) / 2.0, (straight + crossed) / 2.0]);
    }
    parts.push(delays.arbiter_lags[&delays.stages.len()]);
    for [before, after] in parts.as_chunks_mut().0 {
        if *before * *after < 0.0 {
            let left = *before + *after;
            (*before, *after) = if before.abs() > after.abs() { (left, 0.0) } else { (0.0, left) };
        }
    }
    let lags = |(stage, [first, second]): (usize, &[f64; 2])| UnevenStage {
        stage,
        straight_ps: cleaned(second + first),
        crossed_ps: cleaned(second - first),
    };
    let stages = parts[1..].as_chunks().0.iter().enumerate().map(lags);
    let mut stages: Vec<_> = stages.filter(|stage| stage.size_ps() > 0.0).collect();
    stages.sort_by(|a, b| b.size_ps().total_cmp(&a.size_ps()));
    stages.truncate(WORST_STAGES);
    (stages, cleaned(parts[parts.len() - 1]))
}

/// The figures of each chain, and then of each response bit.
fn simulate(routed: &Routed, circuit: &Circuit) -> Result<Vec<Figures>> {
    let is_short = (0..circuit.chains()).any(|chain| circuit.stages(chain) < SHORT_CHAIN);
    let (chips, crps) =
        if is_short { (CHIPS_FOR_SHORT_CHAINS, CHALLENGES_FOR_SHORT_CHAINS) } else { (CHIPS, CHALLENGES) };
    let challenges = Challenges::random(circuit.challenge_bits(), crps, 0)?;
    let read = |index| routed.chip(0, index)?.chain_responses(&challenges);
    let chips = (0..chips).map(read).collect::<puf_core::Result<Vec<_>>>()?;
    let figures = |bit: usize| {
        let signal = chips.iter().map(|chip| chip.bit(bit)).collect::<puf_core::Result<Vec<_>>>()?;
        let ones: f64 = signal.iter().map(|chip| Ok(puf_metrics::uniformity(chip)?.estimate)).sum::<Result<_>>()?;
        Ok(Figures { uniformity: ones / chips.len() as f64, uniqueness: puf_metrics::uniqueness(&signal)?.estimate })
    };
    (0..chips[0].width()).map(figures).collect()
}

impl fmt::Display for Prediction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shares = |name: String, figures: &Figures| {
            let [uniformity, uniqueness] = [figures.uniformity, figures.uniqueness].map(|share| percentage(share, 1));
            format!("{name:<9} {uniformity:>9}%  {uniqueness:>9}%")
        };
        let spoilers = if self.routing_ps() > 0.0 { "  Most uneven" } else { "" };
        writeln!(f, "          Uniformity  Uniqueness    Routing{spoilers}")?;
        for (number, chain) in self.chains.iter().enumerate() {
            let stages = chain.worst_stages.iter().map(|one| format!("stage {} ({:.0} ps)", one.stage, one.size_ps()));
            let arbiter =
                (chain.arbiter_lag_ps != 0.0).then(|| format!("arbiter ({:.0} ps)", chain.arbiter_lag_ps.abs()));
            let spoilers = stages.chain(arbiter).collect::<Vec<_>>().join(", ");
            let line = format!(
                "{}  {:>6.0} ps  {spoilers}",
                shares(format!("chain {number}"), &chain.figures),
                chain.routing_ps
            );
            writeln!(f, "{}", line.trim_end())?;
        }
        for (bit, figures) in self.response.iter().enumerate() {
            let name = if self.response.len() == 1 { "response".into() } else { format!("bit {bit}") };
            writeln!(f, "{}", shares(name, figures))?;
        }
        writeln!(f, "Routing is the RMS delay difference that is the same on every chip.")?;
        let variation = self.variation_ps;
        writeln!(
            f,
            "These are predictions from a timing model, at an assumed variation of {variation} ps for each path."
        )
    }
}
