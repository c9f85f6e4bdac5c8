//! Message ports.

use futures::{FutureExt, StreamExt};
use phaseloop::worker::{Port, PostError, bounded, channel};
use phaseloop::{immediate, next_tick, on_before_exit, set_immediate, set_timeout, sleep, spawn, stop};
use phaseloop_tests::{Log, Rig, apply, every_backend, ms, real_backends, shared};
use std::cell::Cell;
use std::io::ErrorKind;
use std::rc::Rc;
use std::thread;

#[apply(every_backend)]
fn ports_are_visited_oldest_first_and_close_in_the_close_phase(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let (older, newer) = (channel::<(), u8>(), channel());
        for (name, (port, peer)) in [("newer", newer), ("older", older)] {
            port.on_message(move |_, n| log.say_phase(format!("{name} {n}")));
            port.on_close(move || log.say_phase(name));
            peer.post(1).and(peer.post(2)).unwrap();
            peer.close();
        }
        set_immediate(log.says("immediate"));
    });
    let messages = ["older 1 in poll", "older 2 in poll", "newer 1 in poll", "newer 2 in poll"];
    log.expect(&[&messages[..], &["immediate", "newer in close", "older in close"]].concat());
}

#[apply(every_backend)]
fn a_message_to_a_younger_port_arrives_in_the_same_poll(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let [(older, to_older), (middle, to_middle), (younger, to_younger)] = [(); 3].map(|()| channel::<(), ()>());
        older.on_message(move |_, ()| log.say("older"));
        younger.on_message(move |_, ()| log.say("younger"));
        middle.on_message(move |_, ()| {
            to_older.post(()).and(to_younger.post(())).unwrap();
            next_tick(log.says("tick"));
            set_immediate(log.says("immediate"));
        });
        to_middle.post(()).unwrap();
    });
    log.expect(&["tick", "younger", "immediate", "older"]);
}

fn report_each_turn(log: Log, count: &'static Cell<u32>) {
    set_immediate(move || {
        log.say(count.get());
        if count.get() < 2500 {
            report_each_turn(log, count);
        }
    });
}

#[apply(every_backend)]
fn a_visit_delivers_1000_messages_or_the_backlog_that_it_found(rig: &Rig) {
    for (backlog, expected) in [(1, &["1000", "2000", "2500"][..]), (2500, &["2500"])] {
        let count = shared(0);
        rig.run(|| {
            let (port, peer) = channel::<(), ()>();
            (0..backlog).for_each(|_| peer.post(()).unwrap());
            port.on_message(move |port, ()| {
                count.update(|count| count + 1);
                if count.get() < 2500 { peer.post(()).unwrap() } else { port.close() }
            });
            report_each_turn(rig.log, count);
        });
        rig.log.expect(expected);
    }
}

#[apply(every_backend)]
fn a_task_that_feeds_itself_lets_the_loop_turn(rig: &Rig) {
    rig.block_on(async {
        let (port, peer) = channel::<(), ()>();
        spawn(async move { while peer.send(()).await.is_ok() && port.recv().await.is_some() {} });
        immediate().await;
    });
}

#[apply(every_backend)]
fn a_port_holds_the_loop_only_while_it_is_listened_to(rig: &Rig) {
    let (log, kept) = (rig.log, shared(Vec::new()));
    rig.run(|| {
        let [listened, unreferenced, idle] = [(); 3].map(|()| channel::<(), ()>());
        let port = listened.0.clone();
        port.on_message(|_, ()| ());
        unreferenced.0.on_message(|_, ()| ());
        unreferenced.0.set_ref(false);
        idle.0.on_close(|| unreachable!());
        let stop_listening = move || {
            log.say("still running");
            port.stop_listening();
        };
        set_timeout(ms(5), stop_listening).set_ref(false);
        on_before_exit(move || log.say("before exit"));
        kept.set(vec![listened, unreferenced, idle]);
    });
    log.expect(&["still running", "before exit"]);
}

#[apply(every_backend)]
fn closing_keeps_what_was_posted_and_refuses_the_rest(rig: &Rig) {
    let log = rig.log;
    rig.block_on(async {
        let (port, peer) = channel::<u8, u8>();
        port.post(1).and(port.post(2)).and(peer.post(9)).unwrap();
        port.close();
        port.close();
        assert_eq!((port.post(3), peer.post(4)), (Err(PostError::Closed(3)), Err(PostError::Closed(4))));
        assert_eq!(port.recv().await, None);
        peer.on_close(log.says("closed"));
        sleep(ms(1)).await;
        log.expect(&[]);
        assert_eq!(peer.clone().collect::<Vec<_>>().await, [1, 2]);
        sleep(ms(1)).await;
        log.expect(&["closed"]);
    });
}

