//! Timers. Orders that depend on exact times are in `simulator.rs`.

use futures::{AsyncReadExt, StreamExt};
use phaseloop::{
    Elapsed, current_turn, interval, next_tick, queue_microtask, set_immediate, set_interval, set_timeout, sleep,
    spawn, timeout,
};
use phaseloop_tests::net::pair;
use phaseloop_tests::{Rig, apply, every_backend, ms, real_backends, shared};
use std::future::{pending, ready};
use std::time::Duration;

#[apply(every_backend)]
fn no_timer_is_early(rig: &Rig) {
    let fired = shared(0);
    rig.block_on(async {
        for i in 0..3000u64 {
            let (delay, elapsed) = (Duration::from_micros(1 + i * 37 % 3000), rig.stopwatch());
            set_timeout(delay, move || {
                assert!(elapsed() >= delay.max(ms(1)), "{:?} is less than {delay:?}", elapsed());
                fired.update(|fired| fired + 1);
            });
            // A loop that never sleeps looks at its timers at all points within a millisecond.
            phaseloop::immediate().await;
        }
        sleep(ms(4)).await;
    });
    assert_eq!(fired.get(), 3000);
}

#[apply(every_backend)]
fn delays_up_to_a_millisecond_share_one_list(rig: &Rig) {
    rig.run(|| {
        for nanos in [1_000_000, 0, 999_999, 1] {
            set_timeout(Duration::from_nanos(nanos), rig.log.says(nanos));
        }
    });
    rig.log.expect(&["1000000", "0", "999999", "1"]);
}

#[apply(every_backend)]
fn a_huge_delay_neither_overflows_nor_fires(rig: &Rig) {
    let log = rig.log;
    let delays =
        [Duration::MAX, Duration::from_secs(u64::MAX), ms(u64::MAX), Duration::from_nanos(u64::MAX), ms(1 << 32)];
    rig.block_on(async {
        for delay in delays {
            assert!(set_timeout(delay, log.says("timeout")).refresh());
            set_interval(delay, move |_| log.say("interval"));
            assert_eq!(timeout(delay, sleep(ms(2))).await, Ok(()));
            assert_eq!(timeout(ms(2), sleep(delay)).await.ok(), None);
        }
        assert!(phaseloop::now() + Duration::MAX > phaseloop::now());
    });
    log.expect(&[]);
}

#[apply(every_backend)]
fn both_queues_drain_between_timers(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        for name in ["a", "b"] {
            set_timeout(ms(1), move || {
                log.say(name);
                queue_microtask(move || {
                    log.say("microtask");
                    next_tick(log.says("late tick"));
                });
                next_tick(log.says("tick"));
            });
        }
        rig.busy()(2);
    });
    log.expect(&["a", "tick", "microtask", "late tick", "b", "tick", "microtask", "late tick"]);
}

#[apply(every_backend)]
fn a_timer_set_in_a_pass_waits_for_the_next(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_timeout(ms(0), move || {
            log.say("timer 1");
            set_timeout(ms(0), log.says("timer 3"));
            set_immediate(log.says("immediate"));
            busy(5);
        });
        set_timeout(ms(0), log.says("timer 2"));
        busy(5);
    });
    log.expect(&["timer 1", "timer 2", "immediate", "timer 3"]);
}

#[apply(every_backend)]
fn a_due_timer_can_be_cleared_by_an_earlier_one_or_its_drain(rig: &Rig) {
    let (log, later) = (rig.log, shared(None::<[phaseloop::Timer; 3]>));
    rig.run(|| {
        set_timeout(ms(1), move || {
            let [b, c, d] = later.get().unwrap();
            b.clear();
            queue_microtask(move || c.clear());
            next_tick(move || d.clear());
        });
        let (b, c) = (set_timeout(ms(1), log.says("b")), set_timeout(ms(1), log.says("c")));
        later.set(Some([b, c, set_interval(ms(2), move |_| log.say("d"))]));
        set_timeout(ms(2), log.says("e"));
        rig.busy()(5);
    });
    log.expect(&["e"]);
}

#[apply(every_backend)]
fn refresh_moves_a_timer_back_and_revives_nothing(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let a = set_timeout(ms(5), log.says("a"));
        set_timeout(ms(5), log.says("b"));
        let cleared = set_timeout(ms(5), log.says("cleared"));
        cleared.clear();
        assert!(!cleared.refresh());
        assert!(a.refresh());
        set_timeout(ms(5), move || log.say(format!("refreshed after firing: {}", a.refresh())));
    });
    log.expect(&["b", "a", "refreshed after firing: false"]);
}

#[apply(every_backend)]
fn a_refresh_from_the_drain_is_too_late_for_the_next_timer(rig: &Rig) {
    let (log, later) = (rig.log, shared(None::<[phaseloop::Timer; 2]>));
    rig.run(|| {
        set_timeout(ms(5), move || {
            set_immediate(log.says("immediate"));
            next_tick(move || assert!(later.get().unwrap().iter().all(|timer| timer.refresh())));
        });
        later.set(Some([set_timeout(ms(5), log.says("b")), set_timeout(ms(5), log.says("c"))]));
        rig.busy()(10);
    });
    log.expect(&["b", "immediate", "c"]);
}

