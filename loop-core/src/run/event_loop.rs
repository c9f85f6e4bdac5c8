//! Starting and ending a run.

use super::exit::{Exit, Status};
use super::progress::Progress;
use super::{Driver, Halt};
use crate::callback::Handler;
use crate::config::Config;
use crate::context::{self, Context};
use crate::engine::Engine;
use crate::holders::{HolderKind, Sort};
use crate::observer::{Activity, Observer};
use crate::panic::Panic;
use crate::phase::Phase;
use crate::remote::Remote;
use crate::state::Core;
use crate::state::current::Scope;
use crate::task::MainTask;
use phaseloop_scheduler::internal::SiteScope;
use phaseloop_scheduler::{PhaseScheduler, Site, Wait};
use std::pin::pin;
use std::rc::Rc;
use std::{fmt, io};

/// A loop on a given scheduler. Users meet it as `phaseloop::Loop`, which documents it.
pub struct EventLoop {
    core: Rc<Core>,
    progress: Progress,
}

impl EventLoop {
    /// Fails if the observer cannot start.
    pub fn new(scheduler: Box<dyn PhaseScheduler>, config: Config) -> io::Result<Self> {
        Ok(Self { core: Core::new(scheduler, config)?, progress: Progress::default() })
    }

    fn driver<'a>(&'a self, main: Option<MainTask<'a>>) -> Driver<'a> {
        Driver { core: &self.core, progress: &self.progress, main }
    }

    /// Sets the handler for uncaught panics.
    #[track_caller]
    pub fn on_panic(&self, handler: impl FnMut(Panic) + 'static) {
        self.core.on_panic.set(Handler::new(handler));
    }

    /// Sets the engine.
    #[track_caller]
    pub fn set_engine(&self, engine: impl Engine) {
        self.core.set_engine(engine);
    }

