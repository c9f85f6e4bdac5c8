//! Keeps a line that stalls the loop again and again from flooding the reports.

use crate::report::Reporter;
use crate::{Repeats, Report, Site, Stall};
use phaseloop_stacks::Frame;
use std::collections::HashMap;
use std::time::Duration;

const SUMMARY_FACTOR: u64 = 4;

pub(crate) struct Offenders {
    reporter: Reporter,
    by_culprit: HashMap<Culprit, Record>,
}

/// Where a stall is, or else where its code was scheduled.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Culprit {
    Place(Frame),
    Site(Site),
}

impl Culprit {
    pub(crate) fn of(stall: &Stall) -> Self {
        stall.place().cloned().map_or(Self::Site(stall.site), Self::Place)
    }
}

struct Record {
    repeats: Repeats,
    next_summary: u64,
    has_untold_stalls: bool,
}

impl Offenders {
    pub(crate) fn new(reporter: Reporter) -> Self {
        Self { reporter, by_culprit: HashMap::new() }
    }

    /// A known culprit is news again when it does much worse, since this time it may never end.
    pub(crate) fn is_news(&self, stall: &Stall) -> bool {
        self.by_culprit
            .get(&Culprit::of(stall))
            .is_none_or(|record| stall.duration >= record.repeats.longest.duration * 2)
    }

    /// Counts a stall that has ended.
    pub(crate) fn add(&mut self, stall: Stall, blamed: Option<Culprit>) {
        let (was_reported, culprit) = (blamed.is_some(), blamed.unwrap_or_else(|| Culprit::of(&stall)));
        let record = self.by_culprit.entry(culprit).or_insert_with(|| Record {
            repeats: Repeats { longest: stall.clone(), times: 0, total: Duration::ZERO },
            next_summary: SUMMARY_FACTOR,
            has_untold_stalls: false,
        });
        let repeats = &mut record.repeats;
        (repeats.times, repeats.total) = (repeats.times + 1, repeats.total + stall.duration);
        if stall.duration > repeats.longest.duration {
            repeats.longest = stall.clone();
        }
        record.has_untold_stalls |= !was_reported;
        if was_reported {
            self.reporter.report(Report::Recovered(stall));
        }
        if repeats.times == record.next_summary {
            (record.next_summary, record.has_untold_stalls) = (repeats.times * SUMMARY_FACTOR, false);
            self.reporter.report(Report::Repeated(repeats.clone()));
        }
    }

    pub(crate) fn sum_up(self) {
        let untold = self.by_culprit.into_values().filter(|record| record.has_untold_stalls);
        untold.for_each(|record| self.reporter.report(Report::Repeated(record.repeats)));
    }
}
