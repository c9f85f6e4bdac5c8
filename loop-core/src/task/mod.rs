//! Futures that run on the loop, as microtasks.

mod join;
mod main_task;
pub(crate) mod poll;
mod waker;

pub use join::{JoinHandle, spawn};

pub(crate) use main_task::MainTask;
