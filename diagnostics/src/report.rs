//! What the watchdog says.

use crate::stack::Stack;
use crate::{Activity, Holders, Metrics, Site};
use phaseloop_core::Phase;
use phaseloop_core::diagnostics::Plain;
use phaseloop_stacks::Frame;
use std::fmt;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::Thread;
use std::time::Duration;

/// The most lines that a report lists as having taken a stall's time.
const MOST_PLACES: usize = 8;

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
    /// A line keeps blocking or starving the loop. It comes after the 4th time, the 16th and so on, and when the loop is
    /// dropped. In between, that line is reported only if it takes twice as long as it ever has.
    Repeated(Repeats),
    /// What holds the loop of a thread, from [`report_holders_every`](super::Diagnostics::report_holders_every).
    Alive(Thread, Holders),
    /// The metrics of a thread's loop as it is dropped, from `PHASELOOP_METRICS`.
    Metrics(Thread, Box<Metrics>),
    /// The stack of a thread cannot be read, for this reason. It comes only the first time.
    NoStacks(Thread, String),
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
    /// Where a blocked thread has been found, the commonest first. The watchdog starts to look at half its threshold.
    pub stacks: Vec<Stack>,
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

/// All the stalls at one line.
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
            Self::Alive(thread, _) | Self::Metrics(thread, _) | Self::NoStacks(thread, _) => thread,
        };
        match thread.name() {
            None | Some("main") => f.write_str("phaseloop: ")?,
            Some(name) => write!(f, "phaseloop [{}]: ", Plain(name))?,
        }
        match self {
            Self::Blocked(stall @ Stall { site, phase, duration, call, .. }) => {
                write!(f, "BLOCKED for {} so far, in the {phase} phase", Millis(*duration))?;
                stall.stacks.iter().take(1).try_for_each(|stack| write!(f, "{stack}"))?;
                write!(f, "\n  by the {} from {site:#}", stall.name())?;
                if !stall.stacks.is_empty() && !stall.has_lines() {
                    write!(
                        f,
                        "\n  for files and lines, put debug = \"limited\" under [profile.release] in Cargo.toml"
                    )?;
                }
                call.iter().try_for_each(|call| write!(f, "\n  in {}, called at {:#}", Plain(&call.name), call.site))
            }
            Self::Starved(stall @ Stall { site, phase, duration, .. }, waiting) => {
                writeln!(f, "STARVED for {} so far: a drain in the {phase} phase does not end", Millis(*duration))?;
                writeln!(f, "  one {} after another is queued from {site:#}", stall.name())?;
                match stall.activity {
                    Activity::Task => writeln!(f, "  to let the loop turn, have the task await yield_now()")?,
                    _ => {
                        writeln!(f, "  to let the loop turn, queue them with set_immediate (setImmediate in a script)")?
                    }
                }
                write!(f, "waiting behind it:\n{waiting}")
            }
            Self::Recovered(stall @ Stall { site, duration, .. }) => {
                write!(
                    f,
                    "running again: the {} from {site} stalled the loop for {}",
                    stall.name(),
                    Millis(*duration)
                )?;
                let all: u32 = stall.stacks.iter().map(|stack| stack.samples).sum();
                let mut places =
                    stall.stacks.iter().filter_map(|stack| Some((stack.samples, stack.place()?))).take(MOST_PLACES);
                places.try_for_each(|(samples, place)| {
                    write!(
                        f,
                        "\n  {:3.0}% in {}",
                        100. * f64::from(samples) / f64::from(all),
                        Plain(&place.to_string())
                    )
                })
            }
            Self::Repeated(Repeats { longest, times, total }) => {
                match longest.place() {
                    Some(place) => write!(f, "{}", Plain(&place.to_string()))?,
                    None => write!(f, "the {} from {}", longest.name(), longest.site)?,
                }
                write!(f, " has stalled the loop {times} times, ")?;
                write!(f, "for {} in all and {} at most", Millis(*total), Millis(longest.duration))
            }
            Self::Alive(_, holders) => write!(f, "the loop is held by:\n{holders}"),
            Self::NoStacks(_, reason) => write!(f, "cannot read the stack of a blocked thread: {reason}"),
            Self::Metrics(_, metrics) => write!(f, "metrics\n{metrics}"),
        }
    }
}

impl Stall {
    /// The line that blocks: the innermost frame of the user's own code in the commonest stack that has one.
    pub fn place(&self) -> Option<&Frame> {
        self.stacks.iter().find_map(Stack::place)
    }

    /// Whether the program has debug information. std and the C library may have some of their own.
    fn has_lines(&self) -> bool {
        let mut frames = self.stacks.iter().flat_map(|stack| &stack.frames);
        frames.any(|frame| frame.line.is_some() && (frame.is_users || frame.is_ours()))
    }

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
