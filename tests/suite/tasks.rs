//! Futures as microtasks.

use futures::channel::oneshot;
use futures::stream::{FuturesUnordered, StreamExt};
use phaseloop::{
    JoinHandle, immediate, keep_alive, next_tick, queue_microtask, set_immediate, set_timeout, sleep, spawn,
};
use phaseloop_tests::{Rig, apply, every_backend, ms, on_drop, real_backends, shared};
use std::future::{pending, poll_fn};
use std::io::ErrorKind;
use std::task::{Poll, Waker};
use std::thread;

async fn yield_now() {
    let mut has_yielded = false;
    poll_fn(|cx| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

#[apply(every_backend)]
fn tasks_share_the_queue_of_microtasks(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        queue_microtask(log.says("microtask 1"));
        spawn(async move {
            log.say("task");
            next_tick(log.says("tick from task"));
            yield_now().await;
            log.say("task again");
        });
        queue_microtask(log.says("microtask 2"));
        next_tick(log.says("tick"));
    });
    log.expect(&["tick", "microtask 1", "task", "microtask 2", "task again", "tick from task"]);
}

#[apply(every_backend)]
fn a_handle_gives_the_output_before_or_after_the_task_ends(rig: &Rig) {
    rig.block_on(async {
        let (early, late) = (spawn(async { String::from("early") }), spawn(async { sleep(ms(2)).await }));
        assert!(!early.is_finished());
        late.await.unwrap();
        assert!(early.is_finished());
        early.abort();
        assert_eq!(early.await.unwrap(), "early");
    });
}

#[apply(every_backend)]
fn a_task_that_wakes_itself_gives_way_after_64_times(rig: &Rig) {
    let (log, wakes) = (rig.log, shared(0));
    rig.run(|| {
        spawn(async move {
            while wakes.get() < 200 {
                yield_now().await;
                wakes.update(|wakes| wakes + 1);
            }
        });
        set_immediate(move || {
            log.say(wakes.get());
            set_immediate(move || log.say(wakes.get()));
        });
    });
    log.expect(&["64", "129"]);
    assert_eq!(wakes.get(), 200);
}

#[apply(every_backend)]
fn abort_drops_the_future_whatever_it_is_doing(rig: &Rig) {
    let log = rig.log;
    let task = move |name: &'static str, body: fn() -> futures::future::LocalBoxFuture<'static, ()>| {
        let dropped = on_drop(log.says(name));
        spawn(async move {
            body().await;
            drop(dropped);
        })
    };
    rig.block_on(async {
        let waiting = task("waiting", || Box::pin(async { sleep(ms(1_000_000)).await }));
        let yielding = task("yielding", || Box::pin(futures::stream::repeat(()).for_each(|()| yield_now())));
        immediate().await;
        let unstarted = task("unstarted", || unreachable!());
        for handle in [waiting, yielding, unstarted] {
            handle.abort();
            handle.abort();
            assert_eq!(handle.await.unwrap_err().kind(), ErrorKind::Interrupted);
        }
        immediate().await;
    });
    log.expect(&["waiting", "yielding", "unstarted"]);
}

#[apply(every_backend)]
fn a_task_that_aborts_itself_runs_to_its_next_wait(rig: &Rig) {
    let (log, own) = (rig.log, shared(None::<JoinHandle<()>>));
    let exit = rig.run(|| {
        own.set(Some(spawn(async move {
            own.take().unwrap().abort();
            log.say("still running");
            yield_now().await;
            log.say("never");
        })));
    });
    assert!(exit.unfinished_tasks().is_empty());
    log.expect(&["still running"]);
}

#[apply(every_backend)]
fn the_waker_of_a_finished_task_wakes_no_other(rig: &Rig) {
    let (old_waker, polls) = (shared(None::<Waker>), shared(0));
    rig.run(|| {
        spawn(poll_fn(move |cx| Poll::Ready(old_waker.replace(Some(cx.waker().clone())))));
        set_immediate(move || {
            spawn(poll_fn(move |_| {
                polls.update(|polls| polls + 1);
                Poll::<()>::Pending
            }));
            set_immediate(move || old_waker.take().unwrap().wake());
        });
    });
    assert_eq!(polls.get(), 1);
}

#[apply(every_backend)]
fn combinators_with_wakers_of_their_own_work(rig: &Rig) {
    let sum = rig.block_on(async {
        let all: FuturesUnordered<_> = (0..500).map(async |i| (sleep(ms(i % 5)).await, i).1).collect();
        all.fold(0, async |sum, i| sum + i).await
    });
    assert_eq!(sum, 499 * 500 / 2);
}

#[apply(real_backends)]
fn a_wake_from_another_thread_arrives_in_poll(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let ((sender, receiver), hold) = (oneshot::channel(), keep_alive());
        spawn(async move {
            log.say_phase(receiver.await.unwrap());
            drop(hold);
        });
        set_timeout(ms(1), || _ = thread::spawn(|| sender.send("message")));
    });
    log.expect(&["message in poll"]);
}

#[apply(every_backend)]
fn a_wake_between_two_runs_is_not_lost(rig: &Rig) {
    let (log, event_loop, (sender, receiver)) = (rig.log, rig.build(), oneshot::channel());
    let exit = event_loop.run(|| _ = spawn(async move { log.say(receiver.await.unwrap()) })).unwrap();
    assert_eq!(exit.unfinished_tasks().len(), 1);
    sender.send("message").unwrap();
    event_loop.run(|| ()).unwrap();
    log.expect(&["message"]);
}

#[apply(every_backend)]
fn a_handle_that_outlives_its_loop_gives_an_error(rig: &Rig) {
    let mut handle = None;
    rig.run(|| handle = Some(spawn(pending::<()>())));
    assert_eq!(rig.block_on(handle.unwrap()).unwrap_err().kind(), ErrorKind::NotConnected);
}

#[apply(every_backend)]
fn a_task_keeps_its_place_whenever_its_handle_is_dropped(rig: &Rig) {
    let log = rig.log;
    rig.run(|| {
        let dropped_later = spawn(async move { log.say(1) });
        spawn(async move { log.say(2) });
        let large = [3; 100];
        spawn(async move { log.say(large[99]) });
        drop(dropped_later);
        phaseloop::queue_microtask(move || log.say(4));
    });
    log.expect(&["1", "2", "3", "4"]);
}

#[apply(every_backend)]
fn a_task_that_never_got_its_first_poll_is_unfinished(rig: &Rig) {
    let exit = rig.run(|| {
        spawn(async {});
        phaseloop::stop();
    });
    assert_eq!(Vec::from_iter(exit.unfinished_tasks().iter().map(|site| site.line())), [line!() - 3]);
}
