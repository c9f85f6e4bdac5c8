//! Unix sockets, socket options, and sockets from elsewhere.

use futures::{AsyncReadExt, AsyncWriteExt, StreamExt};
use phaseloop::fs::File;
use phaseloop::fs::blocking;
use phaseloop::net::{BindOptions, TcpListener, TcpStream, UdpSocket};
#[cfg(unix)]
use phaseloop::os::unix::{Descriptor, UnixListener, UnixStream};
use phaseloop::{Phase, current_phase, sleep, spawn};
use phaseloop_tests::net::{listen, pair, read_all};
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, say_skipped, unix_only};
use socket2::Socket;
use std::io::{ErrorKind, Write};
use std::net::{self, Ipv4Addr};
#[cfg(unix)]
use std::os::unix;
use std::time::Duration;
use tempfile::tempdir;

#[apply(unix_only)]
#[because = "Windows has no Unix sockets here"]
#[apply(every_backend)]
fn a_unix_socket_carries_a_request_and_a_long_reply(rig: &Rig) {
    let dir = tempdir().unwrap();
    let path = dir.path().join("socket");
    rig.block_on(async {
        let listener = UnixListener::bind(&path).unwrap();
        let mut client = UnixStream::connect(&path).await.unwrap();
        assert_eq!(current_phase(), Phase::Poll);
        let mut server = listener.accept().await.unwrap();
        let named = [listener.local_path(), server.local_path(), client.peer_path()];
        assert!(named.into_iter().all(|named| named.unwrap().as_ref() == Some(&path)));
        assert_eq!(client.local_path().unwrap(), None);
        client.write_all(b"request").await.and(client.close().await).unwrap();
        assert_eq!(read_all(&mut server).await, b"request");
        spawn(async move { server.write_all(&pattern(3_000_000)).await });
        assert!(read_all(client).await == pattern(3_000_000));
    });
    assert!(!path.exists());
}

#[apply(unix_only)]
#[because = "Windows has no Unix sockets here"]
#[apply(every_backend)]
fn a_listener_removes_its_own_file_and_no_other(rig: &Rig) {
    let dir = tempdir().unwrap();
    let path = dir.path().join("socket");
    rig.block_on(async {
        UnixListener::bind(&path).unwrap().close();
        assert_eq!(UnixStream::connect(&path).await.unwrap_err().kind(), ErrorKind::NotFound);
        assert_eq!(current_phase(), Phase::Pending);
        let listener = UnixListener::bind(&path).unwrap();
        blocking::rename(&path, dir.path().join("moved")).and(blocking::write(&path, "kept")).unwrap();
        listener.close();
        assert_eq!(UnixListener::bind(&path).unwrap_err().kind(), ErrorKind::AddrInUse);
        assert_eq!(blocking::read(&path).unwrap(), b"kept");
    });
}

