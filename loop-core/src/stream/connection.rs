//! The life of a stream, from its socket to its close callback.

use super::reading::Reading;
use super::writing::Writing;
use crate::diagnostics::{HolderKind, Site};
use crate::error::{closed, duplicate, loop_is_gone};
use crate::queues::callback::{Callback, Hook, Sited};
use crate::resource::{Handle, Registration, Resource};
use crate::run::state::Core;
use crate::scheduler::{Control, Direction, Event, IoId};
use crate::task::Waiters;
use crate::time::{Action, Timer};
use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

/// How long a stream that was ended and dropped waits for the peer to end too.
const LINGER_LIMIT: Duration = Duration::from_secs(30);

/// A counted handle to a stream of any kind.
pub(super) type Stream = Handle<Connection>;

pub(super) type DataFn = dyn FnMut(&Stream, &[u8]);
pub(super) type EventFn = dyn FnMut(&Stream);

/// Which ways a new stream goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sides {
    Both,
    Read,
    /// Only while someone waits for data, because the input is shared with other processes.
    ReadOnDemand,
    Write,
}

pub(super) struct Connection {
    pub(super) registration: Registration,
    pub(super) reading: RefCell<Reading>,
    pub(super) writing: RefCell<Writing>,
    pub(super) on_data: Hook<DataFn>,
    /// These two are made on first use, to keep an idle connection small.
    hooks: OnceCell<Box<Hooks>>,
    waiters: OnceCell<Box<[Waiters; 2]>>,
}

/// The callbacks other than the data's, and what they are told.
#[derive(Default)]
pub(super) struct Hooks {
    pub(super) on_end: Hook<EventFn>,
    pub(super) on_drain: Hook<EventFn>,
    pub(super) on_finish: Hook<EventFn>,
    pub(super) on_error: Hook<EventFn>,
    pub(super) on_close: Hook<EventFn>,
    linger_limit: Cell<Option<Timer>>,
    /// For the loop's own use. It follows `on_close`.
    after_close: Cell<Option<Callback>>,
    failure: OnceCell<io::Error>,
    close_was_reported: Cell<bool>,
}

/// Picks one of the [`Hooks`].
pub(super) type Which = fn(&Hooks) -> &Hook<EventFn>;

impl Connection {
    pub(super) fn is_open(&self) -> bool {
        self.registration.is_open()
    }

    /// The error that closed the stream, if one did.
    pub(super) fn failure(&self) -> io::Result<()> {
        self.hooks.get().and_then(|hooks| hooks.failure.get()).map_or(Ok(()), |error| Err(duplicate(error)))
    }

    /// The error for using the stream once it is closed.
    pub(super) fn closed_error(&self) -> io::Error {
        self.failure().err().unwrap_or_else(|| closed("stream"))
    }

    fn hooks(&self) -> &Hooks {
        self.hooks.get_or_init(Box::default)
    }

    pub(super) fn hook(&self, which: Which) -> Option<&Hook<EventFn>> {
        self.hooks.get().map(|hooks| which(hooks))
    }

    pub(super) fn has_hook(&self, which: Which) -> bool {
        self.hook(which).is_some_and(Hook::is_set)
    }

    /// Callbacks may hold handles to their own stream, and this is what breaks such a cycle.
    fn drop_callbacks(&self) {
        let Hooks { on_end, on_drain, on_finish, on_error, on_close, linger_limit, after_close, .. } = self.hooks();
        self.hooks().close_was_reported.set(true);
        self.on_data.clear();
        drop(after_close.take());
        linger_limit.take().into_iter().for_each(Timer::clear);
        [on_end, on_drain, on_finish, on_error, on_close].into_iter().for_each(Hook::clear);
    }

    pub(super) fn wait<T>(&self, direction: Direction, cx: &Context<'_>) -> Poll<T> {
        self.waiters.get_or_init(Box::default)[direction as usize].wait(cx)
    }

    pub(super) fn wake(&self, direction: Direction) {
        self.waiters.get().into_iter().for_each(|waiters| waiters[direction as usize].wake_all());
    }

    fn wake_all(&self) {
        self.wake(Direction::Read);
        self.wake(Direction::Write);
    }
}

impl Stream {
    /// Takes over a descriptor, and starts to receive.
    pub(super) fn open(core: &Core, io: IoId, site: Site, sides: Sides) -> Self {
        let stream = Self::register(core, io, site, |registration| Connection {
            registration,
            reading: Reading::new(sides).into(),
            writing: Writing::new(sides).into(),
            on_data: Hook::default(),
            hooks: OnceCell::new(),
            waiters: OnceCell::new(),
        });
        stream.advance_reading(core);
        stream
    }

