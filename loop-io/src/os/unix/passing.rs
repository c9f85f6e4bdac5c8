//! What a Unix socket carries besides bytes.

use super::UnixStream;
use crate::stream::{Flow, Parcel};
use phaseloop_core::internal::{during, invalid};
use phaseloop_scheduler::{Credentials, DescriptorQueue};
use std::io;
use std::os::fd::OwnedFd;

impl UnixStream {
    /// Who was at the other end when the connection was made.
    #[doc(alias = "peer_cred")]
    pub fn peer_credentials(&self) -> io::Result<Credentials> {
        self.registration().ask(|scheduler, io| scheduler.descriptors()?.peer_credentials(io))
    }

    /// Like [`send`](Self::send), and passes up to 253 descriptors with the first byte of `data`, which must not be empty.
    ///
    /// They are closed here once they have left. [`Descriptor::try_clone_fd`](super::Descriptor::try_clone_fd) gives that of a handle.
    pub fn send_with_descriptors(
        &self,
        data: &[u8],
        descriptors: impl IntoIterator<Item = OwnedFd>,
    ) -> io::Result<Flow> {
        let (descriptors, most) = (Vec::from_iter(descriptors), DescriptorQueue::MOST_AT_ONCE);
        match descriptors.len() {
            0 => self.send(data),
            count if count > most => {
                Err(invalid(format!("cannot pass {count} descriptors at once: the limit is {most}")))
            }
            _ if data.is_empty() => Err(invalid("cannot pass descriptors without at least one byte of data")),
            _ => self.send_parcel(Parcel::Descriptors(descriptors), data),
        }
    }

    /// Keeps the descriptors that the peer passes, for [`take_descriptors`](Self::take_descriptors). Call it as soon as you
    /// have the stream, before you wait for anything.
    ///
    /// Without this they are closed, so that a peer cannot use up yours. With it, the stream stops receiving while more than
    /// 253 have not been taken, and fails if this process has no room for them.
    pub fn accept_descriptors(&self) -> io::Result<()> {
        let queue = self.descriptor_queue().clone();
        let asked = self.registration().ask(|scheduler, io| scheduler.descriptors()?.keep_descriptors(io, queue));
        asked.map_err(|error| during(format_args!("accept descriptors"), error))
    }

    /// Takes up to `count` of the descriptors that have been passed, oldest first. Each has arrived by the time that you
    /// get the byte that it was sent with.
    pub fn take_descriptors(&self, count: usize) -> Vec<OwnedFd> {
        let queue = self.descriptor_queue();
        if queue.is_full() {
            self.retry_reading();
        }
        std::iter::from_fn(|| queue.0.borrow_mut().pop_front()).take(count).collect()
    }
}
