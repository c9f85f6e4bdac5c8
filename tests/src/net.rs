//! Loopback connections for tests.

use futures::AsyncWriteExt;
use phaseloop::net::{TcpListener, TcpStream};
use phaseloop::sim::Simulator;
use phaseloop::{Builder, Loop};
use std::io::Write;
use std::net;
use std::time::Duration;

/// A listener on a free port, and its address.
pub fn listen() -> (TcpListener, net::SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Both ends of a connection, on the loop.
pub async fn pair() -> (TcpStream, TcpStream) {
    let (listener, address) = listen();
    (TcpStream::connect(address).await.unwrap(), listener.accept().await.unwrap())
}

/// A connection whose other end is a blocking socket, so that the test decides when it acts.
pub async fn with_blocking_peer() -> (TcpStream, net::TcpStream) {
    let (listener, address) = listen();
    let peer = net::TcpStream::connect(address).unwrap();
    (listener.accept().await.unwrap(), peer)
}

/// The same, with a peer that a simulation can have too.
pub async fn with_peer() -> (TcpStream, Peer) {
    let (listener, address) = listen();
    let peer = if Simulator::current().is_some() {
        let own_loop = Builder::new().build().unwrap();
        Peer::Simulated(own_loop.block_on(async { TcpStream::connect(address).await }).unwrap().unwrap(), own_loop)
    } else {
        Peer::Real(net::TcpStream::connect(address).unwrap())
    };
    (listener.accept().await.unwrap(), peer)
}

/// The end of a connection that is not on the test's loop. It never reads, and closes when it is dropped.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Peer {
    Real(net::TcpStream),
    Simulated(TcpStream, Loop),
}

impl Peer {
    /// Sends what fits the kernel's buffers.
    pub fn send(&self, data: &[u8]) {
        match self {
            Self::Real(socket) => { socket }.write_all(data).unwrap(),
            Self::Simulated(stream, _) => _ = stream.send(data).unwrap(),
        }
    }

    /// Ends its write side.
    pub fn end(&self) {
        match self {
            Self::Real(socket) => socket.shutdown(net::Shutdown::Write).unwrap(),
            Self::Simulated(stream, own_loop) => own_loop.block_on(stream.clone().close()).unwrap().unwrap(),
        }
    }

    /// Closes with a reset.
    pub fn reset(self) {
        match self {
            Self::Real(socket) => socket2::Socket::from(socket).set_linger(Some(Duration::ZERO)).unwrap(),
            Self::Simulated(stream, _own_loop) => stream.reset().unwrap(),
        }
    }
}

/// Reads to the end. `read_to_end` would zero its whole spare capacity again after each wait.
pub async fn read_all(stream: impl futures::AsyncBufRead) -> Vec<u8> {
    let mut data = Vec::new();
    futures::io::copy_buf(stream, &mut data).await.unwrap();
    data
}

/// Runs `setup` as the start of a loop, and then the loop until nothing holds it.
pub fn run_after(event_loop: &phaseloop::Loop, setup: impl Future<Output = ()> + 'static) {
    let exit = event_loop.run(|| drop(phaseloop::spawn(setup))).unwrap();
    assert_eq!(exit.unfinished_tasks(), []);
}
