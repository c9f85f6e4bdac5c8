//! Other threads reaching the loop.

use phaseloop::{Phase, current_phase, current_turn, next_tick, remote, set_immediate, set_timeout};
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends};
use std::io::ErrorKind;
use std::sync::{Arc, mpsc};
use std::thread;

#[apply(real_backends)]
fn a_remote_holds_the_loop_and_its_posts_run_in_order(rig: &Rig) {
    let (sender, received) = mpsc::channel();
    rig.run(|| {
        let remote = remote();
        thread::spawn(move || {
            thread::sleep(ms(20));
            for (i, sender) in (0..1000).zip(std::iter::repeat(sender)) {
                remote.post(move || sender.send((i, current_phase())).unwrap()).unwrap();
            }
        });
    });
    assert!(received.try_iter().eq((0..1000).map(|i| (i, Phase::Poll))));
}

#[apply(real_backends)]
fn no_wake_up_is_lost(rig: &Rig) {
    let mut threads = Vec::new();
    rig.run(|| {
        threads.extend(std::iter::repeat_n(remote(), 3).map(|remote| {
            thread::spawn(move || {
                let ask = |_: &u32| {
                    let (answer, answered) = mpsc::channel();
                    remote.post(move || answer.send(()).unwrap()).unwrap();
                    answered.recv().is_ok()
                };
                (0..3000).filter(ask).count()
            })
        }));
    });
    assert!(threads.into_iter().all(|thread| thread.join().unwrap() == 3000));
}

#[apply(real_backends)]
fn the_loop_sleeps_again_after_a_post(rig: &Rig) {
    rig.run(|| {
        let remote = remote();
        thread::spawn(move || remote.post(|| ()));
        set_timeout(ms(50), || assert!(current_turn() < 10, "the loop spins"));
    });
}

#[apply(every_backend)]
fn a_post_from_a_post_waits_a_turn(rig: &Rig) {
    let (sender, turns) = mpsc::channel();
    rig.run(|| {
        let second = move |first_turn| sender.send((first_turn, current_turn())).unwrap();
        let first = move || {
            let turn = current_turn();
            remote().post(move || second(turn)).unwrap();
        };
        remote().post(first).unwrap();
    });
    assert_eq!(turns.try_recv(), Ok((1, 2)));
}

#[apply(every_backend)]
fn an_unreferenced_remote_holds_nothing_but_still_delivers(rig: &Rig) {
    let (event_loop, (sender, received)) = (rig.build(), mpsc::channel());
    let remote = event_loop.remote();
    remote.clone().set_ref(false);
    assert!(!remote.has_ref());
    remote.post(move || sender.send(()).unwrap()).unwrap();
    event_loop.run(|| ()).unwrap();
    assert!(received.try_recv().is_err());
    event_loop.run(|| _ = set_immediate(|| ())).unwrap();
    assert!(received.try_recv().is_ok());
}

#[apply(real_backends)]
fn a_stop_ends_a_wait_and_an_endless_chain_of_ticks(rig: &Rig) {
    fn endless() {
        next_tick(endless);
    }
    for main in [endless, || ()] {
        let event_loop = rig.build();
        let remote = event_loop.remote();
        let _still_held = remote.clone();
        thread::spawn(move || {
            thread::sleep(ms(20));
            remote.stop();
        });
        assert!(event_loop.run(main).unwrap().was_stopped());
    }
}

#[apply(real_backends)]
fn posting_while_the_loop_is_dropped_is_harmless(rig: &Rig) {
    let (event_loop, captured) = (rig.build(), Arc::new(()));
    let (remote, in_thread) = (event_loop.remote(), captured.clone());
    let poster = thread::spawn(move || {
        loop {
            let captured = in_thread.clone();
            match remote.post(move || drop(captured)) {
                Ok(()) => thread::yield_now(),
                Err(error) => return (remote.stop(), error.kind()).1,
            }
        }
    });
    event_loop.block_on(async { phaseloop::sleep(ms(5)).await }).unwrap();
    drop(event_loop);
    assert_eq!(poster.join().unwrap(), ErrorKind::NotConnected);
    assert_eq!(Arc::strong_count(&captured), 1);
}
