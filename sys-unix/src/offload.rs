//! Operations that run on the pool.

use crate::{OpMap, files};
use phaseloop_core::scheduler::{FileOp, Job, OpId, OpenFileOp, Probe, Reply};
use phaseloop_pool::{Lane, Pool, PoolSizes, Ticket, Work};
use std::collections::VecDeque;
use std::fs::File;
use std::net::{SocketAddr, ToSocketAddrs};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Waker;
use std::{io, thread};

/// A call that may block. The common ones have no box, since freeing memory on another thread is slow.
pub(crate) enum Blocking {
    Job(Job),
    OnPath(FileOp),
    OnFile(Arc<File>, OpenFileOp),
    Other(Box<dyn FnOnce() -> io::Result<Reply> + Send>),
}

impl Blocking {
    pub(crate) fn run(self) -> io::Result<Finished> {
        let reply = match self {
            Self::Job(job) => {
                job.run();
                Reply::Done
            }
            Self::OnPath(FileOp::Open(path, flags)) => return files::open(&path, flags).map(Finished::Opened),
            Self::OnPath(op) => files::on_path(op)?,
            Self::OnFile(file, op) => files::on_file(&file, op)?,
            Self::Other(call) => call()?,
        };
        Ok(Finished::Reply(reply))
    }
}

#[derive(Debug)]
pub(crate) enum Finished {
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
        let result = catch_unwind(AssertUnwindSafe(|| self.1.run()));
        (self.0, result.unwrap_or_else(|_| Err(io::Error::other("the call panicked on its pool thread"))))
    }
}

#[derive(Debug)]
pub(crate) struct Offload {
    pool: Pool<Call>,
    /// All that is on another thread. A worker has no ticket.
    tickets: OpMap<Option<Ticket>>,
    /// What has ended, with or without a thread. Only the first `batch` are events yet.
    ended: VecDeque<(OpId, io::Result<Finished>)>,
    batch: usize,
}

impl Offload {
    pub(crate) fn new(sizes: PoolSizes, notifier: Waker) -> Self {
        Self { pool: Pool::new(sizes, notifier), tickets: OpMap::default(), ended: VecDeque::new(), batch: 0 }
    }

    pub(crate) fn submit(
        &mut self,
        id: OpId,
        lane: Lane,
        call: Blocking,
        mut probe: Option<Box<dyn Probe>>,
    ) -> io::Result<()> {
        probe.iter_mut().for_each(|probe| probe.queued());
        self.tickets.insert(id, Some(self.pool.submit(lane, Call(id, call, probe))?));
        Ok(())
    }

    pub(crate) fn run_alone(&mut self, id: OpId, thread: thread::Builder, call: Blocking) -> io::Result<()> {
        self.pool.run_alone(thread, Call(id, call, None)).map(|()| self.tickets.insert(id, None))
    }

    /// Ends an operation in the next batch, as if a thread had.
    pub(crate) fn finish(&mut self, id: OpId, reply: Reply) {
        self.ended.push_back((id, Ok(Finished::Reply(reply))));
    }

    pub(crate) fn cancel(&mut self, id: OpId) {
        if self.tickets.get_mut(id).and_then(Option::take).is_some_and(|ticket| self.pool.withdraw(ticket)) {
            self.finish(id, Reply::Cancelled);
        }
    }

    #[inline]
    pub(crate) fn has_events(&self) -> bool {
        !self.ended.is_empty()
    }

    #[inline]
    pub(crate) fn finishes_soon(&mut self) -> bool {
        !self.has_events() && !self.tickets.is_empty() && self.pool.finishes_soon()
    }

    /// Fixes the batch, so that what finishes later waits a turn.
    #[inline]
    pub(crate) fn gather(&mut self) {
        if !self.tickets.is_empty() {
            self.ended.extend(self.pool.finished());
        }
        self.batch = self.ended.len();
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Option<(OpId, io::Result<Finished>)> {
        self.batch = self.batch.checked_sub(1)?;
        self.ended.pop_front().inspect(|&(id, _)| _ = self.tickets.remove(id))
    }
}

/// Asks `getaddrinfo`, whose own errors have no kind.
pub(crate) fn resolve(host: &str, port: u16) -> io::Result<Vec<SocketAddr>> {
    (host, port).to_socket_addrs().map(Vec::from_iter).map_err(|error| match error.raw_os_error() {
        None => io::Error::new(io::ErrorKind::NotFound, error),
        Some(_) => error,
    })
}
