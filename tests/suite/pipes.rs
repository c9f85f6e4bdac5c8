//! Pipes, terminals and files as streams, and watching a descriptor.

use futures::{AsyncReadExt, AsyncWriteExt};
use phaseloop::os::unix::{Descriptor, UnixStream, Watch};
use phaseloop::stream::PipeStream;
use phaseloop::{current_turn, immediate, set_timeout, sleep, timeout};
use phaseloop_tests::net::read_all;
use phaseloop_tests::{Rig, apply, ms, pattern, real_backends, shared, terminal};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net;
use std::thread;

async fn assert_loop_sleeps() {
    // Filling a pipe and its reader's buffer takes some turns, however slow the machine is.
    for _ in 0..100 {
        immediate().await;
    }
    let turn = current_turn();
    sleep(ms(20)).await;
    assert!(current_turn() - turn <= 3, "the loop spins");
}

#[apply(real_backends)]
fn every_byte_comes_before_a_hang_up(rig: &Rig) {
    let (pipe, socket) = (io::pipe().unwrap(), net::UnixStream::pair().unwrap());
    let mut media: Vec<(OwnedFd, OwnedFd)> = vec![(pipe.0.into(), pipe.1.into()), (socket.0.into(), socket.1.into())];
    // Other systems discard what is in a terminal when it is closed.
    media.extend(cfg!(target_os = "linux").then(terminal));
    for (ours, theirs) in media {
        let text = "0123456789".repeat(30_000);
        let expected = text.clone();
        let writer = thread::spawn(move || File::from(theirs).write_all(text.as_bytes()));
        assert!(rig.block_on(async { read_all(PipeStream::from_fd(ours).unwrap()).await }) == expected.as_bytes());
        writer.join().unwrap().unwrap();
    }
}

#[apply(real_backends)]
fn a_pipe_whose_other_end_has_already_gone_says_so_once(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let (reader, mut writer) = io::pipe().unwrap();
        writer.write_all(b"last").map(|()| drop(writer)).unwrap();
        let input = PipeStream::from_fd(reader).unwrap();
        assert_eq!(input.send(b"x").unwrap_err().kind(), ErrorKind::BrokenPipe);
        input.on_data(move |_, data| log.say(data.escape_ascii()));
        input.on_end(move |_| log.say("end"));
        input.on_close(move |_, result| log.say(format!("close {result:?}")));
    });
    log.expect(&["last", "end", "close Ok(())"]);

    rig.run(|| {
        let output = PipeStream::from_fd(io::pipe().unwrap().1).unwrap();
        output.on_error(move |_, error| log.say(error.kind()));
        // A child that another test is starting may have the other end for a moment.
        _ = output.send(&pattern(1 << 20));
    });
    log.expect(&["broken pipe"]);
}

#[apply(real_backends)]
fn a_blocking_pipe_is_left_blocking_and_does_not_block_the_loop(rig: &Rig) {
    rig.block_on(async {
        let (reader, writer) = io::pipe().unwrap();
        let twin = writer.try_clone().unwrap();
        let (mut input, output) = (PipeStream::from_fd(reader).unwrap(), PipeStream::from_fd(writer).unwrap());
        assert!(timeout(ms(5), input.read(&mut [0])).await.is_err());
        output.send(&pattern(2_000_000)).unwrap();
        output.end();
        assert_loop_sleeps().await;
        assert!(!rustix::fs::fcntl_getfl(twin).unwrap().contains(rustix::fs::OFlags::NONBLOCK));
        assert!(read_all(input).await == pattern(2_000_000));
    });
}

#[apply(real_backends)]
fn a_file_can_be_a_stream_but_cannot_be_watched(rig: &Rig) {
    let file = tempfile::NamedTempFile::new().unwrap();
    rig.block_on(async {
        for (path, content) in [(file.path(), pattern(1_000_000)), ("/dev/null".as_ref(), Vec::new())] {
            let mut output = PipeStream::from_fd(File::create(path).unwrap()).unwrap();
            output.write_all(&pattern(1_000_000)).await.and(output.close().await).unwrap();
            assert!(read_all(PipeStream::from_fd(File::open(path).unwrap()).unwrap()).await == content);
            assert_eq!(Watch::readable(File::open(path).unwrap()).unwrap_err().kind(), ErrorKind::Unsupported);
        }
        let mut directory = PipeStream::from_fd(File::open(".").unwrap()).unwrap();
        assert_eq!(directory.read(&mut [0]).await.unwrap_err().kind(), ErrorKind::IsADirectory);
    });
}

