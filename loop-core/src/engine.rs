//! A script engine's share in each drain.

/// A script engine's own queue of promise jobs, as a part of each drain.
///
/// Jobs run after the ticks, and before any tick that they queue. Tasks and [`queue_microtask`](crate::queue_microtask)
/// go ahead of them, so a script's own `queueMicrotask` belongs in the engine's queue.
///
/// The loop drops its engine after all callbacks and tasks, which may therefore hold the engine's values.
pub trait Engine: 'static {
    /// Runs the oldest job, or returns `false` if there is none.
    fn run_job(&self) -> bool;

    /// Called when no tick, microtask or job is left: the time to judge unhandled rejections. If it may have queued
    /// anything, it returns `true`, and the drain starts over.
    fn on_quiet(&self) -> bool {
        false
    }
}

impl<E: Engine + ?Sized> Engine for std::rc::Rc<E> {
    fn run_job(&self) -> bool {
        E::run_job(self)
    }

    fn on_quiet(&self) -> bool {
        E::on_quiet(self)
    }
}
