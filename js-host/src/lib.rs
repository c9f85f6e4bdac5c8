//! Runs Node.js scripts on phaseloop and QuickJS, in Node's order. Start with [`Runtime`].
//!
//! The Rust half joins the engine to the loop, and gives the modules in `lib` their native functions.

mod callback;
mod code_cache;
pub mod diagnose;
mod engine;
mod host;
mod native;
mod runtime;

pub use code_cache::CodeCache;
pub use runtime::{Error, Runtime, Script};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Builds a loop that reads, accepts and sends as Node does. Workers inherit that.
pub fn loop_builder() -> phaseloop::Builder {
    phaseloop::Builder::new().accepts_per_turn(1).reads_per_turn(32).batch_writes(false)
}

/// No script runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
