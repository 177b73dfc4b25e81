//! Checks against other people's tools.

use std::{env, process::Command};

use super::*;

#[test]
#[ignore = "needs a Python with pypuf in PYPUF_PYTHON"]
fn pypuf_opens_what_we_write_and_we_open_what_it_saves() {
    const SCRIPT: &str = "import sys, pypuf.io
crps = pypuf.io.ChallengeResponseSet.load(sys.argv[1])
crps.save(sys.argv[2])
print(crps.challenges.shape, crps.responses.shape, (crps.responses == -1).sum(), (crps.challenges[:, 0] == -1).sum())";
    let (set, folder) = (with_final_bit(random_set(33, 500, 2, 4, 1), 1), tempfile::tempdir().unwrap());
    let [ours, theirs] = ["ours.npz", "theirs.npz"].map(|name| folder.path().join(name));
    puf_io::write_crps(&ours, &set).unwrap();
    let python = env::var_os("PYPUF_PYTHON").expect("PYPUF_PYTHON is set");
    let output = Command::new(python).args(["-c", SCRIPT]).args([&ours, &theirs]).output().unwrap();
    let (ones, firsts) =
        (set.responses().ones().unwrap().iter().sum::<u64>(), set.challenges().iter().filter(|c| c[0]).count());
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).trim(),
        format!("(500, 33) (500, 2, 4) {ones} {firsts}"),
        "{output:?}"
    );
    assert_eq!(with_final_bit(puf_io::read_crps(&theirs).unwrap(), 1), set);
}
