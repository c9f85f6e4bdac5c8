//! A loop's observer, which passes each piece of news to the diagnostics that are on.

use crate::meter::Meter;
use crate::pool::{PoolMeter, PoolProbe};
use crate::report::Reporter;
use crate::time::Time;
use crate::trace::{Timeline, TraceFile};
use crate::watchdog::Watchdog;
use crate::{BlockingCall, Diagnostics, Metrics, Report, Site};
use phaseloop_core::Phase;
use phaseloop_core::internal::{Extras, Inspector, Mark, Observer, Running, current_observer};
use phaseloop_core::time::Instant;
use phaseloop_scheduler::{Clock, Probe};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, io, thread};

pub(crate) struct Monitor {
    time: Time,
    extras: Extras,
    watchdog: Option<Watchdog>,
    meter: Option<RefCell<Meter>>,
    final_report: Option<Reporter>,
    /// Taken out while it is used, because a `tracing` subscriber is user code.
    timeline: Cell<Option<Box<Timeline>>>,
}

impl Monitor {
    pub(crate) fn start(
        settings: &Diagnostics,
        file: Option<Arc<TraceFile>>,
        inspector: Inspector,
        clock: Option<Clock>,
    ) -> io::Result<Self> {
        let (time, needs_thread) = (Time(clock), settings.threshold.or(settings.holders_every).is_some());
        let timeline = Timeline::new(file, settings.has_spans).map(Box::new);
        Ok(Self {
            extras: Extras { births: settings.has_ages, marks: timeline.is_some() },
            watchdog: needs_thread.then(|| Watchdog::start(settings, inspector)).transpose()?,
            meter: settings.has_metrics.then(|| Meter::new(time.now(), PoolMeter::new()).into()),
            final_report: settings.reports_metrics.then(|| settings.reporter.clone()),
            timeline: timeline.into(),
            time,
        })
    }

    #[track_caller]
    pub(crate) fn current(caller: &str) -> Option<Rc<Self>> {
        (current_observer(caller)? as Rc<dyn Any>).downcast().ok()
    }

    pub(crate) fn read_meter(&self, read: fn(&mut Meter, Instant) -> Metrics) -> Option<Metrics> {
        Some(read(&mut self.meter.as_ref()?.borrow_mut(), self.now()))
    }

    #[inline]
    fn watch(&self, tell: impl FnOnce(&Watchdog)) {
        self.watchdog.as_ref().map(tell);
    }

    #[inline]
    fn measure(&self, tell: impl FnOnce(&mut Meter)) {
        // Out of line, so that the watchdog alone needs no stack frame.
        #[inline(never)]
        fn with(meter: &RefCell<Meter>, tell: impl FnOnce(&mut Meter)) {
            tell(&mut meter.borrow_mut());
        }

        if let Some(meter) = &self.meter {
            with(meter, tell);
        }
    }

    #[inline]
    fn trace<T>(&self, tell: impl FnOnce(&mut Timeline, Instant) -> T) -> Option<T> {
        if self.extras.marks { self.with_timeline(tell) } else { None }
    }

    #[inline(never)]
    fn with_timeline<T>(&self, tell: impl FnOnce(&mut Timeline, Instant) -> T) -> Option<T> {
        let mut timeline = self.timeline.take()?;
        let output = tell(&mut timeline, self.now());
        self.timeline.set(Some(timeline));
        Some(output)
    }
}

impl Observer for Monitor {
    fn extras(&self) -> Extras {
        self.extras
    }

    fn now(&self) -> Instant {
        self.time.now()
    }

    fn wake(&self, phase: Phase, turn: u64) {
        self.watch(Watchdog::wake);
        self.measure(|meter| meter.enter(phase, || self.now()));
        self.trace(|timeline, now| timeline.enter(turn, phase, now));
    }

    fn rest(&self) {
        self.watch(|watchdog| watchdog.pulse.rest());
        self.measure(|meter| meter.rest(self.now()));
        self.trace(Timeline::rest);
    }

    fn poll(&self, turn: u64) {
        self.watch(|watchdog| watchdog.pulse.leave_drain());
        self.measure(|meter| meter.poll(self.now()));
        self.trace(|timeline, now| timeline.enter(turn, Phase::Poll, now));
    }

    fn begin(&self, running: &Running) {
        self.watch(|watchdog| watchdog.pulse.begin(running));
        self.measure(|meter| meter.enter(running.phase, || self.now()));
        self.trace(|timeline, now| timeline.begin(*running, now));
    }

    fn relabel(&self, site: Site) {
        self.watch(|watchdog| watchdog.pulse.relabel(site));
        self.trace(|timeline, now| timeline.relabel(site, now));
    }

    fn end(&self, was_busy: bool) {
        self.watch(|watchdog| watchdog.pulse.end(was_busy));
        self.measure(|meter| _ = was_busy.then(|| meter.count_callback()));
        self.trace(|timeline, now| timeline.end(was_busy, now));
    }

    fn block(&self, call: Option<(&dyn fmt::Display, Site)>) {
        if self.watchdog.is_some() || self.extras.marks {
            let call = call.map(|(name, site)| BlockingCall { name: name.to_string(), site });
            self.trace(|timeline, now| timeline.block(call.as_ref(), now));
            self.watch(|watchdog| watchdog.pulse.block(call));
        }
    }

    fn mark(&self) -> Option<Mark> {
        self.trace(|timeline, now| timeline.mark(now) as Mark)
    }

    fn arrive(&self, mark: &Mark) {
        mark.downcast_ref().map(|origin| self.trace(|timeline, now| timeline.arrive(origin, now)));
    }

    fn probe(&self, site: Site, op: &dyn fmt::Display) -> Option<Box<dyn Probe>> {
        let meter = self.meter.as_ref().map(|meter| meter.borrow().pool.clone());
        let traced = self.trace(|timeline, now| timeline.pool_call(op.to_string(), site, now));
        (meter.is_some() || traced.is_some()).then(|| Box::new(PoolProbe::new(self.time.clone(), meter, traced)) as _)
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        drop(self.watchdog.take());
        if let Some((reporter, metrics)) = self.final_report.as_ref().zip(self.read_meter(Meter::read)) {
            reporter.report(Report::Metrics(thread::current(), metrics.into()));
        }
    }
}

/// The current loop's metrics, if [`Diagnostics::metrics`](super::Diagnostics::metrics) has switched them on.
#[track_caller]
pub fn metrics() -> Option<Metrics> {
    Monitor::current("metrics")?.read_meter(Meter::read)
}

/// Like [`metrics`], and starts to count afresh.
#[track_caller]
pub fn take_metrics() -> Option<Metrics> {
    Monitor::current("take_metrics")?.read_meter(Meter::take)
}
