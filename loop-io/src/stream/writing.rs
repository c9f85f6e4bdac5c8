//! The sending side of a stream.

use super::Flow;
use super::connection::{Sides, Stream};
use super::outbox::{MOST_SLICES, Outbox};
use super::parcel::Parcel;
use crate::layer::Layer;
use phaseloop_core::Request;
use phaseloop_core::internal::{Core, Place, Visit};
use phaseloop_scheduler::Written;
use std::io::{self, IoSlice};
use std::rc::Rc;
use std::task::{Context, Poll};

#[derive(Default)]
pub(super) struct Writing {
    /// Exists only while something is waiting, so that an idle connection holds no buffer.
    outbox: Option<Box<Outbox>>,
    pub(super) total_sent: u64,
    /// The outbox gets one write in a turn, and this is the turn that had the last.
    sent_in_turn: u32,
    side: Side,
    /// It holds until a write would block, and the backend then says when it holds again.
    pub(super) has_room: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Side {
    #[default]
    Open,
    Ending,
    Finished,
    Absent,
}

impl Writing {
    pub(super) fn new(sides: Sides) -> Self {
        let is_writable = matches!(sides, Sides::Both | Sides::Write);
        Self { side: if is_writable { Side::Open } else { Side::Absent }, ..Self::default() }
    }

    pub(super) fn is_open(&self) -> bool {
        self.side == Side::Open
    }

    pub(super) fn is_finished(&self) -> bool {
        matches!(self.side, Side::Finished | Side::Absent)
    }

    pub(super) fn was_shut_down(&self) -> bool {
        self.side == Side::Finished
    }

    #[inline]
    pub(super) fn unsent(&self) -> usize {
        self.outbox.as_ref().map_or(0, |outbox| outbox.unsent())
    }

    fn outbox(&mut self) -> &mut Outbox {
        self.outbox.get_or_insert_default()
    }

    fn free_idle_outbox(&mut self) {
        self.outbox.take_if(|outbox| outbox.is_idle());
    }

    /// Notes the outcome of a write, and gives how many bytes it has taken.
    #[inline]
    fn note(&mut self, written: io::Result<Written>) -> io::Result<usize> {
        self.has_room = matches!(written, Ok(Written::Done(_)));
        let count = match written {
            Ok(Written::Done(count)) => count,
            Ok(Written::Begun(count)) => (self.outbox().begun = count, count).1,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            Err(error) => return Err(error),
        };
        self.total_sent += count as u64;
        Ok(count)
    }
}

impl Stream {
    #[inline]
    pub(super) fn send(&self, data: &[u8]) -> io::Result<Flow> {
        let core = self.core_for_writing()?;
        let rest = if data.is_empty() { data } else { &data[self.write_now(&core, &[IoSlice::new(data)])?..] };
        if rest.is_empty() && self.writing.borrow().unsent() == 0 {
            return Ok(Flow::Ready);
        }
        Ok(self.queue(&core, rest))
    }

    fn queue(&self, core: &Core, data: &[u8]) -> Flow {
        let mut writing = self.writing.borrow_mut();
        if writing.has_room {
            core.visit_next_turn(self.registration.io);
        }
        let outbox = writing.outbox();
        if !data.is_empty() {
            outbox.push(data);
        }
        let is_full = outbox.unsent() >= Layer::of(core).settings.high_water_mark;
        outbox.wants_drain |= is_full;
        drop(writing);
        self.update_hold(core);
        if is_full { Flow::Full } else { Flow::Ready }
    }

    /// Sends a parcel and then `data`, behind all that is queued.
    pub(super) fn send_parcel(&self, parcel: Parcel, data: &[u8]) -> io::Result<Flow> {
        let (core, mut writing) = (self.core_for_writing()?, self.writing.borrow_mut());
        let (is_first, outbox) = (writing.unsent() == 0, writing.outbox());
        outbox.push_parcel(parcel);
        if !data.is_empty() {
            outbox.push(data);
        }
        drop(writing);
        if is_first {
            self.write_queued(&core)?;
        }
        Ok(if self.writing.borrow().unsent() == 0 { Flow::Ready } else { self.queue(&core, &[]) })
    }

    /// Keeps no copy: a byte that this has taken is with the backend.
    #[inline]
    pub(super) fn poll_write(
        &self,
        place: &mut Place,
        cx: &Context<'_>,
        data: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let core = self.core_for_writing()?;
        let Some(first) = data.iter().position(|slice| !slice.is_empty()) else { return Poll::Ready(Ok(0)) };
        core.budgeted(cx, || match self.write_now(&core, &data[first..])? {
            0 => self.wait_for_room(place, cx),
            written => {
                self.stop_waiting_for_room(place);
                Poll::Ready(Ok(written))
            }
        })
    }

