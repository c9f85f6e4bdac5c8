//! The submission and completion queues.

use crate::RingSizes;
use io_uring::types::{SubmitArgs, Timespec};
use io_uring::{IoUring, cqueue, opcode, squeue};
use phaseloop_unix::uninterrupted;
use rustix::event::{EventfdFlags, eventfd};
use std::collections::VecDeque;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::Duration;

/// The user data of an entry whose completion does not matter. No operation has this id.
const IGNORED: u64 = 0;

/// The kernel has no memory for a request, so trying again at once would spin.
pub(crate) const REST_WITHOUT_MEMORY: Duration = Duration::from_millis(1);

/// What the kernel says about an entry.
#[derive(Clone, Copy)]
pub(crate) struct Completion {
    pub(crate) user_data: u64,
    pub(crate) result: i32,
    flags: u32,
}

impl Completion {
    /// What the kernel would have said about an entry that was [withdrawn](Ring::withdraw).
    pub(crate) fn withdrawn(user_data: u64) -> Self {
        Self { user_data, result: -libc::ECANCELED, flags: 0 }
    }

    /// Whether the entry is multishot and still armed.
    pub(crate) fn has_more(self) -> bool {
        cqueue::more(self.flags)
    }

    /// The provided buffer that the kernel took.
    pub(crate) fn buffer(self) -> Option<u16> {
        cqueue::buffer_select(self.flags)
    }

    pub(crate) fn was_interrupted(self) -> bool {
        matches!(-self.result, libc::ECANCELED | libc::EINTR)
    }

    pub(crate) fn found_no_buffer(self) -> bool {
        self.result == -libc::ENOBUFS
    }

    pub(crate) fn count(self) -> io::Result<usize> {
        usize::try_from(self.result).map_err(|_| io::Error::from_raw_os_error(-self.result))
    }
}

pub(crate) struct Ring {
    pub(crate) raw: IoUring,
    /// Entries wait here, in order, so that starting an operation never finds the queue full.
    queued: VecDeque<squeue::Entry>,
    /// How many have left that queue. An entry's ticket is the number of entries before it.
    submitted: u64,
    /// An entry that the kernel has not seen yet may name one of these.
    closing: Vec<OwnedFd>,
    signal: Option<OwnedFd>,
}

impl Ring {
    pub(crate) fn new(sizes: RingSizes) -> io::Result<Self> {
        // Never SQPOLL: its kernel thread burns CPU, and keeps privileges that the process has dropped.
        let raw = IoUring::builder()
            .setup_single_issuer()
            .setup_defer_taskrun()
            .setup_taskrun_flag()
            .setup_submit_all()
            .setup_cqsize(sizes.completions)
            .build(sizes.submissions);
        Ok(Self {
            raw: raw.map_err(explain)?,
            queued: VecDeque::new(),
            submitted: 0,
            closing: Vec::new(),
            signal: None,
        })
    }

    /// Queues an entry for the next [`enter`](Self::enter).
    ///
    /// # Safety
    /// The memory that it points to must stay valid until its last completion, and its descriptor until it has been
    /// submitted.
    pub(crate) unsafe fn push(&mut self, entry: squeue::Entry) {
        self.queued.push_back(entry);
    }

    /// The ticket that the next entry gets.
    pub(crate) fn next_ticket(&self) -> u64 {
        self.submitted + self.queued.len() as u64
    }

    /// Takes an entry back, unless the kernel has seen it. It then has no completion.
    pub(crate) fn withdraw(&mut self, ticket: u64) -> bool {
        let entry = ticket.checked_sub(self.submitted).and_then(|place| self.queued.get_mut(place as usize));
        entry.map(|entry| *entry = quiet(opcode::Nop::new().build())).is_some()
    }

    /// Ends an entry early.
    pub(crate) fn interrupt(&mut self, user_data: u64) {
        self.queued.push_back(quiet(opcode::AsyncCancel::new(user_data).build()));
    }

    /// Closes a descriptor after the entries that use its number, and their cancels.
    pub(crate) fn close(&mut self, fd: OwnedFd) {
        self.closing.push(fd);
        self.close_if_submitted();
    }

    fn close_if_submitted(&mut self) {
        if self.queued.is_empty() && self.raw.submission().is_empty() {
            self.closing.clear();
        }
    }