    pub(super) fn set_hook(&self, which: Which, callback: Box<Sited<EventFn>>) {
        if !self.hooks().close_was_reported.get() {
            which(self.hooks()).set(callback);
        }
    }

    /// A close callback that comes too late is still called, in the next close phase.
    pub(super) fn set_close_hook(&self, callback: Box<Sited<EventFn>>) {
        let Some(core) = self.registration.owner.get() else { return };
        if self.hooks().close_was_reported.replace(false) {
            self.queue_close_report(&core);
        }
        self.set_hook(|hooks| &hooks.on_close, callback);
    }

    pub(super) fn after_close(&self, callback: Callback) {
        self.hooks().after_close.set(Some(callback));
    }

    /// Calls the hook for an event that happens only once. Returns whether there was one.
    pub(super) fn emit_once(&self, core: &Core, which: Which) -> bool {
        let Some(mut callback) = self.hook(which).and_then(Hook::take) else { return false };
        callback.call(core, |f| f(self));
        true
    }

    /// Closes the stream because of `error`, and returns a copy for the caller who ran into it.
    pub(super) fn fail(&self, core: &Core, error: io::Error) -> io::Error {
        if self.is_open() && self.hooks().failure.set(error).is_ok() {
            self.in_tick(core, |stream, core| _ = stream.emit_once(core, |hooks| &hooks.on_error));
            self.close(core);
        }
        self.closed_error()
    }

    pub(super) fn close(&self, core: &Core) {
        if !self.is_open() {
            return;
        }
        self.stop_receiving(core);
        self.stop_sending(core);
        self.registration.close(core);
        self.queue_close_report(core);
        self.wake_all();
    }

    pub(super) fn close_if_both_sides_ended(&self, core: &Core) {
        if self.reading.borrow().end_was_reported() && self.writing.borrow().is_finished() {
            self.close(core);
        }
    }

    /// Discards input until the peer ends too. Input that meets a closed socket resets the connection, and with it
    /// whatever the kernel has not delivered yet.
    fn linger(&self, core: &Core) {
        self.set_data_callback(Sited::new(|_: &Self, _: &[u8]| ()));
        self.set_paused(false);
        let stream = self.clone();
        let give_up = Action::once(move || stream.registration.core().into_iter().for_each(|core| stream.close(&core)));
        let limit = core.set_timer(LINGER_LIMIT, self.registration.site, give_up);
        limit.set_ref(false);
        self.hooks().linger_limit.set(Some(limit));
    }

    fn queue_close_report(&self, core: &Core) {
        let closing = Closing(self.clone());
        core.closed.push(Core::callback_with(self.registration.site, move |core| {
            let stream = closing.0.clone();
            let on_close = stream.hook(|hooks| &hooks.on_close).and_then(Hook::take);
            let after_close = stream.hooks.get().and_then(|hooks| hooks.after_close.take());
            drop(closing);
            if let Some(mut on_close) = on_close {
                on_close.call(core, |f| f(&stream));
            }
            after_close.into_iter().for_each(|callback| callback.run(core));
        }));
    }
}

/// Drops a closed stream's callbacks, whether the close phase comes or the loop is dropped first.
struct Closing(Stream);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.drop_callbacks();
    }
}

impl Resource for Connection {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    fn describe(&self) -> (HolderKind, String) {
        let name = match [Control::LocalAddress, Control::PeerAddress].map(|which| self.registration.address(which)) {
            [Some(local), Some(peer)] if local != peer => format!("a connection from {local} to {peer}"),
            _ => "a stream".into(),
        };
        let unsent = self.writing.borrow().unsent();
        (HolderKind::Socket, if unsent > 0 { format!("{name}, with {unsent} bytes unsent") } else { name })
    }

    fn on_event(self: Rc<Self>, core: &Core, event: Event) {
        Stream::new(self).on_receive(core, event);
    }

    /// With data still to send, this comes again when that has gone.
    fn on_release(self: Rc<Self>, core: &Core) {
        if self.reading.borrow().has_data_callback() || self.writing.borrow().has_unsent_data() {
            return;
        }
        let stream = Stream::new(self);
        let must_linger = stream.writing.borrow().was_shut_down() && !stream.reading.borrow().peer_has_ended();
        if must_linger { stream.linger(core) } else { stream.close(core) }
    }

    fn abandon(&self) {
        self.registration.abandon();
        _ = self.hooks().failure.set(loop_is_gone());
        drop(self.writing.take());
        self.drop_callbacks();
        self.wake_all();
    }
}
