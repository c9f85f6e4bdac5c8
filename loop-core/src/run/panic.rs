//! Panics in user code: caught where they happen, so that the loop's own state stays whole.

use crate::diagnostics::{Activity, Site};
use crate::run::state::Core;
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

impl Core {
    /// Runs user code, and treats a panic in it as an uncaught exception.
    #[inline]
    pub(crate) fn guard(&self, site: Site, f: impl FnOnce()) {
        self.guard_as(Activity::Callback, site, f);
    }

    #[inline(always)]
    pub(crate) fn guard_as(&self, activity: Activity, site: Site, f: impl FnOnce()) {
        let _observed = self.observe(activity, site);
        self.catch(site, f);
    }

    /// Like [`guard`](Self::guard), for a caller who tells the observer itself.
    #[inline]
    pub(crate) fn catch(&self, site: Site, f: impl FnOnce()) {
        if let Err(panic) = Panic::catch(site, f) {
            self.uncaught(*panic);
        }
    }

    #[cold]
    pub(crate) fn uncaught(&self, panic: Panic) {
        let Some(mut handler) = self.on_panic.take() else { return self.abort_run(panic) };
        let _observed = self.observe(Activity::Callback, handler.site);
        let handled = Panic::catch(handler.site, || (handler.f)(panic));
        self.on_panic.set(handler);
        if let Err(panic) = handled {
            self.abort_run(*panic);
        }
    }

    /// Stops the loop, so that `run` can resume the panic. The first one wins.
    pub(crate) fn abort_run(&self, panic: Panic) {
        self.fatal.set(self.fatal.take().or(Some(panic)));
        self.mailbox.request_stop();
    }

    /// Disposes of an error that nobody waits for. A panic inside it becomes uncaught, in a tick.
    pub(crate) fn unobserved(&self, error: io::Error) {
        if let Ok(panic) = error.downcast::<Panic>() {
            self.tick_with(panic.site, move |core| core.uncaught(panic));
        }
    }
}
