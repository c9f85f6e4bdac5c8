//! Threads with a loop of their own, and ports that carry typed messages, as in Node's `worker_threads`.

mod broadcast;
mod builder;
mod channel;
mod handle;
mod listening;
mod port;
mod start;

pub use broadcast::Broadcast;
pub use builder::Builder;
pub use handle::Worker;
pub use port::{Port, PostError, bounded, channel};
