//! `phaseloop-js`: runs a loop-centred Node.js script on phaseloop and QuickJS.
//!
//! The Rust half joins the engine to the loop, and gives the modules in `lib` their [`native`] functions.

mod arguments;
mod callback;
mod diagnose;
mod engine;
mod explore;
mod host;
mod limits;
mod modules;
mod native;

use arguments::Arguments;
use clap::Parser;
use host::{Host, Role};
use phaseloop::diagnostics::Site;
use phaseloop::embed;
use std::io;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Node's status for a bad command line.
const INVALID_ARGUMENT: u8 = 9;

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { INVALID_ARGUMENT } else { 0 });
        }
    };
    limits::allow_more_descriptors();
    let status = match (arguments.explore, arguments.seed) {
        (Some(runs), _) => explore::explore(&arguments, runs),
        (_, Some(seed)) => explore::replay(&arguments, seed),
        _ => run(&arguments),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        diagnose::print(format_args!("phaseloop-js: {error}"));
        1
    }))
}

/// Runs the script, and gives its exit status.
fn run(arguments: &Arguments) -> io::Result<u8> {
    let command = arguments.command.iter().map(|word| word.to_string_lossy().into()).collect();
    let site = Site::in_script(&arguments.command[0].to_string_lossy(), 1, 1, None);
    let role = Role::Main { options: arguments.options(), command };
    let stack_size = limits::stack_size()?;
    let event_loop = loop_builder().diagnostics(arguments.diagnostics()).build()?;
    if arguments.diagnose.is_some() {
        diagnose::list_holders_on_interrupt(event_loop.remote())?;
    }
    let mut started = Ok(());
    // If the process is about to end by then, freeing the script's heap would only cost time.
    let release = if arguments.explore.is_some() { drop } else { std::mem::forget };
    let main = || started = Host::start(role, stack_size).map(release);
    // Both the main script and what the host schedules for it are shown as the script's first line.
    let exit = embed::with_site(site, || event_loop.run(|| embed::with_site(site, main)))?;
    // As in a shell, only the low byte counts.
    started.map(|()| exit.code() as u8)
}

/// A loop with Node's budgets. Workers inherit them.
fn loop_builder() -> phaseloop::Builder {
    phaseloop::Builder::new().accepts_per_turn(1).reads_per_turn(32)
}

/// No script runs under these locks, so a poisoned one still guards a sound value.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
