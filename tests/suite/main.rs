//! The behaviour of the public API, on each backend.

#![cfg_attr(windows, allow(unused_imports, dead_code, reason = "the tests that are skipped there use them"))]

mod backends;
mod basics;
mod before_poll;
mod broadcasts;
mod cached_files;
mod cancelling;
#[cfg(unix)]
mod channels;
#[cfg(unix)]
mod children;
#[cfg(unix)]
mod cluster;
mod context;
mod ecosystem;
mod embedding;
mod examples;
mod fairness;
mod file_server;
mod files;
mod foreign_loops;
mod handles;
mod holders;
mod immediates;
mod jobs;
mod lifecycle;
mod listeners;
mod lookups;
mod macros;
mod metrics;
mod nothing_lost;
mod open_files;
mod own_backend;
mod panics;
mod paths;
#[cfg(unix)]
mod pipes;
mod ports;
mod remote;
#[cfg(unix)]
mod rerun;
mod sending_files;
mod serve;
mod simulator;
mod sockets;
mod stacks;
mod standard_streams;
mod stream_callbacks;
mod stream_futures;
mod tasks;
#[cfg(unix)]
mod terminals;
mod timers;
#[cfg(unix)]
mod tokio_runtime;
mod traces;
mod udp;
mod watchdog;
mod watching;
#[cfg(windows)]
mod windows;
mod workers;

phaseloop_tests::skipped_on_windows! {
    channels: "Windows has no channels to children",
    children: "they run Unix programs, and `windows` has the same for its own",
    cluster: "Windows has no channels to children",
    pipes: "Windows has no descriptors to adopt",
    rerun: "they use a pseudo-terminal, and `windows` runs the example",
    terminals: "Windows has no pseudo-terminals here",
    tokio_runtime: "`tokio_runtime` needs Unix",
    cached_files: "only Linux reads from its cache",
    stacks: "only Linux can read the stack of another thread",
}
