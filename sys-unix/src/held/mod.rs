//! Small writes to several connections, held back for a moment and then sent in one system call.
//!
//! To the writer, a write that is held is one that the kernel has taken. So it is held only if its socket has room for it,
//! and the batch leaves before anything else that the loop does to the outside. The courier sends it if the loop does not.

mod courier;
mod ledger;
mod room;

pub(crate) use room::Room;

use crate::fork::Process;
use crate::poller::Poller;
use courier::Shared;
use ledger::Ledger;
use phaseloop_scheduler::IoId;
use std::io::{self, IoSlice};
use std::os::fd::BorrowedFd;

/// With fewer events left in the poll phase, a batch would not pay.
const FEWEST_EVENTS: usize = 3;

/// Copying a larger write would cost what the batch gains.
const LARGEST_WRITE: usize = 12 * 1024;

/// One loop's end of its ledger.
pub(crate) struct HeldWrites {
    /// Made on first use.
    ledger: Option<Shared>,
    process: Process,
    is_allowed: bool,
    is_serving_events: bool,
    /// While neither is set, the ledger has nothing to say, and is not locked.
    is_holding: bool,
    has_setbacks: bool,
}

impl HeldWrites {
    pub(crate) fn new(process: Process) -> Self {
        let (is_allowed, is_serving_events, is_holding, has_setbacks) = Default::default();
        Self { ledger: None, process, is_allowed, is_serving_events, is_holding, has_setbacks }
    }

    pub(crate) fn allow(&mut self, is_allowed: bool, poller: &mut impl Poller) {
        self.end_round(poller);
        // An abort runs no handler, so a panic would lose what is held.
        self.is_allowed = is_allowed && cfg!(panic = "unwind");
    }

    /// A poll has fixed its events.
    #[inline]
    pub(crate) fn begin_round(&mut self) {
        self.is_serving_events = self.is_allowed;
    }

    #[inline]
    pub(crate) fn end_round(&mut self, poller: &mut impl Poller) {
        self.is_serving_events = false;
        self.send(poller);
    }

    /// Whether a write of this length may be held, if its socket has room.
    #[inline]
    pub(crate) fn wants(&self, len: usize, events_left: usize) -> bool {
        self.is_serving_events && (self.is_holding || events_left >= FEWEST_EVENTS) && len <= LARGEST_WRITE
    }

    /// Takes all of `data`, or nothing.
    ///
    /// # Safety
    /// The socket must stay open until [`forget`](Self::forget) has been called for it, or this has been dropped.
    #[expect(unsafe_code)]
    #[inline]
    pub(crate) unsafe fn hold(
        &mut self,
        poller: &mut impl Poller,
        (io, socket): (IoId, BorrowedFd<'_>),
        data: &[IoSlice<'_>],
    ) -> bool {
        if self.ledger.is_none() {
            self.ledger = Shared::new();
        }
        let Some(shared) = &self.ledger else { return false };
        let mut ledger = shared.lock();
        if ledger.must_send_before(io) {
            ledger.send(|writes, results| poller.send_all(writes, results));
        }
        if ledger.has_setback(io) || courier::process_is_exiting() {
            self.has_setbacks = true;
            return false;
        }
        // SAFETY: the caller says so.
        unsafe { ledger.push(io, socket, data) };
        self.is_holding = true;
        if ledger.len() == 1 {
            shared.alert();
        }
        true
    }

    #[inline]
    pub(crate) fn send(&mut self, poller: &mut impl Poller) {
        if self.is_holding {
            self.send_and(poller, |_| ());
        }
    }

    /// Sends the batch. Fails if an earlier write to this stream has failed, and with `WouldBlock` while one is behind.
    #[inline]
    pub(crate) fn clear_way(&mut self, poller: &mut impl Poller, io: IoId) -> io::Result<()> {
        self.send_and(poller, |ledger| ledger.catch_up(io)).unwrap_or(Ok(()))
    }

    /// Sends the batch, and gives the error that a held write has taken from this socket. That now reads as if it had ended.
    pub(crate) fn failure(&mut self, poller: &mut impl Poller, io: IoId) -> io::Result<()> {
        self.send_and(poller, |ledger| ledger.failure(io)).unwrap_or(Ok(()))
    }

    /// Returns `false` if a write is behind, and the shutdown is going to follow it.
    pub(crate) fn may_shut_down(&mut self, poller: &mut impl Poller, io: IoId) -> io::Result<bool> {
        self.send_and(poller, |ledger| ledger.failure(io).map(|()| !ledger.put_off_shutdown(io))).unwrap_or(Ok(true))
    }

    /// The stream is being closed.
    pub(crate) fn forget(&mut self, poller: &mut impl Poller, io: IoId) {
        self.send_and(poller, |ledger| ledger.close(|other| other == io));
    }

    #[inline]
    fn send_and<T>(&mut self, poller: &mut impl Poller, then: impl FnOnce(&mut Ledger) -> T) -> Option<T> {
        // After a fork, the writes are the parent's to send.
        let has_business = (self.is_holding || self.has_setbacks) && self.process.is_current();
        let mut ledger = self.ledger.as_ref().filter(|_| has_business)?.lock();
        ledger.send(|writes, results| poller.send_all(writes, results));
        let output = then(&mut ledger);
        (self.is_holding, self.has_setbacks) = (false, ledger.has_setbacks());
        Some(output)
    }
}

impl Drop for HeldWrites {
    fn drop(&mut self) {
        if let Some(shared) = self.ledger.take().filter(|_| self.process.is_current()) {
            let mut ledger = shared.lock();
            ledger.send(|_, _| ());
            ledger.close(|_| true);
            drop(ledger);
            shared.dismiss();
        }
    }
}