    #[inline]
    pub(super) fn poll_flush(&self, place: &mut Place, cx: &Context<'_>) -> Poll<io::Result<()>> {
        self.failure()?;
        if self.writing.borrow().unsent() == 0 { Poll::Ready(Ok(())) } else { self.wait_for_room(place, cx) }
    }

    pub(super) fn poll_finish(&self, place: &mut Place, cx: &Context<'_>) -> Poll<io::Result<()>> {
        self.end();
        if self.writing.borrow().is_finished() { Poll::Ready(Ok(())) } else { self.wait_for_room(place, cx) }
    }

    fn wait_for_room<T>(&self, place: &mut Place, cx: &Context<'_>) -> Poll<io::Result<T>> {
        let core = self.usable_core()?;
        let pending = self.extras().writers.wait(place, cx);
        self.update_hold(&core);
        pending
    }

    #[inline]
    pub(super) fn stop_waiting_for_room(&self, place: &mut Place) {
        if place.is_used() {
            self.extras().writers.leave(place);
            self.registration.core().into_iter().for_each(|core| self.update_hold(&core));
        }
    }

    #[inline]
    fn core_for_writing(&self) -> io::Result<Rc<Core>> {
        let core = self.usable_core()?;
        match self.writing.borrow().side {
            Side::Open => Ok(core),
            Side::Absent => Err(io::Error::new(io::ErrorKind::BrokenPipe, "cannot write to a stream that only reads")),
            _ => Err(io::Error::new(io::ErrorKind::BrokenPipe, "cannot write to a stream after `end`")),
        }
    }

