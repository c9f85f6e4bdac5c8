//! Sending part of a file. Reading it may block, so this runs on the pool.

use crate::medium::Medium;
use phaseloop_scheduler::{CHUNK_SIZE, OpenFile};
use std::io::{self, IoSlice};
use std::os::fd::BorrowedFd;

/// Sends as much as `to` has room for, up to `len` bytes.
pub(crate) fn send(
    to: BorrowedFd<'_>,
    medium: Medium,
    file: &dyn OpenFile,
    offset: u64,
    len: usize,
) -> io::Result<usize> {
    #[cfg(target_os = "linux")]
    if let Some(from) = file.fd().filter(|_| medium.is_socket() && is_non_blocking(to)) {
        let send = || crate::uninterrupted(|| rustix::fs::sendfile(to, from, Some(&mut { offset }), len));
        match crate::sigpipe::without_sigpipe(to, send) {
            // Not every file system can do it.
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOSYS)) => {}
            sent => return sent,
        }
    }
    match &file.read(Some(offset), len.min(4 * CHUNK_SIZE))?[..] {
        [] => Ok(0),
        data => medium.write(to, &[IoSlice::new(data)]),
    }
}

/// A standard stream need not be.
#[cfg(target_os = "linux")]
fn is_non_blocking(fd: BorrowedFd<'_>) -> bool {
    rustix::fs::fcntl_getfl(fd).is_ok_and(|flags| flags.contains(rustix::fs::OFlags::NONBLOCK))
}
