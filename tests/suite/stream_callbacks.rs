//! Streams, through callbacks.

use phaseloop::net::{Flow, TcpStream};
use phaseloop::{current_turn, next_tick, queue_microtask, set_immediate, set_timeout, sleep, spawn_blocking};
use phaseloop_tests::net::{listen, pair, run_after, with_blocking_peer, with_peer};
use phaseloop_tests::{Log, Rig, apply, every_backend, ms, pattern, real_backends, shared};
use std::cell::{Cell, RefCell};
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::rc::Rc;
use std::thread;

/// More than the kernel buffers on loopback.
const LARGE: usize = 24 << 20;

fn collect(stream: &TcpStream) -> Rc<RefCell<Vec<u8>>> {
    let received = Rc::new(RefCell::new(Vec::new()));
    let sink = received.clone();
    stream.on_data(move |_, data| sink.borrow_mut().extend_from_slice(data));
    received
}

fn log_close(stream: &TcpStream, log: Log) {
    stream.on_close(move |_, result| log.say_phase(format!("close {:?}", result.map_err(|error| error.kind()))));
}

#[apply(every_backend)]
fn an_echo_server_with_backpressure_returns_every_byte(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let (listener, address) = listen();
        listener.on_connection(|listener, stream| {
            let stream = stream.unwrap();
            stream.on_data(|stream, data| {
                if stream.send(data).unwrap() == Flow::Full {
                    stream.pause();
                }
                assert!(stream.unsent() < 128 * 1024);
            });
            stream.on_drain(TcpStream::resume);
            listener.close();
        });
        TcpStream::connect(address).on_done(move |client| {
            let client = client.unwrap();
            let received = collect(&client);
            client.send(&pattern(LARGE)).unwrap();
            client.end();
            client.pause();
            client.on_close(move |_, result| log.say(result.is_ok() && *received.borrow() == pattern(LARGE)));
            set_timeout(ms(30), move || client.resume());
        });
    });
    log.expect(&["true"]);
}

#[apply(every_backend)]
fn a_write_that_the_kernel_takes_whole_is_reported_by_a_tick(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, peer) = with_peer().await;
        set_immediate(move || {
            queue_microtask(log.says("microtask"));
            next_tick(log.says("tick before"));
            log.say(format!("{:?} {}", stream.send(b"hello").unwrap(), stream.unsent()));
            stream.flushed().on_done(move |result| log.say(format!("written {result:?}")));
            next_tick(log.says("tick after"));
            drop(peer);
        });
    });
    log.expect(&["Ready 0", "tick before", "written Ok(())", "tick after", "microtask"]);
}

#[apply(every_backend)]
fn a_write_that_does_not_fit_waits_for_the_reader_and_drain_comes_first(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (writer, reader) = pair().await;
        writer.on_drain(move |writer| log.say_phase(format!("drain {}", writer.unsent())));
        log.say(format!("{:?}", writer.send(&pattern(LARGE)).unwrap()));
        writer.flushed().on_done(move |result| {
            log.say_phase(format!("written {result:?}"));
            writer.end();
        });
        sleep(ms(50)).await;
        log.say("reading");
        let received = collect(&reader);
        reader.on_end(move |_| log.say(format!("received all {}", *received.borrow() == pattern(LARGE))));
    });
    log.expect(&["Full", "reading", "drain 0 in poll", "written Ok(()) in poll", "received all true"]);
}

#[apply(every_backend)]
fn the_end_of_the_write_side_is_a_pending_callback(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, _peer) = pair().await;
        set_immediate(log.says("immediate"));
        stream.on_finish(move |_| log.say_phase("finish"));
        stream.end();
        stream.end();
        assert_eq!(stream.send(b"late").unwrap_err().kind(), ErrorKind::BrokenPipe);
        queue_microtask(move || next_tick(log.says("end of the drain")));
    });
    log.expect(&["end of the drain", "finish in pending", "immediate"]);
}

