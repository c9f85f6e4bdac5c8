//! What a loop shows its watchdog. For each callback that is a few plain stores, and no reading of a clock.

use crate::{Activity, BlockingCall, Site, lock};
use crossbeam_utils::atomic::AtomicCell;
use phaseloop_core::Phase;
use phaseloop_core::internal::Running;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

const AWAKE: u8 = 0;
const ASLEEP: u8 = 1;
/// The watchdog has seen it asleep, and sleeps too until it is woken.
const UNWATCHED: u8 = 2;

const NO_DRAIN: u64 = u64::MAX;

/// Only the loop writes what is running. A sample may mix two callbacks, but not once one has run for a while.
pub(crate) struct Pulse {
    /// Counts starts and ends, so it is odd while user code runs.
    beat: AtomicU64,
    drain: AtomicU64,
    site: AtomicCell<Site>,
    /// The site that was last given by `relabel`, or that an engine job has since ended with.
    known_site: AtomicCell<Option<Site>>,
    activity: AtomicCell<Activity>,
    phase: AtomicCell<Phase>,
    call: Mutex<Option<BlockingCall>>,
    state: AtomicU8,
}

pub(crate) struct Sample {
    pub(crate) beat: u64,
    pub(crate) drain: Option<u64>,
    pub(crate) site: Site,
    known_site: Option<Site>,
    pub(crate) activity: Activity,
    pub(crate) phase: Phase,
    pub(crate) call: Option<BlockingCall>,
}

impl Sample {
    pub(crate) fn is_running(&self) -> bool {
        self.beat % 2 == 1
    }

    /// As it counts for a drain. An engine job has the engine's site until it is given its own, which in a chain of
    /// short jobs is much of the time. Until then it counts for the job before it.
    pub(crate) fn of_drain(self) -> Self {
        let known_site = self.known_site.filter(|_| self.activity == Activity::EngineJob);
        Self { site: known_site.unwrap_or(self.site), ..self }
    }
}

impl Pulse {
    pub(crate) fn new() -> Self {
        Self {
            beat: 0.into(),
            drain: NO_DRAIN.into(),
            site: Site::caller().into(),
            known_site: None.into(),
            activity: Activity::Callback.into(),
            phase: Phase::Main.into(),
            call: None.into(),
            state: ASLEEP.into(),
        }
    }

    #[inline]
    pub(crate) fn begin(&self, &Running { activity, site, phase, drain, .. }: &Running) {
        self.site.store(site);
        self.activity.store(activity);
        self.phase.store(phase);
        match activity {
            Activity::Callback => self.leave_drain(),
            Activity::Cleanup => {}
            _ => self.drain.store(drain, Relaxed),
        }
        self.beat();
    }

    #[inline]
    pub(crate) fn end(&self, was_busy: bool) {
        if was_busy && self.activity.load() == Activity::EngineJob {
            self.known_site.store(Some(self.site.load()));
        }
        self.beat();
    }

    #[inline]
    fn beat(&self) {
        self.beat.store(self.beat.load(Relaxed) + 1, Release);
    }

    #[inline]
    pub(crate) fn relabel(&self, site: Site) {
        self.site.store(site);
        self.known_site.store(Some(site));
    }

    #[inline]
    pub(crate) fn leave_drain(&self) {
        self.drain.store(NO_DRAIN, Relaxed);
    }

    pub(crate) fn block(&self, call: Option<BlockingCall>) {
        *lock(&self.call) = call;
    }

    pub(crate) fn rest(&self) {
        self.leave_drain();
        self.state.store(ASLEEP, Release);
    }

    /// Returns whether the watchdog has to be woken.
    pub(crate) fn wake(&self) -> bool {
        self.state.swap(AWAKE, AcqRel) == UNWATCHED
    }

    /// Whether the loop sleeps. If so, the next [`wake`](Self::wake) says to wake the watchdog.
    pub(crate) fn stop_watching(&self) -> bool {
        self.state.compare_exchange(ASLEEP, UNWATCHED, AcqRel, Acquire) != Err(AWAKE)
    }

    pub(crate) fn sample(&self) -> Sample {
        Sample {
            beat: self.beat.load(Acquire),
            drain: Some(self.drain.load(Relaxed)).filter(|&drain| drain != NO_DRAIN),
            site: self.site.load(),
            known_site: self.known_site.load(),
            activity: self.activity.load(),
            phase: self.phase.load(),
            call: lock(&self.call).clone(),
        }
    }
}
