//! One loop on each core, behind one port at 127.0.0.1: `cargo run --release --example loop_per_core PORT`.
//!
//! Each worker binds the port with `SO_REUSEPORT`, and the kernel spreads the connections. A worker greets a client
//! with its number, and then echoes.

use phaseloop::Worker;
use phaseloop::net::{BindOptions, Flow, TcpListener, TcpStream};
use phaseloop::worker::Port;
use std::net::SocketAddr;
use std::{io, thread};

mod support;

fn main() -> std::process::ExitCode {
    support::report(support::port().and_then(|port| phaseloop::block_on(start(port))?))
}

async fn start(port: u16) -> io::Result<()> {
    let (mut address, mut workers) = (SocketAddr::from(([127, 0, 0, 1], port)), Vec::new());
    for number in 0..thread::available_parallelism()?.get() {
        let worker = Worker::spawn(move |parent: Port<_, ()>| _ = parent.post(listen(address, number)));
        // With port 0, the first worker picks the port for the others.
        address = worker.port().recv().await.ok_or_else(|| io::Error::other("a worker did not start"))??;
        workers.push(worker);
    }
    println!("serving with {} loops on {} at tcp://{address}", workers.len(), phaseloop::backend_name());
    futures::future::try_join_all(workers.iter().map(Worker::join)).await.map(drop)
}

fn listen(address: SocketAddr, number: usize) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind_with(address, &BindOptions::new().reuse_port(true))?;
    listener.on_connection(move |_, client| match client {
        Ok(client) => serve(&client, number),
        Err(error) => eprintln!("cannot accept a connection: {error}"),
    });
    listener.local_addr()
}

/// A send that fails closes the stream, which is all that there is to do.
fn serve(client: &TcpStream, number: usize) {
    _ = client.send(format!("worker {number}\n").as_bytes());
    client.on_drain(TcpStream::resume);
    client.on_data(|client, data| {
        if let Ok(Flow::Full) = client.send(data) {
            client.pause();
        }
    });
}
