//! A worker's own thread, from its scheduler to its exit code.

use crate::context;
use crate::diagnostics::{Mark, Site};
use crate::run::config::Config;
use crate::run::event_loop::EventLoop;
use crate::run::panic::Panic;
use crate::scheduler::PhaseScheduler;
use crate::threads::remote::Remote;
use crate::threads::sync::{Mutex, lock};
use std::sync::Arc;
use std::{fmt, io};

/// The exit code of a worker that has failed or been terminated.
pub(super) const FAILURE: i32 = 1;

/// A worker for a scheduler to start.
///
/// The loop shares it, so dropping one that has not run drops none of the user's values.
#[non_exhaustive]
pub struct WorkerStart {
    /// The name for its thread.
    pub name: String,
    /// The size for its thread's stack, if not the default.
    pub stack_size: Option<usize>,
    pub(super) shared: Arc<Shared>,
}

pub(super) struct Shared {
    site: Site,
    mark: Option<Mark>,
    config: Config,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    main: Option<Box<dyn FnOnce() + Send>>,
    remote: Option<Remote>,
    is_terminated: bool,
    outcome: Option<io::Result<i32>>,
}

impl WorkerStart {
    /// Runs the worker's loop to its end on this thread, with a scheduler that was made here. It does not panic.
    pub fn run(self, scheduler: io::Result<Box<dyn PhaseScheduler>>) {
        let shared = &self.shared;
        let outcome = Panic::catch(shared.site, || shared.run(scheduler?));
        lock(&shared.state).outcome = Some(outcome.unwrap_or_else(|panic| Err((*panic).into())));
    }
}

impl Shared {
    pub(super) fn new(site: Site, config: Config, main: impl FnOnce() + Send + 'static) -> Arc<Self> {
        let state = Mutex::new(State { main: Some(Box::new(main)), ..State::default() });
        Arc::new(Self { site, mark: context::mark(), config, state })
    }

    fn run(&self, scheduler: Box<dyn PhaseScheduler>) -> io::Result<i32> {
        let event_loop = EventLoop::new(scheduler, self.config.clone())?;
        let remote = event_loop.remote();
        let mut state = lock(&self.state);
        let main = if state.is_terminated { None } else { state.main.take() };
        let Some(main) = main else { return Ok(FAILURE) };
        state.remote = Some(remote.clone());
        drop(state);
        // As in Node, the script starts inside poll.
        remote.post_from(self.site, self.mark.clone(), main)?;
        remote.set_ref(false);
        let exit = event_loop.run_keeping_panic()?;
        Ok(if exit.was_stopped() && lock(&self.state).is_terminated { FAILURE } else { exit.code() })
    }

    pub(super) fn terminate(&self) {
        let mut state = lock(&self.state);
        state.is_terminated = true;
        state.remote.iter().for_each(Remote::stop);
    }

    /// Also drops a script that has not run, which closes its port.
    pub(super) fn take_outcome(&self) -> Option<io::Result<i32>> {
        let (main, outcome) = {
            let state = &mut *lock(&self.state);
            state.remote = None;
            (state.main.take(), state.outcome.take())
        };
        drop(main);
        outcome
    }
}

impl fmt::Debug for WorkerStart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkerStart").field("name", &self.name).finish_non_exhaustive()
    }
}
