//! Runs Node.js scripts on phaseloop and QuickJS, in Node's order. Start with [`Runtime`].
//!
//! The Rust half joins the engine to the loop, and gives the modules in `lib` their native functions.

mod callback;
#[doc(hidden)]
pub mod command;
mod diagnose;
mod engine;
mod host;
mod limits;
mod native;
mod runtime;

pub use runtime::{Error, Runtime, Script};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Builds a loop that reads and accepts as much in one turn as Node does. Workers inherit that.
pub fn loop_builder() -> phaseloop::Builder {
    phaseloop::Builder::new().accepts_per_turn(1).reads_per_turn(32).batch_writes(false)
}

/// No script runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
