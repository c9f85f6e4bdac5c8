//! An engine's jobs in the drain, callbacks that throw, and `enter`.

use phaseloop::embed::{callback_threw, is_stopping, queue_close_callback, set_engine};
use phaseloop::{
    Engine, Status, Wait, next_tick, on_before_exit, on_exit, queue_microtask, set_immediate, set_timeout, stop,
};
use phaseloop_tests::{Log, Rig, apply, every_backend, ms, on_drop};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

type Queue = RefCell<VecDeque<Box<dyn FnOnce()>>>;

/// It is leaked so that closures can copy it.
#[derive(Clone, Copy)]
struct Toy {
    jobs: &'static Queue,
    when_quiet: &'static Queue,
}

impl Toy {
    fn new() -> Self {
        Self { jobs: Box::leak(Box::default()), when_quiet: Box::leak(Box::default()) }
    }

    fn queue(self, job: impl FnOnce() + 'static) {
        self.jobs.borrow_mut().push_back(Box::new(job));
    }
}

fn run_oldest(queue: &Queue) -> bool {
    let oldest = queue.borrow_mut().pop_front();
    oldest.map(|job| job()).is_some()
}

impl Engine for Toy {
    fn run_job(&self) -> bool {
        run_oldest(self.jobs)
    }

    fn on_quiet(&self) -> bool {
        run_oldest(self.when_quiet)
    }
}

#[apply(every_backend)]
fn jobs_follow_the_ticks_and_the_quiet_comes_last(rig: &Rig) {
    let (log, toy) = (rig.log, Toy::new());
    let main = || {
        set_immediate(move || toy.queue(log.says("job of the immediate")));
        set_immediate(log.says("second immediate"));
        toy.when_quiet.borrow_mut().push_back(Box::new(move || {
            log.say("quiet");
            toy.queue(log.says("job from the quiet"));
            next_tick(log.says("tick from the quiet"));
        }));
        toy.queue(move || {
            log.say("job 1");
            next_tick(log.says("late tick"));
            queue_microtask(log.says("microtask"));
        });
        toy.queue(log.says("job 2"));
        next_tick(log.says("tick"));
    };
    rig.builder().engine(toy).build().unwrap().run(main).unwrap();
    let expected = "tick, job 1, microtask, job 2, late tick, quiet, tick from the quiet, job from the quiet, \
                    job of the immediate, second immediate";
    assert_eq!(log.take().join(", "), expected);
}

#[apply(every_backend)]
fn a_stop_from_another_thread_ends_an_endless_chain_of_jobs_or_a_job_that_asks(rig: &Rig) {
    fn again(toy: Toy) {
        toy.queue(move || again(toy));
    }

    let endless: [fn(Toy); 2] = [again, |toy| toy.queue(|| while !is_stopping() {})];
    for start in endless {
        let exit = rig.run(|| {
            let (toy, remote) = (Toy::new(), phaseloop::remote());
            set_engine(toy);
            toy.queue(move || drop(std::thread::spawn(move || remote.stop())));
            start(toy);
        });
        assert!(exit.was_stopped());
    }
}

#[apply(every_backend)]
fn the_engine_is_dropped_after_every_callback(rig: &Rig) {
    struct Holds<T>(T);

    impl<T: 'static> Engine for Holds<T> {
        fn run_job(&self) -> bool {
            false
        }
    }

    let log = rig.log;
    rig.run(|| {
        set_engine(Holds(on_drop(log.says("engine"))));
        let last = on_drop(log.says("scheduled by a destructor"));
        let first = on_drop(move || next_tick(|| drop(last)));
        set_timeout(ms(1), || drop(first));
        stop();
    });
    log.expect(&["scheduled by a destructor", "engine"]);
}

fn throws(log: Log, name: &'static str) -> impl FnOnce() {
    move || {
        log.say(name);
        next_tick(log.says(format!("tick of {name}")));
        callback_threw();
    }
}

