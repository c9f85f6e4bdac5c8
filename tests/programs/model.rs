//! Node's rules, written as plainly as possible and sharing no code with the loop.

use crate::program::{Kind, Ran, Step, pick};
use phaseloop::Phase;
use std::collections::VecDeque;
use std::mem::take;
use std::time::Duration;

/// A callback is its index in `Model::callbacks`.
struct Callback {
    kind: Kind,
    steps: &'static [Step],
    /// It has not been cleared, and has a run left.
    is_live: bool,
    is_referenced: bool,
    start: Duration,
    runs: u32,
}

struct List {
    delay: Duration,
    key: Duration,
    /// Later for each time that any list is keyed. It also tells a list from a new one with the same delay.
    keyed: u64,
    timers: Vec<usize>,
}

#[derive(Default)]
struct Model {
    now: Duration,
    turn: u64,
    phase: Option<Phase>,
    trace: Vec<Ran>,
    callbacks: Vec<Callback>,
    handles: Vec<usize>,
    ticks: VecDeque<usize>,
    microtasks: VecDeque<usize>,
    pending: Vec<usize>,
    immediates: Vec<usize>,
    lists: Vec<List>,
    keyings: u64,
    /// With the time at which each ends.
    jobs: Vec<(Duration, usize)>,
    before_exit: Vec<usize>,
}

pub(crate) fn run(program: &'static [Step]) -> Vec<Ran> {
    let mut model = Model::default();
    model.perform(program);
    model.drain();
    loop {
        if model.is_alive() {
            model.timers();
            model.turn();
            while model.is_alive() {
                model.turn();
            }
        }
        model.phase = Some(Phase::BeforeExit);
        take(&mut model.before_exit).into_iter().for_each(|callback| model.call(callback));
        model.drain();
        if !model.is_alive() {
            return model.trace;
        }
    }
}

fn whole_millis(span: Duration) -> Duration {
    Duration::from_millis(span.as_micros().div_ceil(1000) as u64)
}

impl Model {
    fn turn(&mut self) {
        self.turn += 1;
        self.pending_round();
        self.poll();
        (0..8).for_each(|_| self.pending_round());
        let batch = take(&mut self.immediates);
        self.call_each(Phase::Check, batch);
        self.timers();
    }

    fn pending_round(&mut self) {
        let round = take(&mut self.pending);
        self.call_each(Phase::Pending, round);
    }

    fn poll(&mut self) {
        let has_immediate = self.immediates.iter().any(|&immediate| self.holds(immediate));
        if self.is_alive() && !has_immediate && self.pending.is_empty() {
            let timers = self.lists.iter().map(|list| self.now + whole_millis(list.key.saturating_sub(self.now)));
            self.now = timers.chain(self.jobs.iter().map(|job| job.0)).min().unwrap().max(self.now);
        }
        self.jobs.sort();
        let finished = self.jobs.extract_if(.., |job| job.0 <= self.now).map(|job| job.1).collect();
        self.call_each(Phase::Poll, finished);
    }

    fn timers(&mut self) {
        self.phase = Some(Phase::Timers);
        let now = self.now;
        while let Some(list) = self.lists.iter().filter(|list| list.key <= now).min_by_key(|l| (l.key, l.keyed)) {
            let list = list.keyed;
            self.drain();
            let mut is_first = true;
            while let Some(timer) = self.next_due(list, now) {
                if !take(&mut is_first) {
                    self.drain();
                }
                self.fire(timer);
            }
        }
        self.drain();
    }

    fn next_due(&mut self, keyed: u64, now: Duration) -> Option<usize> {
        let position = self.lists.iter().position(|list| list.keyed == keyed)?;
        let list = &mut self.lists[position];
        let Some(&first) = list.timers.first() else {
            self.lists.remove(position);
            return None;
        };
        let deadline = self.callbacks[first].start + list.delay;
        if deadline > now {
            self.keyings += 1;
            (list.key, list.keyed) = (deadline, self.keyings);
        }
        (deadline <= now).then_some(first)
    }

    fn fire(&mut self, timer: usize) {
        self.unlist(timer);
        let start = self.now;
        match self.callbacks[timer].kind {
            Kind::Sleep(_) => {
                self.callbacks[timer].kind = Kind::Microtask;
                self.microtasks.push_back(timer);
            }
            _ => self.call(timer),
        }
        if let (Kind::Interval(..), true) = (self.callbacks[timer].kind, self.callbacks[timer].is_live) {
            self.enlist(timer, start);
        }
    }

