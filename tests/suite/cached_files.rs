//! Reading a file that has been read before, which needs no other thread.

#![cfg(target_os = "linux")]

use futures::future::try_join_all;
use phaseloop::{Phase, current_phase, current_turn, fs, immediate, sleep};
use phaseloop_tests::{Rig, apply, in_own_process, ms, pattern, real_backends};
use rustix::fs::{Advice, CWD, Mode, fadvise, mkfifoat, statfs};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const EXT4: i64 = 0xef53;

/// The system's temporary directory may not be on a disk.
fn file_on_disk(content: &[u8]) -> (TempDir, PathBuf) {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = dir.path().join("file");
    std::fs::write(&path, content).unwrap();
    (dir, path)
}

fn make_fifo(path: &Path) {
    mkfifoat(CWD, path, Mode::RWXU).unwrap();
}

#[apply(real_backends)]
fn it_is_reported_from_poll_while_the_pool_is_blocked_but_only_so_often_in_a_turn(rig: &Rig) {
    let (dir, path) = file_on_disk(b"content");
    if statfs(&path).unwrap().f_type != EXT4 {
        _ = writeln!(io::stderr(), "SKIPPED cached reads: the target directory is not on ext4");
        return;
    }
    // A process gives the cache up for good once a call has been slow, as any may be on a busy machine.
    in_own_process(&[], || {
        let fifos = ["a", "b", "c", "d"].map(|name| dir.path().join(name));
        fifos.iter().for_each(|fifo| make_fifo(fifo));
        rig.block_on(async {
            fs::read(&path).await.unwrap();
            let blockers = fifos.each_ref().map(fs::read);
            sleep(ms(1)).await;
            immediate().await;
            let turn = current_turn();
            let mut reads = Vec::from_iter((0..9).map(|_| fs::read(&path)));
            let mut over_budget = reads.pop().unwrap();
            assert_eq!(try_join_all(reads).await.unwrap(), [b"content"; 8]);
            assert_eq!((current_phase(), current_turn()), (Phase::Poll, turn + 1));
            sleep(ms(20)).await;
            assert!(futures::poll!(&mut over_budget).is_pending());
            fifos.iter().for_each(|fifo| std::fs::write(fifo, "").unwrap());
            try_join_all(blockers).await.unwrap();
            assert_eq!(over_budget.await.unwrap(), b"content");
        });
    });
}

#[apply(real_backends)]
fn whatever_has_become_of_it_is_what_is_read(rig: &Rig) {
    let (_dir, path) = file_on_disk(b"");
    rig.block_on(async {
        for len in [10, 20, 0, 65_536, 65_537, 5, 1_000_000, 5] {
            std::fs::write(&path, pattern(len)).unwrap();
            assert!(fs::read(&path).await.unwrap() == pattern(len), "{len} bytes");
        }

        std::fs::write(&path, pattern(60_000)).unwrap();
        let file = std::fs::File::open(&path).unwrap();
        file.sync_all().unwrap();
        for evicted_from in [8192, 0] {
            fadvise(&file, evicted_from, None, Advice::DontNeed).unwrap();
            assert!(fs::read(&path).await.unwrap() == pattern(60_000));
        }

        std::fs::remove_file(&path).unwrap();
        assert_eq!(fs::read(&path).await.unwrap_err().kind(), ErrorKind::NotFound);
        make_fifo(&path);
        let read = fs::read(&path);
        sleep(ms(20)).await;
        fs::write(&path, pattern(100_000)).await.unwrap();
        assert!(read.await.unwrap() == pattern(100_000));
    });
}
