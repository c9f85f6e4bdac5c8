//! What only the loop knows about itself: where things were scheduled, what holds it, and what it is running.
//!
//! The watchdog, the metrics and the trace need threads and files, so they are an [`Observer`] in `phaseloop`.

mod census;
mod holders;
mod observer;
mod site;
mod watched;

pub use census::{Inspector, holders};
pub use holders::{Holder, HolderKind, Holders};
pub use observer::{Activity, Clock, Mark, Observer, ObserverFactory, Probe, Running, Subjects, current_observer};
pub use site::{Plain, Site};
pub use watched::blocking_call;

pub(crate) use census::{Born, Subject};
pub(crate) use site::SiteScope;
pub(crate) use watched::Watched;
