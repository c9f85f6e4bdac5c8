//! Asking about the current loop, holding it and ending it.

use crate::diagnostics::{Site, Subject};
use crate::queues::callback::{Callback, Sited};
use crate::run::current::{self, LoopId};
use crate::run::phase::Phase;
use crate::run::state::Core;
use crate::table::Key;
use crate::time::Instant;

/// Ends the run when the current callback returns. Not even a queued tick runs first.
///
/// Nothing is lost: running the same `Loop` again carries on with what was queued.
#[track_caller]
pub fn stop() {
    current::get("stop").mailbox.request_stop();
}

/// Like [`stop`], with a code for [`Exit::code`](crate::Exit::code). In a worker, that is the worker's exit code.
///
/// Unlike `process.exit` it returns, and the process goes on. To end that with the code, return the `Exit` from `main`.
/// Under `block_on`, return the code from the future instead.
#[track_caller]
pub fn exit(code: i32) {
    let core = current::get("exit");
    core.exit_code.set(code);
    core.mailbox.request_stop();
}

/// Calls `f` each time that nothing holds the loop any more, like Node's `beforeExit` event.
///
/// If `f` gives the loop work, the loop runs again and `f` is called again afterwards. Ticks and microtasks do not
/// count as work. It is not called after [`stop`] or a panic, nor by `block_on`.
#[track_caller]
pub fn on_before_exit(f: impl FnMut() + 'static) {
    current::get("on_before_exit").before_exit.push(Sited::new(f));
}

/// Calls `f` once, when a run ends because nothing holds the loop, like Node's `exit` event.
///
/// No drain follows, so what `f` schedules waits for another run. It is not called after [`stop`] or a panic, nor by
/// `block_on`.
#[track_caller]
pub fn on_exit(f: impl FnOnce() + 'static) {
    current::get("on_exit").at_exit.push(Callback::of_user(f));
}

/// Holds the loop until the returned value is dropped.
///
/// A waiting task holds the loop no more than a promise does, so one that waits for another thread needs this.
#[track_caller]
pub fn keep_alive() -> KeepAlive {
    let core = current::get("keep_alive");
    KeepAlive::new(&core, Subject::KEEP_ALIVE, Site::caller(), core.birth_time())
}

/// Holds the loop while it exists. Made by [`keep_alive`].
#[derive(Debug)]
#[must_use = "the loop is held only until this is dropped"]
pub struct KeepAlive(LoopId, Key);

/// The loop's record of a [`KeepAlive`].
pub(crate) struct Hold {
    pub(crate) subject: Subject,
    pub(crate) site: Site,
    pub(crate) born: Option<Instant>,
}

impl KeepAlive {
    pub(crate) fn new(core: &Core, subject: Subject, site: Site, born: Option<Instant>) -> Self {
        Self(core.id, core.holds.borrow_mut().insert(Hold { subject, site, born }))
    }
}

impl Drop for KeepAlive {
    fn drop(&mut self) {
        if let Some(core) = self.0.get() {
            core.holds.borrow_mut().remove(self.1);
        }
    }
}

/// The current loop's backend: `"io_uring"`, `"epoll"`, `"kqueue"` or `"sim"`.
///
/// On Linux the kqueue backend runs over epoll and calls itself `"polling"`.
#[track_caller]
pub fn backend_name() -> &'static str {
    current::get("backend_name").scheduler().name()
}

/// The phase that the loop is in.
#[track_caller]
pub fn current_phase() -> Phase {
    current::get("current_phase").phase.get()
}

/// The number of the turn that the loop is in. It is 0 in the main script and the start-up timers pass.
#[track_caller]
pub fn current_turn() -> u64 {
    current::get("current_turn").turn.get()
}
