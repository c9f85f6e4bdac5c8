//! A signal listener's two faces.

use super::dispatch::Dispatcher;
use futures_core::Stream;
use phaseloop_core::KeepAlive;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{
    Core, Handler, Hook, Local, LoopId, Place, Queue, Sort, Waiters, closed, current, invalid,
};
use phaseloop_core::time::Instant;
use phaseloop_scheduler::{Signal, Site};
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
/// before is still called. A signal that was ignored, or that is blocked on this thread, is caught all the same.
#[track_caller]
#[doc(alias("ctrl_c"))]
pub fn listen(signals: impl IntoIterator<Item = Signal>) -> io::Result<Signals> {
    let (core, site) = (current("signal::listen"), Site::caller());
    let (backlog, on_signal, waiters, hold, kept, is_closed) = Default::default();
    let (owner, born, dispatcher) = (core.id(), core.birth_time(), Dispatcher::of(&core));
    let number = dispatcher.next_number();
    let listening =
        Rc::new(Listening { owner, number, site, born, backlog, on_signal, waiters, hold, kept, is_closed });
    let wanted: Vec<_> = signals.into_iter().collect();
    if let Some(signal) = wanted.iter().find(|signal| !signal.can_be_caught()) {
        return Err(invalid(format!("cannot listen for {signal}: it cannot be caught")));
    }
    for signal in Signal::all().filter(|signal| wanted.contains(signal)) {
        dispatcher.subscribe(&core, site, signal, &listening)?;
    }
    Ok(Signals::of(listening))
}

/// A listener for signals. As a [`Stream`] it yields them until it is closed.
///
/// It does not hold the loop, unless [`set_ref`](Self::set_ref) says so. It closes when it is left with neither a handle
/// nor a callback. When the last listener in the process has closed, a signal has the action again that it had before.
#[must_use = "a listener without a callback stops listening when it is dropped"]
pub struct Signals(Local<Taker>);

/// A handle, with its place among the tasks that wait.
struct Taker {
    listening: Rc<Listening>,
    place: Place,
}

impl Drop for Taker {
    fn drop(&mut self) {
        self.listening.waiters.leave(&mut self.place);
    }
}

impl Clone for Signals {
    fn clone(&self) -> Self {
        Self::of(self.0.listening.clone())
    }
}

type SignalFn = dyn FnMut(&Signals, Signal);

pub(super) struct Listening {
    owner: LoopId,
    pub(super) number: u64,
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
        let Some(core) = self.0.listening.core() else { return };
        self.0.listening.on_signal.set(Handler::new(f));
        self.0.listening.kept.set(Some(self.0.listening.clone()));
        for this in std::iter::repeat_n(self.clone(), self.0.listening.backlog.len()) {
            core.in_tick(Core::callback(self.0.listening.site, move |core| this.report_next(core)));
        }
    }

    /// Waits for a signal. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn recv(&self) -> io::Result<Signal> {
        let mut this = self.clone();
        poll_fn(|cx| this.poll_signal(cx)).await.ok_or_else(|| closed("signal listener"))
    }

    /// Stops listening.
    pub fn close(&self) {
        self.0.listening.close();
    }

    /// Sets whether the listener holds the loop. At first it does not.
    pub fn set_ref(&self, referenced: bool) {
        const SORT: Sort = Sort(HolderKind::Signals, "a signal listener");
        let hold = |core: Rc<Core>| core.hold(&SORT, self.0.listening.site, self.0.listening.born);
        self.0.listening.hold.replace(self.0.listening.core().filter(|_| referenced).map(hold));
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.listening.hold.borrow().is_some()
    }

    fn of(listening: Rc<Listening>) -> Self {
        Self(Local::new(listening.owner, Taker { listening, place: Place::default() }))
    }

    fn poll_signal(&mut self, cx: &Context<'_>) -> Poll<Option<Signal>> {
        let Taker { listening, place } = &mut *self.0;
        let Some(core) = listening.core() else { return Poll::Ready(None) };
        core.budgeted(cx, || {
            listening.backlog.pop().map_or_else(|| listening.waiters.wait(place, cx), |it| Some(it).into())
        })
    }

    fn report_next(&self, core: &Core) {
        if self.0.listening.on_signal.is_set()
            && let Some(signal) = self.0.listening.backlog.pop()
        {
            core.call_hook(&self.0.listening.on_signal, |f| f(self, signal));
        }
        if self.0.listening.is_closed.get() {
            self.0.listening.on_signal.clear();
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
            Signals::of(self).report_next(core);
        }
    }

    pub(super) fn close(&self) {
        if let Some(core) = self.core() {
            Dispatcher::of(&core).unsubscribe(&core, self.number);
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

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Signal>> {
        self.poll_signal(cx)
    }
}

impl fmt::Debug for Signals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Signals").field("is_open", &self.0.listening.core().is_some()).finish_non_exhaustive()
    }
}
