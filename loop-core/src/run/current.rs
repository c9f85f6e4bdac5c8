//! How free functions and handles find their loop.

use crate::run::state::Core;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::{Rc, Weak};
use std::sync::atomic::{AtomicU64, Ordering};

crate::threads::sync::thread_local! {
    static CURRENT: RefCell<Option<Rc<Core>>> = const { RefCell::new(None) };
    /// Every loop of this thread, so that a handle also works between two runs.
    static LOOPS: RefCell<Vec<(LoopId, Weak<Core>)>> = const { RefCell::new(Vec::new()) };
}

/// Names a loop without keeping it. No two loops share one, and it cannot leave the loop's thread.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LoopId(u64, PhantomData<*const ()>);

impl LoopId {
    pub(crate) fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed), PhantomData)
    }

    /// The loop, unless it has been dropped.
    #[inline]
    pub(crate) fn get(self) -> Option<Rc<Core>> {
        try_get().filter(|core| core.id == self).or_else(|| self.find())
    }

    #[cold]
    fn find(self) -> Option<Rc<Core>> {
        let found = LOOPS.try_with(|loops| loops.borrow().iter().find(|(id, _)| *id == self)?.1.upgrade());
        found.ok()?.inspect(|core| core.rouse_host())
    }
}

impl std::fmt::Debug for LoopId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

pub(crate) fn register(core: &Rc<Core>) {
    _ = LOOPS.try_with(|loops| {
        let mut loops = loops.borrow_mut();
        loops.retain(|(_, core)| core.strong_count() > 0);
        loops.push((core.id, Rc::downgrade(core)));
    });
}

#[inline]
pub(crate) fn try_get() -> Option<Rc<Core>> {
    CURRENT.try_with(|current| current.borrow().clone()).ok()?
}

/// The loop that is running on this thread. `caller` is the public function that needs it.
#[inline]
#[track_caller]
pub(crate) fn get(caller: &str) -> Rc<Core> {
    match try_get() {
        Some(core) => core,
        None => outside_a_loop(caller),
    }
}

#[cold]
#[track_caller]
fn outside_a_loop(caller: &str) -> ! {
    panic!(
        "`{caller}` was called outside a phaseloop event loop. Call it inside `phaseloop::run(|| ...)` or \
         `phaseloop::block_on(async {{ ... }})`; from another thread, use `Remote::post`"
    )
}

/// Makes a loop, or none, the current one until it is dropped.
pub(crate) struct Scope {
    outer: Option<Rc<Core>>,
}

impl Scope {
    pub(crate) fn enter(core: Option<Rc<Core>>) -> Self {
        Self { outer: CURRENT.try_with(|current| current.replace(core)).unwrap_or_default() }
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        _ = CURRENT.try_with(|current| current.replace(self.outer.take()));
    }
}
