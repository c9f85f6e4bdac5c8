//! The order of things. No other file decides what runs when.

use crate::callback::Callback;
use crate::scheduler::Wait;
use crate::state::Core;
use crate::task::MainTask;
use crate::ticks::Microtask;
use crate::time::{Instant, ListKey, round_up_to_millis};
use std::time::Duration;
use std::{fmt, io};

/// How often pending callbacks may renew themselves after poll, as in libuv.
const PENDING_ROUNDS_AFTER_POLL: usize = 8;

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
    /// I/O, finished jobs and messages from other threads.
    Poll,
    /// Immediates.
    Check,
    /// The close callbacks of streams.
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
        if !self.core.is_alive() {
            return Ok(());
        }
        self.timers()?;
        loop {
            self.turn()?;
            if !self.core.is_alive() {
                return Ok(());
            }
        }
    }

    fn turn(&mut self) -> Step {
        self.core.turn.update(|turn| turn + 1);
        self.pending(1)?;
        self.poll()?;
        self.pending(PENDING_ROUNDS_AFTER_POLL)?;
        self.check()?;
        self.close()?;
        self.timers()
    }

    fn pending(&mut self, rounds: usize) -> Step {
        self.core.phase.set(Phase::Pending);
        for _ in 0..rounds {
            let queued = self.core.pending.len();
            if queued == 0 {
                break;
            }
            for callback in (0..queued).map_while(|_| self.core.pending.pop()) {
                self.call(callback)?;
            }
        }
        Ok(())
    }

    fn poll(&mut self) -> Step {
        let core = self.core;
        core.phase.set(Phase::Poll);
        let wait = self.wait();
        core.scheduler().poll_phase(wait).map_err(Halt::Failed)?;
        core.mailbox.collect(&core.mail);
        self.heed_stop()?;
        while let Some(event) = core.next_event() {
            core.dispatch(event);
            self.drain()?;
        }
        while let Some(message) = core.mail.pop() {
            message.deliver(core);
            self.drain()?;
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
        self.core.phase.set(Phase::Check);
        let queued = self.core.immediates.borrow().len();
        for _ in 0..queued {
            let uncleared = self.core.immediates.borrow_mut().pop();
            if let Some(callback) = uncleared {
                self.call(callback)?;
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Step {
        let core = self.core;
        core.phase.set(Phase::Close);
        if !core.closed.is_empty() {
            core.closed.take_all().into_iter().rev().for_each(|callback| core.closing.push(callback));
        }
        while let Some(callback) = core.closing.pop() {
            self.call(callback)?;
        }
        Ok(())
    }

    /// One pass. As in Node, what comes next is chosen before the drain that follows a timer.
    fn timers(&mut self) -> Step {
        let core = self.core;
        core.phase.set(Phase::Timers);
        if core.timers.borrow().earliest().is_none() {
            return Ok(());
        }
        let now = core.now();
        loop {
            let list = core.timers.borrow().due_list(now);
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
