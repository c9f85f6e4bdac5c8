//! Catching a thread that is running.
//!
//! A signal that is sent from outside may meet a system call, and make it fail with `EINTR`. The kernel fires a timer on a
//! thread's CPU clock as that thread returns to its own code (since Linux 5.9), so the signal of such a timer meets none.

use super::{LARGEST_COPY, Snapshot, Thread, copy_len};
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicPtr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, mem, ptr, thread};

/// The timer fires at the kernel's next tick, which is at most 10 ms away while the thread runs.
const PATIENCE: Duration = Duration::from_millis(15);
const GLANCE: Duration = Duration::from_micros(200);

/// The id of the thread that is to answer, or one of these.
static STATE: AtomicI32 = AtomicI32::new(IDLE);
const IDLE: i32 = 0;
const ANSWERING: i32 = -1;

/// Belongs to the handler while that is `ANSWERING`, and otherwise to whoever holds `SIGNAL`.
static QUESTION: AtomicPtr<Question<'static>> = AtomicPtr::new(ptr::null_mut());

/// The signal that has our handler. One thread asks at a time.
static SIGNAL: Mutex<Option<c_int>> = Mutex::new(None);

struct Question<'a> {
    memory: &'a File,
    bounds: Range<usize>,
    snapshot: Snapshot,
}

pub(super) fn snapshot(thread: &Thread, memory: &File) -> io::Result<Option<Snapshot>> {
    let mut known = SIGNAL.lock().unwrap_or_else(PoisonError::into_inner);
    let signal = known.filter(|&signal| action_of(signal) == Some(handler_address())).map_or_else(claim_signal, Ok)?;
    *known = Some(signal);
    let snapshot = Snapshot { instruction: 0, stack_pointer: 0, frame_pointer: None, stack: vec![0; LARGEST_COPY] };
    let mut question = Question { memory, bounds: thread.stack.clone(), snapshot };
    QUESTION.store((&raw mut question).cast(), Relaxed);
    STATE.store(thread.id, Release);
    let (timer, began) = (Timer::start(thread, signal), Instant::now());
    // This does not return before the handler has let go of the question, or can no longer take it.
    while STATE.load(Acquire) != IDLE {
        if timer.is_err() || began.elapsed() > PATIENCE {
            _ = STATE.compare_exchange(thread.id, IDLE, Acquire, Relaxed);
        }
        thread::sleep(GLANCE);
    }
    timer.map(|_| Some(question.snapshot).filter(|snapshot| snapshot.instruction != 0))
}

/// It takes no lock and allocates nothing, since the thread may be inside the allocator.
extern "C" fn answer(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a context. The question is alive and ours until the state is idle again.
    unsafe {
        if STATE.compare_exchange(libc::syscall(libc::SYS_gettid) as i32, ANSWERING, Acquire, Relaxed).is_err() {
            return;
        }
        let (Question { memory, bounds, snapshot }, errno) = (&mut *QUESTION.load(Relaxed), *libc::__errno_location());
        let register =
            |number: c_int| (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[number as usize] as usize;
        (snapshot.instruction, snapshot.stack_pointer) = (register(libc::REG_RIP), register(libc::REG_RSP));
        snapshot.frame_pointer = Some(register(libc::REG_RBP));
        let wanted = &mut snapshot.stack[..copy_len(bounds, snapshot.stack_pointer)];
        let copied = memory.read_at(wanted, snapshot.stack_pointer as u64).unwrap_or(0);
        snapshot.stack.truncate(copied);
        *libc::__errno_location() = errno;
    }
    STATE.store(IDLE, Release);
}

fn handler_address() -> libc::sighandler_t {
    answer as *const () as libc::sighandler_t
}

fn action_of(signal: c_int) -> Option<libc::sighandler_t> {
    // SAFETY: zeros are a valid action, and the call only writes to it.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (libc::sigaction(signal, ptr::null(), &mut action) == 0).then_some(action.sa_sigaction)
    }
}

/// Takes a real-time signal for which the host has set no action. The handler stays, since a signal may still be on its way.
fn claim_signal() -> io::Result<c_int> {
    let free = (libc::SIGRTMIN()..libc::SIGRTMAX()).rev().find(|&signal| action_of(signal) == Some(libc::SIG_DFL));
    let signal = free.ok_or_else(|| io::Error::other("each real-time signal is in use"))?;
    // SAFETY: the handler makes only async-signal-safe calls.
    let result = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        (action.sa_sigaction, action.sa_flags) = (handler_address(), libc::SA_SIGINFO | libc::SA_RESTART);
        libc::sigaction(signal, &action, ptr::null_mut())
    };
    if result == 0 { Ok(signal) } else { Err(io::Error::last_os_error()) }
}

struct Timer(libc::timer_t);

impl Timer {
    fn start(thread: &Thread, signal: c_int) -> io::Result<Self> {
        // SAFETY: zeros are valid for each of these, and the pointers are to them.
        unsafe {
            let (mut event, mut time, mut id): (libc::sigevent, libc::itimerspec, _) =
                (mem::zeroed(), mem::zeroed(), ptr::null_mut());
            (event.sigev_notify, event.sigev_signo, event.sigev_notify_thread_id) =
                (libc::SIGEV_THREAD_ID, signal, thread.id);
            time.it_value.tv_nsec = 100_000;
            if libc::timer_create(thread.clock, &mut event, &mut id) != 0 {
                return Err(io::Error::last_os_error());
            }
            let timer = Self(id);
            if libc::timer_settime(id, 0, &time, ptr::null_mut()) == 0 {
                Ok(timer)
            } else {
                Err(io::Error::last_os_error())
            }
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: it was created, and is deleted once.
        unsafe { libc::timer_delete(self.0) };
    }
}
