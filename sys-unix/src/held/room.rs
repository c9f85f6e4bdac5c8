//! How much a connection is sure to take without waiting.

use std::os::fd::BorrowedFd;

/// A kernel charges a socket for more than the bytes: about 1 KiB for each packet.
fn cost_in_kib(len: usize) -> u16 {
    (len / 512).saturating_add(2).try_into().unwrap_or(u16::MAX)
}

/// A buffer can shrink, so no answer is trusted for longer than this lasts.
const MOST_KIB: u32 = 256;

/// The room in a socket's buffer, which is counted down and asked for again only when it has run out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    /// It is no TCP connection, or someone else may write to it.
    Unsure,
    /// Many connections make one write and close, and asking would not pay.
    BeforeFirstWrite,
    AtLeastKib(u16),
}

impl Room {
    #[inline]
    pub(crate) fn fits(&mut self, socket: BorrowedFd<'_>, len: usize) -> bool {
        let Self::AtLeastKib(kib) = self else { return false };
        if *kib < cost_in_kib(len) {
            *kib = (free_bytes(socket) / 1024).min(MOST_KIB) as u16;
        }
        *kib >= cost_in_kib(len)
    }

    #[inline]
    pub(crate) fn spend(&mut self, len: usize) {
        match self {
            Self::Unsure => {}
            Self::BeforeFirstWrite => *self = Self::AtLeastKib(0),
            Self::AtLeastKib(kib) => *kib = kib.saturating_sub(cost_in_kib(len)),
        }
    }

    pub(crate) fn ask_again(&mut self) {
        self.spend(usize::MAX);
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "no crate has `SO_MEMINFO`")]
fn free_bytes(socket: BorrowedFd<'_>) -> u32 {
    let (mut memory, fd) =
        ([0u32; libc::SK_MEMINFO_WMEM_QUEUED as usize + 1], std::os::fd::AsRawFd::as_raw_fd(&socket));
    let mut len = size_of_val(&memory) as libc::socklen_t;
    // SAFETY: the call writes at most `len` bytes. If it fails, the zeros say that there is no room.
    unsafe { libc::getsockopt(fd, libc::SOL_SOCKET, libc::SO_MEMINFO, memory.as_mut_ptr().cast(), &mut len) };
    memory[libc::SK_MEMINFO_SNDBUF as usize].saturating_sub(memory[libc::SK_MEMINFO_WMEM_QUEUED as usize])
}

/// So nothing is ever held.
#[cfg(not(target_os = "linux"))]
fn free_bytes(_: BorrowedFd<'_>) -> u32 {
    0
}
