//! The receiving side of a stream.

use super::connection::{DataFn, Sides, Stream};
use crate::queues::callback::Sited;
use crate::request::operations::Recipient;
use crate::resource::inbox::Inbox;
use crate::run::state::Core;
use crate::scheduler::{Direction, Event, Op, OpId, Reply};
use std::io;
use std::task::{Context, Poll};

/// The most that one call of a data callback gets from the inbox, so that it has the chance to pause.
const LARGEST_CHUNK: usize = 64 * 1024;

#[derive(Default)]
pub(super) struct Reading {
    inbox: Inbox,
    receive: Option<OpId>,
    end: End,
    is_cancelling: bool,
    is_unreferenced: bool,
    is_paused: bool,
    is_on_demand: bool,
    is_awaited: bool,
    has_data_callback: bool,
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
}

impl Reading {
    pub(super) fn new(sides: Sides) -> Self {
        let end = if sides == Sides::Write { End::Reported } else { End::NotYet };
        Self { end, is_on_demand: sides == Sides::ReadOnDemand, ..Self::default() }
    }

    pub(super) fn has_data_callback(&self) -> bool {
        self.has_data_callback
    }

    pub(super) fn peer_has_ended(&self) -> bool {
        self.end != End::NotYet
    }

    pub(super) fn end_was_reported(&self) -> bool {
        self.end == End::Reported
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub(super) fn is_referenced(&self) -> bool {
        !self.is_unreferenced
    }

    fn is_flowing(&self) -> bool {
        self.has_data_callback && !self.is_paused
    }
}

impl Stream {
    pub(super) fn set_data_callback(&self, callback: Box<Sited<DataFn>>) {
        if self.is_open() && !self.reading.borrow().end_was_reported() {
            self.on_data.set(callback);
            self.change_reading(|reading| reading.has_data_callback = true);
        }
    }

    pub(super) fn set_paused(&self, is_paused: bool) {
        self.change_reading(|reading| {
            reading.is_paused = is_paused;
            reading.is_awaited &= !is_paused;
        });
    }

    pub(super) fn set_ref(&self, referenced: bool) {
        let mut reading = self.reading.borrow_mut();
        reading.is_unreferenced = !referenced;
        if let (Some(receive), Some(core)) = (reading.receive, self.registration.core()) {
            core.set_op_ref(receive, referenced);
        }
    }

    pub(super) fn change_reading(&self, change: impl FnOnce(&mut Reading)) {
        change(&mut self.reading.borrow_mut());
        if let Some(core) = self.registration.core() {
            self.advance_reading(&core);
        }
    }

    /// Follows any change of state: receives while the inbox has room, and reports what there is to report.
    pub(super) fn advance_reading(&self, core: &Core) {
        if !self.is_open() {
            return;
        }
        let reading = &mut *self.reading.borrow_mut();
        let has_enough = match reading.is_on_demand {
            true => !(reading.is_flowing() || reading.is_awaited),
            false => reading.inbox.unread().len() > core.config.high_water_mark,
        };
        match reading.receive {
            None if !has_enough && reading.end == End::NotYet => {
                let op = Op::Receive { io: self.registration.io, per_turn: core.config.reads_per_turn };
                let receive = core.submit(self.registration.site, op, Recipient::Resource(self.uncounted()));
                core.set_op_ref(receive, reading.is_referenced());
                reading.receive = Some(receive);
            }
            Some(receive) if has_enough && !reading.is_cancelling => {
                reading.is_cancelling = true;
                core.scheduler().cancel(receive);
            }
            _ => {}
        }
        if !reading.report_is_queued && self.next_report(reading).is_some() {
            reading.report_is_queued = true;
            self.in_tick(core, Self::report);
        }
    }

    pub(super) fn on_receive(&self, core: &Core, event: Event) {
        if event.is_last {
            let reading = &mut *self.reading.borrow_mut();
            (reading.receive, reading.is_cancelling) = (None, false);
        }
        match event.result {
            Ok(Reply::Bytes(chunk)) => {
                self.take_chunk(core, &chunk);
                core.scheduler().recycle(chunk);
            }
            Ok(Reply::Done) if self.is_open() => {
                self.reading.borrow_mut().end = End::Received;
                self.wake(Direction::Read);
            }
            Ok(_) => {}
            Err(error) => _ = self.fail(core, error),
        }
        self.advance_reading(core);
    }

    fn take_chunk(&self, core: &Core, chunk: &[u8]) {
        if !self.is_open() {
            return;
        }
        let mut reading = self.reading.borrow_mut();
        reading.is_awaited = false;
        if reading.is_flowing() && reading.inbox.is_empty() {
            drop(reading);
            self.on_data.call(core, |f| f(self, chunk));
        } else {
            reading.inbox.push(chunk);
            drop(reading);
            self.wake(Direction::Read);
        }
    }

    fn next_report(&self, reading: &Reading) -> Option<Report> {
        if !reading.inbox.is_empty() {
            return reading.is_flowing().then_some(Report::Data);
        }
        // The end waits for a listener, unless all that is left is to close.
        let is_wanted =
            || reading.has_data_callback || self.has_hook(|hooks| &hooks.on_end) || self.writing.borrow().is_finished();
        (reading.end == End::Received && !reading.is_paused && is_wanted()).then_some(Report::End)
    }

    fn report(&self, core: &Core) {
        let mut reading = self.reading.borrow_mut();
        reading.report_is_queued = false;
        match self.next_report(&reading).filter(|_| self.is_open()) {
            Some(Report::Data) => {
                let lent = reading.inbox.clone();
                let chunk = &lent.unread()[..lent.unread().len().min(LARGEST_CHUNK)];
                reading.inbox.consume(chunk.len());
                drop(reading);
                self.on_data.call(core, |f| f(self, chunk));
                self.advance_reading(core);
            }
            Some(Report::End) => {
                reading.end = End::Reported;
                let had_data_callback = std::mem::take(&mut reading.has_data_callback);
                drop(reading);
                self.on_data.clear();
                if !self.emit_once(core, |hooks| &hooks.on_end) && had_data_callback {
                    self.end();
                }
                self.close_if_both_sides_ended(core);
            }
            None => {}
        }
    }

    pub(super) fn stop_receiving(&self, core: &Core) {
        if let Some(receive) = self.reading.borrow_mut().receive.take() {
            core.discard_op(receive);
        }
    }

    /// A view of the unread bytes, which is empty at the end of the stream. They come before any error.
    pub(super) fn poll_unread(&self, cx: &Context<'_>) -> Poll<io::Result<Inbox>> {
        let reading = self.reading.borrow();
        if !reading.inbox.is_empty() || reading.end != End::NotYet {
            return Poll::Ready(Ok(reading.inbox.clone()));
        }
        let must_start = reading.is_on_demand;
        drop(reading);
        if must_start {
            self.change_reading(|reading| reading.is_awaited = true);
        }
        if self.is_open() { self.wait(Direction::Read, cx) } else { Poll::Ready(Err(self.closed_error())) }
    }

    pub(super) fn consume(&self, count: usize) {
        self.change_reading(|reading| reading.inbox.consume(count));
    }
}
