//! The file calls that take a path, in both forms.

use phaseloop::fs::{self, DirEntry, FileType, blocking};
use phaseloop::{current_turn, os_error_code};
use phaseloop_tests::{Rig, apply, real_backends};
use std::io::ErrorKind;
use std::path::Path;
use tempfile::tempdir;

fn listing(entries: Vec<DirEntry>) -> Vec<(String, FileType)> {
    entries.iter().map(|entry| (entry.file_name().to_str().unwrap().into(), entry.file_type())).collect()
}

/// Makes every call, from `$form`. `$wait` is what turns its result into an `io::Result`.
macro_rules! use_every_call {
    ($dir:expr, $form:ident $(.$wait:tt)?) => {{
        let at = |name: &str| $dir.path().join(name);
        $form::create_dir(at("d"))$(.$wait)?.unwrap();
        $form::create_dir_all(at("d/e/f"))$(.$wait)?.unwrap();
        $form::append(at("d/log"), "one ")$(.$wait)?.unwrap();
        $form::append(at("d/log"), "two")$(.$wait)?.unwrap();
        $form::set_permissions(at("d/log"), 0o640)$(.$wait)?.unwrap();
        assert_eq!($form::copy(at("d/log"), at("copy"))$(.$wait)?.unwrap(), 7);
        $form::rename(at("copy"), at("d/a"))$(.$wait)?.unwrap();
        $form::hard_link(at("d/a"), at("d/z"))$(.$wait)?.unwrap();
        $form::symlink("a", at("d/link"))$(.$wait)?.unwrap();

        assert_eq!($form::read_to_string(at("d/link"))$(.$wait)?.unwrap(), "one two");
        assert_eq!($form::read_link(at("d/link"))$(.$wait)?.unwrap(), Path::new("a"));
        assert_eq!($form::canonicalize(at("d/link"))$(.$wait)?.unwrap(), at("d/a").canonicalize().unwrap());
        assert!($form::symlink_metadata(at("d/link"))$(.$wait)?.unwrap().is_symlink());
        let metadata = $form::metadata(at("d/link"))$(.$wait)?.unwrap();
        assert_eq!((metadata.links(), metadata.mode()), (2, 0o640));
        let entries = $form::read_dir(at("d"))$(.$wait)?.unwrap();
        assert_eq!(entries[0].path(), at("d/a"));
        let (file, dir, link) = (FileType::File, FileType::Dir, FileType::Symlink);
        let expected = [("a", file), ("e", dir), ("link", link), ("log", file), ("z", file)];
        assert_eq!(listing(entries), expected.map(|(name, kind)| (name.to_owned(), kind)));

        $form::write(at("d/z"), "new")$(.$wait)?.unwrap();
        assert_eq!($form::read(at("d/a"))$(.$wait)?.unwrap(), b"new");
        $form::remove_file(at("d/a"))$(.$wait)?.unwrap();
        assert!(!$form::exists(at("d/link"))$(.$wait)?.unwrap() && $form::exists(at("d/z"))$(.$wait)?.unwrap());
        assert_eq!($form::remove_dir(at("d/e"))$(.$wait)?.unwrap_err().kind(), ErrorKind::DirectoryNotEmpty);
        $form::remove_dir(at("d/e/f"))$(.$wait)?.unwrap();
        $form::remove_dir_all(at("d"))$(.$wait)?.unwrap();
        assert_eq!(std::fs::read_dir($dir.path()).unwrap().count(), 0);
    }};
}

#[apply(real_backends)]
fn every_call_works_as_a_request(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.block_on(async { use_every_call!(dir, fs.await) });
}

#[apply(real_backends)]
fn every_call_works_blocking_and_takes_no_turn(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.run(|| {
        use_every_call!(dir, blocking);
        assert_eq!(current_turn(), 0);
    });
}

#[apply(real_backends)]
fn an_error_names_both_paths_and_is_the_same_in_both_forms(rig: &Rig) {
    rig.block_on(async {
        let errors = [
            (r#"rename "no/a" to "no/b""#, fs::rename("no/a", "no/b").await, blocking::rename("no/a", "no/b")),
            (r#"link "no/b" to "a""#, fs::symlink("a", "no/b").await, blocking::symlink("a", "no/b")),
            (r#"list "no""#, fs::read_dir("no").await.map(drop), blocking::read_dir("no").map(drop)),
            (r#"append to "no/a""#, fs::append("no/a", "").await, blocking::append("no/a", "")),
        ];
        for (action, requested, blocked) in errors {
            for error in [requested.unwrap_err(), blocked.unwrap_err()] {
                assert_eq!(os_error_code(&error), Some(libc::ENOENT));
                assert!(error.to_string().starts_with(&format!("cannot {action}: No such file")), "{error}");
            }
        }
    });
}

#[apply(real_backends)]
fn a_call_that_is_refused_changes_nothing(rig: &Rig) {
    let dir = tempdir().unwrap();
    let (path, link) = (dir.path().join("file"), dir.path().join("link"));
    rig.block_on(async {
        fs::write(&path, b"\xff kept").await.and(fs::symlink(&path, &link).await).unwrap();
        let mode = fs::metadata(&path).await.unwrap().mode();
        assert_eq!(fs::copy(&path, &link).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::copy(dir.path(), &path).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::set_permissions(&path, 0o1_000_000).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::read_to_string(&path).await.unwrap_err().kind(), ErrorKind::InvalidData);
        assert_eq!(fs::read(&path).await.unwrap(), b"\xff kept");
        assert_eq!(fs::metadata(&path).await.unwrap().mode(), mode);
    });
}