#[apply(every_backend)]
fn a_server_can_answer_long_after_the_client_has_ended(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (client, server) = pair().await;
        let request = collect(&server);
        server.on_end(move |server| {
            log.say(format!("server end {}", request.borrow().escape_ascii()));
            let server = server.clone();
            set_timeout(ms(20), move || {
                _ = server.send(&request.borrow().to_ascii_uppercase());
                server.end();
            });
        });
        client.on_finish(move |_| log.say("client finish"));
        client.on_data(move |_, data| log.say(format!("client data {}", data.escape_ascii())));
        client.on_end(move |_| log.say("client end"));
        log_close(&client, log);
        client.send(b"ping").unwrap();
        client.end();
    });
    log.expect(&["client finish", "server end ping", "client data PING", "client end", "close Ok(()) in close"]);
}

#[apply(real_backends)]
fn a_half_closed_stream_sleeps_until_its_peer_reads_the_whole_reply(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (server, mut client) = with_blocking_peer().await;
        client.shutdown(Shutdown::Write).unwrap();
        server.on_data(|_, _| unreachable!());
        server.on_end(move |server| log.say(format!("end {:?}", server.send(&pattern(LARGE)))));
        drop(server);
        sleep(ms(100)).await;
        assert!(current_turn() < 50, "the loop spins");
        let mut reply = Vec::new();
        let read = spawn_blocking(move || client.read_to_end(&mut reply).map(|_| reply));
        assert!(read.await.unwrap().unwrap() == pattern(LARGE));
    });
    log.expect(&["end Ok(Full)"]);
}

#[apply(every_backend)]
fn without_an_end_callback_a_stream_ends_when_its_peer_does(rig: &Rig) {
    let (log, kept) = (rig.log, shared(None));
    run_after(&rig.build(), async move {
        let (stream, _) = with_peer().await;
        stream.on_data(|_, _| ());
        log_close(&stream, log);
        kept.set(Some(stream));
    });
    log.expect(&["close Ok(()) in close"]);
    assert!(kept.take().unwrap().is_closed());
}

#[apply(every_backend)]
fn close_callbacks_run_after_the_check_phase_newest_first(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    run_after(&rig.build(), async move {
        let ((a, b), (c, d)) = (pair().await, pair().await);
        for (name, stream) in [("a", &a), ("b", &b), ("c", &c)] {
            let d = d.clone();
            stream.on_close(move |_, _| {
                log.say(name);
                next_tick(log.says("tick"));
                d.destroy();
            });
        }
        d.on_close(move |_, _| log.say("d, a turn later"));
        a.destroy();
        b.destroy();
        b.destroy();
        set_immediate(move || {
            log.say("immediate");
            c.destroy();
        });
        set_timeout(ms(1), log.says("timer"));
        busy(5);
    });
    log.expect(&["immediate", "c", "tick", "b", "tick", "a", "tick", "timer", "d, a turn later"]);
}

#[apply(every_backend)]
fn a_reset_gives_error_and_then_close(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, peer) = with_peer().await;
        stream.on_data(|_, _| ());
        stream.on_end(|_| unreachable!());
        stream.on_error(move |stream, error| {
            log.say_phase(error.kind());
            assert_eq!(stream.send(b"late").unwrap_err().kind(), error.kind());
            set_immediate(log.says("immediate"));
        });
        log_close(&stream, log);
        peer.reset();
    });
    log.expect(&["connection reset in poll", "immediate", "close Err(ConnectionReset) in close"]);
}

#[apply(every_backend)]
fn backed_up_writes_fail_once_when_a_half_closed_peer_resets(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, peer) = with_peer().await;
        stream.send(&pattern(LARGE)).unwrap();
        let (ended, has_ended) = futures::channel::oneshot::channel();
        stream.on_end(move |_| {
            log.say("end");
            _ = ended.send(());
        });
        stream.on_error(move |_, _| log.say("error"));
        peer.end();
        has_ended.await.unwrap();
        drop(peer);
        let kind = stream.flushed().await.unwrap_err().kind();
        assert!(matches!(kind, ErrorKind::BrokenPipe | ErrorKind::ConnectionReset), "{kind}");
    });
    log.expect(&["end", "error"]);
}

