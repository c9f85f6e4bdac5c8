//! Futures that run on the loop, as microtasks.

mod body;
mod entry;
mod join;
mod main_task;
mod table;
mod waiters;
mod waker;

pub use join::{JoinHandle, spawn};

pub(crate) use entry::Detached;
pub(crate) use main_task::MainTask;
pub(crate) use table::{Tasks, budgeted};
pub(crate) use waiters::{Waiters, poll_or_withdraw};
pub(crate) use waker::TaskWaker;
