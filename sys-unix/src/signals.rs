//! Catching signals into a pipe.
//!
//! Our handler is installed only while a loop listens or there are last words, and it calls the one that it has replaced. signal-hook never takes
//! its handler back, so it could neither restore an action nor notice that the host has changed one.

#![expect(unsafe_code)]

use crate::uninterrupted;
use libc::{SIG_DFL, SIG_IGN, c_int, c_void, sigaction, siginfo_t};
use nix::errno::Errno;
use nix::sys::signal::SigSet;
use phaseloop_scheduler::Signal;
use std::cell::Cell;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicI32, AtomicPtr, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{io, iter, mem, ptr};

/// Each [`Signal`] has a lower number, on every system.
const LIMIT: usize = 64;

const MOST_TAKEN: usize = 4096;

/// One loop's pipe, as the handler sees it. A slot is never freed, only used again.
struct Slot {
    /// -1 while it is vacant.
    pipe: AtomicI32,
    /// A bit for each signal's number.
    wanted: AtomicU64,
    process: AtomicI32,
    next: OnceLock<&'static Self>,
}

static FIRST_SLOT: Slot = Slot::vacant();

/// By number: the action that ours has replaced. It is never freed, since a handler may be reading it.
static REPLACED: [AtomicPtr<sigaction>; LIMIT] = [const { AtomicPtr::new(ptr::null_mut()) }; LIMIT];

/// A bit for each signal that has our handler so that [`LAST_WORDS`] is called before it ends the process.
static DEADLY: AtomicU64 = AtomicU64::new(0);
static LAST_WORDS: OnceLock<extern "C" fn()> = OnceLock::new();

/// How many handlers are between reading a slot and writing to its pipe.
static WRITERS: AtomicUsize = AtomicUsize::new(0);

/// Held while a slot is taken or an action is changed. It has each action that has ever been replaced, to use it again.
fn changes() -> MutexGuard<'static, Vec<&'static sigaction>> {
    static CHANGES: Mutex<Vec<&'static sigaction>> = Mutex::new(Vec::new());
    CHANGES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    const fn vacant() -> Self {
        Self { pipe: AtomicI32::new(-1), wanted: AtomicU64::new(0), process: AtomicI32::new(0), next: OnceLock::new() }
    }

    /// Those of this process. After a `fork`, the rest are the parent's.
    fn wanting(number: c_int) -> impl Iterator<Item = &'static Self> {
        let process = std::process::id() as i32;
        iter::successors(Some(&FIRST_SLOT), |slot| slot.next.get().copied())
            .filter(move |slot| slot.wanted.load(SeqCst) & 1 << number != 0 && slot.process.load(SeqCst) == process)
    }
}

/// The write end of one loop's pipe.
pub(crate) struct Catcher {
    slot: &'static Slot,
    _pipe: OwnedFd,
}

impl Catcher {
    /// `pipe` is non-blocking, so a signal that finds it full is dropped.
    pub(crate) fn new(pipe: OwnedFd) -> Self {
        let (_changes, mut slot) = (changes(), &FIRST_SLOT);
        while slot.pipe.load(SeqCst) != -1 {
            slot = slot.next.get_or_init(|| Box::leak(Box::new(Slot::vacant())));
        }
        slot.process.store(std::process::id() as i32, SeqCst);
        slot.pipe.store(pipe.as_raw_fd(), SeqCst);
        Self { slot, _pipe: pipe }
    }

    pub(crate) fn start(&self, signal: Signal) -> io::Result<()> {
        let (native, mut known) = (native(signal)?, changes());
        self.slot.wanted.fetch_or(1 << native as c_int, SeqCst);
        install(&mut known, native as c_int, 0)?;
        // It may have been blocked when the process was started, and then every thread has inherited that.
        Ok(SigSet::from(native).thread_unblock()?)
    }

