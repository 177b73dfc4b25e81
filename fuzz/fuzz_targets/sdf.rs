//! SDF files, and the search for chains among their delays.
#![no_main]

use std::sync::LazyLock;

use fpga_link::{Prediction, Sdf};
use puf_core::Circuit;

static ARBITER: LazyLock<Circuit> = LazyLock::new(|| "challenge 1  response arbiter(c)".parse().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(prediction) = text.parse::<Sdf>().and_then(|sdf| Prediction::new(&sdf, &ARBITER, 10.0)) {
        assert!(prediction.routing_ps().is_finite() && prediction.shortfall() <= 1.0);
    }
});
