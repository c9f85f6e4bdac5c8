//! A simulated world for phaseloop: virtual time, a network, files, a pool and workers, all decided by a seed.
//!
//! [`explore`] runs an unchanged program under many seeds, and says which order breaks it. A [`Simulator`] is one world,
//! for a test that decides the order itself.
//!
//! ```
//! phaseloop_sim::explore(|| {
//!     // Each loop that is built here is simulated.
//! });
//! ```

#![forbid(unsafe_code)]

mod call;
mod clock;
mod codes;
mod explorer;
mod fs;
mod hosts;
mod net;
mod parts;
mod pool;
mod readiness;
mod schedule;
mod scheduler;
mod script;
mod settings;
mod signals;
mod simulator;
mod threads;
mod turns;
mod waits;
mod world;

pub use explorer::{Explorer, Failure, Verdict, explore};
pub use script::Completion;
pub use settings::Settings;
pub use simulator::Simulator;

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

const NAME: &str = "sim";

/// How many threads a pool has for jobs, files and lookups.
type ThreadCounts = [usize; 3];

fn errno(code: i32) -> io::Error {
    io::Error::from_raw_os_error(code)
}

/// No user code runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
