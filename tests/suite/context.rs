//! Values that follow callbacks and tasks.

use phaseloop::process::Command;
use phaseloop::{
    context, next_tick, on_before_exit, queue_microtask, set_immediate, set_interval, set_timeout, sleep, spawn,
    spawn_blocking, worker,
};
use phaseloop_tests::net::pair;
use phaseloop_tests::{Log, Rig, apply, every_backend, ms, on_drop, real_backends};
use std::rc::Rc;

struct Request(&'static str);

fn current() -> &'static str {
    context::get::<Request>().map_or("none", |request| request.0)
}

fn expects(log: Log, expected: &'static str) -> impl Fn() + Copy {
    move || log.say(current() == expected)
}

fn schedule_each_kind(check: impl Fn() + Copy + 'static) {
    next_tick(check);
    queue_microtask(check);
    set_immediate(move || next_tick(check));
    set_timeout(ms(1), check);
    set_interval(ms(1), move |timer| (check(), timer.clear()).1);
    spawn_blocking(current).on_done(move |in_job| (assert_eq!(in_job.unwrap(), "none"), check()).1);
    on_before_exit(check);
    spawn(async move {
        sleep(ms(1)).await;
        check();
    });
}

#[apply(every_backend)]
fn each_callback_and_task_sees_the_value_that_it_was_scheduled_under(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        context::with(Request("a"), || schedule_each_kind(expects(log, "a")));
        schedule_each_kind(expects(log, "none"));
        context::with(Request("b"), || schedule_each_kind(expects(log, "b")));
    });
    log.expect(&["true"; 24]);
}

#[apply(real_backends)]
fn a_handles_callback_sees_the_value_that_it_was_given_under(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    let (given, none) = (expects(log, "given"), expects(log, "none"));
    let (stream, peer) = event_loop.block_on(pair()).unwrap();
    let main = || {
        let (port, other) = worker::channel::<(), ()>();
        context::with(Request("given"), || {
            stream.on_data(move |stream, _| (given(), stream.destroy()).1);
            port.on_message(move |_, ()| given());
        });
        stream.on_close(move |_, _| none());
        let output = context::with(Request("cause"), || {
            peer.send(b"x").and(other.post(()).map_err(Into::into)).unwrap();
            drop((peer, other));
            Command::new("true").output()
        });
        output.on_done(move |_| none());
    };
    event_loop.run(main).unwrap();
    log.expect(&["true"; 4]);
}

#[apply(every_backend)]
fn a_value_around_a_run_reaches_its_main_and_nothing_older(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    event_loop.enter(|| set_immediate(expects(log, "none")));
    context::with(Request("outer"), || {
        event_loop.run(|| next_tick(expects(log, "outer"))).unwrap();
        assert_eq!(event_loop.block_on(async { (sleep(ms(1)).await, current()).1 }).unwrap(), "outer");
    });
    log.expect(&["true"; 2]);
}

#[test]
fn values_are_kept_by_type_and_restored_after_a_panic() {
    context::with(Request("outer"), || {
        context::with(7u8, || {
            context::with(Request("inner"), || assert_eq!((current(), context::get()), ("inner", Some(Rc::new(7u8)))));
        });
        std::panic::catch_unwind(|| context::with(Request("doomed"), || panic!("boom"))).unwrap_err();
        assert_eq!((current(), context::get::<u8>()), ("outer", None));
    });
    assert_eq!(current(), "none");
}

#[apply(every_backend)]
fn a_value_is_dropped_with_its_last_callback_and_may_use_the_loop(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let value = on_drop(move || drop(spawn(async move { log.say("dropped") })));
        context::with(value, || drop(spawn(async move { log.say("task") })));
        set_immediate(log.says("immediate"));
    });
    log.expect(&["task", "dropped", "immediate"]);
}
