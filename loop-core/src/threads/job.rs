//! Closures that run on the pool.

use crate::diagnostics::Site;
use crate::error::cancelled;
use crate::request::Request;
use crate::run::current::{self, Scope};
use crate::run::panic::Panic;
use crate::scheduler::{Op, Reply};
use crate::threads::sync::{Mutex, lock};
use std::sync::Arc;
use std::{fmt, io};

/// Runs `f` on a thread of the pool, and reports its result in the poll phase.
///
/// Jobs start in order, at once if a thread is free, and have threads of their own, so they cannot starve file calls.
/// If `f` panics, the request fails with the [`Panic`] inside; if no one waits for it, the panic is uncaught.
#[track_caller]
pub fn spawn_blocking<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> Request<T> {
    let site = Site::caller();
    let work = Arc::new(Work { site, stage: Mutex::new(Stage::Queued(f)) });
    let (job, claim) = (Job(work.clone()), Claim(Some(work)));
    Request::submit(&current::get("spawn_blocking"), site, Op::Job(job), move |result| claim.result(result?))
}

/// A closure for a scheduler to run, on any thread.
///
/// The loop shares it, so dropping a job that has not run drops none of the user's values.
pub struct Job(Arc<dyn Run>);

impl Job {
    /// Runs the closure and keeps its result, or its panic, for the loop.
    pub fn run(self) {
        // A job sees no loop, even when a simulator runs it on the loop's thread.
        let _scope = Scope::enter(None);
        self.0.run();
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

trait Run: Send + Sync {
    fn run(&self);
}

struct Work<F, T> {
    site: Site,
    stage: Mutex<Stage<F, T>>,
}

enum Stage<F, T> {
    Queued(F),
    Finished(Result<T, Box<Panic>>),
    Empty,
}

impl<F, T> Work<F, T> {
    fn take(&self) -> Stage<F, T> {
        std::mem::replace(&mut lock(&self.stage), Stage::Empty)
    }
}

impl<F: FnOnce() -> T + Send, T: Send> Run for Work<F, T> {
    fn run(&self) {
        if let Stage::Queued(f) = self.take() {
            let result = Panic::catch(self.site, f);
            *lock(&self.stage) = Stage::Finished(result);
        }
    }
}

/// The loop's share of a job. When the loop is dropped, it withdraws a closure that has not started.
struct Claim<F, T>(Option<Arc<Work<F, T>>>);

impl<F, T> Claim<F, T> {
    fn take(&mut self) -> Stage<F, T> {
        self.0.take().map_or(Stage::Empty, |work| work.take())
    }

    fn result(mut self, reply: Reply) -> io::Result<T> {
        match (self.take(), reply) {
            (Stage::Finished(result), _) => result.map_err(|panic| (*panic).into()),
            (_, Reply::Cancelled) => Err(cancelled("job")),
            (_, reply) => Err(reply.unexpected()),
        }
    }
}

impl<F, T> Drop for Claim<F, T> {
    fn drop(&mut self) {
        drop(self.take());
    }
}
