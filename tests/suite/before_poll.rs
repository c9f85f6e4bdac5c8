//! Callbacks before each poll.

use futures::FutureExt;
use phaseloop::{before_poll, current_turn, next_tick, on_before_poll, set_immediate, set_timeout, sleep};
use phaseloop_tests::{Rig, apply, every_backend, ms, shared};

#[apply(every_backend)]
fn they_run_newest_first_with_a_drain_and_one_that_is_added_waits_a_turn(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        on_before_poll(move |this| (log.say("old"), this.clear()).1);
        on_before_poll(move |this| {
            log.say_phase("new");
            next_tick(log.says("tick"));
            this.clear();
            before_poll().on_done(move |_| log.say("added"));
        });
        on_before_poll(|_| panic!("it was cleared")).clear();
        set_immediate(log.says("immediate"));
    });
    log.expect(&["new in poll", "tick", "old", "immediate", "added"]);
}

#[apply(every_backend)]
fn the_loop_sleeps_after_one_and_heeds_a_timer_that_it_sets(rig: &Rig) {
    let calls = shared(0);
    rig.run(|| {
        on_before_poll(move |this| {
            if calls.replace(calls.get() + 1) == 0 {
                let this = this.clone();
                set_timeout(ms(30), move || this.clear());
            }
        });
    });
    assert!((1..10).contains(&calls.get()), "{}", calls.get());
}

#[apply(every_backend)]
fn one_that_is_unreferenced_or_given_up_does_not_hold_the_loop(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let callback = on_before_poll(move |_| log.say("ran"));
        callback.set_ref(false);
        assert!(!callback.has_ref() && before_poll().now_or_never().is_none());
    });
    log.expect(&[]);
    rig.block_on(async {
        let turn = sleep(ms(1)).map(|()| current_turn()).await;
        before_poll().await.unwrap();
        assert_eq!(current_turn(), turn + 1);
    });
}
