//! TCP, UDP and the lookup of names. Unix sockets are in `os::unix`.

mod address;
pub(crate) mod connect;
mod lookup;
mod multicast;
mod options;
mod reverse;
mod tcp;
mod udp;
mod udp_queue;

pub use crate::stream::Flow;
pub use address::ToAddress;
pub use lookup::lookup;
pub use phaseloop_scheduler::BindOptions;
pub use reverse::{reverse_lookup, service_name};
pub use tcp::{Tcp, TcpListener, TcpStream};
pub use udp::UdpSocket;
