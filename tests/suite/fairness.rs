//! Nothing that the library does keeps the timers from running.

use futures::channel::mpsc;
use futures::{AsyncWriteExt, SinkExt, StreamExt};
use phaseloop::worker::Port;
use phaseloop::{Phase, Worker, current_phase, current_turn, set_timeout, sleep, spawn, stop, yield_now};
use phaseloop_tests::net::{pair, with_blocking_peer};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends, shared};
use std::io::Write;

#[apply(every_backend)]
fn two_tasks_that_wake_each_other(rig: &Rig) {
    let exit = rig.run(|| {
        let ((there, from_first), (mut back, from_second)) = (mpsc::channel(1), mpsc::channel(1));
        back.try_send(()).unwrap();
        for (mut to, mut from) in [(there, from_second), (back, from_first)] {
            spawn(async move { while from.next().await.is_some() && to.send(()).await.is_ok() {} });
        }
        set_timeout(ms(5), stop);
    });
    assert!(exit.was_stopped());
}

#[apply(every_backend)]
fn tasks_that_spawn_each_other(rig: &Rig) {
    fn chain() {
        spawn(async { chain() });
    }
    assert!(rig.run(|| _ = (chain(), set_timeout(ms(5), stop))).was_stopped());
}

#[apply(every_backend)]
fn yielding_lets_the_other_phases_run(rig: &Rig) {
    rig.block_on(async {
        yield_now().await;
        let turn = current_turn();
        yield_now().await;
        assert_eq!((current_phase(), current_turn()), (Phase::Check, turn + 1));
    });
}

#[apply(real_backends)]
fn a_worker_that_posts_faster_than_its_parent_reads(rig: &Rig) {
    rig.block_on(async {
        let worker = Worker::spawn(|parent: Port<u8, ()>| (0..100_000).for_each(|_| _ = parent.post(0)));
        worker.join().await.unwrap();
        let heard = shared(0);
        worker.port().on_message(move |_, _| heard.update(|heard| heard + 1));
        while heard.get() == 0 {
            yield_now().await;
        }
        assert!(heard.get() <= 4096, "{} messages in one turn", heard.get());
    });
}

#[apply(real_backends)]
fn a_stream_gets_one_chunk_in_a_turn(rig: &Rig) {
    rig.block_on(async {
        let (stream, mut peer) = with_blocking_peer().await;
        let (last_turn, received) = (shared(0), shared(0));
        stream.on_data(move |_, data| {
            assert!(last_turn.replace(current_turn()) < current_turn());
            received.update(|received| received + data.len());
        });
        let sender = std::thread::spawn(move || peer.write_all(&vec![0; 4 << 20]));
        while received.get() < 4 << 20 {
            sleep(ms(1)).await;
        }
        sender.join().unwrap().unwrap();
    });
}

#[apply(every_backend)]
fn sending_ending_and_dropping_does_not_deadlock_with_an_echo(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        client.send(&vec![0; 32 << 20]).unwrap();
        client.end();
        drop(client);
        assert_eq!(futures::io::copy_buf(server.clone(), &mut server.clone()).await.unwrap(), 32 << 20);
    });
}

#[apply(every_backend)]
fn a_download_that_was_closed_and_dropped_ends(rig: &Rig) {
    rig.block_on(async {
        let (mut client, mut server) = pair().await;
        client.close().await.unwrap();
        drop(client);
        let (mebibyte, mut sent) = (vec![0; 1 << 20], 0);
        while server.write_all(&mebibyte).await.is_ok() {
            sent += 1;
            assert!(sent < 64);
        }
    });
}
