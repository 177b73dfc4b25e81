//! Runs XOR and Interpose PUFs, and chains behind a transform, on tiles of challenges with exact signs. Any other design
//! is run as a circuit.

use fearless_simd::{f32x16, i32x16, prelude::*};
use rayon::prelude::*;

use crate::{
    Challenges, DelayPuf, Mapping, Puf, Wiring,
    kernel::{FewDelays, Form, Lanes, Packed, Precision, TILE, Tile, VECTORS},
    with_simd,
};

/// Fewer tiles than this are not worth handing to another thread.
const TILES_PER_TASK: usize = 128;

/// One or two layers of chains, made ready for the kernel.
pub(crate) struct Layers {
    bits: usize,
    /// The number of upper chains, which come first, and the interpose position.
    upper: Option<(usize, usize)>,
    /// The input transform.
    wiring: Option<Wiring>,
    chains: Vec<Chain>,
}

/// A chain that is divided by its unit, so that no size of weight troubles `f32`.
pub(crate) struct Chain {
    /// A power of two, so that dividing by it is exact.
    pub unit: f64,
    weights: Vec<f64>,
    bias: f64,
    form: Form,
    few: FewDelays,
}

impl Chain {
    pub fn new(weights: &[f64], bias: f64, precision: Precision) -> Self {
        let unit = weights.iter().fold(bias.abs().max(1e-300), |most, w| w.abs().max(most)).log2().round().exp2();
        let (weights, bias): (Vec<f64>, _) = (weights.iter().map(|w| w / unit).collect(), bias / unit);
        let mut form = Form::default();
        let rounded: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
        form.set(0, &rounded, bias as f32, precision);
        Self { unit, weights, bias, form, few: FewDelays::new(&rounded, bias as f32) }
    }

    /// Fills `delays`, whose signs are exact.
    pub fn delays(&self, tile: &Tile, delays: &mut Lanes) {
        Form::eval(std::slice::from_ref(&self.form), tile, std::slice::from_mut(delays));
        with_simd!(simd => settle_close_races(simd, self, self.form.error(), tile, delays))
    }

    /// Fills `delays`, and XORs their signs into the top bits of `response`.
    fn run(&self, tile: &Tile, delays: &mut Lanes, response: &mut Lanes<u32>) {
        self.delays(tile, delays);
        with_simd!(_ => response.0.iter_mut().zip(&delays.0).for_each(|(response, delay)| *response ^= delay.to_bits()))
    }

    /// The answers to the `wanted` challenges and a few others, if they are few enough to be worked out apart.
    #[inline(always)]
    pub fn answers_to_few<S: Simd>(&self, simd: S, tile: &Tile, wanted: Packed) -> Option<Packed> {
        let mut answers = Packed::default();
        let is_done = self.few.for_each(
            simd,
            tile,
            wanted,
            #[inline(always)]
            |batch, delays| {
                let mut ones = delays.simd_lt(0.0).to_bitmask();
                // The kernel's bound allows for far more rounding than these sums have.
                if delays.abs().simd_le(self.form.error()).any_true() {
                    ones = 0;
                    for (lane, &challenge) in batch.iter().enumerate() {
                        ones |= u64::from(self.exact_delay(tile, challenge.into()).is_sign_negative()) << lane;
                    }
                }
                for (lane, &challenge) in batch.iter().enumerate() {
                    answers[usize::from(challenge / 64)] |= (ones >> lane & 1) << (challenge % 64);
                }
            },
        );
        is_done.then_some(answers)
    }

    #[inline(always)]
    fn exact_delay(&self, tile: &Tile, challenge: usize) -> f64 {
        let mut sums = [0.0; 32];
        for (slab, weights) in self.weights.chunks(32).enumerate() {
            let features = u64::from(tile.slab(slab, challenge));
            for (i, (sum, weight)) in sums.iter_mut().zip(weights).enumerate() {
                *sum += f64::from_bits(weight.to_bits() ^ (features >> i) << 63);
            }
        }
        for half in [16, 8, 4, 2, 1] {
            (0..half).for_each(|i| sums[i] += sums[i + half]);
        }
        sums[0] + self.bias
    }
}

impl Layers {
    pub fn new(puf: &DelayPuf, precision: Precision) -> Self {
        let (bits, design) = (puf.challenge_bits(), puf.design());
        let chain =
            |weights: &Vec<f64>| Chain::new(&weights[..weights.len() - 1], weights[weights.len() - 1], precision);
        Self {
            bits,
            upper: design.position(bits).map(|position| (design.upper_chains(), position)),
            wiring: puf.wiring().cloned(),
            chains: puf.chains().iter().map(chain).collect(),
        }
    }

    /// For each chain, the true size of a delay of 1 in [`Race::delays`].
    pub fn units(&self) -> impl Iterator<Item = f64> {
        self.chains.iter().map(|chain| chain.unit)
    }
}

