//! Callbacks that wait for nothing but their turn.

pub(crate) mod callback;
pub(crate) mod immediate;
mod queue;
pub(crate) mod ticks;

pub(crate) use queue::Queue;
