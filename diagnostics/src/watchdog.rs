//! The thread that samples a loop's pulse.

use crate::offenders::Offenders;
use crate::pulse::{Pulse, Sample};
use crate::report::Reporter;
use crate::{Activity, BlockingCall, Diagnostics, Holders, Report, Site, Stall};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use phaseloop_core::internal::Inspector;
use std::collections::HashMap;
use std::hash::Hash;
use std::io;
use std::sync::Arc;
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

const SAMPLES_PER_THRESHOLD: u32 = 10;
const SHORTEST_PERIOD: Duration = Duration::from_micros(500);

/// A drain is starving the loop, and not merely blocked, once this many samples have each found other code running.
const RENEWALS: u32 = 5;

/// The loop's handle. Dropping it waits for the last reports.
pub(crate) struct Watchdog {
    pub(crate) pulse: Arc<Pulse>,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Watchdog {
    pub(crate) fn start(settings: &Diagnostics, inspector: Inspector) -> io::Result<Self> {
        let (pulse, (alarm, woken)) = (Arc::new(Pulse::new()), crossbeam_channel::bounded(1));
        let watch = Watch {
            pulse: pulse.clone(),
            inspector,
            threshold: settings.threshold,
            reporter: settings.reporter.clone(),
            offenders: Offenders::new(settings.reporter.clone()),
            thread: thread::current(),
            callback: None,
            drain: None,
            census: settings.holders_every.map(|period| Census { period, last: Instant::now(), answer: None }),
        };
        let thread = thread::Builder::new().name("phaseloop-watch".into()).spawn(move || watch.run(&woken));
        let thread =
            thread.map_err(|error| io::Error::new(error.kind(), format!("cannot start the watchdog: {error}")))?;
        Ok(Self { pulse, thread: Some((alarm, thread)) })
    }

    pub(crate) fn wake(&self) {
        if let (true, Some((alarm, _))) = (self.pulse.wake(), &self.thread) {
            _ = alarm.try_send(());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((alarm, thread)) = self.thread.take() {
            drop(alarm);
            _ = thread.join();
        }
    }
}

struct Watch {
    pulse: Arc<Pulse>,
    inspector: Inspector,
    threshold: Option<Duration>,
    reporter: Reporter,
    offenders: Offenders,
    thread: Thread,
    /// What the last sample found.
    callback: Option<Episode>,
    drain: Option<Episode>,
    census: Option<Census>,
}

/// The samples that have found one callback, or one drain. It began no later than the first of them.
struct Episode {
    number: u64,
    began: Instant,
    samples: u32,
    renewals: u32,
    latest_beat: u64,
    sites: HashMap<(Site, Activity), u32>,
    calls: HashMap<BlockingCall, u32>,
    /// Once it has passed the threshold.
    stall: Option<Stall>,
    was_reported: bool,
    waiting: Option<Receiver<Holders>>,
}

struct Census {
    period: Duration,
    last: Instant,
    answer: Option<Receiver<Holders>>,
}

impl Watch {
    fn run(mut self, woken: &Receiver<()>) {
        loop {
            // The loop sleeps from before the sample, so that ends each episode.
            let is_asleep = self.pulse.stop_watching();
            self.look();
            let sample = self.threshold.filter(|_| !is_asleep).map(|threshold| threshold / SAMPLES_PER_THRESHOLD);
            let pause = sample.into_iter().chain(self.take_census()).min().unwrap_or(Duration::MAX);
            if woken.recv_timeout(pause.max(SHORTEST_PERIOD)) == Err(RecvTimeoutError::Disconnected) {
                self.look();
                return self.offenders.sum_up();
            }
        }
    }

    fn look(&mut self) {
        let Some(threshold) = self.threshold else { return };
        let sample = self.pulse.sample();
        let (callback, drain) = (self.callback.take(), self.drain.take());
        self.callback = self.follow(callback, sample.is_running().then_some(sample.beat), &sample);
        let sample = sample.of_drain();
        self.drain = self.follow(drain, sample.drain, &sample);

        if let Some(callback) = &mut self.callback
            && let Some(stall) = callback.due_report(threshold, &sample, &self.thread, &self.offenders)
        {
            callback.was_reported = true;
            self.reporter.report(Report::Blocked(stall));
        }
        if let Some(drain) = self.drain.as_mut().filter(|drain| drain.renewals >= RENEWALS)
            && let Some(stall) = drain.due_report(threshold, &sample, &self.thread, &self.offenders)
            && let Ok(waiting) = drain.waiting.get_or_insert_with(|| self.inspector.ask()).try_recv()
        {
            drain.was_reported = true;
            self.reporter.report(Report::Starved(stall, waiting));
        }
    }

    /// Adds the sample to its episode, and ends the previous one if that is another.
    fn follow(&mut self, previous: Option<Episode>, number: Option<u64>, sample: &Sample) -> Option<Episode> {
        let mut episode = match previous {
            Some(previous) if Some(previous.number) == number => previous,
            previous => {
                if let Some(Episode { stall: Some(stall), began, was_reported, .. }) = previous {
                    self.offenders.add(Stall { duration: began.elapsed(), ..stall }, was_reported);
                }
                Episode::new(number?)
            }
        };
        episode.add(sample);
        Some(episode)
    }

    /// Reports the holders when it is time, and says when to come back.
    fn take_census(&mut self) -> Option<Duration> {
        let census = self.census.as_mut()?;
        if let Some(left) = census.period.checked_sub(census.last.elapsed()) {
            return Some(left);
        }
        let Ok(holders) = census.answer.get_or_insert_with(|| self.inspector.ask()).try_recv() else {
            return Some(census.period / SAMPLES_PER_THRESHOLD);
        };
        (census.last, census.answer) = (Instant::now(), None);
        self.reporter.report(Report::Alive(self.thread.clone(), holders));
        Some(census.period)
    }
}

impl Episode {
    fn new(number: u64) -> Self {
        let (samples, renewals, latest_beat, sites, calls, stall, was_reported, waiting) = Default::default();
        Self {
            number,
            began: Instant::now(),
            samples,
            renewals,
            latest_beat,
            sites,
            calls,
            stall,
            was_reported,
            waiting,
        }
    }

    fn add(&mut self, sample: &Sample) {
        if !self.was_reported {
            self.samples = self.samples.saturating_add(1);
            self.renewals += u32::from(std::mem::replace(&mut self.latest_beat, sample.beat) != sample.beat);
            *self.sites.entry((sample.site, sample.activity)).or_default() += 1;
            sample.call.iter().for_each(|call| *self.calls.entry(call.clone()).or_default() += 1);
        }
    }

    /// The stall, if it is time to report it.
    fn due_report(&mut self, threshold: Duration, now: &Sample, thread: &Thread, known: &Offenders) -> Option<Stall> {
        let duration = Some(self.began.elapsed()).filter(|&duration| duration >= threshold && !self.was_reported)?;
        let (&(site, activity), _) = commonest(&self.sites)?;
        let frequent_call = commonest(&self.calls).filter(|&(_, count)| count * 3 >= self.samples);
        let call = frequent_call.map(|(call, _)| call).or(now.call.as_ref()).cloned();
        let stall =
            self.stall.insert(Stall { site, activity, phase: now.phase, duration, call, thread: thread.clone() });
        known.is_news(stall).then(|| stall.clone())
    }
}

fn commonest<T: Hash>(counts: &HashMap<T, u32>) -> Option<(&T, u32)> {
    counts.iter().map(|(value, &count)| (value, count)).max_by_key(|&(_, count)| count)
}
