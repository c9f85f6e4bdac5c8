//! The loop's side of having an observer. Without one, each of these calls is one branch.

use super::Core;
use super::census::Born;
use crate::instant::Instant;
use crate::observer::{Activity, Extras, Observer, Running};
use phaseloop_scheduler::Site;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub(crate) struct Observation {
    pub(crate) observer: Rc<dyn Observer>,
    pub(crate) extras: Extras,
    /// The site of the innermost user code that is running.
    running: Cell<Option<Site>>,
    pub(crate) is_in_call: Cell<bool>,
    /// By slot, so an entry is replaced and never removed.
    pub(super) births: RefCell<FxHashMap<Born, (Instant, String)>>,
}

impl Observation {
    pub(crate) fn new(observer: Rc<dyn Observer>) -> Self {
        let (running, is_in_call, births) = Default::default();
        Self { extras: observer.extras(), observer, running, is_in_call, births }
    }

    #[inline]
    pub(super) fn begin(&self, core: &Core, activity: Activity, site: Site) -> Option<Site> {
        let outer = self.running.replace(Some(site));
        let (phase, turn, drain) = (core.run.phase.get(), core.turn(), core.run.drain.get());
        match outer {
            Some(_) => self.observer.relabel(site),
            None => self.observer.begin(&Running { activity, site, phase, turn, drain }),
        }
        outer
    }

    #[inline]
    pub(super) fn end(&self, outer: Option<Site>, was_busy: bool) {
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
    observation: Option<(&'a Observation, Option<Site>)>,
    pub(crate) was_busy: bool,
}

impl Drop for Observed<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some((observation, outer)) = self.observation {
            observation.end(outer, self.was_busy);
        }
    }
}

impl Core {
    #[inline]
    pub(crate) fn observe(&self, activity: Activity, site: Site) -> Observed<'_> {
        let observation =
            self.observation.as_ref().map(|observation| (observation, observation.begin(self, activity, site)));
        Observed { observation, was_busy: activity != Activity::Cleanup }
    }

    #[inline]
    pub(crate) fn tell(&self, news: impl FnOnce(&dyn Observer)) {
        if let Some(observation) = &self.observation {
            news(&*observation.observer);
        }
    }

    /// The site of the user code that is running, if there is an observer to tell it to.
    pub fn running_site(&self) -> Option<Site> {
        self.observation.as_ref()?.running.get()
    }

    /// The time, if ages are wanted.
    #[inline]
    pub fn birth_time(&self) -> Option<Instant> {
        self.observation
            .as_ref()
            .filter(|observation| observation.extras.births)
            .map(|observation| observation.observer.now())
    }

    #[inline]
    pub(crate) fn record_birth(&self, born: Born, details: impl FnOnce() -> String) {
        if let (Some(observation), Some(now)) = (&self.observation, self.birth_time()) {
            observation.births.borrow_mut().insert(born, (now, details()));
        }
    }
}
