//! The order of things. No other file decides what runs when.

use crate::callback::Callback;
use crate::scheduler::Wait;
use crate::state::Core;
use crate::task::MainTask;
use crate::ticks::Microtask;
use crate::time::{Instant, ListKey, round_up_to_millis};
use std::cell::Cell;
use std::time::Duration;
use std::{fmt, io};

/// How often pending callbacks may renew themselves after poll, as in libuv.
const PENDING_ROUNDS_AFTER_POLL: u8 = 8;

/// The longest wait that every kernel interface can express.
const LONGEST_WAIT: Duration = Duration::from_millis(i32::MAX as u64);

/// A part of the loop's life. Ticks and microtasks belong to the phase of the callback that they follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// The closure given to `run`, or the first poll of the future given to `block_on`.
    Main,
    /// Results that were known without waiting.
    Pending,
    /// I/O, finished jobs, messages and signals.
    Poll,
    /// Immediates.
    Check,
    /// The close callbacks of streams and ports.
    Close,
    /// Timeouts and intervals.
    Timers,
    /// The callbacks given to [`on_before_exit`](crate::on_before_exit).
    BeforeExit,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Main => "main",
            Self::Pending => "pending",
            Self::Poll => "poll",
            Self::Check => "check",
            Self::Close => "close",
            Self::Timers => "timers",
            Self::BeforeExit => "before exit",
        })
    }
}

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
        Self { place: Place::BetweenTurns.into(), left: 0.into(), pass_began: Instant::ORIGIN.into() }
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
        self.drain()?;
        loop {
            self.run_while_alive()?;
            self.before_exit()?;
            if !self.core.is_alive() {
                return Ok(());
            }
        }
    }

    fn run_while_alive(&mut self) -> Step {
        let place = &self.core.progress.place;
        if !self.core.is_alive() {
            place.set(Place::BetweenTurns);
            return Ok(());
        }
        if place.get() == Place::BetweenTurns {
            self.timers()?;
        }
        loop {
            self.turn()?;
            if !self.core.is_alive() {
                return Ok(());
            }
        }
    }

    /// One turn, or the rest of the one that the previous run left.
    fn turn(&mut self) -> Step {
        if self.core.progress.place.get() == Place::BetweenTurns {
            self.core.turn.update(|turn| turn + 1);
        }
        self.pending(Place::Pending)?;
        self.poll()?;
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

    /// Calls what is left of the batch. `next` gives `None` for a callback that has been cleared.
    #[inline]
    fn call_batch(&mut self, next: impl Fn() -> Option<Callback>) -> Step {
        let left = &self.core.progress.left;
        while left.get() > 0 {
            left.update(|left| left - 1);
            if let Some(callback) = next() {
                self.call(callback)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn pending(&mut self, round: Place) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(round, Phase::Pending) else { return Ok(()) };
        if is_new {
            core.progress.left.set(core.pending.len());
        }
        self.call_batch(|| core.pending.pop())
    }

    fn pending_again(&mut self) -> Step {
        let core = self.core;
        let mut rounds = (0..PENDING_ROUNDS_AFTER_POLL).take_while(|_| !core.pending.is_empty());
        rounds.try_for_each(|round| self.pending(Place::PendingAgain(round)))
    }

    fn poll(&mut self) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(Place::Poll, Phase::Poll) else { return Ok(()) };
        if is_new {
            let wait = self.wait();
            core.scheduler().poll_phase(wait).map_err(Halt::Failed)?;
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
        while core.ports.step(core) {
            self.drain()?;
        }
        while let Some(callback) = core.last_in_poll.pop() {
            self.call(callback)?;
        }
        Ok(())
    }

    fn wait(&self) -> Wait {
        if self.core.has_ready_work() || !self.core.is_held() {
            return Wait::No;
        }
        let Some(deadline) = self.core.timers.borrow().earliest() else { return Wait::Forever };
        // Whole milliseconds, so that timers set together wake the loop once.
        match round_up_to_millis(deadline.duration_since(self.core.now())) {
            0 => Wait::No,
            millis => Wait::For(Duration::from_millis(millis).min(LONGEST_WAIT)),
        }
    }

    fn check(&mut self) -> Step {
        let core = self.core;
        let Some(is_new) = self.reach(Place::Check, Phase::Check) else { return Ok(()) };
        if is_new {
            core.progress.left.set(core.immediates.borrow().len());
        }
        self.call_batch(|| core.immediates.borrow_mut().pop())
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
        if core.timers.borrow().earliest().is_some() {
            if is_new {
                progress.pass_began.set(core.now());
            }
            self.pass(progress.pass_began.get())?;
        }
        progress.place.set(Place::BetweenTurns);
        Ok(())
    }

    /// As in Node, what comes next is chosen before the drain that follows a timer.
    fn pass(&mut self, now: Instant) -> Step {
        loop {
            let list = self.core.timers.borrow().due_list(now);
            self.drain()?;
            let Some(list) = list else { return Ok(()) };
            self.timers_of(list, now)?;
        }
    }

    fn timers_of(&mut self, list: ListKey, now: Instant) -> Step {
        let core = self.core;
        let mut next = core.timers.borrow_mut().next_due(list, now);
        while let Some(timer) = next {
            core.fire(timer);
            next = core.timers.borrow_mut().next_due(list, now);
            if next.is_some() {
                self.drain()?;
            }
        }
        Ok(())
    }

    /// The callbacks are listeners of one event, so there is no drain between them.
    fn before_exit(&mut self) -> Step {
        let core = self.core;
        core.phase.set(Phase::BeforeExit);
        let mut listeners = core.before_exit.take_all();
        for listener in listeners.iter_mut().take_while(|_| !core.mailbox.stop_is_requested()) {
            core.guard(listener.site, &mut listener.f);
        }
        listeners.into_iter().chain(core.before_exit.take_all()).for_each(|listener| core.before_exit.push(listener));
        self.drain()
    }

    #[inline]
    fn call(&mut self, callback: Callback) -> Step {
        callback.run(self.core);
        self.drain()
    }

    /// Ticks until none is left, then microtasks until none is left, and again until both queues are empty.
    #[inline]
    fn drain(&mut self) -> Step {
        self.heed_stop()?;
        if self.core.ticks.is_empty() && self.core.microtasks.is_empty() { Ok(()) } else { self.drain_queues() }
    }

    fn drain_queues(&mut self) -> Step {
        let core = self.core;
        loop {
            while let Some(tick) = core.ticks.pop() {
                tick.run(core);
                self.heed_stop()?;
            }
            while let Some(microtask) = core.microtasks.pop() {
                match (microtask, &mut self.main) {
                    (Microtask::Call(callback), _) => callback.run(core),
                    (Microtask::Poll(task), Some(main)) if main.is(task) => main.poll(),
                    (Microtask::Poll(task), _) => core.poll_task(task),
                }
                self.heed_stop()?;
            }
            if core.ticks.is_empty() {
                break;
            }
        }
        core.drain.update(|drain| drain + 1);
        core.flushes_in_drain.set(0);
        if self.main.as_ref().is_some_and(MainTask::is_finished) { Err(Halt::MainFinished) } else { Ok(()) }
    }

    #[inline]
    fn heed_stop(&self) -> Step {
        if self.core.mailbox.stop_is_requested() { Err(Halt::Stopped) } else { Ok(()) }
    }
}
