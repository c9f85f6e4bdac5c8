//! The language of the generated programs.

use phaseloop::Phase;
use proptest::prelude::*;
use std::time::Duration;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// Schedules a callback that runs the steps. Callbacks are numbered as they are scheduled.
    Schedule(Kind, Vec<Step>),
    /// These three pick a timer or an immediate, counting back from the newest.
    Clear(usize),
    Refresh(usize),
    SetRef(usize, bool),
    Busy(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Tick,
    Microtask,
    Immediate,
    Timeout(Duration),
    /// Clears itself in its last run.
    Interval(Duration, u32),
    /// A task that awaits a sleep, which starts at once.
    Sleep(Duration),
    /// On the virtual clock, it takes this long.
    Job(Duration),
    /// A request that fails without waiting.
    Pending,
    /// Runs its steps the first time only.
    BeforeExit,
}

/// One run of a callback.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ran {
    pub(crate) callback: usize,
    pub(crate) turn: u64,
    pub(crate) phase: Phase,
    pub(crate) time: Duration,
}

pub(crate) fn pick<T: Copy>(handles: &[T], from_newest: usize) -> Option<T> {
    handles.iter().rev().cycle().nth(from_newest).copied()
}

/// Few delays and a coarse clock, so that timers share lists and tie.
pub(crate) fn strategy() -> impl Strategy<Value = Vec<Step>> {
    let span = || (0..=8u64).prop_map(|halves| Duration::from_micros(500 * halves));
    let kind = prop_oneof![
        3 => Just(Kind::Tick),
        3 => Just(Kind::Microtask),
        4 => Just(Kind::Immediate),
        8 => span().prop_map(Kind::Timeout),
        2 => (span(), 1..=3u32).prop_map(|(every, runs)| Kind::Interval(every, runs)),
        1 => span().prop_map(Kind::Sleep),
        2 => span().prop_map(Kind::Job),
        1 => Just(Kind::Pending),
        1 => Just(Kind::BeforeExit),
    ];
    let action = prop_oneof![
        2 => (0..4usize).prop_map(Step::Clear),
        3 => (0..4usize).prop_map(Step::Refresh),
        2 => (0..4usize, prop::bool::weighted(0.25)).prop_map(|(which, referenced)| Step::SetRef(which, referenced)),
        2 => span().prop_map(Step::Busy),
    ];
    let leaf = prop_oneof![action.clone(), kind.clone().prop_map(|kind| Step::Schedule(kind, Vec::new()))];
    let step = leaf.prop_recursive(4, 40, 4, move |step| {
        let nested = (kind.clone(), prop::collection::vec(step, 0..5));
        prop_oneof![2 => nested.prop_map(|(kind, steps)| Step::Schedule(kind, steps)), 1 => action.clone()]
    });
    prop::collection::vec(step, 1..12)
}
