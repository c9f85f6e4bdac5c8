//! Telling whether the process has forked. A child shares its parent's poller and socket files, and must leave them alone.

use std::io;
use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static FORKS: AtomicU32 = AtomicU32::new(0);

/// The process that something was made in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(u32);

impl Process {
    /// This one.
    #[expect(unsafe_code)]
    pub fn current() -> Self {
        extern "C" fn in_child() {
            FORKS.fetch_add(1, Relaxed);
        }

        static HANDLER: Once = Once::new();
        // SAFETY: the handler only changes an atomic.
        HANDLER.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        Self(FORKS.load(Relaxed))
    }

    /// Whether this is still that process, and not a fork of it.
    #[inline]
    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Relaxed)
    }

    #[inline]
    pub(crate) fn check(self) -> io::Result<()> {
        const ADVICE: &str = "this event loop was made before a fork, and is the parent's; make a new one in the child";
        if self.is_current() { Ok(()) } else { Err(io::Error::new(io::ErrorKind::Unsupported, ADVICE)) }
    }
}
