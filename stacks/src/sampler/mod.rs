//! Sampling another thread, so that it cannot tell.
//!
//! The kernel shows where a sleeping thread is without waking it. A running thread is asked by a timer on its own CPU clock.
//! Either way only a copy of the stack is made, and all unwinding happens on the thread that asks.

mod modules;
mod running;
mod unwind;

use std::fs::{self, File};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::{fmt, io, ptr};
use unwind::Unwinder;

/// The most that is copied. The frames beyond it are the outermost ones.
const LARGEST_COPY: usize = 1 << 20;

/// Samples the stack of one thread, from another. It holds no descriptor and sets no handler until the first sample.
pub struct Sampler {
    thread: Thread,
    unwinder: Option<Box<Unwinder>>,
}

struct Thread {
    id: libc::pid_t,
    clock: libc::clockid_t,
    stack: Range<usize>,
}

/// A thread at one moment.
struct Snapshot {
    instruction: usize,
    stack_pointer: usize,
    /// The kernel does not show that of a sleeping thread.
    frame_pointer: Option<usize>,
    stack: Vec<u8>,
}

impl Sampler {
    /// A sampler for the calling thread.
    pub fn of_this_thread() -> io::Result<Self> {
        let (mut attributes, mut clock, mut start, mut size) = (MaybeUninit::uninit(), 0, ptr::null_mut(), 0);
        // SAFETY: each pointer is to a value of the right type, and the attributes are used only once they have been set.
        let id = unsafe {
            if let code @ 1.. = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) {
                return Err(io::Error::from_raw_os_error(code));
            }
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            libc::pthread_getcpuclockid(libc::pthread_self(), &mut clock);
            libc::syscall(libc::SYS_gettid) as libc::pid_t
        };
        Ok(Self { thread: Thread { id, clock, stack: start.addr()..start.addr() + size }, unwinder: None })
    }

    /// The thread's stack, or `None` if it could not be caught this time. It takes some milliseconds at most.
    pub fn sample(&mut self) -> io::Result<Option<Vec<usize>>> {
        // Reading through the kernel cannot fault, and races with nothing that Rust knows of.
        let memory = File::open("/proc/self/mem")?;
        let snapshot = match self.thread.state()? {
            state if state.starts_with("running") => running::snapshot(&self.thread, &memory)?,
            state => self.thread.asleep(&state, &memory),
        };
        Ok(snapshot.map(|snapshot| self.unwinder.get_or_insert_default().unwind(&snapshot, &memory)))
    }
}

impl Thread {
    /// `running`, or the system call with its arguments, and then the stack pointer and the instruction.
    fn state(&self) -> io::Result<String> {
        fs::read_to_string(format!("/proc/self/task/{}/syscall", self.id))
    }

    fn asleep(&self, state: &str, memory: &File) -> Option<Snapshot> {
        let mut words =
            state.split_whitespace().rev().map(|word| usize::from_str_radix(word.strip_prefix("0x")?, 16).ok());
        let (instruction, stack_pointer) = (words.next()??, words.next()??);
        let mut stack = vec![0; copy_len(&self.stack, stack_pointer)];
        memory.read_exact_at(&mut stack, stack_pointer as u64).ok()?;
        // If it has moved meanwhile, the copy is of no one moment.
        (self.state().ok()? == state).then_some(Snapshot { instruction, stack_pointer, frame_pointer: None, stack })
    }
}

/// Nothing is copied of a stack that is not the thread's own, such as a coroutine's.
fn copy_len(stack: &Range<usize>, stack_pointer: usize) -> usize {
    if stack.contains(&stack_pointer) { LARGEST_COPY.min(stack.end - stack_pointer) } else { 0 }
}

impl fmt::Debug for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sampler").field("thread", &self.thread.id).finish_non_exhaustive()
    }
}
