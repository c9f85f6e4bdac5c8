//! A ring with its buffers. It outlives its loop, and serves the thread's next.
//!
//! Closing a ring makes the kernel interrupt its thread a little later, so that some unrelated call fails with `EINTR`.

use crate::buffers::{Buffers, Filled, GROUP};
use crate::queues::Queues;
use io_uring::types::{CancelBuilder, Fd};
use io_uring::{cqueue, opcode, squeue};
use phaseloop_unix::{Outgoing, Process, Sent};
use rustix::io_uring::{IoringRegisterOp, IoringSqFlags};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::time::{Duration, Instant};
use std::{io, ptr};

/// The user data of an entry whose completion does not matter.
const IGNORED: u64 = 0;

/// Since Linux 6.13 an enter runs no more deferred completions than this, and one that has slept runs just one.
const COMPLETIONS_PER_ENTER: u32 = 20;

/// The kernel has no memory for a request, so trying again at once would spin.
const REST_WITHOUT_MEMORY: Duration = Duration::from_millis(1);

/// How long the end of a loop waits for the kernel to let go of its sockets.
const PATIENCE: Duration = Duration::from_secs(1);

thread_local! {
    static IDLE_RINGS: RefCell<Vec<Ring>> = const { RefCell::new(Vec::new()) };
}

/// The sizes of the rings, each a power of two. Any sizes are correct: they only change the speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RingSizes {
    /// Entries of the submission queue.
    pub submissions: u32,
    /// Entries of the completion queue, which is also the most that one turn reaps.
    pub completions: u32,
    /// The most receive buffers, of 1 KiB each.
    pub buffers: u16,
}

impl Default for RingSizes {
    /// About 70 KiB of locked memory, so that an ordinary user's 8 MiB allows a hundred loops.
    fn default() -> Self {
        Self { submissions: 256, completions: 2048, buffers: 1024 }
    }
}

/// What the kernel says about a request.
pub(crate) struct Completion {
    pub(crate) user_data: u64,
    pub(crate) result: i32,
    /// Whether the request is still armed.
    pub(crate) has_more: bool,
    pub(crate) data: Option<Filled>,
}

/// No request that outlasts a call points to any memory but the ring's own buffers.
pub(crate) struct Ring {
    queues: Queues,
    pub(crate) buffers: Buffers,
    /// Entries wait here, in order, so that starting a request never finds the queue full.
    queued: VecDeque<squeue::Entry>,
    armed: usize,
    has_eventfd: bool,
    sizes: RingSizes,
    process: Process,
}

impl Ring {
    pub(crate) fn new(sizes: RingSizes) -> io::Result<Self> {
        let take_idle = |idle: &RefCell<Vec<Self>>| {
            idle.borrow_mut().retain(|ring| ring.process.is_current());
            idle.borrow_mut().extract_if(.., |ring| ring.sizes == sizes).next()
        };
        let ring = IDLE_RINGS.try_with(take_idle).ok().flatten();
        let ring = ring.map_or_else(|| Self::set_up(sizes), Ok).map_err(explain)?;
        // A seccomp profile may allow a ring to be made but not entered, and now is the time to find out.
        match phaseloop_unix::uninterrupted(|| ring.queues.enter(0, None)) {
            Ok(()) => Ok(ring),
            Err(error) => (ring.keep(), Err(explain(error))).1,
        }
    }

    fn set_up(sizes: RingSizes) -> io::Result<Self> {
        let mut queues = Queues::new(sizes.submissions, sizes.completions)?;
        let (buffers, process) = (Buffers::register(&queues, sizes.buffers)?, Process::current());
        queues.give_up_descriptor();
        Ok(Self { queues, buffers, queued: VecDeque::new(), armed: 0, has_eventfd: false, sizes, process })
    }