/// Calls `visit` on each tile of challenges, in parallel, with a thread's `scratch` space, the tile's rows and the index
/// of the first. Each call fills `N` values for each of `columns` columns. The columns come back whole, with the last
/// tile's padding.
pub(crate) fn map_tiles<'a, S, T: Copy + bytemuck::Zeroable + Send + Sync, const N: usize>(
    challenges: &'a Challenges,
    columns: usize,
    scratch: impl Fn() -> S + Sync,
    visit: impl Fn(&mut S, &'a [u64], usize, &mut [[T; N]]) + Sync,
) -> Vec<Vec<T>> {
    let words = TILE * challenges.width();
    let mut values = crate::memory::zeros(challenges.len().div_ceil(TILE) * columns * N);
    let tasks = values.as_chunks_mut::<N>().0.par_chunks_mut(TILES_PER_TASK * columns);
    tasks.zip(challenges.words().par_chunks(TILES_PER_TASK * words)).enumerate().for_each(|(task, (out, rows))| {
        let mut scratch = scratch();
        for (tile, (out, rows)) in out.chunks_mut(columns).zip(rows.chunks(words)).enumerate() {
            visit(&mut scratch, rows, (task * TILES_PER_TASK + tile) * TILE, out);
        }
    });
    if columns == 1 {
        return vec![values];
    }
    let column = |index| values.as_chunks::<N>().0.iter().skip(index).step_by(columns).copied().collect::<Vec<_>>();
    (0..columns).map(|index| column(index).into_flattened()).collect()
}

/// One thread's scratch space for [`Layers`], loaded with a tile of challenges.
pub(crate) struct Race<'a> {
    layers: &'a Layers,
    /// The challenges, if each chain has inputs of its own.
    rows: &'a [u64],
    tile: Tile,
    /// The tile of a lower Interpose layer.
    lower_tile: Option<Tile>,
    /// The delay of each chain, in its own unit.
    pub delays: Vec<Lanes>,
    /// The XOR of the last layer that ran, in the top bit of each lane.
    response: Lanes<u32>,
}

impl<'a> Race<'a> {
    pub fn new(layers: &'a Layers) -> Self {
        Self {
            layers,
            rows: &[],
            tile: Tile::new(layers.wiring.as_ref().map_or(layers.bits, |wiring| wiring.stages(0))),
            lower_tile: layers.upper.map(|_| Tile::new(layers.bits + 1)),
            delays: vec![Lanes::default(); layers.chains.len()],
            response: Lanes::default(),
        }
    }

    pub fn load(&mut self, rows: &'a [u64]) {
        match &self.layers.wiring {
            None => self.tile.load(rows, Mapping::default()),
            Some(wiring) if wiring.is_shared() => self.tile.load_wired(rows, Mapping::default(), wiring, 0),
            Some(_) => self.rows = rows,
        }
    }

    /// Runs every chain without noise, and gives the XOR of the last layer.
    pub fn run(&mut self) -> Packed {
        self.run_first_layer();
        self.run_lower_layer(None);
        sign_words(&self.response.0)
    }

    /// Runs every chain but those of a lower Interpose layer.
    pub fn run_first_layer(&mut self) {
        let Self { layers, rows, tile, delays, response, .. } = self;
        let own_inputs = layers.wiring.as_ref().filter(|wiring| !wiring.is_shared());
        response.0.fill(0);
        for chain in 0..layers.upper.map_or(delays.len(), |(upper, _)| upper) {
            if let Some(wiring) = own_inputs {
                tile.load_wired(rows, Mapping::default(), wiring, chain);
            }
            layers.chains[chain].run(tile, &mut delays[chain], response);
        }
    }

    /// Runs the lower layer of an Interpose PUF, on the upper response or on a forced bit.
    pub fn run_lower_layer(&mut self, forced: Option<bool>) {
        let (Some((upper, position)), Some(lower_tile)) = (self.layers.upper, &mut self.lower_tile) else { return };
        if let Some(bit) = forced {
            self.response.0.fill(u32::from(bit) << 31);
        }
        lower_tile.interpose(&self.tile, position, &self.response);
        self.response.0.fill(0);
        for (chain, delays) in self.layers.chains.iter().zip(&mut self.delays).skip(upper) {
            chain.run(lower_tile, delays, &mut self.response);
        }
    }
}

/// Recomputes in `f64` the delays that are too near zero for the kernel to be sure of their sign: about one in 700.
#[inline(always)]
fn settle_close_races<S: Simd>(simd: S, chain: &Chain, error: f32, tile: &Tile, delays: &mut Lanes) {
    let mut nearest = [f32x16::splat(simd, f32::MAX); 2];
    for pair in 0..VECTORS / 2 {
        let (a, b) = (delays.get(simd, 2 * pair), delays.get(simd, 2 * pair + 1));
        nearest = [nearest[0].min(a.abs()), nearest[1].min(b.abs())];
    }
    let mut lanes = nearest[0].simd_le(error).to_bitmask() | nearest[1].simd_le(error).to_bitmask() << 16;
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        let mut close =
            (0..TILE / 32).fold(0u32, |close, i| close | u32::from(delays.0[32 * i + lane].abs() <= error) << i);
        while close != 0 {
            let challenge = 32 * close.trailing_zeros() as usize + lane;
            delays.0[challenge] = chain.exact_delay(tile, challenge) as f32;
            close &= close - 1;
        }
        lanes &= lanes - 1;
    }
}

/// The top bit of each lane, packed.
pub(crate) fn sign_words(lanes: &[u32; TILE]) -> Packed {
    let mut words = [0; TILE / 64];
    with_simd!(simd => for (vector, lanes) in bytemuck::cast_slice::<u32, i32>(lanes).as_chunks().0.iter().enumerate() {
        words[vector / 4] |= i32x16::load_array_ref(simd, lanes).simd_lt(0).to_bitmask() << (vector % 4 * 16);
    });
    words
}
