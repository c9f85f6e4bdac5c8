//! The sending side of a stream.

use super::Flow;
use super::connection::{Sides, Stream};
use crate::request::operations::Recipient;
use crate::request::{Request, Settler};
use crate::run::state::Core;
use crate::scheduler::{Control, Direction, Op, OpId, Reply};
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::rc::Rc;
use std::task::{Context, Poll};

#[derive(Default)]
pub(super) struct Writing {
    side: Side,
    /// Exists only while something is waiting, so that an idle connection holds no buffer.
    outbox: Option<Box<Outbox>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Side {
    #[default]
    Open,
    Ending,
    Finished,
    Absent,
}

#[derive(Default)]
struct Outbox {
    send: Option<OpId>,
    /// What comes after the send in flight.
    queued: Vec<u8>,
    /// How many bytes have been put into this outbox, and how many of them the kernel has taken.
    accepted: u64,
    sent: u64,
    wants_drain: bool,
    flushes: VecDeque<Flush>,
}

struct Flush {
    /// It has succeeded once `Outbox::sent` reaches this.
    up_to: u64,
    settler: Settler<()>,
}

impl Writing {
    pub(super) fn new(sides: Sides) -> Self {
        let is_writable = matches!(sides, Sides::Both | Sides::Write);
        Self { side: if is_writable { Side::Open } else { Side::Absent }, outbox: None }
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(self.side, Side::Finished | Side::Absent)
    }

    pub(super) fn was_shut_down(&self) -> bool {
        self.side == Side::Finished
    }

    pub(super) fn unsent(&self) -> usize {
        self.outbox.as_ref().map_or(0, |outbox| (outbox.accepted - outbox.sent) as usize)
    }

    pub(super) fn has_unsent_data(&self) -> bool {
        self.unsent() > 0
    }

    fn is_sending(&self) -> bool {
        self.outbox.as_ref().is_some_and(|outbox| outbox.send.is_some())
    }

    fn outbox(&mut self) -> &mut Outbox {
        self.outbox.get_or_insert_default()
    }

    fn free_idle_outbox(&mut self) {
        self.outbox.take_if(|outbox| outbox.send.is_none() && outbox.flushes.is_empty() && !outbox.wants_drain);
    }
}

impl Stream {
    pub(super) fn send(&self, data: &[u8]) -> io::Result<Flow> {
        let core = self.core_for_writing()?;
        let rest = &data[self.write_now(&core, &[IoSlice::new(data)])?..];
        let writing = &mut *self.writing.borrow_mut();
        if !rest.is_empty() {
            let outbox = writing.outbox();
            outbox.queued.extend_from_slice(rest);
            outbox.accepted += rest.len() as u64;
            self.send_queued(&core, outbox);
        }
        if writing.unsent() < core.config.high_water_mark {
            return Ok(Flow::Ready);
        }
        writing.outbox().wants_drain = true;
        Ok(Flow::Full)
    }

    /// Keeps no copy: a byte that this has taken is with the kernel.
    pub(super) fn poll_write(&self, cx: &Context<'_>, data: &[IoSlice<'_>]) -> Poll<io::Result<usize>> {
        let core = self.core_for_writing()?;
        let written = self.write_now(&core, data)?;
        if written > 0 || data.iter().all(|slice| slice.is_empty()) {
            return Poll::Ready(Ok(written));
        }
        // A send of nothing ends when there is room.
        self.send_queued(&core, self.writing.borrow_mut().outbox());
        self.wait(Direction::Write, cx)
    }

    pub(super) fn poll_flush(&self, cx: &Context<'_>) -> Poll<io::Result<()>> {
        self.failure()?;
        match (self.writing.borrow().has_unsent_data(), self.is_open()) {
            (false, _) => return Poll::Ready(Ok(())),
            (true, false) => return Poll::Ready(Err(self.closed_error())),
            (true, true) => {}
        }
        self.wait(Direction::Write, cx)
    }

    pub(super) fn poll_finish(&self, cx: &Context<'_>) -> Poll<io::Result<()>> {
        self.end();
        if self.writing.borrow().is_finished() {
            return Poll::Ready(Ok(()));
        }
        if self.is_open() { self.wait(Direction::Write, cx) } else { Poll::Ready(Err(self.closed_error())) }
    }

    fn core_for_writing(&self) -> io::Result<Rc<Core>> {
        let core = self.registration.core().ok_or_else(|| self.closed_error())?;
        match self.writing.borrow().side {
            Side::Open => Ok(core),
            Side::Absent => Err(io::Error::new(io::ErrorKind::BrokenPipe, "cannot write to a stream that only reads")),
            _ => Err(io::Error::new(io::ErrorKind::BrokenPipe, "cannot write to a stream after `end`")),
        }
    }

