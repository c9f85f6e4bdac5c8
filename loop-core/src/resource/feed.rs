//! A descriptor that yields one item after another, to a callback or to tasks: connections, datagrams or readiness.

use crate::diagnostics::{HolderKind, Site, Subject};
use crate::queues::callback::{Hook, Sited};
use crate::request::operations::Recipient;
use crate::resource::{Handle, Registration, Resource};
use crate::run::config::Config;
use crate::run::lifecycle::KeepAlive;
use crate::run::state::Core;
use crate::scheduler::{Control, Event, IoId, Op, OpId, Reply};
use crate::task::{Waiters, budgeted};
use crate::time::{Action, Timer};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

/// A feed fails for want of descriptors or memory, so trying again at once would spin.
const REST_AFTER_ERROR: Duration = Duration::from_millis(100);

/// What is particular to one kind of feed.
pub(crate) trait Source: Sized + 'static {
    /// For error messages.
    const NAME: &'static str;
    /// Whether it holds the loop even while no one takes its items.
    const ALWAYS_HOLDS: bool = false;

    fn op(&self, io: IoId, config: &Config) -> Op;

    /// How many items to fetch that no one has asked for. Beyond that they wait with the kernel, which can push back.
    fn read_ahead(config: &Config) -> u32;

    fn must_rest_after(_: &io::Error) -> bool {
        true
    }

    /// Prepares an item for a stay in the backlog.
    fn store(item: Reply, _: &Core) -> Reply {
        item
    }

    /// The feed has been closed.
    fn stop(_: &Handle<Feed<Self>>, _: &Core) {}

    /// The loop is being dropped.
    fn abandon(&self) {}
}

type ItemFn<S> = dyn FnMut(&Handle<Feed<S>>, io::Result<Reply>);

pub(crate) struct Feed<S: Source> {
    pub(crate) registration: Registration,
    pub(crate) source: S,
    state: RefCell<State>,
    on_item: Hook<ItemFn<S>>,
    waiters: Waiters,
}

#[derive(Default)]
struct State {
    /// Fetched, and not yet taken.
    backlog: VecDeque<io::Result<Reply>>,
    op: Option<OpId>,
    rest: Option<Timer>,
    hold: Option<KeepAlive>,
    is_unreferenced: bool,
    is_awaited: bool,
    is_cancelling: bool,
    is_paused: bool,
    has_callback: bool,
}

impl State {
    fn is_flowing(&self) -> bool {
        self.has_callback && !self.is_paused
    }
}

impl<S: Source> Handle<Feed<S>> {
    pub(crate) fn open_feed(core: &Core, io: IoId, site: Site, source: S) -> Self {
        let (state, on_item, waiters) = Default::default();
        let feed =
            Self::register(core, io, site, |registration| Feed { registration, source, state, on_item, waiters });
        feed.advance(core);
        feed
    }

    pub(crate) fn set_item_callback(&self, callback: Box<Sited<ItemFn<S>>>) {
        if self.registration.is_open() {
            self.on_item.set(callback);
            self.change(|state| state.has_callback = true);
        }
    }

    pub(crate) fn pause_items(&self, is_paused: bool) {
        self.change(|state| state.is_paused = is_paused);
    }

    pub(crate) fn set_feed_ref(&self, referenced: bool) {
        self.change(|state| state.is_unreferenced = !referenced);
    }

    pub(crate) fn has_feed_ref(&self) -> bool {
        self.registration.is_open() && !self.state.borrow().is_unreferenced
    }

    /// Fails once the feed is closed.
    pub(crate) fn poll_item(&self, cx: &mut Context<'_>) -> Poll<io::Result<Reply>> {
        budgeted(cx, |cx| {
            let core = self.registration.core().ok_or_else(|| self.registration.not_open(S::NAME))?;
            let next = self.state.borrow_mut().backlog.pop_front();
            self.state.borrow_mut().is_awaited = next.is_none() || S::read_ahead(&core.config) > 0;
            self.advance(&core);
            next.map_or_else(|| self.waiters.wait(cx), Poll::Ready)
        })
    }

    /// Those who still wait come back.
    #[cfg(unix)]
    pub(crate) fn forget_waiters(&self) {
        self.change(|state| state.is_awaited = false);
        self.waiters.wake_all();
    }

