//! What holds a loop, and how a run starts, stops and carries on.

use phaseloop::{
    keep_alive, next_tick, on_before_exit, queue_microtask, set_immediate, set_timeout, sleep, spawn, stop,
};
use phaseloop_tests::{Rig, apply, every_backend, ms};
use std::io::ErrorKind;
use std::process::{ExitCode, Termination};

#[apply(every_backend)]
fn overdue_timers_run_before_the_first_turn(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_immediate(log.says("check"));
        set_timeout(ms(1), move || {
            log.say("start-up timer");
            set_timeout(ms(1), log.says("nested timer"));
            busy(5);
        });
        busy(5);
    });
    log.expect(&["start-up timer", "check", "nested timer"]);
}

#[apply(every_backend)]
fn one_turn_follows_the_start_up_pass(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        set_timeout(ms(1), move || {
            let first = set_immediate(move || {
                log.say("unreferenced immediate");
                set_immediate(log.says("second turn")).set_ref(false);
            });
            first.set_ref(false);
        });
        rig.busy()(5);
    });
    log.expect(&["unreferenced immediate"]);
}

#[apply(every_backend)]
fn with_nothing_referenced_the_loop_never_starts(rig: &Rig) {
    let exit = rig.run(|| {
        let timer = set_timeout(ms(1), rig.log.says("timer"));
        [true, true, false].into_iter().for_each(|referenced| timer.set_ref(referenced));
        assert!(!timer.has_ref());
        set_immediate(rig.log.says("immediate")).set_ref(false);
        drop(keep_alive());
        rig.busy()(5);
    });
    assert!(!exit.was_stopped());
    rig.log.expect(&[]);
}

#[apply(every_backend)]
fn an_overdue_unreferenced_timer_fires_in_the_last_turn(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_immediate(move || {
            let timer = set_timeout(ms(1), move || {
                log.say("unreferenced timer");
                set_immediate(log.says("unreferenced immediate")).set_ref(false);
            });
            timer.set_ref(false);
            busy(5);
        });
    });
    log.expect(&["unreferenced timer"]);
}

#[apply(every_backend)]
fn keep_alive_holds_the_loop_until_it_is_dropped(rig: &Rig) {
    rig.run(|| {
        let (hold, say) = (keep_alive(), rig.log.says("unreferenced timer"));
        set_timeout(ms(5), move || {
            say();
            drop(hold);
        })
        .set_ref(false);
    });
    rig.log.expect(&["unreferenced timer"]);
}

#[apply(every_backend)]
fn before_exit_repeats_while_it_gives_the_loop_work(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let mut round = 0;
        on_before_exit(move || {
            round += 1;
            log.say(round);
            match round {
                1 => _ = set_timeout(ms(1), log.says("timer")),
                2 => queue_microtask(move || _ = set_immediate(log.says("immediate"))),
                _ => next_tick(log.says("tick")),
            }
        });
        on_before_exit(move || log.say("second"));
    });
    log.expect(&["1", "second", "timer", "2", "second", "immediate", "3", "second", "tick"]);
}

#[apply(every_backend)]
fn stop_ends_the_run_and_the_next_run_carries_on(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    let main = || {
        on_before_exit(move || log.say("before exit"));
        set_immediate(move || {
            next_tick(log.says("tick"));
            stop();
            log.say("rest of the callback");
        });
        set_immediate(log.says("second immediate"));
    };
    assert!(event_loop.run(main).unwrap().was_stopped());
    log.expect(&["rest of the callback"]);
    assert!(!event_loop.run(|| ()).unwrap().was_stopped());
    log.expect(&["tick", "second immediate", "before exit"]);
}

#[apply(every_backend)]
fn stopping_in_every_callback_loses_none(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    let say = move |line: &'static str| {
        move || {
            log.say(line);
            stop();
        }
    };
    let main = || {
        for _ in 0..2 {
            next_tick(say("tick"));
            queue_microtask(say("microtask"));
            set_timeout(ms(1), say("timer"));
            set_immediate(say("immediate"));
            phaseloop::spawn_blocking(|| ()).on_done(move |_| say("job")());
            phaseloop::remote().post(|| stop()).unwrap();
        }
    };
    let mut exit = event_loop.run(main).unwrap();
    let mut stops = 0;
    while exit.was_stopped() {
        stops += 1;
        exit = event_loop.run(|| ()).unwrap();
    }
    assert_eq!((stops, log.take().len()), (12, 10));
}

