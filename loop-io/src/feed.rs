//! A handle that yields one item after another, to a callback or to tasks: connections, datagrams, signals or readiness.

use crate::handle::{Counted, Handle, Registration};
use crate::intake::{ITEM, Intake};
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Core, Handler, Hook, Local, Place, Resource, Visit};
use phaseloop_core::time::Timer;
use phaseloop_scheduler::{IoId, Left, Readiness, Site};
use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

/// A feed fails for want of descriptors or memory, so trying again at once would spin.
const REST_AFTER_ERROR: Duration = Duration::from_millis(100);

/// What is particular to one kind of feed.
pub(crate) trait FeedKind: Sized + 'static {
    type Item;

    /// For error messages.
    const NAME: &'static str;
    /// Whether it holds the loop even while no one takes its items.
    const ALWAYS_HOLDS: bool = false;
    /// Whether its callback is the user's, so that a drain follows.
    const CALLS_USER: bool = true;

    /// Takes one item from the backend.
    fn take(&self, core: &Core, io: IoId) -> io::Result<Self::Item>;

    fn has_items_when(&self, news: Readiness) -> bool {
        news.readable
    }

    fn must_rest_after(_: &io::Error) -> bool {
        true
    }

    /// The rest of a visit, after the items.
    fn send_queued(_: &Handle<Feed<Self>>, _: &Core) -> Visit {
        Visit::Over
    }

    /// Whether it has output that holds the loop.
    fn is_sending(&self) -> bool {
        false
    }

    fn note_room(&self) {}

    /// The feed has been closed.
    fn stop(_: &Handle<Feed<Self>>, _: &Core) {}

    /// The loop is being dropped.
    fn abandon(&self) {}
}

type ItemFn<K> = dyn FnMut(&Handle<Feed<K>>, io::Result<<K as FeedKind>::Item>);

pub(crate) struct Feed<K: FeedKind> {
    pub(crate) registration: Registration,
    pub(crate) kind: K,
    intake: Intake,
    on_item: Hook<ItemFn<K>>,
    rest: Cell<Option<Timer>>,
}

impl<K: FeedKind> Handle<Feed<K>> {
    pub(crate) fn open_feed(core: &Core, io: IoId, site: Site, items_per_turn: u32, kind: K) -> Self {
        let (intake, on_item, rest) = (Intake::new(items_per_turn), Hook::default(), Cell::new(None));
        let feed = Self::register(core, io, site, |registration| Feed { registration, kind, intake, on_item, rest });
        feed.update_hold(core);
        feed
    }

    pub(crate) fn set_item_callback(&self, callback: Box<Handler<ItemFn<K>>>) {
        if self.registration.is_open() {
            self.on_item.set(callback);
            self.change(&self.intake.has_callback, true);
        }
    }

    pub(crate) fn pause_items(&self, is_paused: bool) {
        self.change(&self.intake.is_paused, is_paused);
    }

    pub(crate) fn set_feed_ref(&self, referenced: bool) {
        self.change(&self.intake.is_unreferenced, !referenced);
    }

    pub(crate) fn has_feed_ref(&self) -> bool {
        self.registration.is_open() && !self.intake.is_unreferenced.get()
    }

    fn change(&self, flag: &Cell<bool>, value: bool) {
        flag.set(value);
        if let Some(core) = self.registration.core() {
            self.update_hold(&core);
            self.intake.resume(&core, self.registration.io);
        }
    }

    /// Fails once the feed is closed.
    fn poll_item(&self, place: &mut Place, cx: &Context<'_>) -> Poll<io::Result<K::Item>> {
        let core = self.registration.core().ok_or_else(|| self.registration.not_open(K::NAME))?;
        let polled =
            core.budgeted(cx, || match (!self.intake.has_callback.get()).then(|| self.take(&core)).flatten() {
                Some(item) => Poll::Ready(item),
                None => self.intake.waiters.wait(place, cx),
            });
        if polled.is_ready() {
            self.intake.waiters.leave(place);
        }
        self.update_hold(&core);
        polled
    }

    fn can_take(&self, core: &Core) -> bool {
        !self.intake.is_paused.get() && self.rest.get().is_none() && self.intake.can_take(core, self.registration.io)
    }

