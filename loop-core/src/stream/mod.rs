//! Byte streams and their listeners. [`net`](crate::net) names the kinds.

mod acceptor;
mod connection;
mod futures;
mod handle;
mod inbox;
mod listener;
mod reading;
mod writing;

pub use handle::{ByteStream, Flow};
pub use listener::Listener;
