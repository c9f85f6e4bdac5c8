//! The file calls that take a path, in both forms.

use phaseloop::fs::{self, Access, DirEntry, FileType, blocking};
use phaseloop::{current_turn, os_error_code};
use phaseloop_tests::{Rig, apply, every_backend, unix_only, wine_lacks};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};
use tempfile::tempdir;

fn listing(entries: Vec<DirEntry>) -> Vec<(String, FileType)> {
    entries.iter().map(|entry| (entry.file_name().to_str().unwrap().into(), entry.file_type())).collect()
}

/// Makes every call, from `$form`. `$wait` is what turns its result into an `io::Result`.
macro_rules! use_every_call {
    ($rig:expr, $dir:expr, $form:ident $(.$wait:tt)?) => {{
        let at = |name: &str| $dir.path().join(name);
        $form::create_dir(at("d"))$(.$wait)?.unwrap();
        $form::create_dir_all(at("d/e/f"))$(.$wait)?.unwrap();
        $form::append(at("d/log"), "one ")$(.$wait)?.unwrap();
        $form::append(at("d/log"), "two")$(.$wait)?.unwrap();
        $form::set_permissions(at("d/log"), 0o640)$(.$wait)?.unwrap();
        assert_eq!($form::copy(at("d/log"), at("copy"))$(.$wait)?.unwrap(), 7);
        $form::rename(at("copy"), at("d/a"))$(.$wait)?.unwrap();
        $form::hard_link(at("d/a"), at("d/z"))$(.$wait)?.unwrap();
        let has_link = !wine_lacks("symbolic links");
        let link = at(if has_link { "d/link" } else { "d/a" });
        if has_link {
            $form::symlink("a", &link)$(.$wait)?.unwrap();
            assert_eq!($form::read_link(&link)$(.$wait)?.unwrap(), Path::new("a"));
            assert!($form::symlink_metadata(&link)$(.$wait)?.unwrap().is_symlink());
        }

        assert_eq!($form::read_to_string(&link)$(.$wait)?.unwrap(), "one two");
        let whole = $dir.path().canonicalize().unwrap().join("d/a");
        assert_eq!($form::canonicalize(&link)$(.$wait)?.unwrap(), Path::new(whole.to_str().unwrap().trim_start_matches(r"\\?\")));
        let metadata = $form::metadata(&link)$(.$wait)?.unwrap();
        assert_eq!((metadata.links(), metadata.mode()), (2, $rig.mode(0o640)));
        let entries = $form::read_dir(at("d"))$(.$wait)?.unwrap();
        assert_eq!(entries[0].path(), at("d/a"));
        let (file, dir) = (FileType::File, FileType::Dir);
        let expected = [("a", file), ("e", dir), ("link", FileType::Symlink), ("log", file), ("z", file)];
        let expected = expected.into_iter().filter(|(name, _)| has_link || *name != "link");
        assert_eq!(listing(entries), Vec::from_iter(expected.map(|(name, kind)| (name.to_owned(), kind))));

        $form::write(at("d/z"), "new")$(.$wait)?.unwrap();
        assert_eq!($form::read(at("d/a"))$(.$wait)?.unwrap(), b"new");
        $form::remove_file(at("d/a"))$(.$wait)?.unwrap();
        assert!(!$form::exists(at("d/link"))$(.$wait)?.unwrap() && $form::exists(at("d/z"))$(.$wait)?.unwrap());
        assert_eq!($form::remove_dir(at("d/e"))$(.$wait)?.unwrap_err().kind(), ErrorKind::DirectoryNotEmpty);
        $form::remove_dir(at("d/e/f"))$(.$wait)?.unwrap();
        $form::remove_dir_all(at("d"))$(.$wait)?.unwrap();
        assert!($form::read_dir($dir.path())$(.$wait)?.unwrap().is_empty());
        assert_eq!(std::fs::read_dir($dir.path()).unwrap().count(), 0);
    }};
}

#[apply(every_backend)]
fn every_call_works_as_a_request(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.block_on(async { use_every_call!(rig, dir, fs.await) });
}

#[apply(every_backend)]
fn every_call_works_blocking_and_takes_no_turn(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.run(|| {
        use_every_call!(rig, dir, blocking);
        assert_eq!(current_turn(), 0);
    });
}

#[apply(every_backend)]
fn an_error_names_both_paths_and_is_the_same_in_both_forms(rig: &Rig) {
    rig.block_on(async {
        let errors = [
            (r#"rename "no/a" to "no/b""#, fs::rename("no/a", "no/b").await, blocking::rename("no/a", "no/b")),
            #[cfg(unix)]
            (r#"link "no/b" to "a""#, fs::symlink("a", "no/b").await, blocking::symlink("a", "no/b")),
            (r#"list "no/a""#, fs::read_dir("no/a").await.map(drop), blocking::read_dir("no/a").map(drop)),
            (r#"append to "no/a""#, fs::append("no/a", "").await, blocking::append("no/a", "")),
        ];
        for (action, requested, blocked) in errors {
            for error in [requested.unwrap_err(), blocked.unwrap_err()] {
                assert_eq!(os_error_code(&error), rig.missing_folder().raw_os_error());
                assert_eq!(error.to_string(), format!("cannot {action}: {}", rig.missing_folder()));
            }
        }
    });
}

#[apply(every_backend)]
fn a_call_that_is_refused_changes_nothing(rig: &Rig) {
    let dir = tempdir().unwrap();
    let (path, link) = (dir.path().join("file"), dir.path().join("link"));
    rig.block_on(async {
        fs::write(&path, b"\xff kept").await.unwrap();
        if cfg!(unix) { fs::symlink(&path, &link) } else { fs::hard_link(&path, &link) }.await.unwrap();
        let mode = fs::metadata(&path).await.unwrap().mode();
        assert_eq!(fs::copy(&path, &link).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::copy(dir.path(), &path).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::set_permissions(&path, 0o1_000_000).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::read_to_string(&path).await.unwrap_err().kind(), ErrorKind::InvalidData);
        assert_eq!(fs::read(&path).await.unwrap(), b"\xff kept");
        assert_eq!(fs::metadata(&path).await.unwrap().mode(), mode);
    });
}

#[apply(unix_only)]
#[because = "Windows has no owners by number"]
#[apply(every_backend)]
fn access_times_owners_and_modes_can_be_checked_and_set(rig: &Rig) {
    let dir = tempdir().unwrap();
    let (file, link, private) = (dir.path().join("file"), dir.path().join("link"), dir.path().join("private"));
    rig.block_on(async {
        fs::write(&file, [0; 10_000]).await.and(fs::symlink("missing", &link).await).unwrap();
        fs::check_access(&file, Access { read: true, write: true, execute: false }).await.unwrap();
        let refused = fs::check_access(&file, Access { execute: true, ..Access::default() }).await.unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::PermissionDenied);

        let (long_ago, before) = (UNIX_EPOCH - Duration::from_millis(1500), fs::metadata(&file).await.unwrap());
        fs::set_times(&file, None, Some(long_ago)).await.unwrap();
        let after = fs::metadata(&file).await.unwrap();
        assert_eq!((after.accessed(), after.modified()), (before.accessed(), Some(long_ago)));
        assert!(after.blocks() * 512 >= 10_000 && after.block_size() > 0);

        fs::set_symlink_owner(&link, Some(after.uid()), None).await.unwrap();
        assert_eq!(fs::set_owner(&link, Some(after.uid()), None).await.unwrap_err().kind(), ErrorKind::NotFound);
        if after.uid() == 0 {
            fs::set_owner(&file, Some(1), None).await.unwrap();
            fs::File::open(&file).await.unwrap().set_owner(None, Some(2)).await.unwrap();
            assert_eq!(fs::metadata(&file).await.map(|owned| (owned.uid(), owned.gid())).unwrap(), (1, 2));
        }

        fs::create_dir_with_mode(&private, 0o700).await.unwrap();
        assert_eq!(fs::metadata(&private).await.unwrap().mode(), 0o700);
        let unfollowed = fs::OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW).open(&link).await;
        assert_eq!(os_error_code(&unfollowed.unwrap_err()), Some(libc::ELOOP));
    });
}

#[apply(every_backend)]
fn a_temporary_directory_is_new_and_private_and_a_disk_has_a_size(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    rig.block_on(async {
        let prefix = dir.path().join("work-");
        let (first, second) =
            (fs::create_temp_dir(&prefix).await.unwrap(), fs::blocking::create_temp_dir(&prefix).unwrap());
        assert_ne!(first, second);
        assert_eq!(first.to_str().unwrap().strip_prefix(prefix.to_str().unwrap()).unwrap().len(), 6);
        assert!(fs::metadata(&first).await.unwrap().mode() == 0o700 || cfg!(windows));
        assert_eq!(fs::create_temp_dir(first.join("")).await.unwrap().parent().unwrap(), first);
        assert!(fs::remove_dir(&first).await.unwrap_err().to_string().starts_with("cannot remove the directory"));

        let space = fs::disk_space(first).await.unwrap();
        assert!(
            0 < space.available
                && space.available <= space.free
                && space.free <= space.total
                && space.block_size >= 512
        );
        assert_eq!(fs::disk_space(prefix).await.unwrap_err().kind(), std::io::ErrorKind::NotFound);
    });
}
