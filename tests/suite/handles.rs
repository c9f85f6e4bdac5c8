//! Stale handles, calls from outside a loop, and user code that runs while the loop is busy with it.

use phaseloop::net::UdpSocket;
#[cfg(unix)]
use phaseloop::os::unix::{UnixStream, Watch};
use phaseloop::process::Command;
use phaseloop::signal::{self, Signal};
use phaseloop::{Worker, fs, worker};
use phaseloop::{
    next_tick, queue_microtask, set_immediate, set_interval, set_timeout, sleep, spawn, spawn_blocking, stop,
};
use phaseloop_tests::net::{listen, pair};
use phaseloop_tests::{Rig, apply, every_backend, ms, on_drop, real_backends, shared, unix_only};
use std::cell::Cell;
use std::panic::catch_unwind;
use std::rc::Rc;

#[test]
fn a_call_outside_a_loop_says_what_to_do() {
    let calls: [(&str, fn()); 5] = [
        ("next_tick", || next_tick(|| ())),
        ("set_timeout", || _ = set_timeout(ms(1), || ())),
        ("spawn", || _ = spawn(async {})),
        ("sleep", || drop(sleep(ms(1)))),
        ("fs::read", || drop(phaseloop::fs::read("x"))),
    ];
    for (name, call) in calls {
        let message: String = *catch_unwind(call).unwrap_err().downcast().unwrap();
        assert!(message.starts_with(&format!("`{name}` was called outside")), "{message}");
        assert!(message.contains("phaseloop::run") && message.contains("phaseloop::block_on"), "{message}");
    }
}

#[apply(every_backend)]
fn a_job_is_outside_the_loop(rig: &Rig) {
    let error = rig.block_on(async { spawn_blocking(|| next_tick(|| ())).await }).unwrap_err();
    assert!(error.to_string().contains("Remote::post"), "{error}");
}

#[apply(every_backend)]
fn a_stale_handle_does_not_reach_its_successor(rig: &Rig) {
    let log = rig.log;
    let misuse = |(timer, immediate): (phaseloop::Timer, phaseloop::Immediate)| {
        assert!(!timer.refresh() && !timer.has_ref() && !immediate.has_ref());
        timer.set_ref(false);
        immediate.set_ref(false);
        timer.clear();
        immediate.clear();
    };
    let schedule = move || {
        let handles = (set_timeout(ms(1), log.says("ran")), set_immediate(log.says("ran")));
        (handles.0, handles.1)
    };
    let (event_loop, mut of_dropped_loop, mut of_same_loop) = (rig.build(), None, None);
    rig.run(|| of_dropped_loop = Some(schedule()));
    let first = || {
        of_same_loop = Some(schedule());
        misuse(of_dropped_loop.unwrap());
    };
    event_loop.run(first).unwrap();
    event_loop
        .run(|| {
            schedule();
            misuse(of_same_loop.unwrap());
        })
        .unwrap();
    misuse(of_same_loop.unwrap());
    log.expect(&["ran"; 6]);
}

#[apply(every_backend)]
fn a_handle_works_between_two_runs(rig: &Rig) {
    let event_loop = rig.build();
    let main = async { (set_timeout(ms(1_000_000), || ()), sleep(ms(1_000_000)), phaseloop::keep_alive()) };
    let (timer, slept, hold) = event_loop.block_on(main).unwrap();
    timer.clear();
    drop((slept, hold));
    let elapsed = rig.stopwatch();
    event_loop.run(|| ()).unwrap();
    assert!(elapsed() < ms(1_000_000));
}

/// Hands a value to one callback of each kind. Dropping it schedules another round, `depth` deep.
fn capture_everywhere(alive: &'static Cell<i32>, depth: u32) {
    let value = || {
        alive.update(|alive| alive + 1);
        on_drop(move || {
            alive.update(|alive| alive - 1);
            if depth > 0 {
                capture_everywhere(alive, depth - 1);
            }
        })
    };
    let callback = || {
        let value = value();
        move || drop(value)
    };
    next_tick(callback());
    queue_microtask(callback());
    set_immediate(callback());
    set_immediate(callback()).clear();
    set_timeout(ms(1), callback());
    set_timeout(ms(1), callback()).clear();
    let (in_interval, in_task, in_aborted, in_request) = (value(), value(), value(), value());
    set_interval(ms(1), move |timer| {
        let _captured = &in_interval;
        timer.clear();
    });
    spawn(async { in_task });
    spawn(async { in_aborted }).abort();
    spawn_blocking(|| ()).on_done(|_| drop(in_request));
}

