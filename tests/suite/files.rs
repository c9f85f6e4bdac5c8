//! Files.

use futures::future::join_all;
use phaseloop::fs::{self, File, FileType};
use phaseloop::{Phase, current_phase, current_turn, os_error_code, sleep};
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, unix_only};
use std::ffi::OsStr;
use std::io::ErrorKind;
#[cfg(unix)]
use std::os::unix::ffi::OsStrExt;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use tempfile::tempdir;

#[apply(every_backend)]
fn what_is_written_is_read_back_at_any_size(rig: &Rig) {
    let dir = tempdir().unwrap();
    let path = dir.path().join("file");
    rig.block_on(async {
        for len in [3_000_000, 0, 1, 8191, 8192, 8193, 256 * 1024 - 1, 256 * 1024, 256 * 1024 + 1] {
            fs::write(&path, pattern(len)).await.unwrap();
            assert!(fs::read(&path).await.unwrap() == pattern(len), "{len} bytes");
        }
    });
}

#[apply(every_backend)]
fn an_open_file_is_read_in_pieces(rig: &Rig) {
    let (dir, content) = (tempdir().unwrap(), pattern(1_000_000));
    let path = dir.path().join("file");
    std::fs::write(&path, &content).unwrap();
    rig.block_on(async {
        let file = File::open(&path).await.unwrap();
        assert_eq!(file.metadata().await.unwrap().len(), 1_000_000);
        assert_eq!(file.read_at(1_000_000, 10).await.unwrap(), b"");
        assert_eq!(file.read_at(5, 0).await.unwrap(), b"");
        let pieces = |size: usize| join_all((0..1_000_000).step_by(size).map(|offset| file.read_at(offset, size)));
        let (small, large) = (pieces(333), pieces(400_000));
        drop(file);
        for pieces in [small.await, large.await] {
            assert!(pieces.into_iter().flat_map(Result::unwrap).eq(content.iter().copied()));
        }
    });
}

#[apply(unix_only)]
#[because = "it compares Unix modes and links"]
#[apply(real_backends)]
fn metadata_agrees_with_std(rig: &Rig) {
    let dir = tempdir().unwrap();
    let (path, link) = (dir.path().join("file"), dir.path().join("link"));
    std::fs::write(&path, "12345").unwrap();
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&path, &link).unwrap();
    rig.block_on(async {
        let metadata = fs::metadata(&link).await.unwrap();
        assert_eq!((metadata.file_type(), metadata.len(), metadata.mode()), (FileType::File, 5, 0o640));
        assert_eq!(metadata.modified(), path.metadata().unwrap().modified().ok());
        assert!(fs::metadata(dir.path()).await.unwrap().is_dir());
        assert_eq!(fs::metadata("/dev/null").await.unwrap().file_type(), FileType::CharDevice);
        assert_eq!(fs::canonicalize(&link).await.unwrap(), path.canonicalize().unwrap());
    });
}

#[apply(every_backend)]
fn an_error_comes_from_poll_and_names_the_operation_and_the_path(rig: &Rig) {
    rig.block_on(async {
        let errors = [
            ("read", fs::read("missing/file").await.unwrap_err()),
            ("write", fs::write("missing/file", "").await.unwrap_err()),
            ("stat", fs::metadata("missing/file").await.unwrap_err()),
            ("open", File::open("missing/file").await.unwrap_err()),
        ];
        assert_eq!((current_phase(), current_turn() >= 4), (Phase::Poll, true));
        let cause = rig.missing_folder();
        for (verb, error) in errors {
            assert_eq!((error.kind(), os_error_code(&error)), (ErrorKind::NotFound, cause.raw_os_error()));
            assert!(error.to_string().starts_with(&format!("cannot {verb} \"missing/file\": {cause}")), "{error}");
        }
    });
}

#[apply(every_backend)]
fn bad_arguments_are_refused_and_not_cut_to_fit(rig: &Rig) {
    rig.block_on(async {
        assert_eq!(fs::read("Cargo.toml\0x").await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(fs::read("").await.unwrap_err().kind(), ErrorKind::NotFound);
        #[cfg(unix)]
        assert_eq!(fs::read(OsStr::from_bytes(b"\xff")).await.map(drop).ok(), None);
        assert_eq!(fs::read(".").await.unwrap_err().kind(), ErrorKind::IsADirectory);
        let file = File::open("Cargo.toml").await.unwrap();
        assert_eq!(file.read_at(u64::MAX, 1).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(file.read_at(0, usize::MAX).await.unwrap_err().kind(), ErrorKind::OutOfMemory);
    });
}

#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn a_file_of_size_zero_can_have_content(rig: &Rig) {
    rig.block_on(async {
        for (path, last_field) in [("/proc/self/status", "nonvoluntary_ctxt_switches"), ("/proc/self/smaps", "[stack]")]
        {
            assert_eq!(fs::metadata(path).await.unwrap().len(), 0);
            assert!(String::from_utf8(fs::read(path).await.unwrap()).unwrap().contains(last_field));
        }
    });
}

#[apply(unix_only)]
#[because = "Windows has no FIFOs"]
#[apply(real_backends)]
fn reading_a_named_pipe_waits_for_its_writer_without_blocking_the_loop(rig: &Rig) {
    let dir = tempdir().unwrap();
    let path = dir.path().join("fifo");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    rig.block_on(async {
        let read = fs::read(&path);
        sleep(ms(20)).await;
        fs::write(&path, pattern(100_000)).await.unwrap();
        assert!(read.await.unwrap() == pattern(100_000));
    });
}

#[apply(every_backend)]
fn an_open_file_neither_holds_its_loop_nor_works_without_it(rig: &Rig) {
    let kept = phaseloop_tests::shared(None);
    rig.run(|| File::open("Cargo.toml").on_done(move |file| kept.set(file.ok())));
    let error = rig.block_on(kept.take().unwrap().read_at(0, 1)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotConnected);
}