    /// Gives the backend what it takes at once, unless earlier data is still waiting.
    #[inline]
    fn write_now(&self, core: &Core, data: &[IoSlice<'_>]) -> io::Result<usize> {
        if self.writing.borrow().unsent() > 0 {
            return Ok(0);
        }
        let written = core.scheduler().streams().and_then(|streams| streams.write(self.registration.io, data));
        let has_begun = matches!(written, Ok(Written::Begun(_)));
        let count = self.writing.borrow_mut().note(written);
        let count = count.map_err(|error| self.fail_writing(core, error))?;
        if has_begun {
            self.writing.borrow_mut().outbox().accepted += count as u64;
            self.update_hold(core);
        }
        Ok(count)
    }

    #[cold]
    fn fail_writing(&self, core: &Core, error: io::Error) -> io::Error {
        self.rescue_input(core);
        self.fail(core, error)
    }

    /// The second half of a visit.
    #[inline]
    pub(super) fn send_queued(&self, core: &Core) -> Visit {
        let mut writing = self.writing.borrow_mut();
        if !writing.has_room || (writing.unsent() == 0 && !self.has_waiting_writers()) || self.usable_core().is_err() {
            return Visit::Over;
        }
        if writing.unsent() == 0 {
            // A task that finds no room after all, or that waits for the end, is not woken again in this visit.
            writing.has_room = false;
            drop(writing);
            self.wake_writers();
            return Visit::Delivered;
        }
        if std::mem::replace(&mut writing.sent_in_turn, core.turn() as u32) == core.turn() as u32 {
            core.visit_next_turn(self.registration.io);
            return Visit::Over;
        }
        drop(writing);
        _ = self.write_queued(core);
        Visit::Delivered
    }

    fn write_queued(&self, core: &Core) -> io::Result<()> {
        let written = self.write_outbox(core, &mut self.writing.borrow_mut());
        written.map(|()| self.report_progress(core)).map_err(|error| self.fail_writing(core, error))
    }

    fn write_outbox(&self, core: &Core, writing: &mut Writing) -> io::Result<()> {
        let (io, outbox) = (self.registration.io, writing.outbox());
        if outbox.begun > 0 {
            match core.scheduler().streams()?.finish_write(io) {
                Ok(()) => outbox.sent += std::mem::take(&mut outbox.begun) as u64,
                Err(error) => return writing.note(Err(error)).map(drop),
            }
        }
        let (mut parcel, mut slices) = (outbox.take_parcel(), [IoSlice::new(&[]); MOST_SLICES]);
        let slice_count = outbox.gather(&mut slices);
        let (slices, mut scheduler) = (&slices[..slice_count], core.scheduler());
        let written = match &mut parcel {
            None if slices.is_empty() => return Ok(()),
            None => scheduler.streams().and_then(|streams| streams.write(io, slices)),
            Some(Parcel::File(part)) => part.write(&mut *scheduler, io).map(Written::Done),
            #[cfg(unix)]
            Some(Parcel::Descriptors(fds)) => {
                scheduler.descriptors().and_then(|it| it.write_with(io, slices, fds)).map(Written::Done)
            }
        };
        drop(scheduler);
        let (count, outbox) = (writing.note(written)?, writing.outbox());
        outbox.sent += (count - outbox.begun) as u64;
        match parcel {
            Some(Parcel::File(part)) if part.range.is_empty() => {}
            Some(rest) if count == 0 || matches!(rest, Parcel::File(_)) => outbox.put_back(rest),
            _ => outbox.consume(count),
        }
        Ok(())
    }

    fn report_progress(&self, core: &Core) {
        let mut writing = self.writing.borrow_mut();
        let (side, outbox) = (writing.side, writing.outbox());
        let is_drained = outbox.unsent() == 0;
        if is_drained && std::mem::take(&mut outbox.wants_drain) && side == Side::Open {
            self.in_tick(core, Self::report_drain);
        }
        (0..outbox.end_flushes()).for_each(|_| self.in_tick(core, Self::report_flush));
        writing.free_idle_outbox();
        drop(writing);
        match (is_drained, side) {
            (true, Side::Ending) => self.queue_shutdown(core),
            (true, _) => self.wake_writers(),
            (false, _) => {}
        }
        self.update_hold(core);
    }

    fn report_drain(&self, core: &Core) {
        if let Some(on_drain) = self.hook(|extras| &extras.on_drain).filter(|_| self.is_open()) {
            core.call_hook(on_drain, |f| f(self));
        }
    }

    pub(super) fn flushed(&self) -> Request<()> {
        let (request, settler) = Request::pending(self.registration.owner);
        let Some(core) = self.registration.owner.get() else { return request };
        let sent = core.scheduler().streams().map_or(Ok(()), |streams| streams.send_held(self.registration.io));
        sent.unwrap_or_else(|error| drop(self.fail_writing(&core, error)));
        let mut writing = self.writing.borrow_mut();
        let (outbox, is_usable) = (writing.outbox(), self.is_open() && !self.has_failed());
        if is_usable && outbox.unsent() > 0 {
            outbox.add_flush(settler);
        } else {
            outbox.ended.push_back((outbox.unsent() == 0 && !self.has_failed(), settler));
            if is_usable {
                self.report_write(&core, Self::report_flush)
            } else {
                self.in_tick(&core, Self::report_flush)
            }
        }
        request
    }

    /// Settles the oldest flush, whichever one this report was queued for, so that they end in order.
    fn report_flush(&self, _: &Core) {
        let mut writing = self.writing.borrow_mut();
        let Some((has_succeeded, settler)) = writing.outbox.as_mut().and_then(|outbox| outbox.ended.pop_front()) else {
            return;
        };
        writing.free_idle_outbox();
        drop(writing);
        settler.settle(if has_succeeded { Ok(()) } else { Err(self.closed_error()) });
    }

    pub(super) fn end(&self) {
        let Some(core) = self.usable_core().ok().filter(|_| self.writing.borrow().is_open()) else { return };
        self.writing.borrow_mut().side = Side::Ending;
        if self.writing.borrow().unsent() == 0 {
            self.queue_shutdown(&core);
        }
    }

    fn queue_shutdown(&self, core: &Core) {
        let stream = self.clone();
        core.in_pending_phase(Core::callback(self.registration.site, move |core| stream.shut_down(core)));
    }

    fn shut_down(&self, core: &Core) {
        if !self.is_open() || self.has_failed() {
            return;
        }
        if let Err(error) = self.registration.ask(|scheduler, io| scheduler.streams()?.shut_down(io)) {
            return drop(self.fail_writing(core, error));
        }
        self.writing.borrow_mut().side = Side::Finished;
        self.wake_writers();
        self.emit_once(core, |extras| &extras.on_finish);
        self.advance(core);
        self.close_if_both_sides_ended(core);
    }

    /// Gives up on what is unsent. Every flush is reported before the close callback.
    pub(super) fn stop_sending(&self, core: &Core) {
        let Some(outbox) = &mut self.writing.borrow_mut().outbox else { return };
        outbox.abort();
        outbox.ended.iter().for_each(|_| self.in_tick(core, Self::report_flush));
        // A stream that has paused itself for want of room still has data to deliver before its error.
        if std::mem::take(&mut outbox.wants_drain) && self.is_open() {
            self.in_tick(core, Self::report_drain);
        }
    }
}
