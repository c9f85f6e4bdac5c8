//! Jobs, file calls and lookups. As in a real pool, each lane starts them in order, on a few threads.

use crate::Completion;
use crate::call::{Call, Finished, Scripted, UserCode, Work};
use crate::clock::nanos;
use crate::schedule::Kind;
use crate::world::{Action, World};
use phaseloop_scheduler::internal::Key;
use phaseloop_scheduler::{Label, OpId};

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