#[apply(every_backend)]
fn destructors_may_use_the_loop_even_while_it_is_dropped(rig: &Rig) {
    for ends_early in [false, true] {
        let alive = shared(0);
        rig.run(|| {
            capture_everywhere(alive, 2);
            if ends_early {
                stop();
            }
        });
        assert_eq!(alive.get(), 0);
    }
}

#[apply(real_backends)]
fn callbacks_that_hold_their_own_socket_are_freed(rig: &Rig) {
    for (destroys, runs_on) in [(false, false), (true, false), (true, true)] {
        let (captured, event_loop) = (Rc::new(()), rig.build());
        let main = async {
            let ((stream, _peer), (listener, _)) = (pair().await, listen());
            let cycle = || (stream.clone(), listener.clone(), captured.clone(), on_drop(|| drop(listen())));
            let (a, b, c, d, e) = (cycle(), cycle(), cycle(), cycle(), cycle());
            stream.on_data(move |_, _| _ = &a);
            stream.on_drain(move |_| _ = &b);
            stream.on_error(move |_, _| drop(c));
            stream.on_close(move |_, _| drop(d));
            listener.on_connection(move |_, _| _ = &e);
            if destroys {
                stream.destroy();
                listener.close();
            }
        };
        event_loop.block_on(main).unwrap();
        if runs_on {
            event_loop.run(|| ()).unwrap();
        } else {
            drop(event_loop);
        }
        assert_eq!(Rc::strong_count(&captured), 1);
    }
}

/// Gives each kind of I/O callback a value whose destructor does all this again.
#[cfg(unix)]
fn capture_in_handles(alive: &'static Cell<i32>, depth: u32) {
    let value = || {
        alive.update(|alive| alive + 1);
        on_drop(move || {
            alive.update(|alive| alive - 1);
            if depth > 0 {
                capture_in_handles(alive, depth - 1);
            }
        })
    };
    let [a, b, c, d, e, f, g, h, i, j, k] = [(); 11].map(|()| value());
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.on_message(move |socket, _| (&a, socket.close()).1);
    socket.send_to(b"x", socket.local_addr().unwrap()).on_done(|_| drop(b));
    let (stream, peer) = UnixStream::pair().unwrap();
    stream.on_data(move |stream, _| (&c, stream.destroy()).1);
    peer.send(b"x").unwrap();
    Watch::writable(std::io::pipe().unwrap().1).unwrap().on_ready(move |watch, _| (&d, watch.close()).1);
    let (port, other) = worker::channel::<(), ()>();
    port.on_message(move |port, ()| (&e, port.close()).1);
    port.on_close(|| drop(f));
    other.post(()).unwrap();
    let signals = signal::listen([Signal::Urg]).unwrap();
    signals.on_signal(move |_, _| _ = &g);
    set_immediate(move || signals.close());
    Command::new("true").spawn().unwrap().closed().on_done(|_| drop(h));
    let worker = Worker::<()>::spawn(drop);
    worker.on_error(|_| drop(i));
    worker.on_exit(|_| drop(j));
    fs::File::from(fs::blocking::File::open("Cargo.toml").unwrap()).read_next(1).on_done(|_| drop(k));
}

#[apply(unix_only)]
#[because = "it uses Unix sockets and descriptors"]
#[apply(real_backends)]
fn destructors_in_any_io_callback_may_open_and_close_handles(rig: &Rig) {
    for ends_early in [false, true] {
        let alive = shared(0);
        rig.run(|| {
            capture_in_handles(alive, 1);
            if ends_early {
                stop();
            }
        });
        assert_eq!(alive.get(), 0);
    }
}
