//! The threads that run phaseloop's blocking work, the way that they wake a loop, and the calls that are the same on
//! every system.
//!
//! A pool has one queue for each kind of work, so that slow work of one kind cannot starve another. Threads start when
//! work would otherwise wait, sleep soon after there is none, and end with the pool.
//!
//! All but [`PoolSizes`] is for phaseloop's own crates, and may change in any release.

#![forbid(unsafe_code)]

mod lane;
mod names;
mod notifier;
mod offload;
mod queue;
#[doc(hidden)]
pub mod socket_options;
mod spin;

pub use offload::PoolSizes;
#[doc(hidden)]
pub use {
    lane::{Blocking, Lane},
    names::SystemNames,
    offload::Offload,
};
