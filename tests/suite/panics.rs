//! Where a panic goes.

use phaseloop::{
    Panic, next_tick, queue_microtask, set_immediate, set_interval, set_timeout, sleep, spawn, spawn_blocking,
};
use phaseloop_tests::{Rig, apply, every_backend, ms, on_drop, shared};
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};

fn panic_of<T>(f: impl FnOnce() -> T) -> &'static str {
    *catch_unwind(AssertUnwindSafe(f)).err().expect("it panics").downcast().unwrap()
}

fn logging(rig: &Rig) -> phaseloop::Loop {
    let log = rig.log;
    rig.builder().on_panic(move |panic| log.say(format!("caught {}", panic.message().unwrap()))).build().unwrap()
}

/// One way to panic for each kind of user code.
const PANICS: [fn(); 11] = [
    || panic!("boom"),
    || next_tick(|| panic!("boom")),
    || queue_microtask(|| panic!("boom")),
    || _ = set_immediate(|| panic!("boom")),
    || _ = set_timeout(ms(1), || panic!("boom")),
    || _ = spawn(async { panic!("boom") }),
    || drop(spawn_blocking(|| panic!("boom"))),
    || spawn_blocking(|| ()).on_done(|_| panic!("boom")),
    || phaseloop::remote().post(|| panic!("boom")).unwrap(),
    || {
        let mut first = Some(());
        phaseloop::on_before_exit(move || first.take().map_or((), |()| panic!("boom")));
    },
    || {
        let bomb = on_drop(|| panic!("boom"));
        set_interval(ms(1), move |timer| {
            let _captured = &bomb;
            timer.clear();
        });
    },
];

#[apply(every_backend)]
fn a_panic_leaves_run_and_the_loop_can_run_again(rig: &Rig) {
    for main in PANICS {
        let event_loop = rig.build();
        assert_eq!(panic_of(|| event_loop.run(main)), "boom");
        assert!(!event_loop.run(|| _ = set_immediate(rig.log.says("again"))).unwrap().was_stopped());
        rig.log.expect(&["again"]);
    }
}

#[apply(every_backend)]
fn the_handler_gets_each_kind_of_panic_once(rig: &Rig) {
    for main in PANICS {
        logging(rig).run(main).unwrap();
        rig.log.expect(&["caught boom"]);
    }
}

#[apply(every_backend)]
fn nothing_runs_after_an_uncaught_panic(rig: &Rig) {
    let log = rig.log;
    let main = || {
        set_immediate(move || {
            next_tick(log.says("tick"));
            panic!("boom");
        });
        set_immediate(log.says("immediate"));
    };
    assert_eq!(panic_of(|| rig.run(main)), "boom");
    log.expect(&[]);
}

#[apply(every_backend)]
fn after_the_handler_comes_the_usual_drain_and_an_interval_goes_on(rig: &Rig) {
    let (log, runs) = (rig.log, shared(0));
    let main = || {
        set_interval(ms(1), move |timer| {
            if runs.replace(runs.get() + 1) == 1 {
                timer.clear();
            }
            next_tick(log.says("tick"));
            panic!("period {}", runs.get());
        });
    };
    logging(rig).run(main).unwrap();
    log.expect(&["caught period 1", "tick", "caught period 2", "tick"]);
}

#[apply(every_backend)]
fn a_panic_in_the_handler_leaves_run(rig: &Rig) {
    let event_loop = rig.builder().on_panic(|_| panic!("handler")).build().unwrap();
    assert_eq!(panic_of(|| event_loop.run(|| panic!("boom"))), "handler");
}

#[apply(every_backend)]
fn whoever_waits_gets_the_panic_with_its_payload_and_site(rig: &Rig) {
    rig.block_on(async {
        let (task, job, line) = (spawn(async { panic_any(1u8) }), spawn_blocking(|| panic_any(2u8)), line!());
        let errors: [std::io::Result<()>; 2] = [task.await, job.await];
        for (error, payload) in errors.into_iter().zip(1u8..) {
            let panic = error.unwrap_err().downcast::<Panic>().unwrap();
            assert_eq!((panic.scheduled_at().file(), panic.scheduled_at().line()), (file!(), line));
            assert_eq!(*panic.into_payload().downcast::<u8>().unwrap(), payload);
        }
    });
}

#[apply(every_backend)]
fn dropping_a_handle_unawaited_makes_its_panic_uncaught(rig: &Rig) {
    let main = async {
        let task = spawn(async { panic!("task") });
        sleep(ms(1)).await;
        rig.log.say("dropping");
        drop::<phaseloop::JoinHandle<()>>(task);
    };
    logging(rig).block_on(main).unwrap();
    rig.log.expect(&["dropping", "caught task"]);
}

#[apply(every_backend)]
fn a_panic_in_the_main_future_passes_the_handler_by(rig: &Rig) {
    assert_eq!(panic_of(|| logging(rig).block_on(async { panic!("boom") })), "boom");
    rig.log.expect(&[]);
}
