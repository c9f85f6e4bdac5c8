//! UDP echo over loopback, with both ends on the loop.

use crate::{compare, in_lanes};
use criterion::Criterion;
use phaseloop::net::UdpSocket;

const MESSAGE: [u8; 64] = [7; 64];

pub(crate) fn benchmarks(criterion: &mut Criterion) {
    for in_flight in [1, 64] {
        let name = format!("UDP echo, {in_flight} in flight");
        let prepare = async || clients(in_flight);
        compare(criterion, &name, prepare, |event_loop, clients, count| {
            in_lanes(event_loop, clients, count, async |client| {
                client.try_send(&MESSAGE).unwrap();
                assert_eq!(client.recv_from().await.unwrap().0, MESSAGE);
            });
        });
    }
}

fn clients(count: usize) -> Vec<UdpSocket> {
    let server = UdpSocket::bind("127.0.0.1:0").unwrap();
    server.on_message(|server, message| message.and_then(|(data, sender)| server.try_send_to(data, sender)).unwrap());
    let connect = |_| {
        let client = UdpSocket::bind("127.0.0.1:0").unwrap();
        client.connect(server.local_addr().unwrap()).unwrap();
        client
    };
    (0..count).map(connect).collect()
}
