//! What this process holds, on Linux.

use std::time::{Duration, Instant};

/// With the one that lists them.
pub fn open_descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

/// With those of io_uring.
pub fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

/// The threads that the kernel has started for io_uring.
pub fn ring_workers() -> usize {
    let names = std::fs::read_dir("/proc/self/task").unwrap().flatten().map(|task| task.path().join("comm"));
    names.flat_map(std::fs::read_to_string).filter(|name| name.starts_with("iou-wrk")).count()
}

/// For what a thread that is on its way out holds a moment longer.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(20), "it does not happen");
        std::thread::sleep(Duration::from_millis(1));
    }
}
