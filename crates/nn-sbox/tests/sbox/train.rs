use std::ops::ControlFlow;

use nn_sbox::{
    Error, Network, Shape, Table,
    faults::{Analysis, Space},
    train::{Objective, Training},
};

fn paper(l2: f32, scale: f32) -> Training {
    Training { hidden: 32, objective: Objective::CrossEntropy { l2, scale }, steps: 300, seed: 1 }
}

#[test]
fn training_against_the_worst_fault_leaves_no_faulty_output() {
    let table = Table::aes().keyed(0x25).unwrap();
    let network = Training::default().run(&table).unwrap();
    assert_eq!((network.table(), network.shape().word_bits), (table, 8));
    assert_eq!(Analysis::new(&network, Space::Word).count().faulty, 0);
}

#[test]
fn the_papers_method_gives_a_right_network_in_the_narrowest_word() {
    let table = Table::present().keyed(3).unwrap();
    let network = paper(0.0, 10.0).run(&table).unwrap();
    assert_eq!(network.table(), table);
    let shape = network.shape();
    assert!(Network::new(Shape { word_bits: shape.word_bits - 1, ..shape }, network.words()).is_err());
    assert!(paper(0.0, 100.0).run(&table).unwrap().shape().word_bits > shape.word_bits);
}

#[test]
fn l2_shrinks_the_weights() {
    let size = |l2| {
        let network = paper(l2, 30.0).run(&Table::present()).unwrap();
        network.tensor(nn_sbox::Tensor::W2).iter().map(|&word| i64::from(word).pow(2)).sum::<i64>()
    };
    assert!(2 * size(3e-3) < size(0.0));
}

#[test]
fn a_seed_fixes_the_network() {
    let run = |seed| Training { seed, ..paper(0.0, 10.0) }.run(&Table::present()).unwrap();
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn a_network_that_breaks_the_promise_is_never_returned() {
    let table = Table::present();
    assert!(matches!(Training { steps: 1, ..paper(0.0, 10.0) }.run(&table), Err(Error::Inaccurate { .. })));
    let small = Training { hidden: 16, steps: 400, ..Training::default() };
    assert!(matches!(small.run(&table), Err(Error::NotTolerant { steps: 400, .. })));
    let stopped = small.run_with(&table, |_| ControlFlow::Break(()));
    assert!(matches!(stopped, Err(Error::NotTolerant { steps: 50, .. } | Error::Inaccurate { steps: 50, .. })));
}

#[test]
fn settings_out_of_range_are_refused() {
    let good = paper(0.0, 10.0);
    for bad in [paper(f32::NAN, 10.0), paper(0.0, 0.0), Training { hidden: 0, ..good }, Training { steps: 0, ..good }] {
        assert!(matches!(bad.run(&Table::present()), Err(Error::OutOfRange { .. })));
    }
}
