//! How a server tells its tasks to end, and learns that they have.

use crate::JoinHandle;
use futures_util::FutureExt;
use phaseloop_core::embed::with_site;
use phaseloop_core::internal::{Place, Waiters};
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::{Key, Table};
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::task::{Context, Poll};

/// The tasks of one server: one for each connection, and one for each request over HTTP/2.
pub(super) struct Tasks {
    /// The line that has started the server, for reports to name in place of ours.
    site: Site,
    running: RefCell<Table<JoinHandle<()>>>,
    is_draining: Cell<bool>,
    connections: Waiters,
    server: Waiters,
}

impl Tasks {
    pub(super) fn new(site: Site) -> Rc<Self> {
        let (running, is_draining, connections, server) = Default::default();
        Rc::new(Self { site, running, is_draining, connections, server })
    }

    /// A panic ends only this task. The panic hook has reported it by then.
    pub(super) fn spawn(self: &Rc<Self>, work: impl Future + 'static) {
        let member = Member(self.clone(), self.running.borrow().next_key());
        let task = async move {
            let _member = member;
            _ = AssertUnwindSafe(work).catch_unwind().await;
        };
        let task = with_site(self.site, || crate::spawn(task));
        self.running.borrow_mut().insert(task);
    }

    /// Asks each connection to end after its current requests, and waits until all have.
    pub(super) async fn drain(&self) {
        self.is_draining.set(true);
        self.connections.wake_all();
        let mut place = Place::default();
        poll_fn(|cx| if self.running.borrow().is_empty() { Poll::Ready(()) } else { self.server.wait(&mut place, cx) })
            .await;
    }

    pub(super) fn abort(&self) {
        let tasks = self.running.borrow_mut().take_all();
        tasks.iter().for_each(JoinHandle::abort);
    }

    pub(super) fn watch(&self) -> DrainWatch<'_> {
        DrainWatch { tasks: self, place: Place::default() }
    }
}

struct Member(Rc<Tasks>, Key);

impl Drop for Member {
    fn drop(&mut self) {
        let task = self.0.running.borrow_mut().remove(self.1);
        drop(task);
        self.0.server.wake_all();
    }
}

/// One connection's wait for the server to drain.
pub(super) struct DrainWatch<'a> {
    tasks: &'a Tasks,
    place: Place,
}

impl DrainWatch<'_> {
    /// A task keeps its waker, so only the first call has to store it.
    pub(super) fn is_draining(&mut self, cx: &Context<'_>) -> bool {
        if !self.place.is_used() {
            _ = self.tasks.connections.wait::<()>(&mut self.place, cx);
        }
        self.tasks.is_draining.get()
    }
}

impl Drop for DrainWatch<'_> {
    fn drop(&mut self) {
        self.tasks.connections.leave(&mut self.place);
    }
}

/// Runs hyper's tasks as the server's.
#[derive(Clone)]
pub(super) struct Spawner(pub(super) Rc<Tasks>);

impl<F: Future + 'static> hyper::rt::Executor<F> for Spawner {
    fn execute(&self, future: F) {
        self.0.spawn(future);
    }
}
