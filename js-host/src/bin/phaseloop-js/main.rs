//! The command `phaseloop-js`.

mod arguments;
mod explore;
mod limits;
mod run;

use arguments::Arguments;
use clap::Parser;
use std::process::ExitCode;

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
        _ => run::run(&arguments, None),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        run::complain(error);
        1
    }))
}
