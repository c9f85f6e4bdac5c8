//! Signals.
//!
//! They are delivered last in the poll phase, once for each time they were caught, and in that order. The kernel may
//! merge a signal with one of its kind that has not been caught yet. Every loop that listens for a signal gets it.

mod dispatch;
mod listener;

pub use listener::{Signals, listen};
pub use phaseloop_scheduler::Signal;
