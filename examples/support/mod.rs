//! The command line of the servers among the examples.

use std::process::ExitCode;
use std::{env, io};

/// The first argument. 0 picks a free port.
pub(crate) fn port() -> io::Result<u16> {
    let argument = env::args_os().nth(1).unwrap_or_default();
    let port = argument.to_str().and_then(|port| port.parse().ok());
    port.ok_or_else(|| io::Error::other(format!("the first argument must be a port from 0 to 65535, not {argument:?}")))
}

pub(crate) fn report(result: io::Result<()>) -> ExitCode {
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
