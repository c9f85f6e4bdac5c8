//! The order of things. No other file decides what runs when.

use crate::diagnostics::Activity;
use crate::embed::Engine;
use crate::queues::callback::Callback;
use crate::queues::ticks::Microtask;
use crate::run::phase::Phase;
use crate::run::state::Core;
use crate::scheduler::{Checkpoint, Wait};
use crate::task::MainTask;
use crate::time::{Instant, ListKey};
use std::cell::Cell;
use std::io;

/// How often pending callbacks may renew themselves after poll, as in libuv.
const PENDING_ROUNDS_AFTER_POLL: u8 = 8;

/// Why a run ends while the loop is still alive. Whatever has not run stays queued for the next run.
pub(crate) enum Halt {
    Stopped,
    MainFinished,
    Failed(io::Error),
}

type Step = Result<(), Halt>;

/// How far the turn has come. It outlives a run, so that short runs, one after another, starve no phase.
pub(crate) struct Progress {
    place: Cell<Place>,
    /// What is left of the batch of pending callbacks or immediates.
    left: Cell<usize>,
    /// The one reading of the clock that a timers pass uses.
    pass_began: Cell<Instant>,
    /// Whether the last single turn left the loop alive, so that the next needs no start-up pass.
    is_turning: Cell<bool>,
    /// Whether a throw has skipped the last drain, or cut it short.
    drain_is_overdue: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    BetweenTurns,
    Pending,
    Poll,
    PendingAgain(u8),
    Check,
    Close,
    Timers,
}

impl Default for Progress {
    fn default() -> Self {
        let (left, is_turning, drain_is_overdue) = Default::default();
        Self {
            place: Place::BetweenTurns.into(),
            left,
            pass_began: Instant::ORIGIN.into(),
            is_turning,
            drain_is_overdue,
        }
    }
}

impl Core {
    /// The running code is the loop's own, so a drain that a throw has skipped is not to follow it.
    pub(crate) fn keep_drain_waiting(&self) {
        self.threw.set(self.progress.drain_is_overdue.get());
    }
}

/// One run of a loop.
pub(crate) struct Driver<'a> {
    pub(crate) core: &'a Core,
    /// The future of `block_on`. It borrows from the caller, so the loop cannot own it.
    pub(crate) main: Option<MainTask<'a>>,
}

