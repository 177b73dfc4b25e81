//! Any text as the name of a design, as a circuit, as a wiring, and as the payload of a simulated device.
#![no_main]

use puf_core::{Blueprint, Challenges, Circuit, DelayPuf, Design, OpticalPuf, Puf, Wiring};

fn answer(puf: &DelayPuf) {
    assert_eq!(puf.eval(&Challenges::random(puf.challenge_bits(), 3, 0).unwrap()).unwrap().len(), 3);
    let stored = serde_json::to_string(puf).unwrap();
    assert_eq!(serde_json::from_str::<DelayPuf>(&stored).unwrap().design(), puf.design());
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let named = text.parse::<Design>().ok().inspect(|design| assert_eq!(design.to_string().parse(), Ok(*design)));
    let wired = serde_json::from_str::<Wiring>(text).ok().map(Blueprint::wired);
    let circuit =
        text.parse::<Circuit>().ok().inspect(|circuit| assert_eq!(circuit.to_string().parse().as_ref(), Ok(circuit)));
    for blueprint in
        [named.map(|design| Blueprint::new(design, 12)), wired, circuit.map(Blueprint::of)].into_iter().flatten()
    {
        blueprint.device(0).iter().for_each(|device| answer(device.puf()));
    }
    serde_json::from_str(text).iter().for_each(answer);
    if let Ok(puf) = serde_json::from_str::<OpticalPuf>(text) {
        assert_eq!(puf.eval(&Challenges::random(puf.challenge_bits(), 3, 0).unwrap()).unwrap().len(), 3);
    }
});
