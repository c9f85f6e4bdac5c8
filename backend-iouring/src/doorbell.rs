//! How another thread ends the ring's wait.

use crate::ring::Ring;
use io_uring::{opcode, types};
use rustix::event::{EventfdFlags, eventfd};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::{Arc, OnceLock};
use std::task::Wake;

/// No operation has this id.
pub(crate) const DOORBELL: u64 = u64::MAX;

/// An eventfd under a multishot poll. Each write gives a completion, so it is never read.
pub(crate) struct Doorbell {
    fd: OwnedFd,
    /// What another loop sleeps on. The kernel would signal it too, but from inside the write to one eventfd it puts
    /// off the write to another for an RCU grace period, which is many milliseconds.
    pub(crate) foreign: OnceLock<OwnedFd>,
}

impl Doorbell {
    pub(crate) fn new() -> io::Result<Arc<Self>> {
        let fd = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        Ok(Arc::new(Self { fd, foreign: OnceLock::new() }))
    }

    pub(crate) fn arm(&self, ring: &mut Ring) {
        let poll = opcode::PollAdd::new(types::Fd(self.fd.as_raw_fd()), libc::POLLIN as u32).multi(true);
        // SAFETY: it points to no memory, and the scheduler keeps the doorbell for as long as the ring.
        unsafe { ring.push(poll.build().user_data(DOORBELL)) };
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        for fd in [&self.fd].into_iter().chain(self.foreign.get()) {
            // This fails only after 2^64 writes.
            _ = rustix::io::write(fd, &1u64.to_ne_bytes());
        }
    }
}
