//! Jobs, file calls and lookups. As in a real pool, each lane starts them in order, on a few threads.

use crate::clock::nanos;
use crate::fs::OpenFile;
use crate::schedule::{Kind, Subject};
use crate::world::{Action, Body, World};
use crate::{Completion, NAME, errno, lock};
use phaseloop_core::fs::FileType;
use phaseloop_core::internal::Key;
use phaseloop_core::scheduler::{
    FileOp, IoId, Job, Label, Lookup, Op, OpId, OpenFileOp, Probe, Reply, Stat, unsupported,
};
use std::io;
use std::sync::{Arc, Mutex};

/// A call that has not taken effect.
pub(crate) struct Call {
    work: Work,
    subject: Subject,
    starts_at: u64,
    lag: u64,
    probe: Option<Box<dyn Probe>>,
}

pub(crate) enum Work {
    Job(Job),
    Path(FileOp),
    Open(Arc<Mutex<OpenFile>>, OpenFileOp),
    Standard(u8, OpenFileOp),
    Lookup(Lookup),
    Scripted(io::Result<Reply>),
}

/// The last event of an operation.
pub(crate) struct Finished {
    pub(crate) id: OpId,
    pub(crate) outcome: Outcome,
    pub(crate) subject: Subject,
    pub(crate) probe: Option<Box<dyn Probe>>,
}

pub(crate) enum Outcome {
    Known(io::Result<Reply>),
    /// The rest need user code, which the loop runs outside the lock.
    Resolve(Lookup),
    Print(u8, Vec<u8>),
}

impl Finished {
    pub(crate) fn with(id: OpId, reply: Reply, subject: Subject) -> Self {
        Self { id, outcome: Outcome::Known(Ok(reply)), subject, probe: None }
    }
}

impl World {
    pub(crate) fn start_call(
        &mut self,
        owner: Key,
        id: OpId,
        op: Op,
        Label { site, probe, .. }: Label,
    ) -> io::Result<()> {
        let subject = self.chooser.cause("request", Some(site), &op);
        let (lane, work) = match op {
            Op::Job(job) => (0, Work::Job(job)),
            Op::File(op) => (1, self.prepare(op)?),
            Op::Lookup(lookup) => (2, Work::Lookup(lookup)),
            _ => return Err(unsupported(NAME, "this operation")),
        };
        let this = &mut self.loops[owner.slot()];
        let (work, starts_at, ends_at) = match (self.script.pop_front(), work) {
            (Some(Completion { delay, result: Ok(_) }), job @ Work::Job(_)) => {
                (job, u64::MAX, self.clock.after(nanos(delay)))
            }
            (Some(Completion { delay, result }), _) => {
                (Work::Scripted(result), u64::MAX, self.clock.after(nanos(delay)))
            }
            (None, work) => {
                let free_at = this.lanes[lane].iter_mut().min().expect("a lane has a thread");
                let starts_at = self.clock.now().max(*free_at);
                *free_at = starts_at.saturating_add(self.chooser.time(Kind::Duration, &subject));
                (work, starts_at, *free_at)
            }
        };
        // A thread reports one call before it starts the next, so a lane of one thread keeps the order.
        let lag = if starts_at == u64::MAX { 0 } else { self.chooser.time(Kind::Lag, &subject) };
        this.lanes[lane]
            .iter_mut()
            .filter(|free_at| **free_at == ends_at)
            .take(1)
            .for_each(|at| *at = at.saturating_add(lag));
        this.calls.insert(id, Call { work, subject, starts_at, lag, probe });
        self.plan(ends_at, Action::CarryOut(owner, id));
        Ok(())
    }

    /// Takes a call back if it is still waiting for a thread.
    pub(crate) fn withdraw_call(&mut self, owner: Key, id: OpId) {
        let this = &mut self.loops[owner.slot()];
        if this.calls.get(&id).is_some_and(|call| call.starts_at > self.clock.now()) {
            this.finished.extend(this.calls.remove(&id).map(|call| Finished::with(id, Reply::Cancelled, call.subject)));
        }
    }

    pub(crate) fn carry_out(&mut self, owner: Key, id: OpId, time: u64) {
        let Some(call) = self.loops.get_mut(owner).and_then(|this| this.calls.remove(&id)) else { return };
        let Call { work, subject, lag, probe, .. } = call;
        self.chooser.note(&subject, "finished");
        let finished = Finished { id, outcome: self.perform(owner, work), subject, probe };
        if lag == 0 {
            self.report(owner, finished)
        } else {
            self.plan(time.saturating_add(lag), Action::Report(owner, finished))
        }
    }

    pub(crate) fn report(&mut self, owner: Key, finished: Finished) {
        if let Some(this) = self.loops.get_mut(owner) {
            this.finished.push_back(finished)
        }
    }

    /// Finds the file that a call is on, which may be closed before the call takes effect.
    pub(crate) fn prepare(&mut self, op: FileOp) -> io::Result<Work> {
        let FileOp::On(IoId(key), op) = op else { return Ok(Work::Path(op)) };
        let closes = matches!(op, OpenFileOp::Close);
        let work = match self.objects.get(key).map(|object| &object.body) {
            Some(Body::File(file)) => Work::Open(file.clone(), op),
            Some(&Body::Standard(number)) => Work::Standard(number, op),
            _ => return Err(errno(libc::EBADF)),
        };
        if closes {
            self.close(key);
        }
        Ok(work)
    }

    pub(crate) fn perform(&mut self, owner: Key, work: Work) -> Outcome {
        let now = self.date();
        let result = match work {
            Work::Job(job) => {
                self.loops[owner.slot()].due_jobs.push_back(job);
                Ok(Reply::Done)
            }
            Work::Path(FileOp::Open(path, flags)) => {
                let opened = self.tree.open(&path, flags, now);
                opened.map(|file| Reply::Io(IoId(self.add(owner, Body::File(Arc::new(file.into()))))))
            }
            Work::Path(op) => self.tree.on_path(op, now),
            Work::Open(file, op) => self.tree.on_open(&mut lock(&file), op, now),
            Work::Standard(number @ 1.., OpenFileOp::Write(None, data)) => return Outcome::Print(number, data),
            Work::Standard(0, OpenFileOp::Read(None, _)) => Ok(Reply::Bytes(Vec::new())),
            Work::Standard(_, OpenFileOp::Metadata) => Ok(Reply::Stat(Stat::new(FileType::Fifo, 0).into())),
            Work::Standard(_, OpenFileOp::Close) => Ok(Reply::Done),
            Work::Standard(..) => Err(errno(libc::ESPIPE)),
            Work::Lookup(lookup) if lookup.resolver.is_some() => return Outcome::Resolve(lookup),
            Work::Lookup(lookup) => self.network.look_up(&lookup.host, lookup.port),
            Work::Scripted(result) => result,
        };
        Outcome::Known(self.noting_refusal(result))
    }
}
