//! A worker's own thread, from its scheduler to its exit code.

use crate::config::Config;
use crate::context;
use crate::mailbox::Mark;
use crate::panic::Panic;
use crate::remote::Remote;
use crate::run::event_loop::EventLoop;
use crate::sync::{Mutex, lock};
use phaseloop_scheduler::{PhaseScheduler, Site};
use std::io;
use std::sync::Arc;

/// The exit code of a worker that has failed or been terminated.
pub(super) const FAILURE: i32 = 1;

/// The parent shares it, so a backend that drops a worker unrun drops none of the user's values.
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

impl Shared {
    pub(super) fn new(site: Site, config: Config, main: impl FnOnce() + Send + 'static) -> Arc<Self> {
        let state = Mutex::new(State { main: Some(Box::new(main)), ..State::default() });
        Arc::new(Self { site, mark: context::mark(), config, state })
    }

    /// Runs the worker's loop to its end on this thread. It does not panic.
    pub(super) fn run_to_end(&self, scheduler: io::Result<Box<dyn PhaseScheduler>>) {
        let outcome = Panic::catch(self.site, || self.run(scheduler?));
        lock(&self.state).outcome = Some(outcome.unwrap_or_else(|panic| Err((*panic).into())));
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
