//! Sends what a loop holds when the loop cannot: from a thread if a callback blocks, and from a handler if the process exits.

use super::ledger::Ledger;
use crate::fork::Process;
use nix::sys::signal::{SigSet, SigmaskHow};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// How often it looks while loops are holding writes. Otherwise it sleeps until it is alerted.
const INTERVAL: Duration = Duration::from_millis(10);

/// A batch that is older than this belongs to a loop that is blocked.
const OVERDUE: Duration = Duration::from_millis(2);

/// For a write that is behind, or a lock: a signal's handler that exits may have interrupted the thread that has it.
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(1);

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { ledgers: Vec::new(), thread: None });

/// The process that has the handler. After a fork the registry may be locked forever, so a child holds no writes.
static HOME: OnceLock<Option<Process>> = OnceLock::new();
static IS_EXITING: AtomicBool = AtomicBool::new(false);

struct Registry {
    ledgers: Vec<Arc<Mutex<Ledger>>>,
    /// It ends with the last ledger.
    thread: Option<Thread>,
}

/// A ledger that the courier looks after, until this has been dropped and no write is behind.
pub(super) struct Shared {
    ledger: Arc<Mutex<Ledger>>,
    courier: Thread,
}

impl Shared {
    /// `None` if there can be no courier.
    #[cold]
    #[expect(unsafe_code)]
    pub(super) fn new() -> Option<Self> {
        // SAFETY: the handler is a plain function.
        HOME.get_or_init(|| (unsafe { libc::atexit(at_exit) } == 0).then(Process::current));
        let mut registry = is_at_home().then(|| lock(&REGISTRY))?;
        registry.thread = registry.thread.take().or_else(start);
        let shared = Self { ledger: Arc::default(), courier: registry.thread.clone()? };
        registry.ledgers.push(shared.ledger.clone());
        Some(shared)
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    /// A batch has been begun.
    pub(super) fn alert(&self) {
        self.courier.unpark();
    }

    /// The loop has ended.
    pub(super) fn dismiss(self) {
        drop(self.ledger);
        self.courier.unpark();
    }
}

/// To be asked under a ledger's lock. Other threads carry on during an exit, and must hold nothing more.
#[inline]
pub(super) fn process_is_exiting() -> bool {
    IS_EXITING.load(Relaxed)
}

fn is_at_home() -> bool {
    HOME.get().is_some_and(|home| home.is_some_and(Process::is_current))
}

#[inline]
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

/// When it starts depends on the load, so it must not take a signal that the program blocks later.
fn start() -> Option<Thread> {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK).ok()?;
    let started = thread::Builder::new().name("phaseloop-send".into()).spawn(serve);
    _ = mask.thread_set_mask();
    Some(started.ok()?.thread().clone())
}

fn serve() {
    loop {
        thread::sleep(INTERVAL);
        let mut registry = lock(&REGISTRY);
        let unfinished = registry.ledgers.iter().filter(|ledger| !look_after(ledger)).count();
        registry.ledgers.retain(|ledger| Arc::strong_count(ledger) > 1 || lock(ledger).has_unsent());
        if registry.ledgers.is_empty() {
            return registry.thread = None;
        }
        drop(registry);
        if unfinished == 0 {
            thread::park();
        }
    }
}

/// Returns whether all has been sent.
fn look_after(ledger: &Mutex<Ledger>) -> bool {
    let Some(mut ledger) = try_lock(ledger) else { return false };
    if ledger.is_older_than(OVERDUE) {
        ledger.send(|_, _| ());
    }
    ledger.retry(|_| true);
    !ledger.has_unsent()
}

extern "C" fn at_exit() {
    fn lock_patiently<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
        let began = Instant::now();
        let mut tries = std::iter::repeat_with(|| try_lock(mutex).or_else(|| (thread::yield_now(), None).1));
        tries.find(|guard| guard.is_some() || began.elapsed() >= PATIENCE_AT_EXIT)?
    }

    IS_EXITING.store(true, Relaxed);
    let began = Instant::now();
    let Some(registry) = is_at_home().then(|| lock_patiently(&REGISTRY)).flatten() else { return };
    for mut ledger in registry.ledgers.iter().filter_map(|ledger| lock_patiently(ledger)) {
        ledger.send(|_, _| ());
        while ledger.has_unsent() && began.elapsed() < PATIENCE_AT_EXIT {
            thread::sleep(INTERVAL);
            ledger.retry(|_| true);
        }
        ledger.give_up();
    }
}
