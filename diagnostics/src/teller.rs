//! The thread that turns what the watchdog has seen into reports. Reading symbols takes long, and so may a handler, and
//! neither must delay a sample.

use crate::offenders::{Culprit, Offenders};
use crate::report::Reporter;
use crate::stack::{Samples, Stack};
use crate::{Holders, Report, Stall};
use crossbeam_channel::Receiver;

pub(crate) enum News {
    /// A stall is still going. A drain's comes with what waits behind it.
    Going(Scope, Stall, Samples, Option<Holders>),
    Ended(Scope, Stall, Samples),
    Other(Report),
}

/// What has stalled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Callback,
    Drain,
}

pub(crate) fn tell(news: &Receiver<News>, reporter: &Reporter) {
    let mut offenders = Offenders::new(reporter.clone());
    let locate = |stall, samples| Stall { stacks: Stack::all_of(&samples), ..stall };
    // For each scope, whom the stall that is going has been reported against.
    let mut blamed: [Option<Culprit>; 2] = Default::default();
    for news in news {
        match news {
            News::Going(scope, ..) if blamed[scope as usize].is_some() => {}
            News::Going(scope, stall, samples, waiting) => {
                let stall = locate(stall, samples);
                if offenders.is_news(&stall) {
                    blamed[scope as usize] = Some(Culprit::of(&stall));
                    reporter.report(match waiting {
                        Some(waiting) => Report::Starved(stall, waiting),
                        None => Report::Blocked(stall),
                    });
                }
            }
            News::Ended(scope, stall, samples) => offenders.add(locate(stall, samples), blamed[scope as usize].take()),
            News::Other(report) => reporter.report(report),
        }
    }
    offenders.sum_up();
}
