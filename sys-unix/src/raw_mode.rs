//! Raw mode, and putting a terminal back however the process ends.

use crate::{signal_stack, signals, uninterrupted};
use nix::sys::signal::{SigSet, SigmaskHow};
use rustix::termios::{
    ControlModes, InputModes, LocalModes, OptionalActions, SpecialCodeIndex, Termios, tcgetattr, tcsetattr,
};
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Mutex, Once, PoisonError};

/// The mode that one [`RawMode`] has found. Several can be on one terminal, by any of its names.
struct Saved {
    number: u32,
    terminal: OwnedFd,
    device: [u64; 3],
    mode: Termios,
}

/// Oldest first. It is locked only while all signals are blocked, so that a handler cannot wait for its own thread.
static SAVED: Mutex<Vec<Saved>> = Mutex::new(Vec::new());

/// The process that has changed a mode. A forked child leaves its parent's terminals alone.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub(crate) struct RawMode(u32);

impl RawMode {
    /// The flags are those of libuv's raw mode, which leaves output as it is.
    pub(crate) fn enter(terminal: BorrowedFd<'_>) -> io::Result<Self> {
        static ISSUED: AtomicU32 = AtomicU32::new(0);
        let (terminal, number) = (terminal.try_clone_to_owned()?, ISSUED.fetch_add(1, SeqCst));
        let (device, mode) = (device(&terminal)?, uninterrupted(|| tcgetattr(&terminal))?);
        let (mut raw, own) = (mode.clone(), terminal.try_clone()?);
        raw.input_modes -=
            InputModes::BRKINT | InputModes::ICRNL | InputModes::INPCK | InputModes::ISTRIP | InputModes::IXON;
        raw.local_modes -= LocalModes::ECHO | LocalModes::ICANON | LocalModes::IEXTEN | LocalModes::ISIG;
        raw.control_modes |= ControlModes::CS8;
        (raw.special_codes[SpecialCodeIndex::VMIN], raw.special_codes[SpecialCodeIndex::VTIME]) = (1, 0);
        restore_at_exit();
        signal_stack::enlarge();
        with_saved(|all| {
            if OWNER.swap(std::process::id(), SeqCst) != std::process::id() {
                all.clear();
            }
            all.push(Saved { number, terminal, device, mode });
            signals::set_last_words(Some(restore_all));
        });
        // With signals allowed, so that a job in the background is stopped here as usual.
        let this = Self(number);
        uninterrupted(|| tcsetattr(&own, OptionalActions::Now, &raw)).map(|()| this)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        if OWNER.load(SeqCst) == std::process::id() {
            with_saved(|all| leave(all, self.0));
        }
    }
}

fn leave(all: &mut Vec<Saved>, number: u32) {
    let Some(place) = all.iter().position(|saved| saved.number == number) else { return };
    let left = all.remove(place);
    match all[place..].iter_mut().find(|later| later.device == left.device) {
        Some(later) => later.mode = left.mode,
        None => left.restore(),
    }
    if all.is_empty() {
        signals::set_last_words(None);
    }
}

impl Saved {
    fn restore(&self) {
        // A terminal that has hung up has no mode.
        _ = uninterrupted(|| tcsetattr(&self.terminal, OptionalActions::Now, &self.mode));
    }
}

/// Tells terminals apart. All emulator's ends are one device on Linux, and `/dev/tty` stands for another.
fn device(terminal: &OwnedFd) -> io::Result<[u64; 3]> {
    match rustix::termios::tcgetsid(terminal) {
        Ok(session) => Ok([session.as_raw_nonzero().get() as u64, 0, 0]),
        #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
        Err(_) => Ok(rustix::fs::fstat(terminal).map(|stat| [0, stat.st_dev as u64, stat.st_rdev as u64])?),
    }
}

fn with_saved(change: impl FnOnce(&mut Vec<Saved>)) {
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    change(&mut SAVED.lock().unwrap_or_else(PoisonError::into_inner));
    _ = mask.and_then(|mask| mask.thread_set_mask());
}

/// It allocates nothing, so a signal handler can call it. The thread that has the lock may be waiting for one that the
/// interrupted code holds, so this gives up after a second.
extern "C" fn restore_all() {
    if OWNER.load(SeqCst) == std::process::id() {
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK);
        let try_lock = |_| SAVED.try_lock().map_err(|_| std::thread::sleep(std::time::Duration::from_millis(1))).ok();
        (0..1000).find_map(try_lock).iter().flat_map(|all| all.iter().rev()).for_each(Saved::restore);
        _ = mask.and_then(|mask| mask.thread_set_mask());
    }
}

#[expect(unsafe_code)]
fn restore_at_exit() {
    static REGISTERED: Once = Once::new();
    // SAFETY: the function does not unwind, and uses only statics.
    REGISTERED.call_once(|| _ = unsafe { libc::atexit(restore_all) });
}
