//! The receiving side of a stream.
//!
//! Data goes to a callback in a lent chunk, and to a waiting task in its own buffer. The inbox is for data that no one
//! has asked for yet, which is read all the same so that the end of the stream or an error is noticed.

use super::connection::{Connection, DataFn, Sides, Stream};
use crate::inbox::Inbox;
use crate::intake::ITEM;
use crate::layer::Layer;
use phaseloop_core::internal::{Core, Handler, Place, Visit};
use phaseloop_scheduler::CHUNK_SIZE;
use std::io;
use std::task::{Context, Poll};

/// A task with a smaller buffer is served from the inbox, so that it does not make a system call for every few bytes.
const SMALLEST_DIRECT_READ: usize = 1024;

/// The most chunks that are rescued from a stream whose write has failed. A kernel holds far fewer.
const MOST_RESCUED: usize = 1024;

#[derive(Default)]
pub(super) struct Reading {
    pub(super) inbox: Inbox,
    is_discarding: bool,
    end: End,
    is_on_demand: bool,
    /// Whether a task has asked for input since the last `pause`.
    is_awaited: bool,
    report_is_queued: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum End {
    #[default]
    NotYet,
    Received,
    Reported,
}

enum Report {
    Data,
    End,
    Failure,
}

impl Reading {
    pub(super) fn new(sides: Sides) -> Self {
        let end = if sides == Sides::Write { End::Reported } else { End::NotYet };
        Self { end, is_on_demand: sides == Sides::ReadOnDemand, ..Self::default() }
    }

    pub(super) fn peer_has_ended(&self) -> bool {
        self.end != End::NotYet
    }

    pub(super) fn end_was_reported(&self) -> bool {
        self.end == End::Reported
    }
}

impl Connection {
    #[inline]
    pub(super) fn wants_input(&self, core: &Core) -> bool {
        let reading = self.reading.borrow();
        if reading.peer_has_ended() || self.has_failed() || !self.is_open() {
            false
        } else if reading.is_on_demand {
            self.intake.is_flowing() || (reading.is_awaited && !self.intake.waiters.is_empty())
        } else {
            reading.inbox.is_empty() || reading.inbox.unread().len() <= Layer::of(core).settings.high_water_mark
        }
    }
}

impl Stream {
    pub(super) fn set_data_callback(&self, callback: Box<Handler<DataFn>>) {
        let Some(core) = self.registration.core().filter(|_| !self.reading.borrow().end_was_reported()) else { return };
        if self.reading.borrow().is_discarding {
            return drop(self.fail(&core, was_discarded()));
        }
        self.on_data.set(callback);
        self.intake.has_callback.set(true);
        self.advance(&core);
    }

    pub(super) fn set_paused(&self, is_paused: bool) {
        self.intake.is_paused.set(is_paused);
        self.reading.borrow_mut().is_awaited &= !is_paused;
        self.advance_if_open();
    }

    pub(super) fn advance_if_open(&self) {
        self.registration.core().into_iter().for_each(|core| self.advance(&core));
    }

    /// Follows any change of state: receives while input is wanted, and reports what there is to report.
    pub(super) fn advance(&self, core: &Core) {
        self.update_hold(core);
        if self.wants_input(core) {
            self.intake.resume(core, self.registration.io);
        }
        if self.next_report().is_some() && !std::mem::replace(&mut self.reading.borrow_mut().report_is_queued, true) {
            self.in_tick(core, Self::report);
        }
    }

    /// The first half of a visit.
    #[inline]
    pub(super) fn receive(&self, core: &Core) -> Visit {
        while self.wants_input(core) && self.intake.can_take(core, self.registration.io) {
            if !self.intake.is_flowing() && self.intake.waiters.wake_one() {
                return Visit::Delivered;
            }
            let has_chunk = self.with_chunk(core, |chunk| self.deliver(core, chunk));
            if has_chunk.is_some() {
                return Visit::Delivered;
            }
        }
        self.update_hold(core);
        Visit::Over
    }

