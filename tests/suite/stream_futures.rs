//! Streams, through the `futures-io` traits.

use futures::future::{join, join_all};
use futures::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, FutureExt, TryStreamExt};
use phaseloop::net::TcpStream;
use phaseloop::{immediate, set_immediate, sleep, spawn, timeout};
use phaseloop_tests::net::{listen, pair, read_all, run_after, with_blocking_peer, with_peer};
use phaseloop_tests::{Rig, apply, every_backend, ms, pattern, real_backends, shared};
use std::io::{ErrorKind, IoSlice, Read, Write};
use std::thread;

const LARGE: usize = 24 << 20;

async fn exchange(stream: TcpStream, data: &[u8]) -> Vec<u8> {
    let mut writer = stream.clone();
    let write = async {
        writer.write_all(data).await.unwrap();
        writer.close().await.unwrap();
    };
    join(write, read_all(stream)).await.1
}

#[apply(every_backend)]
fn many_connections_echo_at_once(rig: &Rig) {
    rig.block_on(async {
        let (listener, address) = listen();
        spawn(listener.try_for_each(async |stream| {
            spawn(async move { futures::io::copy_buf(stream.clone(), &mut { stream }).await.unwrap() });
            Ok(())
        }));
        let client = async |i: usize| {
            let data = pattern(if i == 0 { LARGE } else { i * 3001 });
            exchange(TcpStream::connect(address).await.unwrap(), &data).await == data
        };
        assert_eq!(join_all((0..64).map(client)).await, [true; 64]);
    });
}

#[apply(real_backends)]
fn what_a_write_has_taken_survives_the_loop(rig: &Rig) {
    let reader = rig.block_on(async {
        let (mut stream, mut peer) = with_blocking_peer().await;
        let mut received = Vec::new();
        let reader = thread::spawn(move || peer.read_to_end(&mut received).map(|_| received));
        stream.write_all(&pattern(LARGE)).await.unwrap();
        reader
    });
    assert!(reader.join().unwrap().unwrap() == pattern(LARGE));
}

#[apply(every_backend)]
fn an_unread_stream_pushes_back_and_an_abandoned_write_holds_nothing(rig: &Rig) {
    run_after(&rig.build(), async {
        let ((mut writer, reader), data) = (pair().await, pattern(4 * LARGE));
        let mut written = 0;
        while let Ok(count) = timeout(ms(100), writer.write(&data[written..])).await {
            written += count.unwrap();
            assert!(written < 2 * LARGE, "the reader never stops receiving");
        }
        writer.close().await.unwrap();
        assert!(read_all(reader).await == data[..written]);
    });
}

#[apply(real_backends)]
fn abandoned_reads_lose_nothing(rig: &Rig) {
    rig.block_on(async {
        let (mut stream, mut peer) = with_blocking_peer().await;
        thread::spawn(move || pattern(2 << 20).chunks(997).try_for_each(|chunk| peer.write_all(chunk)));
        let (mut received, mut buffer) = (Vec::new(), [0; 5003]);
        loop {
            match stream.read(&mut buffer).now_or_never().map(Result::unwrap) {
                None => immediate().await,
                Some(0) => break,
                Some(count) => received.extend_from_slice(&buffer[..count]),
            }
        }
        assert!(received == pattern(2 << 20));
    });
}

#[apply(every_backend)]
fn clones_and_both_faces_share_one_inbox_and_one_queue(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (mut writer, reader) = pair().await;
        writer.send(b"one\n").unwrap();
        let slices = [&b""[..], b"two\n", b"three"].map(IoSlice::new);
        assert_eq!(writer.write_vectored(&slices).await.unwrap(), 9);
        writer.close().await.unwrap();
        assert!(reader.clone().fill_buf().await.unwrap().starts_with(b"one\n"));
        for _ in 0..2 {
            let mut line = String::new();
            reader.clone().read_line(&mut line).await.unwrap();
            log.say(line.trim());
        }
        reader.on_data(move |_, data| log.say(data.escape_ascii()));
    });
    log.expect(&["one", "two", "three"]);
}

