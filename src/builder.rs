//! The settings of a loop.

use crate::backend::Backend;
use crate::diagnostics::Diagnostics;
use crate::event_loop::Loop;
use phaseloop_core::Panic;
use phaseloop_core::embed::Engine;
use phaseloop_core::internal::{Config, EventLoop, invalid};
use phaseloop_io::internal::Settings;
use phaseloop_pool::PoolSizes;
use phaseloop_scheduler::PhaseScheduler;
use std::net::IpAddr;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io};

/// Makes a [`Loop`] with other settings than the default ones. Each number must be at least 1.
///
/// ```
/// let event_loop = phaseloop::Builder::new()
///     .job_threads(2)
///     .on_panic(|panic| eprintln!("carrying on after this: {panic}"))
///     .build()?;
/// event_loop.run(|| println!("running on {}", phaseloop::backend_name()))?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct Builder {
    backend: Backend,
    scheduler: Option<Box<dyn PhaseScheduler>>,
    on_panic: Option<Box<dyn FnMut(Panic)>>,
    engine: Option<Rc<dyn Engine>>,
    diagnostics: Diagnostics,
    pool: PoolSizes,
    config: Config,
    io: Settings,
}

impl Builder {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the backend. Any but [`Backend::Auto`], the default, takes precedence over `PHASELOOP_BACKEND`.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, scheduler: None, ..self }
    }

    /// Runs the loop on a scheduler of your own, in place of a [`backend`](Self::backend) and its threads.
    pub fn scheduler(self, scheduler: Box<dyn PhaseScheduler>) -> Self {
        Self { scheduler: Some(scheduler), ..self }
    }

    /// Handles panics that no one waits for, like Node's `uncaughtException`.
    ///
    /// The handler runs at once, and the loop then carries on with the usual drain. Without a handler, or if it panics
    /// itself, the panic leaves `run`.
    pub fn on_panic(self, handler: impl FnMut(Panic) + 'static) -> Self {
        Self { on_panic: Some(Box::new(handler)), ..self }
    }

    /// Makes a script engine's jobs a part of each drain.
    pub fn engine(self, engine: impl Engine) -> Self {
        Self { engine: Some(Rc::new(engine)), ..self }
    }

    /// Runs a tokio runtime on the loop's thread, so that crates which use tokio's sockets, timers and `spawn` work.
    /// Each worker gets one too.
    ///
    /// tokio's tasks run in the poll phase, and can use this crate's handles. A task of this loop that is waiting now holds
    /// the loop, since it may be waiting for tokio. The loop sleeps on tokio's timer, so its own can be 1 ms later.
    #[cfg(all(feature = "tokio-runtime", unix))]
    #[track_caller]
    pub fn tokio_runtime(mut self) -> Self {
        let start = Arc::new(crate::tokio_runtime::Tokio::start);
        self.config.guest = Some(phaseloop_core::internal::GuestFactory(crate::scheduler::Site::caller(), start));
        self
    }

    /// Switches on the watchdog, metrics or a trace.
    ///
    /// ```
    /// use phaseloop::diagnostics::{Diagnostics, Report};
    /// use std::time::Duration;
    ///
    /// let (sender, reports) = std::sync::mpsc::channel();
    /// let diagnostics = Diagnostics::new().watchdog().on_report(move |report| _ = sender.send(report));
    /// phaseloop::Builder::new().diagnostics(diagnostics).build()?.run(|| {
    ///     let Ok(Report::Blocked(stall)) = reports.recv() else { panic!() };
    ///     assert!(stall.duration >= Duration::from_millis(100));
    /// })?;
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn diagnostics(self, diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..self }
    }

    /// The most threads for [`spawn_blocking`](crate::spawn_blocking). The default is 4. They start on demand.
    pub fn job_threads(mut self, threads: usize) -> Self {
        self.pool.jobs = threads;
        self
    }

    /// The most threads for file calls. The default is 4. They start on demand.
    pub fn file_threads(mut self, threads: usize) -> Self {
        self.pool.files = threads;
        self
    }

    /// The most threads for looking up host names. The default is 4. They start on demand.
    pub fn lookup_threads(mut self, threads: usize) -> Self {
        self.pool.lookups = threads;
        self
    }

    /// Finds the addresses of hosts with `resolve` in place of the system's `getaddrinfo`. It may block.
    pub fn resolver(mut self, resolve: impl Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync + 'static) -> Self {
        self.io.resolver = Some(Arc::new(resolve));
        self
    }

    /// The most connections that one listener accepts in one turn. The default is 128; Node's is 1.
    pub fn accepts_per_turn(mut self, connections: u32) -> Self {
        self.io.accepts_per_turn = connections;
        self
    }

    /// The most chunks, of up to 64 KiB, that one stream receives in one turn. The default is 1, so that bulk
    /// transfers do not delay other connections; Node's is 32.
    pub fn reads_per_turn(mut self, chunks: u32) -> Self {
        self.io.reads_per_turn = chunks;
        self
    }

    /// Whether small writes to TCP connections are sent together while several connections are ready. That is the default,
    /// and happens only on io_uring. Node sends each at once.
    ///
    /// Such writes reach the kernel before the poll phase ends, the loop stops or the process exits, and within 20 ms if
    /// a callback blocks. Only a process that is killed, aborts, or calls `exec` or `_exit` in that moment loses them.
    /// A stream's `flushed` sends them at once.
    pub fn batch_writes(mut self, is_allowed: bool) -> Self {
        self.config.batches_writes = is_allowed;
        self
    }

    /// How many bytes a stream queues, in each direction, before it pushes back. The default is 64 KiB, as in Node.
    pub fn high_water_mark(mut self, bytes: usize) -> Self {
        self.io.high_water_mark = bytes;
        self
    }

    /// How often a task may be woken or find I/O ready in one drain, before it has to wait for the check phase.
    /// The default is 64.
    pub fn task_budget(mut self, polls: u32) -> Self {
        self.config.task_budget = polls;
        self
    }

    /// Starts the backend. Fails if it is not available, if a setting is not valid, or if a trace cannot be written.
    #[track_caller]
    pub fn build(mut self) -> io::Result<Loop> {
        let PoolSizes { jobs, files, lookups, .. } = self.pool;
        let numbers = [
            ("job_threads", jobs),
            ("file_threads", files),
            ("lookup_threads", lookups),
            ("accepts_per_turn", self.io.accepts_per_turn as usize),
            ("reads_per_turn", self.io.reads_per_turn as usize),
            ("high_water_mark", self.io.high_water_mark),
            ("task_budget", self.config.task_budget as usize),
        ];
        if let Some((name, _)) = numbers.into_iter().find(|&(_, number)| number == 0) {
            return Err(invalid(format!("`{name}` must be at least 1")));
        }
        self.config.io = Arc::new(self.io);
        #[cfg(feature = "sim")]
        if let (None, Some(simulator)) = (&self.scheduler, crate::sim::Simulator::current()) {
            self.scheduler = Some(simulator.scheduler_with_threads(jobs, files, lookups));
        }
        let choice = self.scheduler.map_or_else(|| self.backend.choose(self.pool), |scheduler| Ok(scheduler.into()))?;
        self.config.observer = self.diagnostics.start()?;
        let inner = EventLoop::new(choice.scheduler, self.config)?;
        if let Some(handler) = self.on_panic {
            inner.on_panic(handler);
        }
        if let Some(engine) = self.engine {
            inner.set_engine(engine);
        }
        Ok(Loop { inner, passed_over: choice.passed_over })
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Builder");
        fields.field("backend", &self.backend).field("pool", &self.pool).field("config", &self.config);
        fields.field("io", &self.io);
        fields.finish_non_exhaustive()
    }
}
