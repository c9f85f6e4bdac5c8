//! The way of bytes between a task and the kernel, counted in allocations.

use crate::heap;
use futures::{AsyncReadExt, AsyncWriteExt, FutureExt};
use phaseloop::net::UdpSocket;
use phaseloop::process::{Command, Stdio};
use phaseloop_tests::net::{pair, with_blocking_peer};
use phaseloop_tests::{Rig, apply, real_backends};

/// The fewest that one of several rounds needs, since tables grow now and then.
async fn allocations_of(mut round: impl AsyncFnMut()) -> usize {
    let mut fewest = usize::MAX;
    for _ in 0..50 {
        let before = heap::allocations();
        round().await;
        fewest = fewest.min(heap::allocations() - before);
    }
    fewest
}

#[apply(real_backends)]
fn a_waiting_task_reads_into_its_own_buffer(rig: &Rig) {
    rig.block_on(async {
        let ((mut client, mut server), mut buffer) = (pair().await, vec![0; 65_536]);
        for len in [1024, 16_384] {
            let message = vec![1; len];
            let round = async || {
                let (read, written) = futures::join!(server.read_exact(&mut buffer[..len]), client.write_all(&message));
                written.and(read).unwrap();
            };
            assert_eq!(allocations_of(round).await, 0, "{len} bytes");
        }
    });
}

#[apply(real_backends)]
fn a_datagram_needs_no_allocation(rig: &Rig) {
    rig.block_on(async {
        let (socket, mut buffer) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Vec::new());
        let address = socket.local_addr().unwrap();
        let round = async || {
            socket.try_send_to(b"datagram", address).unwrap();
            socket.recv_into(&mut buffer).await.unwrap();
        };
        assert_eq!(allocations_of(round).await, 0);
    });
}

#[apply(real_backends)]
fn a_queued_write_is_copied_once(rig: &Rig) {
    rig.block_on(async {
        let ((stream, mut peer), data) = (with_blocking_peer().await, vec![0; 32 << 20]);
        let reader = std::thread::spawn(move || std::io::copy(&mut peer, &mut std::io::sink()));
        let before = heap::bytes_ever();
        stream.send(&data).unwrap();
        stream.flushed().await.unwrap();
        assert!(heap::bytes_ever() - before < data.len() + (256 << 10));
        stream.destroy();
        assert_eq!(reader.join().unwrap().unwrap(), data.len() as u64);
    });
}

#[apply(real_backends)]
fn waits_that_were_given_up_take_no_memory(rig: &Rig) {
    rig.block_on(async {
        let child = Command::new("cat").stdin(Stdio::Piped).spawn().unwrap();
        let (worker, before) = (phaseloop::Worker::<()>::spawn(|parent| parent.on_message(|_, ()| ())), heap::bytes());
        for _ in 0..10_000 {
            assert!(child.wait().now_or_never().is_none() && child.closed().now_or_never().is_none());
            assert!(worker.join().now_or_never().is_none());
        }
        assert!(heap::bytes() - before < 16 << 10);
    });
}
