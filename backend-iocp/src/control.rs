//! The console's control events, as signals.

use crate::port::{Bell, READABLE};
use crate::win32::{check, lacks, lock, would_block};
use phaseloop_scheduler::Signal;
use std::io;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, CTRL_CLOSE_EVENT, SetConsoleCtrlHandler};

static QUEUES: Mutex<Vec<Weak<Mutex<Queue>>>> = Mutex::new(Vec::new());

struct Queue {
    wanted: Vec<Signal>,
    caught: Vec<Signal>,
    bell: Bell,
}

/// One loop's signals.
pub(crate) struct Catcher(Arc<Mutex<Queue>>);

impl Catcher {
    pub(crate) fn new(bell: Bell) -> io::Result<Self> {
        static INSTALLED: OnceLock<Result<(), i32>> = OnceLock::new();
        let install = || {
            // SAFETY: the handler does not unwind. With no one listening, it leaves each event to the next handler.
            let installed = unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
            check(installed).map_err(|error| error.raw_os_error().unwrap_or_default())
        };
        INSTALLED.get_or_init(install).map_err(io::Error::from_raw_os_error)?;
        let (queue, mut all) =
            (Arc::new(Mutex::new(Queue { wanted: Vec::new(), caught: Vec::new(), bell })), lock(&QUEUES));
        all.retain(|queue| queue.strong_count() > 0);
        all.push(Arc::downgrade(&queue));
        Ok(Self(queue))
    }

    /// A signal that Windows never sends is taken too, as in Node, so that a program can listen for `SIGTERM` everywhere.
    pub(crate) fn start(&self, signal: Signal) -> io::Result<()> {
        match signal {
            Signal::Winch => return lacks("news of a window's size"),
            // SAFETY: with no handler, it only stops this process from ignoring Ctrl-C, which it may have inherited.
            Signal::Int => _ = unsafe { SetConsoleCtrlHandler(None, 0) },
            _ => {}
        }
        lock(&self.0).wanted.push(signal);
        Ok(())
    }

    pub(crate) fn stop(&self, signal: Signal) {
        lock(&self.0).wanted.retain(|&other| other != signal);
    }

    pub(crate) fn take(&self) -> io::Result<Vec<Signal>> {
        Some(std::mem::take(&mut lock(&self.0).caught)).filter(|caught| !caught.is_empty()).map_or_else(would_block, Ok)
    }
}

/// Gives a signal to each loop that listens for it, and says whether there is one.
pub(crate) fn deliver(signal: Signal) -> bool {
    let mut is_caught = false;
    for queue in lock(&QUEUES).iter().filter_map(Weak::upgrade) {
        let mut queue = lock(&queue);
        if queue.wanted.contains(&signal) {
            queue.caught.push(signal);
            queue.bell.ring(READABLE);
            is_caught = true;
        }
    }
    is_caught
}

/// It runs on a thread of its own.
extern "system" fn handle(event: u32) -> i32 {
    let is_caught = match event {
        CTRL_C_EVENT => deliver(Signal::Int),
        CTRL_BREAK_EVENT => deliver(Signal::Break),
        // Windows ends the process when this returns, and otherwise after five seconds.
        CTRL_CLOSE_EVENT if deliver(Signal::Hup) => loop {
            std::thread::park();
        },
        _ => false,
    };
    is_caught.into()
}
