//! The files in `pypuf/` hold the weights and the responses of instances that pypuf 3.2.1 simulated.

use std::{fs, path::Path};

use puf_core::{DelayPuf, Design, Puf, simd};
use serde::Deserialize;

#[derive(Deserialize)]
struct Layer {
    weights: Vec<Vec<f64>>,
    bias: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Instance {
    Interpose { up: Layer, down: Layer, interpose_pos: usize },
    Xor(Layer),
}

impl Instance {
    fn puf(self) -> DelayPuf {
        let (design, layers) = match self {
            Self::Xor(layer) => (Design::Xor { chains: layer.bias.len() }, vec![layer]),
            Self::Interpose { up, down, interpose_pos } => (
                Design::Interpose { upper: up.bias.len(), lower: down.bias.len(), position: Some(interpose_pos) },
                vec![up, down],
            ),
        };
        let chains = layers.into_iter().flat_map(|layer| layer.weights.into_iter().zip(layer.bias));
        DelayPuf::from_chains(design, &chains.map(|(weights, bias)| [weights, vec![bias]].concat()).collect::<Vec<_>>())
            .unwrap()
    }
}

#[test]
fn responses_equal_those_of_pypuf_at_every_simd_level() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pypuf");
    for name in ["arbiter_64", "xor3_33", "xor4_64", "xor4_128", "ipuf_1_5_64", "ipuf_3_3_64"] {
        let instance: Instance =
            serde_json::from_slice(&fs::read(folder.join(format!("{name}.weights.json"))).unwrap()).unwrap();
        let (puf, set) = (instance.puf(), puf_io::read_crps(folder.join(format!("{name}.crps.npz"))).unwrap());
        assert_eq!(set.len(), 1000);
        for (level, _) in simd::levels() {
            simd::force(level).unwrap();
            assert_eq!(&puf.eval(set.challenges()).unwrap(), set.responses(), "{name} on {level}");
        }
    }
}
