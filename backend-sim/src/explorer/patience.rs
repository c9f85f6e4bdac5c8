//! The last resort, for a run that never comes back to its loop, so that no budget can end it.

use super::failure::command;
use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);

/// The status of a test that has failed.
const FAILED: i32 = 101;

#[derive(Default)]
pub(super) struct Progress {
    runs: AtomicU64,
    seed: AtomicU64,
}

impl Progress {
    pub(super) fn begin(&self, seed: u64) {
        self.seed.store(seed, Relaxed);
        self.runs.fetch_add(1, Relaxed);
    }
}

pub(super) fn watching<T>(explore: impl FnOnce(&Progress) -> T) -> T {
    let (progress, command) = (&Progress::default(), command());
    thread::scope(|scope| {
        let (_is_exploring, has_ended) = mpsc::channel::<()>();
        let watch = move || {
            let (mut runs, mut since) = (0, Instant::now());
            while has_ended.recv_timeout(PATIENCE / 20) == Err(RecvTimeoutError::Timeout) {
                if std::mem::replace(&mut runs, progress.runs.load(Relaxed)) != runs {
                    since = Instant::now();
                } else if since.elapsed() >= PATIENCE {
                    give_up(progress.seed.load(Relaxed), &command);
                }
            }
        };
        // Without the thread, only this last resort is lost.
        _ = thread::Builder::new().spawn_scoped(scope, watch);
        explore(progress)
    })
}

fn give_up(seed: u64, command: &str) -> ! {
    let cause = "It is in an endless loop, or waits for something that is not simulated.";
    _ = writeln!(io::stderr(), "seed {seed} has run for a minute. {cause}\n  PHASELOOP_SEED={seed} {command}");
    std::process::exit(FAILED);
}
