//! What the programs of the comparison share.
//!
//! A contestant is run as `PROGRAM WORKLOAD N K PATH`. It does `N` operations and prints a [`Sample`], or exits with
//! status 2 if it lacks the workload.
//!
//! | Workload | What it does |
//! |---|---|
//! | `timers` | Sets `N` timers with the delays of [`delay`], and waits for all |
//! | `churn` | Sets and clears `N` timers while `K` others are pending |
//! | `chain`, `burst` | `N` immediates: each set by the one before, or all at once |
//! | `tick`, `spawn` | `N` ticks or tasks: each queued by the one before, or all at once |
//! | `pool` | `N` empty jobs on four threads, `K` in flight |
//! | `read`, `stat` | Reads or examines the 4 KiB file `PATH` `N` times, `K` in flight |
//! | `echo` | Prints a port of 127.0.0.1, and echoes on it |
//! | `late` | `N` timeouts of 1 to 5 ms, one after another, beside a flooded echo. The wall time is their p99 lateness |

mod meter;
mod workload;

pub use meter::{Meter, Sample, percentile_99, status_bytes};
pub use workload::{FILE_SIZE, Workload, delay, far_delay, lacks_workload};