    #[inline]
    fn deliver(&self, core: &Core, chunk: &[u8]) {
        let reading = self.reading.borrow();
        if reading.is_discarding {
            drop(reading);
            let limit = &self.extras().discard_limit;
            limit.get().checked_sub(chunk.len() as u64).map_or_else(|| self.close(core), |left| limit.set(left));
        } else if self.intake.is_flowing() && reading.inbox.is_empty() {
            drop(reading);
            core.call_hook(&self.on_data, |f| f(self, chunk));
        } else {
            drop(reading);
            self.store(core, chunk);
        }
    }

    /// Reads a chunk for `f`. `None` if there is no input for now, and `Some(None)` after the end or an error.
    #[inline]
    fn with_chunk<T>(&self, core: &Core, f: impl FnOnce(&[u8]) -> T) -> Option<Option<T>> {
        let (layer, io) = (Layer::of(core), self.registration.io);
        let mut chunk = layer.chunk();
        let read =
            self.intake.take(core, io, ITEM, || Ok(((), core.scheduler().streams()?.read_chunk(io, &mut chunk)?)));
        let output = read.map(|read| self.has_data(core, read.map(|()| chunk.len())).map(|_| f(&chunk)));
        layer.recycle(chunk);
        output
    }

    /// The count of a read that has found data. After any other, it notes the end or the error.
    #[inline]
    fn has_data(&self, core: &Core, read: io::Result<usize>) -> Option<usize> {
        match read {
            Ok(0) => {
                self.reading.borrow_mut().end = End::Received;
                self.intake.waiters.wake_all();
                self.advance(core);
            }
            Ok(count) => return Some(count),
            Err(error) => drop(self.fail(core, error)),
        }
        None
    }

    fn store(&self, core: &Core, chunk: &[u8]) {
        self.reading.borrow_mut().inbox.push(chunk);
        self.intake.waiters.wake_all();
        self.update_hold(core);
    }

    /// A write has failed, but the peer may have said why. This takes what the kernel still has.
    pub(super) fn rescue_input(&self, core: &Core) {
        let (layer, reading) = (Layer::of(core), &mut *self.reading.borrow_mut());
        if reading.peer_has_ended() || reading.is_discarding {
            return;
        }
        let mut chunk = layer.chunk();
        for _ in 0..MOST_RESCUED {
            let read =
                core.scheduler().streams().and_then(|streams| streams.read_chunk(self.registration.io, &mut chunk));
            if read.is_err() || chunk.is_empty() {
                break;
            }
            reading.inbox.push(&chunk);
            chunk.clear();
        }
        layer.recycle(chunk);
    }

    /// For a stream that no one can read any more. It closes after `limit` bytes.
    pub(super) fn discard_input(&self, core: &Core, limit: u64) {
        let mut reading = self.reading.borrow_mut();
        (reading.is_discarding, reading.is_on_demand) = (true, false);
        self.extras().discard_limit.set(limit);
        reading.inbox = Inbox::default();
        drop(reading);
        self.intake.is_paused.set(false);
        self.advance(core);
    }

    fn next_report(&self) -> Option<Report> {
        let reading = Some(self.reading.borrow()).filter(|_| self.is_open())?;
        if self.is_failure_due() {
            return Some(Report::Failure);
        }
        if !reading.inbox.is_empty() {
            return self.intake.is_flowing().then_some(Report::Data);
        }
        // The end waits for a listener, unless all that is left is to close.
        let has_listener = || self.intake.has_callback.get() || self.has_hook(|extras| &extras.on_end);
        let is_due = reading.end == End::Received && !self.intake.is_paused.get();
        (is_due && (has_listener() || self.writing.borrow().is_finished())).then_some(Report::End)
    }

    fn report(&self, core: &Core) {
        self.reading.borrow_mut().report_is_queued = false;
        match self.next_report() {
            Some(Report::Data) => {
                // No more than a chunk at a time, so that the callback has the chance to pause.
                let lent = self.reading.borrow().inbox.clone();
                let chunk = &lent.unread()[..lent.unread().len().min(CHUNK_SIZE)];
                self.reading.borrow_mut().inbox.consume(chunk.len());
                core.call_hook(&self.on_data, |f| f(self, chunk));
                self.advance(core);
            }
            Some(Report::End) => {
                self.reading.borrow_mut().end = End::Reported;
                let had_data_callback = self.intake.has_callback.take();
                self.on_data.clear();
                if !self.emit_once(core, |extras| &extras.on_end) && had_data_callback {
                    self.end();
                }
                self.close_if_both_sides_ended(core);
            }
            Some(Report::Failure) => self.report_failure(core),
            None => {}
        }
    }

