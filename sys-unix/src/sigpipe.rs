//! Writing to a pipe whose reader may have gone. Unlike a socket, it has no flag against `SIGPIPE`.

use std::io;
use std::os::fd::BorrowedFd;

/// macOS sends the signal to any thread of the process, but has a flag for the descriptor.
#[cfg(target_vendor = "apple")]
#[expect(unsafe_code)]
pub(crate) fn without_sigpipe<T>(fd: BorrowedFd<'_>, write: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    use std::collections::BTreeMap;
    use std::os::fd::{AsFd, AsRawFd, OwnedFd};
    use std::sync::{Mutex, PoisonError};
    const F_SETNOSIGPIPE: i32 = 73;
    const F_GETNOSIGPIPE: i32 = 74;
    /// For each file, how many are writing to it, and the descriptors whose flag the last of them has to clear.
    type Writers = BTreeMap<(i32, u64), (usize, Vec<OwnedFd>)>;
    static WRITERS: Mutex<Writers> = Mutex::new(BTreeMap::new());

    // SAFETY: both commands take only a number.
    let control = |fd: BorrowedFd<'_>, command, value: i32| unsafe { libc::fcntl(fd.as_raw_fd(), command, value) };
    let lock = || WRITERS.lock().unwrap_or_else(PoisonError::into_inner);
    let file = rustix::fs::fstat(fd).map(|stat| (stat.st_dev, stat.st_ino))?;
    let mut writers = lock();
    let unflagged = (control(fd, F_GETNOSIGPIPE, 0) == 0).then(|| fd.try_clone_to_owned()).transpose()?;
    control(fd, F_SETNOSIGPIPE, 1);
    let (count, changed) = writers.entry(file).or_default();
    *count += 1;
    changed.extend(unflagged);
    drop(writers);
    let result = write();
    let mut writers = lock();
    let (count, changed) = writers.entry(file).or_default();
    *count -= 1;
    if *count == 0 {
        // Other processes may share the flag, and rely on the signal.
        changed.iter().for_each(|fd| _ = control(fd.as_fd(), F_SETNOSIGPIPE, 0));
        writers.remove(&file);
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