    /// Gives the kernel what it takes at once, unless earlier data is still waiting.
    fn write_now(&self, core: &Core, data: &[IoSlice<'_>]) -> io::Result<usize> {
        if self.writing.borrow().is_sending() {
            return Ok(0);
        }
        let written = core.scheduler().try_write(self.registration.io, data);
        match written {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(0),
            written => written.map_err(|error| self.fail(core, error)),
        }
    }

    fn send_queued(&self, core: &Core, outbox: &mut Outbox) {
        if outbox.send.is_none() {
            outbox.send = Some(self.start_send(core, std::mem::take(&mut outbox.queued), 0));
        }
    }

    fn start_send(&self, core: &Core, data: Vec<u8>, from: usize) -> OpId {
        let connection = self.uncounted();
        let recipient = Recipient::once(move |result| Stream::new(connection).on_sent(from, result));
        core.submit(self.registration.site, Op::Send { io: self.registration.io, data, from }, recipient)
    }

    fn on_sent(&self, from: usize, result: io::Result<Reply>) {
        let Some(core) = self.registration.core().filter(|_| self.writing.borrow().is_sending()) else { return };
        let (data, count) = match result.and_then(Reply::into_sent) {
            Ok(sent) => sent,
            Err(error) => return drop(self.fail(&core, error)),
        };
        let mut writing = self.writing.borrow_mut();
        let side = writing.side;
        let outbox = writing.outbox();
        let flushed = |outbox: &Outbox| outbox.flushes.partition_point(|flush| flush.up_to <= outbox.sent);
        let flushed_before = flushed(outbox);
        outbox.sent += count as u64;
        outbox.send = (from + count < data.len()).then(|| self.start_send(&core, data, from + count));
        let is_drained = outbox.sent == outbox.accepted;
        if !is_drained {
            self.send_queued(&core, outbox);
        } else if std::mem::take(&mut outbox.wants_drain) && side == Side::Open {
            self.in_tick(&core, Self::report_drain);
        }
        (flushed_before..flushed(outbox)).for_each(|_| self.in_tick(&core, Self::report_flush));
        if is_drained && count > 0 && side == Side::Ending {
            self.queue_shutdown(&core);
        }
        writing.free_idle_outbox();
        drop(writing);
        if is_drained {
            self.wake(Direction::Write);
        }
    }

    fn report_drain(&self, core: &Core) {
        if let Some(on_drain) = self.hook(|hooks| &hooks.on_drain).filter(|_| self.is_open()) {
            on_drain.call(core, |f| f(self));
        }
    }

    pub(super) fn flushed(&self) -> Request<()> {
        let (request, settler) = Request::pending(self.registration.owner);
        let Some(core) = self.registration.owner.get() else { return request };
        let mut writing = self.writing.borrow_mut();
        let must_wait = writing.has_unsent_data() && self.is_open();
        let outbox = writing.outbox();
        let up_to = if self.failure().is_ok() { outbox.accepted } else { u64::MAX };
        outbox.flushes.push_back(Flush { up_to, settler });
        if !self.is_open() {
            self.in_tick(&core, Self::report_flush);
        } else if !must_wait {
            self.report_write(&core, Self::report_flush);
        }
        request
    }

    /// Settles the oldest flush, whichever one this report was queued for, so that they end in order.
    fn report_flush(&self, _: &Core) {
        let mut writing = self.writing.borrow_mut();
        let Some(outbox) = &mut writing.outbox else { return };
        let Some(flush) = outbox.flushes.pop_front() else { return };
        let result = if flush.up_to <= outbox.sent { Ok(()) } else { Err(self.closed_error()) };
        if result.is_ok() && !writing.has_unsent_data() {
            writing.free_idle_outbox();
        }
        drop(writing);
        flush.settler.settle(result);
    }

    pub(super) fn end(&self) {
        let writing = &mut *self.writing.borrow_mut();
        let Some(core) = self.registration.core().filter(|_| writing.side == Side::Open) else { return };
        writing.side = Side::Ending;
        if !writing.has_unsent_data() {
            self.queue_shutdown(&core);
        }
    }

    fn queue_shutdown(&self, core: &Core) {
        let stream = self.clone();
        core.pending.push(Core::callback_with(self.registration.site, move |core| stream.shut_down(core)));
    }

    fn shut_down(&self, core: &Core) {
        if !self.is_open() {
            return;
        }
        self.discard_send(core);
        if let Err(error) = self.registration.control(Control::Shutdown) {
            return drop(self.fail(core, error));
        }
        self.writing.borrow_mut().side = Side::Finished;
        self.wake(Direction::Write);
        self.emit_once(core, |hooks| &hooks.on_finish);
        self.advance_reading(core);
        self.close_if_both_sides_ended(core);
    }

    fn discard_send(&self, core: &Core) {
        if let Some(send) = self.writing.borrow_mut().outbox.as_mut().and_then(|outbox| outbox.send.take()) {
            core.discard_op(send);
        }
    }

    /// Gives up on what is unsent. Every flush is reported before the close callback.
    pub(super) fn stop_sending(&self, core: &Core) {
        self.discard_send(core);
        if let Some(outbox) = &mut self.writing.borrow_mut().outbox {
            outbox.queued = Vec::new();
            outbox.flushes.iter().for_each(|_| self.in_tick(core, Self::report_flush));
        }
    }
}
