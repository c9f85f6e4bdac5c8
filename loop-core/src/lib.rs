//! The heart of [phaseloop](https://docs.rs/phaseloop): phases, timers, queues, tasks and liveness.
//!
//! This crate makes no OS call and reads no clock. All of that crosses [`phaseloop_scheduler::PhaseScheduler`].
//! Programs depend on `phaseloop`, which adds I/O and the backends.

#![forbid(unsafe_code)]
#![expect(missing_debug_implementations, reason = "the types of `internal` hold closures, and no user sees them")]

// Plain parts, which know no loop.
mod callback;
mod config;
pub mod context;
mod engine;
mod error;
mod guest;
mod holders;
mod instant;
mod mailbox;
mod observer;
mod panic;
mod phase;
mod queue;
mod sync;
mod task_body;
mod waiters;

// What one loop owns.
mod state;

// What users call.
mod before_poll;
pub mod diagnostics;
pub mod embed;
mod idle;
mod immediate;
mod job;
mod lifecycle;
mod local;
mod remote;
mod request;
pub mod task;
mod ticks;
pub mod time;

// Running a loop, here or on another thread.
#[cfg(test)]
mod models;
mod run;
pub mod worker;

pub use before_poll::{BeforePoll, before_poll, on_before_poll};
pub use error::os_error_code;
pub use immediate::{Immediate, ImmediateFuture, immediate, set_immediate, yield_now};
pub use job::spawn_blocking;
pub use lifecycle::{
    KeepAlive, backend_name, current_phase, current_turn, exit, keep_alive, on_before_exit, on_exit, stop,
};
pub use panic::Panic;
pub use phase::Phase;
pub use remote::{Remote, remote};
pub use request::{Canceller, Request};
pub use run::exit::{Exit, Status};
pub use ticks::{next_tick, queue_microtask};

/// For phaseloop's own crates, which pin this one's version. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::callback::{Callback, Handler, Hook};
    pub use crate::config::Config;
    pub use crate::diagnostics::current_observer;
    pub use crate::error::{cancelled, closed, duplicate, during, invalid, loop_is_gone, with_context};
    pub use crate::guest::{Guest, GuestFactory};
    pub use crate::holders::Sort;
    pub use crate::local::Local;
    pub use crate::mailbox::{Inspector, Mark};
    pub use crate::observer::{Extras, Observer, ObserverFactory, Running};
    pub use crate::queue::Queue;
    pub use crate::request::outcome::{Outcome, push_pruning};
    pub use crate::request::{Settler, Steps};
    pub use crate::run::event_loop::EventLoop;
    pub use crate::state::current::{LoopId, Scope, get as current, host as current_host, try_get as try_current};
    pub use crate::state::operations::WorkKind;
    pub use crate::state::resources::{Resource, Visit};
    pub use crate::state::{Core, Extension};
    pub use crate::waiters::{Place, Waiters};
}
