//! Another runtime on the loop's own thread.

use phaseloop_scheduler::{PhaseScheduler, Site, Wait};
use std::sync::Arc;
use std::{fmt, io};

/// A runtime that does the loop's sleeping for it, and runs its own tasks meanwhile.
pub trait Guest {
    /// What reports call it.
    fn name(&self) -> &'static str;

    /// Calls `f` where the runtime's own functions find it.
    fn enter(&self, f: &mut dyn FnMut());

    /// Runs its tasks until the loop's backend has an event, or for as long as `wait` allows. A use of the loop by one of
    /// those tasks makes an event. In a simulation it returns in place of sleeping.
    fn run(&self, wait: Wait);

    /// Drops its tasks.
    fn shut_down(&self);
}

/// Makes the guest of a loop, and of each of its workers. The site is the line that asked for it.
#[derive(Clone)]
pub struct GuestFactory(pub Site, pub Arc<MakeGuest>);

type MakeGuest = dyn Fn(&mut dyn PhaseScheduler) -> io::Result<Box<dyn Guest>> + Send + Sync;

impl fmt::Debug for GuestFactory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GuestFactory").field(&self.0).finish()
    }
}
