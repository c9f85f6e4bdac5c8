//! `phaseloop-js`: runs a loop-centred Node.js script on phaseloop and QuickJS.
//!
//! The Rust half joins the engine to the loop, and gives the modules in `lib` their [`native`] functions.

mod callback;
mod diagnose;
mod engine;
mod host;
mod modules;
mod native;

use clap::{Parser, ValueEnum};
use host::{Host, Role};
use nix::sys::resource::{Resource, getrlimit};
use phaseloop::diagnostics::{self, Diagnostics, Site};
use phaseloop::embed;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// Node's status for a bad command line.
const INVALID_ARGUMENT: u8 = 9;

/// Runs a Node.js script on phaseloop's event loop.
#[derive(Parser)]
#[command(version, after_help = "PHASELOOP_BACKEND chooses the backend: epoll, iouring or kqueue.")]
struct Arguments {
    /// What to do about a rejected promise that has no handler
    #[arg(long, value_name = "MODE", default_value = "throw")]
    unhandled_rejections: Rejections,

    /// Do not print warnings
    #[arg(long)]
    no_warnings: bool,

    /// Name the line that blocks or starves the loop for this long [default: 100ms], and on Ctrl-C what holds it
    #[arg(long, value_name = "TIME", require_equals = true, num_args = 0..=1, default_missing_value = "100ms")]
    #[arg(value_parser = diagnostics::parse_duration)]
    diagnose: Option<Duration>,

    /// Write a Chrome trace of the loop, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// Print the turn and the phase of each callback, and the line that queued it
    #[arg(long)]
    explain: bool,

    /// A CommonJS script or an ES module, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_names = ["SCRIPT", "ARGS"], num_args = 1..)]
    command: Vec<OsString>,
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
    fn options(&self) -> Vec<String> {
        let mode = Some(self.unhandled_rejections).filter(|mode| !matches!(mode, Rejections::Throw));
        let mode =
            mode.and_then(|mode| Some(format!("--unhandled-rejections={}", mode.to_possible_value()?.get_name())));
        let flags = [(self.no_warnings, "--no-warnings"), (self.explain, "--explain")];
        mode.into_iter().chain(flags.into_iter().filter(|&(is_set, _)| is_set).map(|(_, flag)| flag.into())).collect()
    }

    fn diagnostics(&self) -> Diagnostics {
        let diagnostics = Diagnostics::new().on_report(diagnose::on_report);
        let diagnostics = self.diagnose.into_iter().fold(diagnostics, |all, time| all.threshold(time).ages());
        self.trace.iter().fold(diagnostics, Diagnostics::trace)
    }
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { INVALID_ARGUMENT } else { 0 });
        }
    };
    run(&arguments).unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "phaseloop-js: {error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &Arguments) -> io::Result<ExitCode> {
    let command = arguments.command.iter().map(|word| word.to_string_lossy().into()).collect();
    let site = Site::in_script(&arguments.command[0].to_string_lossy(), 1, 1, None);
    let role = Role::Main { options: arguments.options(), command };
    let stack_size = getrlimit(Resource::RLIMIT_STACK)?.0.try_into().unwrap_or(usize::MAX);
    let event_loop = phaseloop::Builder::new().accepts_per_turn(1).diagnostics(arguments.diagnostics()).build()?;
    if arguments.diagnose.is_some() {
        diagnose::list_holders_on_interrupt(event_loop.remote())?;
    }
    // Node's first poll has a callback of its own before the ports. Its drain shows after a throw.
    let remote = event_loop.remote();
    remote.set_ref(false);
    embed::with_site(site, || remote.post(|| ()))?;
    let mut started = Ok(());
    // The process is about to end by then, so freeing the script's heap would only cost time.
    let main = || started = Host::start(role, stack_size).map(std::mem::forget);
    let exit = embed::with_site(site, || event_loop.run(main))?;
    // As in a shell, only the low byte counts.
    started.map(|()| ExitCode::from(exit.code() as u8))
}