    /// Reads into `buffer`, straight from the backend if the inbox is empty.
    #[inline]
    pub(super) fn poll_read(&self, place: &mut Place, cx: &Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        if buffer.len() < SMALLEST_DIRECT_READ || !self.reading.borrow().inbox.is_empty() {
            return self.poll_read_with(place, cx, |unread| io::Read::read(&mut &*unread, buffer).unwrap_or(0));
        }
        let (io, len) = (self.registration.io, buffer.len().min(CHUNK_SIZE));
        let cost = (len * ITEM as usize / CHUNK_SIZE) as u32;
        self.poll_input(place, cx, |core| {
            let read = self.intake.take(core, io, cost, || core.scheduler().streams()?.read(io, &mut buffer[..len]))?;
            Some(self.has_data(core, read))
        })
    }

    /// Shows `take` the unread bytes, of which it says how many it has taken. It must not use the stream.
    #[inline]
    pub(super) fn poll_read_with(
        &self,
        place: &mut Place,
        cx: &Context<'_>,
        take: impl FnOnce(&[u8]) -> usize,
    ) -> Poll<io::Result<usize>> {
        if !self.reading.borrow().inbox.is_empty() {
            let take_stored = || {
                let count = take(self.reading.borrow().inbox.unread());
                self.consume(count);
                Poll::Ready(Ok(count))
            };
            return match self.registration.owner.get() {
                Some(core) => core.budgeted(cx, take_stored),
                None => take_stored(),
            };
        }
        self.poll_input(place, cx, |core| {
            self.with_chunk(core, |chunk| {
                let count = take(chunk);
                if count < chunk.len() {
                    self.store(core, &chunk[count..]);
                }
                count
            })
        })
    }

    /// For a task that has found the inbox empty. `read` answers as [`with_chunk`](Self::with_chunk) does.
    #[inline]
    fn poll_input(
        &self,
        place: &mut Place,
        cx: &Context<'_>,
        read: impl FnOnce(&Core) -> Option<Option<usize>>,
    ) -> Poll<io::Result<usize>> {
        let has_ended = self.reading.borrow().peer_has_ended();
        let core = match self.usable_core() {
            Err(error) => return Poll::Ready(if has_ended { Ok(0) } else { Err(error) }),
            Ok(_) if self.reading.borrow().is_discarding => return Poll::Ready(Err(was_discarded())),
            Ok(core) => core,
        };
        core.budgeted(cx, || {
            let can_read = !self.intake.is_flowing() && self.intake.can_take(&core, self.registration.io);
            match if has_ended { Some(Some(0)) } else { can_read.then(|| read(&core)).flatten() } {
                Some(count) => {
                    self.stop_waiting(place);
                    Poll::Ready(count.map_or_else(|| self.failure().map(|()| 0), Ok))
                }
                None => {
                    let pending = self.intake.waiters.wait(place, cx);
                    if self.reading.borrow().is_on_demand {
                        self.reading.borrow_mut().is_awaited = true;
                        self.update_hold(&core);
                    }
                    pending
                }
            }
        })
    }

    #[inline]
    pub(super) fn stop_waiting(&self, place: &mut Place) {
        self.intake.waiters.leave(place);
        if self.reading.borrow().is_on_demand {
            self.registration.core().into_iter().for_each(|core| self.update_hold(&core));
        }
    }

    pub(super) fn consume(&self, count: usize) {
        self.reading.borrow_mut().inbox.consume(count);
        self.advance_if_open();
    }

    pub(super) fn unread(&self, bytes: Vec<u8>) {
        self.reading.borrow_mut().inbox.untake(bytes);
        self.intake.waiters.wake_all();
        self.advance_if_open();
    }
}

fn was_discarded() -> io::Error {
    io::Error::other("the stream's input was discarded while it had neither a handle nor a data callback")
}
