//! A test's handle to a world.

use crate::clock::{Clock, date, nanos};
use crate::net::route;
use crate::schedule::Chooser;
use crate::world::World;
use crate::{Completion, Settings, lock};
use phaseloop_scheduler::PhaseScheduler;
use phaseloop_scheduler::Signal;
use std::cell::RefCell;
use std::fmt;
use std::io::{self, Write};
use std::net::IpAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

thread_local! {
    static CURRENT: RefCell<Option<Simulator>> = const { RefCell::new(None) };
}

/// A simulated world. Clones share it.
///
/// Its clock jumps to the next event whenever all its loops wait. Use it from the thread that made it, and from the
/// workers of its loops.
#[derive(Clone)]
pub struct Simulator(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    world: Mutex<World>,
    pub(crate) turn_has_passed: Condvar,
    pub(crate) clock: Arc<Clock>,
    pub(crate) seed: Option<u64>,
    output: Mutex<Option<Arc<OutputFn>>>,
    /// While it is `Some`, the panic hook puts the latest message here, and prints nothing.
    pub(crate) panic: Mutex<Option<String>>,
}

type OutputFn = dyn Fn(u8, &[u8]) + Send + Sync;

impl Simulator {
    /// A world with no chance in it: nothing takes time unless a [`script`](Self::script) says so, and things happen in
    /// the order they were started. Its clock stands still while callbacks run, unless one reads it a thousand times.
    pub fn new() -> Self {
        Self::with(Chooser::default(), None, &Settings::new().budget(u64::MAX))
    }

    /// A world in which the seed decides all that a real machine leaves open.
    pub fn seeded(seed: u64, settings: Settings) -> Self {
        Self::with(Chooser::seeded(seed, settings), Some(seed), &settings)
    }

    pub(crate) fn with(chooser: Chooser, seed: Option<u64>, settings: &Settings) -> Self {
        let (clock, turn_has_passed, output, panic): (Arc<Clock>, _, _, _) = Default::default();
        let world = Mutex::new(World::new(clock.clone(), chooser, seed.unwrap_or(0), settings));
        Self(Arc::new(Shared { world, turn_has_passed, clock, seed, output, panic }))
    }

    /// Calls `f`. Each loop that it builds on this thread is in this world, whichever backend it asks for.
    pub fn enter<T>(&self, f: impl FnOnce() -> T) -> T {
        struct Restore(Option<Simulator>);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }

        let _outer = Restore(CURRENT.replace(Some(self.clone())));
        f()
    }

    /// The world that this thread has [entered](Self::enter), or in which it is a worker.
    pub fn current() -> Option<Self> {
        CURRENT.try_with(|current| current.borrow().clone()).ok()?
    }

    /// A scheduler in this world, for `Builder::scheduler`. Its pool has four threads of each kind.
    pub fn scheduler(&self) -> Box<dyn PhaseScheduler> {
        self.scheduler_with_threads(4, 4, 4)
    }

    /// For `Builder`, which has the sizes of the pool.
    #[doc(hidden)]
    pub fn scheduler_with_threads(&self, jobs: usize, files: usize, lookups: usize) -> Box<dyn PhaseScheduler> {
        self.scheduler_for(None, [jobs, files, lookups])
    }

    /// Moves the clock on, as a callback or a job that was busy for `duration` would.
    pub fn advance(&self, duration: Duration) {
        self.0.clock.advance(nanos(duration));
    }

    /// The virtual time since the world began.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.0.clock.now())
    }

    /// The virtual date. A world begins on 1 January 2030.
    pub fn system_time(&self) -> SystemTime {
        date(self.0.clock.now())
    }

    /// The next of a series of numbers that follows the seed. Drawing one changes no order.
    pub fn random(&self) -> u64 {
        self.world_as_it_is().numbers.next()
    }

    /// Adds to the script. Each job, file call or lookup that starts takes the oldest completion that is left, in place
    /// of being simulated.
    pub fn script(&self, completion: Completion) {
        self.world().script.push_back(completion);
    }

    /// Gives a host name its addresses. At first only `localhost` has one.
    pub fn add_host(&self, name: &str, addresses: impl IntoIterator<Item = IpAddr>) {
        let addresses = addresses.into_iter().collect();
        self.world().network.hosts.0.insert(name.to_ascii_lowercase(), addresses);
    }

    /// Cuts the network between two addresses, which may be the same. Datagrams are lost, and TCP waits without end.
    ///
    /// A client's own address is the loopback one, unless it is bound to another.
    pub fn partition(&self, first: IpAddr, second: IpAddr) {
        self.world().network.partitions.push(route(first, second));
    }

    /// Undoes [`partition`](Self::partition).
    pub fn heal(&self, first: IpAddr, second: IpAddr) {
        self.world().heal(route(first, second));
    }

    /// Resets each TCP connection, at both ends.
    pub fn reset_connections(&self) {
        self.world().reset_connections();
    }

    /// Sets how many more bytes the disk takes. `None` is no limit.
    pub fn set_disk_space(&self, bytes: Option<u64>) {
        self.world().disk.tree().space = bytes;
    }

    /// Sends the program a signal. Fails with `Unsupported` unless one of its loops listens for that.
    pub fn raise(&self, signal: Signal) -> io::Result<()> {
        self.world().raise(signal)
    }

    /// Gives `f` what loops write to standard output (1) and error (2), which otherwise goes to the real ones.
    ///
    /// It is called inside the backend, so it must not use a loop or a port.
    pub fn on_output(&self, f: impl Fn(u8, &[u8]) + Send + Sync + 'static) {
        let previous = lock(&self.0.output).replace(Arc::new(f));
        drop(previous);
    }

    /// The first thing that a loop has asked for and that cannot be simulated, such as a child process.
    pub fn unsupported(&self) -> Option<String> {
        let world = self.world_as_it_is();
        world.refused.clone().or_else(|| world.disk.tree().refused.clone())
    }

    /// The error for something of your own that cannot be simulated. It counts for [`unsupported`](Self::unsupported).
    pub fn refuse(&self, what: &str) -> io::Error {
        self.world_as_it_is().refuse(what)
    }

    /// With all that is due done.
    pub(crate) fn world(&self) -> MutexGuard<'_, World> {
        let mut world = self.world_as_it_is();
        world.settle();
        world
    }

    pub(crate) fn world_as_it_is(&self) -> MutexGuard<'_, World> {
        lock(&self.0.world)
    }

    pub(crate) fn print(&self, number: u8, data: &[u8]) -> io::Result<usize> {
        let output = lock(&self.0.output).clone();
        match output {
            Some(output) => output(number, data),
            None if number == 1 => io::stdout().write_all(data).and_then(|()| io::stdout().flush())?,
            None => io::stderr().write_all(data)?,
        }
        Ok(data.len())
    }
}

impl Default for Simulator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("seed", &self.0.seed).field("elapsed", &self.elapsed()).finish()
    }
}