    /// Ends once the feed is closed.
    pub(crate) fn poll_next_item(&self, cx: &mut Context<'_>) -> Poll<Option<io::Result<Reply>>> {
        if self.registration.is_open() { self.poll_item(cx).map(Some) } else { Poll::Ready(None) }
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        let Some(core) = self.registration.core() else { return };
        let mut state = self.state.borrow_mut();
        change(&mut state);
        if state.is_flowing() {
            state.backlog.iter().for_each(|_| self.in_tick(&core, Self::report_next));
        }
        drop(state);
        self.advance(&core);
    }

    /// Follows any change of state: fetches while items are wanted, and holds the loop meanwhile.
    fn advance(&self, core: &Core) {
        if !self.registration.is_open() {
            return;
        }
        let state = &mut *self.state.borrow_mut();
        let is_wanted = !state.is_paused && (state.has_callback || state.is_awaited);
        let is_full = state.backlog.len() >= S::read_ahead(&core.config).max(1) as usize
            || matches!(state.backlog.back(), Some(Err(_)));
        match (state.op, is_wanted && !is_full) {
            (None, true) if state.rest.is_none() => {
                let op = self.source.op(self.registration.io, &core.config);
                let op = core.submit(self.registration.site, op, Recipient::Resource(self.uncounted()));
                core.set_op_ref(op, false);
                state.op = Some(op);
            }
            (Some(op), false) if !state.is_cancelling => {
                state.is_cancelling = true;
                core.scheduler().cancel(op);
            }
            _ => {}
        }
        let holds_loop = !state.is_unreferenced && (S::ALWAYS_HOLDS || (is_wanted && !is_full));
        let hold = || KeepAlive::new(core, Subject::Io(self.registration.io), self.registration.site, None);
        state.hold = holds_loop.then(|| state.hold.take().unwrap_or_else(hold));
    }

    fn on_fetched(&self, core: &Core, event: Event) {
        if event.is_last {
            let state = &mut *self.state.borrow_mut();
            (state.op, state.is_cancelling) = (None, false);
        }
        match &event.result {
            _ if !self.registration.is_open() => return discard(core, event.result),
            Ok(Reply::Cancelled) => return self.advance(core),
            Err(error) if S::must_rest_after(error) => self.rest(core),
            _ => {}
        }
        let mut state = self.state.borrow_mut();
        let is_taken_now = state.is_flowing() && state.backlog.is_empty();
        state.backlog.push_back(event.result.map(|item| if is_taken_now { item } else { S::store(item, core) }));
        drop(state);
        self.waiters.wake_all();
        self.report_next(core);
    }

    fn rest(&self, core: &Core) {
        let feed = self.uncounted();
        let carry_on = Action::once(move || Self::new(feed).change(|state| state.rest = None));
        let timer = core.set_timer(REST_AFTER_ERROR, self.registration.site, carry_on);
        timer.set_ref(false);
        self.state.borrow_mut().rest = Some(timer);
    }

    fn report_next(&self, core: &Core) {
        let mut state = self.state.borrow_mut();
        let next = if state.is_flowing() { state.backlog.pop_front() } else { None };
        drop(state);
        if let Some(next) = next {
            self.on_item.call(core, |f| f(self, next));
        }
        if !self.registration.is_open() {
            self.on_item.clear();
        }
        self.advance(core);
    }

    pub(crate) fn close_feed(&self) {
        let Some(core) = self.registration.core() else { return };
        let state = self.state.take();
        state.op.into_iter().for_each(|op| core.discard_op(op));
        state.rest.into_iter().for_each(Timer::clear);
        state.backlog.into_iter().for_each(|item| discard(&core, item));
        S::stop(self, &core);
        self.registration.close(&core);
        self.waiters.wake_all();
        self.on_item.clear();
    }
}

fn discard(core: &Core, item: io::Result<Reply>) {
    if let Ok(Reply::Io(connection)) = item {
        core.scheduler().close(connection);
    }
}

impl<S: Source> Resource for Feed<S> {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn describe(&self) -> (HolderKind, String) {
        let address = self.registration.address(Control::LocalAddress).map(|address| format!(" on {address}"));
        (HolderKind::Socket, format!("a {}{}", S::NAME, address.unwrap_or_default()))
    }

    fn on_event(self: Rc<Self>, core: &Core, event: Event) {
        Handle::new(self).on_fetched(core, event);
    }

    fn on_release(self: Rc<Self>, _: &Core) {
        if !self.state.borrow().has_callback {
            Handle::new(self).close_feed();
        }
    }

    fn abandon(&self) {
        self.registration.abandon();
        drop(self.state.take());
        self.source.abandon();
        self.waiters.wake_all();
        self.on_item.clear();
    }
}