    /// The scheduler's name.
    pub fn backend_name(&self) -> &'static str {
        self.core.scheduler().name()
    }

    /// A handle for other threads.
    #[track_caller]
    pub fn remote(&self) -> Remote {
        Remote::new(&self.core)
    }

    /// Calls `main`, then runs until nothing holds the loop or it is stopped.
    #[track_caller]
    pub fn run(&self, main: impl FnOnce()) -> io::Result<Exit> {
        let (core, site, context) = (&*self.core, Site::caller(), Context::capture());
        let halt = self.session(|| {
            core.guard(site, || context.run(main));
            self.driver(None).run().err()
        })?;
        Ok(self.exit(halt))
    }

    /// Runs what has been posted, and gives a fatal panic as the error, so that it keeps its site.
    pub(crate) fn run_keeping_panic(&self) -> io::Result<Exit> {
        let halt = self.drive(|| self.driver(None).run().err());
        self.core.run.fatal.take().map_or(Ok(self.exit(halt?)), |panic| Err(panic.into()))
    }

    fn exit(&self, halt: Option<Halt>) -> Exit {
        let core = &self.core;
        Exit { was_stopped: halt.is_some(), code: core.run.exit_code.get(), unfinished_tasks: core.unfinished_tasks() }
    }

    /// Runs until `main` and then `afterwards` have finished, and the drain in which they did so is over.
    #[track_caller]
    pub fn block_on<F: Future>(&self, main: F, afterwards: impl Future<Output = ()>) -> io::Result<F::Output> {
        let (core, site) = (&*self.core, Site::caller());
        let (mut output, context) = (None, Context::capture());
        self.session(|| {
            let _alive = core.hold(&Sort(HolderKind::KeepAlive, "the future of block_on"), site, core.birth_time());
            let future = pin!(async {
                output = Some(main.await);
                afterwards.await;
            });
            self.driver(Some(context.run(|| MainTask::new(core, site, future)))).run().err()
        })?;
        core.finish_extension();
        let code = core.run.exit_code.get();
        output.ok_or_else(|| {
            io::Error::other(format!("the event loop was stopped before the future finished, with code {code}"))
        })
    }

    /// Calls `f` with this as the current loop, and then drains, unless the loop is running further out.
    #[track_caller]
    pub fn enter<T>(&self, f: impl FnOnce() -> T) -> T {
        let site = Site::caller();
        self.core.with_guest_entered(|| self.enter_at(site, f))
    }

    fn enter_at<T>(&self, site: Site, f: impl FnOnce() -> T) -> T {
        let core = &self.core;
        let Ok(running) = Running::begin(core) else {
            let _scope = Scope::enter(Some(core.clone()));
            return f();
        };
        let observed = core.observe(Activity::Callback, site);
        let output = f();
        drop(observed);
        let was_stopped = Context::NONE.run(|| self.driver(None).drain_main()).is_err();
        drop(running);
        if let Some(panic) = core.run.fatal.take() {
            panic.resume();
        }
        if was_stopped {
            // For the next turn to report.
            core.mailbox.request_stop();
        }
        output
    }

    /// Makes one turn, and sleeps in it for no longer than `limit`.
    pub fn turn(&self, limit: Wait) -> io::Result<Status> {
        let core = &*self.core;
        core.run.host_sleeps.set(false);
        Ok(match self.session(|| self.driver(None).single_turn(limit).err())? {
            Some(_) => Status::Stopped,
            None if core.is_alive() => Status::Alive,
            None => Status::Idle,
        })
    }

    /// How long another loop may sleep on [`wait_object`](Self::wait_object).
    pub fn prepare_wait(&self) -> io::Result<Wait> {
        let core = &self.core;
        if core.run.is_running.get() {
            return Err(already_running());
        }
        let has_jobs = core.queues.needs_drain() || core.mailbox.needs_attention();
        let wait = core.longest_wait();
        core.run.host_sleeps.set(!has_jobs && wait != Wait::No && core.scheduler().prepare_wait()?);
        Ok(if core.run.host_sleeps.get() { wait } else { Wait::No })
    }

    /// Asks the backend for what another loop is to sleep on.
    pub fn wait_object<T>(&self, ask: impl FnOnce(&mut dyn PhaseScheduler) -> io::Result<T>) -> io::Result<T> {
        if self.core.hosting.is_some() {
            return Err(io::Error::new(
                io::ErrorKind::Unsupported,
                "a loop that runs tokio cannot wait in another loop",
            ));
        }
        ask(&mut *self.core.scheduler())
    }

    /// Drives the loop, and then lets a fatal panic out.
    fn session(&self, drive: impl FnOnce() -> Option<Halt>) -> io::Result<Option<Halt>> {
        let halt = self.drive(drive);
        if !self.core.run.is_running.get()
            && let Some(panic) = self.core.run.fatal.take()
        {
            panic.resume();
        }
        halt
    }

    /// Makes this the current loop around `drive`.
    fn drive(&self, drive: impl FnOnce() -> Option<Halt>) -> io::Result<Option<Halt>> {
        let halt = {
            let _running = Running::begin(&self.core)?;
            self.core.with_guest_entered(|| Context::NONE.run(drive))
        };
        match (self.core.run.failure.take(), halt) {
            (Some(error), _) | (_, Some(Halt::Failed(error))) => Err(error),
            (_, halt) => Ok(halt),
        }
    }
}

impl Drop for EventLoop {
    fn drop(&mut self) {
        let _scope = Scope::enter(Some(self.core.clone()));
        self.core.with_guest_entered(|| self.core.tear_down());
    }
}

impl fmt::Debug for EventLoop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let core = &self.core;
        f.debug_struct("EventLoop").field("backend", &self.backend_name()).field("turn", &core.turn()).finish()
    }
}

fn already_running() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "this event loop is already running")
}

struct Running<'a> {
    core: &'a Core,
    _scope: Scope,
    _site: SiteScope,
    outer_tracer: Option<Rc<dyn Observer>>,
}

impl<'a> Running<'a> {
    fn begin(core: &'a Rc<Core>) -> io::Result<Self> {
        if core.run.is_running.replace(true) {
            return Err(already_running());
        }
        core.rouse_host();
        core.run.phase.set(Phase::Main);
        core.run.exit_code.set(0);
        core.scheduler().allow_held_writes(core.config.batches_writes);
        core.tell(|observer| observer.wake(Phase::Main, core.turn()));
        let tracing = core.observation.as_ref().filter(|observation| observation.extras.marks);
        let outer_tracer = context::set_tracer(tracing.map(|observation| observation.observer.clone()));
        Ok(Self { core, _scope: Scope::enter(Some(core.clone())), _site: SiteScope::enter(None), outer_tracer })
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        self.core.scheduler().allow_held_writes(false);
        context::set_tracer(self.outer_tracer.take());
        self.core.tell(|observer| observer.rest());
        self.core.run.is_running.set(false);
        self.core.mailbox.forget_stop();
    }
}
