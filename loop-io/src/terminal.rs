//! Terminals: raw mode, and the size of the window.
//!
//! A terminal is a [`PipeStream`], such as [`stdin`](crate::stdio::stdin), or a stream of a child that has
//! [a terminal of its own](crate::process::Command::terminal). On any other stream, these calls fail.

use crate::relay::{Origin, Receiver, Relay, RelayKind};
use crate::signal::{self, Signal, Signals};
use crate::stream::PipeStream;
use futures_core::Stream;
use phaseloop_core::diagnostics::HolderKind;
use phaseloop_core::internal::{Core, Handler, Local, Sort, current, during, invalid};
use phaseloop_scheduler::{IoId, Site, Terminals};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::{fmt, io};

pub use phaseloop_scheduler::WindowSize;

static RESIZES: RelayKind =
    RelayKind { sort: Sort(HolderKind::Watcher, "a watcher of a terminal's size"), holds_while_wanted: false };

impl PipeStream {
    /// Puts the terminal in raw mode for as long as the result is kept.
    ///
    /// Each key then arrives at once and is not shown, and Ctrl-C is the byte 3 and no signal. A line feed in the output
    /// still starts a new line.
    #[doc(alias("set_raw_mode", "setRawMode"))]
    pub fn raw_mode(&self) -> io::Result<RawMode> {
        let entered = self.on_terminal("enter raw mode", |terminals, io| terminals.enter_raw_mode(io));
        entered.map(|_guard| RawMode { _guard })
    }

    /// The size of the terminal's window.
    pub fn window_size(&self) -> io::Result<WindowSize> {
        self.on_terminal("get the window's size", |terminals, io| terminals.window_size(io))
    }

    /// Sets the size of a child's terminal. The child gets `SIGWINCH`.
    pub fn set_window_size(&self, size: WindowSize) -> io::Result<()> {
        self.on_terminal("set the window's size", |terminals, io| terminals.set_window_size(io, size))
    }

    /// Starts to watch the size of the terminal that this process runs on.
    #[track_caller]
    pub fn resizes(&self) -> io::Result<Resizes> {
        let (signals, mut known) = (signal::listen([Signal::Winch])?, self.window_size()?);
        let relay = Relay::open(&current("resizes"), &RESIZES, Site::caller());
        let (terminal, receiver) = (self.clone(), Rc::downgrade(&relay));
        signals.on_signal(move |_, _| {
            if let (Ok(size), Some(relay)) = (terminal.window_size(), receiver.upgrade())
                && std::mem::replace(&mut known, size) != size
            {
                relay.backlog.take_all();
                relay.push(&current("a signal"), size);
            }
        });
        relay.set_origin(Rc::new(signals));
        Ok(Resizes(Receiver::of(&relay)))
    }

    fn on_terminal<T>(
        &self,
        action: &str,
        call: impl FnOnce(&mut dyn Terminals, IoId) -> io::Result<T>,
    ) -> io::Result<T> {
        let result = self.registration().ask(|scheduler, io| match scheduler.streams()?.is_terminal(io) {
            true => call(scheduler.terminals()?, io),
            false => Err(invalid("the stream is not a terminal")),
        });
        result.map_err(|error| during(format_args!("{action}"), error))
    }
}

/// Keeps a terminal in raw mode. When the last one for a terminal is dropped, that gets its earlier mode back.
///
/// It also gets it back if the process ends first: by `std::process::exit`, by a panic, or by any [`Signal`] but `SIGKILL`.
/// Only an overflow of the stack of another thread can get past that.
#[must_use = "raw mode ends when this is dropped"]
pub struct RawMode {
    _guard: Box<dyn Send + Sync>,
}

/// Reports each new size of a terminal. Of the sizes that no one has taken, it keeps only the last.
///
/// It does not hold the loop, unless [`set_ref`](Self::set_ref) says so. It closes when it is left with neither a handle
/// nor a callback.
#[must_use = "without a callback, it stops watching when it is dropped"]
#[derive(Clone)]
pub struct Resizes(Local<Receiver<WindowSize>>);

impl Resizes {
    /// Calls `f` with each new size, in the poll phase. It replaces the previous callback.
    #[track_caller]
    pub fn on_resize(&self, mut f: impl FnMut(&Self, WindowSize) + 'static) {
        self.0.relay.set_callback(Handler::new(move |relay: &Rc<_>, size| f(&Self(Receiver::of(relay)), size)));
    }

    /// Waits for a new size. Cancelling this loses none. Fails with `NotConnected` once this is closed.
    pub async fn recv(&self) -> io::Result<WindowSize> {
        Receiver::next(&self.0).await.ok_or_else(|| self.0.relay.not_open())
    }

    /// Stops watching.
    pub fn close(&self) {
        self.0.relay.close();
    }

    /// Sets whether this holds the loop. At first it does not.
    pub fn set_ref(&self, referenced: bool) {
        self.0.relay.set_ref(referenced);
    }

    /// Whether this holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.relay.has_ref()
    }
}

impl Origin for Signals {
    fn stop(&self, _: &Core) {
        self.close();
    }
}

impl Stream for Resizes {
    type Item = WindowSize;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<WindowSize>> {
        self.0.poll_next(cx)
    }
}

impl fmt::Debug for Resizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Receiver::describe(&self.0, f, "Resizes")
    }
}

impl fmt::Debug for RawMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawMode").finish_non_exhaustive()
    }
}
