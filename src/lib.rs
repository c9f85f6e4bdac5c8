//! Node.js's event loop as a Rust library.
//!
//! Callbacks and futures run on one thread, in Node's order, on io_uring, epoll, kqueue or a Windows completion port.
//!
//! ```
//! use phaseloop::{next_tick, queue_microtask, set_timeout};
//! use std::time::Duration;
//!
//! phaseloop::run(|| {
//!     set_timeout(Duration::ZERO, || println!("4. timer"));
//!     queue_microtask(|| println!("3. microtask"));
//!     next_tick(|| println!("2. tick"));
//!     println!("1. main");
//! })?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [`run`] starts like a CommonJS script and [`block_on`] like an ES module. Inside either, both callbacks and futures
//! can be used. Work that ends later is a [`Request`], which can be awaited or given a callback:
//!
//! ```
//! let manifest = phaseloop::block_on(async { phaseloop::fs::read("Cargo.toml").await })??;
//! assert!(manifest.starts_with(b"[package]"));
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! The free functions act on the loop that is running on this thread, and panic if there is none. A handle acts on
//! the loop that made it; once that is gone, it does nothing or gives an error.
//!
//! # Features
//!
//! | Feature | What it adds |
//! |---|---|
//! | `epoll`, `iouring`, `kqueue`, `iocp` | A [`Backend`] each. These are the default features |
//! | `serve` | `hyper::serve` for axum and other tower services, and `hyper::Connector` for hyper-util's client |
//! | `hyper` | The rest of the `hyper` module: what hyper needs from a runtime |
//! | `tokio-runtime` | `Builder::tokio_runtime`, for crates that use tokio's sockets, timers or `spawn` |
//! | `tokio` | tokio's I/O traits for streams and files |
//! | `macros` | `#[phaseloop::main]` and `#[phaseloop::test]` |
//! | `sim` | The simulator, for tests |
//! | `tracing` | Spans from [`diagnostics`] |

#![forbid(unsafe_code)]

mod backend;
mod builder;
mod event_loop;
#[cfg(all(feature = "tokio-runtime", unix))]
mod tokio_runtime;

#[cfg(feature = "hyper")]
pub mod hyper;

pub use backend::{Backend, PassedOver};
pub use builder::Builder;
pub use event_loop::{Loop, block_on, run, try_run};

pub use phaseloop_core::task::{JoinHandle, spawn};
pub use phaseloop_core::time::{
    Elapsed, Instant, Interval, Sleep, Timeout, Timer, interval, now, set_interval, set_timeout, sleep, sleep_until,
    timeout,
};
pub use phaseloop_core::{
    BeforePoll, Canceller, Exit, Immediate, ImmediateFuture, KeepAlive, Panic, Phase, Remote, Request, Status,
    backend_name, before_poll, current_phase, current_turn, exit, immediate, keep_alive, next_tick, on_before_exit,
    on_before_poll, on_exit, os_error_code, queue_microtask, remote, set_immediate, spawn_blocking, stop, yield_now,
};
#[doc(inline)]
pub use phaseloop_core::{context, embed, embed::Engine, worker, worker::Worker};
#[doc(inline)]
pub use phaseloop_diagnostics as diagnostics;
#[doc(inline)]
pub use phaseloop_io::{fs, net, os, process, signal, stdio, stream, terminal};
#[doc(inline)]
pub use phaseloop_scheduler::{self as scheduler, PhaseScheduler, Wait};

#[cfg(feature = "macros")]
pub use phaseloop_macros::{main, test};
#[cfg(feature = "sim")]
#[doc(inline)]
pub use phaseloop_sim as sim;
