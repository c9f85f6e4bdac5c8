//! The thread that samples a loop's pulse.

use crate::episode::Episode;
use crate::pulse::{Pulse, Sample};
use crate::teller::{News, Scope, tell};
use crate::{Diagnostics, Holders, Report, Stall};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use phaseloop_core::internal::Inspector;
use phaseloop_stacks::Sampler;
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
    /// The threads end when the sender is dropped.
    thread: Option<(Sender<()>, [JoinHandle<()>; 2])>,
}

impl Watchdog {
    pub(crate) fn start(settings: &Diagnostics, inspector: Inspector) -> io::Result<Self> {
        let (pulse, (alarm, woken)) = (Arc::new(Pulse::new()), crossbeam_channel::bounded(1));
        let ((teller, news), reporter) = (crossbeam_channel::unbounded(), settings.reporter.clone());
        let telling = spawn("phaseloop-report", move || tell(&news, &reporter))?;
        let watch = Watch {
            pulse: pulse.clone(),
            inspector,
            threshold: settings.threshold,
            teller,
            has_said_why_not: false,
            sampler: (settings.threshold.is_some() && !settings.skips_stacks).then(Sampler::of_this_thread),
            thread: thread::current(),
            callback: None,
            drain: None,
            census: settings.holders_every.map(|period| Census { period, last: Instant::now(), answer: None }),
        };
        let watching = spawn("phaseloop-watch", move || watch.run(&woken))?;
        Ok(Self { pulse, thread: Some((alarm, [watching, telling])) })
    }

    pub(crate) fn wake(&self) {
        if let (true, Some((alarm, _))) = (self.pulse.wake(), &self.thread) {
            _ = alarm.try_send(());
        }
    }
}

fn spawn(name: &str, f: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    let thread = thread::Builder::new().name(name.into()).spawn(f);
    thread.map_err(|error| io::Error::new(error.kind(), format!("cannot start the watchdog: {error}")))
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some((alarm, threads)) = self.thread.take() {
            drop(alarm);
            threads.into_iter().for_each(|thread| _ = thread.join());
        }
    }
}

struct Watch {
    pulse: Arc<Pulse>,
    inspector: Inspector,
    threshold: Option<Duration>,
    teller: Sender<News>,
    has_said_why_not: bool,
    sampler: Option<io::Result<Sampler>>,
    thread: Thread,
    /// What the last sample found.
    callback: Option<Episode>,
    drain: Option<Episode>,
    census: Option<Census>,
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
                return;
            }
        }
    }

    fn look(&mut self) {
        let Some(threshold) = self.threshold else { return };
        let sample = self.pulse.sample();
        let (callback, drain) = (self.callback.take(), self.drain.take());
        self.callback = self.follow(Scope::Callback, callback, sample.is_running().then_some(sample.beat), &sample);
        let sample = sample.of_drain();
        self.drain = self.follow(Scope::Drain, drain, sample.drain, &sample);
        self.sample_stack(threshold, sample.beat);

        if let Some(callback) = &mut self.callback
            && let Some(stall) = callback.due_news(threshold, &sample, &self.thread)
        {
            callback.tell(&self.teller, Scope::Callback, stall, None);
        }
        if let Some(drain) = self.drain.as_mut().filter(|drain| drain.renewals >= RENEWALS)
            && let Some(stall) = drain.due_news(threshold, &sample, &self.thread)
            && let Ok(waiting) = drain.waiting.get_or_insert_with(|| self.inspector.ask()).try_recv()
        {
            drain.waiting = None;
            drain.tell(&self.teller, Scope::Drain, stall, Some(waiting));
        }
    }

    /// Only code that is on its way to the threshold is looked at.
    fn sample_stack(&mut self, threshold: Duration, beat: u64) {
        let Some(callback) = self.callback.as_mut().filter(|callback| callback.began.elapsed() >= threshold / 2) else {
            return;
        };
        let sampled = match &mut self.sampler {
            None => return,
            Some(Ok(sampler)) => sampler.sample().map_err(|error| error.to_string()),
            Some(Err(error)) => Err(error.to_string()),
        };
        match sampled {
            Ok(Some(stack)) if self.pulse.sample().beat == beat => callback.add_stack(stack),
            Err(reason) if !std::mem::replace(&mut self.has_said_why_not, true) => {
                _ = self.teller.send(News::Other(Report::NoStacks(self.thread.clone(), reason)));
            }
            _ => {}
        }
    }

    /// Adds the sample to its episode, and ends the previous one if that is another.
    fn follow(
        &mut self,
        scope: Scope,
        previous: Option<Episode>,
        number: Option<u64>,
        sample: &Sample,
    ) -> Option<Episode> {
        let mut episode = match previous {
            Some(previous) if Some(previous.number) == number => previous,
            previous => {
                if let Some(Episode { stall: Some(stall), began, stacks, .. }) = previous {
                    _ = self.teller.send(News::Ended(scope, Stall { duration: began.elapsed(), ..stall }, stacks));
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
        _ = self.teller.send(News::Other(Report::Alive(self.thread.clone(), holders)));
        Some(census.period)
    }
}
