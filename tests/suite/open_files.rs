//! `File`: its options, its line of calls, and its traits.

use futures::future::try_join_all;
use futures::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWriteExt, FutureExt};
use phaseloop::fs::{self, File, OpenOptions, blocking};
use phaseloop::{immediate, stop};
use phaseloop_tests::net::read_all;
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, unix_only};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;
use tempfile::{TempDir, tempdir};

fn new_path() -> (TempDir, PathBuf) {
    let dir = tempdir().unwrap();
    let path = dir.path().join("file");
    (dir, path)
}

async fn holding(path: &PathBuf, content: impl AsRef<[u8]>) -> File {
    blocking::write(path, content.as_ref()).unwrap();
    OpenOptions::new().read(true).write(true).open(path).await.unwrap()
}

#[apply(every_backend)]
fn options_are_those_of_std(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let file = OpenOptions::new().append(true).create_new(true).mode(0o600).open(&path).await.unwrap();
        file.write_next("one").await.and(file.seek_to(SeekFrom::Start(0)).await).unwrap();
        file.write_next("two").await.unwrap();
        assert_eq!(file.metadata().await.unwrap().mode(), rig.mode(0o600));
        assert_eq!(fs::read(&path).await.unwrap(), b"onetwo");
        assert!(file.read_at(0, 1).await.unwrap_err().to_string().starts_with(&format!("cannot read {path:?}")));
        assert!(File::open(&path).await.unwrap().write_next("x").await.is_err());
        assert_eq!(File::create_new(&path).await.unwrap_err().kind(), ErrorKind::AlreadyExists);
        for refused in [&*OpenOptions::new().read(true).truncate(true), &OpenOptions::new()] {
            assert_eq!(refused.open(&path).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        }
        assert_eq!(fs::read(&path).await.unwrap(), b"onetwo");
        assert_eq!(File::create(&path).await.unwrap().metadata().await.unwrap().len(), 0);
    });
}

#[apply(every_backend)]
fn calls_that_are_made_together_happen_and_report_in_order(rig: &Rig) {
    let ((_dir, path), log) = (new_path(), rig.log);
    let event_loop = rig.build();
    let main = async {
        let file = File::create_new(&path).await.unwrap();
        (0..200).for_each(|n| file.write_next(format!("{n:03}")).on_done(Result::unwrap));
        file.set_len(300).on_done(move |done| log.say(format!("cut {done:?}")));
        file.sync_data().on_done(move |done| log.say(format!("synced {done:?}")));
        file.seek_to(SeekFrom::End(-6)).on_done(move |at| log.say(format!("at {at:?}")));
        for _ in 0..3 {
            file.read_next(3).on_done(move |data| log.say(String::from_utf8(data.unwrap()).unwrap()));
        }
        file.sync_all().on_done(Result::unwrap);
    };
    event_loop.block_on(main).and_then(|()| event_loop.run(|| ())).unwrap();
    log.expect(&["cut Ok(())", "synced Ok(())", "at Ok(294)", "098", "099", ""]);
    let content = rig.block_on(async { fs::read_to_string(path).await.unwrap() });
    assert_eq!(content, (0..100).map(|n| format!("{n:03}")).collect::<String>());
}

#[apply(every_backend)]
fn positional_calls_leave_the_position_alone(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let file = holding(&path, "abcdef").await;
        assert_eq!(file.read_next(1).await.unwrap(), b"a");
        try_join_all([file.write_at(7, "H"), file.write_at(2, "C")]).await.unwrap();
        assert_eq!(file.read_at(4, 9).await.unwrap(), b"ef\0H");
        assert_eq!(file.read_next(2).await.unwrap(), b"bC");
        assert_eq!(file.write_at(u64::MAX, "x").await.unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(file.set_len(u64::MAX).await.unwrap_err().kind(), ErrorKind::InvalidInput);
    });
}

#[apply(every_backend)]
fn permissions_and_times_can_be_set(rig: &Rig) {
    let ((_dir, path), time) = (new_path(), SystemTime::UNIX_EPOCH + ms(1_000_000_123));
    rig.block_on(async {
        let file = holding(&path, "").await;
        let accessed = file.metadata().await.unwrap().accessed();
        file.set_permissions(0o604).await.and(file.set_times(None, Some(time)).await).unwrap();
        let metadata = file.metadata().await.unwrap();
        assert_eq!((metadata.mode(), metadata.modified()), (rig.mode(0o604), Some(time)));
        assert!(
            metadata.accessed() == accessed || phaseloop_tests::wine_lacks("a way to set one time and leave the other")
        );
    });
}

