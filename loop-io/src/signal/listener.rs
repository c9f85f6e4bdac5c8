//! A signal listener's two faces.

use super::dispatch::Dispatcher;
use crate::relay::{Receiver, Relay, RelayKind};
use futures_core::Stream;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Handler, Local, Sort, current, invalid};
use phaseloop_scheduler::{Signal, Site};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::{fmt, io};

static KIND: RelayKind = RelayKind { sort: Sort(HolderKind::Signals, "a signal listener"), holds_while_wanted: false };

/// Starts to catch signals, in place of their default action.
///
/// `SIGKILL`, `SIGSTOP`, `SIGILL`, `SIGFPE`, `SIGBUS` and `SIGSEGV` cannot be caught. A handler that the process had
/// before is still called. A signal that was ignored, or that is blocked on this thread, is caught all the same.
#[track_caller]
#[doc(alias("ctrl_c"))]
pub fn listen(signals: impl IntoIterator<Item = Signal>) -> io::Result<Signals> {
    let (core, wanted) = (current("signal::listen"), Vec::from_iter(signals));
    if let Some(signal) = wanted.iter().find(|signal| !signal.can_be_caught()) {
        return Err(invalid(format!("cannot listen for {signal}: it cannot be caught")));
    }
    let relay = Relay::open(&core, &KIND, Site::caller());
    Dispatcher::of(&core).subscribe(&core, &relay, &wanted)?;
    Ok(Signals(Receiver::of(&relay)))
}

/// A listener for signals. As a [`Stream`] it yields them until it is closed.
///
/// It does not hold the loop, unless [`set_ref`](Self::set_ref) says so. It closes when it is left with neither a handle
/// nor a callback. When the last listener in the process has closed, a signal has the action again that it had before.
#[must_use = "a listener without a callback stops listening when it is dropped"]
#[derive(Clone)]
pub struct Signals(Local<Receiver<Signal>>);

impl Signals {
    /// Calls `f` with each signal, starting in a tick with those that no one has taken. It replaces the previous
    /// callback.
    #[track_caller]
    pub fn on_signal(&self, mut f: impl FnMut(&Self, Signal) + 'static) {
        self.0.relay.set_callback(Handler::new(move |relay: &Rc<_>, signal| f(&Self(Receiver::of(relay)), signal)));
    }

    /// Waits for a signal. Cancelling this loses none. Fails with `NotConnected` once the listener is closed.
    pub async fn recv(&self) -> io::Result<Signal> {
        Receiver::next(&self.0).await.ok_or_else(|| self.0.relay.not_open())
    }

    /// Stops listening.
    pub fn close(&self) {
        self.0.relay.close();
    }

    /// Sets whether the listener holds the loop. At first it does not.
    pub fn set_ref(&self, referenced: bool) {
        self.0.relay.set_ref(referenced);
    }

    /// Whether the listener holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.relay.has_ref()
    }
}

impl Stream for Signals {
    type Item = Signal;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Signal>> {
        self.0.poll_next(cx)
    }
}

impl fmt::Debug for Signals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Receiver::describe(&self.0, f, "Signals")
    }
}
