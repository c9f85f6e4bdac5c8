//! Asking about the current loop, holding it and ending it.

use crate::callback::{Callback, Handler};
use crate::holders::{HolderKind, Sort};
use crate::instant::Instant;
use crate::phase::Phase;
use crate::state::current::{self, LoopId};
use crate::state::{Core, Hold};
use phaseloop_scheduler::Site;
use phaseloop_scheduler::internal::Key;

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
    core.run.exit_code.set(code);
    core.mailbox.request_stop();
}

/// Calls `f` each time that nothing holds the loop any more, like Node's `beforeExit` event.
///
/// If `f` gives the loop work, the loop runs again and `f` is called again afterwards. Ticks and microtasks do not
/// count as work. It is not called after [`stop`] or a panic, nor by `block_on`.
#[track_caller]
pub fn on_before_exit(f: impl FnMut() + 'static) {
    current::get("on_before_exit").queues.before_exit.push(Handler::new(f));
}

/// Calls `f` once, when a run ends because nothing holds the loop, like Node's `exit` event.
///
/// No drain follows, so what `f` schedules waits for another run. It is not called after [`stop`] or a panic, nor by
/// `block_on`.
#[track_caller]
pub fn on_exit(f: impl FnOnce() + 'static) {
    current::get("on_exit").queues.at_exit.push(Callback::of_user(f));
}

/// Holds the loop until the returned value is dropped.
///
/// A waiting task holds the loop no more than a promise does, so one that waits for another thread needs this.
#[track_caller]
pub fn keep_alive() -> KeepAlive {
    let core = current::get("keep_alive");
    core.hold(&Sort(HolderKind::KeepAlive, "a keep_alive()"), Site::caller(), core.birth_time())
}

/// Holds the loop while it exists. Made by [`keep_alive`].
#[derive(Debug)]
#[must_use = "the loop is held only until this is dropped"]
pub struct KeepAlive(LoopId, Key);

impl Core {
    /// Holds the loop until the returned value is dropped. `born` is from [`birth_time`](Self::birth_time).
    pub fn hold(&self, sort: &'static Sort, site: Site, born: Option<Instant>) -> KeepAlive {
        KeepAlive(self.id, self.holds.borrow_mut().insert(Hold { sort, site, born }))
    }
}

impl Drop for KeepAlive {
    fn drop(&mut self) {
        let key = self.1;
        self.0.anywhere(move |core| _ = core.holds.borrow_mut().remove(key));
    }
}

/// The current loop's backend: `"io_uring"`, `"epoll"`, `"kqueue"`, `"iocp"` or `"sim"`.
///
/// On Linux the kqueue backend runs over epoll and calls itself `"polling"`.
#[track_caller]
pub fn backend_name() -> &'static str {
    current::get("backend_name").scheduler().name()
}

/// The phase that the loop is in.
#[track_caller]
pub fn current_phase() -> Phase {
    current::get("current_phase").run.phase.get()
}

/// The number of the turn that the loop is in. It is 0 in the main script and the start-up timers pass.
#[track_caller]
pub fn current_turn() -> u64 {
    current::get("current_turn").turn()
}