#[apply(unix_only)]
#[because = "Windows has no Unix sockets here"]
#[apply(every_backend)]
fn a_socket_path_is_never_cut_to_fit(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.block_on(async {
        for path in [dir.path().join("x".repeat(108)), dir.path().join("a\0b"), "".into()] {
            assert_eq!(UnixListener::bind(&path).unwrap_err().kind(), ErrorKind::InvalidInput);
            assert_eq!(UnixStream::connect(&path).await.unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
    assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 0);
}

#[apply(unix_only)]
#[because = "Windows has no Unix sockets here"]
#[apply(every_backend)]
#[cfg(target_os = "linux")]
fn an_abstract_name_needs_no_file(rig: &Rig) {
    let name = std::path::PathBuf::from(format!("\0phaseloop-{}-{:?}", std::process::id(), rig.variant));
    rig.block_on(async {
        let _listener = UnixListener::bind(&name).unwrap();
        assert_eq!(UnixStream::connect(&name).await.unwrap().peer_path().unwrap(), Some(name));
    });
}

#[apply(real_backends)]
fn ipv6_takes_ipv4_too_unless_told_not_to(rig: &Rig) {
    if net::TcpListener::bind("[::1]:0").is_err() {
        return say_skipped("no IPv6");
    }
    rig.block_on(async {
        let listener = TcpListener::bind("[::1]:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap().to_string()).await.unwrap();
        assert_eq!(listener.accept().await.unwrap().peer_addr().unwrap(), client.local_addr().unwrap());

        let mapped = (Ipv4Addr::LOCALHOST.to_ipv6_mapped(), 0);
        let both = TcpListener::bind(mapped).unwrap();
        TcpStream::connect((Ipv4Addr::LOCALHOST, both.local_addr().unwrap().port())).await.unwrap();
        assert!(TcpListener::bind_with(mapped, &BindOptions::new().only_v6(true)).is_err());
    });
}

#[apply(real_backends)]
fn options_reach_the_kernel_whole_or_are_refused(rig: &Rig) {
    rig.block_on(async {
        let (stream, _peer) = pair().await;
        stream.set_nodelay(true).and(stream.set_ttl(7)).and(stream.set_keepalive(Some(ms(1001)))).unwrap();
        assert_eq!((stream.nodelay().unwrap(), stream.ttl().unwrap()), (true, 7));
        #[cfg(unix)]
        {
            let native = Socket::from(stream.try_clone_fd().unwrap());
            assert!(native.tcp_nodelay().unwrap() && native.keepalive().unwrap());
            assert_eq!(native.tcp_keepalive_time().unwrap(), ms(2000));
            stream.set_keepalive(None).unwrap();
            assert!(!native.keepalive().unwrap());
        }
        stream.set_recv_buffer_size(20_000).and(stream.set_send_buffer_size(30_000)).unwrap();
        assert!((20_000..=40_000).contains(&stream.recv_buffer_size().unwrap()));
        assert!((30_000..=60_000).contains(&stream.send_buffer_size().unwrap()));

        let too_long = |secs| stream.set_keepalive(Some(Duration::from_secs(secs)));
        for refused in [stream.set_recv_buffer_size(1 << 32), stream.set_send_buffer_size(1 << 31), too_long(1 << 32)] {
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
}

#[apply(every_backend)]
fn reset_is_seen_as_one_and_the_local_address_can_be_chosen(rig: &Rig) {
    rig.block_on(async {
        let (listener, address) = listen();
        let from = if cfg!(target_os = "linux") { Ipv4Addr::new(127, 0, 0, 2) } else { Ipv4Addr::LOCALHOST };
        let client = TcpStream::connect_from((from, 0).into(), address).await.unwrap();
        let mut server = listener.accept().await.unwrap();
        assert_eq!(server.peer_addr().unwrap().ip(), from);
        client.reset().unwrap();
        assert_eq!(server.read(&mut [0]).await.unwrap_err().kind(), ErrorKind::ConnectionReset);
        assert_eq!(client.reset().unwrap_err().kind(), ErrorKind::NotConnected);
    });
}

#[apply(unix_only)]
#[because = "Windows has no SO_REUSEPORT"]
#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn listeners_that_share_a_port_share_its_clients(rig: &Rig) {
    rig.block_on(async {
        let options = BindOptions::new().reuse_port(true).backlog(100);
        let first = TcpListener::bind_with("127.0.0.1:0", &options).unwrap();
        let address = first.local_addr().unwrap();
        let second = TcpListener::bind_with(address, &options).unwrap();
        assert_eq!(TcpListener::bind(address).unwrap_err().kind(), ErrorKind::AddrInUse);
        let _clients = [(); 64].map(|()| net::TcpStream::connect(address).unwrap());
        let served_by: Vec<_> = futures::stream::select(first.map(|_| 1), second.map(|_| 2)).take(64).collect().await;
        assert!(served_by.contains(&1) && served_by.contains(&2));
    });
}

#[apply(every_backend)]
fn a_paused_listener_leaves_clients_waiting(rig: &Rig) {
    let log = rig.log;
    rig.block_on(async {
        let (listener, address) = listen();
        listener.on_connection(move |_, client| client.unwrap().end());
        sleep(ms(1)).await;
        listener.pause();
        let client = TcpStream::connect(address).await.unwrap();
        client.on_end(move |_| log.say("served"));
        sleep(ms(10)).await;
        log.expect(&[]);
        listener.resume();
        read_all(client).await;
    });
}

#[apply(unix_only)]
#[because = "Windows has no descriptors to adopt"]
#[apply(real_backends)]
fn blocking_sockets_from_std_can_be_adopted(rig: &Rig) {
    let dir = tempdir().unwrap();
    rig.block_on(async {
        let listener = TcpListener::from_fd(net::TcpListener::bind("127.0.0.1:0").unwrap()).unwrap();
        let client = TcpStream::from_fd(net::TcpStream::connect(listener.local_addr().unwrap()).unwrap()).unwrap();
        client.send(&pattern(8 << 20)).unwrap();
        client.end();
        assert!(read_all(listener.accept().await.unwrap()).await == pattern(8 << 20));

        let socket = UdpSocket::from_fd(net::UdpSocket::bind("127.0.0.1:0").unwrap()).unwrap();
        socket.try_send_to(b"self", socket.local_addr().unwrap()).unwrap();
        assert_eq!(socket.recv_from().await.unwrap().0, b"self");

        let path = dir.path().join("socket");
        let listener = UnixListener::from_fd(unix::net::UnixListener::bind(&path).unwrap()).unwrap();
        unix::net::UnixStream::connect(&path).unwrap().write_all(b"unix").unwrap();
        let again = UnixStream::from_fd(listener.accept().await.unwrap().try_clone_fd().unwrap()).unwrap();
        assert_eq!(read_all(again).await, b"unix");

        let file = File::from_fd(std::fs::File::open("Cargo.toml").unwrap()).unwrap();
        assert_eq!(file.read_next(9).await.unwrap(), b"[package]");
    });
}

#[apply(unix_only)]
#[because = "Windows has no descriptors to adopt"]
#[apply(real_backends)]
fn a_descriptor_of_another_kind_is_refused_by_name(rig: &Rig) {
    rig.run(|| {
        let errors = [
            ("TcpListener", TcpStream::from_fd(net::TcpListener::bind("127.0.0.1:0").unwrap()).map(drop)),
            ("UdpSocket", TcpListener::from_fd(net::UdpSocket::bind("127.0.0.1:0").unwrap()).map(drop)),
            ("another kind", UdpSocket::from_fd(unix::net::UnixDatagram::unbound().unwrap()).map(drop)),
            ("not a socket", UnixStream::from_fd(std::fs::File::open("Cargo.toml").unwrap()).map(drop)),
        ];
        for (cause, refused) in errors {
            assert!(refused.as_ref().unwrap_err().to_string().contains(cause), "{refused:?}");
        }
    });
}