    /// Why a user could tell this ring from epoll, if that is so.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        (!self.queues.has_no_iowait())
            .then_some("before Linux 6.15, a loop that sleeps in it counts as waiting for a disk")
    }

    /// Reports each edge of `events`, and what is ready already.
    pub(crate) fn watch(&mut self, fd: RawFd, events: i16, user_data: u64) {
        self.arm(opcode::PollAdd::new(Fd(fd), events as u32).multi(true).build(), user_data);
    }

    /// Receives again and again.
    pub(crate) fn receive(&mut self, fd: RawFd, user_data: u64) {
        self.arm(opcode::RecvMulti::new(Fd(fd), GROUP).build(), user_data);
    }

    /// Does nothing unless both queues are empty. Receives complete only in a wait, so all completions are then of these sends.
    pub(crate) fn send_all(&mut self, writes: &mut dyn Iterator<Item = Outgoing<'_>>, results: &mut [Sent]) {
        if self.queues.has_unsubmitted() || !self.queues.has_no_completions() {
            return;
        }
        let entries = writes.zip(0..results.len() as u64).map(|((fd, data), number)| {
            let send = opcode::Send::new(Fd(fd.as_raw_fd()), data.as_ptr(), data.len().try_into().unwrap_or(u32::MAX));
            send.flags(libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL).build().user_data(number)
        });
        // SAFETY: a send that may not wait has ended when the call that submits it returns, and the others are withdrawn.
        let pushed = entries.take_while(|entry| unsafe { self.queues.push(entry) }).count();
        for _ in self.queues.submit_or_withdraw() as usize..pushed {
            let entry = self.queues.pop().expect("a send that may not wait completes at once");
            results[entry.user_data() as usize] = Some(usize::try_from(entry.result()).map_err(|_| -entry.result()));
        }
    }

    fn arm(&mut self, entry: squeue::Entry, user_data: u64) {
        self.armed += 1;
        self.queued.push_back(entry.user_data(user_data));
    }

    pub(crate) fn cancel(&mut self, user_data: u64) {
        self.queued.push_back(quiet(opcode::AsyncCancel::new(user_data).build()));
    }

    /// Whether the kernel has yet to see some entry, which may name a descriptor.
    #[inline]
    pub(crate) fn has_unsubmitted(&self) -> bool {
        !self.queued.is_empty() || self.queues.has_unsubmitted()
    }

    #[inline]
    pub(crate) fn has_only_one_request(&self) -> bool {
        self.armed == 1 && !self.has_unsubmitted()
    }

    /// Whether this process has made it, and has not inherited it.
    pub(crate) fn is_ours(&self) -> bool {
        self.process.is_current()
    }

    #[inline]
    pub(crate) fn has_work(&self) -> bool {
        self.has_unsubmitted() || self.queues.has_deferred_work()
    }

    /// Whether the kernel holds completions for which the queue had no room.
    pub(crate) fn has_overflowed(&self) -> bool {
        self.queues.has_flag(IoringSqFlags::CQ_OVERFLOW)
    }

    /// Submits what is queued and waits for a completion. With a zero timeout and nothing to do, it makes no system call.
    #[inline]
    pub(crate) fn enter(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        if timeout == Some(Duration::ZERO) && !self.has_work() {
            return Ok(());
        }
        let entered = self.submit_and_wait(timeout);
        // What was not submitted stays queued. `EBUSY` asks us to reap first.
        match entered.as_ref().map_err(io::Error::raw_os_error) {
            Ok(()) | Err(Some(libc::ETIME | libc::EINTR | libc::EBUSY)) => {}
            Err(Some(libc::EAGAIN)) => std::thread::sleep(REST_WITHOUT_MEMORY),
            Err(_) => return entered,
        }
        Ok(())
    }

    fn submit_and_wait(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        while let Some(entry) = self.queued.front() {
            // SAFETY: no entry points to any memory.
            if unsafe { self.queues.push(entry) } {
                self.queued.pop_front();
            } else {
                self.queues.enter(0, None)?;
            }
        }
        self.queues.enter((timeout != Some(Duration::ZERO)).into(), timeout)?;
        // Asking for all of them in one call would take a timeout, and arming that costs as much as ten calls.
        for _ in 0..self.queues.completion_capacity().div_ceil(COMPLETIONS_PER_ENTER) {
            if !self.queues.has_flag(IoringSqFlags::TASKRUN) || self.has_overflowed() {
                break;
            }
            self.queues.enter(0, None)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn next_completion(&mut self) -> Option<Completion> {
        let entry = std::iter::from_fn(|| self.queues.pop()).find(|entry| entry.user_data() != IGNORED)?;
        let (result, has_more) = (entry.result(), cqueue::more(entry.flags()));
        self.armed -= usize::from(!has_more);
        // SAFETY: the kernel says so, and each completion is popped once.
        let data = cqueue::buffer_select(entry.flags()).map(|id| unsafe { Filled::new(id, result.max(0) as usize) });
        Some(Completion { user_data: entry.user_data(), result, has_more, data })
    }

    /// Has the kernel write to `eventfd` whenever it has a completion, or deferred work.
    pub(crate) fn signal_to(&mut self, eventfd: BorrowedFd<'_>) -> io::Result<()> {
        // SAFETY: the operation takes one descriptor.
        unsafe { self.queues.register(IoringRegisterOp::RegisterEventfd, &eventfd.as_raw_fd(), 1)? };
        self.has_eventfd = true;
        Ok(())
    }

    /// Ends all requests, and keeps the ring for the thread's next loop. All buffers must have been given back.
    pub(crate) fn retire(mut self) {
        if !self.process.is_current() {
            return;
        }
        self.queued.push_back(quiet(opcode::AsyncCancel2::new(CancelBuilder::any()).build()));
        let began = Instant::now();
        while self.armed > 0 || self.has_unsubmitted() {
            let Some(left) = PATIENCE.checked_sub(began.elapsed()) else { return };
            if self.enter(Some(if self.armed > 0 { left } else { Duration::ZERO })).is_err() {
                std::thread::sleep(REST_WITHOUT_MEMORY);
            }
            while let Some(completion) = self.next_completion() {
                completion.data.into_iter().for_each(|data| self.buffers.give_back(data));
            }
        }
        // SAFETY: the operation takes nothing.
        let unregister = || unsafe { self.queues.register(IoringRegisterOp::UnregisterEventfd, ptr::null::<()>(), 0) };
        if !self.has_eventfd || unregister().is_ok() {
            self.has_eventfd = false;
            self.keep();
        }
    }

    /// One that has a descriptor would look like a leak.
    fn keep(mut self) {
        self.queued.shrink_to_fit();
        if self.queues.is_registered() {
            _ = IDLE_RINGS.try_with(|idle| idle.borrow_mut().push(self));
        }
    }
}

fn quiet(entry: squeue::Entry) -> squeue::Entry {
    entry.user_data(IGNORED).flags(squeue::Flags::SKIP_SUCCESS)
}

/// Adds the likely cause to an error from setting a ring up.
fn explain(error: io::Error) -> io::Error {
    let cause = match error.raw_os_error() {
        Some(libc::EPERM | libc::EACCES) => "it is forbidden by a seccomp profile or by kernel.io_uring_disabled",
        Some(libc::ENOSYS) => "the kernel lacks it, or a seccomp profile hides it",
        Some(libc::EINVAL) => "it needs Linux 6.1 or later",
        Some(libc::ENOMEM) => "the limit on locked memory (ulimit -l) may be too low",
        _ => return error,
    };
    io::Error::new(error.kind(), format!("{cause}: {error}"))
}
