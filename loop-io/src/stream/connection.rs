//! The life of a stream, from its socket to its close callback.

use super::reading::Reading;
use super::writing::Writing;
use crate::handle::{Counted, Handle, Registration};
use crate::intake::Intake;
use crate::layer::Layer;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{
    Callback, Core, Handler, Hook, Resource, Visit, Waiters, closed, duplicate, loop_is_gone,
};
use phaseloop_core::time::Timer;
use phaseloop_scheduler::{IoId, Readiness, Site};
use std::cell::{Cell, OnceCell, RefCell};
use std::io;
use std::rc::Rc;
use std::time::Duration;

/// How long a stream that was ended and dropped waits for the peer to end too.
const LINGER_LIMIT: Duration = Duration::from_secs(30);

/// How much input it discards meanwhile, besides as much as it has sent. More than that is a download that no one wants.
const LINGER_BYTES: u64 = 4 << 20;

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
    pub(super) intake: Intake,
    pub(super) reading: RefCell<Reading>,
    pub(super) writing: RefCell<Writing>,
    pub(super) on_data: Hook<DataFn>,
    /// Made on first use, to keep an idle connection small.
    extras: OnceCell<Box<Extras>>,
}

/// What most streams never need: the callbacks other than the data's, what those are told, and tasks that wait for room.
#[derive(Default)]
pub(super) struct Extras {
    pub(super) on_end: Hook<EventFn>,
    pub(super) on_drain: Hook<EventFn>,
    pub(super) on_finish: Hook<EventFn>,
    pub(super) on_error: Hook<EventFn>,
    pub(super) on_close: Hook<EventFn>,
    pub(super) writers: Waiters,
    #[cfg(unix)]
    pub(super) descriptors: OnceCell<Rc<phaseloop_scheduler::DescriptorQueue>>,
    linger_limit: Cell<Option<Timer>>,
    /// Once it is discarding input: how many more bytes, before it closes.
    pub(super) discard_limit: Cell<u64>,
    /// For the library's own use. It follows `on_close`.
    after_close: Cell<Option<Callback>>,
    failure: OnceCell<io::Error>,
}

/// Picks one of the hooks.
pub(super) type PickHook = fn(&Extras) -> &Hook<EventFn>;

impl Connection {
    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.registration.is_open()
    }

    #[inline]
    pub(super) fn has_failed(&self) -> bool {
        self.extras.get().is_some_and(|extras| extras.failure.get().is_some())
    }

    /// The error that has broken the stream, if one has.
    #[inline]
    pub(super) fn failure(&self) -> io::Result<()> {
        self.extras.get().and_then(|extras| extras.failure.get()).map_or(Ok(()), |error| Err(duplicate(error)))
    }

    /// The error for using the stream once it is broken or closed.
    pub(super) fn closed_error(&self) -> io::Error {
        self.failure().err().unwrap_or_else(|| closed("stream"))
    }

    /// The loop, while the stream is neither broken nor closed.
    #[inline]
    pub(super) fn usable_core(&self) -> io::Result<Rc<Core>> {
        self.registration.core().filter(|_| !self.has_failed()).ok_or_else(|| self.closed_error())
    }

    pub(super) fn extras(&self) -> &Extras {
        self.extras.get_or_init(Box::default)
    }

    pub(super) fn hook(&self, pick: PickHook) -> Option<&Hook<EventFn>> {
        self.extras.get().map(|extras| pick(extras))
    }

    pub(super) fn has_hook(&self, pick: PickHook) -> bool {
        self.hook(pick).is_some_and(Hook::is_set)
    }

    #[inline]
    pub(super) fn has_waiting_writers(&self) -> bool {
        self.extras.get().is_some_and(|extras| !extras.writers.is_empty())
    }

    pub(super) fn wake_writers(&self) {
        self.extras.get().into_iter().for_each(|extras| extras.writers.wake_all());
    }

    fn wake_all(&self) {
        self.intake.waiters.wake_all();
        self.wake_writers();
    }

    pub(super) fn update_hold(&self, core: &Core) {
        let is_receiving = !self.intake.is_unreferenced.get() && self.wants_input(core);
        let is_sending = !self.has_failed() && (self.writing.borrow().unsent() > 0 || self.has_waiting_writers());
        self.registration.hold_loop(core, is_receiving || is_sending);
    }

    /// Callbacks may hold handles to their own stream, and this is what breaks such a cycle.
    fn drop_callbacks(&self) {
        self.registration.close_was_reported.set(true);
        self.on_data.clear();
        let Some(extras) = self.extras.get() else { return };
        let Extras { on_end, on_drain, on_finish, on_error, on_close, linger_limit, after_close, .. } = &**extras;
        drop(after_close.take());
        linger_limit.take().into_iter().for_each(Timer::clear);
        [on_end, on_drain, on_finish, on_error, on_close].into_iter().for_each(Hook::clear);
    }
}

impl Stream {
    pub(super) fn open(core: &Core, io: IoId, site: Site, sides: Sides) -> Self {
        let stream = Self::register(core, io, site, |registration| Connection {
            registration,
            intake: Intake::new(Layer::of(core).settings.reads_per_turn),
            reading: Reading::new(sides).into(),
            writing: Writing::new(sides).into(),
            on_data: Hook::default(),
            extras: OnceCell::new(),
        });
        stream.update_hold(core);
        stream
    }

    pub(super) fn set_hook(&self, pick: PickHook, callback: Box<Handler<EventFn>>) {
        if !self.registration.close_was_reported.get() {
            pick(self.extras()).set(callback);
            self.advance_if_open();
        }
    }

