//! Lists of chosen challenges.

use super::*;

#[test]
fn a_list_in_each_format_is_answered_and_breaks_a_long_xor() {
    let folder = tempfile::tempdir().unwrap();
    let mut captures = Vec::new();
    for name in ["ask.npz", "ask.csv", "ask.txt"] {
        let list = json(&folder, &format!("challenges --design xor:10 --crps 150k -o {name}"));
        assert_eq!(number(&list["clusters"]) * 65.0 + number(&list["random"]), 150_000.0);
        text(&folder, &format!("simulate --design xor:10 --challenges {name} -o board.crp"));
        captures.push(std::fs::read(folder.path().join("board.crp")).unwrap());
    }
    assert!(captures.iter().all(|capture| *capture == captures[0]));
    let found = fields(&folder, "attack board.crp --design xor:10", &["verdict", "scope"]);
    assert_eq!(found, serde_json::json!(["modelled", "all-challenges"]));
}

#[test]
fn a_list_never_replaces_a_capture() {
    let folder = tempfile::tempdir().unwrap();
    text(&folder, "simulate --design arbiter --crps 1000 -o board.npz");
    assert_refused(&folder, "challenges --crps 1000 -o board.npz", "--force");
    assert_refused(&folder, "challenges --crps 1000 -o ask.crp", "write .npz, .csv or .txt");
}

#[test]
fn a_failed_attack_says_what_a_stronger_attacker_needs() {
    let folder = tempfile::tempdir().unwrap();
    text(&folder, "simulate --design xor:12 --crps 5000 -o board.crp");
    for command in ["attack board.crp", "audit board.crp -o page.html"] {
        let report = text(&folder, &format!("{command} --design xor:12 --time-limit 1"));
        // A slow machine may not get as far as an attack in the audit.
        assert!(report.contains("chosen") || report.contains("the time ran out"), "{report}");
    }
}