    pub(crate) fn stop(&self, signal: Signal) {
        let (number, _changes) = (signal.number(), changes());
        let was_wanted = self.slot.wanted.fetch_and(!(1 << number), SeqCst) & 1 << number != 0;
        if was_wanted {
            restore_if_unused(number);
        }
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        Signal::all().for_each(|signal| self.stop(signal));
        // In a forked child, the count may be that of a thread that is not there.
        let is_own = self.slot.process.load(SeqCst) == std::process::id() as i32;
        while is_own && WRITERS.load(SeqCst) > 0 {
            std::thread::yield_now();
        }
        self.slot.pipe.store(-1, SeqCst);
    }
}

/// Has `speak` called before a signal ends the process, or no longer. It has to be fit for a signal handler.
pub(crate) fn set_last_words(speak: Option<extern "C" fn()>) {
    use Signal::{Bus, Chld, Cont, Kill, Segv, Stop, Tstp, Ttin, Ttou, Urg, Winch};
    let mut known = changes();
    speak.into_iter().for_each(|speak| _ = LAST_WORDS.set(speak));
    for signal in Signal::all().filter(|it| !matches!(it, Kill | Stop | Tstp | Ttin | Ttou | Cont | Chld | Urg | Winch))
    {
        let number = signal.number();
        let Ok(current) = action(number) else { continue };
        let handler = if is_ours(&current) {
            replaced(number).map_or(SIG_DFL, |it| it.sa_sigaction)
        } else {
            current.sa_sigaction
        };
        // For these two, std has a handler that only looks for an overflow of the stack.
        if speak.is_some() && (handler == SIG_DFL || matches!(signal, Segv | Bus)) {
            DEADLY.fetch_or(1 << number, SeqCst);
            _ = install(&mut known, number, current.sa_flags & libc::SA_ONSTACK);
        } else if DEADLY.fetch_and(!(1 << number), SeqCst) & 1 << number != 0 {
            restore_if_unused(number);
        }
    }
}

fn say_last_words(number: c_int) {
    if DEADLY.load(SeqCst) & 1 << number != 0 {
        LAST_WORDS.get().into_iter().for_each(|speak| speak());
    }
}

fn install(known: &mut Vec<&'static sigaction>, number: c_int, flags: c_int) -> io::Result<()> {
    let current = action(number)?;
    if is_ours(&current) {
        return Ok(());
    }
    let is_same = |old: &&&sigaction| (old.sa_sigaction, old.sa_flags) == (current.sa_sigaction, current.sa_flags);
    let kept = known.iter().find(is_same).copied();
    let kept = kept.unwrap_or_else(|| (known.push(Box::leak(Box::new(current))), known[known.len() - 1]).1);
    REPLACED[number as usize].store(ptr::from_ref(kept).cast_mut(), SeqCst);
    set_action(number, &new_action(handle as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART | flags))
}

fn restore_if_unused(number: c_int) {
    if Slot::wanting(number).next().is_none() && DEADLY.load(SeqCst) & 1 << number == 0 {
        restore(number);
    }
}

fn replaced(number: c_int) -> Option<&'static sigaction> {
    // SAFETY: it is null, or points to an action that has been leaked.
    unsafe { REPLACED[number as usize].load(SeqCst).as_ref() }
}

/// Puts the earlier action back, and says so, unless the host has set another since.
fn restore(number: c_int) -> bool {
    let is_unchanged = action(number).is_ok_and(|current| is_ours(&current));
    let default = new_action(SIG_DFL, 0);
    let earlier = replaced(number).filter(|earlier| !(number == libc::SIGCHLD && earlier.sa_sigaction == SIG_IGN));
    is_unchanged && set_action(number, earlier.unwrap_or(&default)).is_ok()
}

