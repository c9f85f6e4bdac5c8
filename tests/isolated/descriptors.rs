//! Descriptors are neither leaked nor fatal to run out of.

use futures::{AsyncReadExt, FutureExt};
use phaseloop::fs::{self, File};
use phaseloop::net::{TcpListener, TcpStream, UdpSocket};
use phaseloop::os::unix::{Descriptor, UnixListener, UnixStream, Watch};
use phaseloop::process::{self, Stdio};
use phaseloop::signal::{self, Signal};
use phaseloop::stream::PipeStream;
use phaseloop::{Worker, current_turn, immediate, sleep, stdio};
use phaseloop_tests::net::{listen, pair, with_blocking_peer};
use phaseloop_tests::{Rig, apply, in_own_process, ms, open_descriptors, real_backends, wait_until};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use std::io::{ErrorKind, Write};
use std::net;
use std::process::Command;

#[apply(real_backends)]
fn cancelled_operations_leak_none(rig: &Rig) {
    in_own_process(&[], || {
        let event_loop = rig.build();
        let before = open_descriptors();
        let main = async {
            for round in 0..300 {
                let (listener, address) = listen();
                let (open, read, connect) =
                    (File::open("Cargo.toml"), fs::read("Cargo.toml"), TcpStream::connect(address));
                let _client = net::TcpStream::connect(address).unwrap();
                listener.accept().now_or_never();
                for _ in 0..round % 3 {
                    immediate().await;
                }
                [open.canceller(), read.canceller(), connect.canceller()]
                    .into_iter()
                    .for_each(|request| request.cancel());
            }
        };
        event_loop.block_on(main).unwrap();
        event_loop.run(|| ()).unwrap();
        event_loop.block_on(async { sleep(ms(5)).await }).unwrap();
        assert_eq!(open_descriptors(), before);
    });
}

#[apply(real_backends)]
fn dropping_a_busy_loop_frees_them_all_and_its_port(rig: &Rig) {
    in_own_process(&[], || {
        let before = open_descriptors();
        for _ in 0..20 {
            let (address, mut peer, kept) = rig.block_on(async {
                let ((listener, address), (stream, peer)) = (listen(), with_blocking_peer().await);
                listener.on_connection(|_, _| ());
                stream.send(&vec![0; 8 << 20]).unwrap();
                let file = File::open("Cargo.toml").await.unwrap();
                drop(TcpStream::connect(address));
                (address, peer, (listener, stream, file))
            });
            _ = peer.write_all(b"too late");
            drop((net::TcpListener::bind(address).unwrap(), peer));
            wait_until(|| open_descriptors() == before);
            drop(kept);
        }
    });
}

#[apply(real_backends)]
fn closing_a_listener_frees_its_port_at_once(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let (mut listener, address) = listen();
            for _ in 0..100 {
                listener.on_connection(|_, _| ());
                immediate().await;
                listener.close();
                assert_eq!(net::TcpStream::connect(address).unwrap_err().kind(), ErrorKind::ConnectionRefused);
                listener = TcpListener::bind(address).unwrap();
            }
        });
    });
}

#[apply(real_backends)]
fn none_reaches_a_child(rig: &Rig) {
    let in_child = || Command::new("ls").arg("/proc/self/fd").output().unwrap().stdout;
    in_own_process(&[], || {
        let (before, dir) = (in_child(), tempfile::tempdir().unwrap());
        rig.block_on(async {
            let _open = (listen(), pair().await, File::open("Cargo.toml").await.unwrap());
            let _half_read = fs::read("Cargo.toml");
            let _sockets = (UdpSocket::bind("127.0.0.1:0").unwrap(), UnixStream::pair().unwrap());
            let unix = UnixListener::bind(dir.path().join("socket")).unwrap();
            let _unix = (UnixStream::connect(dir.path().join("socket")).await.unwrap(), unix.accept().await.unwrap());
            let _written = File::create(dir.path().join("file")).await.unwrap();
            let _standard = [stdio::stdin(), stdio::stdout(), stdio::stderr()].map(Result::unwrap);
            let _signals = signal::listen([Signal::Usr1]).unwrap();
            let (reader, writer) = rustix::pipe::pipe().unwrap();
            let _adopted = (Watch::readable(reader).unwrap(), PipeStream::from_fd(writer).unwrap());
            let _child = process::Command::new("cat").stdin(Stdio::Piped).stdout(Stdio::Piped).spawn().unwrap();
            let worker = Worker::<()>::spawn(|parent| {
                parent.on_message(|_, ()| ());
                parent.post(()).unwrap();
            });
            worker.port().recv().await;
            assert_eq!(in_child(), before);
            let ours = process::Command::new("ls").arg("/proc/self/fd").output().await.unwrap();
            assert_eq!(ours.stdout, before);
        });
    });
}

#[apply(real_backends)]
fn at_the_limit_a_listener_reports_rests_and_recovers(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let ((listener, address), (mut a, b)) = (listen(), pair().await);
            let _waiting = [(); 3].map(|()| net::TcpStream::connect(address).unwrap());
            setrlimit(Resource::Nofile, Rlimit { current: Some(64), maximum: Some(64) }).unwrap();
            let hoard: Vec<_> = std::iter::from_fn(|| std::fs::File::open("/dev/null").ok()).collect();
            let turn = current_turn();
            for _ in 0..3 {
                assert_eq!(listener.accept().await.unwrap_err().raw_os_error(), Some(libc::EMFILE));
                b.send(b"x").unwrap();
                a.read_exact(&mut [0]).await.unwrap();
            }
            assert!(current_turn() - turn < 30, "the loop spins");
            let refused = TcpStream::connect(address).await.unwrap_err();
            assert_eq!(phaseloop::os_error_code(&refused), Some(libc::EMFILE));
            drop(hoard);
            let mut accepted = 0;
            while accepted < 3 {
                accepted += usize::from(listener.accept().await.is_ok());
            }
        });
    });
}

#[apply(real_backends)]
fn connections_that_no_one_takes_wait_with_the_kernel(rig: &Rig) {
    in_own_process(&[], || {
        let main = async {
            let (listener, address) = listen();
            let _clients = [(); 50].map(|()| net::TcpStream::connect(address).unwrap());
            let before = open_descriptors();
            let _first = listener.accept().await.unwrap();
            sleep(ms(20)).await;
            assert!(open_descriptors() - before <= 3, "{} accepted", open_descriptors() - before);
        };
        rig.builder().accepts_per_turn(1).build().unwrap().block_on(main).unwrap();
    });
}

#[apply(real_backends)]
fn a_server_outlives_running_out_of_them(rig: &Rig) {
    in_own_process(&[], || {
        rig.block_on(async {
            let ((listener, address), errors) = (listen(), phaseloop_tests::shared(0));
            let mut client = TcpStream::connect(address).await.unwrap();
            let server = phaseloop::hyper::serve(listener, axum::Router::new()).on_error(|_| errors.set(1));
            let limit = getrlimit(Resource::Nofile);
            setrlimit(Resource::Nofile, Rlimit { current: Some(3), ..limit }).unwrap();
            phaseloop::spawn(server.into_future());
            while errors.get() == 0 {
                immediate().await;
            }
            setrlimit(Resource::Nofile, limit).unwrap();
            client.send(b"GET / HTTP/1.0\r\n\r\n").unwrap();
            assert_eq!(client.next_line().await.unwrap().unwrap(), "HTTP/1.0 404 Not Found");
        });
    });
}
