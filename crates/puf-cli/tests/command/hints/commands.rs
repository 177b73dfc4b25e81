//! Files that are sound, but do not suit the command.

use super::*;

#[test]
fn half_of_each_crp() {
    let (mut lab, right) = (Lab::new(), "crps=300");
    lab.write("challenges.txt", "", ROWS, challenge);
    lab.write("responses.txt", "", ROWS, |row| response(row).to_string());
    lab.follow("inspect challenges.txt", "but no responses", &[&format!("responses.txt => {}", as_written())]);

    lab.write("words.txt", "", ROWS, |row| bits(row, 32, ""));
    let outcomes =
        ["challenges.txt => stages=32 response_bits=32", "responses.txt => stages=32 response_bits=1", right];
    lab.follow("convert words.txt out.crp --force", "are unknown", &outcomes);

    lab.check("simulate --design arbiter --stages 32 --crps 10 -o one.crp --weights model.json", "crps=10");
    let answered = "responses=300";
    let outcomes = [&format!("challenges.txt => {answered}"), answered];
    lab.write("resp.txt", "response", ROWS, |row| bits(row, 32, ""));
    lab.follow("predict model.json resp.txt", "only challenges or only responses", &outcomes);
}

#[test]
fn challenges_for_a_model() {
    let mut lab = Lab::new();
    lab.check("simulate --design arbiter --stages 32 --crps 10 -o one.crp --weights model.json", "crps=10");
    lab.save("cut.txt", (0..ROWS).map(|row| challenge(row) + "\n").collect::<String>() + "0101");
    lab.follow("predict model.json cut.txt", "cut short", &["responses=300"]);

    lab.write("plus.csv", "", ROWS, |row| bits(row, 32, ",").replace('0', "-1") + ",1");
    lab.follow("predict model.json plus.csv", "always +1", &["responses=300"; 2]);
}

#[test]
fn a_command_that_lacks_an_option_names_one_that_has_it() {
    let mut lab = Lab::new();
    lab.check("simulate --design arbiter --stages 32 --crps 10 -o one.crp --weights model.json", "crps=10");
    let row = |row: u64| format!("{},{},{}", ["ax", "bx"][row as usize / 300], challenge(row % 300), response(row));
    lab.write("data/two.csv", "", 600, row);
    let outcomes = ["accuracy=2", "accuracy=1", "2 3 => accuracy=1"];
    lab.follow("score model.json data/two.csv", "changes from", &outcomes);

    let by_convert = "first use `puf convert` with --device-column 1";
    lab.hints("predict model.json data/two.csv", by_convert, 3);
    lab.check("convert data/two.csv boards/{device}.crp --device-column 1", "other_files=1");
    lab.check("predict model.json boards/ax.crp", "responses=300");

    lab.write("tree/a/two.csv", "", 600, row);
    lab.save("sweep.toml", "kind = 'metrics'");
    lab.hints("study run sweep.toml --data tree -o out", by_convert, 3);
    lab.check("study run sweep.toml --data boards -o out", "ran=1");

    lab.write("padded.txt", "", ROWS, |row| format!("{:08}", random(row, 0) % 100_000_000));
    lab.write("plain.txt", "", ROWS, challenge);
    let ask = |list: &str| format!("simulate --design arbiter --stages 32 -o asked.crp --challenges {list}");
    lab.advise(&ask("padded.txt"), "a line of 0s and 1s", &ask("plain.txt"), "crps=300");

    lab.write("copies.txt", "", 9, |row| bits(0, 250, "") + &bits(row + 1, 6, ""));
    lab.hints("attack copies.txt", "use `puf metrics` with --rows readings", 2);
    lab.check("metrics copies.txt --rows readings", "devices/0/readings/0=9");
}

#[test]
fn bits_where_real_values_are_needed_and_the_reverse() {
    let mut lab = Lab::new();
    let brightness = |row: u64| 128 + 4 * (0..31).map(|stage| bit(row, stage)).sum::<u64>();
    lab.write("whole.csv", "", ROWS, |row| format!("{},{}", challenge(row), brightness(row)));
    lab.check("convert whole.csv bits.crp --response-base decimal", "response_bits=8");
    lab.follow("attack whole.csv --method least-squares --response-base decimal", "", &["correlation/estimate>0.99"]);
    lab.follow("convert whole.csv out.crp --threshold --response-base decimal", "", &["response_bits=1"]);

    lab.check("simulate --design optical:1 --stages 16 --crps 500 -o light.npz", "crps=500");
    let make_bits = "convert light.npz level.crp --threshold --force";
    lab.advise("attack light.npz --method lr", "`puf convert --threshold`", make_bits, "crps=500");
    lab.advise("audit light.npz", "`puf convert --threshold`", "audit level.crp --time-limit 0", "devices=1");
    lab.check("metrics light.npz", "devices=1");
    lab.check("attack light.npz", "correlation/estimate>0.99");
    lab.advise("convert light.npz means.npz --merge-repeats", "--majority", "convert light.npz all.npz", "crps=500");
    lab.check("convert light.npz means.npz --majority", "crps=498");
}

#[test]
fn choices_that_only_the_user_can_make() {
    let mut lab = Lab::new();
    lab.write("pair.csv", "challenge,r0,r1", ROWS, |row| {
        format!("{},{},{}", challenge(row), bit(row, 31), bit(row, 30) ^ bit(row, 31))
    });
    lab.check("attack pair.csv --design arbiter -o model.json", "bits=2");
    lab.follow("score model.json pair.csv", "", &["1 => accuracy/0>0.95"]);
    lab.follow("attack pair.csv --design arbiter --from model.json", "the model has 2", &["1 => accuracy>0.9"]);

    lab.check("simulate --design arbiter --crps 2000 -o board.crp", "crps=2000");
    lab.follow("attack board.crp --method paper-lr", "", &["arbiter => accuracy>0.9"]);

    lab.save("mine.csv", "my notes");
    lab.advise("convert board.crp mine.csv", "--force", "convert board.crp other.csv", "crps=2000");
    lab.check("convert board.crp mine.csv --force", "crps=2000");
}
