//! The check phase, and the pending callbacks before it.

use phaseloop::net::TcpStream;
use phaseloop::{Immediate, immediate, next_tick, queue_microtask, set_immediate, set_timeout, spawn};
use phaseloop_tests::{Log, Rig, apply, every_backend, ms, shared};
use std::cell::Cell;

#[apply(every_backend)]
fn one_set_during_the_check_phase_waits_a_turn(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_immediate(move || {
            log.say("a");
            set_immediate(log.says("from a"));
            next_tick(move || _ = set_immediate(log.says("from the tick of a")));
            queue_microtask(log.says("microtask of a"));
            set_timeout(ms(1), log.says("timer"));
            busy(5);
        });
        set_immediate(log.says("b"));
    });
    log.expect(&["a", "microtask of a", "b", "timer", "from a", "from the tick of a"]);
}

#[apply(every_backend)]
fn members_of_the_running_batch_can_be_cleared(rig: &Rig) {
    let (log, batch) = (rig.log, shared(None::<[Immediate; 3]>));
    rig.run(|| {
        let a = set_immediate(move || {
            let [a, b, c] = batch.get().unwrap();
            log.say("a");
            a.clear();
            b.clear();
            next_tick(move || c.clear());
        });
        batch.set(Some([a, set_immediate(log.says("b")), set_immediate(log.says("c"))]));
        set_immediate(log.says("d"));
        set_immediate(log.says("e")).clear();
    });
    log.expect(&["a", "d"]);
}

#[apply(every_backend)]
fn a_cleared_one_releases_the_loop(rig: &Rig) {
    rig.run(|| {
        set_immediate(rig.log.says("unreferenced")).set_ref(false);
        let cleared = set_immediate(|| ());
        assert!(cleared.has_ref());
        cleared.clear();
        cleared.set_ref(true);
        assert!(!cleared.has_ref());
        drop(immediate());
    });
    rig.log.expect(&[]);
}

#[apply(every_backend)]
fn a_future_keeps_its_place_in_line(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        set_immediate(log.says("first"));
        let second = immediate();
        set_immediate(log.says("third"));
        spawn(async move {
            second.await;
            log.say_phase("second");
        });
    });
    log.expect(&["first", "second in check", "third"]);
}

#[apply(every_backend)]
fn pending_callbacks_advance_nine_steps_a_turn(rig: &Rig) {
    fn attempt(failures: &'static Cell<u32>) {
        TcpStream::connect("no address").on_done(move |result| {
            assert!(result.is_err() && phaseloop::current_phase() == phaseloop::Phase::Pending);
            failures.update(|failures| failures + 1);
            if failures.get() < 20 {
                attempt(failures);
            }
        });
    }
    fn check(log: Log, failures: &'static Cell<u32>) {
        set_immediate(move || {
            log.say(failures.get());
            if failures.get() < 20 {
                check(log, failures);
            }
        });
    }
    rig.run(|| {
        let failures = shared(0);
        attempt(failures);
        check(rig.log, failures);
    });
    rig.log.expect(&["9", "18", "20"]);
}
