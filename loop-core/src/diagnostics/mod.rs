//! What only the loop knows about itself: where things were scheduled, what holds it, and what it is running.
//!
//! The watchdog, the metrics and the trace need threads and files, so they observe the loop from `phaseloop`.

pub(crate) mod census;
mod holders;
pub(crate) mod observer;
mod site;
mod watched;

pub use census::holders;
pub use holders::{Holder, HolderKind, Holders};
pub use observer::Activity;
pub use site::{Plain, Site};
pub use watched::blocking_call;

pub(crate) use census::{Born, Inspector, Subject};
pub(crate) use observer::{Mark, Observer, ObserverFactory, Probe, Running, Subjects};
pub(crate) use site::SiteScope;
pub(crate) use watched::Watched;
