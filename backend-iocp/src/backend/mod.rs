//! The backend. Each module here implements one part of the interface.

mod files;
mod processes;
mod sockets;
mod streams;
mod table;

use crate::alarm::Alarm;
use crate::foreign::Lookout;
use crate::operation::Operation;
use crate::port::{Packet, Port};
use phaseloop_pool::{Offload, PoolSizes};
use phaseloop_scheduler::internal::KeyMap;
use phaseloop_scheduler::{
    Event, Files, IoId, OpId, PhaseScheduler, Processes, Sockets, Streams, Terminals, Threads, Wait,
};
use std::collections::VecDeque;
use std::io;
use std::os::windows::io::OwnedHandle;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;
use std::time::{Duration, Instant};
use table::Handles;

/// How long the end of a loop waits for the system to cancel its calls. What they use is leaked after that.
const PATIENCE: Duration = Duration::from_secs(1);

/// Creates the backend.
pub fn scheduler(sizes: PoolSizes) -> io::Result<Box<dyn PhaseScheduler>> {
    let port = Port::new()?;
    let (alarm, offload) =
        (Alarm::new(port.clone())?, Offload::new(sizes, port.clone().into(), move || scheduler(sizes)));
    let (sending, lookout, packets, batch) = Default::default();
    Ok(Box::new(Backend {
        handles: Handles::new(port),
        sending,
        offload,
        alarm,
        lookout,
        packets,
        batch,
        origin: Instant::now(),
    }))
}

struct Backend {
    handles: Handles,
    sending: KeyMap<streams::FilePiece>,
    offload: Offload,
    alarm: Alarm,
    lookout: Option<Lookout>,
    /// What has been taken from the port, and belongs to the next batch.
    packets: Vec<Packet>,
    batch: VecDeque<Event>,
    origin: Instant,
}

impl Backend {
    fn recall_lookout(&mut self) -> io::Result<()> {
        self.lookout.as_mut().map_or(Ok(()), |lookout| lookout.recall(&mut self.packets))
    }

    fn has_events(&self) -> bool {
        !self.batch.is_empty() || self.packets.iter().any(|packet| !matches!(packet, Packet::Doorbell))
    }

    fn wait(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        if timeout != Some(Duration::ZERO) {
            self.alarm.set(timeout)?;
        }
        self.handles.port.wait(timeout, &mut self.packets)
    }

    fn make_batch(&mut self) {
        for packet in self.packets.drain(..) {
            let (slot, readiness) = match packet {
                Packet::Doorbell => continue,
                Packet::Ready(slot, readiness) => (slot, readiness),
                // SAFETY: it is from our port, and the backend stays on its thread.
                Packet::Completion(address) => unsafe { Operation::end(&self.handles.port, address) },
            };
            self.batch.extend(self.handles.table.key_at(slot).map(|key| Event::Ready(IoId(key), readiness)));
        }
    }

    fn lookout(&mut self) -> io::Result<&mut Lookout> {
        let lookout = self.lookout.take().map_or_else(|| Lookout::new(self.handles.port.clone()), Ok)?;
        Ok(self.lookout.insert(lookout))
    }
}

impl PhaseScheduler for Backend {
    fn name(&self) -> &'static str {
        "iocp"
    }

    fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    fn notifier(&self) -> Waker {
        self.offload.notifier()
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.recall_lookout()?;
        let timeout = self.offload.before_wait(wait, self.has_events());
        let waited = self.wait(timeout);
        self.make_batch();
        self.offload.after_wait(|event| self.batch.push_back(event));
        waited
    }

    fn next_event(&mut self) -> Option<Event> {
        self.batch.pop_front()
    }

    fn close(&mut self, io: IoId) {
        self.sending.remove(io.0);
        self.handles.table.remove(io.0);
    }

    fn cancel(&mut self, id: OpId) -> bool {
        self.offload.cancel(id)
    }

    fn streams(&mut self) -> io::Result<&mut dyn Streams> {
        Ok(self)
    }

    fn sockets(&mut self) -> io::Result<&mut dyn Sockets> {
        Ok(self)
    }

    fn files(&mut self) -> io::Result<&mut dyn Files> {
        Ok(self)
    }

    fn processes(&mut self) -> io::Result<&mut dyn Processes> {
        Ok(&mut self.handles)
    }

    fn terminals(&mut self) -> io::Result<&mut dyn Terminals> {
        Ok(self)
    }

    fn threads(&mut self) -> io::Result<&mut dyn Threads> {
        Ok(&mut self.offload)
    }

    fn prepare_wait(&mut self) -> io::Result<bool> {
        self.recall_lookout().and_then(|()| self.alarm.set(None))?;
        self.lookout()?.clear()?;
        self.handles.port.wait(Some(Duration::ZERO), &mut self.packets)?;
        let may_sleep = self.offload.before_foreign_wait(self.has_events());
        if may_sleep {
            self.lookout()?.post()?;
        }
        Ok(may_sleep)
    }

    fn wait_handle(&mut self) -> io::Result<OwnedHandle> {
        self.lookout()?.event.try_clone()
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        self.handles.table.take_all();
        let (mut waited, began) = (self.recall_lookout(), Instant::now());
        self.make_batch();
        while let Some(left) = PATIENCE
            .checked_sub(began.elapsed())
            .filter(|_| waited.is_ok() && self.handles.port.in_flight.load(Relaxed) > 0)
        {
            waited = self.handles.port.wait(Some(left), &mut self.packets);
            self.make_batch();
        }
    }
}