#[apply(every_backend)]
fn release_follows_earlier_calls_and_refuses_later_ones(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let file = holding(&path, "abc").await;
        let (read, written, released) = (file.read_at(0, 1), file.write_at(3, "d"), file.clone().release());
        for late in [file.release(), file.write_next("x"), file.write_at(0, "x")] {
            assert_eq!(late.await.unwrap_err().kind(), ErrorKind::NotConnected);
        }
        written.await.and(released.await).unwrap();
        assert_eq!(read.await.unwrap(), b"a");
        assert_eq!(fs::read(&path).await.unwrap(), b"abcd");
    });
}

#[apply(every_backend)]
fn calls_in_line_are_dropped_with_the_loop(rig: &Rig) {
    let ((_dir, path), captured) = (new_path(), Rc::new(()));
    rig.run(|| {
        let file = File::from(blocking::File::create(&path).unwrap());
        for cycle in vec![(file.clone(), captured.clone()); 5] {
            file.sync_all().on_done(move |_| unreachable!("{cycle:?}"));
        }
        stop();
    });
    assert_eq!(Rc::strong_count(&captured), 1);
}

#[apply(every_backend)]
fn the_traits_copy_a_file(rig: &Rig) {
    let ((dir, path), content) = (new_path(), pattern(1_000_003));
    rig.block_on(async {
        let mut copy = File::create_new(dir.path().join("copy")).await.unwrap();
        futures::io::copy_buf(holding(&path, &content).await, &mut copy).await.unwrap();
        assert_eq!(copy.seek(SeekFrom::Current(-1_000_000)).await.unwrap(), 3);
        assert!(read_all(copy).await == content[3..]);
    });
}

#[apply(every_backend)]
fn reading_ahead_does_not_show(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let (mut file, mut text) = (holding(&path, "one\ntwo\nthree\nfour\nfive\n").await, String::new());
        file.read_line(&mut text).await.unwrap();
        assert_eq!(file.read_next(2).await.unwrap(), b"tw");
        file.write_all(b"O").await.unwrap();
        file.read_line(&mut text).await.unwrap();
        assert_eq!(file.stream_position().await.unwrap(), 8);
        file.read_line(&mut text).await.unwrap();
        file.write_at(14, "FOUR").await.unwrap();
        file.read_line(&mut text).await.unwrap();
        file.set_len(21).await.unwrap();
        file.read_to_string(&mut text).await.unwrap();
        assert_eq!(text, "one\n\nthree\nFOUR\nfi");
        fs::append(&path, "n").await.unwrap();
        assert_eq!(read_all(file).await, b"n");
        assert_eq!(fs::read(&path).await.unwrap(), b"one\ntwO\nthree\nFOUR\nfin");
    });
}

#[apply(every_backend)]
fn cancelled_reads_lose_nothing(rig: &Rig) {
    let ((_dir, path), content) = (new_path(), pattern(1_000_000));
    rig.block_on(async {
        let (file, mut received, mut buffer) = (holding(&path, &content).await, Vec::new(), vec![0; 50_000]);
        while received.len() < content.len() {
            // Each attempt has a handle of its own, which is dropped with its read in flight.
            if let Some(count) = file.clone().read(&mut buffer).now_or_never() {
                received.extend_from_slice(&buffer[..count.unwrap()]);
            }
            immediate().await;
        }
        assert!(received == content);
    });
}

#[apply(every_backend)]
fn a_cancelled_write_is_neither_repeated_nor_taken_for_another(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let mut file = holding(&path, "").await;
        assert!(file.write(b"one").now_or_never().is_none());
        file.write_all(b"one two").await.unwrap();
        assert!(file.write(b" three").now_or_never().is_none());
        file.write_all(b" four").await.unwrap();
        assert_eq!(fs::read(&path).await.unwrap(), b"one two three four");
    });
}

#[apply(unix_only)]
#[because = "Windows has no /dev/full"]
#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_the_write_that_met_it(rig: &Rig) {
    rig.block_on(async {
        let mut full = OpenOptions::new().write(true).open("/dev/full").await.unwrap();
        assert_eq!(full.write_all(b"x").await.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(full.write_next("x").await.unwrap_err().kind(), ErrorKind::StorageFull);
    });
}

#[apply(every_backend)]
fn the_blocking_form_has_the_traits_of_std_and_shares_the_position(rig: &Rig) {
    let (_dir, path) = new_path();
    rig.block_on(async {
        let (mut file, mut text) = (blocking::File::create_new(&path).unwrap(), String::new());
        write!(file, "one\ntwo\nthree").and_then(|()| file.rewind()).unwrap();
        File::from(file.clone()).read_line(&mut text).await.unwrap();
        file.write_all(b"2").unwrap();
        file.read_to_string(&mut text).unwrap();
        assert_eq!(text, "one\nwo\nthree");
        assert_eq!(file.read_at(4, 3).unwrap(), b"2wo");
        file.release().unwrap();
        assert_eq!(file.sync_all().unwrap_err().kind(), ErrorKind::NotConnected);
    });
}
