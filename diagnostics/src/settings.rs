//! Switching diagnostics on.

use crate::Report;
use crate::monitor::Monitor;
use crate::report::Reporter;
use crate::trace::TraceFile;
use phaseloop_core::internal::ObserverFactory;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt, io};

const DEFAULT_THRESHOLD: Duration = Duration::from_millis(100);
const SHORTEST: Duration = Duration::from_millis(1);

/// Which diagnostics a loop has. Its workers have the same.
///
/// What is not set here can be set by an environment variable:
///
/// | Variable | Value | As if |
/// |---|---|---|
/// | `PHASELOOP_DIAGNOSE` | `1`, or a threshold such as `250ms` | [`watchdog`](Self::watchdog) or [`threshold`](Self::threshold) |
/// | `PHASELOOP_HOLDERS` | A period such as `5s` | [`report_holders_every`](Self::report_holders_every) |
/// | `PHASELOOP_METRICS` | `1` | [`metrics`](Self::metrics), with a report when the loop is dropped |
/// | `PHASELOOP_TRACE` | A path | [`trace`](Self::trace), for all loops of the process |
///
/// A variable that is empty or `0` is off.
#[derive(Clone, Default)]
#[must_use = "settings do nothing until they are given to `Builder::diagnostics`"]
pub struct Diagnostics {
    pub(crate) threshold: Option<Duration>,
    pub(crate) holders_every: Option<Duration>,
    pub(crate) has_ages: bool,
    pub(crate) has_metrics: bool,
    pub(crate) reports_metrics: bool,
    pub(crate) has_spans: bool,
    pub(crate) skips_stacks: bool,
    pub(crate) reporter: Reporter,
    trace: Option<PathBuf>,
    ignores_environment: bool,
}

impl Diagnostics {
    /// All off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a thread that reports a callback, a task or a drain that has run for 100 ms.
    pub fn watchdog(self) -> Self {
        self.threshold(DEFAULT_THRESHOLD)
    }

    /// The watchdog, with another threshold of at least 1 ms. Its times are right to a tenth of that, or to 0.5 ms.
    pub fn threshold(self, threshold: Duration) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Has the watchdog leave the stack of a blocked thread alone. A script engine's frames, say, would tell its users nothing.
    pub fn without_stacks(self) -> Self {
        Self { skips_stacks: true, ..self }
    }

    /// Records when each timer, request and handle is made, so that [`holders`](super::holders) has their ages, and the
    /// paths and names of requests.
    pub fn ages(self) -> Self {
        Self { has_ages: true, ..self }
    }

    /// Reports what holds the loop, with [`ages`](Self::ages), each time that it has lived for another `period`.
    pub fn report_holders_every(self, period: Duration) -> Self {
        Self { holders_every: Some(period), ..self.ages() }
    }

    /// Collects [`metrics`](super::metrics).
    pub fn metrics(self) -> Self {
        Self { has_metrics: true, ..self }
    }

    /// Writes a Chrome trace, which Perfetto opens. The file is replaced, and is whole JSON after each callback starts.
    pub fn trace(self, path: impl Into<PathBuf>) -> Self {
        Self { trace: Some(path.into()), ..self }
    }

    /// Emits turns, phases, callbacks and pool calls as spans of the `tracing` crate, at the debug level.
    #[cfg(feature = "tracing")]
    pub fn spans(self) -> Self {
        Self { has_spans: true, ..self }
    }

    /// Gives reports to `handler` in place of standard error. It is called on a thread of the watchdog's, and dropping the
    /// loop waits for it. Only [`Report::Metrics`] comes on the loop's own.
    pub fn on_report(self, handler: impl Fn(Report) + Send + Sync + 'static) -> Self {
        Self { reporter: Reporter::new(handler), ..self }
    }

    /// Takes no notice of the environment variables, for a helper loop that the user has not asked about.
    pub fn ignore_environment(self) -> Self {
        Self { ignores_environment: true, ..self }
    }

    /// Checks the settings and opens the trace. `None` if all is off.
    #[doc(hidden)]
    pub fn start(self) -> io::Result<Option<ObserverFactory>> {
        let settings = if self.ignores_environment { self } else { self.with_environment()? };
        settings.threshold.into_iter().chain(settings.holders_every).try_for_each(|time| check(time).map(drop))?;
        let file = match &settings.trace {
            Some(path) => Some(TraceFile::create(path)?),
            None if settings.ignores_environment => None,
            None => variable("PHASELOOP_TRACE", |path| TraceFile::of_process(path.as_ref()))?,
        };
        let is_on = settings.threshold.is_some() || settings.has_ages || settings.has_metrics || settings.has_spans;
        Ok((is_on || file.is_some()).then(|| {
            ObserverFactory(Arc::new(move |inspector, clock| {
                Ok(Rc::new(Monitor::start(&settings, file.clone(), inspector, clock)?))
            }))
        }))
    }

    fn with_environment(mut self) -> io::Result<Self> {
        let threshold = variable("PHASELOOP_DIAGNOSE", |value| match &*value.to_string_lossy() {
            "1" => Ok(DEFAULT_THRESHOLD),
            text => parse_duration(text),
        })?;
        let period = variable("PHASELOOP_HOLDERS", |value| parse_duration(&value.to_string_lossy()))?;
        let metrics = variable("PHASELOOP_METRICS", |value| match value.to_str() {
            Some("1") => Ok(()),
            _ => Err(invalid(format!("{value:?} is neither 1 nor 0"))),
        })?;
        self.threshold = self.threshold.or(threshold);
        self.holders_every = self.holders_every.or(period);
        self.has_ages |= period.is_some();
        self.reports_metrics = metrics.is_some();
        self.has_metrics |= self.reports_metrics;
        Ok(self)
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Diagnostics");
        fields.field("threshold", &self.threshold).field("metrics", &self.has_metrics).field("trace", &self.trace);
        fields.finish_non_exhaustive()
    }
}

/// Reads a threshold or a period as the environment variables take it: a number and a unit, and at least 1 ms.
pub fn parse_duration(text: &str) -> io::Result<Duration> {
    let unreadable = |error| invalid(format!("{text:?} is not a time such as 250ms or 2s: {error}"));
    check(humantime::parse_duration(text).map_err(unreadable)?)
}

fn check(time: Duration) -> io::Result<Duration> {
    if time < SHORTEST {
        Err(invalid(format!("a threshold or a period is at least 1 ms, not {time:?}")))
    } else {
        Ok(time)
    }
}

fn variable<T>(name: &str, read: impl FnOnce(std::ffi::OsString) -> io::Result<T>) -> io::Result<Option<T>> {
    let value = env::var_os(name).filter(|value| !value.is_empty() && value != "0");
    value.map(read).transpose().map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}