    fn drain(&mut self) {
        while !(self.ticks.is_empty() && self.microtasks.is_empty()) {
            while let Some(tick) = self.ticks.pop_front() {
                self.call(tick);
            }
            while let Some(microtask) = self.microtasks.pop_front() {
                self.call(microtask);
            }
        }
    }

    fn call_each(&mut self, phase: Phase, callbacks: Vec<usize>) {
        self.phase = Some(phase);
        for callback in callbacks {
            self.call(callback);
            self.drain();
        }
    }

    fn call(&mut self, index: usize) {
        let callback = &mut self.callbacks[index];
        if !callback.is_live {
            return;
        }
        callback.runs += 1;
        callback.is_live = matches!(callback.kind, Kind::Interval(..));
        let (steps, is_last) = (callback.steps, matches!(callback.kind, Kind::Interval(_, n) if n == callback.runs));
        let phase = self.phase.unwrap_or(Phase::Main);
        self.trace.push(Ran { callback: index, turn: self.turn, phase, time: self.now });
        self.perform(steps);
        if is_last {
            self.clear(index);
        }
    }

    fn perform(&mut self, steps: &'static [Step]) {
        for step in steps {
            match *step {
                Step::Schedule(kind, ref steps) => self.schedule(kind, steps),
                Step::Busy(span) => self.now += span,
                Step::Clear(which) => pick(&self.handles, which).into_iter().for_each(|handle| self.clear(handle)),
                Step::Refresh(which) => {
                    if let Some(timer) = pick(&self.handles, which).filter(|&timer| self.callbacks[timer].is_live) {
                        self.enlist(timer, self.now);
                    }
                }
                Step::SetRef(which, referenced) => {
                    pick(&self.handles, which).into_iter().for_each(|h| self.callbacks[h].is_referenced = referenced);
                }
            }
        }
    }

    fn schedule(&mut self, kind: Kind, steps: &'static [Step]) {
        let index = self.callbacks.len();
        self.callbacks.push(Callback { kind, steps, is_live: true, is_referenced: true, start: self.now, runs: 0 });
        match kind {
            Kind::Tick => self.ticks.push_back(index),
            Kind::Microtask => self.microtasks.push_back(index),
            Kind::Immediate => self.immediates.push(index),
            Kind::Timeout(_) | Kind::Interval(..) | Kind::Sleep(_) => self.enlist(index, self.now),
            Kind::Job(span) => self.jobs.push((self.now + span, index)),
            Kind::Pending => self.pending.push(index),
            Kind::BeforeExit => self.before_exit.push(index),
        }
        if matches!(kind, Kind::Immediate | Kind::Timeout(_) | Kind::Interval(..)) {
            self.handles.push(index);
        }
    }

    fn delay(&self, callback: usize) -> Option<Duration> {
        let (Kind::Timeout(delay) | Kind::Interval(delay, _) | Kind::Sleep(delay)) = self.callbacks[callback].kind
        else {
            return None;
        };
        Some(whole_millis(delay).max(Duration::from_millis(1)))
    }

    fn enlist(&mut self, timer: usize, start: Duration) {
        let Some(delay) = self.delay(timer) else { return };
        self.unlist(timer);
        self.callbacks[timer].start = start;
        if let Some(list) = self.lists.iter_mut().find(|list| list.delay == delay) {
            return list.timers.push(timer);
        }
        self.keyings += 1;
        self.lists.push(List { delay, key: start + delay, keyed: self.keyings, timers: vec![timer] });
    }

    fn unlist(&mut self, timer: usize) {
        self.lists.iter_mut().for_each(|list| list.timers.retain(|&other| other != timer));
    }

    fn clear(&mut self, callback: usize) {
        self.unlist(callback);
        if self.holds(callback) {
            let delay = self.delay(callback);
            self.lists.retain(|list| Some(list.delay) != delay || !list.timers.is_empty());
        }
        self.callbacks[callback].is_live = false;
    }

    fn holds(&self, callback: usize) -> bool {
        self.callbacks[callback].is_live && self.callbacks[callback].is_referenced
    }

    fn is_alive(&self) -> bool {
        (0..self.callbacks.len()).any(|index| self.holds(index) && self.callbacks[index].kind != Kind::BeforeExit)
    }
}
