//! Writing to a pipe whose reader may have gone. Unlike a socket, it has no flag against `SIGPIPE`.

use std::io;
use std::os::fd::BorrowedFd;

/// macOS sends the signal to any thread of the process, but has a flag for the descriptor.
#[cfg(target_vendor = "apple")]
#[expect(unsafe_code)]
pub(crate) fn without_sigpipe<T>(fd: BorrowedFd<'_>, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    const F_SETNOSIGPIPE: i32 = 73;
    const F_GETNOSIGPIPE: i32 = 74;
    // SAFETY: both commands take only a number.
    let control = |command, value: i32| unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&fd), command, value) };
    // Other processes may share the flag, and rely on the signal.
    let is_changed = control(F_GETNOSIGPIPE, 0) == 0 && control(F_SETNOSIGPIPE, 1) == 0;
    let result = write();
    if is_changed {
        control(F_SETNOSIGPIPE, 0);
    }
    result
}

/// Blocks the signal on this thread around `write`, and takes it if `write` has raised it.
#[cfg(not(target_vendor = "apple"))]
pub(crate) fn without_sigpipe<T>(_: BorrowedFd<'_>, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};
    let sigpipe = SigSet::from(Signal::SIGPIPE);
    let mask = sigpipe.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
    let result = write();
    // The BSDs discard a signal that is ignored, even while it is blocked, and then there is none to wait for.
    if result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        && crate::signals::action(libc::SIGPIPE)?.sa_sigaction != libc::SIG_IGN
    {
        // Not every `EPIPE` comes with the signal. If this one did, the two merge.
        raise(Signal::SIGPIPE).and_then(|()| sigpipe.wait())?;
    }
    mask.thread_set_mask()?;
    result
}