#[apply(every_backend)]
fn a_write_waits_behind_queued_data(rig: &Rig) {
    rig.block_on(async {
        let (mut writer, reader) = pair().await;
        writer.send(&pattern(LARGE)).unwrap();
        let received = spawn(read_all(reader));
        writer.write_all(b"tail").await.unwrap();
        writer.flush().await.unwrap();
        drop(writer);
        assert!(received.await.unwrap() == [&pattern(LARGE)[..], b"tail"].concat());
    });
}

#[apply(every_backend)]
fn data_that_arrived_is_read_before_the_error(rig: &Rig) {
    rig.block_on(async {
        let (mut stream, peer) = with_peer().await;
        peer.send(b"last words");
        stream.fill_buf().await.unwrap();
        peer.reset();
        while !stream.is_closed() {
            sleep(ms(1)).await;
        }
        let mut data = Vec::new();
        assert_eq!(stream.read_to_end(&mut data).await.unwrap_err().kind(), ErrorKind::ConnectionReset);
        assert_eq!(data, b"last words");
        assert_eq!(stream.flush().await.unwrap_err().kind(), ErrorKind::ConnectionReset);
        assert_eq!(stream.flushed().await.unwrap_err().kind(), ErrorKind::ConnectionReset);
    });
}

#[apply(every_backend)]
fn destroying_wakes_every_reader_and_writer(rig: &Rig) {
    rig.block_on(async {
        let (stream, _peer) = with_peer().await;
        stream.send(&pattern(LARGE)).unwrap();
        let [mut a, mut b, mut c, mut d, mut e] = [(); 5].map(|()| stream.clone());
        let tasks = [
            spawn(async move { a.read_exact(&mut [0]).await }),
            spawn(async move { b.read_exact(&mut [0]).await }),
            spawn(async move { c.write_all(b"more").await }),
            spawn(async move { d.flush().await }),
            spawn(async move { e.close().await }),
        ];
        immediate().await;
        stream.destroy();
        for task in tasks {
            assert_eq!(task.await.unwrap().unwrap_err().kind(), ErrorKind::NotConnected);
        }
    });
}

#[apply(every_backend)]
fn io_that_is_always_ready_spends_the_budget(rig: &Rig) {
    let (log, reads) = (rig.log, shared(0));
    rig.block_on(async {
        let (mut stream, peer) = with_peer().await;
        peer.send(&[0; 200]);
        stream.fill_buf().await.unwrap();
        immediate().await;
        set_immediate(move || log.say(reads.get()));
        while reads.get() < 200 {
            stream.read_exact(&mut [0]).await.unwrap();
            reads.update(|reads| reads + 1);
        }
    });
    log.expect(&["64"]);
}

#[apply(every_backend)]
fn a_copy_gets_on_with_the_smallest_budget(rig: &Rig) {
    let main = async {
        let ((mut client, source), (mut sink, server)) = (pair().await, pair().await);
        client.write_all(b"through").await.and(client.close().await).unwrap();
        futures::io::copy_buf(source, &mut sink).await.and(sink.close().await).unwrap();
        read_all(server).await
    };
    assert_eq!(rig.builder().task_budget(1).build().unwrap().block_on(main).unwrap(), b"through");
}

#[apply(every_backend)]
fn many_tasks_can_wait_for_one_stream(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        let read = |mut server: TcpStream| spawn(async move { server.read_exact(&mut [0]).await.unwrap() });
        let readers: Vec<_> = (0..100).map(|_| read(server.clone())).collect();
        sleep(ms(1)).await;
        let latecomer = read(server);
        sleep(ms(1)).await;
        client.send(&[0; 101]).unwrap();
        assert!(join_all(readers).await.iter().all(Result::is_ok) && latecomer.await.is_ok());
    });
}
