//! What follows each callback: ticks until none is left, then microtasks until none is left, and again until all is quiet.

use super::throw::{Attempt, Break};
use super::{Driver, Halt, Step};
use crate::engine::Engine;
use crate::observer::Activity;
use crate::state::queues::Microtask;
use crate::task::MainTask;

impl Driver<'_> {
    #[inline]
    pub(super) fn drain_queues(&mut self) -> Attempt {
        if self.core.queues.needs_drain() || self.core.has_engine() { self.drain_until_quiet() } else { Ok(()) }
    }

    fn drain_until_quiet(&mut self) -> Attempt {
        let drained = self.rounds();
        if let Err(Break::Halt(_)) = drained {
            return drained;
        }
        self.core.run.drain.update(|drain| drain + 1);
        if self.main.as_ref().is_some_and(MainTask::is_finished) { Err(Halt::MainFinished.into()) } else { drained }
    }

    #[inline]
    fn rounds(&mut self) -> Attempt {
        loop {
            self.ticks()?;
            self.microtasks()?;
            if self.core.queues.ticks.is_empty() && !self.ask_engine(|engine| engine.on_quiet())? {
                return Ok(());
            }
        }
    }

    #[inline]
    fn ticks(&mut self) -> Attempt {
        while let Some(tick) = self.core.queues.ticks.pop() {
            self.core.call_as(Activity::Tick, tick);
            self.heed_throw()?;
        }
        Ok(())
    }

    #[inline]
    fn microtasks(&mut self) -> Step {
        let core = self.core;
        loop {
            while let Some(microtask) = core.queues.microtasks.pop() {
                match (microtask, &mut self.main) {
                    (Microtask::Call(callback), _) => core.call_as(Activity::Microtask, callback),
                    (Microtask::Poll(task), Some(main)) if main.is(task) => main.poll(),
                    (Microtask::Poll(task), _) => core.poll_task(task),
                    (Microtask::Start(task, depth), _) => core.start_task(task, depth),
                }
                self.ignore_throw();
                self.heed_stop()?;
            }
            if !self.ask_engine(|engine| engine.run_job())? {
                return Ok(());
            }
        }
    }

    /// Whether there is an engine, and it did something.
    #[inline]
    fn ask_engine(&self, ask: impl FnOnce(&dyn Engine) -> bool) -> Step<bool> {
        let Some(engine) = self.core.engine.borrow().clone() else { return Ok(false) };
        // After a panic it may have more to do.
        let mut was_busy = true;
        let mut observed = self.core.observe(Activity::EngineJob, engine.site);
        self.core.catch(engine.site, || was_busy = ask(&engine.f));
        observed.was_busy = was_busy;
        drop(observed);
        self.ignore_throw();
        self.heed_stop().map(|()| was_busy)
    }
}
