//! A handle whose items the library has worked out, and keeps until a callback or a task takes them: signals, changes to
//! files, or messages. Items that can wait in the kernel are a [feed](crate::feed) instead.

use crate::layer::{Layer, Part};
use phaseloop_core::KeepAlive;
use phaseloop_core::internal::{
    Callback, Core, Handler, Hook, Local, LoopId, Place, Queue, Sort, Waiters, closed, push_pruning,
};
use phaseloop_core::time::Instant;
use phaseloop_scheduler::Site;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll};
use std::{fmt, io};

/// Where the items of a relay come from.
pub(crate) trait Origin: 'static {
    /// The relay has been closed.
    fn stop(&self, core: &Core);

    /// The last item that was waiting has been taken.
    fn want_more(&self) {}
}

/// What is particular to one kind of relay.
pub(crate) struct RelayKind {
    pub(crate) sort: Sort,
    /// Whether it holds the loop at first, for as long as it has a callback or is awaited. Otherwise it does so only
    /// after `set_ref`, and then at all times.
    pub(crate) holds_while_wanted: bool,
}

type ItemFn<T> = dyn FnMut(&Rc<Relay<T>>, T);

/// It closes when it is left with neither a handle nor a callback.
pub(crate) struct Relay<T: 'static> {
    kind: &'static RelayKind,
    owner: LoopId,
    pub(crate) site: Site,
    born: Option<Instant>,
    origin: RefCell<Option<Rc<dyn Origin>>>,
    pub(crate) backlog: Queue<T>,
    on_item: Hook<ItemFn<T>>,
    on_close: Cell<Option<Callback>>,
    waiters: Waiters,
    is_referenced: Cell<bool>,
    hold: Cell<Option<KeepAlive>>,
    /// Itself, from when it has a callback until it or its loop closes.
    kept: RefCell<Option<Rc<Self>>>,
    has_ended: Cell<bool>,
    is_closed: Cell<bool>,
}

impl<T> Relay<T> {
    pub(crate) fn open(core: &Core, kind: &'static RelayKind, site: Site) -> Rc<Self> {
        let (origin, backlog, on_item, on_close, waiters, hold, kept, has_ended, is_closed) = Default::default();
        let (owner, born, is_referenced) = (core.id(), core.birth_time(), kind.holds_while_wanted.into());
        let relay = Rc::new(Self {
            kind,
            owner,
            site,
            born,
            origin,
            backlog,
            on_item,
            on_close,
            waiters,
            is_referenced,
            hold,
            kept,
            has_ended,
            is_closed,
        });
        let weak = Rc::downgrade(&relay);
        push_pruning(&mut Layer::part::<Relays>(core).0.borrow_mut(), weak, |it| it.strong_count() > 0);
        relay
    }

    pub(crate) fn set_origin(&self, origin: Rc<dyn Origin>) {
        self.origin.replace(Some(origin));
    }

    /// The loop, while the relay is open.
    pub(crate) fn core(&self) -> Option<Rc<Core>> {
        self.owner.get().filter(|_| !self.is_closed.get())
    }

    /// Adds an item, which is delivered at the end of a poll phase.
    pub(crate) fn push(self: &Rc<Self>, core: &Core, item: T) {
        if !self.is_closed.get() {
            self.backlog.push(item);
            let this = Rc::downgrade(self);
            core.last_in_poll_phase(Core::callback(self.site, move |core| {
                this.upgrade().into_iter().for_each(|this| this.deliver_next(core));
            }));
        }
    }

    /// Gives the oldest item to the callback, here and now, or wakes the tasks that wait for it.
    pub(crate) fn deliver_next(self: &Rc<Self>, core: &Core) {
        if !self.on_item.is_set() {
            return self.waiters.wake_all();
        }
        if let Some(item) = self.backlog.pop() {
            core.call_hook(&self.on_item, |f| f(self, item));
            self.after_taking();
        }
        if self.is_closed.get() {
            self.on_item.clear();
        }
    }

    fn after_taking(&self) {
        let origin = self.origin.borrow().clone();
        match (self.backlog.is_empty(), origin) {
            (true, _) if self.has_ended.get() => self.close(),
            (true, Some(origin)) => origin.want_more(),
            _ => {}
        }
    }

    /// No more items will come. It closes once the last has been taken.
    pub(crate) fn end(&self) {
        self.has_ended.set(true);
        self.after_taking();
    }

