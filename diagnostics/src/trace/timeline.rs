//! From a loop's news to slices.

use super::track::{Origin, Outputs, Track};
use super::{Level, Slice, TraceFile};
use crate::{Activity, BlockingCall, Site};
use phaseloop_core::Phase;
use phaseloop_core::internal::Running;
use phaseloop_core::time::Instant;
use std::sync::Arc;

/// The depths of the stack: a turn, a phase, a callback, and the part of it that has another site.
const IN_TURN: usize = 1;
const IN_PHASE: usize = 2;
const IN_CALLBACK: usize = 3;

/// A wait is a gap between slices, so a turn that waits has two.
pub(crate) struct Timeline {
    outputs: Outputs,
    track: Track,
    place: Option<(u64, Phase)>,
    running: Option<(Running, Instant)>,
    /// The depth outside the blocking call, if there is one.
    outside_call: Option<usize>,
}

impl Timeline {
    pub(crate) fn new(file: Option<Arc<TraceFile>>, has_spans: bool) -> Option<Self> {
        let outputs =
            Some(Outputs { file, has_spans }).filter(|outputs| outputs.file.is_some() || outputs.has_spans)?;
        Some(Self { track: Track::new(&outputs), outputs, place: None, running: None, outside_call: None })
    }

    pub(crate) fn enter(&mut self, turn: u64, phase: Phase, now: Instant) {
        match self.place.replace((turn, phase)) {
            Some(place) if place == (turn, phase) => return,
            Some((previous, _)) if previous == turn => self.track.close_to(IN_TURN, now),
            _ => {
                self.track.close_to(0, now);
                self.track.open(&Slice { level: Level::Turn, name: &format!("turn {turn}"), site: None }, now);
            }
        }
        self.track.open(&Slice { level: Level::Phase, name: &phase.to_string(), site: None }, now);
    }

    pub(crate) fn rest(&mut self, now: Instant) {
        self.place = None;
        self.track.close_to(0, now);
        self.track.flush();
    }

    pub(crate) fn begin(&mut self, running: Running, now: Instant) {
        self.running = Some((running, now));
        // These mostly turn out to have nothing to do.
        if !matches!(running.activity, Activity::EngineJob | Activity::Cleanup) {
            self.show_running();
        }
    }

    pub(crate) fn relabel(&mut self, site: Site, now: Instant) {
        let (Some((running, _)), None) = (&mut self.running, self.outside_call) else { return };
        if self.track.depth() < IN_CALLBACK {
            running.site = site;
            return self.show_running();
        }
        self.track.close_to(IN_CALLBACK, now);
        if site != running.site {
            let name = running.activity.name_in(running.phase);
            self.track.open(&Slice { level: Level::Callback, name, site: Some(site) }, now);
            self.track.flush();
        }
    }

    pub(crate) fn end(&mut self, was_busy: bool, now: Instant) {
        if was_busy {
            self.show_running();
        }
        self.running = None;
        self.track.close_to(IN_PHASE, now);
    }

    pub(crate) fn block(&mut self, call: Option<&BlockingCall>, now: Instant) {
        let Some(BlockingCall { name, site }) = call else {
            return self.outside_call.take().into_iter().for_each(|depth| self.track.close_to(depth, now));
        };
        self.show_running();
        self.outside_call = Some(self.track.depth());
        self.track.open(&Slice { level: Level::BlockingCall, name, site: Some(*site) }, now);
        self.track.flush();
    }

    pub(crate) fn mark(&mut self, now: Instant) -> Arc<Origin> {
        self.show_running();
        Arc::new(self.track.origin(now))
    }

    pub(crate) fn arrive(&mut self, origin: &Origin, now: Instant) {
        self.show_running();
        self.track.arrive(origin, now);
    }

    pub(crate) fn pool_call(&mut self, name: String, site: Site, now: Instant) -> PoolCall {
        PoolCall { outputs: self.outputs.clone(), origin: self.mark(now), name, site }
    }

    /// It goes to the file at once, since this may be the callback that ends the process, or that never ends.
    fn show_running(&mut self) {
        if let (Some((Running { activity, site, phase, turn, .. }, began)), ..IN_CALLBACK) =
            (self.running, self.track.depth())
        {
            self.enter(turn, phase, began);
            self.track.open(&Slice { level: Level::Callback, name: activity.name_in(phase), site: Some(site) }, began);
            self.track.flush();
        }
    }
}

/// A call on its way to a thread of the pool.
pub(crate) struct PoolCall {
    outputs: Outputs,
    origin: Arc<Origin>,
    name: String,
    site: Site,
}

thread_local! {
    /// An entered span cannot be sent, as a call has to be.
    static POOL_TRACK: std::cell::Cell<Option<Track>> = const { std::cell::Cell::new(None) };
}

impl PoolCall {
    pub(crate) fn start(&self, now: Instant) {
        let mut track = Track::new(&self.outputs);
        track.open(&Slice { level: Level::PoolCall, name: &self.name, site: Some(self.site) }, now);
        track.arrive(&self.origin, now);
        track.flush();
        POOL_TRACK.set(Some(track));
    }

    pub(crate) fn end(self, now: Instant) {
        if let Some(mut track) = POOL_TRACK.take() {
            track.close_to(0, now);
            track.flush();
        }
    }
}
