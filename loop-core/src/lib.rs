//! The heart of [phaseloop](https://docs.rs/phaseloop): phases, timers, queues, tasks, liveness and the portable
//! I/O types.
//!
//! This crate makes no OS call and reads no clock. All of that crosses [`scheduler::PhaseScheduler`].
//! Programs depend on `phaseloop`, which adds the backends; only a backend depends on this crate.

#![forbid(unsafe_code)]

pub mod context;
pub mod diagnostics;
pub mod embed;
pub mod fs;
pub mod net;
pub mod os;
pub mod process;
pub mod scheduler;
pub mod signal;
pub mod stdio;
pub mod stream;
pub mod task;
pub mod time;
pub mod worker;

mod callback;
mod current;
mod error;
mod event_loop;
mod feed;
mod immediate;
mod inbox;
mod job;
mod lifecycle;
mod mailbox;
mod operations;
mod outcome;
mod panic;
mod phase;
mod remote;
mod request;
mod resource;
mod simulation;
mod state;
mod table;
mod ticks;
#[cfg(feature = "tokio")]
mod tokio_io;
mod turn;

pub use error::os_error_code;
pub use event_loop::{Config, EventLoop, Exit, Status};
pub use immediate::{Immediate, ImmediateFuture, immediate, set_immediate};
pub use job::spawn_blocking;
pub use lifecycle::{
    KeepAlive, backend_name, current_phase, current_turn, exit, keep_alive, on_before_exit, on_exit, stop,
};
pub use panic::Panic;
pub use phase::Phase;
pub use remote::{Remote, remote};
pub use request::{Canceller, Request};
pub use ticks::{next_tick, queue_microtask};