    /// The callback gets the items that wait from ticks.
    pub(crate) fn set_callback(self: &Rc<Self>, callback: Box<Handler<ItemFn<T>>>) {
        let Some(core) = self.core() else { return };
        self.on_item.set(callback);
        self.kept.replace(Some(self.clone()));
        self.update_hold();
        for this in std::iter::repeat_n(self.clone(), self.backlog.len()) {
            core.in_tick(Core::callback(self.site, move |core| this.deliver_next(core)));
        }
    }

    /// A callback that comes too late is still called, in the next close phase.
    pub(crate) fn set_close_callback(&self, callback: Callback) {
        match self.owner.get() {
            Some(core) if self.is_closed.get() => core.in_close_phase(callback),
            Some(_) => self.on_close.set(Some(callback)),
            None => {}
        }
    }

    pub(crate) fn set_ref(&self, referenced: bool) {
        self.is_referenced.set(referenced);
        self.update_hold();
    }

    pub(crate) fn has_ref(&self) -> bool {
        self.is_referenced.get() && !self.is_closed.get()
    }

    fn update_hold(&self) {
        let is_wanted = !self.kind.holds_while_wanted || self.kept.borrow().is_some() || !self.waiters.is_empty();
        let core = self.core().filter(|_| is_wanted && self.is_referenced.get());
        let held = self.hold.take();
        self.hold.set(core.map(|core| held.unwrap_or_else(|| core.hold(&self.kind.sort, self.site, self.born))));
    }

    pub(crate) fn close(&self) {
        self.is_closed.set(true);
        let (origin, on_close) = (self.origin.take(), self.on_close.take());
        if let Some(core) = self.owner.get() {
            origin.into_iter().for_each(|origin| origin.stop(&core));
            on_close.into_iter().for_each(|callback| core.in_close_phase(callback));
        }
        drop((self.backlog.take_all(), self.hold.take(), self.kept.take()));
        self.waiters.wake_all();
        self.on_item.clear();
    }

    pub(crate) fn not_open(&self) -> io::Error {
        closed(self.kind.sort.1.trim_start_matches("a "))
    }
}

impl<T> Drop for Relay<T> {
    fn drop(&mut self) {
        self.close();
    }
}

/// A handle as users hold it, with its place among the tasks that wait. Dropping it gives that up.
pub(crate) struct Receiver<T: 'static> {
    pub(crate) relay: Rc<Relay<T>>,
    place: Place,
}

impl<T> Receiver<T> {
    pub(crate) fn of(relay: &Rc<Relay<T>>) -> Local<Self> {
        Local::new(relay.owner, Self { relay: relay.clone(), place: Place::default() })
    }

    /// Waits for an item, in a place of its own.
    pub(crate) async fn next(this: &Local<Self>) -> Option<T> {
        let mut receiver = this.clone();
        poll_fn(|cx| receiver.poll_next(cx)).await
    }

    /// Ends once the relay is closed.
    pub(crate) fn poll_next(&mut self, cx: &Context<'_>) -> Poll<Option<T>> {
        let Self { relay, place } = self;
        let Some(core) = relay.core() else { return Poll::Ready(None) };
        let polled =
            core.budgeted(cx, || relay.backlog.pop().map_or_else(|| relay.waiters.wait(place, cx), Poll::Ready));
        if polled.is_ready() {
            relay.waiters.leave(place);
            relay.after_taking();
        }
        relay.update_hold();
        polled.map(Some)
    }

    pub(crate) fn describe(this: &Local<Self>, f: &mut fmt::Formatter<'_>, name: &str) -> fmt::Result {
        f.debug_struct(name).field("is_open", &this.get().map(|it| !it.relay.is_closed.get())).finish_non_exhaustive()
    }
}

impl<T> Clone for Receiver<T> {
    fn clone(&self) -> Self {
        Self { relay: self.relay.clone(), place: Place::default() }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        if self.place.is_used() {
            self.relay.waiters.leave(&mut self.place);
            self.relay.update_hold();
        }
    }
}

/// A loop's relays, which close with it.
#[derive(Default)]
struct Relays(RefCell<VecDeque<Weak<dyn Close>>>);

trait Close {
    fn close(&self);
}

impl<T> Close for Relay<T> {
    fn close(&self) {
        Self::close(self);
    }
}

impl Part for Relays {
    fn abandon(&self) -> bool {
        self.0.take().iter().filter_map(Weak::upgrade).map(|relay| relay.close()).count() > 0
    }
}