#[apply(every_backend)]
fn destroying_reports_each_flush_once_in_order_before_close(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let (stream, _peer) = with_peer().await;
        for len in [1, 2, LARGE, 3] {
            stream.send(&pattern(len)).unwrap();
            stream.flushed().on_done(move |result| log.say(format!("{len} {}", result.is_ok())));
        }
        log_close(&stream, log);
        stream.destroy();
        assert_eq!(stream.send(b"late").unwrap_err().kind(), ErrorKind::NotConnected);
        sleep(ms(1)).await;
        stream.on_close(move |_, _| log.say("late callback"));
    });
    log.expect(&["1 true", "2 true", "25165824 false", "3 false", "close Ok(()) in close", "late callback"]);
}

#[apply(real_backends)]
fn a_dropped_stream_sends_what_is_queued_and_closes(rig: &Rig) {
    let (event_loop, reader) = (rig.build(), shared(None));
    run_after(&event_loop, async move {
        let (stream, mut peer) = with_blocking_peer().await;
        stream.send(&pattern(LARGE)).unwrap();
        let mut received = Vec::new();
        reader.set(Some(thread::spawn(move || peer.read_to_end(&mut received).map(|_| received))));
    });
    assert!(reader.take().unwrap().join().unwrap().unwrap() == pattern(LARGE));
}

#[apply(every_backend)]
fn every_byte_comes_before_the_end_however_late_the_reader(rig: &Rig) {
    for delay in [None, Some(20)] {
        let log = rig.log;
        run_after(&rig.build(), async move {
            let (stream, peer) = with_peer().await;
            peer.send(&pattern(40_000));
            drop(peer);
            if let Some(delay) = delay {
                sleep(ms(delay)).await;
            }
            let received = collect(&stream);
            stream.on_end(move |_| log.say(*received.borrow() == pattern(40_000)));
        });
        log.expect(&["true"]);
    }
}

#[apply(real_backends)]
fn a_reader_that_keeps_pausing_gets_each_byte_once(rig: &Rig) {
    let (log, offset) = (rig.log, shared(0));
    run_after(&rig.builder().high_water_mark(1000).build().unwrap(), async move {
        let (stream, mut peer) = with_blocking_peer().await;
        let (expected, mut calls) = (pattern(8 << 20), 0);
        thread::spawn(move || pattern(8 << 20).chunks(9973).try_for_each(|chunk| peer.write_all(chunk)));
        stream.on_data(move |stream, data| {
            assert!(!stream.is_paused() && *data == expected[offset.get()..][..data.len()]);
            offset.update(|offset| offset + data.len());
            stream.pause();
            let stream = stream.clone();
            calls += 1;
            match calls % 7 {
                0 => _ = set_timeout(ms(1), move || stream.resume()),
                1 | 2 => _ = set_immediate(move || stream.resume()),
                _ => next_tick(move || stream.resume()),
            }
        });
        stream.on_end(move |_| log.say(offset.get() >> 20));
    });
    log.expect(&["8"]);
}

#[apply(real_backends)]
fn a_flood_gets_no_more_than_its_budget_in_a_turn(rig: &Rig) {
    let (total, most, busy) = (shared(0), shared(0), rig.busy());
    run_after(&rig.builder().reads_per_turn(2).build().unwrap(), async move {
        let (stream, mut peer) = with_blocking_peer().await;
        thread::spawn(move || peer.write_all(&pattern(LARGE)));
        let (mut turn, mut reads) = (0, 0);
        stream.on_data(move |_, data| {
            reads = if std::mem::replace(&mut turn, current_turn()) == turn { reads + 1 } else { 1 };
            most.set(most.get().max(reads));
            assert!(data.len() <= 64 * 1024);
            total.update(|total| total + data.len());
        });
        busy(20);
    });
    assert_eq!(total.get(), LARGE);
    assert!(most.get() <= 2, "{} reads in a turn", most.get());
}

