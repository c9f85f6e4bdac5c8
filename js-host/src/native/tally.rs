//! What `process.getActiveResourcesInfo` reports. It only informs: the loop knows for itself what holds it.

use super::{Exports, Handle};
use crate::host::Host;
use rquickjs::Result;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Node lists them in this order, and the oldest of each sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Request,
    Handle,
    Timeout,
    Immediate,
}

type Kind = Cow<'static, str>;

#[derive(Default)]
pub(crate) struct Resources {
    listed: Rc<RefCell<BTreeMap<(Sort, u64), Kind>>>,
    made: Cell<u64>,
    /// A request is still listed during its callback and the drain that follows.
    pub(crate) finishing: Cell<Option<Tally>>,
    /// Whether the file call that is being started is for a promise.
    pub(super) is_for_promise: Cell<bool>,
}

pub(super) fn install(exports: &Exports<'_>) -> Result<()> {
    exports.add("newTally", |kind: String| Handle::new(Tally::new(Sort::Handle, kind)))?;
    exports.add("setCounted", |tally: Handle<Tally>, is_counted| tally.set(is_counted))?;
    exports.add("nextCallIsForPromise", |is_so| Host::current().state.resources.is_for_promise.set(is_so))?;
    exports.add("activeResources", || {
        let listed = Host::current().state.resources.listed.clone();
        Vec::from_iter(listed.borrow().values().filter(|kind| !kind.is_empty()).map(Kind::to_string))
    })
}

/// Lists one resource under Node's name for it, until it is dropped or told not to. One with no name is never listed.
pub(crate) struct Tally {
    listed: Rc<RefCell<BTreeMap<(Sort, u64), Kind>>>,
    place: (Sort, u64),
    kind: Kind,
}

impl Tally {
    pub(crate) fn new(sort: Sort, kind: impl Into<Kind>) -> Self {
        let Resources { listed, made, .. } = &Host::current().state.resources;
        let tally = Self { listed: listed.clone(), place: (sort, made.replace(made.get() + 1)), kind: kind.into() };
        tally.set(true);
        tally
    }

    pub(super) fn set(&self, is_counted: bool) {
        let mut listed = self.listed.borrow_mut();
        _ = if is_counted { listed.insert(self.place, self.kind.clone()) } else { listed.remove(&self.place) };
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.set(false);
    }
}
