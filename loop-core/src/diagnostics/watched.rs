//! The loop's side of having an observer. Without one, each of these calls is one branch.

use super::{Activity, Born, Observer, Running, Site, Subjects};
use crate::run::current;
use crate::run::state::Core;
use crate::time::Instant;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

/// Calls `f`, which may block. If the loop is reported as blocked meanwhile, the report gives this name and this line.
///
/// The calls in [`fs::blocking`](crate::fs::blocking) do this themselves. Of nested calls, the outermost is named.
#[track_caller]
pub fn blocking_call<T>(name: impl Display, f: impl FnOnce() -> T) -> T {
    let (core, site) = (current::try_get(), Site::caller());
    let watched = core.as_ref().and_then(|core| core.watched.as_ref());
    let _blocked = watched.filter(|watched| !watched.is_in_call.replace(true)).map(|watched| {
        watched.observer.block(Some((&name, site)));
        InCall(watched)
    });
    f()
}

struct InCall<'a>(&'a Watched);

impl Drop for InCall<'_> {
    fn drop(&mut self) {
        self.0.observer.block(None);
        self.0.is_in_call.set(false);
    }
}

pub(crate) struct Watched {
    pub(crate) observer: Rc<dyn Observer>,
    pub(crate) subjects: Subjects,
    /// The site of the innermost user code that is running.
    running: Cell<Option<Site>>,
    is_in_call: Cell<bool>,
    /// By slot, so an entry is replaced and never removed.
    pub(super) births: RefCell<FxHashMap<Born, (Instant, String)>>,
}

impl Watched {
    pub(crate) fn new(observer: Rc<dyn Observer>) -> Self {
        let (running, is_in_call, births) = Default::default();
        Self { subjects: observer.subjects(), observer, running, is_in_call, births }
    }

    #[inline]
    fn begin(&self, core: &Core, activity: Activity, site: Site) -> Option<Site> {
        let outer = self.running.replace(Some(site));
        let (phase, turn, drain) = (core.phase.get(), core.turn.get(), core.drain.get());
        match outer {
            Some(_) => self.observer.relabel(site),
            None => self.observer.begin(&Running { activity, site, phase, turn, drain }),
        }
        outer
    }

    #[inline]
    fn end(&self, outer: Option<Site>, was_busy: bool) {
        self.running.set(outer);
        match outer {
            Some(site) => self.observer.relabel(site),
            None => self.observer.end(was_busy),
        }
    }

    pub(crate) fn relabel(&self, site: Site) {
        if self.running.get().is_some() {
            self.running.set(Some(site));
            self.observer.relabel(site);
        }
    }
}

/// User code that the observer has been told of, until it is dropped.
pub(crate) struct Observed<'a> {
    watched: Option<(&'a Watched, Option<Site>)>,
    pub(crate) was_busy: bool,
}

impl Drop for Observed<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((watched, outer)) = self.watched {
            watched.end(outer, self.was_busy);
        }
    }
}

impl Core {
    #[inline]
    pub(crate) fn observe(&self, activity: Activity, site: Site) -> Observed<'_> {
        let watched = self.watched.as_ref().map(|watched| (watched, watched.begin(self, activity, site)));
        Observed { watched, was_busy: activity != Activity::Cleanup }
    }

    #[inline]
    pub(crate) fn tell(&self, news: impl FnOnce(&dyn Observer)) {
        if let Some(watched) = &self.watched {
            news(&*watched.observer);
        }
    }

    /// The time, if ages are wanted.
    #[inline]
    pub(crate) fn birth_time(&self) -> Option<Instant> {
        self.watched.as_ref().filter(|watched| watched.subjects.births).map(|watched| watched.observer.now())
    }

    #[inline]
    pub(crate) fn record_birth(&self, born: Born, details: impl FnOnce() -> String) {
        if let (Some(watched), Some(now)) = (&self.watched, self.birth_time()) {
            watched.births.borrow_mut().insert(born, (now, details()));
        }
    }
}
