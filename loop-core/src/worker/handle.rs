//! A worker, as the loop that started it sees it.

use super::start::{FAILURE, Shared, WorkerStart};
use super::{Builder, Port, channel};
use crate::context::Context;
use crate::diagnostics::Site;
use crate::error::during;
use crate::queues::callback::Callback;
use crate::request::Request;
use crate::request::operations::Recipient;
use crate::request::outcome::Outcome;
use crate::run::current::{self, LoopId};
use crate::run::panic::Panic;
use crate::run::state::Core;
use crate::scheduler::{Op, OpId, Reply};
use phaseloop_inline_fn::InlineFn;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

/// A thread with a loop of its own. Its [`port`](Self::port) posts `Out` to it and receives `In` from it.
///
/// Its loop has the backend and the settings of this one, and it ends as any run does, or on [`exit`](crate::exit).
/// It holds this loop until then. Dropping this loop terminates it; dropping the handle does not.
///
/// If it fails, the error goes to [`on_error`](Self::on_error) or [`join`](Self::join). With neither, it is an uncaught
/// panic in this loop once the last handle has been dropped.
pub struct Worker<Out, In = Out> {
    port: Port<Out, In>,
    life: Rc<Life>,
}

struct Life {
    owner: LoopId,
    site: Site,
    shared: Arc<Shared>,
    /// `None` once the thread has ended.
    op: Cell<Option<OpId>>,
    on_error: Cell<Option<(Site, InlineFn<io::Error>)>>,
    /// Until someone takes it.
    error: Cell<Option<io::Error>>,
    exited: Outcome<i32>,
}

impl<Out: Send + 'static, In: Send + 'static> Worker<Out, In> {
    /// Starts a worker, which calls `main` in its first poll phase with the other port. What `main` captures is the
    /// start data.
    #[track_caller]
    pub fn spawn(main: impl FnOnce(Port<In, Out>) + Send + 'static) -> Self {
        Self::start(Builder::new(), channel(), main)
    }

    #[track_caller]
    pub(super) fn start(
        Builder { name, stack_size, .. }: Builder,
        (port, parent): (Port<Out, In>, Port<In, Out>),
        main: impl FnOnce(Port<In, Out>) + Send + 'static,
    ) -> Self {
        let (core, site) = (current::get("Worker::spawn"), Site::caller());
        let shared = Shared::new(site, core.config.clone(), || main(parent));
        let (op, on_error, error, exited) = Default::default();
        let life = Rc::new(Life { owner: core.id, site, shared: shared.clone(), op, on_error, error, exited });
        let start = WorkerStart { name: name.unwrap_or_else(|| "phaseloop-worker".into()), stack_size, shared };
        let running = Running(life.clone());
        life.op.set(Some(core.submit(site, Op::Worker(start), Recipient::once(|result| running.end(result)))));
        Self { port, life }
    }

    /// This loop's end of the worker's channel.
    pub fn port(&self) -> &Port<Out, In> {
        &self.port
    }

    /// Calls `f`, just before the exit, if the worker could not start or if a [`Panic`] left its loop. The panic is
    /// inside the error.
    #[track_caller]
    pub fn on_error(&self, f: impl FnOnce(io::Error) + 'static) {
        let Some(core) = self.life.owner.get() else { return };
        match (self.life.error.take(), self.life.exited.get()) {
            (Some(error), _) => core.ticks.push(Callback::of_user(|| f(error))),
            (None, None) => self.life.on_error.set(Some((Site::caller(), Context::bind(f)))),
            (None, Some(_)) => {}
        }
    }

    /// Calls `f` with the exit code, after all the worker's messages. It is 1 after an error or
    /// [`terminate`](Self::terminate).
    #[track_caller]
    pub fn on_exit(&self, f: impl FnOnce(i32) + 'static) {
        self.life.exited.request(self.life.owner).on_done(|code| code.map_or((), f));
    }

    /// Ends with the exit code, or fails with the worker's error unless [`on_error`](Self::on_error) has taken that.
    #[track_caller]
    pub fn join(&self) -> Request<i32> {
        let ((request, settler), life) = (Request::pending(self.life.owner), self.life.clone());
        self.on_exit(move |code| settler.settle(life.error.take().map_or(Ok(code), Err)));
        request
    }

    /// Stops the worker when its current callback, tick or poll of a task returns, and drops the rest unrun.
    ///
    /// Rust code cannot be interrupted, so a callback that never returns is never stopped.
    pub fn terminate(&self) {
        self.life.shared.terminate();
    }

    /// Sets whether the worker and its port hold this loop, as they do at first.
    pub fn set_ref(&self, referenced: bool) {
        self.port.set_ref(referenced);
        if let (Some(op), Some(core)) = (self.life.op.get(), self.life.owner.get()) {
            core.set_op_ref(op, referenced);
        }
    }

    /// Whether the worker holds this loop.
    pub fn has_ref(&self) -> bool {
        self.life.op.get().is_some() && self.port.has_ref()
    }
}

/// The loop's share of a worker, until the exit has been reported or the loop is dropped.
struct Running(Rc<Life>);

impl Running {
    fn end(self, ended: io::Result<Reply>) {
        let (core, life) = (current::get("a request"), self.0.clone());
        life.op.set(None);
        let outcome = life.shared.take_outcome().unwrap_or_else(|| Err(ended.map_or_else(|e| e, Reply::unexpected)));
        // After the round of the ports, and so after the worker's last messages.
        core.last_in_poll.push(Core::callback_with(life.site, move |core| self.report(core, outcome)));
    }

    fn report(self, core: &Core, outcome: io::Result<i32>) {
        let code = *outcome.as_ref().unwrap_or(&FAILURE);
        let error = outcome.err().map(|error| match error.downcast::<Panic>() {
            Ok(panic) => panic.into(),
            Err(error) => during(format_args!("run the worker"), error),
        });
        match (error, self.0.on_error.take()) {
            (Some(error), Some((site, f))) => core.guard(site, || f.call(error)),
            (error, _) => self.0.error.set(error),
        }
        self.0.exited.settle(Ok(code));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shared.terminate();
        self.0.op.set(None);
        self.0.exited.abandon();
        self.0.on_error.set(None);
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        let (Some(error), Some(core)) = (self.error.take(), self.owner.get()) else { return };
        match error.downcast::<Panic>() {
            Ok(panic) => core.unobserved(panic.into()),
            Err(error) => core.ticks.push(Callback::new(self.site, move || panic!("{error}"))),
        }
    }
}

impl<Out, In> Clone for Worker<Out, In> {
    fn clone(&self) -> Self {
        Self { port: self.port.clone(), life: self.life.clone() }
    }
}

impl<Out, In> fmt::Debug for Worker<Out, In> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Worker").field("is_running", &self.life.op.get().is_some()).finish_non_exhaustive()
    }
}
