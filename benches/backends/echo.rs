//! TCP echo over loopback. Both ends are on the loop: the server uses callbacks, and the clients are tasks.

use crate::{compare, in_lanes};
use criterion::Criterion;
use futures::{AsyncReadExt, AsyncWriteExt};
use phaseloop::net::{TcpListener, TcpStream};

const MESSAGE: [u8; 64] = [7; 64];

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    for connections in [1, 64] {
        let name = format!("TCP echo, {connections} in flight");
        compare(
            criterion,
            &name,
            async || connect(connections).await,
            |event_loop, clients, count| {
                in_lanes(event_loop, clients, count, async |client| {
                    let mut reply = [0; MESSAGE.len()];
                    client.write_all(&MESSAGE).await.unwrap();
                    client.read_exact(&mut reply).await.unwrap();
                    assert_eq!(reply, MESSAGE);
                });
            },
        );
    }
}

async fn connect(connections: usize) -> Vec<TcpStream> {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut clients = Vec::new();
    for _ in 0..connections {
        let client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let server = listener.accept().await.unwrap();
        server.on_data(|server, data| _ = server.send(data).unwrap());
        client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
        clients.push(client);
    }
    clients
}
