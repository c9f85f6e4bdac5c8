//! A signal listener's two faces.

use super::Signal;
use crate::diagnostics::{Site, Subject};
use crate::error::{closed, invalid};
use crate::queues::Queue;
use crate::queues::callback::{Hook, Sited};
use crate::run::current::{self, LoopId};
use crate::run::lifecycle::KeepAlive;
use crate::run::state::Core;
use crate::task::{Waiters, budgeted};
use crate::time::Instant;
use futures_core::Stream;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::{fmt, io};

/// Past this, a listener that no one reads drops further signals.
const LONGEST_BACKLOG: usize = 65_536;

/// Starts to catch signals, in place of their default action.
///
/// `SIGKILL`, `SIGSTOP`, `SIGILL`, `SIGFPE`, `SIGBUS` and `SIGSEGV` cannot be caught. A handler that the process had
/// before is still called.
#[track_caller]
pub fn listen(signals: impl IntoIterator<Item = Signal>) -> io::Result<Signals> {
    let (core, site) = (current::get("signal::listen"), Site::caller());
    let (backlog, on_signal, waiters, hold, kept, is_closed) = Default::default();
    let (owner, born) = (core.id, core.birth_time());
    let listening = Rc::new(Listening { owner, site, born, backlog, on_signal, waiters, hold, kept, is_closed });
    let wanted: Vec<_> = signals.into_iter().collect();
    if let Some(signal) = wanted.iter().find(|signal| !signal.can_be_caught()) {
        return Err(invalid(format!("cannot listen for {signal}: it cannot be caught")));
    }
    for signal in Signal::all().filter(|signal| wanted.contains(signal)) {
        core.signals.subscribe(&core, site, signal, &listening)?;
    }
    Ok(Signals(listening))
}

/// A listener for signals. As a [`Stream`] it yields them until it is closed.
///
/// It does not hold the loop, unless [`set_ref`](Self::set_ref) says so. It closes when it is left with neither a handle
/// nor a callback. When the last listener in the process has closed, a signal has its default action again.
#[derive(Clone)]
#[must_use = "a listener without a callback stops listening when it is dropped"]
pub struct Signals(Rc<Listening>);

type SignalFn = dyn FnMut(&Signals, Signal);

pub(super) struct Listening {
    owner: LoopId,
    site: Site,
    born: Option<Instant>,
    backlog: Queue<Signal>,
    on_signal: Hook<SignalFn>,
    waiters: Waiters,
    hold: RefCell<Option<KeepAlive>>,
    /// Itself, from when it has a callback until it or its loop closes.
    kept: Cell<Option<Rc<Self>>>,
    is_closed: Cell<bool>,
}

impl Signals {
    /// Calls `f` with each signal, starting in a tick with those that no one has taken. It replaces the previous
    /// callback.
    #[track_caller]
    pub fn on_signal(&self, f: impl FnMut(&Self, Signal) + 'static) {
        let Some(core) = self.0.core() else { return };
        self.0.on_signal.set(Sited::new(f));
        self.0.kept.set(Some(self.0.clone()));
        for this in std::iter::repeat_n(self.clone(), self.0.backlog.len()) {
            core.tick_with(self.0.site, move |core| this.report_next(core));
        }
    }

    /// Waits for a signal. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn recv(&self) -> io::Result<Signal> {
        poll_fn(|cx| self.poll_signal(cx)).await.ok_or_else(|| closed("signal listener"))
    }

    /// Stops listening.
    pub fn close(&self) {
        self.0.close();
    }

    /// Sets whether the listener holds the loop. At first it does not.
    pub fn set_ref(&self, referenced: bool) {
        let hold = |core: Rc<Core>| KeepAlive::new(&core, Subject::SIGNALS, self.0.site, self.0.born);
        self.0.hold.replace(self.0.core().filter(|_| referenced).map(hold));
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.hold.borrow().is_some()
    }

    fn poll_signal(&self, cx: &mut Context<'_>) -> Poll<Option<Signal>> {
        budgeted(cx, |cx| match self.0.backlog.pop() {
            None if self.0.core().is_some() => self.0.waiters.wait(cx),
            next => Poll::Ready(next),
        })
    }

    fn report_next(&self, core: &Core) {
        if self.0.on_signal.is_set()
            && let Some(signal) = self.0.backlog.pop()
        {
            self.0.on_signal.call(core, |f| f(self, signal));
        }
        if self.0.is_closed.get() {
            self.0.on_signal.clear();
        }
    }
}

impl Listening {
    fn core(&self) -> Option<Rc<Core>> {
        self.owner.get().filter(|_| !self.is_closed.get())
    }

    pub(super) fn hear(self: Rc<Self>, core: &Core, signal: Signal) {
        if !self.is_closed.get() && self.backlog.len() < LONGEST_BACKLOG {
            self.backlog.push(signal);
            self.waiters.wake_all();
            Signals(self).report_next(core);
        }
    }

    pub(super) fn close(&self) {
        if let Some(core) = self.core() {
            core.signals.unsubscribe(&core, self);
        }
        self.is_closed.set(true);
        drop((self.backlog.take_all(), self.hold.take(), self.kept.take()));
        self.waiters.wake_all();
        self.on_signal.clear();
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        self.close();
    }
}

impl Stream for Signals {
    type Item = Signal;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Signal>> {
        self.poll_signal(cx)
    }
}

impl fmt::Debug for Signals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signals").field("is_open", &self.0.core().is_some()).finish_non_exhaustive()
    }
}
