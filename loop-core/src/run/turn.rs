//! The order of the phases.

use super::progress::Place;
use super::throw::{Attempt, threw};
use super::{Driver, Halt, Step};
use crate::callback::Callback;
use crate::context;
use crate::instant::Instant;
use crate::mailbox::Message;
use crate::observer::Activity;
use crate::phase::Phase;
use phaseloop_scheduler::{Checkpoint, Wait};

/// How often pending callbacks may renew themselves after poll, as in libuv.
const PENDING_ROUNDS_AFTER_POLL: u8 = 8;

impl Driver<'_> {
    /// One turn, or the rest of the one that the previous run left.
    fn turn(&mut self, limit: Wait) -> Step {
        if self.progress.place.get() == Place::BetweenTurns {
            self.core.run.turn.update(|turn| turn + 1);
        }
        self.pending(Place::Pending)?;
        self.prepare()?;
        self.poll(limit)?;
        self.pending_again()?;
        self.check()?;
        self.close()?;
        self.timers()
    }

    /// Everything that follows the main script.
    pub(super) fn run(&mut self) -> Step {
        self.drain_main()?;
        loop {
            self.run_while_alive()?;
            self.before_exit()?;
            if !self.core.is_alive() {
                return self.exit();
            }
        }
    }

    /// One turn for a caller who repeats it, in the order that [`run`](Self::run) would keep.
    pub(super) fn single_turn(&mut self, limit: Wait) -> Step {
        self.drain_main()?;
        if self.core.is_alive() {
            self.start_up()?;
        }
        self.turn(limit)?;
        self.progress.is_turning.set(self.core.is_alive());
        Ok(())
    }

    /// The drain that follows the main script.
    pub(super) fn drain_main(&mut self) -> Step {
        self.ignore_throw();
        self.drain()
    }

    fn start_up(&mut self) -> Step {
        let is_fresh = !self.progress.is_turning.take() && self.progress.place.get() == Place::BetweenTurns;
        if is_fresh { self.timers() } else { Ok(()) }
    }

    fn run_while_alive(&mut self) -> Step {
        if !self.core.is_alive() {
            self.progress.place.set(Place::BetweenTurns);
            self.progress.is_turning.set(false);
            return Ok(());
        }
        self.start_up()?;
        loop {
            self.turn(Wait::Forever)?;
            if !self.core.is_alive() {
                return Ok(());
            }
        }
    }

    #[inline]
    fn pending(&mut self, round: Place) -> Step {
        let pending = &self.core.queues.pending;
        let Some(is_new) = self.reach(round, Phase::Pending) else { return Ok(()) };
        if is_new {
            self.progress.left.set(pending.len());
        }
        self.call_batch(|| pending.pop()).map(drop)
    }

    fn pending_again(&mut self) -> Step {
        let pending = &self.core.queues.pending;
        let mut rounds = (0..PENDING_ROUNDS_AFTER_POLL).take_while(|_| !pending.is_empty());
        rounds.try_for_each(|round| self.pending(Place::PendingAgain(round)))
    }

    /// Newest first, as in libuv. So one that is added meanwhile waits a turn.
    #[inline]
    fn prepare(&mut self) -> Step {
        let (callbacks, last) = (&self.core.queues.before_poll, &self.progress.left);
        if callbacks.borrow().is_empty() {
            return Ok(());
        }
        let Some(is_new) = self.reach(Place::Prepare, Phase::Poll) else { return Ok(()) };
        if is_new {
            last.set(usize::MAX);
        }
        let next = || callbacks.borrow().range(..last.get()).next_back().map(|(&number, f)| (number, f.clone()));
        while let Some((number, f)) = next() {
            last.set(number);
            f(self.core);
            self.drain()?;
        }
        Ok(())
    }

    fn poll(&mut self, limit: Wait) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(Place::Poll, Phase::Poll) else { return Ok(()) };
        if is_new {
            let wait = if core.is_held() { core.longest_wait().min(limit) } else { Wait::No };
            let wait = core.hosting.as_ref().map_or(wait, |hosting| core.run_guest(hosting, wait));
            core.begin_poll(wait).map_err(Halt::Failed)?;
            self.heed_stop()?;
            core.hosting.iter().try_for_each(|_| self.drain())?;
        }
        while core.deliver_io() {
            self.drain()?;
        }
        self.call_each(|| core.queues.next_early_result())?;
        self.mail()?;
        self.ports()?;
        self.call_each(|| core.queues.last_in_poll.pop())
    }

    #[inline]
    fn mail(&mut self) -> Step {
        while let Some(message) = self.core.queues.mail.pop() {
            match message {
                Message::Wake(waker) => waker.arrive(self.core),
                Message::Call(site, mark, f) => self.core.guard(site, || {
                    mark.iter().for_each(context::arrive);
                    f();
                }),
            }
            self.drain()?;
        }
        Ok(())
    }

    /// A throw leaves the rest of that port's messages to the next turn.
    #[inline]
    fn ports(&mut self) -> Step {
        let core = self.core;
        while let Some(has_delivered) = core.ports.step(core) {
            if threw(if has_delivered { self.try_drain() } else { self.try_drain_unless_overdue() })? {
                core.ports.cut_visit_short();
            }
        }
        Ok(())
    }

    /// A throw from the last immediate brings the next batch forward.
    fn check(&mut self) -> Step {
        let (immediates, left) = (&self.core.queues.immediates, &self.progress.left);
        // For what a callback that threw has left behind.
        self.drain()?;
        let Some(is_new) = self.reach(Place::Check, Phase::Check) else { return Ok(()) };
        let fix_batch = || left.set(immediates.borrow().len());
        if is_new {
            fix_batch();
        }
        while self.call_batch(|| immediates.borrow_mut().pop())? {
            fix_batch();
        }
        Ok(())
    }

    fn close(&mut self) -> Step {
        let queues = &self.core.queues;
        let Some(is_new) = self.reach(Place::Close, Phase::Close) else { return Ok(()) };
        if is_new {
            queues.begin_close();
        }
        self.call_each(|| queues.closing.pop())
    }

    /// A throw starts the pass again, at the same time and with no drain first.
    fn timers(&mut self) -> Step {
        let (core, timers) = (self.core, &self.core.timers);
        if self.reach(Place::Timers, Phase::Timers) == Some(true) {
            let has_timers = timers.borrow().earliest().is_some() || (core.has_engine() && timers.borrow().is_armed());
            self.progress.pass_began.set(has_timers.then(|| (core.checkpoint(Checkpoint::Timers), core.now()).1));
        }
        if let Some(now) = self.progress.pass_began.get() {
            let has_due_timers = timers.borrow().due_list(now).is_some();
            while threw(self.due_timers(now))? {}
            if timers.borrow_mut().rearm(now) || has_due_timers {
                self.drain()?;
            }
        }
        self.progress.place.set(Place::BetweenTurns);
        Ok(())
    }

    /// As in Node, the next list or timer is chosen before the drain that follows the previous one.
    fn due_timers(&mut self, now: Instant) -> Attempt {
        let (core, mut is_first_list) = (self.core, true);
        while let Some(list) = { core.timers.borrow().due_list(now) } {
            if !std::mem::take(&mut is_first_list) {
                self.try_drain()?;
            }
            let mut is_first_timer = true;
            while let Some(timer) = { core.timers.borrow_mut().next_due(list, now) } {
                if !std::mem::take(&mut is_first_timer) {
                    self.try_drain()?;
                }
                core.fire(timer);
                self.heed_throw()?;
            }
        }
        Ok(())
    }

    /// The callbacks are listeners of one event, so there is no drain between them.
    fn before_exit(&mut self) -> Step {
        let (core, queue) = (self.core, &self.core.queues.before_exit);
        core.run.phase.set(Phase::BeforeExit);
        let mut listeners = queue.take_all();
        for listener in listeners.iter_mut().take_while(|_| !core.mailbox.stop_is_requested()) {
            core.call_handler(listener, |f| f());
        }
        listeners.into_iter().chain(queue.take_all()).for_each(|listener| queue.push(listener));
        self.drain()
    }

    /// No drain follows these listeners.
    fn exit(&mut self) -> Step {
        self.core.run.phase.set(Phase::Exit);
        while let Some(listener) = self.core.queues.at_exit.pop() {
            self.core.call(listener);
            self.heed_stop()?;
        }
        Ok(())
    }

    /// Moves on to `place`, and says whether it is new there, and so has to fix a batch. `None` if it is past it.
    #[inline]
    fn reach(&self, place: Place, phase: Phase) -> Option<bool> {
        let previous = Some(self.progress.place.get()).filter(|&previous| previous <= place)?;
        self.progress.place.set(place);
        self.core.run.phase.set(phase);
        Some(previous != place)
    }

    #[inline]
    fn call_each(&mut self, next: impl Fn() -> Option<Callback>) -> Step {
        while let Some(callback) = next() {
            self.core.call(callback);
            self.drain()?;
        }
        Ok(())
    }

    /// Calls what is left of the batch, and says whether the last callback threw. `next` gives `None` for one that has
    /// been cleared.
    #[inline]
    fn call_batch(&mut self, next: impl Fn() -> Option<Callback>) -> Step<bool> {
        let (core, left, mut last_threw) = (self.core, &self.progress.left, false);
        while left.get() > 0 {
            left.update(|left| left - 1);
            if let Some(callback) = next() {
                core.checkpoint(Checkpoint::Callback(Activity::Callback.name_in(core.run.phase.get()), callback.site));
                core.call(callback);
                last_threw = core.run.threw.get();
                self.drain()?;
            }
        }
        Ok(last_threw)
    }
}
