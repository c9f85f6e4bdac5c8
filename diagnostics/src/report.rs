//! What the watchdog says.

use crate::{Activity, Holders, Metrics, Site};
use phaseloop_core::Phase;
use phaseloop_core::diagnostics::Plain;
use std::fmt;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::Thread;
use std::time::Duration;

/// News about a loop. `Display` gives the text that goes to standard error by default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Report {
    /// One callback, tick or poll of a task has passed the threshold, and is still running.
    Blocked(Stall),
    /// A drain has passed the threshold, and is still going. The site is the one that it has spent most time on, and the
    /// holders are what waits behind it.
    Starved(Stall, Holders),
    /// What was last reported as blocked or starved has ended. The duration is its total.
    Recovered(Stall),
    /// A site keeps blocking or starving the loop. It comes after the 4th time, the 16th and so on, and when the loop is
    /// dropped. In between, that site is reported only if it takes twice as long as it ever has.
    Repeated(Repeats),
    /// What holds the loop of a thread, from [`report_holders_every`](super::Diagnostics::report_holders_every).
    Alive(Thread, Holders),
    /// The metrics of a thread's loop as it is dropped, from `PHASELOOP_METRICS`.
    Metrics(Thread, Box<Metrics>),
}

/// A time in which a loop makes no progress.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stall {
    /// The line that scheduled the code.
    pub site: Site,
    /// What kind of code it is.
    pub activity: Activity,
    /// The loop's phase.
    pub phase: Phase,
    /// How long it has lasted.
    pub duration: Duration,
    /// The call that it is waiting for, or has spent much of its time in.
    pub call: Option<BlockingCall>,
    /// The loop's thread.
    pub thread: Thread,
}

/// A call that was marked with [`blocking_call`](super::blocking_call).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BlockingCall {
    /// Its name.
    pub name: String,
    /// The line that made it.
    pub site: Site,
}

/// All the stalls of one site.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repeats {
    /// The longest.
    pub longest: Stall,
    /// How many there have been.
    pub times: u64,
    /// Their total.
    pub total: Duration,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let thread = match self {
            Self::Blocked(stall) | Self::Starved(stall, _) | Self::Recovered(stall) => &stall.thread,
            Self::Repeated(repeats) => &repeats.longest.thread,
            Self::Alive(thread, _) | Self::Metrics(thread, _) => thread,
        };
        match thread.name() {
            None | Some("main") => f.write_str("phaseloop: ")?,
            Some(name) => write!(f, "phaseloop [{}]: ", Plain(name))?,
        }
        match self {
            Self::Blocked(stall @ Stall { site, phase, duration, call, .. }) => {
                writeln!(f, "BLOCKED for {} so far, in the {phase} phase", Millis(*duration))?;
                write!(f, "  by the {} from {site:#}", stall.name())?;
                call.iter().try_for_each(|call| write!(f, "\n  in {}, called at {:#}", Plain(&call.name), call.site))
            }
            Self::Starved(stall @ Stall { site, phase, duration, .. }, waiting) => {
                writeln!(f, "STARVED for {} so far: a drain in the {phase} phase does not end", Millis(*duration))?;
                writeln!(f, "  one {} after another is queued from {site:#}", stall.name())?;
                writeln!(f, "  to let the loop turn, queue them with set_immediate (setImmediate in a script)")?;
                write!(f, "waiting behind it:\n{waiting}")
            }
            Self::Recovered(stall @ Stall { site, duration, .. }) => {
                write!(f, "running again: the {} from {site} stalled the loop for {}", stall.name(), Millis(*duration))
            }
            Self::Repeated(Repeats { longest, times, total }) => {
                write!(f, "the {} from {} has stalled the loop {times} times, ", longest.name(), longest.site)?;
                write!(f, "for {} in all and {} at most", Millis(*total), Millis(longest.duration))
            }
            Self::Alive(_, holders) => write!(f, "the loop is held by:\n{holders}"),
            Self::Metrics(_, metrics) => write!(f, "metrics\n{metrics}"),
        }
    }
}

impl Stall {
    fn name(&self) -> &'static str {
        self.activity.name_in(self.phase)
    }
}

struct Millis(Duration);

impl fmt::Display for Millis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms", self.0.as_millis())
    }
}

/// The user's handler, or standard error.
#[derive(Clone, Default)]
pub(crate) struct Reporter(Option<Arc<dyn Fn(Report) + Send + Sync>>);

impl Reporter {
    pub(crate) fn new(handler: impl Fn(Report) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(handler)))
    }

    pub(crate) fn report(&self, report: Report) {
        match &self.0 {
            // The panic hook has shown it, and later reports still matter.
            Some(handler) => _ = catch_unwind(AssertUnwindSafe(|| handler(report))),
            None => _ = io::stderr().write_all(format!("{report}\n").as_bytes()),
        }
    }
}
