//! The files in `pypuf/` hold the weights and the responses of instances that pypuf 3.2.1 simulated.

use std::{fs, path::Path};

use puf_core::{DelayPuf, Design, Loop, Loops, Puf, Wiring, simd};
use serde::Deserialize;
use serde_json::Value;

/// A whole instance, or one of its layers or chains.
#[derive(Deserialize, Default)]
#[serde(default)]
struct Instance {
    n: usize,
    weights: Vec<Vec<f64>>,
    bias: Vec<f64>,
    loops: Vec<Loop>,
    permutations: Vec<Vec<usize>>,
    chains: Vec<Instance>,
    up: Option<Box<Instance>>,
    down: Option<Box<Instance>>,
}

impl Instance {
    fn weights(&self) -> Vec<Vec<f64>> {
        let own = self.weights.iter().zip(&self.bias).map(|(weights, &bias)| [&weights[..], &[bias]].concat());
        let parts = self.up.iter().chain(&self.down).map(|layer| &**layer).chain(&self.chains);
        own.chain(parts.flat_map(Self::weights)).collect()
    }

    /// The instance in each way that it can be built.
    fn pufs(&self, design: &str) -> Vec<DelayPuf> {
        let (weights, mut wirings, mut designs) = (self.weights(), Vec::new(), Vec::from_iter(design.parse().ok()));
        if !self.permutations.is_empty() {
            wirings.push(Wiring::permutations(&self.permutations).unwrap());
        }
        if !self.chains.is_empty() {
            let loops: Vec<_> = self.chains.iter().map(|chain| chain.loops.clone()).collect();
            wirings.push(Wiring::feed_forward(self.n, &loops).unwrap());
        }
        designs.extend(Loops::new(&self.loops).map(|loops| Design::FeedForward { chains: 1, loops }));
        let named = designs.into_iter().map(|design| DelayPuf::from_chains(design, &weights));
        named.chain(wirings.into_iter().map(|wiring| DelayPuf::wired(wiring, &weights))).map(Result::unwrap).collect()
    }
}

const SETS: [(&str, &str); 11] = [
    ("arbiter_64", "arbiter"),
    ("xor3_33", "xor:3"),
    ("xor4_64", "xor:4"),
    ("xor4_128", "xor:4"),
    ("ipuf_1_5_64", "ipuf:1,5"),
    ("ipuf_3_3_64", "ipuf:3,3@32"),
    ("ff_64", "ff:1@15-30,20-45,40-60"),
    ("xorff3_64", ""),
    ("xorbr4_64", "br:4"),
    ("permutation4_64", "permutation:4"),
    ("lightweight4_64", "lightweight:4"),
];

#[test]
fn responses_at_every_simd_level_and_influences_equal_those_of_pypuf() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pypuf");
    let expected: Value = serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();

    for (name, design) in SETS {
        let instance: Instance =
            serde_json::from_slice(&fs::read(folder.join(format!("{name}.weights.json"))).unwrap()).unwrap();
        let (pufs, set) = (instance.pufs(design), puf_io::read_crps(folder.join(format!("{name}.crps.npz"))).unwrap());
        assert_eq!((set.len(), pufs.is_empty()), (1000, false));
        for (level, _) in simd::levels() {
            simd::force(level).unwrap();
            for puf in &pufs {
                assert_eq!(&puf.eval(set.challenges()).unwrap(), set.responses(), "{name} on {level}");
            }
        }
        let all = puf_metrics::influences(&pufs[0], set.challenges()).unwrap();
        for (bit, share) in expected["sets"][name]["influence_seed2_N1000"].as_object().unwrap() {
            let bit: usize = bit.parse().unwrap();
            assert_eq!(all[bit].estimate, *share, "{name}, bit {bit}");
            assert_eq!(puf_metrics::influence(&pufs[0], set.challenges(), bit).unwrap(), all[bit]);
        }
    }
}
