//! Receiving a burst of datagrams in one system call.

use crate::{socket, uninterrupted};
use phaseloop_scheduler::{CHUNK_SIZE, IoId};
use socket2::{SockAddr, SockAddrStorage};
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::{array, io, mem, ptr};

const BATCH: usize = 16;

/// One for each loop. It serves one socket at a time, once that has had two datagrams in a row.
#[derive(Default)]
pub(crate) struct Batch {
    owner: Option<IoId>,
    in_a_row: u8,
    /// Each has room for any datagram, and only the pages that are used cost memory.
    buffers: Vec<Vec<u8>>,
    /// The buffer and the sender of each datagram that has not been taken, the last first.
    held: Vec<(usize, Option<SocketAddr>)>,
}

impl Batch {
    /// `may_read_ahead` is false for a socket that another process may read too.
    pub(crate) fn receive(
        &mut self,
        io: IoId,
        socket: BorrowedFd<'_>,
        may_read_ahead: bool,
        chunk: &mut Vec<u8>,
    ) -> io::Result<SocketAddr> {
        if self.held.is_empty() {
            self.in_a_row = if self.owner.replace(io) == Some(io) { self.in_a_row.saturating_add(1) } else { 0 };
            if self.in_a_row >= 2 && may_read_ahead {
                uninterrupted(|| self.fill(socket)).inspect_err(|_| self.owner = None)?;
            }
        }
        let Some((buffer, sender)) = self.held.pop_if(|_| self.owner == Some(io)) else {
            return socket::receive_from(socket, chunk).inspect_err(|_| _ = self.owner.take_if(|owner| *owner == io));
        };
        mem::swap(chunk, &mut self.buffers[buffer]);
        sender.ok_or_else(|| rustix::io::Errno::AFNOSUPPORT.into())
    }

    /// A socket is being closed.
    pub(crate) fn forget(&mut self, io: IoId) {
        if self.owner == Some(io) {
            self.held.clear();
        }
    }

    #[expect(unsafe_code, reason = "rustix has no `recvmmsg`")]
    fn fill(&mut self, socket: BorrowedFd<'_>) -> io::Result<()> {
        self.buffers.resize_with(BATCH, Vec::new);
        self.buffers.iter_mut().for_each(|buffer| (buffer.clear(), buffer.reserve_exact(CHUNK_SIZE)).1);
        let mut senders: [_; BATCH] = array::from_fn(|_| SockAddrStorage::zeroed());
        let mut slices: [_; BATCH] = array::from_fn(|number| libc::iovec {
            iov_base: self.buffers[number].as_mut_ptr().cast(),
            iov_len: CHUNK_SIZE,
        });
        // SAFETY: zeros are a valid header.
        let mut headers: [libc::mmsghdr; BATCH] = unsafe { mem::zeroed() };
        for ((libc::mmsghdr { msg_hdr: header, .. }, sender), slice) in
            headers.iter_mut().zip(&mut senders).zip(&mut slices)
        {
            (header.msg_namelen, header.msg_name) = (sender.size_of(), ptr::from_mut(sender).cast());
            (header.msg_iov, header.msg_iovlen) = (slice, 1);
        }
        // SAFETY: each header points to room for an address, and to a buffer with that capacity.
        let count = unsafe {
            libc::recvmmsg(
                socket.as_raw_fd(),
                headers.as_mut_ptr(),
                BATCH as _,
                libc::MSG_DONTWAIT as _,
                ptr::null_mut(),
            )
        };
        let count = usize::try_from(count).map_err(|_| io::Error::last_os_error())?;
        for (number, (header, sender)) in headers.iter().zip(senders).enumerate().take(count).rev() {
            // SAFETY: the kernel has written so many bytes to each.
            let sender = unsafe {
                self.buffers[number].set_len(header.msg_len as usize);
                SockAddr::new(sender, header.msg_hdr.msg_namelen)
            };
            self.held.push((number, sender.as_socket()));
        }
        Ok(())
    }
}
