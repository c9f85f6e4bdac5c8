//! Running a loop.

use crate::{Builder, PassedOver, Wait};
use phaseloop_core::internal::EventLoop;
use phaseloop_core::{Exit, Remote, Status};
use phaseloop_io::internal::flush_standard_streams;
use std::io;

/// Runs `main` on a new loop, like a CommonJS script, and then the loop until nothing holds it.
///
/// See [`Loop::run`]. Whatever is left at the end is dropped.
#[track_caller]
pub fn run(main: impl FnOnce()) -> io::Result<Exit> {
    Loop::new()?.run(main)
}

/// Like [`run`], for a `main` that can fail. See [`Loop::try_run`].
#[track_caller]
pub fn try_run(main: impl FnOnce() -> io::Result<()>) -> io::Result<Exit> {
    Loop::new()?.try_run(main)
}

/// Runs `main` on a new loop, like an ES module, until it has finished.
///
/// See [`Loop::block_on`]. Whatever is left at the end is dropped: other tasks, timers, and data queued for a socket.
#[track_caller]
pub fn block_on<F: Future>(main: F) -> io::Result<F::Output> {
    Loop::new()?.block_on(main)
}

/// An event loop, which belongs to the thread that made it.
///
/// It can be run any number of times, and each run carries on with what the previous one left. Dropping it drops every
/// callback and task without running it, closes every socket and terminates its workers. It waits for the calls that change
/// files, and not for workers or jobs. Child processes run on.
#[derive(Debug)]
pub struct Loop {
    pub(crate) inner: EventLoop,
    pub(crate) passed_over: Vec<PassedOver>,
}

impl Loop {
    /// A loop with the default settings. [`Builder`] has the others.
    pub fn new() -> io::Result<Self> {
        Builder::new().build()
    }

    /// Calls `main`, drains its ticks and then its microtasks, and runs until nothing holds the loop or
    /// [`stop`](crate::stop) is called.
    ///
    /// Fails if the loop is already running, or if the backend cannot wait.
    ///
    /// # Panics
    /// With any panic that no one waits for, unless [`Builder::on_panic`] handles it. The loop can be run again.
    #[track_caller]
    pub fn run(&self, main: impl FnOnce()) -> io::Result<Exit> {
        self.inner.run(main)
    }

    /// Like [`run`](Self::run), for a `main` that can fail. Its error [stops](crate::stop) the run, and is the result.
    #[track_caller]
    pub fn try_run(&self, main: impl FnOnce() -> io::Result<()>) -> io::Result<Exit> {
        let mut started = Ok(());
        let exit = self.run(|| started = main().inspect_err(|_| crate::stop()));
        started.and(exit)
    }

    /// Runs until `main` has finished and the drain in which it did so is over. The loop stays alive until then, and also
    /// until what was queued by then for [standard output and error](crate::stdio) has been written. Calls that
    /// change files are finished too.
    ///
    /// `main` starts as a microtask, so its microtasks come before its ticks. It fails and panics as
    /// [`run`](Self::run) does, and also fails if the loop is stopped first. A panic in `main` always leaves this call.
    #[track_caller]
    pub fn block_on<F: Future>(&self, main: F) -> io::Result<F::Output> {
        self.inner.block_on(main, async { flush_standard_streams().await })
    }

    /// Calls `f` as a callback of this loop, from outside it: `f` can schedule, and a drain follows.
    ///
    /// It nests, inside a callback too, and then leaves the drain to the outermost level. If the loop is stopped
    /// meanwhile, the next turn or run says so.
    ///
    /// # Panics
    /// With a panic of `f`, and as [`run`](Self::run) does.
    #[track_caller]
    pub fn enter<T>(&self, f: impl FnOnce() -> T) -> T {
        self.inner.enter(f)
    }

    /// Makes one turn, which sleeps for no longer than `limit`, and not at all if nothing holds the loop.
    ///
    /// Turns that follow each other keep the order of [`run`](Self::run), start-up timers pass included, but call no
    /// [`on_before_exit`](crate::on_before_exit) or [`on_exit`](crate::on_exit) callback. It fails and panics as `run`
    /// does.
    pub fn turn(&self, limit: Wait) -> io::Result<Status> {
        self.inner.turn(limit)
    }

    /// Says how long another event loop may sleep on `wait_fd`, or on Windows `wait_handle`, before it calls [`turn`](Self::turn).
    ///
    /// Call it before each sleep. From then on, whatever gives this loop work makes the descriptor readable: I/O, another
    /// thread, or a use of the loop or of one of its handles on this thread, such as setting a timer.
    pub fn prepare_wait(&self) -> io::Result<Wait> {
        self.inner.prepare_wait()
    }

    /// A descriptor for another event loop to watch for reading, by level or by edge. Never read it.
    ///
    /// The simulator has none, and gives `Unsupported`.
    #[cfg(unix)]
    pub fn wait_fd(&self) -> io::Result<std::os::fd::OwnedFd> {
        self.inner.wait_object(|scheduler| scheduler.wait_fd())
    }

    /// An event for another loop to wait for, as with `MsgWaitForMultipleObjects`. Never set it or clear it.
    ///
    /// The simulator has none, and gives `Unsupported`.
    #[cfg(windows)]
    pub fn wait_handle(&self) -> io::Result<std::os::windows::io::OwnedHandle> {
        self.inner.wait_object(|scheduler| scheduler.wait_handle())
    }

    /// A handle for other threads, as from [`remote`](crate::remote).
    #[track_caller]
    pub fn remote(&self) -> Remote {
        self.inner.remote()
    }

    /// The backend, as from [`backend_name`](crate::backend_name).
    pub fn backend_name(&self) -> &'static str {
        self.inner.backend_name()
    }

    /// The backends that [`Backend::Auto`](crate::Backend::Auto) would have preferred, and why it could not use them.
    pub fn passed_over(&self) -> &[PassedOver] {
        &self.passed_over
    }
}
