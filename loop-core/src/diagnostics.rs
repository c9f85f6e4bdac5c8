//! What only the loop knows about itself: where things were scheduled, what holds it, and what it is running.

pub use crate::holders::{Holder, HolderKind, Holders};
pub use crate::observer::Activity;
pub use phaseloop_scheduler::{Plain, Site};

use crate::observer::Observer;
use crate::state::current;
use crate::state::observation::Observation;
use std::fmt::Display;
use std::rc::Rc;

/// Lists what holds the current loop. From another thread, use [`Remote::holders`](crate::Remote::holders).
#[track_caller]
pub fn holders() -> Holders {
    current::get("holders").holders()
}

/// The observer of the current loop. `caller` is the public function that needs it.
#[doc(hidden)]
#[track_caller]
pub fn current_observer(caller: &str) -> Option<Rc<dyn Observer>> {
    Some(current::get(caller).observation.as_ref()?.observer.clone())
}

/// Calls `f`, which may block. If the loop is reported as blocked meanwhile, the report gives this name and this line.
///
/// The calls in `fs::blocking` do this themselves. Of nested calls, the outermost is named.
#[track_caller]
pub fn blocking_call<T>(name: impl Display, f: impl FnOnce() -> T) -> T {
    let (core, site) = (current::try_get(), Site::caller());
    let observation = core.as_ref().and_then(|core| core.observation.as_ref());
    let _blocked = observation.filter(|observation| !observation.is_in_call.replace(true)).map(|observation| {
        observation.observer.block(Some((&name, site)));
        InCall(observation)
    });
    f()
}

struct InCall<'a>(&'a Observation);

impl Drop for InCall<'_> {
    fn drop(&mut self) {
        self.0.observer.block(None);
        self.0.is_in_call.set(false);
    }
}