#[apply(every_backend)]
fn an_endless_chain_of_writes_lets_timers_run(rig: &Rig) {
    fn write_on(stream: TcpStream, is_over: &'static Cell<bool>) {
        stream.send(b"").unwrap();
        stream.flushed().on_done(move |result| {
            result.unwrap();
            if !is_over.get() {
                write_on(stream, is_over);
            }
        });
    }
    let is_over = shared(false);
    run_after(&rig.build(), async move {
        let (stream, _peer) = with_peer().await;
        write_on(stream.clone(), is_over);
        write_on(stream, is_over);
        sleep(ms(10)).await;
        is_over.set(true);
    });
    assert!(is_over.get());
}

#[apply(every_backend)]
fn an_event_for_a_closed_stream_reaches_neither_it_nor_its_successor(rig: &Rig) {
    let log = rig.log;
    run_after(&rig.build(), async move {
        let ((a, to_a), (b, to_b)) = (with_peer().await, with_peer().await);
        for (stream, other) in [(&a, b.clone()), (&b, a.clone())] {
            stream.on_data(move |stream, _| {
                log.say("data");
                other.destroy();
                let (successor, _) = listen();
                successor.on_connection(|_, _| unreachable!());
                let stream = stream.clone();
                set_timeout(ms(5), move || {
                    successor.close();
                    stream.destroy();
                });
            });
        }
        to_a.send(b"a");
        to_b.send(b"b");
        sleep(ms(20)).await;
    });
    log.expect(&["data"]);
}

#[apply(real_backends)]
fn an_unreferenced_stream_does_not_hold_the_loop(rig: &Rig) {
    let kept = shared(None);
    run_after(&rig.build(), async move {
        let (stream, peer) = with_blocking_peer().await;
        stream.on_data(|_, _| ());
        assert!(stream.has_ref());
        stream.set_ref(false);
        kept.set(Some((stream, peer)));
    });
    let (stream, mut peer) = kept.take().unwrap();
    assert_eq!(stream.send(b"late").unwrap_err().to_string(), "the event loop has been dropped");
    assert_eq!(peer.read(&mut [0]).unwrap(), 0);
}

#[apply(real_backends)]
fn a_stream_that_is_ended_and_dropped_delivers_all_despite_unread_input(rig: &Rig) {
    let (log, received) = (rig.log, shared(None));
    run_after(&rig.build(), async move {
        let (stream, mut peer) = with_blocking_peer().await;
        peer.write_all(&[0; 200_000]).unwrap();
        stream.send(&pattern(LARGE)).unwrap();
        stream.end();
        log_close(&stream, log);
        received.set(Some(thread::spawn(move || {
            let mut data = Vec::new();
            peer.read_to_end(&mut data).map(|_| data)
        })));
    });
    assert!(received.take().unwrap().join().unwrap().unwrap() == pattern(LARGE));
    log.expect(&["close Ok(()) in close"]);
}

#[apply(real_backends)]
fn connecting_and_closing_reach_the_peer_at_the_call(rig: &Rig) {
    rig.block_on(async {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let connecting = TcpStream::connect(listener.local_addr().unwrap());
        let (mut peer, _) = listener.accept().unwrap();
        let stream = connecting.await.unwrap();
        sleep(ms(1)).await;
        stream.destroy();
        assert_eq!(peer.read(&mut [0]).unwrap(), 0);
    });
}

#[apply(every_backend)]
fn a_stream_equals_only_its_clones(rig: &Rig) {
    rig.block_on(async {
        let (client, server) = pair().await;
        assert!(client == client.clone() && client != server);
    });
}
