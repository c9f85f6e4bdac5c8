//! Operations that run on the pool.

use phaseloop_core::scheduler::{OpId, Probe, Reply};
use phaseloop_pool::{Lane, Pool, PoolSizes, Ticket, Work};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fs::File;
use std::net::{SocketAddr, ToSocketAddrs};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Waker;
use std::{io, thread};

/// A call that may block.
pub type Blocking = Box<dyn FnOnce() -> io::Result<Finished> + Send>;

/// What a [`Blocking`] call gives back.
#[derive(Debug)]
pub enum Finished {
    /// The reply as it goes to the loop.
    Reply(Reply),
    /// A file that only the loop's thread can give an id.
    Opened(File),
}

struct Call(OpId, Blocking, Option<Box<dyn Probe>>);

impl Work for Call {
    type Output = (OpId, io::Result<Finished>);

    fn run(mut self) -> Self::Output {
        self.2.iter_mut().for_each(|probe| probe.started());
        // Without an answer, the loop would wait forever.
        let result = catch_unwind(AssertUnwindSafe(self.1));
        (self.0, result.unwrap_or_else(|_| Err(io::Error::other("the call panicked on its pool thread"))))
    }
}

#[derive(Debug)]
pub(crate) struct Offload {
    pool: Pool<Call>,
    tickets: FxHashMap<OpId, Ticket<Call>>,
    withdrawn: Vec<OpId>,
    batch: VecDeque<(OpId, io::Result<Finished>)>,
}

impl Offload {
    pub(crate) fn new(sizes: PoolSizes, notifier: Waker) -> Self {
        let pool = Pool::new(sizes, notifier);
        Self { pool, tickets: FxHashMap::default(), withdrawn: Vec::new(), batch: VecDeque::new() }
    }

    pub(crate) fn submit(
        &mut self,
        id: OpId,
        lane: Lane,
        call: Blocking,
        mut probe: Option<Box<dyn Probe>>,
    ) -> io::Result<()> {
        probe.iter_mut().for_each(|probe| probe.queued());
        self.tickets.insert(id, self.pool.submit(lane, Call(id, call, probe))?);
        Ok(())
    }

    pub(crate) fn run_alone(&mut self, id: OpId, thread: thread::Builder, call: Blocking) -> io::Result<()> {
        self.tickets.insert(id, self.pool.run_alone(thread, Call(id, call, None))?);
        Ok(())
    }

    pub(crate) fn cancel(&mut self, id: OpId) {
        if self.tickets.get(&id).and_then(Ticket::withdraw).is_some() {
            self.withdrawn.push(id);
        }
    }

    #[inline]
    pub(crate) fn has_events(&self) -> bool {
        !(self.withdrawn.is_empty() && self.batch.is_empty())
    }

    /// Fixes the batch, so that what finishes later waits a turn.
    #[inline]
    pub(crate) fn gather(&mut self) {
        if !self.tickets.is_empty() {
            self.batch.extend(self.withdrawn.drain(..).map(|id| (id, Ok(Finished::Reply(Reply::Cancelled)))));
            self.batch.extend(self.pool.finished());
        }
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Option<(OpId, io::Result<Finished>)> {
        self.batch.pop_front().inspect(|(id, _)| drop(self.tickets.remove(id)))
    }
}

/// Asks `getaddrinfo`, whose own errors have no kind.
pub(crate) fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    (host, port).to_socket_addrs().map(Vec::from_iter).map_err(|error| match error.raw_os_error() {
        None => io::Error::new(io::ErrorKind::NotFound, error),
        Some(_) => error,
    })
}
