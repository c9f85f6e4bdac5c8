//! What threads meet through. In unit tests it is loom's.

#[cfg(test)]
pub(crate) use phaseloop_loom::{Mutex, MutexGuard, atomic, channel, thread_local};
#[cfg(not(test))]
pub(crate) use {
    crossbeam_channel as channel,
    std::sync::{Mutex, MutexGuard, atomic},
    std::thread_local,
};

/// No user code runs under these locks, so a poisoned one still guards a sound value.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
