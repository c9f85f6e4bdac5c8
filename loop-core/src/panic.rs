//! A panic in user code, as a value.

use phaseloop_scheduler::Site;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError};
use std::{fmt, io};

/// A panic in a callback, a task or a job.
///
/// Whoever waits for a task or a job gets it inside an [`io::Error`]: see [`io::Error::downcast`]. Any other panic
/// goes to the loop's `on_panic` handler or, without one, leaves `run`.
pub struct Panic {
    /// The mutex only makes the payload `Sync`, as an `io::Error` demands.
    payload: Mutex<Box<dyn Any + Send>>,
    message: Option<String>,
    site: Site,
}

impl Panic {
    /// Runs `f`, which was scheduled at `site`.
    #[inline]
    pub(crate) fn catch<T>(site: Site, f: impl FnOnce() -> T) -> Result<T, Box<Self>> {
        catch_unwind(AssertUnwindSafe(f)).map_err(|payload| Self::new(site, payload))
    }

    #[cold]
    fn new(site: Site, payload: Box<dyn Any + Send>) -> Box<Self> {
        let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
        let message = literal.or_else(|| payload.downcast_ref::<String>().cloned());
        Box::new(Self { payload: Mutex::new(payload), message, site })
    }

    /// The text that was given to `panic!`, if it was text.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The line that scheduled the code that panicked.
    pub fn scheduled_at(&self) -> Site {
        self.site
    }

    /// The value that the panic carried.
    pub fn into_payload(self) -> Box<dyn Any + Send> {
        self.payload.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Carries on unwinding.
    pub fn resume(self) -> ! {
        resume_unwind(self.into_payload())
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "code scheduled at {} panicked", self.site)?;
        self.message().map_or(Ok(()), |message| write!(f, ": {message}"))
    }
}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panic").field("message", &self.message).field("scheduled_at", &self.site).finish()
    }
}

impl std::error::Error for Panic {}

impl From<Panic> for io::Error {
    fn from(panic: Panic) -> Self {
        io::Error::other(panic)
    }
}
