//! Runs the chains of a [`DelayPuf`] on tiles of challenges, with exact signs.

use std::ops::Range;

use fearless_simd::{f32x16, i32x16, prelude::*};
use ndarray::ArrayView1;
use rayon::prelude::*;

use crate::{
    Challenges, DelayPuf, Mapping, Puf,
    kernel::{Form, Lanes, Precision, TILE, Tile, VECTORS},
    with_simd,
};

/// Fewer tiles than this are not worth handing to another thread.
const TILES_PER_TASK: usize = 128;

/// A PUF made ready for the kernel. Each chain is divided by its unit, so that no size of weight troubles `f32`.
pub(crate) struct Circuit {
    bits: usize,
    /// The number of upper chains, which come first, and the interpose position.
    upper: Option<(usize, usize)>,
    forms: Vec<Form>,
    chains: Vec<Chain>,
}

struct Chain {
    /// A power of two, so that dividing by it is exact.
    unit: f64,
    weights: Vec<f64>,
    bias: f64,
}

impl Chain {
    fn new(weights: ArrayView1<'_, f64>) -> Self {
        let unit = weights.fold(1e-300, |most, w| w.abs().max(most)).log2().round().exp2();
        let mut weights: Vec<f64> = weights.iter().map(|w| w / unit).collect();
        Self { unit, bias: weights.pop().unwrap_or(0.0), weights }
    }

    fn form(&self, precision: Precision) -> Form {
        let mut form = Form::default();
        form.set(0, &self.weights.iter().map(|&w| w as f32).collect::<Vec<_>>(), self.bias as f32, precision);
        form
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

impl Circuit {
    pub fn new(puf: &DelayPuf, precision: Precision) -> Self {
        let (bits, design) = (puf.challenge_bits(), puf.design());
        let layers: Vec<_> = puf.upper().into_iter().chain([puf.lower()]).collect();
        let chains: Vec<Chain> = layers.iter().flat_map(|layer| layer.outer_iter().map(Chain::new)).collect();
        let upper = design.position(bits).map(|position| (design.upper_chains(), position));
        Self { bits, upper, forms: chains.iter().map(|chain| chain.form(precision)).collect(), chains }
    }

    /// For each chain, the true size of a delay of 1 in [`Race::delays`].
    pub fn units(&self) -> impl Iterator<Item = f64> {
        self.chains.iter().map(|chain| chain.unit)
    }

    /// Calls `visit` on each tile of challenges, in parallel, with the index of its first row. Each call fills `N`
    /// values for each of `columns` columns. The columns come back whole, with the last tile's padding.
    pub fn map_tiles<T: Copy + Default + Send + Sync, const N: usize>(
        &self,
        challenges: &Challenges,
        columns: usize,
        visit: impl Fn(&mut Race<'_>, usize, &mut [[T; N]]) + Sync,
    ) -> Vec<Vec<T>> {
        let words = TILE * challenges.width();
        let mut values = vec![T::default(); challenges.len().div_ceil(TILE) * columns * N];
        let tasks = values.as_chunks_mut::<N>().0.par_chunks_mut(TILES_PER_TASK * columns);
        tasks.zip(challenges.words().par_chunks(TILES_PER_TASK * words)).enumerate().for_each(|(task, (out, rows))| {
            let mut race = Race::new(self);
            for (tile, (out, rows)) in out.chunks_mut(columns).zip(rows.chunks(words)).enumerate() {
                race.tile.load(rows, Mapping::default());
                visit(&mut race, (task * TILES_PER_TASK + tile) * TILE, out);
            }
        });
        if columns == 1 {
            return vec![values];
        }
        let column = |index| values.as_chunks::<N>().0.iter().skip(index).step_by(columns).copied().collect::<Vec<_>>();
        (0..columns).map(|index| column(index).into_flattened()).collect()
    }
}

/// One thread's scratch space for a [`Circuit`], loaded with a tile of challenges.
pub(crate) struct Race<'a> {
    circuit: &'a Circuit,
    tile: Tile,
    lower_tile: Option<Tile>,
    /// The delay of each chain, in the circuit's units.
    pub delays: Vec<Lanes>,
    /// The XOR of the last layer that ran, in the top bit of each lane.
    response: Lanes<u32>,
}

impl<'a> Race<'a> {
    fn new(circuit: &'a Circuit) -> Self {
        Self {
            circuit,
            tile: Tile::new(circuit.bits),
            lower_tile: circuit.upper.map(|_| Tile::new(circuit.bits + 1)),
            delays: vec![Lanes::default(); circuit.chains.len()],
            response: Lanes::default(),
        }
    }

    /// Runs every chain without noise. The top bit of each lane is the response.
    pub fn run(&mut self) -> &Lanes<u32> {
        self.run_first_layer();
        self.run_lower_layer(None);
        &self.response
    }

    /// Runs the chains that see the challenge itself.
    pub fn run_first_layer(&mut self) {
        let chains = 0..self.circuit.upper.map_or(self.delays.len(), |(upper, _)| upper);
        run_layer(self.circuit, chains, &self.tile, &mut self.delays, &mut self.response);
    }

    /// Runs the lower layer of an Interpose PUF, on the upper response or on a forced bit.
    pub fn run_lower_layer(&mut self, forced: Option<bool>) {
        let (Some((upper, position)), Some(lower_tile)) = (self.circuit.upper, &mut self.lower_tile) else { return };
        if let Some(bit) = forced {
            self.response.0.fill(u32::from(bit) << 31);
        }
        lower_tile.interpose(&self.tile, position, &self.response);
        run_layer(self.circuit, upper..self.delays.len(), lower_tile, &mut self.delays, &mut self.response);
    }
}

fn run_layer(circuit: &Circuit, chains: Range<usize>, tile: &Tile, delays: &mut [Lanes], response: &mut Lanes<u32>) {
    Form::eval(&circuit.forms[chains.clone()], tile, &mut delays[chains.clone()]);
    with_simd!(simd => {
        response.0.fill(0);
        for chain in chains {
            settle_close_races(simd, &circuit.chains[chain], circuit.forms[chain].error(), tile, &mut delays[chain]);
            for (response, delay) in response.0.iter_mut().zip(&delays[chain].0) {
                *response ^= delay.to_bits();
            }
        }
    })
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
pub(crate) fn sign_words(lanes: &Lanes<u32>) -> [u64; TILE / 64] {
    let mut words = [0; TILE / 64];
    with_simd!(simd => for (vector, lanes) in bytemuck::cast_slice::<u32, i32>(&lanes.0).as_chunks().0.iter().enumerate() {
        words[vector / 4] |= i32x16::load_array_ref(simd, lanes).simd_lt(0).to_bitmask() << (vector % 4 * 16);
    });
    words
}
