//! Echo servers, and clients that compare each byte that comes back.

use crate::Tally;
use fastrand::Rng;
use futures::{AsyncReadExt, AsyncWriteExt, FutureExt};
use phaseloop::net::{Flow, TcpListener, TcpStream};
use phaseloop::{Instant, now, sleep, spawn, timeout};
use phaseloop_tests::ms;
use std::iter::repeat_with;
use std::rc::Rc;
use std::sync::LazyLock;

/// Each message is a slice from a random place in this.
static DATA: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mut rng = Rng::with_seed(1);
    repeat_with(|| rng.u8(..)).take(4 << 20).collect()
});

pub(crate) fn prepare() {
    LazyLock::force(&DATA);
}

pub(crate) fn message(rng: &mut Rng, longest: usize) -> &'static [u8] {
    &DATA[rng.usize(..DATA.len() - longest)..][..rng.usize(1..=longest)]
}

/// Half with callbacks and half with tasks. There are several, so that closed connections do not use up the ports.
pub(crate) struct Servers([TcpListener; 8]);

impl Servers {
    pub(crate) fn start() -> Self {
        Self(std::array::from_fn(|number| {
            let (listener, echo) = (phaseloop_tests::net::listen().0, [echo_by_callback, echo_by_task][number % 2]);
            listener.set_recv_buffer_size(64 << 10).and(listener.set_send_buffer_size(64 << 10)).unwrap();
            listener.on_connection(move |_, stream| echo(stream.unwrap()));
            listener
        }))
    }
}

impl Drop for Servers {
    fn drop(&mut self) {
        self.0.iter().for_each(TcpListener::close);
    }
}

fn echo_by_callback(stream: TcpStream) {
    stream.on_data(|stream, data| {
        if let Ok(Flow::Full) = stream.send(data) {
            stream.pause();
        }
    });
    stream.on_drain(TcpStream::resume);
}

fn echo_by_task(mut stream: TcpStream) {
    spawn(async move { futures::io::copy_buf(stream.clone(), &mut stream).await.and(stream.close().await) });
}

/// Keeps one connection open until `end`, and now and then replaces it.
pub(crate) async fn client(servers: Rc<Servers>, mut rng: Rng, end: Instant, tally: Tally) {
    while now() < end {
        let address = rng.choice(&servers.0).unwrap().local_addr().unwrap();
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.set_recv_buffer_size(64 << 10).and(stream.set_send_buffer_size(64 << 10)).unwrap();
        for _ in 0..rng.u8(1..30) {
            exchange(&mut stream, &mut rng, &tally).await;
            sleep(ms(rng.u64(..500)).min(end - now())).await;
            if now() >= end {
                break;
            }
        }
        if rng.u8(..4) == 0 {
            stream.send(message(&mut rng, 100_000)).unwrap();
            stream.reset().unwrap();
            tally.add("resets", 1);
        } else {
            let (last, mut echoed) = (message(&mut rng, 2000), Vec::new());
            stream.send(last).unwrap();
            stream.end();
            futures::io::copy_buf(stream, &mut echoed).await.unwrap();
            assert!(echoed == last, "the end of a stream differs");
        }
        tally.add("connections", 1);
    }
}

async fn exchange(stream: &mut TcpStream, rng: &mut Rng, tally: &Tally) {
    // This is more than all buffers on the way hold.
    let is_slow = rng.u8(..200) == 0;
    let mut expected = message(rng, if is_slow { 2 << 20 } else { 4000 });
    stream.send(expected).unwrap();
    tally.add("bytes", expected.len());
    tally.add("slow reads", is_slow.into());
    let mut buffer = vec![0; expected.len().min(100_000)];
    while !expected.is_empty() {
        if is_slow {
            sleep(ms(rng.u64(..20))).await;
        }
        let read = stream.read(&mut buffer);
        let count = match rng.u8(..4) {
            0 => read.now_or_never(),
            1 => timeout(ms(1), read).await.ok(),
            _ => Some(read.await),
        };
        let Some(count) = count.transpose().unwrap() else {
            tally.add("cancelled reads", 1);
            continue;
        };
        assert!(count > 0, "the stream has ended early");
        expected = expected.strip_prefix(&buffer[..count]).expect("the echo differs");
    }
}

/// io_uring gives its buffers back as they are used.
pub(crate) async fn trickle(servers: &Servers) {
    let mut stream = TcpStream::connect(servers.0[0].local_addr().unwrap()).await.unwrap();
    for _ in 0..4500 {
        stream.send(b"x").unwrap();
        stream.read_exact(&mut [0]).await.unwrap();
    }
}