#[apply(real_backends)]
fn a_watch_reports_once_a_turn_for_as_long_as_it_is_ready(rig: &Rig) {
    let (log, turn) = (rig.log, shared(0));
    rig.run(|| {
        let (mut reader, mut writer) = io::pipe().unwrap();
        set_timeout(ms(2), move || writer.write_all(b"abc").unwrap());
        Watch::readable(&reader).unwrap().on_ready(move |watch, ready| {
            assert!(ready.is_ok() && turn.replace(current_turn()) < current_turn());
            let mut byte = [0];
            match reader.read(&mut byte).unwrap() {
                0 => watch.close(),
                _ => log.say_phase(byte.escape_ascii()),
            }
        });
    });
    log.expect(&["a in poll", "b in poll", "c in poll"]);
}

#[apply(real_backends)]
fn a_task_can_wait_for_both_directions_of_one_descriptor(rig: &Rig) {
    rig.block_on(async {
        let (mut ours, mut theirs) = net::UnixStream::pair().unwrap();
        ours.set_nonblocking(true).and(theirs.set_nonblocking(true)).unwrap();
        let (readable, writable) = (Watch::readable(&ours).unwrap(), Watch::writable(&ours).unwrap());
        writable.ready().await.unwrap();
        while ours.write(&[0; 4096]).is_ok() {}
        assert!(timeout(ms(5), writable.ready()).await.is_err() && timeout(ms(5), readable.ready()).await.is_err());

        theirs.shutdown(std::net::Shutdown::Write).unwrap();
        readable.ready().await.unwrap();
        assert_loop_sleeps().await;
        assert!(timeout(ms(5), writable.ready()).await.is_err());
        while theirs.read(&mut [0; 4096]).is_ok() {}
        writable.ready().await.unwrap();

        writable.close();
        assert_eq!(writable.ready().await.unwrap_err().kind(), ErrorKind::NotConnected);
    });
}

#[apply(real_backends)]
fn what_is_closed_or_paused_does_not_wake_the_loop_through_a_duplicate(rig: &Rig) {
    rig.block_on(async {
        let (ours, mut theirs) = net::UnixStream::pair().unwrap();
        let stream = UnixStream::from_fd(ours.try_clone().unwrap()).unwrap();
        let [closed, paused] = [(); 2].map(|()| Watch::readable(&ours).unwrap());
        stream.on_data(|_, _| unreachable!());
        [&closed, &paused].into_iter().for_each(|watch| watch.on_ready(|_, _| unreachable!()));
        sleep(ms(1)).await;
        stream.destroy();
        closed.close();
        paused.pause();
        theirs.write_all(b"kept").unwrap();
        assert_loop_sleeps().await;
        assert_eq!((&ours).read(&mut [0; 8]).unwrap(), 4);
    });
}

#[apply(real_backends)]
fn a_cancelled_wait_for_readiness_lets_the_loop_end(rig: &Rig) {
    let (event_loop, (reader, _writer)) = (rig.build(), io::pipe().unwrap());
    let watch = event_loop.enter(|| Watch::readable(&reader).unwrap());
    assert!(event_loop.block_on(async { timeout(ms(1), watch.ready()).await }).unwrap().is_err());
    event_loop.run(|| ()).unwrap();
}

/// That is what each pipe is like on FreeBSD.
#[apply(real_backends)]
fn ending_a_pipe_that_is_open_both_ways_reaches_its_reader(rig: &Rig) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("fifo");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    rig.block_on(async {
        let writer = PipeStream::from_fd(File::options().read(true).write(true).open(&path).unwrap()).unwrap();
        let reader = PipeStream::from_fd(File::open(&path).unwrap()).unwrap();
        writer.end();
        assert_eq!(read_all(reader).await, b"");
        assert!(writer.is_closed());
    });
}

#[apply(real_backends)]
fn another_loops_queue_can_be_watched(rig: &Rig) {
    let guest = phaseloop::Builder::new().backend(phaseloop::Backend::Kqueue).build().unwrap();
    let (queue, remote) = (guest.wait_fd().unwrap(), guest.remote());
    assert_eq!(guest.prepare_wait().unwrap(), phaseloop::Wait::Forever);
    rig.block_on(async {
        let watch = Watch::readable(queue).unwrap();
        assert!(timeout(ms(50), watch.ready()).await.is_err());
        remote.post(|| ()).unwrap();
        watch.ready().await.unwrap();
    });
}
