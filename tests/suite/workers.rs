//! Workers.

use futures::StreamExt;
use phaseloop::sim::Simulator;
use phaseloop::worker::{self, Port, PostError, channel};
use phaseloop::{
    Panic, Worker, backend_name, exit, next_tick, on_before_exit, queue_microtask, set_immediate, set_timeout, spawn,
};
use phaseloop_tests::{Rig, apply, every_backend, ms, on_drop, real_backends, shared};
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;

type Parent = Port<&'static str, ()>;

fn says(parent: &Parent, line: &'static str) -> impl Fn() + use<> {
    let parent = parent.clone();
    move || parent.post(line).unwrap()
}

#[apply(every_backend)]
fn a_worker_has_its_own_loop_and_exits_after_its_messages(rig: &Rig) {
    let (log, word) = (rig.log, "hello");
    rig.run(|| {
        let backend = backend_name();
        let worker = Worker::spawn(move |parent: Parent| {
            assert_eq!(backend_name(), backend);
            let before_exit = says(&parent, "worker before exit");
            on_before_exit(move || (before_exit(), exit(4)).1);
            set_timeout(ms(1), says(&parent, "overdue timer"));
            set_immediate(says(&parent, "immediate"));
            queue_microtask(says(&parent, "microtask"));
            next_tick(says(&parent, "tick"));
            parent.post(word).unwrap();
            Simulator::current().map_or_else(|| thread::sleep(ms(5)), |simulator| simulator.advance(ms(5)));
        });
        worker.port().on_message(move |_, line| log.say(line));
        worker.on_exit(move |code| log.say_phase(format!("exit {code}")));
        on_before_exit(move || log.say("main before exit"));
    });
    let in_worker = ["hello", "tick", "microtask", "immediate", "overdue timer", "worker before exit"];
    log.expect(&[&in_worker[..], &["exit 4 in poll", "main before exit"]].concat());
}

#[apply(every_backend)]
fn the_exit_follows_a_backlog_of_any_length(rig: &Rig) {
    for _ in 0..20 {
        let (log, count) = (rig.log, shared(0));
        rig.run(|| {
            let worker = Worker::spawn(|parent: Parent| (0..5000).for_each(|_| parent.post("").unwrap()));
            worker.port().on_message(|_, _| count.update(|count| count + 1));
            worker.on_exit(move |_| log.say(count.get()));
        });
        log.expect(&["5000"]);
    }
}

#[apply(every_backend)]
fn a_port_travels_with_the_messages_that_wait_in_it(rig: &Rig) {
    rig.block_on(async {
        let worker = Worker::spawn(|parent: Port<(), Port<u32>>| {
            parent.on_message(|parent, port| {
                port.on_message(|port, n| port.post(n * 2).unwrap());
                parent.close();
            });
        });
        let (ours, theirs) = channel::<u32, u32>();
        theirs.on_message(|_, _| unreachable!());
        theirs.stop_listening();
        ours.post(1).and(ours.post(2)).unwrap();
        worker.port().post(theirs).unwrap();
        ours.post(3).unwrap();
        assert_eq!(ours.take(3).collect::<Vec<_>>().await, [2, 4, 6]);
        assert_eq!(worker.join().await.unwrap(), 0);
    });
}

#[apply(every_backend)]
fn a_panic_gives_an_error_and_then_code_1(rig: &Rig) {
    let log = rig.log;
    let failing = || {
        Worker::spawn(|parent: Parent| {
            parent.post("last words").unwrap();
            set_immediate(|| panic!("in the worker"));
        })
    };
    rig.run(|| {
        let worker = failing();
        worker.on_exit(move |code| log.say(code));
        worker.on_error(move |error| log.say(error.downcast::<Panic>().unwrap().to_string().contains("in the worker")));
        worker.port().on_message(move |_, line| log.say(line));
    });
    log.expect(&["last words", "true", "1"]);

    assert!(rig.block_on(async { failing().join().await }).unwrap_err().to_string().contains("in the worker"));

    let unheard = || rig.run(|| failing().port().on_message(|_, _| ()));
    assert_eq!(catch_unwind(AssertUnwindSafe(unheard)).unwrap_err().downcast_ref(), Some(&"in the worker"));
}

