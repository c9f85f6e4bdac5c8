//! Catching signals into a pipe.

use phaseloop_core::scheduler::signal_byte;
use phaseloop_core::signal::Signal;
use signal_hook::SigId;
use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, mem, ptr};

/// By signal. signal-hook never removes its handler, so the default action is imitated while no loop listens.
static LISTENERS: Mutex<BTreeMap<i32, Listeners>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Listeners {
    count: usize,
    acts_by_default: Arc<AtomicBool>,
}

/// The write end of one loop's pipe, and the handlers that write to it.
pub(crate) struct Catcher {
    pipe: Arc<OwnedFd>,
    caught: BTreeMap<i32, SigId>,
}

impl Catcher {
    /// `pipe` is non-blocking, so a signal that finds it full is dropped.
    pub(crate) fn new(pipe: OwnedFd) -> Self {
        Self { pipe: Arc::new(pipe), caught: BTreeMap::new() }
    }

    pub(crate) fn start(&mut self, signal: Signal) -> io::Result<()> {
        let (number, byte, pipe) = (number(signal)?, signal_byte(signal), self.pipe.clone());
        let mut all = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
        let listeners = all.entry(number).or_default();
        if disposition(number)? == libc::SIG_DFL {
            signal_hook::flag::register_conditional_default(number, listeners.acts_by_default.clone())?;
        }
        #[expect(unsafe_code)]
        // SAFETY: the action makes one `write`, which is async-signal-safe, and it cannot panic.
        let id = unsafe { signal_hook::low_level::register(number, move || _ = rustix::io::write(&pipe, &[byte]))? };
        self.caught.insert(number, id);
        listeners.count += 1;
        listeners.acts_by_default.store(false, Ordering::SeqCst);
        Ok(())
    }

    pub(crate) fn stop(&mut self, signal: Signal) -> io::Result<()> {
        self.caught.remove_entry(&number(signal)?).into_iter().for_each(release);
        Ok(())
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        mem::take(&mut self.caught).into_iter().for_each(release);
    }
}

fn release((number, id): (i32, SigId)) {
    let mut all = LISTENERS.lock().unwrap_or_else(PoisonError::into_inner);
    let listeners = all.entry(number).or_default();
    listeners.count -= 1;
    listeners.acts_by_default.store(listeners.count == 0, Ordering::SeqCst);
    signal_hook::low_level::unregister(id);
}

/// The handler of a signal, or `SIG_DFL` or `SIG_IGN`.
#[expect(unsafe_code)]
pub(crate) fn disposition(number: i32) -> io::Result<libc::sighandler_t> {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only writes to it.
    let (result, action) = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (libc::sigaction(number, ptr::null(), &mut action), action)
    };
    if result == 0 { Ok(action.sa_sigaction) } else { Err(io::Error::last_os_error()) }
}

pub(crate) fn native(signal: Signal) -> io::Result<nix::sys::signal::Signal> {
    Ok(signal.to_string().parse()?)
}

fn number(signal: Signal) -> io::Result<i32> {
    native(signal).map(|native| native as i32)
}

pub(crate) fn by_number(wanted: i32) -> Option<Signal> {
    Signal::all().find(|&signal| number(signal).is_ok_and(|number| number == wanted))
}
