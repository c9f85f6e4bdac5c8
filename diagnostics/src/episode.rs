//! What the watchdog knows of one callback or one drain that has not ended.

use crate::pulse::Sample;
use crate::stack::Samples;
use crate::teller::{News, Scope};
use crate::{Activity, BlockingCall, Holders, Site, Stall};
use crossbeam_channel::{Receiver, Sender};
use std::collections::HashMap;
use std::hash::Hash;
use std::thread::Thread;
use std::time::{Duration, Instant};

/// The most different stacks that are kept of one stall.
const MOST_STACKS: usize = 256;

/// The samples that have found one callback, or one drain. It began no later than the first of them.
pub(crate) struct Episode {
    pub(crate) number: u64,
    pub(crate) began: Instant,
    samples: u32,
    pub(crate) renewals: u32,
    latest_beat: u64,
    sites: HashMap<(Site, Activity), u32>,
    calls: HashMap<BlockingCall, u32>,
    /// Once it has passed the threshold.
    pub(crate) stall: Option<Stall>,
    pub(crate) stacks: Samples,
    /// How long it will have lasted when the teller next hears of it.
    next_news: Duration,
    pub(crate) waiting: Option<Receiver<Holders>>,
}

impl Episode {
    pub(crate) fn new(number: u64) -> Self {
        let (samples, renewals, latest_beat, sites, calls, stall, stacks, next_news, waiting) = Default::default();
        Self {
            number,
            began: Instant::now(),
            samples,
            renewals,
            latest_beat,
            sites,
            calls,
            stall,
            stacks,
            next_news,
            waiting,
        }
    }

    pub(crate) fn add(&mut self, sample: &Sample) {
        let has_moved_on = std::mem::replace(&mut self.latest_beat, sample.beat) != sample.beat;
        self.renewals = self.renewals.saturating_add(has_moved_on.into());
        if self.next_news.is_zero() {
            self.samples = self.samples.saturating_add(1);
            *self.sites.entry((sample.site, sample.activity)).or_default() += 1;
            sample.call.iter().for_each(|call| *self.calls.entry(call.clone()).or_default() += 1);
        }
    }

    pub(crate) fn add_stack(&mut self, stack: Vec<usize>) {
        if self.stacks.len() < MOST_STACKS || self.stacks.contains_key(&stack) {
            *self.stacks.entry(stack).or_default() += 1;
        }
    }

    /// The stall, if it is time to tell of it.
    pub(crate) fn due_news(&mut self, threshold: Duration, now: &Sample, thread: &Thread) -> Option<Stall> {
        let duration = Some(self.began.elapsed()).filter(|&duration| duration >= threshold.max(self.next_news))?;
        let (&(site, activity), _) = commonest(&self.sites)?;
        let frequent_call = commonest(&self.calls).filter(|&(_, count)| count * 3 >= self.samples);
        let call = frequent_call.map(|(call, _)| call).or(now.call.as_ref()).cloned();
        let first =
            Stall { site, activity, phase: now.phase, duration, call, thread: thread.clone(), stacks: Vec::new() };
        Some(Stall { duration, ..self.stall.get_or_insert(first).clone() })
    }

    /// The teller may not report it yet, so it hears again each time that the stall has grown by a tenth.
    pub(crate) fn tell(&mut self, teller: &Sender<News>, scope: Scope, stall: Stall, waiting: Option<Holders>) {
        self.next_news = stall.duration.mul_f32(1.1);
        _ = teller.send(News::Going(scope, stall, self.stacks.clone(), waiting));
    }
}

fn commonest<T: Hash>(counts: &HashMap<T, u32>) -> Option<(&T, u32)> {
    counts.iter().map(|(value, &count)| (value, count)).max_by_key(|&(_, count)| count)
}
