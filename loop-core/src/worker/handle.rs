//! A worker, as the loop that started it sees it.

use super::start::{FAILURE, Shared};
use super::{Builder, Port, channel};
use crate::callback::Callback;
use crate::context::Context;
use crate::error::during;
use crate::holders::{HolderKind, Sort};
use crate::local::Local;
use crate::panic::Panic;
use crate::request::Request;
use crate::request::outcome::Outcome;
use crate::state::Core;
use crate::state::current::{self, LoopId};
use crate::state::operations::WorkKind;
use phaseloop_inline_fn::InlineFn;
use phaseloop_scheduler::{OpId, Site, WorkerStart};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

static WORKER: WorkKind<WorkerStart> = WorkKind {
    sort: Sort(HolderKind::Worker, "a worker"),
    start: |scheduler, id, worker, label| scheduler.threads()?.start_worker(id, worker, label),
};

/// A thread with a loop of its own. Its [`port`](Self::port) posts `Out` to it and receives `In` from it.
///
/// Its loop has the backend and the settings of this one, and it ends as any run does, or on [`exit`](crate::exit).
/// It holds this loop until then. Dropping this loop terminates it; dropping the handle does not.
///
/// If it fails, the error goes to [`on_error`](Self::on_error) or [`join`](Self::join). With neither, it is an uncaught
/// panic in this loop once the last handle has been dropped.
pub struct Worker<Out, In = Out> {
    port: Port<Out, In>,
    life: Local<Rc<Life>>,
}

struct Life {
    owner: LoopId,
    site: Site,
    port_number: u64,
    shared: Arc<Shared>,
    /// `None` once the thread has ended.
    op: Cell<Option<OpId>>,
    on_error: Cell<Option<(Site, InlineFn<io::Error>)>>,
    /// Until someone takes it.
    error: Cell<Option<io::Error>>,
    exited: Outcome<i32>,
    joined: Outcome<i32>,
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
        let (op, on_error, error, exited, joined) = Default::default();
        let (owner, port_number) = (core.id, port.end.here.number);
        let life = Life { owner, site, port_number, shared: shared.clone(), op, on_error, error, exited, joined };
        let (life, run) = (Rc::new(life), Box::new(move |scheduler| shared.run_to_end(scheduler)));
        let start = WorkerStart { name: name.unwrap_or_else(|| "phaseloop-worker".into()), stack_size, run };
        let running = Running(life.clone());
        life.op.set(Some(core.start_operation(site, &WORKER, start, |ended| running.end(ended))));
        Self { port, life: Local::new(owner, life) }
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
            (Some(error), _) => core.in_tick(Callback::of_user(|| f(error))),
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
    ///
    /// Cancelling this leaves the error for the next `join`.
    #[track_caller]
    pub fn join(&self) -> Request<i32> {
        let life = Rc::clone(&self.life);
        let request = match life.joined.get() {
            None => life.joined.request(life.owner),
            Some(code) => {
                let (request, settler) = Request::pending(life.owner);
                settler.settle(life.error.take().map_or(code, Err));
                request
            }
        };
        request.returning_to(move |result| result.err().into_iter().for_each(|error| life.error.set(Some(error))))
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
            core.set_operation_ref(op, referenced);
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
    fn end(self, ended: io::Result<()>) {
        self.0.op.set(None);
        let never_ran = || Err(ended.err().unwrap_or_else(|| io::Error::other("the backend did not run it")));
        let outcome = self.0.shared.take_outcome().unwrap_or_else(never_ran);
        self.report_after_ports(&current::get("a request"), outcome);
    }

    /// The exit follows the worker's last message, which may be some turns away.
    fn report_after_ports(self, core: &Core, outcome: io::Result<i32>) {
        let site = self.0.site;
        core.last_in_poll_phase(Core::callback(site, move |core| {
            if core.ports.get(self.0.port_number).is_some_and(|port| port.has_undelivered()) {
                core.in_next_poll_phase(Core::callback(site, |core| self.report_after_ports(core, outcome)));
            } else {
                self.report(core, outcome);
            }
        }));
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
        self.0.joined.settle_with(code, || self.0.error.take().map_or(Ok(code), Err));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.shared.terminate();
        self.0.op.set(None);
        self.0.exited.abandon();
        self.0.joined.abandon();
        self.0.on_error.set(None);
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        let (Some(error), Some(core)) = (self.error.take(), self.owner.get()) else { return };
        match error.downcast::<Panic>() {
            Ok(panic) => core.unobserved(panic.into()),
            Err(error) => core.in_tick(Callback::new(self.site, move || panic!("{error}"))),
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
        f.debug_struct("Worker")
            .field("is_running", &self.life.get().map(|life| life.op.get().is_some()))
            .finish_non_exhaustive()
    }
}