impl Driver<'_> {
    /// Everything that follows the main script.
    pub(crate) fn run(&mut self) -> Step {
        self.drain_regardless()?;
        loop {
            self.run_while_alive()?;
            self.before_exit()?;
            if !self.core.is_alive() {
                return self.exit();
            }
        }
    }

    /// One turn for a caller who repeats it, in the order that [`run`](Self::run) would keep.
    pub(crate) fn single_turn(&mut self, limit: Wait) -> Step {
        let core = self.core;
        self.drain_regardless()?;
        if core.is_alive() {
            self.start_up()?;
        }
        self.turn(limit)?;
        core.progress.is_turning.set(core.is_alive());
        Ok(())
    }

    fn start_up(&mut self) -> Step {
        let Progress { place, is_turning, .. } = &self.core.progress;
        if !is_turning.take() && place.get() == Place::BetweenTurns { self.timers() } else { Ok(()) }
    }

    fn run_while_alive(&mut self) -> Step {
        if !self.core.is_alive() {
            self.core.progress.place.set(Place::BetweenTurns);
            self.core.progress.is_turning.set(false);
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

    /// One turn, or the rest of the one that the previous run left.
    fn turn(&mut self, limit: Wait) -> Step {
        if self.core.progress.place.get() == Place::BetweenTurns {
            self.core.turn.update(|turn| turn + 1);
        }
        self.pending(Place::Pending)?;
        self.poll(limit)?;
        self.pending_again()?;
        self.check()?;
        self.close()?;
        self.timers()
    }

    /// Moves on to `place`, and says whether it is new there, and so has to fix a batch. `None` if it is past it.
    #[inline]
    fn reach(&self, place: Place, phase: Phase) -> Option<bool> {
        let previous = Some(self.core.progress.place.get()).filter(|&previous| previous <= place)?;
        self.core.progress.place.set(place);
        self.core.phase.set(phase);
        Some(previous != place)
    }

    /// Calls what is left of the batch, and says whether the last callback threw. `next` gives `None` for one that has
    /// been cleared.
    #[inline]
    fn call_batch(&mut self, next: impl Fn() -> Option<Callback>) -> Result<bool, Halt> {
        let (left, mut threw) = (&self.core.progress.left, false);
        while left.get() > 0 {
            left.update(|left| left - 1);
            if let Some(callback) = next() {
                self.core.checkpoint(Checkpoint::Callback(self.core.phase.get(), callback.site));
                callback.run(self.core);
                threw = self.core.threw.get();
                self.drain()?;
            }
        }
        Ok(threw)
    }

    #[inline]
    fn pending(&mut self, round: Place) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(round, Phase::Pending) else { return Ok(()) };
        if is_new {
            core.progress.left.set(core.pending.len());
        }
        self.call_batch(|| core.pending.pop()).map(drop)
    }

    fn pending_again(&mut self) -> Step {
        let core = self.core;
        let mut rounds = (0..PENDING_ROUNDS_AFTER_POLL).take_while(|_| !core.pending.is_empty());
        rounds.try_for_each(|round| self.pending(Place::PendingAgain(round)))
    }

    fn poll(&mut self, limit: Wait) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(Place::Poll, Phase::Poll) else { return Ok(()) };
        if is_new {
            let wait = if core.is_held() { core.longest_wait().min(limit) } else { Wait::No };
            core.poll_scheduler(wait).map_err(Halt::Failed)?;
            core.mailbox.collect(&core.mail);
            core.ports.begin_round();
            self.heed_stop()?;
        }
        while let Some(event) = core.next_event() {
            core.dispatch(event);
            self.drain()?;
        }
        while let Some(message) = core.mail.pop() {
            message.deliver(core);
            self.drain()?;
        }
        self.ports()?;
        while let Some(callback) = core.last_in_poll.pop() {
            self.call(callback)?;
        }
        Ok(())
    }

    /// A visit that finds no message is not a callback, so the drain that a throw has skipped keeps waiting.
    fn ports(&mut self) -> Step {
        let core = self.core;
        while let Some(has_delivered) = core.ports.step(core) {
            if (has_delivered || !core.progress.drain_is_overdue.get()) && !self.try_drain()? {
                core.ports.cut_visit_short();
            }
        }
        Ok(())
    }

    fn check(&mut self) -> Step {
        let core = self.core;
        // For what a callback that threw has left behind.
        self.drain()?;
        let Some(is_new) = self.reach(Place::Check, Phase::Check) else { return Ok(()) };
        let fix_batch = || core.progress.left.set(core.immediates.borrow().len());
        if is_new {
            fix_batch();
        }
        // As in Node, a throw from the last immediate brings the next batch forward.
        while self.call_batch(|| core.immediates.borrow_mut().pop())? {
            fix_batch();
        }
        Ok(())
    }

    fn close(&mut self) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(Place::Close, Phase::Close) else { return Ok(()) };
        if is_new && !core.closed.is_empty() {
            core.closed.take_all().into_iter().rev().for_each(|callback| core.closing.push(callback));
        }
        while let Some(callback) = core.closing.pop() {
            self.call(callback)?;
        }
        Ok(())
    }

    fn timers(&mut self) -> Step {
        let (core, progress) = (self.core, &self.core.progress);
        let is_new = self.reach(Place::Timers, Phase::Timers) == Some(true);
        if core.timers.borrow().earliest().is_some() || (core.has_engine() && core.timers.borrow().is_armed()) {
            if is_new {
                core.checkpoint(Checkpoint::Timers);
                progress.pass_began.set(core.now());
            }
            self.pass(progress.pass_began.get())?;
        }
        progress.place.set(Place::BetweenTurns);
        Ok(())
    }

    /// As in Node, what comes next is chosen before the drain that follows a timer. After a throw it is chosen afresh,
    /// and runs with no drain before it.
    fn pass(&mut self, now: Instant) -> Step {
        let (mut owes_drain, mut has_run) = (false, false);
        while let Some(list) = { self.core.timers.borrow().due_list(now) } {
            owes_drain = (!owes_drain || self.try_drain()?) && self.timers_of(list, now)?;
            has_run = true;
        }
        let was_due = self.core.timers.borrow_mut().rearm(now);
        if has_run || was_due { self.drain() } else { Ok(()) }
    }

    /// Returns `false` if something threw.
    fn timers_of(&mut self, list: ListKey, now: Instant) -> Result<bool, Halt> {
        let (core, mut owes_drain) = (self.core, false);
        while let Some(timer) = { core.timers.borrow_mut().next_due(list, now) } {
            if owes_drain && !self.try_drain()? {
                return Ok(false);
            }
            owes_drain = true;
            core.fire(timer);
            self.heed_stop()?;
            if core.threw.take() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The callbacks are listeners of one event, so there is no drain between them.
    fn before_exit(&mut self) -> Step {
        let core = self.core;
        core.phase.set(Phase::BeforeExit);
        let mut listeners = core.before_exit.take_all();
        for listener in listeners.iter_mut().take_while(|_| !core.mailbox.stop_is_requested()) {
            listener.call(core, |f| f());
        }
        listeners.into_iter().chain(core.before_exit.take_all()).for_each(|listener| core.before_exit.push(listener));
        self.drain()
    }

    /// No drain follows these listeners.
    fn exit(&mut self) -> Step {
        self.core.phase.set(Phase::Exit);
        while let Some(listener) = self.core.at_exit.pop() {
            listener.run(self.core);
            self.heed_stop()?;
        }
        Ok(())
    }

    #[inline]
    fn call(&mut self, callback: Callback) -> Step {
        callback.run(self.core);
        self.drain()
    }

    /// The drain that follows a callback, unless that threw.
    #[inline]
    fn drain(&mut self) -> Step {
        self.try_drain().map(drop)
    }

    /// Returns `false` if the callback threw, or a tick did.
    #[inline]
    fn try_drain(&mut self) -> Result<bool, Halt> {
        self.heed_stop()?;
        let has_drained = !self.core.threw.take() && (!self.core.may_have_jobs() || self.drain_queues()?);
        self.core.progress.drain_is_overdue.set(!has_drained);
        Ok(has_drained)
    }

    pub(crate) fn drain_regardless(&mut self) -> Step {
        self.core.threw.set(false);
        self.drain()
    }

    /// Ticks until none is left, then microtasks until none is left, and again until all is quiet.
    fn drain_queues(&mut self) -> Result<bool, Halt> {
        let (core, mut is_quiet) = (self.core, false);
        while !is_quiet && self.ticks()? {
            self.microtasks()?;
            is_quiet = core.ticks.is_empty() && !self.ask_engine(|engine| engine.on_quiet())?;
        }
        core.drain.update(|drain| drain + 1);
        core.flushes_in_drain.set(0);
        if self.main.as_ref().is_some_and(MainTask::is_finished) { Err(Halt::MainFinished) } else { Ok(is_quiet) }
    }

    /// Returns `false` if a tick threw, which leaves the rest to the next drain.
    #[inline]
    fn ticks(&mut self) -> Result<bool, Halt> {
        while let Some(tick) = self.core.ticks.pop() {
            tick.run_as(Activity::Tick, self.core);
            self.heed_stop()?;
            if self.core.threw.take() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn microtasks(&mut self) -> Step {
        let core = self.core;
        loop {
            while let Some(microtask) = core.microtasks.pop() {
                match (microtask, &mut self.main) {
                    (Microtask::Call(callback), _) => callback.run_as(Activity::Microtask, core),
                    (Microtask::Poll(task), Some(main)) if main.is(task) => main.poll(),
                    (Microtask::Poll(task), _) => core.poll_task(task),
                    (Microtask::Start(task), _) => core.start_task(task),
                }
                core.threw.set(false);
                self.heed_stop()?;
            }
            if !self.ask_engine(|engine| engine.run_job())? {
                return Ok(());
            }
        }
    }

    /// Whether there is an engine, and it did something.
    #[inline]
    fn ask_engine(&self, ask: impl FnOnce(&dyn Engine) -> bool) -> Result<bool, Halt> {
        let Some(engine) = self.core.engine() else { return Ok(false) };
        // After a panic it may have more to do.
        let mut was_busy = true;
        let mut observed = self.core.observe(Activity::EngineJob, engine.site);
        self.core.catch(engine.site, || was_busy = ask(&engine.f));
        observed.was_busy = was_busy;
        drop(observed);
        self.core.threw.set(false);
        self.heed_stop().map(|()| was_busy)
    }

    #[inline]
    fn heed_stop(&self) -> Step {
        if self.core.is_stopping() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
