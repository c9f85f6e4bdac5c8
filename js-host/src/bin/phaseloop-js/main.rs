//! The command `phaseloop-js`.

mod arguments;
mod explore;

use crate::host::{Host, Role};
use crate::{diagnose, limits, loop_builder};
use arguments::Arguments;
use clap::Parser;
use phaseloop::diagnostics::Site;
use phaseloop::embed;
use std::io;
use std::process::ExitCode;

/// Node's status for a bad command line.
const INVALID_ARGUMENT: u8 = 9;

/// Does what the arguments of this process say.
pub fn main() -> ExitCode {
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