    /// A close callback that comes too late is still called, in the next close phase.
    pub(super) fn set_close_hook(&self, callback: Box<Handler<EventFn>>) {
        let Some(core) = self.registration.owner.get() else { return };
        if self.registration.close_was_reported.replace(false) {
            self.queue_close_report(&core);
        }
        self.set_hook(|extras| &extras.on_close, callback);
    }

    pub(super) fn after_close(&self, callback: Callback) {
        self.extras().after_close.set(Some(callback));
    }

    /// Calls the hook for an event that happens only once. Returns whether there was one.
    pub(super) fn emit_once(&self, core: &Core, pick: PickHook) -> bool {
        let Some(mut callback) = self.hook(pick).and_then(Hook::take) else { return false };
        core.call_handler(&mut callback, |f| f(self));
        true
    }

    /// Breaks the stream, and returns a copy of the error for the caller who ran into it. The stream closes once the data
    /// that came before the error has been taken.
    pub(super) fn fail(&self, core: &Core, error: io::Error) -> io::Error {
        if self.is_open() && self.extras().failure.set(error).is_ok() {
            if self.is_failure_due() {
                self.report_failure(core);
            } else {
                self.stop_sending(core);
                self.wake_all();
                self.advance(core);
            }
        }
        self.closed_error()
    }

    /// Without a data callback, the inbox is for tasks, which can still read it after the close.
    pub(super) fn is_failure_due(&self) -> bool {
        let is_awaited = || self.has_hook(|extras| &extras.on_error) || self.has_hook(|extras| &extras.on_close);
        self.has_failed()
            && (self.reading.borrow().inbox.is_empty() || (!self.intake.has_callback.get() && is_awaited()))
    }

    pub(super) fn report_failure(&self, core: &Core) {
        self.in_tick(core, |stream, core| _ = stream.emit_once(core, |extras| &extras.on_error));
        self.close(core);
    }

    pub(super) fn close(&self, core: &Core) {
        if self.is_open() {
            self.registration.close(core);
            self.stop_sending(core);
            self.queue_close_report(core);
            self.wake_all();
        }
    }

    pub(super) fn close_if_both_sides_ended(&self, core: &Core) {
        if self.reading.borrow().end_was_reported() && self.writing.borrow().is_finished() {
            self.close(core);
        }
    }

    /// Discards input until the peer ends too. Input that meets a closed socket resets the connection, and with it
    /// whatever the kernel has not delivered yet.
    fn linger(&self, core: &Core) {
        let stream = self.uncounted();
        let limit = core.after(LINGER_LIMIT, self.registration.site, |core| Self::new(stream).close(core));
        limit.set_ref(false);
        self.extras().linger_limit.set(Some(limit));
        self.discard_input(core, LINGER_BYTES.saturating_add(self.writing.borrow().total_sent));
    }

    fn queue_close_report(&self, core: &Core) {
        let closing = Closing(self.clone());
        core.in_close_phase(Core::callback(self.registration.site, move |core| {
            let stream = closing.0.clone();
            let on_close = stream.hook(|extras| &extras.on_close).and_then(Hook::take);
            let after_close = stream.extras.get().and_then(|extras| extras.after_close.take());
            drop(closing);
            if let Some(mut on_close) = on_close {
                core.call_handler(&mut on_close, |f| f(&stream));
            }
            after_close.into_iter().for_each(|callback| core.call(callback));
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
    fn visit(self: Rc<Self>, core: &Core, news: Readiness) -> Visit {
        self.intake.note(news.readable);
        if news.writable {
            self.writing.borrow_mut().has_room = true;
        }
        let stream = Stream::new(self);
        match stream.receive(core) {
            Visit::Over => stream.send_queued(core),
            Visit::Delivered => Visit::Delivered,
        }
    }

    fn describe(&self) -> (HolderKind, String) {
        let name = match (self.registration.local_addr(), self.registration.peer_addr()) {
            (Ok(local), Ok(peer)) if local != peer => format!("a connection from {local} to {peer}"),
            _ => "a stream".into(),
        };
        let unsent = self.writing.borrow().unsent();
        (HolderKind::Socket, if unsent > 0 { format!("{name}, with {unsent} bytes unsent") } else { name })
    }

    fn abandon(&self) {
        self.registration.abandon();
        _ = self.extras().failure.set(loop_is_gone());
        drop(self.writing.take());
        self.drop_callbacks();
        self.wake_all();
    }
}

impl Counted for Connection {
    fn registration(&self) -> &Registration {
        &self.registration
    }

    /// Each visit holds a handle, so this comes again after each.
    #[inline]
    fn on_release(self: Rc<Self>, core: &Core) {
        if self.has_failed() {
            // No one is left who could resume it.
            return Stream::new(self).report_failure(core);
        }
        if self.intake.has_callback.get() {
            return;
        }
        let (reading, writing) = (self.reading.borrow(), self.writing.borrow());
        let (is_sending, must_linger) = (writing.unsent() > 0, writing.was_shut_down() && !reading.peer_has_ended());
        let may_be_read_later = writing.is_open() && self.has_hook(|extras| &extras.on_drain);
        let is_stuck = !reading.peer_has_ended() && !may_be_read_later && !self.wants_input(core);
        let is_lingering = must_linger && self.extras().linger_limit.get().is_some();
        drop((reading, writing));
        match (is_sending, must_linger) {
            // The peer may be unable to read on until we do.
            (true, _) if is_stuck => Stream::new(self).discard_input(core, u64::MAX),
            (false, true) if !is_lingering => Stream::new(self).linger(core),
            (false, false) => Stream::new(self).close(core),
            _ => {}
        }
    }
}
