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

mod error;
mod queues;
mod request;
mod resource;
mod run;
mod table;
mod threads;

pub use error::os_error_code;
pub use queues::immediate::{Immediate, ImmediateFuture, immediate, set_immediate};
pub use queues::ticks::{next_tick, queue_microtask};
pub use request::{Canceller, Request};
pub use run::exit::{Exit, Status};
pub use run::lifecycle::{
    KeepAlive, backend_name, current_phase, current_turn, exit, keep_alive, on_before_exit, on_exit, stop,
};
pub use run::panic::Panic;
pub use run::phase::Phase;
pub use threads::job::spawn_blocking;
pub use threads::remote::{Remote, remote};

/// For phaseloop's own crates, which pin this one's version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::diagnostics::census::Inspector;
    pub use crate::diagnostics::observer::{Mark, Observer, ObserverFactory, Running, Subjects, current_observer};
    pub use crate::run::config::Config;
    pub use crate::run::event_loop::EventLoop;
    pub use crate::table::{Key, Table};
}
