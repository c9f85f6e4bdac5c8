//! Loopback connections for tests.

use phaseloop::net::{TcpListener, TcpStream};
use std::net;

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
