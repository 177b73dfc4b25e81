//! Network files, faults and tables: each is refused or usable, and never panics.
#![no_main]

use nn_sbox::{
    Fault, Network, Table,
    faults::{Analysis, Space, certify},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(network) = Network::from_json(text) {
        assert_eq!(Network::from_json(&network.to_json()).unwrap(), network);
        for space in Space::ALL {
            assert_eq!(Analysis::new(&network, space).count().faulty == 0, certify(&network, space).tolerates() > 0);
        }
    }
    if let Ok(fault) = text.parse::<Fault>() {
        assert_eq!(fault.to_string().parse::<Fault>().unwrap(), fault);
    }
    if let Ok(table) = text.parse::<Table>() {
        assert_eq!(table.keyed(0).unwrap(), table);
    }
});
