//! The scheduler: a queue of completions by virtual time.

use crate::{Completion, Simulator};
use phaseloop_core::scheduler::{
    Clock, Control, Event, IoId, Job, Label, Op, OpId, PhaseScheduler, Reply, Wait, unsupported,
};
use phaseloop_core::time::Instant;
use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};
use std::time::Duration;

const NAME: &str = "sim";
const NOT_SIMULATED: &str = "sockets, pipes, signals, children or workers";

pub(crate) struct Simulated {
    world: Simulator,
    /// Soonest first.
    in_flight: VecDeque<InFlight>,
    batch: VecDeque<Event>,
    notified: Arc<Notified>,
}

struct InFlight {
    id: OpId,
    ends_at: Instant,
    job: Option<Job>,
    result: io::Result<Reply>,
}

#[derive(Default)]
struct Notified(AtomicBool);

impl Wake for Notified {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

impl Simulated {
    pub(crate) fn new(world: Simulator) -> Self {
        Self { world, in_flight: VecDeque::new(), batch: VecDeque::new(), notified: Arc::default() }
    }

    fn schedule(&mut self, id: OpId, job: Option<Job>, Completion { delay, result }: Completion) {
        let ends_at = self.now() + delay;
        let position = self.in_flight.partition_point(|other| other.ends_at <= ends_at);
        self.in_flight.insert(position, InFlight { id, ends_at, job, result });
    }

    fn scripted(&self) -> io::Result<Completion> {
        self.world.next_completion().ok_or_else(|| unsupported(NAME, "unscripted files or lookups"))
    }

    fn time_to_skip(&self, wait: Wait) -> io::Result<Duration> {
        if self.notified.0.load(Ordering::SeqCst) || !self.batch.is_empty() {
            return Ok(Duration::ZERO);
        }
        let until_completion = self.in_flight.front().map(|next| next.ends_at - self.now());
        match wait {
            Wait::No => Ok(Duration::ZERO),
            Wait::For(limit) => Ok(until_completion.map_or(limit, |until| until.min(limit))),
            Wait::Forever => until_completion.ok_or_else(|| {
                let message = "the simulated loop would wait forever: it is held, but no timer or request will end";
                io::Error::new(io::ErrorKind::Deadlock, message)
            }),
        }
    }
}

impl PhaseScheduler for Simulated {
    fn name(&self) -> &'static str {
        NAME
    }

    fn now(&self) -> Instant {
        self.world.now()
    }

    fn virtual_clock(&self) -> Option<Clock> {
        let elapsed = self.world.0.elapsed.clone();
        Some(Arc::new(move || Instant::ORIGIN + *elapsed.lock().unwrap()))
    }

    fn notifier(&self) -> Waker {
        self.notified.clone().into()
    }

    fn control(&mut self, request: Control<'_>) -> io::Result<Reply> {
        let (Control::File(_) | Control::Lookup(..)) = request else { return Err(unsupported(NAME, NOT_SIMULATED)) };
        let Completion { delay, result } = self.scripted()?;
        self.world.advance(delay);
        result
    }

    fn submit(&mut self, id: OpId, op: Op, _: Label) -> io::Result<()> {
        let (job, completion) = match op {
            Op::Job(job) => (Some(job), self.world.next_completion().unwrap_or(Completion::after(Duration::ZERO))),
            Op::File(_) | Op::Lookup(_) => (None, self.scripted()?),
            _ => return Err(unsupported(NAME, NOT_SIMULATED)),
        };
        self.schedule(id, job, completion);
        Ok(())
    }

    fn cancel(&mut self, id: OpId) {
        if let Some(position) = self.in_flight.iter().position(|op| op.id == id) {
            self.in_flight.remove(position);
            self.schedule(id, None, Completion::after(Duration::ZERO).with_reply(Reply::Cancelled));
        }
    }

    fn try_write(&mut self, _: IoId, _: &[IoSlice<'_>]) -> io::Result<usize> {
        Err(unsupported(NAME, NOT_SIMULATED))
    }

    fn poll_phase(&mut self, wait: Wait) -> io::Result<()> {
        self.world.advance(self.time_to_skip(wait)?);
        let now = self.now();
        let ended = self.in_flight.partition_point(|op| op.ends_at <= now);
        for InFlight { id, job, result, .. } in self.in_flight.drain(..ended) {
            if let (Some(job), Ok(_)) = (job, &result) {
                job.run();
            }
            self.batch.push_back(Event::last(id, result));
        }
        self.notified.0.store(false, Ordering::SeqCst);
        Ok(())
    }

    fn next_event(&mut self) -> Option<Event> {
        self.batch.pop_front()
    }

    fn close(&mut self, _: IoId) {}
}
