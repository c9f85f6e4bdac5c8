//! What a contestant is asked to do.

use std::time::Duration;
use std::{env, process};

/// The size of the file that is read.
pub const FILE_SIZE: usize = 4096;

/// A contestant that is forgotten ends by itself after this many seconds.
const TIME_LIMIT: u32 = 60;

/// The command line of a contestant.
#[derive(Debug)]
pub struct Workload {
    /// One of those in the crate's table.
    pub name: String,
    /// `N`.
    pub operations: usize,
    /// `K`.
    pub at_once: usize,
    /// `PATH`.
    pub path: &'static str,
}

impl Workload {
    /// Reads the command line, and starts the time limit.
    pub fn from_arguments() -> Self {
        nix::unistd::alarm::set(TIME_LIMIT);
        let word = |place| env::args().nth(place);
        let number = |place| word(place).map_or(0, |word| word.parse().expect("N and K are whole numbers"));
        let [name, path] = [1, 4].map(|place| word(place).unwrap_or_default());
        Self { name, operations: number(2), at_once: number(3), path: path.leak() }
    }
}

/// From 1 to 1000 ms, evenly used and scattered.
#[inline]
pub fn delay(timer: usize) -> Duration {
    Duration::from_millis(millis(timer))
}

/// The same, for a timer that must never fire.
#[inline]
pub fn far_delay(timer: usize) -> Duration {
    Duration::from_millis(u64::from(TIME_LIMIT) * 1000 + millis(timer))
}

#[inline]
fn millis(timer: usize) -> u64 {
    1 + (timer as u64 * 7919) % 1000
}

/// Ends a contestant that cannot do the workload.
pub fn lacks_workload() -> ! {
    process::exit(2)
}
