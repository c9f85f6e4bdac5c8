//! How free functions and handles find their loop.

use super::Core;
use crate::error::loop_is_gone;
use crate::mailbox::{Mailbox, Message};
use phaseloop_scheduler::Site;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub(crate) const WRONG_THREAD: &str = "a phaseloop handle was used on another thread than that of its event loop";

crate::sync::thread_local! {
    static CURRENT: RefCell<Option<Rc<Core>>> = const { RefCell::new(None) };
    /// The loop whose guest is running. It is not the current one, so that each use of it takes the path that wakes it.
    static HOST: RefCell<Option<Rc<Core>>> = const { RefCell::new(None) };
    /// Every loop of this thread, so that a handle also works between two runs.
    static LOOPS: RefCell<Vec<(LoopId, Weak<Core>)>> = const { RefCell::new(Vec::new()) };
}

/// The mailbox of every loop, for a handle that has left its thread.
fn mailboxes() -> MutexGuard<'static, BTreeMap<u64, std::sync::Weak<Mailbox>>> {
    static MAILBOXES: Mutex<BTreeMap<u64, std::sync::Weak<Mailbox>>> = Mutex::new(BTreeMap::new());
    MAILBOXES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names a loop without keeping it. No two loops share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId(u64);

impl LoopId {
    pub(super) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// The loop, unless it has been dropped.
    ///
    /// # Panics
    /// If it is another thread's.
    #[inline]
    pub fn get(self) -> Option<Rc<Core>> {
        self.on_this_thread().or_else(|| self.refuse_other_thread())
    }

    /// Like [`get`](Self::get), with an error.
    #[inline]
    pub fn require(self) -> io::Result<Rc<Core>> {
        self.get().ok_or_else(loop_is_gone)
    }

    #[inline(always)]
    fn on_this_thread(self) -> Option<Rc<Core>> {
        try_get().filter(|core| core.id == self).or_else(|| self.find())
    }

    #[cold]
    fn find(self) -> Option<Rc<Core>> {
        let found = LOOPS.try_with(|loops| loops.borrow().iter().find(|(id, _)| *id == self)?.1.upgrade());
        found.ok()?.inspect(|core| core.rouse_host())
    }

    #[cold]
    fn refuse_other_thread(self) -> Option<Rc<Core>> {
        // A thread that is ending may no longer know its own loops.
        let is_elsewhere = LOOPS.try_with(|_| mailboxes().contains_key(&self.0)).unwrap_or(false);
        assert!(!is_elsewhere, "{WRONG_THREAD}");
        None
    }

    /// Calls `f` with the loop: at once on the loop's own thread, and in its next poll phase from any other.
    #[inline(always)]
    pub(crate) fn anywhere(self, f: impl FnOnce(&Core) + Send + 'static) {
        match self.on_this_thread() {
            Some(core) => f(&core),
            None => self.post(|| f(&get("a callback"))),
        }
    }

    /// Has the loop call `f`, unless it is gone.
    #[cold]
    pub(crate) fn post(self, f: impl FnOnce() + Send + 'static) {
        let mailbox = mailboxes().get(&self.0).and_then(std::sync::Weak::upgrade);
        _ = mailbox.map(|mailbox| mailbox.send(Message::Call(Site::caller(), None, Box::new(f)), true));
    }
}

impl std::fmt::Debug for LoopId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

pub(super) fn unregister(id: LoopId) {
    mailboxes().remove(&id.0);
}

pub(super) fn register(core: &Rc<Core>) {
    mailboxes().insert(core.id.0, Arc::downgrade(&core.mailbox));
    _ = LOOPS.try_with(|loops| {
        let mut loops = loops.borrow_mut();
        loops.retain(|(_, core)| core.strong_count() > 0);
        loops.push((core.id, Rc::downgrade(core)));
    });
}

/// The loop that is running on this thread, if any.
#[inline]
pub fn try_get() -> Option<Rc<Core>> {
    CURRENT.try_with(|current| current.borrow().clone()).ok()?
}

/// The loop that is running on this thread. `caller` is the public function that needs it.
#[inline]
#[track_caller]
pub fn get(caller: &str) -> Rc<Core> {
    match try_get() {
        Some(core) => core,
        None => outside_a_loop(caller),
    }
}

#[cold]
#[track_caller]
fn outside_a_loop(caller: &str) -> Rc<Core> {
    if let Some(core) = host() {
        core.rouse_host();
        return core;
    }
    panic!(
        "`{caller}` was called outside a phaseloop event loop. Call it inside `phaseloop::run(|| ...)` or \
         `phaseloop::block_on(async {{ ... }})`; from another thread, use `Remote::post`"
    )
}

/// The loop whose guest is running on this thread, if any.
pub fn host() -> Option<Rc<Core>> {
    HOST.try_with(|host| host.borrow().clone()).ok()?
}

/// Calls `f`, which does not unwind, as the guest of the current loop.
pub(super) fn as_guest(f: impl FnOnce()) {
    let scope = Scope::enter(None);
    let outer = HOST.with(|host| host.replace(scope.outer.clone()));
    f();
    HOST.with(|host| host.replace(outer));
}

/// Makes a loop, or none, the current one until it is dropped.
pub struct Scope {
    outer: Option<Rc<Core>>,
}

impl Scope {
    /// Starts the scope.
    pub fn enter(core: Option<Rc<Core>>) -> Self {
        Self { outer: CURRENT.try_with(|current| current.replace(core)).unwrap_or_default() }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        _ = CURRENT.try_with(|current| current.replace(self.outer.take()));
    }
}
