//! TCP.

mod address;
mod tcp;

pub use crate::stream::Flow;
pub use address::ToAddress;
pub use tcp::{Tcp, TcpListener, TcpStream};
