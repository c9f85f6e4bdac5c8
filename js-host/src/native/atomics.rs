//! `Atomics.wait`, `waitAsync` and `notify`. The engine's own wait could not be ended by `terminate`.

use super::{Exports, Family, Handle};
use crate::callback::Callback;
use crate::engine::{self, Bytes};
use phaseloop::embed;
use phaseloop::worker::{self, Port};
use rquickjs::{Ctx, Exception, Result};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How soon a waiting worker notices that it has been terminated.
const LOOK_UP_EVERY: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Waiters {
    /// Oldest first.
    waiting: Mutex<Vec<Arc<Waiter>>>,
    notified: Condvar,
}

struct Waiter {
    address: usize,
    /// How to reach the loop of a waiter that does not block.
    port: Option<Port<()>>,
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("waitAt", wait)?;
    exports.add("watchCell", watch)?;
    exports.add("unwatchCell", unwatch)?;
    exports.add("notifyAt", notify)
}

fn waiting(family: &Family) -> MutexGuard<'_, Vec<Arc<Waiter>>> {
    crate::lock(&family.waiters.waiting)
}

/// Adds a waiter if the cell has the expected value. The lock is held, so that a change that this misses is followed
/// by a notification that it does not.
fn enlist(cell: &Bytes<'_>, expected: &Bytes<'_>, port: Option<Port<()>>) -> Option<Arc<Waiter>> {
    let family = Family::current();
    let mut waiting = waiting(&family);
    let waiter = (cell.to_vec() == expected.to_vec()).then(|| Arc::new(Waiter { address: cell.address(), port }))?;
    waiting.push(waiter.clone());
    Some(waiter)
}

/// Says whether it was still waiting.
fn withdraw(waiting: &mut Vec<Arc<Waiter>>, waiter: &Arc<Waiter>) -> bool {
    waiting.extract_if(.., |other| Arc::ptr_eq(other, waiter)).count() > 0
}

fn notify(cell: Bytes<'_>, most: f64) -> usize {
    let family = Family::current();
    let (address, mut waiting) = (cell.address(), waiting(&family));
    // Those of workers that have ended.
    waiting.retain(|waiter| !waiter.port.as_ref().is_some_and(Port::is_closed));
    let woken = Vec::from_iter(waiting.extract_if(.., |waiter| waiter.address == address).take(most as usize));
    // A simulation may run another thread inside a post.
    drop(waiting);
    for port in woken.iter().filter_map(|waiter| waiter.port.as_ref()) {
        _ = port.post(());
    }
    family.waiters.notified.notify_all();
    woken.len()
}

fn watch(cell: Bytes<'_>, expected: Bytes<'_>, notified: Callback) -> Option<Handle<Arc<Waiter>>> {
    let (ours, theirs) = worker::channel();
    let waiter = enlist(&cell, &expected, Some(theirs))?;
    ours.set_ref(false);
    ours.on_message(move |port, ()| {
        port.close();
        notified.call(());
    });
    Some(Handle::new(waiter))
}

/// Closing the port drops the script's callback, which may hold this waiter.
fn unwatch(waiter: Handle<Arc<Waiter>>) -> bool {
    let was_waiting = withdraw(&mut waiting(&Family::current()), &waiter);
    waiter.port.iter().filter(|_| was_waiting).for_each(Port::close);
    was_waiting
}

fn wait(ctx: Ctx<'_>, cell: Bytes<'_>, expected: Bytes<'_>, millis: f64) -> Result<&'static str> {
    super::simulation::refuse("waiting on shared memory")
        .map_err(|error| Exception::throw_message(&ctx, &error.to_string()))?;
    let (began, limit) = (Instant::now(), Duration::try_from_secs_f64(millis / 1000.0).unwrap_or(Duration::MAX));
    let Some(waiter) = enlist(&cell, &expected, None) else { return Ok("not-equal") };
    let family = Family::current();
    let mut waiting = waiting(&family);
    while waiting.iter().any(|other| Arc::ptr_eq(other, &waiter)) {
        let left = limit.saturating_sub(began.elapsed());
        if left.is_zero() || embed::is_stopping() {
            withdraw(&mut waiting, &waiter);
            return if left.is_zero() { Ok("timed-out") } else { Err(engine::interrupt(&ctx)) };
        }
        waiting = family
            .waiters
            .notified
            .wait_timeout(waiting, left.min(LOOK_UP_EVERY))
            .unwrap_or_else(PoisonError::into_inner)
            .0;
    }
    Ok("ok")
}