#[apply(every_backend)]
fn terminate_stops_an_endless_drain_and_runs_nothing_more(rig: &Rig) {
    fn spin() {
        next_tick(spin);
    }
    rig.block_on(async {
        let worker = Worker::spawn(|parent: Parent| {
            on_before_exit(says(&parent, "before exit"));
            set_immediate(says(&parent, "immediate"));
            parent.post("spinning").unwrap();
            spin();
        });
        assert_eq!(worker.port().recv().await, Some("spinning"));
        worker.terminate();
        assert_eq!((worker.join().await.unwrap(), worker.port().recv().await), (1, None));
        worker.terminate();
        assert_eq!(worker.port().post(()), Err(PostError::Closed(())));
        assert_eq!(worker.join().await.unwrap(), 1);

        let unready = Worker::spawn(|parent: Parent| parent.on_message(|_, ()| ()));
        unready.terminate();
        assert_eq!((unready.join().await.unwrap(), unready.port().recv().await), (1, None));
    });
}

#[apply(real_backends)]
fn an_unreferenced_worker_and_its_own_workers_end_with_the_loop(rig: &Rig) {
    let ((started, has_started), (running, has_ended)) = (mpsc::channel(), mpsc::channel::<()>());
    rig.run(|| {
        let inner = move |_: Parent| {
            let running = on_drop(|| drop(running));
            set_timeout(ms(1_000_000), || drop(running));
            started.send(()).unwrap();
        };
        let worker = Worker::spawn(|_: Parent| drop(Worker::spawn(inner)));
        worker.port().on_message(|_, _| ());
        worker.set_ref(false);
        assert!(!worker.has_ref());
        has_started.recv().unwrap();
    });
    assert!(has_ended.recv().is_err());
}

#[apply(every_backend)]
fn a_bounded_worker_waits_for_a_slow_parent(rig: &Rig) {
    rig.block_on(async {
        let main = |parent: Port<u32, ()>| {
            assert_eq!(thread::current().name(), Some("counter"));
            spawn(async move {
                for n in 0..3000 {
                    parent.send(n).await.unwrap();
                }
            });
        };
        let worker = worker::Builder::new().name("counter").stack_size(1 << 20).capacity(2).spawn(main).unwrap();
        phaseloop::sleep(ms(20)).await;
        assert!(worker.has_ref());
        assert!(worker.port().clone().collect::<Vec<_>>().await.into_iter().eq(0..3000));
        assert_eq!(worker.join().await.unwrap(), 0);

        for builder in [worker::Builder::new().name("a\0b"), worker::Builder::new().capacity(0)] {
            assert_eq!(builder.spawn(|_: Parent| ()).unwrap_err().kind(), ErrorKind::InvalidInput);
        }
    });
}

#[apply(every_backend)]
fn a_worker_whose_port_is_ended_answers_all_and_exits(rig: &Rig) {
    let by_callback = |parent: Port<u32>| parent.on_message(|parent, number| parent.post(2 * number).unwrap());
    let by_task = |parent: Port<u32>| {
        spawn(async move {
            let sum = parent.clone().fold(0, async |sum, number| sum + number).await;
            parent.post(2 * sum).unwrap();
        });
    };
    rig.block_on(async {
        for (worker, replies) in [(Worker::spawn(by_callback), 100), (Worker::spawn(by_task), 1)] {
            (1..=100).for_each(|number| worker.port().post(number).unwrap());
            worker.port().end();
            assert_eq!(worker.port().post(0), Err(PostError::Closed(0)));
            let received: Vec<u32> = worker.port().clone().collect().await;
            assert_eq!((received.len(), received.iter().sum()), (replies, 10_100));
            assert_eq!(worker.join().await.unwrap(), 0);
        }
    });
}
