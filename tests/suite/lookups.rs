//! Host names. A stub resolver answers, so that no test asks a name server.

use futures::future::try_join_all;
use phaseloop::net::{TcpListener, TcpStream, lookup};
use phaseloop::{Builder, Loop, fs, sleep, spawn_blocking};
use phaseloop_tests::net::listen;
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends};
use socket2::{Domain, Socket, Type};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, RwLock};

/// The name `1-2` has the addresses 127.0.0.1 and 127.0.0.2.
fn resolve(host: &str) -> io::Result<Vec<IpAddr>> {
    let address = |last: &str| last.parse().map(|last: u8| IpAddr::from([127, 0, 0, last]));
    host.split_terminator('-').map(address).collect::<Result<_, _>>().map_err(|_| ErrorKind::NotFound.into())
}

fn with_stub(builder: Builder) -> Loop {
    builder.resolver(resolve).build().unwrap()
}

/// Keeps a port on 127.0.0.`last` from other tests. It refuses clients until it listens.
fn reserve(last: u8, port: u16) -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.bind(&SocketAddr::from(([127, 0, 0, last], port)).into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

#[apply(every_backend)]
fn localhost_is_known_to_the_system(rig: &Rig) {
    rig.block_on(async {
        assert!(
            lookup("localhost:80").await.unwrap().iter().all(|found| found.ip().is_loopback() && found.port() == 80)
        );
        let port = TcpListener::bind("localhost:0").and_then(|listener| {
            listener.on_connection(|_, _| ());
            listener.local_addr()
        });
        TcpStream::connect(("localhost", port.unwrap().port())).await.unwrap();
    });
}

#[apply(every_backend)]
fn what_is_not_a_host_and_a_port_is_refused(rig: &Rig) {
    let main = async {
        for malformed in ["", "1", ":80", "1:", "1:65536", "::1:80", "1\0:80"] {
            assert_eq!(
                TcpStream::connect(malformed).await.unwrap_err().kind(),
                ErrorKind::InvalidInput,
                "{malformed:?}"
            );
        }
        let error = TcpStream::connect("unknown:80").await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert!(error.to_string().starts_with("cannot look up \"unknown\""), "{error}");
    };
    with_stub(rig.builder()).block_on(main).unwrap();

    let connect = async { TcpStream::connect("empty:80").await.unwrap_err().to_string() };
    let error = rig.builder().resolver(|_| Ok(Vec::new())).build().unwrap().block_on(connect).unwrap();
    assert_eq!(error, "cannot look up \"empty\": it has no address");
}

#[apply(every_backend)]
#[cfg(target_os = "linux")]
fn connect_tries_each_address_and_names_every_failure(rig: &Rig) {
    let main = async {
        let (_listener, address) = listen();
        let refusing = [12, 13].map(|last| reserve(last, address.port()));
        assert_eq!(TcpStream::connect(("12-13-1", address.port())).await.unwrap().peer_addr().unwrap(), address);
        let error = TcpStream::connect(("12-13", address.port())).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ConnectionRefused);
        assert!(refusing.iter().all(|(_, address)| error.to_string().contains(&address.to_string())), "{error}");
    };
    with_stub(rig.builder()).block_on(main).unwrap();
}

#[apply(real_backends)]
#[cfg(target_os = "linux")]
fn a_silent_address_is_overtaken_and_a_connect_can_be_cancelled(rig: &Rig) {
    let event_loop = with_stub(rig.builder());
    let main = async {
        let (_listener, address) = listen();
        // A listener whose backlog is full does not answer.
        let (silent, silent_address) = reserve(14, address.port());
        let first = silent.listen(0).and_then(|()| std::net::TcpStream::connect(silent_address)).unwrap();
        let elapsed = rig.stopwatch();
        assert_eq!(TcpStream::connect(("14-1", address.port())).await.unwrap().peer_addr().unwrap(), address);
        assert!(elapsed() >= ms(250));
        for wait in [None, Some(ms(10))] {
            let connect = TcpStream::connect(("14", address.port()));
            if let Some(wait) = wait {
                sleep(wait).await;
            }
            connect.cancel();
            assert_eq!(connect.await.unwrap_err().kind(), ErrorKind::Interrupted);
        }
        (silent, first)
    };
    let _still_silent = event_loop.block_on(main).unwrap();
    // An attempt that was left behind would hold the loop.
    event_loop.run(|| ()).unwrap();
}

#[apply(real_backends)]
fn lookups_that_block_starve_neither_files_nor_jobs(rig: &Rig) {
    let gate = Arc::new(RwLock::new(()));
    let (closed, in_resolver) = (gate.write().unwrap(), gate.clone());
    let blocked = move |host: &str| in_resolver.read().map(|_| resolve(host)).unwrap();
    let main = async {
        let lookups = try_join_all((0..40).map(|_| lookup("1:80")));
        fs::metadata("Cargo.toml").await.and(fs::read("Cargo.toml").await).unwrap();
        spawn_blocking(|| ()).await.unwrap();
        drop(closed);
        assert_eq!(lookups.await.unwrap().concat(), ["127.0.0.1:80".parse().unwrap(); 40]);
    };
    rig.builder().resolver(blocked).build().unwrap().block_on(main).unwrap();
}

#[apply(every_backend)]
fn a_panic_in_the_resolver_fails_the_lookup(rig: &Rig) {
    let event_loop = rig.builder().resolver(|_| panic!("no")).build().unwrap();
    let error = event_loop.block_on(async { lookup("here:80").await }).unwrap().unwrap_err();
    assert_eq!(error.to_string(), "cannot look up \"here\": the resolver panicked");
}

#[apply(every_backend)]
fn the_name_of_an_address_leads_back_to_it(rig: &Rig) {
    rig.block_on(async {
        let name = phaseloop::net::reverse_lookup([127, 0, 0, 1]).await.unwrap();
        assert!(phaseloop::net::lookup((name, 80)).await.unwrap().contains(&([127, 0, 0, 1], 80).into()));
        assert_eq!(phaseloop::net::service_name(54_321).await.unwrap(), "54321");
    });
}