#[apply(every_backend)]
fn block_on_returns_after_the_drain_and_run_finishes_the_rest(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    let borrowed = String::from("output");
    let main = async {
        sleep(ms(1)).await;
        set_immediate(log.says("immediate"));
        next_tick(log.says("tick"));
        &borrowed
    };
    assert_eq!(event_loop.block_on(main).unwrap(), "output");
    log.expect(&["tick"]);
    event_loop.run(|| ()).unwrap();
    log.expect(&["immediate"]);
}

#[apply(every_backend)]
fn block_on_fails_if_it_is_stopped(rig: &Rig) {
    let event_loop = rig.build();
    let main = async {
        set_immediate(stop);
        sleep(ms(1_000_000)).await;
    };
    assert!(event_loop.block_on(main).unwrap_err().to_string().contains("stopped before the future finished"));
    assert!(event_loop.run(|| ()).unwrap().unfinished_tasks().is_empty());
}

#[apply(every_backend)]
fn the_code_of_exit_reaches_the_caller(rig: &Rig) {
    assert_eq!(rig.run(|| phaseloop::exit(3)).report(), ExitCode::from(3));
    assert_eq!(rig.run(|| ()).report(), ExitCode::SUCCESS);
    let main = async { (phaseloop::exit(3), std::future::pending::<()>().await) };
    assert!(rig.build().block_on(main).unwrap_err().to_string().ends_with("with code 3"));
}

#[apply(every_backend)]
fn an_error_of_main_stops_the_run(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    let failed = event_loop.try_run(|| {
        next_tick(log.says("tick"));
        Err(std::io::Error::other("no port"))
    });
    log.say(failed.unwrap_err());
    assert!(!event_loop.try_run(|| Ok(())).unwrap().was_stopped());
    log.expect(&["no port", "tick"]);
}

#[apply(every_backend)]
fn exit_names_the_tasks_that_were_left_waiting(rig: &Rig) {
    let line = line!() + 3;
    let exit = rig.run(|| {
        spawn(async {});
        spawn(std::future::pending::<()>());
    });
    let sites: Vec<_> = exit.unfinished_tasks().iter().map(|site| (site.file(), site.line())).collect();
    assert_eq!(sites, [(file!(), line)]);
}

#[apply(every_backend)]
fn another_loop_can_run_inside_a_callback_but_not_the_same(rig: &Rig) {
    let (log, outer) = (rig.log, rig.build());
    let main = || {
        next_tick(log.says("outer tick"));
        assert_eq!(outer.run(|| ()).unwrap_err().kind(), ErrorKind::ResourceBusy);
        rig.run(|| _ = set_immediate(log.says("inner immediate")));
        set_immediate(log.says("outer immediate"));
    };
    outer.run(main).unwrap();
    log.expect(&["inner immediate", "outer tick", "outer immediate"]);
}

#[apply(every_backend)]
fn a_chain_of_ticks_has_no_budget(rig: &Rig) {
    fn chain(left: u32, at_end: impl FnOnce() + 'static) {
        if left == 0 { at_end() } else { next_tick(move || chain(left - 1, at_end)) }
    }
    rig.run(|| {
        queue_microtask(rig.log.says("microtask"));
        chain(100_000, rig.log.says("last tick"));
    });
    rig.log.expect(&["last tick", "microtask"]);
}

#[apply(every_backend)]
fn a_run_finishes_the_turn_that_the_previous_one_left(rig: &Rig) {
    let (log, busy, event_loop) = (rig.log, rig.busy(), rig.build());
    let main = || {
        set_immediate(move || {
            set_timeout(ms(1), log.says("timer"));
            set_immediate(log.says("next batch"));
            busy(3);
            stop();
        });
        set_immediate(log.says("same batch"));
    };
    event_loop.run(main).unwrap();
    log.expect(&[]);
    event_loop.run(|| ()).unwrap();
    log.expect(&["same batch", "timer", "next batch"]);
}

#[apply(every_backend)]
fn short_runs_one_after_another_starve_no_phase(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    let overdue_sleep = async || {
        let sleep = sleep(ms(1));
        busy(2);
        sleep.await;
    };
    let event_loop = rig.build();
    event_loop.block_on(async { set_immediate(log.says("immediate")) }).unwrap();
    (0..3).for_each(|_| event_loop.block_on(overdue_sleep()).unwrap());
    log.expect(&["immediate"]);

    event_loop.block_on(async { set_immediate(log.says("immediate")) }).unwrap();
    event_loop.remote().post(|| _ = set_immediate(|| ())).unwrap();
    (0..3).for_each(|_| event_loop.block_on(async { phaseloop::spawn_blocking(|| ()).await }).unwrap().unwrap());
    log.expect(&["immediate"]);
}