#[apply(every_backend)]
fn a_port_that_is_lost_in_a_message_closes(rig: &Rig) {
    rig.block_on(async {
        let ((outer, unread), (inner, inner_peer)) = (channel::<Port<()>, ()>(), channel::<(), ()>());
        outer.post(inner).unwrap();
        set_immediate(|| drop(unread));
        assert_eq!(inner_peer.recv().await, None);
    });
}

#[apply(every_backend)]
fn a_bounded_port_gives_a_message_back_or_waits_for_room(rig: &Rig) {
    for capacity in [0, usize::MAX] {
        assert_eq!(bounded::<(), ()>(capacity).unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    rig.block_on(async {
        let (port, peer) = bounded::<u8, ()>(2).unwrap();
        assert_eq!([1, 2, 3].map(|n| port.post(n)), [Ok(()), Ok(()), Err(PostError::Full(3))]);
        let mut room = port.room();
        sleep(ms(1)).await;
        assert!((&mut room).now_or_never().is_none());
        assert_eq!(peer.try_recv(), Some(1));
        room.await.unwrap();
        port.send(3).await.unwrap();
        let room = port.room();
        set_immediate(move || peer.close());
        assert_eq!(port.send(4).await, Err(PostError::Closed(4)));
        assert_eq!(room.await.unwrap_err().kind(), ErrorKind::NotConnected);
    });
}

#[apply(real_backends)]
fn no_message_from_other_threads_is_lost_or_late(rig: &Rig) {
    for capacity in [1, 1 << 16] {
        let (port, peer) = bounded::<(), (usize, u32)>(capacity).unwrap();
        let senders = [0, 1, 2].map(|sender| {
            let peer = peer.clone();
            thread::spawn(move || (0..3000).for_each(|n| futures::executor::block_on(peer.send((sender, n))).unwrap()))
        });
        drop(peer);
        let mut next = [0; 3];
        let count = |(sender, n): (usize, u32)| {
            assert_eq!(std::mem::replace(&mut next[sender], n + 1), n);
            std::future::ready(())
        };
        rig.block_on(port.for_each(count));
        assert_eq!(next, [3000; 3]);
        senders.into_iter().for_each(|sender| sender.join().unwrap());
    }
}

#[apply(every_backend)]
fn a_port_outlives_its_loop_with_its_messages_but_not_its_callbacks(rig: &Rig) {
    let (log, captured, (port, peer)) = (rig.log, Rc::new(()), channel::<(), u8>());
    (1..=3).for_each(|n| peer.post(n).unwrap());
    rig.run(|| {
        let (on_message, on_close) = (captured.clone(), captured.clone());
        port.on_close(|| drop(on_close));
        port.on_message(move |_, n| {
            log.say(n + Rc::strong_count(&on_message) as u8 * 10);
            stop();
        });
    });
    log.expect(&["31"]);
    assert_eq!(Rc::strong_count(&captured), 1);
    rig.run(|| {
        port.on_message(move |_, n| log.say(n));
        set_timeout(ms(1), move || peer.post(4).unwrap());
    });
    log.expect(&["2", "3", "4"]);
}

#[apply(every_backend)]
fn a_cancelled_recv_lets_the_loop_end_and_leaves_other_waiters_waiting(rig: &Rig) {
    let (event_loop, (port, peer)) = (rig.build(), channel::<u8, u8>());
    let give_up = || async { assert!(phaseloop::timeout(ms(1), port.recv()).await.is_err()) };
    event_loop.block_on(async { give_up().await }).unwrap();
    event_loop.run(|| ()).unwrap();

    let patient = port.clone();
    let main = async {
        spawn(async move { assert_eq!(patient.recv().await, Some(7)) });
        give_up().await;
        set_timeout(ms(20), move || peer.post(7).unwrap()).set_ref(false);
    };
    event_loop.block_on(main).unwrap();
    assert_eq!(event_loop.run(|| ()).unwrap().unfinished_tasks(), []);
}

#[apply(every_backend)]
fn ending_a_port_wakes_those_who_wait_at_either_end(rig: &Rig) {
    rig.block_on(async {
        let (port, peer) = bounded::<u8, u8>(1).unwrap();
        port.post(1).unwrap();
        let (room, ()) = futures::join!(port.room(), immediate().map(|()| port.end()));
        assert_eq!(room.unwrap_err().kind(), ErrorKind::NotConnected);
        assert_eq!([peer.recv().await, peer.recv().await], [Some(1), None]);

        peer.post(2).unwrap();
        assert_eq!(port.recv().await, Some(2));
        assert_eq!(futures::join!(port.recv(), immediate().map(|()| peer.end())).0, None);
        assert!(!port.is_closed());
    });
}