    fn take(&self, core: &Core) -> Option<io::Result<K::Item>> {
        let io = Some(self.registration.io).filter(|_| self.can_take(core))?;
        let item = self.intake.take(core, io, ITEM, || Ok((self.kind.take(core, io)?, Left::MaybeMore)))?;
        if item.as_ref().is_err_and(K::must_rest_after) {
            let feed = self.uncounted();
            let timer = core.after(REST_AFTER_ERROR, self.registration.site, move |core| {
                feed.rest.set(None);
                feed.intake.resume(core, io);
            });
            timer.set_ref(false);
            self.rest.set(Some(timer));
        }
        Some(item)
    }

    /// One task is woken at a time, and the next only if an item may be left. So a thousand can wait at no cost.
    fn deliver(&self, core: &Core) -> Visit {
        if !self.intake.has_callback.get() {
            let has_woken = !self.intake.waiters.is_empty() && self.can_take(core) && self.intake.waiters.wake_one();
            return if has_woken { Visit::Delivered } else { Visit::Over };
        }
        while let Some(item) = self.take(core) {
            core.call_hook(&self.on_item, |f| f(self, item));
            if !self.registration.is_open() {
                self.on_item.clear();
            }
            if K::CALLS_USER {
                return Visit::Delivered;
            }
        }
        Visit::Over
    }

    pub(crate) fn close_feed(&self) {
        let Some(core) = self.registration.core() else { return };
        self.rest.take().into_iter().for_each(Timer::clear);
        K::stop(self, &core);
        self.registration.close(&core);
        self.intake.waiters.wake_all();
        self.on_item.clear();
    }
}

impl<K: FeedKind> Feed<K> {
    pub(crate) fn update_hold(&self, core: &Core) {
        let Intake { has_callback, waiters, is_paused, is_unreferenced, .. } = &self.intake;
        let is_wanted = K::ALWAYS_HOLDS || (!is_paused.get() && (has_callback.get() || !waiters.is_empty()));
        self.registration.hold_loop(core, (is_wanted && !is_unreferenced.get()) || self.kind.is_sending());
    }
}

impl<K: FeedKind> Resource for Feed<K> {
    fn visit(self: Rc<Self>, core: &Core, news: Readiness) -> Visit {
        self.intake.note(self.kind.has_items_when(news));
        if news.writable {
            self.kind.note_room();
        }
        let feed = Handle::new(self);
        if feed.deliver(core) == Visit::Delivered {
            return Visit::Delivered;
        }
        let visit = K::send_queued(&feed, core);
        feed.update_hold(core);
        visit
    }

    fn describe(&self) -> (HolderKind, String) {
        let address = self.registration.local_addr().map(|address| format!(" on {address}"));
        (HolderKind::Socket, format!("a {}{}", K::NAME, address.unwrap_or_default()))
    }

    fn abandon(&self) {
        self.registration.abandon();
        self.kind.abandon();
        self.intake.waiters.wake_all();
        self.on_item.clear();
    }
}

impl<K: FeedKind> Counted for Feed<K> {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn on_release(self: Rc<Self>, _: &Core) {
        if !self.intake.has_callback.get() && !self.kind.is_sending() {
            Handle::new(self).close_feed();
        }
    }
}

/// A handle as users hold it, with its place among the tasks that wait. Dropping it gives that up.
pub(crate) struct Taker<K: FeedKind> {
    pub(crate) feed: Handle<Feed<K>>,
    place: Place,
}

impl<K: FeedKind> Taker<K> {
    pub(crate) fn of(feed: &Handle<Feed<K>>) -> Local<Self> {
        Local::new(feed.registration.owner, Self { feed: feed.clone(), place: Place::default() })
    }

    /// Waits for an item, in a place of its own.
    pub(crate) async fn next(this: &Local<Self>) -> io::Result<K::Item> {
        let mut taker = this.clone();
        poll_fn(|cx| taker.poll(cx)).await
    }

    fn poll(&mut self, cx: &Context<'_>) -> Poll<io::Result<K::Item>> {
        self.feed.poll_item(&mut self.place, cx)
    }

    /// Ends once the feed is closed.
    pub(crate) fn poll_next(&mut self, cx: &Context<'_>) -> Poll<Option<io::Result<K::Item>>> {
        if self.feed.registration.is_open() { self.poll(cx).map(Some) } else { Poll::Ready(None) }
    }
}

impl<K: FeedKind> Clone for Taker<K> {
    fn clone(&self) -> Self {
        Self { feed: self.feed.clone(), place: Place::default() }
    }
}

impl<K: FeedKind> Drop for Taker<K> {
    fn drop(&mut self) {
        if self.place.is_used() {
            self.feed.intake.waiters.leave(&mut self.place);
            if let Some(core) = self.feed.registration.core() {
                self.feed.update_hold(&core);
            }
        }
    }
}
