//! Callbacks for the moment before the loop waits.

use crate::callback::{Handler, Hook};
use crate::holders::{HolderKind, Sort};
use crate::lifecycle::KeepAlive;
use crate::local::Local;
use crate::request::{Request, Steps};
use crate::state::Core;
use crate::state::current::{self, LoopId};
use phaseloop_scheduler::Site;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::{Rc, Weak};

/// Calls `f` at the start of each poll phase, before the loop works out how long it may sleep, like `uv_prepare_t`.
///
/// It is the place to send off what a turn has gathered. Such callbacks run newest first, each followed by a drain. They
/// hold the loop, but do not keep it from sleeping.
#[doc(alias = "prepare")]
#[track_caller]
pub fn on_before_poll(f: impl FnMut(&BeforePoll) + 'static) -> BeforePoll {
    BeforePoll::of(&Entry::add(&current::get("on_before_poll"), Handler::new(f), Site::caller()))
}

/// Ends at the start of the next poll phase, before the loop sleeps. Cancelling this leaves nothing.
#[track_caller]
pub fn before_poll() -> Request<()> {
    let core = current::get("before_poll");
    let (request, settler) = Request::pending(core.id);
    let mut settler = Some(settler);
    let once = Handler::new(move |this: &BeforePoll| {
        this.clear();
        settler.take().into_iter().for_each(|settler| settler.settle(Ok(())));
    });
    request.made_of(&Entry::add(&core, once, Site::caller()))
}

/// A callback of [`on_before_poll`]. Dropping the handle leaves it in place.
#[derive(Clone)]
pub struct BeforePoll(Local<Weak<Entry>>);

type BeforePollFn = dyn FnMut(&BeforePoll);

struct Entry {
    owner: LoopId,
    site: Site,
    /// `None` once it has been cleared.
    number: Cell<Option<usize>>,
    callback: Hook<BeforePollFn>,
    hold: RefCell<Option<KeepAlive>>,
}

impl BeforePoll {
    /// Drops the callback. It can be called from the callback itself.
    pub fn clear(&self) {
        self.change(Entry::clear);
    }

    /// Sets whether the callback holds the loop, as it does at first.
    pub fn set_ref(&self, referenced: bool) {
        self.change(|entry, core| entry.set_ref(core, referenced));
    }

    /// Whether the callback holds the loop.
    pub fn has_ref(&self) -> bool {
        self.0.upgrade().is_some_and(|entry| entry.hold.borrow().is_some())
    }

    fn of(entry: &Rc<Entry>) -> Self {
        Self(Local::new(entry.owner, Rc::downgrade(entry)))
    }

    fn change(&self, change: impl FnOnce(&Entry, &Core)) {
        if let Some(entry) = self.0.upgrade()
            && let Some(core) = entry.owner.get()
        {
            change(&entry, &core);
        }
    }
}

impl Entry {
    fn add(core: &Core, callback: Box<Handler<BeforePollFn>>, site: Site) -> Rc<Self> {
        let entry =
            Rc::new(Self { owner: core.id, site, number: None.into(), callback: Hook::default(), hold: None.into() });
        let (kept, handle) = (entry.clone(), BeforePoll::of(&entry));
        entry.callback.set(callback);
        entry.number.set(Some(core.before_each_poll(move |core| core.call_hook(&kept.callback, |f| f(&handle)))));
        entry.set_ref(core, true);
        entry
    }

    fn set_ref(&self, core: &Core, referenced: bool) {
        const SORT: Sort = Sort(HolderKind::BeforePoll, "a callback before each poll");
        let holds_loop = referenced && self.number.get().is_some();
        self.hold.replace(holds_loop.then(|| core.hold(&SORT, self.site, core.birth_time())));
    }

    fn clear(&self, core: &Core) {
        let removed = self.number.take().and_then(|number| core.queues.before_poll.borrow_mut().remove(&number));
        self.set_ref(core, false);
        drop(removed);
    }
}

impl Steps for Entry {
    fn withdraw(self: Rc<Self>, core: &Core) {
        self.clear(core);
    }
}

impl fmt::Debug for BeforePoll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BeforePoll").finish_non_exhaustive()
    }
}
