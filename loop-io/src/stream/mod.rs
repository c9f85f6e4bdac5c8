//! Byte streams and their listeners. [`net`](crate::net) names more kinds.

mod connection;
mod futures;
mod handle;
mod listener;
mod outbox;
mod parcel;
mod pipe;
mod reading;
mod writing;

pub use handle::{ByteStream, Flow};
pub use listener::Listener;
pub use pipe::{Pipe, PipeStream};

pub(crate) use connection::Sides;
#[cfg(unix)]
pub(crate) use parcel::Parcel;
