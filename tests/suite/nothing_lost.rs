//! Data survives an error, and the end of a loop.

use futures::{AsyncWriteExt, StreamExt};
use phaseloop::fs::{self, File};
use phaseloop::net::{TcpListener, TcpStream, UdpSocket, lookup};
#[cfg(unix)]
use phaseloop::os::unix::Descriptor;
use phaseloop::stream::PipeStream;
use phaseloop::{immediate, sleep, timeout};
use phaseloop_tests::net::{listen, run_after, with_peer};
#[cfg(unix)]
use phaseloop_tests::terminal;
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, unix_only};
#[cfg(unix)]
use rustix::termios::{OptionalActions, SpecialCodeIndex, tcgetattr, tcsetattr};
use std::io::{ErrorKind, Write};
use std::net;

#[apply(real_backends)]
fn file_writes_are_finished_when_the_loop_ends(rig: &Rig) {
    let (dir, data) = (tempfile::tempdir().unwrap(), pattern(1 << 20));
    let paths = Vec::from_iter((0..12).map(|number| dir.path().join(number.to_string())));
    let event_loop = rig.builder().file_threads(1).build().unwrap();
    let main = async {
        let file = File::create(&paths[0]).await.unwrap();
        data.chunks(1 << 16).for_each(|chunk| drop(file.write_next(chunk)));
        paths[1..6].iter().for_each(|path| drop(fs::write(path, &data[..])));
    };
    let are_whole = |paths: &[_]| paths.iter().all(|path| std::fs::read(path).unwrap() == data);
    event_loop.block_on(main).unwrap();
    assert!(are_whole(&paths[..6]));
    event_loop.enter(|| paths[6..].iter().for_each(|path| drop(fs::write(path, &data[..]))));
    drop(event_loop);
    assert!(are_whole(&paths[6..]));
}

#[apply(phaseloop_tests::unix_only)]
#[because = "Windows drops what is unread when a connection is reset"]
#[apply(every_backend)]
fn a_paused_stream_gives_its_data_before_its_error(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, peer) = with_peer().await;
        stream.on_data(move |_, data| log.say(String::from_utf8_lossy(data)));
        stream.on_error(move |_, error| log.say(format!("{:?}", error.kind())));
        stream.pause();
        peer.send(b"last words");
        peer.reset();
        while !stream.is_closed() {
            sleep(ms(1)).await;
        }
        stream.resume();
    });
    log.expect(&["last words", "ConnectionReset"]);
}

#[apply(phaseloop_tests::unix_only)]
#[because = "Windows drops what is unread when a connection is reset"]
#[apply(real_backends)]
fn a_reply_can_be_read_after_a_write_has_failed(rig: &Rig) {
    rig.block_on(async {
        let (mut stream, peer) = with_peer().await;
        peer.send(b"413");
        peer.reset();
        while stream.write_all(b"more").await.is_ok() {}
        let mut reply = Vec::new();
        _ = stream.read_to_end(&mut reply).await;
        assert_eq!(reply, b"413");
    });
}

#[apply(unix_only)]
#[because = "Windows has no descriptors to adopt"]
#[apply(real_backends)]
fn clients_that_were_not_accepted_are_left_for_the_next_owner_of_a_listener(rig: &Rig) {
    let (listener, accepted) = rig.block_on(async {
        let (listener, address) = listen();
        let clients = Vec::from_iter((0..20).map(|_| net::TcpStream::connect(address).unwrap()));
        let first = listener.accept().await.unwrap();
        sleep(ms(5)).await;
        (listener.try_clone_fd().unwrap(), (first, clients))
    });
    let rest = rig.block_on(async { TcpListener::from_fd(listener).unwrap().take(19).count().await });
    assert_eq!(rest + 1, accepted.1.len());
}

#[apply(unix_only)]
#[because = "Windows has no FIFOs"]
#[cfg(target_os = "linux")]
#[apply(real_backends)]
fn a_named_pipe_waits_for_its_first_writer(rig: &Rig) {
    use rustix::fs::{CWD, Mode, OFlags, mkfifoat, open};
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("fifo");
    mkfifoat(CWD, &path, Mode::RWXU).unwrap();
    rig.block_on(async {
        let reader = open(&path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()).unwrap();
        let mut pipe = PipeStream::from_fd(reader).unwrap();
        assert!(timeout(ms(10), pipe.next_line()).await.is_err());
        std::fs::write(&path, "late\n").unwrap();
        assert_eq!(pipe.next_line().await.unwrap().unwrap(), "late");
        assert_eq!(pipe.next_line().await.unwrap(), None);
    });
}

#[apply(unix_only)]
#[because = "Windows has no pseudo-terminals here"]
#[apply(real_backends)]
fn a_raw_terminal_with_nothing_to_read_has_not_ended(rig: &Rig) {
    let (emulator, program) = terminal();
    let (mut modes, mut emulator) = (tcgetattr(&program).unwrap(), std::fs::File::from(emulator));
    modes.make_raw();
    (modes.special_codes[SpecialCodeIndex::VMIN], modes.special_codes[SpecialCodeIndex::VTIME]) = (0, 0);
    tcsetattr(&program, OptionalActions::Now, &modes).unwrap();
    rig.block_on(async {
        let mut input = PipeStream::from_fd(program).unwrap();
        for line in ["one", "two"] {
            assert!(timeout(ms(10), input.next_line()).await.is_err());
            writeln!(emulator, "{line}").unwrap();
            assert_eq!(input.next_line().await.unwrap().unwrap(), line);
        }
    });
}

#[apply(every_backend)]
fn a_resolver_is_asked_in_punycode_and_its_failure_keeps_its_kind(rig: &Rig) {
    let resolve = |host: &str| {
        Err(if host == "xn--bcher-kva.test" { ErrorKind::ResourceBusy } else { ErrorKind::NotFound }.into())
    };
    let found = rig.builder().resolver(resolve).build().unwrap().block_on(async { lookup(("bücher.test", 80)).await });
    assert_eq!(found.unwrap().unwrap_err().kind(), ErrorKind::ResourceBusy);
}

#[apply(every_backend)]
fn a_handle_is_send_but_works_only_at_home(rig: &Rig) {
    fn sendable<T: Send>(value: T) -> T {
        value
    }
    rig.block_on(sendable(async {
        let (listener, address) = listen();
        let _kept = (UdpSocket::bind("127.0.0.1:0"), File::open("Cargo.toml").await, TcpStream::connect(address).await);
        let misuse = std::thread::spawn(move || drop(listener.local_addr())).join().unwrap_err();
        let message = misuse.downcast_ref::<String>().unwrap();
        assert!(message.contains("thread"), "{message}");
        // It was dropped over there, and closes here.
        while TcpStream::connect(address).await.is_ok() {
            immediate().await;
        }
    }));
}