    /// Submits what is queued and waits for a completion. With a zero timeout and nothing to do, it makes no system
    /// call: the kernel raises a flag in shared memory when it has work for us.
    #[inline]
    pub(crate) fn enter(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        if timeout == Some(Duration::ZERO) && self.queued.is_empty() && !self.kernel_has_work() {
            return Ok(());
        }
        let entered = self.submit_and_wait(timeout);
        self.close_if_submitted();
        // What was not submitted stays queued. `EBUSY` asks us to reap first.
        match entered.as_ref().map_err(io::Error::raw_os_error) {
            Ok(()) | Err(Some(libc::ETIME | libc::EINTR | libc::EBUSY)) => {}
            Err(Some(libc::EAGAIN)) => std::thread::sleep(REST_WITHOUT_MEMORY),
            Err(_) => return entered,
        }
        Ok(())
    }

    /// Takes the completions that are there.
    #[inline]
    pub(crate) fn reap(&mut self) -> impl Iterator<Item = Completion> {
        self.raw.completion().map(|cqe| Completion {
            user_data: cqe.user_data(),
            result: cqe.result(),
            flags: cqe.flags(),
        })
    }

    /// An eventfd that the kernel writes to for each completion. Work that is deferred does not make the ring's own
    /// descriptor readable. It costs a little, so it is made on demand.
    pub(crate) fn signal(&mut self) -> io::Result<&OwnedFd> {
        let signal = match self.signal.take() {
            Some(signal) => signal,
            None => {
                let signal = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
                uninterrupted(|| self.raw.submitter().register_eventfd(signal.as_raw_fd()))?;
                signal
            }
        };
        Ok(self.signal.insert(signal))
    }

    /// Submits what is queued and clears the [`signal`](Self::signal). Says whether completions came before that.
    pub(crate) fn rearm_signal(&mut self) -> io::Result<bool> {
        self.enter(Some(Duration::ZERO))?;
        // This fails if it is clear already.
        _ = rustix::io::read(self.signal()?, &mut [0; 8]);
        Ok(self.kernel_has_work() || !self.queued.is_empty() || !self.raw.completion().is_empty())
    }

    #[inline]
    fn kernel_has_work(&mut self) -> bool {
        let queue = self.raw.submission();
        queue.taskrun() || queue.cq_overflow() || !queue.is_empty()
    }

    fn submit_and_wait(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        while !self.fill_submission_queue() {
            self.raw.submit()?;
        }
        match timeout {
            Some(Duration::ZERO) => self.raw.submit()?,
            Some(timeout) => self.wait_for(1, timeout)?,
            None => self.raw.submit_and_wait(1)?,
        };
        // Since Linux 6.13 an enter runs only 20 deferred completions, unless it is asked for more.
        if self.raw.submission().taskrun() {
            self.wait_for(self.raw.params().cq_entries() as usize, Duration::ZERO)?;
        }
        Ok(())
    }

    fn wait_for(&self, completions: usize, timeout: Duration) -> io::Result<usize> {
        self.raw.submitter().submit_with_args(completions, &SubmitArgs::new().timespec(&Timespec::from(timeout)))
    }

    /// Returns whether all queued entries fitted.
    fn fill_submission_queue(&mut self) -> bool {
        let mut queue = self.raw.submission();
        // SAFETY: the caller of `push` vouched for the entry.
        while self.queued.front().is_some_and(|entry| unsafe { queue.push(entry) }.is_ok()) {
            self.queued.pop_front();
            self.submitted += 1;
        }
        self.queued.is_empty()
    }
}

fn quiet(entry: squeue::Entry) -> squeue::Entry {
    entry.user_data(IGNORED).flags(squeue::Flags::SKIP_SUCCESS)
}

/// Adds the likely cause to an error from setting a ring up.
pub(crate) fn explain(error: io::Error) -> io::Error {
    let cause = match error.raw_os_error() {
        Some(libc::EPERM | libc::EACCES) => "it is forbidden by a seccomp profile or by kernel.io_uring_disabled",
        Some(libc::ENOSYS) => "the kernel lacks it, or a seccomp profile hides it",
        Some(libc::EINVAL) => "it needs Linux 6.1 or later",
        Some(libc::ENOMEM) => "the limit on locked memory (ulimit -l) may be too low",
        _ => return error,
    };
    io::Error::new(error.kind(), format!("{cause}: {error}"))
}
