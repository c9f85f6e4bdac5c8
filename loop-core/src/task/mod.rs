//! Futures that run on the loop, as microtasks.

mod body;
mod join;
mod main_task;
mod table;
mod waiters;
mod waker;

pub use join::{JoinHandle, spawn};

pub(crate) use main_task::MainTask;
pub(crate) use table::{Detached, Tasks, budgeted};
pub(crate) use waiters::Waiters;
pub(crate) use waker::TaskWaker;
