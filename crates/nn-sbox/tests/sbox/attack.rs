//! Key recovery: the attacks on their own, and against each target.

use nn_sbox::{
    Table,
    aes::{Aes128, Block, SLOTS, StateFault, round_keys},
    attack::{Attack, Dfa, Experiment, KnownPair, Outcome, Pfa, Sifa, Target},
    cipher::{BlockCipherEncrypt, KeyInit},
};

fn run(experiment: Experiment) -> Outcome {
    let outcome = experiment.run().unwrap();
    assert_eq!(outcome.found.as_ref(), outcome.recovered.then_some(&outcome.key));
    outcome
}

fn experiment(target: Target, attack: Attack) -> Experiment {
    Experiment { target, attack, ..Experiment::default() }
}

#[test]
fn a_table_gives_its_key_to_one_lasting_fault_or_a_few_passing_ones() {
    for seed in 0..10 {
        for (attack, most) in [(Attack::Pfa, 5_000), (Attack::Dfa, 4)] {
            let outcome = run(Experiment { seed, ciphertexts: Some(most), ..experiment(Target::Table, attack) });
            assert!(outcome.recovered && outcome.faulty > 0, "{outcome:?}");
        }
    }
}

#[test]
fn every_s_box_keeps_the_key_up_to_its_tolerance_and_no_further() {
    for (target, tolerance, tolerates) in [
        (Target::Table, None, 0),
        (Target::Copies, None, 1),
        (Target::Coded, None, 1),
        (Target::Copies, Some(7), 7),
        (Target::Coded, Some(7), 7),
        (Target::Network, None, 1),
    ] {
        let base = Experiment { tolerance, ..experiment(target, Attack::Pfa) };
        let within = run(Experiment { faults: Some(tolerates), ciphertexts: Some(3_000), ..base });
        assert_eq!((within.recovered, within.faulty, within.tolerates), (false, 0, tolerates), "{within:?}");
        let beyond = run(Experiment { faults: Some(tolerates + 1), ..base });
        assert!(beyond.recovered, "{beyond:?}");
    }
}

#[test]
fn the_persistent_attack_need_not_know_the_number_of_faults() {
    for faults in [2, 3, 8] {
        assert!(run(Experiment { faults: Some(faults), ..experiment(Target::Table, Attack::Pfa) }).recovered);
    }
}

#[test]
fn a_protected_s_box_does_not_stop_faults_in_the_state() {
    for target in [Target::Copies, Target::Coded, Target::Network] {
        assert!(run(Experiment { ciphertexts: Some(4), ..experiment(target, Attack::Dfa) }).recovered);
    }
}

#[test]
fn the_vote_hides_faults_in_the_state_altogether() {
    for attack in [Attack::Dfa, Attack::Sifa] {
        let outcome = run(Experiment { ciphertexts: Some(2_000), ..experiment(Target::Voted, attack) });
        assert_eq!((outcome.recovered, outcome.faulty, outcome.withheld), (false, 0, 0));
    }
}

#[test]
fn the_core_gives_nothing_at_a_hundred_times_the_effort() {
    let summary = |attack, faults| {
        let outcome = run(Experiment { faults, ..experiment(Target::Core, attack) });
        assert_eq!((outcome.recovered, outcome.faulty), (false, 0));
        (outcome.ciphertexts, outcome.withheld, outcome.alarm)
    };
    assert_eq!(summary(Attack::Pfa, None), (500_000, 0, true));
    assert_eq!(summary(Attack::Pfa, Some(2)), (500_000, 500_000, true));
    assert_eq!(summary(Attack::Dfa, None), (400, 400, false));
}

/// The manual says so.
#[test]
fn which_blocks_the_core_withholds_gives_its_key_away() {
    let outcome = run(experiment(Target::Core, Attack::Sifa));
    assert!(outcome.recovered && outcome.faulty == 0 && outcome.withheld < 500, "{outcome:?}");
}

#[test]
fn a_setting_without_effect_or_out_of_range_is_refused() {
    let table = experiment(Target::Table, Attack::Pfa);
    for (experiment, cause) in [
        (Experiment { hidden: Some(24), ..table }, "applies only to the targets network"),
        (Experiment { tolerance: Some(1), ..table }, "applies only to the targets copies"),
        (Experiment { faults: Some(1), attack: Attack::Dfa, ..table }, "applies only to the attack pfa"),
        (Experiment { faults: Some(33), ..table }, "from 0 to 32"),
        (Experiment { ciphertexts: Some(0), ..table }, "from 1 to"),
        (Experiment { hidden: Some(8), target: Target::Core, ..table }, "can be certified is 24"),
    ] {
        let message = experiment.run().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

const KEY: Block = *b"a 16-byte secret";

/// A pair from the `aes` crate.
fn known_pair(key: Block) -> KnownPair {
    let mut block = [1; 16].into();
    aes::Aes128::new(&key.into()).encrypt_block(&mut block);
    KnownPair { plaintext: [1; 16], ciphertext: block.into() }
}

#[test]
fn the_differential_attack_survives_faults_in_other_rounds_and_trusts_only_the_known_pair() {
    let keys = round_keys(&KEY);
    let table = |slot| if slot < SLOTS - 16 { Table::aes() } else { Table::identity() };
    let tables = std::array::from_fn(|slot| table(slot).keyed(keys[slot]).unwrap());
    let cipher = Aes128::from_networks(tables).with_unprotected_state();

    let mut attack = Dfa::default();
    for (number, round) in (0..).zip([5, 8, 10, 7, 9, 0, 8, 8]) {
        assert_eq!(attack.key(&known_pair(KEY)), None);
        let fault = StateFault { round, byte: number.into(), flip: 0x40, ..StateFault::default() };
        attack.observe(cipher.encrypt_under([number; 16], None), cipher.encrypt_under([number; 16], Some(fault)));
    }
    assert_eq!(attack.key(&known_pair(KEY)), Some(KEY));
    assert_eq!(attack.key(&known_pair([0; 16])), None);
}

#[test]
fn no_ciphertexts_give_no_key() {
    let known = known_pair(KEY);
    assert_eq!([Pfa::default().key(&known), Dfa::default().key(&known), Sifa::new(1).key(&known)], [None; 3]);
}
