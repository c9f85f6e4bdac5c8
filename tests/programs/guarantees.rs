//! What must hold of a run however long anything took.

use crate::interpreter::Record;
use crate::program::{Kind, Ran};
use phaseloop::Phase;
use proptest::test_runner::TestCaseResult;
use proptest::{prop_assert, prop_assert_eq};
use std::collections::VecDeque;
use std::time::Duration;

struct Callback {
    kind: Kind,
    runs_left: u32,
    is_referenced: bool,
    /// The run during which it was scheduled.
    parent: Ran,
    /// A timer's delay counts from no sooner than this.
    start: Duration,
    was_refreshed: bool,
}

struct Checker {
    callbacks: Vec<Callback>,
    ticks: VecDeque<usize>,
    microtasks: VecDeque<usize>,
    last: Ran,
    last_kind: Option<Kind>,
    /// The turn after which `before exit` last came. A start-up pass follows it under the same number.
    restarted_in: Option<u64>,
}

pub(crate) fn check(records: &[Record]) -> TestCaseResult {
    let main = Ran { callback: usize::MAX, turn: 0, phase: Phase::Main, time: Duration::ZERO };
    let (callbacks, ticks, microtasks) = Default::default();
    let mut checker = Checker { callbacks, ticks, microtasks, last: main, last_kind: None, restarted_in: None };
    for &record in records {
        match record {
            Record::Scheduled(kind, start) => checker.scheduled(kind, start),
            Record::Refreshed(timer, start) => checker.refreshed(timer, start),
            Record::Cleared(callback) => checker.callbacks[callback].runs_left = 0,
            Record::SetRef(callback, referenced) => checker.callbacks[callback].is_referenced = referenced,
            Record::Ran(ran) => checker.ran(ran)?,
        }
    }
    // One that is scheduled by the last `before exit` misses it.
    let is_owed = |c: &&Callback| c.runs_left > 0 && c.is_referenced && c.kind != Kind::BeforeExit;
    prop_assert_eq!(checker.callbacks.iter().filter(is_owed).count(), 0, "the loop ended while it was held");
    Ok(())
}

/// Orders the runs. Pending callbacks come on both sides of poll, so they rank with it.
fn place(ran: Ran) -> (u64, Option<usize>) {
    (ran.turn, [Phase::Check, Phase::Close, Phase::Timers, Phase::BeforeExit].iter().position(|&p| p == ran.phase))
}

impl Checker {
    fn scheduled(&mut self, kind: Kind, start: Duration) {
        match kind {
            Kind::Tick => self.ticks.push_back(self.callbacks.len()),
            Kind::Microtask => self.microtasks.push_back(self.callbacks.len()),
            _ => {}
        }
        let runs_left = if let Kind::Interval(_, runs) = kind { runs } else { 1 };
        self.callbacks.push(Callback {
            kind,
            runs_left,
            is_referenced: true,
            parent: self.last,
            start,
            was_refreshed: false,
        });
    }

    fn refreshed(&mut self, timer: usize, start: Duration) {
        let timer = &mut self.callbacks[timer];
        timer.was_refreshed = true;
        // In a pass, the timer may have been chosen already, or be the interval that is running.
        if self.last.phase != Phase::Timers {
            timer.start = start;
        }
    }

    fn ran(&mut self, ran: Ran) -> TestCaseResult {
        let Callback { kind, runs_left, parent, start, .. } = self.callbacks[ran.callback];
        prop_assert!(runs_left > 0, "{ran:?} ran after it was cleared, or too often");
        self.check_drain(ran, kind)?;
        prop_assert!(place(ran) >= place(self.last) || self.last.phase == Phase::BeforeExit, "{ran:?} went back");
        let earlier = &self.callbacks[..ran.callback];
        let overtakes = earlier.iter().any(|other| other.kind == kind && other.runs_left > 0 && !other.was_refreshed);
        match kind {
            Kind::Immediate => {
                let is_before_check = parent.turn > 0 && matches!(parent.phase, Phase::Pending | Phase::Poll);
                prop_assert_eq!((ran.phase, ran.turn), (Phase::Check, parent.turn + u64::from(!is_before_check)));
                prop_assert!(!overtakes, "{ran:?} overtook an immediate");
            }
            Kind::Timeout(delay) | Kind::Sleep(delay) | Kind::Interval(delay, _) => {
                let delay = delay.max(Duration::from_millis(1));
                prop_assert_eq!(ran.phase, Phase::Timers);
                prop_assert!(ran.time >= start + delay, "{ran:?} is early");
                prop_assert!(!overtakes || matches!(kind, Kind::Interval(..)), "{ran:?} overtook a timer");
                let is_same_pass = parent.phase == Phase::Timers && ran.turn == parent.turn;
                prop_assert!(!is_same_pass || self.restarted_in == Some(ran.turn), "{ran:?} joined its parent's pass");
                self.callbacks[ran.callback].start += delay;
            }
            Kind::Job(_) => {
                prop_assert_eq!(ran.phase, Phase::Poll);
                prop_assert!(ran.turn > parent.turn || parent.phase == Phase::Pending, "{ran:?} came too soon");
            }
            Kind::Pending => prop_assert!(ran.phase == Phase::Pending && !overtakes, "{ran:?}"),
            Kind::BeforeExit => {
                prop_assert_eq!(ran.phase, Phase::BeforeExit);
                self.restarted_in = Some(ran.turn);
            }
            Kind::Tick | Kind::Microtask => prop_assert_eq!((ran.phase, ran.turn), (parent.phase, parent.turn)),
        }
        self.callbacks[ran.callback].runs_left -= 1;
        (self.last, self.last_kind) = (ran, Some(kind));
        Ok(())
    }

    fn check_drain(&mut self, ran: Ran, kind: Kind) -> TestCaseResult {
        let is_among_microtasks = matches!(self.last_kind, Some(Kind::Microtask | Kind::Sleep(_)));
        let next = match is_among_microtasks {
            true => self.microtasks.front().or(self.ticks.front()),
            false => self.ticks.front().or(self.microtasks.front()),
        };
        match kind {
            Kind::Tick | Kind::Microtask => prop_assert_eq!(next, Some(&ran.callback)),
            Kind::BeforeExit if self.last_kind == Some(kind) => {}
            _ => prop_assert_eq!(next, None, "{:?} ran before the drain was over", ran),
        }
        match kind {
            Kind::Tick => _ = self.ticks.pop_front(),
            Kind::Microtask => _ = self.microtasks.pop_front(),
            _ => {}
        }
        Ok(())
    }
}
