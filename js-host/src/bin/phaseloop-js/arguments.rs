//! The command line.

use clap::{Parser, ValueEnum, value_parser};
use phaseloop::diagnostics::{self, Diagnostics};
use phaseloop::sim::Settings;
use phaseloop_js::diagnose;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Runs a Node.js script on phaseloop's event loop.
#[derive(Clone, Parser)]
#[command(version, after_help = "PHASELOOP_BACKEND chooses the backend: epoll, iouring or kqueue.")]
pub(crate) struct Arguments {
    /// What to do about a rejected promise that has no handler
    #[arg(long, value_name = "MODE", default_value = "throw")]
    unhandled_rejections: Rejections,

    /// Do not print warnings
    #[arg(long)]
    no_warnings: bool,

    /// Name the line that blocks or starves the loop for this long [default: 100ms], and on Ctrl-C or SIGTERM what holds it
    #[arg(long, value_name = "TIME", require_equals = true, num_args = 0..=1, default_missing_value = "100ms")]
    #[arg(value_parser = diagnostics::parse_duration)]
    pub(crate) diagnose: Option<Duration>,

    /// Write a Chrome trace of the loop, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print the turn and the phase of each callback, and the line that queued it
    #[arg(long)]
    explain: bool,

    /// Simulate the script under N seeds, and show each distinct output. The status is 1 if a run fails or the outputs differ
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..), group = "simulation")]
    #[arg(conflicts_with_all = ["seed", "trace", "explain", "diagnose"])]
    pub(crate) explore: Option<u64>,

    /// Judge a simulated run by its exit status alone, and let some callbacks be slow
    #[arg(long, requires = "simulation")]
    pub(crate) ignore_output: bool,

    /// Simulate the script once, as --explore did under this seed
    #[arg(long, value_name = "S", group = "simulation")]
    pub(crate) seed: Option<u64>,

    /// The most that a simulated request or packet is delayed [default: 100ms]
    #[arg(long, value_name = "TIME", value_parser = diagnostics::parse_duration, requires = "simulation")]
    longest_delay: Option<Duration>,

    /// The steps after which a simulated run counts as endless [default: 1000000]
    #[arg(long, value_name = "STEPS", requires = "simulation")]
    budget: Option<u64>,

    /// Finding the script's lines is slow, so an exploration does it only to explain a failure.
    #[arg(skip)]
    pub(crate) names_lines: bool,

    /// A CommonJS script or an ES module, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_names = ["SCRIPT", "ARGS"], num_args = 1..)]
    pub(crate) command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rejections {
    /// Emit unhandledRejection; with no listener, raise an uncaught exception
    Throw,
    /// Raise an uncaught exception; if that is handled, emit unhandledRejection
    Strict,
    /// Emit unhandledRejection, and warn
    Warn,
    /// Emit unhandledRejection; with no listener, warn and set the exit code to 1
    WarnWithErrorCode,
    /// Only emit unhandledRejection
    None,
}

impl Arguments {
    /// The options as `process.execArgv` shows them, which is also how the modules and children learn of them.
    pub(crate) fn options(&self) -> Vec<String> {
        let mode = Some(self.unhandled_rejections).filter(|mode| !matches!(mode, Rejections::Throw));
        let mode =
            mode.and_then(|mode| Some(format!("--unhandled-rejections={}", mode.to_possible_value()?.get_name())));
        let flags = [(self.no_warnings, "--no-warnings"), (self.explain, "--explain")];
        mode.into_iter().chain(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag.into())).collect()
    }

    pub(crate) fn ignoring_output(&self, ignore_output: bool) -> Self {
        Self { ignore_output, ..self.clone() }
    }

    pub(crate) fn simulation(&self) -> Settings {
        // A long pause gives nearly any script with two timers another output.
        let short_pauses = Settings::new().longest_pause(Duration::from_millis(2));
        let settings = if self.ignore_output { Settings::new() } else { short_pauses };
        let settings = self.longest_delay.into_iter().fold(settings, Settings::longest_delay);
        self.budget.into_iter().fold(settings, Settings::budget)
    }

    pub(crate) fn diagnostics(&self) -> Diagnostics {
        let diagnostics = diagnose::diagnostics();
        let diagnostics = self.diagnose.into_iter().fold(diagnostics, |all, time| all.threshold(time).ages());
        let diagnostics = if self.names_lines { diagnostics.ages() } else { diagnostics };
        self.trace.iter().fold(diagnostics, Diagnostics::trace)
    }
}
