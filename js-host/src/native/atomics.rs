//! `Atomics.wait` and `Atomics.notify`. The engine's own wait could not be ended by `terminate`.

use super::Exports;
use crate::engine::{self, Bytes};
use phaseloop::embed;
use rquickjs::{Ctx, Result};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

/// How soon a waiting worker notices that it has been terminated.
const LOOK_UP_EVERY: Duration = Duration::from_millis(50);

/// Each waiting thread and its address, oldest first.
static WAITING: Mutex<Vec<(ThreadId, usize)>> = Mutex::new(Vec::new());
static NOTIFIED: Condvar = Condvar::new();

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("waitAt", wait)?;
    exports.add("notifyAt", |cell: Bytes<'_>, most: f64| {
        let address = cell.address();
        let woken = waiting().extract_if(.., |(_, awaited)| *awaited == address).take(most as usize).count();
        NOTIFIED.notify_all();
        woken
    })
}

fn waiting() -> MutexGuard<'static, Vec<(ThreadId, usize)>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn wait(ctx: Ctx<'_>, cell: Bytes<'_>, expected: Bytes<'_>, millis: f64) -> Result<&'static str> {
    let (began, limit) = (Instant::now(), Duration::try_from_secs_f64(millis / 1000.0).unwrap_or(Duration::MAX));
    let (waiter, mut waiting) = ((thread::current().id(), cell.address()), waiting());
    // Under the lock, so that a change that this misses is followed by a notification that it does not.
    if cell.to_vec() != expected.to_vec() {
        return Ok("not-equal");
    }
    waiting.push(waiter);
    while waiting.contains(&waiter) {
        let left = limit.saturating_sub(began.elapsed());
        if left.is_zero() || embed::is_stopping() {
            waiting.retain(|other| *other != waiter);
            return if left.is_zero() { Ok("timed-out") } else { Err(engine::interrupt(&ctx)) };
        }
        waiting = NOTIFIED.wait_timeout(waiting, left.min(LOOK_UP_EVERY)).unwrap_or_else(PoisonError::into_inner).0;
    }
    Ok("ok")
}
