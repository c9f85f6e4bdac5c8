//! A backend on any poller. Each module here implements one part of the interface.

mod descriptors;
mod file_stream;
mod files;
mod processes;
mod sending;
mod sockets;
mod streams;
mod table;
mod terminals;

use crate::poller::Poller;
use phaseloop_pool::{Offload, PoolSizes};
use phaseloop_scheduler::{
    Descriptors, Event, Files, IoId, OpId, PhaseScheduler, Processes, Sockets, Streams, Terminals, Threads, Wait,
};
use rustix::time::{ClockId, clock_gettime};
use std::io;
use std::os::fd::OwnedFd;
use std::task::Waker;
use std::time::Duration;
use table::Handles;

/// Creates a backend with a pool of its own. `make_poller` is called now, and again for each worker.
pub fn scheduler<P: Poller>(
    sizes: PoolSizes,
    make_poller: impl Fn() -> io::Result<P> + Clone + Send + Sync + 'static,
) -> io::Result<Box<dyn PhaseScheduler>> {
    let poller = make_poller()?;
    let offload = Offload::new(sizes, poller.doorbell(), move || scheduler(sizes, make_poller.clone()));
    Ok(Box::new(Backend { handles: Handles::new(poller), offload, sending: Default::default() }))
}

struct Backend<P> {
    handles: Handles<P>,
    offload: Offload,
    sending: sending::Sending,
}

impl<P: Poller> PhaseScheduler for Backend<P> {
    fn name(&self) -> &'static str {
        self.handles.poller.name()
    }

    fn now(&self) -> Duration {
        let now = clock_gettime(ClockId::Monotonic);
        Duration::from_nanos(now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64)
    }

    fn notifier(&self) -> Waker {
        self.offload.notifier()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.handles.process.check()?;
        self.handles.send_held();
        let waited = self.handles.wait(self.offload.before_wait(wait, self.handles.has_events()));
        self.offload.after_wait(|event| self.handles.batch.push_back(event));
        self.handles.held.begin_round();
        waited
    }

    fn next_event(&mut self) -> Option<Event> {
        self.handles.batch.pop_front().or_else(|| (self.handles.held.end_round(&mut self.handles.poller), None).1)
    }

    fn allow_held_writes(&mut self, is_allowed: bool) {
        self.handles.held.allow(is_allowed && P::SENDS_BATCHES, &mut self.handles.poller);
    }

    fn close(&mut self, io: IoId) {
        self.sending.forget(io);
        if let Some(stream) = self.handles.remove(io) {
            stream.close(&mut self.offload, io);
        }
    }

    fn cancel(&mut self, id: OpId) -> bool {
        self.offload.cancel(id)
    }

    fn streams(&mut self) -> io::Result<&mut dyn Streams> {
        self.if_not_forked().map(|this| this as _)
    }

    fn sockets(&mut self) -> io::Result<&mut dyn Sockets> {
        self.if_not_forked().map(|this| this as _)
    }

    fn files(&mut self) -> io::Result<&mut dyn Files> {
        self.after_held_writes().map(|this| this as _)
    }

    fn processes(&mut self) -> io::Result<&mut dyn Processes> {
        self.after_held_writes().map(|this| &mut this.handles as _)
    }

    fn terminals(&mut self) -> io::Result<&mut dyn Terminals> {
        self.after_held_writes().map(|this| &mut this.handles as _)
    }

    fn threads(&mut self) -> io::Result<&mut dyn Threads> {
        self.after_held_writes().map(|this| &mut this.offload as _)
    }

    fn descriptors(&mut self) -> io::Result<&mut dyn Descriptors> {
        self.after_held_writes().map(|this| &mut this.handles as _)
    }

    fn prepare_wait(&mut self) -> io::Result<bool> {
        let is_idle = self.if_not_forked()?.handles.prepare_wait()?;
        Ok(self.offload.before_foreign_wait(!is_idle))
    }

    fn wait_fd(&mut self) -> io::Result<OwnedFd> {
        self.if_not_forked()?.handles.poller.wait_fd()
    }
}

impl<P: Poller> Backend<P> {
    #[inline]
    fn after_held_writes(&mut self) -> io::Result<&mut Self> {
        self.handles.send_held();
        self.if_not_forked()
    }

    #[inline]
    fn if_not_forked(&mut self) -> io::Result<&mut Self> {
        self.handles.process.check().map(|()| self)
    }
}
