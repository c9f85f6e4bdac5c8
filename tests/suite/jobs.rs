//! The pool.

use futures::future::join_all;
use phaseloop::{Panic, current_turn, fs, next_tick, set_immediate, spawn_blocking};
use phaseloop_tests::{Rig, Variant, apply, every_backend, ms, real_backends, shared};
use std::collections::HashSet;
use std::io::ErrorKind;
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Instant;

/// A loop with one job thread. The tiny rings come with a pool of their own, so they get the usual ones here.
fn one_thread(rig: &Rig) -> phaseloop::Loop {
    rig.builder().backend(rig.backend()).job_threads(1).build().unwrap()
}

#[apply(every_backend)]
fn a_result_comes_from_poll_on_either_face(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        spawn_blocking(|| "callback").on_done(move |result| {
            log.say_phase(result.unwrap());
            let turn = current_turn();
            phaseloop::spawn(async move {
                log.say_phase(spawn_blocking(|| "task").await.unwrap());
                assert!(current_turn() > turn);
            });
        });
    });
    log.expect(&["callback in poll", "task in poll"]);
}

#[apply(real_backends)]
fn jobs_progress_while_the_script_blocks_and_are_reported_together(rig: &Rig) {
    let (log, (release, gate)) = (rig.log, mpsc::channel::<()>());
    let main = || {
        for i in 0..3 {
            spawn_blocking(move || i).on_done(move |i| {
                log.say(i.unwrap());
                next_tick(log.says("tick"));
            });
        }
        let (started, has_started) = mpsc::channel();
        drop(spawn_blocking(move || {
            _ = started.send(());
            _ = gate.recv();
        }));
        has_started.recv().unwrap();
        set_immediate(move || {
            log.say("immediate");
            drop(release);
        });
    };
    one_thread(rig).run(main).unwrap();
    log.expect(&["0", "tick", "1", "tick", "2", "tick", "immediate"]);
}

#[apply(every_backend)]
fn a_callback_for_a_finished_request_is_a_tick(rig: &Rig) {
    let log = rig.log;
    let main = async {
        let first = spawn_blocking(|| "result");
        spawn_blocking(|| ()).await.unwrap();
        first.on_done(move |result| log.say(result.unwrap()));
        log.say("after the call");
    };
    one_thread(rig).block_on(main).unwrap();
    log.expect(&["after the call", "result"]);
}

#[apply(real_backends)]
fn a_queued_job_can_be_cancelled_but_not_a_running_one(rig: &Rig) {
    let ((release, gate), (started, has_started)) = (mpsc::channel::<()>(), mpsc::channel());
    let (log, captured) = (rig.log, Arc::new(()));
    let main = async {
        let running = spawn_blocking(move || {
            _ = started.send(());
            _ = gate.recv();
        });
        let in_job = captured.clone();
        let (queued, with_callback) = (spawn_blocking(move || drop(in_job)), spawn_blocking(|| unreachable!()));
        let canceller = with_callback.canceller();
        with_callback.on_done(move |result: std::io::Result<()>| log.say_phase(result.unwrap_err()));
        has_started.recv().unwrap();
        running.cancel();
        canceller.cancel();
        queued.cancel();
        queued.cancel();
        assert_eq!(queued.await.unwrap_err().kind(), ErrorKind::Interrupted);
        assert_eq!(Arc::strong_count(&captured), 1);
        let successor = spawn_blocking(|| 7);
        canceller.cancel();
        drop(release);
        running.await.unwrap();
        assert_eq!(successor.await.unwrap(), 7);
    };
    one_thread(rig).block_on(main).unwrap();
    log.expect(&["the job was cancelled in poll"]);
}

#[apply(real_backends)]
fn threads_start_on_demand_up_to_the_limit(rig: &Rig) {
    let main = async {
        let mut one_at_a_time = HashSet::new();
        for _ in 0..20 {
            one_at_a_time.insert(spawn_blocking(|| thread::current().id()).await.unwrap());
        }
        assert_eq!(one_at_a_time.len(), 1);
        let barrier = Arc::new(Barrier::new(3));
        let meet = |barrier: Arc<Barrier>| spawn_blocking(move || (barrier.wait(), thread::current().id()).1);
        let together = join_all(std::iter::repeat_n(barrier, 12).map(meet)).await;
        assert_eq!(together.into_iter().map(Result::unwrap).collect::<HashSet<_>>().len(), 3);
    };
    rig.builder().backend(rig.backend()).job_threads(3).build().unwrap().block_on(main).unwrap();
}

