//! Jobs, file calls and lookups. As in a real pool, each lane starts them in order, on a few threads.

use crate::Completion;
use crate::clock::nanos;
use crate::net::Hosts;
use crate::schedule::{Kind, Subject};
use crate::world::{Action, World};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{FileCall, Job, Label, Lookup, OpId, Probe};
use std::any::Any;
use std::{fmt, io};

/// A call that has not taken effect.
pub(crate) struct Call {
    work: Work,
    scripted: Option<Scripted>,
    subject: Subject,
    starts_at: u64,
    lag: u64,
    probe: Option<Box<dyn Probe>>,
}

type Scripted = io::Result<Box<dyn Any + Send>>;

pub(crate) enum Work {
    Job(Job),
    File(FileCall),
    Lookup(Lookup),
}

/// Work that must not be done under the world's lock.
pub(crate) enum UserCode {
    Job(Job),
    /// It may call the user's resolver.
    Lookup(Lookup, Hosts),
    Script(Work, Scripted),
}

pub(crate) struct Finished {
    pub(crate) id: OpId,
    pub(crate) subject: Subject,
    pub(crate) probe: Option<Box<dyn Probe>>,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(call) => call.fmt(f),
            Self::File(call) => call.fmt(f),
            Self::Lookup(call) => call.fmt(f),
        }
    }
}

impl UserCode {
    pub(crate) fn run(self) {
        match self {
            Self::Job(job) | Self::Script(Work::Job(job), Ok(_)) => job.run(&()),
            Self::Lookup(lookup, hosts) => lookup.run(&hosts),
            Self::Script(Work::Job(call), result) => call.fake(result),
            Self::Script(Work::File(call), result) => call.fake(result),
            Self::Script(Work::Lookup(call), result) => call.fake(result),
        }
    }
}

impl World {
    pub(crate) fn start_call(&mut self, owner: Key, id: OpId, work: Work, Label { site, mut probe }: Label) {
        probe.iter_mut().for_each(|probe| probe.queued());
        let subject = self.chooser.cause("request", Some(site), &work);
        let lane = &mut self.loops[owner.slot()].lanes[match work {
            Work::Job(_) => 0,
            Work::File(_) => 1,
            Work::Lookup(_) => 2,
        }];
        let (scripted, starts_at, ends_at, lag) = match self.script.pop_front() {
            Some(Completion { delay, result }) => (Some(result), u64::MAX, self.clock.after(nanos(delay)), 0),
            None => {
                let free_at = lane.iter_mut().min().expect("a lane has a thread");
                let starts_at = self.clock.now().max(*free_at);
                let ends_at = starts_at.saturating_add(self.chooser.time(Kind::Duration, &subject));
                // A thread reports one call before it starts the next, so a lane of one thread keeps the order.
                let lag = self.chooser.time(Kind::Lag, &subject);
                *free_at = ends_at.saturating_add(lag);
                (None, starts_at, ends_at, lag)
            }
        };
        self.loops[owner.slot()].calls.insert(id, Call { work, scripted, subject, starts_at, lag, probe });
        self.plan(ends_at, Action::CarryOut(owner, id));
    }

    /// Takes a call back if it is still waiting for a thread.
    pub(crate) fn withdraw_call(&mut self, owner: Key, id: OpId) -> Option<Call> {
        let calls = &mut self.loops[owner.slot()].calls;
        calls.get(&id).filter(|call| call.starts_at > self.clock.now())?;
        calls.remove(&id)
    }

    pub(crate) fn carry_out(&mut self, owner: Key, id: OpId, time: u64) {
        let Some(call) = self.loops.get_mut(owner).and_then(|this| this.calls.remove(&id)) else { return };
        let Call { work, scripted, subject, lag, probe, .. } = call;
        self.chooser.note(&subject, "finished");
        let rest = self.perform(work, scripted);
        self.loops[owner.slot()].due.extend(rest);
        let finished = Finished { id, subject, probe };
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

    /// Does the work, or gives it back for the loop to do.
    pub(crate) fn perform(&self, work: Work, scripted: Option<Scripted>) -> Option<UserCode> {
        match (work, scripted) {
            (work, Some(result)) => Some(UserCode::Script(work, result)),
            (Work::Job(job), _) => Some(UserCode::Job(job)),
            (Work::Lookup(lookup), _) => Some(UserCode::Lookup(lookup, self.network.hosts.clone())),
            (Work::File(call), _) => {
                call.run(&self.disk);
                None
            }
        }
    }
}
