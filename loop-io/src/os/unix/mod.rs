//! Unix sockets, channels between processes, and descriptors from elsewhere.

mod channel;
mod descriptor;
mod framing;
mod passing;
mod socket;
mod watch;

pub use channel::Channel;
pub use descriptor::Descriptor;
pub use framing::Message;
pub use phaseloop_scheduler::Credentials;
pub use socket::{Unix, UnixListener, UnixStream};
pub use watch::Watch;
