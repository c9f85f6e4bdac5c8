//! Descriptors on Unix sockets, and channels between processes.

use futures::{AsyncReadExt, FutureExt, StreamExt};
use phaseloop::os::unix::{Channel, Descriptor, UnixStream};
use phaseloop::process::{Child, Command};
use phaseloop::signal::Signal;
use phaseloop::{next_tick, sleep, timeout};
use phaseloop_tests::net::{listen, read_all};
use phaseloop_tests::{Rig, apply, ms, pattern, real_backends};
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;

fn relative(rig: &Rig, task: &str) -> Command {
    Command::new(env!("CARGO_BIN_EXE_relative")).arg(task).env("PHASELOOP_BACKEND", rig.backend().to_string()).clone()
}

fn echoing(rig: &Rig) -> (Channel, Child) {
    let mut child = relative(rig, "echo").channel(true).spawn().unwrap();
    (child.channel.take().unwrap(), child)
}

fn channels() -> (Channel, Channel) {
    <[_; 2]>::from(UnixStream::pair().unwrap()).map(|end| Channel::new(end).unwrap()).into()
}

/// A descriptor from which `text` can be read.
fn saying(text: &str) -> OwnedFd {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    reader.into()
}

fn texts(descriptors: Vec<OwnedFd>) -> Vec<String> {
    descriptors.into_iter().map(|fd| io::read_to_string(std::fs::File::from(fd)).unwrap()).collect()
}

#[apply(real_backends)]
fn descriptors_keep_their_place_behind_queued_bytes(rig: &Rig) {
    rig.block_on(async {
        let (from, mut to) = UnixStream::pair().unwrap();
        to.accept_descriptors().unwrap();
        from.send_with_descriptors(b"1", [saying("first")]).unwrap();
        from.send(&pattern(2_000_000)).unwrap();
        from.send_with_descriptors(b"2", [saying("second"), saying("third")]).unwrap();
        drop(from);
        to.read_exact(&mut [0]).await.unwrap();
        assert_eq!(texts(to.take_descriptors(9)), ["first"]);
        assert!(read_all(to.clone()).await == [&pattern(2_000_000)[..], b"2"].concat());
        assert_eq!([texts(to.take_descriptors(1)), texts(to.take_descriptors(9))], [["second"], ["third"]]);
    });
}

#[apply(real_backends)]
fn descriptors_that_were_not_asked_for_are_closed_and_too_many_are_refused(rig: &Rig) {
    phaseloop_tests::in_own_process(&[], || {
        rig.block_on(async {
            let ((from, mut to), (mut reader, writer)) = (UnixStream::pair().unwrap(), io::pipe().unwrap());
            assert_eq!(from.send_with_descriptors(b"", [saying("")]).unwrap_err().kind(), ErrorKind::InvalidInput);
            assert!(
                from.send_with_descriptors(b"x", (0..254).map(|_| saying(""))).unwrap_err().to_string().contains("253")
            );
            from.send_with_descriptors(b"x", [writer.into()]).unwrap();
            to.read_exact(&mut [0]).await.unwrap();
            assert_eq!((to.take_descriptors(1).len(), reader.read(&mut [0]).unwrap()), (0, 0));

            let peer = to.peer_credentials().unwrap();
            assert_eq!(
                (peer.uid, peer.gid),
                (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw())
            );
            assert!(peer.pid == Some(std::process::id()) || cfg!(target_os = "freebsd"));
        });
    });
}

#[apply(real_backends)]
fn a_stream_stops_receiving_while_many_descriptors_wait(rig: &Rig) {
    phaseloop_tests::in_own_process(&[], || {
        rig.block_on(async {
            let (from, mut to) = UnixStream::pair().unwrap();
            to.accept_descriptors().unwrap();
            (0..3).for_each(|_| _ = from.send_with_descriptors(b"x", (0..130).map(|_| saying(""))).unwrap());
            to.read_exact(&mut [0; 2]).await.unwrap();
            assert!(timeout(ms(20), to.read(&mut [0])).await.is_err());
            assert_eq!(to.take_descriptors(999).len(), 260);
            to.read_exact(&mut [0]).await.unwrap();
            assert_eq!(to.take_descriptors(999).len(), 130);
        });
    });
}

