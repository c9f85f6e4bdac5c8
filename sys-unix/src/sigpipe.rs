//! Writing to a pipe whose reader may have gone. Unlike a socket, it has no flag against `SIGPIPE`.

use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};
use std::io;

/// Blocks the signal on this thread around `write`, and takes it if `write` has raised it.
pub(crate) fn without_sigpipe<T>(write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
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
