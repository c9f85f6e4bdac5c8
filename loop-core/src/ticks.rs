//! The two queues that are drained after every callback.

use crate::callback::Callback;
use crate::state::current;
use crate::state::queues::Microtask;

/// Runs `f` once the current callback has returned, ahead of microtasks, like `process.nextTick`.
///
/// Queued from a microtask or a task, it waits until no microtask is left. Ticks have no budget: an endless chain
/// of them starves the loop, where [`set_immediate`](crate::set_immediate) would not.
#[inline]
#[track_caller]
pub fn next_tick(f: impl FnOnce() + 'static) {
    current::get("next_tick").in_tick(Callback::of_user(f));
}

/// Runs `f` once no tick is left, in one queue with woken tasks, like `queueMicrotask`.
#[inline]
#[track_caller]
pub fn queue_microtask(f: impl FnOnce() + 'static) {
    current::get("queue_microtask").in_microtask(Microtask::Call(Callback::of_user(f)));
}