#[apply(every_backend)]
fn an_interval_sleeps_between_periods_until_it_clears_itself(rig: &Rig) {
    let (runs, elapsed) = (shared(0), rig.stopwatch());
    rig.run(|| {
        set_interval(ms(1), move |timer| {
            runs.update(|runs| runs + 1);
            assert!(elapsed() >= ms(runs.get()));
            assert!(current_turn() <= 2 * runs.get() + 2, "the loop spins");
            if runs.get() == 30 {
                timer.clear();
            }
        });
    });
    assert_eq!(runs.get(), 30);
}

#[apply(every_backend)]
fn sleeps_take_their_place_among_callback_timers(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        set_timeout(ms(1), log.says("timeout 1"));
        let slept = sleep(ms(1));
        spawn(async move {
            slept.await;
            log.say_phase("sleep");
        });
        set_timeout(ms(1), log.says("timeout 2"));
        let unreferenced = sleep(ms(1_000_000));
        unreferenced.set_ref(false);
        spawn(async move {
            unreferenced.await;
            log.say("never");
        });
        drop(sleep(ms(1_000_000)));
    });
    log.expect(&["timeout 1", "sleep in timers", "timeout 2"]);
}

#[apply(every_backend)]
fn a_timeout_prefers_the_result(rig: &Rig) {
    rig.block_on(async {
        let late = timeout(ms(1), ready(7));
        sleep(ms(5)).await;
        assert_eq!(late.await, Ok(7));
        let elapsed: Elapsed = timeout(ms(1), pending::<()>()).await.unwrap_err();
        assert_eq!(std::io::Error::from(elapsed).kind(), std::io::ErrorKind::TimedOut);
    });
}

#[apply(every_backend)]
fn an_interval_future_counts_the_periods_that_its_consumer_missed(rig: &Rig) {
    let exit = rig.run(|| {
        spawn(async {
            let mut periods = interval(ms(1));
            for _ in 0..3 {
                sleep(ms(2)).await;
            }
            let turn = current_turn();
            periods.tick().await;
            assert_eq!(periods.by_ref().take(2).count().await, 2);
            assert_eq!(current_turn(), turn);
        });
    });
    assert!(exit.unfinished_tasks().is_empty());
}

#[apply(real_backends)]
fn a_timer_that_sets_itself_again_with_no_delay_starves_no_socket(rig: &Rig) {
    fn again(turn: u64) {
        set_timeout(Duration::ZERO, move || {
            assert!(current_turn() > turn, "it ran twice in one pass");
            again(current_turn());
            std::thread::sleep(ms(2));
        });
    }

    rig.block_on(async {
        let (mut stream, peer) = pair().await;
        again(0);
        sleep(ms(10)).await;
        peer.send(b"x").unwrap();
        stream.read_exact(&mut [0]).await.unwrap();
    });
}

#[apply(every_backend)]
fn a_task_that_waits_for_the_timer_of_another_loop_learns_that_it_is_gone(rig: &Rig) {
    let other = rig.build();
    let (nap, mut ticks) = other.enter(|| (sleep(ms(60_000)), phaseloop::interval(ms(60_000))));
    let main = async {
        let (napping, ticking) = (phaseloop::spawn(nap), phaseloop::spawn(async move { ticks.next().await }));
        phaseloop::set_immediate(|| drop(other));
        let (napped, ticked) = futures::join!(napping, ticking);
        assert!(napped.unwrap_err().to_string().contains("its event loop was dropped"));
        assert_eq!(ticked.unwrap(), None);
    };
    rig.builder().on_panic(drop).build().unwrap().block_on(main).unwrap();
}

#[apply(every_backend)]
fn exact_sleeps_end_in_the_order_of_their_deadlines_and_never_early(rig: &Rig) {
    let log = rig.log;
    rig.block_on(async {
        let began = phaseloop::now();
        let sleeps = [300_900, 300_100, 0, 300_500].map(|micros| {
            let deadline = began + Duration::from_micros(micros);
            let sleep = phaseloop::sleep_until(deadline);
            assert!(sleep.refresh());
            phaseloop::spawn(async move {
                sleep.await;
                let late = phaseloop::now() - deadline;
                assert!(phaseloop::now() >= deadline && (phaseloop::backend_name() != "sim" || late.as_micros() == 0));
                log.say(micros);
            })
        });
        futures::future::try_join_all(sleeps).await.unwrap();
    });
    log.expect(&["0", "300100", "300500", "300900"]);
}

#[apply(every_backend)]
fn sleeping_until_the_past_again_and_again_starves_nothing(rig: &Rig) {
    rig.block_on(async {
        let (past, turn) = (phaseloop::now(), phaseloop::current_turn());
        for _ in 0..10 {
            phaseloop::sleep_until(past).await;
        }
        assert!(phaseloop::current_turn() >= turn + 9);
    });
}
