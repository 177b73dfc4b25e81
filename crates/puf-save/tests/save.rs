//! The rule, on real files.

use std::{fs, path::Path};

use puf_save::{Guard, Problem, Reason, Result, Target};
use tempfile::tempdir;

#[track_caller]
fn reason(result: Result<()>) -> Reason {
    match result.unwrap_err().problem {
        Problem::Kept(reason) => reason,
        other => panic!("{other}"),
    }
}

fn entries(folder: impl AsRef<Path>) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn untouched_output_is_replaced_and_a_change_of_any_byte_keeps_it() {
    let (folder, guard) = (tempdir().unwrap(), Guard::default());
    let formats: [(&str, &[u8]); 6] = [
        ("a.v", b"module a;\n"),
        ("a.tcl", b"puts a"),
        ("a.html", b"<p>a</p>"),
        ("a.json", b"{\n  \"a\": 1\n}\n"),
        ("a.npz", b"PK\x05\x06\0\0"),
        ("a.png", b"\x89PNG\0\0\0\0IEND\xae\x42\x60\x82"),
    ];
    for (name, content) in formats {
        let target = Target::new(folder.path().join(name), "test file");
        guard.save(&target, [b" ", content].concat()).unwrap();
        guard.save(&target, content).unwrap();
        let saved = fs::read(target.path()).unwrap();
        let changed = (0..saved.len()).map(|at| [&saved[..at], &[saved[at] ^ 1], &saved[at + 1..]].concat());
        for edited in changed.chain([saved[..saved.len() - 1].into(), [&saved[..], b"\n"].concat()]) {
            fs::write(target.path(), &edited).unwrap();
            reason(guard.check([&target]));
            reason(guard.save(&target, content));
            assert_eq!(fs::read(target.path()).unwrap(), edited);
        }
        assert_eq!(reason(guard.check([&target])), Reason::Edited);
        Guard::new(true).save(&target, content).unwrap();
        assert_eq!(fs::read(target.path()).unwrap(), saved);
    }
    assert_eq!(entries(&folder), formats.len());
}

#[test]
fn a_stored_seal_of_version_1_holds_for_its_own_kind_alone() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.json");
    fs::write(&path, "{\"a\":1,\"seal\":\"pufkit-seal-1 test file 72320ca0186ede72\"}\n").unwrap();
    Guard::default().check([&Target::new(&path, "test file")]).unwrap();
    assert_eq!(reason(Guard::default().check([&Target::new(&path, "model")])), Reason::OtherKind("test file".into()));
}

#[test]
fn measured_data_may_be_written_again_but_never_changed() {
    let (folder, guard) = (tempdir().unwrap(), Guard::default());
    let target = Target::new(folder.path().join("a.csv"), "table").measured();
    guard.save(&target, "0,1\n").unwrap();
    guard.check([&target]).unwrap();
    guard.save(&target, "0,1\n").unwrap();
    for other in ["0,0\n", "0", "0,1\n1,1\n"] {
        assert_eq!(reason(guard.save(&target, other)), Reason::Unsealed);
        assert_eq!(reason(guard.save(&Target::new(target.path(), "table"), other)), Reason::Unsealed);
    }
    assert_eq!(fs::read_to_string(target.path()).unwrap(), "0,1\n");
}

#[test]
fn a_batch_with_one_refused_file_writes_none() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("mine.v"), "mine").unwrap();
    let file = |name| (Target::new(folder.path().join(name), "core").with_folders(), "new\n");
    assert_eq!(reason(Guard::default().save_all(["rtl/deep/a.v", "b.v", "mine.v"].map(file))), Reason::Unsealed);
    let twice = Guard::new(true).save_all(["b.v", "rtl/../b.v"].map(file));
    assert!(matches!(twice.unwrap_err().problem, Problem::Twice));
    assert_eq!(entries(&folder), 1);
}

#[test]
fn a_folder_or_a_missing_one_is_refused_even_with_force() {
    let folder = tempdir().unwrap();
    let problem = |name| Guard::new(true).check([&Target::new(folder.path().join(name), "model")]).unwrap_err().problem;
    assert!(matches!([problem("."), problem("new/")], [Problem::NotAFile, Problem::NotAFile]));
    assert!(matches!(problem("missing/a.json"), Problem::NoFolder(_)));
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn an_input_is_kept_under_any_name() {
        let folder = tempdir().unwrap();
        let at = |name| folder.path().join(name);
        Guard::default().save(&Target::new(at("in.v"), "core"), "in\n").unwrap();
        symlink("in.v", at("soft.v")).unwrap();
        symlink(".", at("here")).unwrap();
        fs::hard_link(at("in.v"), at("hard.v")).unwrap();
        let guard = Guard::default().reading([at("soft.v")]);
        for name in ["in.v", "soft.v", "hard.v", "here/./in.v"] {
            assert_eq!(reason(guard.save(&Target::new(at(name), "core"), "in\n")), Reason::Input);
        }
    }

    #[test]
    fn a_link_stays_and_its_target_keeps_its_mode() {
        let (folder, guard) = (tempdir().unwrap(), Guard::default());
        let (link, file) = (folder.path().join("link.v"), folder.path().join("file.v"));
        let target = Target::new(&link, "core");
        symlink("file.v", &link).unwrap();
        guard.save(&target, "one\n").unwrap();
        fs::set_permissions(&file, PermissionsExt::from_mode(0o640)).unwrap();
        guard.save(&target, "two\n").unwrap();
        assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().starts_with("two\n"));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o640);

        fs::set_permissions(&file, PermissionsExt::from_mode(0o444)).unwrap();
        guard.save(&target, "two\n").unwrap();
        assert_eq!(reason(guard.save(&target, "six\n")), Reason::ReadOnly);
    }

    #[test]
    fn a_loop_of_links_is_an_error() {
        let folder = tempdir().unwrap();
        symlink("a", folder.path().join("a")).unwrap();
        for name in ["a", "a/b"] {
            assert!(Guard::new(true).save(&Target::new(folder.path().join(name), "core"), "").is_err());
        }
    }
}