#[apply(real_backends)]
fn panicking_jobs_reach_their_callers_and_leave_the_pool_whole(rig: &Rig) {
    rig.block_on(async {
        let panics = join_all((0..10).map(|i| spawn_blocking(move || panic!("{i}")))).await;
        for (i, result) in panics.into_iter().enumerate() {
            let result: std::io::Result<()> = result;
            assert_eq!(result.unwrap_err().downcast::<Panic>().unwrap().message(), Some(&*i.to_string()));
        }
        let meet = |barrier: Arc<Barrier>| spawn_blocking(move || barrier.wait().is_leader());
        let leaders = join_all(std::iter::repeat_n(Arc::new(Barrier::new(4)), 4).map(meet)).await;
        assert_eq!(leaders.into_iter().flatten().filter(|&is_leader| is_leader).count(), 1);
    });
}

#[apply(real_backends)]
fn jobs_cannot_starve_files(rig: &Rig) {
    rig.block_on(async {
        let block = |_| {
            let (release, gate) = mpsc::channel::<()>();
            (release, spawn_blocking(move || gate.recv()))
        };
        let _blocked: Vec<_> = (0..8).map(block).collect();
        assert!(fs::metadata("Cargo.toml").await.unwrap().is_file());
    });
}

#[apply(real_backends)]
fn dropping_the_loop_withdraws_queued_jobs_and_waits_for_none(rig: &Rig) {
    let ((release, gate), (ran, has_run)) = (mpsc::channel::<()>(), mpsc::channel());
    let main = async { (spawn_blocking(move || gate.recv()), spawn_blocking(move || ran.send(()))) };
    let (_running, orphan) = one_thread(rig).block_on(main).unwrap();
    drop(release);
    assert_eq!(has_run.recv_timeout(ms(60_000)), Err(mpsc::RecvTimeoutError::Disconnected));
    assert_eq!(rig.block_on(orphan).unwrap_err().kind(), ErrorKind::NotConnected);
}

#[apply(every_backend)]
fn ten_thousand_requests_from_one_callback_each_end_once(rig: &Rig) {
    let ended = shared(0u64);
    rig.run(|| {
        for i in 0..10_000 {
            if i % 2 == 0 || rig.variant == Variant::Sim {
                spawn_blocking(move || i).on_done(move |i| ended.set(ended.get() + i.unwrap()));
            } else {
                fs::metadata(".").on_done(move |found| ended.set(ended.get() + found.map(|_| i).unwrap()));
            }
        }
    });
    assert_eq!(ended.get(), 9_999 * 10_000 / 2);
}

/// The pauses catch the threads spinning, falling asleep and asleep.
#[apply(real_backends)]
fn no_job_waits_behind_another_while_a_thread_is_free(rig: &Rig) {
    rig.block_on(async {
        for round in 0..500 {
            let (all_running, began) = (Arc::new(Barrier::new(round % 4 + 1)), Instant::now());
            let meet = |all_running: Arc<Barrier>| spawn_blocking(move || _ = all_running.wait());
            futures::future::try_join_all(std::iter::repeat_n(all_running, round % 4 + 1).map(meet)).await.unwrap();
            while began.elapsed().as_micros() < round as u128 % 150 {}
        }
    });
}

#[apply(real_backends)]
fn a_job_that_is_cancelled_as_it_starts_either_runs_and_says_so_or_does_neither(rig: &Rig) {
    rig.block_on(async {
        for round in 0..2000 {
            let (has_run, ran) = mpsc::channel();
            let (job, began) = (spawn_blocking(move || has_run.send(()).unwrap()), Instant::now());
            while began.elapsed().as_nanos() < round * 5 {}
            job.cancel();
            assert_eq!(job.await.is_ok(), ran.recv().is_ok());
        }
    });
}
