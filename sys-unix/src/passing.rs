//! Descriptors and credentials on a Unix socket.

use crate::medium::Buffer;
use crate::socket::SEND_FLAGS;
use crate::uninterrupted;
use phaseloop_scheduler::{Credentials, DescriptorQueue};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

const ROOM: usize = rustix::cmsg_space!(ScmRights(DescriptorQueue::MOST_AT_ONCE));

#[cfg(not(target_vendor = "apple"))]
const RECEIVE: RecvFlags = RecvFlags::DONTWAIT.union(RecvFlags::CMSG_CLOEXEC);
#[cfg(target_vendor = "apple")]
const RECEIVE: RecvFlags = RecvFlags::DONTWAIT;

pub(crate) fn write(socket: BorrowedFd<'_>, data: &[IoSlice<'_>], descriptors: &[OwnedFd]) -> io::Result<usize> {
    let (mut room, descriptors) = ([MaybeUninit::uninit(); ROOM], Vec::from_iter(descriptors.iter().map(AsFd::as_fd)));
    let mut control = SendAncillaryBuffer::new(&mut room);
    if !control.push(SendAncillaryMessage::ScmRights(&descriptors)) {
        return Err(crate::invalid("these are too many descriptors"));
    }
    uninterrupted(|| sendmsg(socket, data, &mut control, SendFlags::from_bits_retain(SEND_FLAGS as u32)))
}

pub(crate) fn read(socket: BorrowedFd<'_>, buffer: Buffer<'_>, queue: &DescriptorQueue) -> io::Result<usize> {
    match buffer {
        _ if queue.is_full() => Err(io::ErrorKind::WouldBlock.into()),
        Buffer::Slice(slice) => read_into(socket, slice, queue),
        // `recvmsg` takes only initialised memory, and most messages are short.
        mut buffer => {
            let piece = &mut [0; 16 * 1024][..buffer.room().min(16 * 1024)];
            read_into(socket, piece, queue).map(|count| buffer.put(&piece[..count]))
        }
    }
}

fn read_into(socket: BorrowedFd<'_>, slice: &mut [u8], queue: &DescriptorQueue) -> io::Result<usize> {
    let mut room = [MaybeUninit::uninit(); ROOM];
    let mut control = RecvAncillaryBuffer::new(&mut room);
    let received = uninterrupted(|| recvmsg(socket, &mut [IoSliceMut::new(slice)], &mut control, RECEIVE))?;
    if received.flags.contains(ReturnFlags::CTRUNC) {
        return Err(io::Error::other(
            "descriptors that were passed are lost, since this process has reached its limit on open files",
        ));
    }
    for message in control.drain() {
        let RecvAncillaryMessage::ScmRights(descriptors) = message else { continue };
        for fd in descriptors {
            if cfg!(target_vendor = "apple") {
                fcntl_setfd(&fd, FdFlags::CLOEXEC)?;
            }
            queue.0.borrow_mut().push_back(fd);
        }
    }
    Ok(received.bytes)
}

/// The id is 0 for a process that this one cannot see.
#[cfg(target_os = "linux")]
pub(crate) fn peer_credentials(socket: BorrowedFd<'_>) -> io::Result<Credentials> {
    let peer = nix::sys::socket::getsockopt(&socket, nix::sys::socket::sockopt::PeerCredentials)?;
    Ok(Credentials { pid: Some(peer.pid() as u32).filter(|&pid| pid > 0), uid: peer.uid(), gid: peer.gid() })
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn peer_credentials(socket: BorrowedFd<'_>) -> io::Result<Credentials> {
    let (uid, gid) = nix::unistd::getpeereid(socket)?;
    #[cfg(target_vendor = "apple")]
    let pid = nix::sys::socket::getsockopt(&socket, nix::sys::socket::sockopt::LocalPeerPid).ok().map(|pid| pid as u32);
    #[cfg(not(target_vendor = "apple"))]
    let pid = None;
    Ok(Credentials { pid, uid: uid.as_raw(), gid: gid.as_raw() })
}
