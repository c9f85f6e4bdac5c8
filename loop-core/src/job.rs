//! Closures that run on the pool.

use crate::holders::{HolderKind, Sort};
use crate::panic::Panic;
use crate::request::Request;
use crate::state::current::{self, Scope};
use crate::state::operations::WorkKind;
use phaseloop_scheduler::internal::call;
use phaseloop_scheduler::{Job, Site};
use std::fmt;

static JOB: WorkKind<Job> = WorkKind {
    sort: Sort(HolderKind::Request, "a job"),
    start: |scheduler, id, job, label| scheduler.threads()?.start_job(id, job, label),
};

/// Runs `f` on a thread of the pool, and reports its result in the poll phase.
///
/// Jobs start in order, at once if a thread is free, and have threads of their own, so they cannot starve file calls.
/// If `f` panics, the request fails with the [`Panic`] inside; if no one waits for it, the panic is uncaught.
///
/// Giving up on the wait drops `f` if it has not started. Otherwise it runs to its end, but no longer holds the loop.
#[track_caller]
pub fn spawn_blocking<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> Request<T> {
    let site = Site::caller();
    let job = call(AJob, move |(), _| {
        // A job sees no loop, even when a simulator runs it on the loop's thread.
        let _scope = Scope::enter(None);
        Panic::catch(site, f).map_err(|panic| (*panic).into())
    });
    Request::of_call(&current::get("spawn_blocking"), site, &JOB, job, |result, _| result)
}

struct AJob;

impl fmt::Display for AJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("job")
    }
}
