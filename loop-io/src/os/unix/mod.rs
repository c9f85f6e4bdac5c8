//! Unix sockets, and descriptors from elsewhere.

mod descriptor;
mod socket;
mod watch;

pub use descriptor::Descriptor;
pub use socket::{Unix, UnixListener, UnixStream};
pub use watch::Watch;
