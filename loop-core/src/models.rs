//! A whole loop under loom, woken in each way that another thread can.

use crate::internal::{Config, EventLoop};
use crate::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use crate::worker;
use phaseloop_loom::{Doorbell, model, spawn};
use phaseloop_scheduler::{Event, PhaseScheduler, Wait};
use std::cell::RefCell;
use std::future::poll_fn;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Duration;

/// A backend that can only wait.
struct Sleeper(Arc<Doorbell>);

impl PhaseScheduler for Sleeper {
    fn name(&self) -> &'static str {
        "loom"
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn notifier(&self) -> Waker {
        self.0.clone().into()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        if wait == Wait::Forever {
            self.0.wait()
        } else {
            self.0.clear()
        }
        Ok(())
    }

    fn next_event(&mut self) -> Option<Event> {
        None
    }
}

fn new_loop() -> EventLoop {
    EventLoop::new(Box::new(Sleeper(Arc::default())), Config::default()).unwrap()
}

#[test]
fn what_a_remote_posts_before_it_is_dropped_runs() {
    model(|| {
        let (event_loop, calls) = (new_loop(), Arc::new(AtomicUsize::new(0)));
        let (remote, counted) = (event_loop.remote(), [calls.clone(), calls.clone()]);
        spawn(move || counted.map(|calls| remote.post(move || _ = calls.fetch_add(1, Relaxed)).unwrap()));
        event_loop.run(|| ()).unwrap();
        assert_eq!(calls.load(Relaxed), 2);
    });
}

#[test]
fn a_stop_ends_the_wait() {
    model(|| {
        let event_loop = new_loop();
        let remote = event_loop.remote();
        let stopper = remote.clone();
        assert!(event_loop.run(|| drop(spawn(move || stopper.stop()))).unwrap().was_stopped());
    });
}

#[test]
fn wakes_that_are_folded_into_one_lose_no_write() {
    model(|| {
        let (news, mut has_started) = (Arc::new(AtomicUsize::new(0)), false);
        let main = poll_fn(|cx| {
            if !std::mem::replace(&mut has_started, true) {
                let (news, waker) = (news.clone(), cx.waker().clone());
                spawn(move || [1, 2].map(|count| (news.store(count, Relaxed), waker.wake_by_ref())));
            }
            if news.load(Relaxed) == 2 { Poll::Ready(()) } else { Poll::Pending }
        });
        new_loop().block_on(main, async {}).unwrap();
    });
}

#[test]
fn a_callback_gets_each_message_and_then_the_close() {
    model(|| {
        let ((port, peer), seen) = (worker::channel::<u8, u8>(), Rc::new(RefCell::new(Vec::new())));
        let log = seen.clone();
        spawn(move || [1, 2].map(|message| peer.post(message).unwrap()));
        new_loop().run(|| port.on_message(move |_, message| log.borrow_mut().push(message))).unwrap();
        assert_eq!(*seen.borrow(), [1, 2]);
    });
}

#[test]
fn a_sender_that_waits_for_room_and_a_task_that_waits_for_messages_wake_each_other() {
    model(|| {
        let (port, peer) = worker::bounded::<u8, u8>(1).unwrap();
        peer.post(1).unwrap();
        spawn(move || new_loop().block_on(peer.send(2), async {}).unwrap().unwrap());
        let received =
            new_loop().block_on(async { [port.recv().await, port.recv().await, port.recv().await] }, async {});
        assert_eq!(received.unwrap(), [Some(1), Some(2), None]);
    });
}