#[apply(every_backend)]
fn after_a_throw_the_drain_waits_as_in_node(rig: &Rig) {
    let (log, busy) = (rig.log, rig.busy());
    rig.run(|| {
        set_timeout(ms(1), throws(log, "timer"));
        set_timeout(ms(1), throws(log, "last timer"));
        queue_microtask(throws(log, "microtask"));
        throws(log, "main")();
        busy(3);
    });
    let expected =
        "main, tick of main, microtask, tick of microtask, timer, last timer, tick of timer, tick of last timer";
    assert_eq!(log.take().join(", "), expected);

    rig.run(|| {
        set_timeout(ms(1), log.says("timer"));
        next_tick(throws(log, "tick"));
        busy(3);
    });
    log.expect(&["tick", "timer", "tick of tick"]);

    rig.run(|| {
        set_immediate(move || {
            set_immediate(log.says("next batch"));
            queue_close_callback(log.says("older close"));
            queue_close_callback(throws(log, "close"));
            throws(log, "immediate")();
        });
    });
    log.expect(&["immediate", "next batch", "tick of immediate", "close", "older close", "tick of close"]);
}

#[apply(every_backend)]
fn exit_callbacks_come_last_and_only_at_a_natural_end(rig: &Rig) {
    let log = rig.log;
    let listen = || {
        on_exit(move || {
            log.say_phase("first");
            next_tick(log.says("tick"));
        });
        on_exit(|| phaseloop::exit(3));
        on_before_exit(move || log.say("before"));
    };
    assert_eq!(rig.run(listen).code(), 3);
    log.expect(&["before", "first in exit"]);
    rig.run(|| (listen(), stop()).1);
    log.expect(&[]);
}

#[apply(every_backend)]
fn enter_nests_and_drains_only_at_the_outermost_level(rig: &Rig) {
    let (log, event_loop) = (rig.log, Rc::new(rig.build()));
    let answer = event_loop.enter(|| {
        event_loop.enter(|| next_tick(log.says("tick")));
        log.say("outer");
        let again = event_loop.clone();
        set_immediate(move || {
            again.enter(|| next_tick(log.says("tick of the immediate")));
            assert!(again.turn(Wait::No).is_err() && again.prepare_wait().is_err());
            log.say("immediate");
        });
        42
    });
    log.expect(&["outer", "tick"]);
    assert_eq!((answer, event_loop.turn(Wait::No).unwrap()), (42, Status::Idle));
    log.expect(&["immediate", "tick of the immediate"]);
}

#[apply(every_backend)]
fn a_stop_inside_enter_is_reported_by_the_next_turn(rig: &Rig) {
    let (log, event_loop) = (rig.log, rig.build());
    event_loop.enter(|| (next_tick(log.says("tick")), stop()));
    assert_eq!(event_loop.prepare_wait().unwrap(), Wait::No);
    assert_eq!(event_loop.turn(Wait::Forever).unwrap(), Status::Stopped);
    log.expect(&[]);
    assert_eq!(event_loop.turn(Wait::Forever).unwrap(), Status::Idle);
    log.expect(&["tick"]);
}

#[apply(every_backend)]
fn single_turns_keep_the_order_of_a_run(rig: &Rig) {
    let (log, busy, event_loop) = (rig.log, rig.busy(), rig.build());
    event_loop.enter(|| {
        set_timeout(ms(1), log.says("start-up timer"));
        set_immediate(move || _ = set_immediate(log.says("second immediate")));
        busy(3);
    });
    assert_eq!(event_loop.turn(Wait::Forever).unwrap(), Status::Alive);
    log.expect(&["start-up timer"]);
    event_loop.enter(|| set_timeout(ms(1), log.says("timer")));
    busy(3);
    assert_eq!(event_loop.turn(Wait::Forever).unwrap(), Status::Idle);
    log.expect(&["second immediate", "timer"]);

    let distant = event_loop.enter(|| set_timeout(ms(1_000_000), || unreachable!()));
    assert_eq!(event_loop.turn(Wait::For(ms(5))).unwrap(), Status::Alive);
    distant.set_ref(false);
    assert_eq!(event_loop.turn(Wait::Forever).unwrap(), Status::Idle);
}