/// It makes only async-signal-safe calls.
extern "C" fn handle(number: c_int, info: *mut siginfo_t, context: *mut c_void) {
    thread_local! {
        /// A bit for each signal that is being passed on. The handler that we have replaced may be one that calls ours.
        static PASSING_ON: Cell<u64> = const { Cell::new(0) };
    }

    let (errno, outer, mut is_caught) = (Errno::last_raw(), PASSING_ON.get(), false);
    if outer & 1 << number != 0 {
        return;
    }
    WRITERS.fetch_add(1, SeqCst);
    for slot in Slot::wanting(number) {
        is_caught = true;
        // SAFETY: a pipe is not closed while a writer is counted.
        unsafe { libc::write(slot.pipe.load(SeqCst), [number as u8].as_ptr().cast(), 1) };
    }
    WRITERS.fetch_sub(1, SeqCst);
    PASSING_ON.set(outer | 1 << number);
    // SAFETY: an action's flags say which of the two types its handler has, and raising a signal is always sound.
    unsafe {
        match replaced(number).map_or((SIG_DFL, 0), |action| (action.sa_sigaction, action.sa_flags)) {
            // No one listens here, as in a forked child. So the signal has to do what it would have done without us.
            (SIG_DFL, _) if !is_caught && restore(number) => _ = libc::raise(number),
            (SIG_DFL | SIG_IGN, _) => {}
            (handler, flags) if flags & libc::SA_SIGINFO == 0 => {
                mem::transmute::<usize, extern "C" fn(c_int)>(handler)(number)
            }
            (handler, _) => {
                mem::transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(
                    number, info, context,
                );
            }
        }
    }
    // The signal is blocked until this returns. With its default action back, it or the fault that caused it comes again.
    if !is_caught && action(number).is_ok_and(|action| action.sa_sigaction == SIG_DFL) {
        say_last_words(number);
    }
    PASSING_ON.set(outer);
    Errno::set_raw(errno);
}

fn is_ours(action: &sigaction) -> bool {
    action.sa_sigaction == handle as *const () as usize
}

/// The signals that are in a pipe.
pub(crate) fn take(pipe: BorrowedFd<'_>) -> io::Result<Vec<Signal>> {
    let mut numbers = [0; MOST_TAKEN];
    let count = uninterrupted(|| rustix::io::read(pipe, &mut numbers))?;
    Ok(numbers[..count].iter().filter_map(|&number| by_number(number.into())).collect())
}

/// While `SIGCHLD` is ignored, the kernel reaps each child itself, and its status is lost.
pub(crate) fn keep_statuses_of_children() -> io::Result<()> {
    let (_changes, mut action) = (changes(), action(libc::SIGCHLD)?);
    if action.sa_sigaction != SIG_IGN && action.sa_flags & libc::SA_NOCLDWAIT == 0 {
        return Ok(());
    }
    action.sa_sigaction = if action.sa_sigaction == SIG_IGN { SIG_DFL } else { action.sa_sigaction };
    action.sa_flags &= !libc::SA_NOCLDWAIT;
    set_action(libc::SIGCHLD, &action)
}

/// For a child that is about to call `exec`: an ignored signal would stay so, and `kill` could not end it with that.
pub(crate) fn reset_all() {
    (1..=LIMIT as c_int).for_each(|number| _ = set_action(number, &new_action(SIG_DFL, 0)));
}

fn new_action(handler: libc::sighandler_t, flags: c_int) -> sigaction {
    // SAFETY: all zeros are a valid `sigaction`, with an empty mask.
    let mut action: sigaction = unsafe { mem::zeroed() };
    (action.sa_sigaction, action.sa_flags) = (handler, flags);
    action
}

pub(crate) fn action(number: c_int) -> io::Result<sigaction> {
    let mut action = new_action(SIG_DFL, 0);
    // SAFETY: with no new action, the call only writes to the old one.
    Errno::result(unsafe { sigaction(number, ptr::null(), &mut action) })?;
    Ok(action)
}

fn set_action(number: c_int, action: &sigaction) -> io::Result<()> {
    // SAFETY: each action that gets here is the default, ours, or one that the process has had before.
    Errno::result(unsafe { sigaction(number, action, ptr::null_mut()) })?;
    Ok(())
}

pub(crate) fn native(signal: Signal) -> io::Result<nix::sys::signal::Signal> {
    Ok(signal.number().try_into()?)
}

pub(crate) fn by_number(number: c_int) -> Option<Signal> {
    Signal::all().find(|signal| signal.number() == number)
}
