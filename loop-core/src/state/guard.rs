//! Running user code. A panic is caught where it happens, so that the loop's own state stays whole.

use super::Core;
use crate::callback::{Callback, Handler, Hook};
use crate::observer::Activity;
use crate::panic::Panic;
use phaseloop_scheduler::Site;
use std::io;

impl Core {
    /// Runs a callback here and now.
    #[inline]
    pub fn call(&self, callback: Callback) {
        self.call_as(Activity::Callback, callback);
    }

    #[inline]
    pub(crate) fn call_as(&self, activity: Activity, callback: Callback) {
        self.guard_as(activity, callback.site, || callback.f.call(()));
    }

    /// Runs a handler in its context. `call` gives it its arguments.
    #[inline]
    pub fn call_handler<F: ?Sized>(&self, handler: &mut Handler<F>, call: impl FnOnce(&mut F)) {
        self.guard(handler.site, || handler.context.run(|| call(&mut handler.f)));
    }

    /// Runs the handler of a hook, and keeps it unless it has set another in its place.
    #[inline]
    pub fn call_hook<F: ?Sized>(&self, hook: &Hook<F>, call: impl FnOnce(&mut F)) {
        let Some(mut handler) = hook.take() else { return };
        self.call_handler(&mut handler, call);
        if !hook.is_set() {
            hook.set(handler);
        }
    }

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
        self.run.fatal.set(self.run.fatal.take().or(Some(panic)));
        self.mailbox.request_stop();
    }

    /// Disposes of an error that nobody waits for. A panic inside it becomes uncaught, in a tick.
    pub(crate) fn unobserved(&self, error: io::Error) {
        if let Ok(panic) = error.downcast::<Panic>() {
            self.in_tick(Self::callback(panic.scheduled_at(), move |core| core.uncaught(panic)));
        }
    }
}