#[apply(real_backends)]
fn messages_of_any_size_come_back_from_a_child_whole_and_in_order(rig: &Rig) {
    rig.block_on(async {
        let ((channel, child), sizes) = (echoing(rig), [0, 1, 5, 3_000_000, 0, 70_000, 2]);
        assert!(timeout(ms(1), channel.recv()).await.is_err());
        sizes.into_iter().for_each(|len| _ = channel.send(pattern(len)).unwrap());
        for len in sizes {
            assert!(channel.recv().await.unwrap().unwrap().data == pattern(len));
        }
        assert!(channel.send(vec![0; (64 << 20) + 1]).unwrap_err().to_string().contains("64 MiB"));
        drop(channel);
        assert!(child.wait().await.unwrap().success());
    });
}

#[apply(real_backends)]
fn a_connection_is_handed_to_a_child(rig: &Rig) {
    rig.block_on(async {
        let ((channel, child), (listener, address)) = (echoing(rig), listen());
        let client = phaseloop::net::TcpStream::connect(address).await.unwrap();
        channel.send_with_descriptors("hello", [listener.accept().await.unwrap().try_clone_fd().unwrap()]).unwrap();
        assert_eq!(read_all(client).await, b"hello");
        assert_eq!(channel.recv().await.unwrap().unwrap().data, b"hello");
        child.kill(Signal::Kill).unwrap();
        assert!(channel.recv().await.unwrap().is_none());
        assert_eq!(channel.send("late").unwrap_err().kind(), ErrorKind::NotConnected);
    });
}

#[apply(real_backends)]
fn only_the_child_itself_finds_the_channel(rig: &Rig) {
    for (task, has_channel, answer) in
        [("channel?", true, "true\n"), ("channel?", false, "false\n"), ("grandchild", true, "false\n")]
    {
        let output = rig.block_on(async { relative(rig, task).channel(has_channel).output().await });
        assert_eq!(output.unwrap().stdout, answer.as_bytes());
    }
    let output = rig.block_on(async { relative(rig, "channel?").env("PHASELOOP_CHANNEL", "1:1").output().await });
    assert_eq!(output.unwrap().stdout, b"false\n");
}

#[apply(real_backends)]
fn callbacks_get_what_was_sent_before_a_close_each_with_a_drain(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let (first, second) = channels();
        first.send_with_descriptors("one", [saying("a"), saying("b")]).unwrap();
        first.send(pattern(1_000_000)).unwrap();
        first.send_with_descriptors("", [saying("c")]).unwrap();
        second.send("unread").unwrap();
        first.close();
        second.on_close(move || log.say_phase("closed"));
        second.on_message(move |_, message| {
            let message = message.unwrap();
            log.say_phase(format!("{} {:?}", message.data.len(), texts(message.descriptors)));
            next_tick(log.says("tick"));
        });
    });
    log.expect(&[
        r#"3 ["a", "b"] in poll"#,
        "tick",
        "1000000 [] in poll",
        "tick",
        r#"0 ["c"] in poll"#,
        "tick",
        "closed in close",
    ]);
}

#[apply(real_backends)]
fn messages_that_no_one_takes_slow_the_sender_down(rig: &Rig) {
    rig.block_on(async {
        let (first, second) = channels();
        (0..5000).for_each(|_| _ = first.send([0; 1000]).unwrap());
        sleep(ms(50)).await;
        assert!(first.flushed().now_or_never().is_none());
        drop(first);
        assert_eq!(second.count().await, 5000);
    });
}

#[apply(real_backends)]
fn bytes_that_are_no_message_are_an_error(rig: &Rig) {
    for (bytes, kind) in [
        (&b"GET / HTTP/1.1"[..], ErrorKind::InvalidData),
        (b"\0\0\0\0\x01", ErrorKind::InvalidData),
        (b"\0\0\0\x09\0half", ErrorKind::UnexpectedEof),
    ] {
        rig.block_on(async {
            let (raw, other) = UnixStream::pair().unwrap();
            let channel = Channel::new(other).unwrap();
            raw.send(bytes).unwrap();
            drop(raw);
            assert_eq!(channel.recv().await.unwrap_err().kind(), kind);
            assert!(channel.recv().await.unwrap().is_none());
        });
    }
}
